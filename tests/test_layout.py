"""The rules of docs/architecture.md that import-linter cannot hold."""

import ast
import re
from collections import defaultdict
from pathlib import PurePath

import pytest
from jinja2 import Environment
from jinja2 import nodes as jinja

import emoeval
from emoeval import resources
from emoeval.kinds import Item
from emoeval.kinds.kind import OPTIONAL_SETTINGS, Kind
from emoeval.kinds.pack import KINDS

MODULES = {
    path.relative_to(resources.PACKAGE): ast.parse(path.read_bytes())
    for path in resources.PACKAGE.rglob("*.py")
}
TEMPLATES = [*resources.TEMPLATES.rglob("*.html"), resources.PACKAGE / "kinds" / "view.html"]


def is_in_a_kinds_folder(path):
    return path.parent.parent.name == "kinds"


# Which kind is it?


def singles_out_one_kind(answers):
    return answers.count(True) == 1 or answers.count(False) == 1


def lone_traits(kinds):
    """The attributes of a kind that are set for one kind alone, or for all but one."""
    names = {name for kind in kinds for name in dir(kind) if not name.startswith("_")}
    names -= {"analysis", "views"}
    return {
        name
        for name in names
        if singles_out_one_kind([bool(getattr(kind, name, False)) for kind in kinds])
    }


def lone_flags(kinds):
    """The lone traits that hold nothing but the answer to "is it this kind?"."""
    return {
        name
        for name in lone_traits(kinds)
        if any(isinstance(getattr(kind, name, None), bool) for kind in kinds)
    }


KIND_NAMES = "|".join(kind.name for kind in KINDS)
ITEM_CLASSES = "|".join(kind.item.__name__ for kind in KINDS)
OWN_FIELDS = {name for kind in KINDS for name in kind.item.model_fields} - set(Item.model_fields)
LONE_ITEM_PROPERTIES = {
    name
    for name, member in vars(Item).items()
    if isinstance(member, property)
    and name != "later_turns"  # only some items of a kind have these, so they tell no kind
    and not name.endswith("_in_words")  # every kind has words, though one may word them itself
    and [name in vars(kind.item) for kind in KINDS].count(True) == 1
}
LONE_SETTINGS = {
    name for name in OPTIONAL_SETTINGS if singles_out_one_kind([kind.takes(name) for kind in KINDS])
}

NEVER = [
    rf"\b\w*item\.({'|'.join(OWN_FIELDS)})\b",
    rf"\bkind\.takes\(['\"]({'|'.join(LONE_SETTINGS)})['\"]\)",
    rf"\bisinstance\([^()]*\b({ITEM_CLASSES})\b",
    rf"\bkind\.({'|'.join(dir(KINDS[0]))}) (==|!=|in|not in) ['\"(\[{{]",
    rf"\bkind (==|!=) ['\"]({KIND_NAMES})['\"]",
]
# A lone trait may be shown, or looped over. Only a branch on it asks which kind it is.
NEVER_AS_A_CONDITION = [
    rf"([\w.]+\.)?kind\.({'|'.join(lone_traits(KINDS))})",
    rf"[\w.]*item(s\[\w+\])?\.({'|'.join(LONE_ITEM_PROPERTIES)})",
]


def python_conditions(node):
    match node:
        case ast.If() | ast.IfExp() | ast.While():
            return [node.test]
        case ast.comprehension():
            return node.ifs
        case ast.BoolOp():
            return node.values
        case ast.UnaryOp(op=ast.Not()):
            return [node.operand]
        case ast.Call(func=ast.Name(id="bool")):
            return node.args
        case ast.Call(func=ast.Name(id="any" | "all"), args=[ast.GeneratorExp(elt=element)]):
            return [element]
    return []


def template_conditions(node):
    match node:
        case jinja.If() | jinja.CondExpr() | jinja.For():
            return [node.test]
        case jinja.And() | jinja.Or():
            return [node.left, node.right]
        case jinja.Not():
            return [node.node]
    return []


def dotted(node):
    if isinstance(node, jinja.Getattr):
        return f"{dotted(node.node)}.{node.attr}"
    return node.name if isinstance(node, jinja.Name) else ""


def questions_in(text, conditions):
    found = [match[0] for pattern in NEVER for match in re.finditer(pattern, text)]
    for condition in conditions:
        if any(re.fullmatch(pattern, condition) for pattern in NEVER_AS_A_CONDITION):
            found.append(f"if {condition}")
    return found


def questions_in_python(module):
    conditions = [each for node in ast.walk(module) for each in python_conditions(node)]
    return questions_in(ast.unparse(module), map(ast.unparse, conditions))


def questions_in_template(text):
    nodes = Environment().parse(text).find_all(jinja.Node)
    conditions = [each for node in nodes for each in template_conditions(node)]
    return questions_in(text, map(dotted, conditions)) + re.findall(r"kinds/\w+/", text)


def test_nothing_outside_a_kinds_folder_asks_which_kind_it_has():
    found = {
        str(path): questions_in_python(module)
        for path, module in MODULES.items()
        if not is_in_a_kinds_folder(path)
    }
    found |= {path.name: questions_in_template(path.read_text("utf-8")) for path in TEMPLATES}
    assert {place: questions for place, questions in found.items() if questions} == {}


def test_no_flag_of_a_kind_is_true_of_one_kind_alone():
    assert lone_flags(KINDS) == set()


def test_that_check_finds_a_flag_that_one_kind_has_or_lacks():
    class Usual(Kind):
        is_timed, is_quiet = False, True

    class Odd(Usual):
        is_timed, is_quiet = True, False

    assert lone_flags([Usual(), Usual(), Odd()]) == {"is_timed", "is_quiet"}
    assert lone_flags([Usual(), Usual(), Odd(), Odd()]) == set()


@pytest.mark.parametrize(
    ("code", "asks"),
    [
        ("item.ratings", True),
        ("pack.kind.name == 'open'", True),
        ("pack.kind.vote_rule == 'median'", True),
        ("pack.kind.takes('partner')", True),
        ("isinstance(x, ChoiceItem)", True),
        ("a if pack.kind.problems_to_reread else b", True),
        ("a and not item.rated_labels", True),
        ("pack.kind.takes(name)", False),
        ("pack.kind.takes('shuffle')", False),
        ("a if pack.kind.reads_replies else b", False),
        ("show(pack.kind.caveat)", False),
    ],
)
def test_that_check_knows_such_a_question_in_python_and_in_a_template(code, asks):
    assert bool(questions_in_python(ast.parse(code))) == asks
    assert bool(questions_in_template(f"{{{{ {code} }}}}")) == asks


# One name, one thing

# A command, and a function of the API, may bear the name of the operation that they call.
COMMANDS_PAGE = (resources.PACKAGE.parent / "docs" / "commands.md").read_text("utf-8")
OPERATIONS = {*emoeval.__all__, *re.findall(r"^\| `emoeval (\w+)", COMMANDS_PAGE, re.MULTILINE)}


def type_name(node):
    """The name of the class or the alias that a statement defines, if it defines one."""
    match node:
        case ast.ClassDef():
            return node.name
        case ast.Assign(value=ast.Call(func=ast.Name(id="TypeVar"))):
            return None
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name if name[0].isupper() and not name.isupper() else None
    return None


def role(path, node):
    """Functions are related if they fill one role: the same arguments, in sibling modules."""
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return path
    siblings = path.name if is_in_a_kinds_folder(path) else path.parent
    return siblings, tuple(argument.arg for argument in node.args.args)


def shared_names(modules):
    """Each public name that unrelated classes, aliases or functions share, with their files."""
    roles = defaultdict(dict)
    for path, module in modules.items():
        for node in module.body:
            name = type_name(node) or getattr(node, "name", None)
            is_a_face = path.parts[0] in ("api", "cli") and name in OPERATIONS
            if name and not name.startswith("_") and not is_a_face:
                roles[name][role(path, node)] = str(path)
    return {name: sorted(files.values()) for name, files in roles.items() if len(files) > 1}


def test_no_two_classes_aliases_or_unrelated_functions_share_a_name():
    assert shared_names(MODULES) == {}


@pytest.mark.parametrize(
    ("first", "second", "second_file", "shared"),
    [
        ("class Plan: ...", "class Plan: ...", "a/two.py", {"Plan"}),
        ("class Files: ...", "Files = list[str]", "b/two.py", {"Files"}),
        ("Job = tuple[int]", "Job: TypeAlias = int", "b/two.py", {"Job"}),
        ("def plain(text): ...", "def plain(text): ...", "b/two.py", {"plain"}),
        ("def read(file): ...", "async def read(talk, reply): ...", "a/two.py", {"read"}),
        ("def read(file): ...", "def read(file): ...", "a/two.py", set()),
        ("def _row(x): ...\nMOST = 1", "def _row(y): ...\nMOST = 2", "b/two.py", set()),
    ],
)
def test_that_check_knows_a_shared_name(first, second, second_file, shared):
    modules = {PurePath("a/one.py"): ast.parse(first), PurePath(second_file): ast.parse(second)}
    assert set(shared_names(modules)) == shared
