"""Find out what a model's answers rest on, by asking it changed items."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from emoeval.analysis.query import Query
from emoeval.api.asking import answering_job, notify, run_in_thread
from emoeval.api.reading import library_at, query_keywords
from emoeval.asking.options import ProbeOptions, with_option_keywords
from emoeval.asking.question import Question
from emoeval.errors import EmoevalError
from emoeval.store.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

    from emoeval.analysis.results import Results
    from emoeval.asking.progress import Progress


class ProbeReport(NamedTuple):
    results: "Results"
    rows: list[dict[str, Any]]
    verdicts: dict[str, list[str]]  # the sentences on each model, by its unchanged run's label


@with_option_keywords
@query_keywords(only=["filters", "cluster"])
def probe(
    pack: str,
    model: str | Callable[[Question], Any] | None = None,
    name: str | None = None,
    *,
    options: ProbeOptions,
    **query: Any,
) -> "pd.DataFrame":
    """Ask a model, or a function, some items both as they are and changed. A row for each change.

    `difference` is the changed score minus the unchanged. `changed` is the percentage of answers
    that the change altered. Where a video is dubbed with another clip's voice, `followed` is the
    percentage of answers that are right for that voice.

    The conclusion is printed, and is in `attrs["verdict"]`. With no model, stored runs are used.
    """
    import pandas as pd

    from emoeval.analysis.probes import ROW_FIELDS

    measured, options = Query.of(pack, **query), options.model_copy(update={"name": name or ""})
    ended = run_in_thread(answering_job(measured, model, options)) if model else None
    report = probe_report(measured, options, ended)
    for label, sentences in report.verdicts.items():
        notify("\n  ".join([f"{label}:", *sentences]))
    frame = pd.DataFrame(report.rows, columns=ROW_FIELDS)
    frame.attrs = {"verdict": report.verdicts, "signature": report.results.signature}
    return frame


def probe_report(query: Query, options: ProbeOptions, ended: "Progress | None") -> ProbeReport:
    """The probe that has just `ended`, or else every probe among the stored runs."""
    from emoeval.analysis.probe_verdict import probe_verdict
    from emoeval.analysis.probes import probe_row, probes
    from emoeval.asking.item_changes import CHANGES, change_named

    given = options.model_dump(exclude_defaults=True, exclude={"changes"})
    if not ended and (unused := [name for name, value in given.items() if value]):
        raise EmoevalError(f"The option {unused[0]} is for asking a model. Name the model too.")
    for name in options.change_names:
        change_named(name)  # raises for an unknown name
    results = library_at(Workspace()).results(query)
    rows, verdicts = [], {}
    for unchanged, effects in probes(results).items():
        wanted = [each for each in effects if each.change in (options.change_names or CHANGES)]
        if wanted and (not ended or unchanged == ended.run):
            rows += [probe_row(results, effect) for effect in wanted]
            verdicts[results.runs[unchanged].label] = probe_verdict(results, unchanged).sentences
    return ProbeReport(results, rows, verdicts)
