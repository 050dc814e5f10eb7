"""The rules of docs/architecture.md that import-linter cannot hold."""

import ast
import re
from collections import Counter

from emoeval import resources
from emoeval.kinds import Item
from emoeval.kinds.pack import KINDS

MODULES = {path: ast.parse(path.read_bytes()) for path in resources.PACKAGE.rglob("*.py")}
FIELDS = {name for kind in KINDS for name in kind.item.model_fields} - set(Item.model_fields)
NAMES = {kind.name for kind in KINDS}


def asks_which_kind(node):
    if isinstance(node, ast.Compare):
        return any(getattr(each, "value", None) in NAMES for each in ast.walk(node))
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "isinstance":
        return any(kind.item.__name__ in ast.unparse(node) for kind in KINDS)
    # A path has parts too, so the owner's name must say that it is an item.
    owner = isinstance(node, ast.Attribute) and node.attr in FIELDS and ast.unparse(node.value)
    return bool(owner and re.search("item|own", owner))


def test_nothing_outside_a_kinds_folder_asks_which_kind_it_has():
    found = [
        f"{path}:{node.lineno}"
        for path, module in MODULES.items()
        if path.parent.parent.name != "kinds"
        for node in ast.walk(module)
        if asks_which_kind(node)
    ]
    telling = re.compile(rf"item\.({'|'.join(FIELDS)})\b|pack\.kind\b(?!\.)|kind\.name|kinds/")
    templates = resources.TEMPLATES.rglob("*.html")
    assert found + [path for path in templates if telling.search(path.read_text("utf-8"))] == []


def test_that_check_knows_such_a_question_when_it_sees_one():
    for code in ("item.ratings", "pack.kind.name == 'open'", "isinstance(x, ChoiceItem)"):
        assert any(map(asks_which_kind, ast.walk(ast.parse(code))))


def test_no_two_public_classes_share_a_name():
    nodes = (node for module in MODULES.values() for node in module.body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []
