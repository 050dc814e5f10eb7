"""Arguments that several commands take, and the results that those arguments name."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields, is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from emoeval.analysis.query import KEYS, OPTIONS
from emoeval.api.reading import library_at, typed_query, with_keywords
from emoeval.cli.output import hyphened, tell, tell_damage
from emoeval.store.workspace import Workspace

if TYPE_CHECKING:
    from emoeval.analysis.all_packs import AllPacks
    from emoeval.analysis.results import Results

PackName = Annotated[str, Argument(metavar="PACK", help="See `emoeval packs`.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON value.")]
RunName = Annotated[str, Argument(metavar="RUN", help="A run's id, or its model's name.")]
ItemsOf = Annotated[
    str | None, Option(metavar="RUN", help="Keep to the items that they share with this run.")
]
Command = Callable[..., None]


def grouped_flags(command: Command) -> Command:
    """Replace each parameter that is a dataclass with a flag for each of its fields."""
    groups: dict[str, Any] = {}
    flags: list[Parameter] = []
    for name, parameter in signature(command).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            flags += signature(groups[name]).parameters.values()
        else:
            flags.append(parameter)

    @wraps(command)
    def with_flags(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{each.name: given.pop(each.name) for each in fields(group)})
        command(**given)

    by_keyword = [flag.replace(kind=Parameter.KEYWORD_ONLY) for flag in flags]
    with_flags.__signature__ = Signature(by_keyword)  # type: ignore[attr-defined]
    return with_flags


def query_flags(*left_out: str, only: Iterable[str] = OPTIONS) -> Callable[[Command], Command]:
    """Give a command a flag for each option of a `Query`. The values arrive in its `**options`."""
    flags = [flag for name in only if name not in left_out for flag in _flags_for(name)]
    return lambda command: with_keywords(command, flags)


def _flags_for(name: str) -> list[Parameter]:
    """Each option has one flag, except `shared`, which has `--shared` and `--items-of RUN`."""
    option, spelling = OPTIONS[name], "--" + KEYS.get(name, name).replace("_", "-")
    declared = Option(spelling, help=option["help"], metavar=option["metavar"])
    value_type = option["takes"] | None
    types: dict[str, Any] = {name: Annotated[value_type, declared]}
    if name == "shared":
        types = {"shared": Annotated[bool, declared], "items_of": ItemsOf}
    return [
        Parameter(keyword, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for keyword, annotation in types.items()
    ]


def open_results(
    pack: str, runs: Sequence[str] = (), as_reported: bool = False, **options: Any
) -> "Results":
    """The results that a command's arguments ask for. Any caveat or damage is printed first.

    With `as_reported`, the default metric is the pack's `reported_metric`, not the mean score.
    """
    from emoeval.analysis.judge_agreement import judged_by
    from emoeval.analysis.metrics import with_reported_metric

    library, query = library_at(Workspace()), typed_query(pack, runs, **options)
    measured = with_reported_metric(query, library.pack(pack)) if as_reported else query
    results = library.results(measured)
    if results.about_partner:
        tell(results.about_partner)
    if scoring_judge := results.pack.kind.scoring_judge(results.judge):
        tell(hyphened(judged_by(library, scoring_judge)))
    tell_damage(results.damage)
    return results


def open_all_packs() -> "AllPacks":
    """The results of every installed pack. Any damage is printed first."""
    from emoeval.analysis.all_packs import AllPacks

    packs = AllPacks(library_at(Workspace()))
    tell_damage(packs.damage)
    return packs
