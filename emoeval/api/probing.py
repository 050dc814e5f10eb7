"""Find out what a model's answers rest on, by asking it changed items."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from emoeval.api.asking import job_parts, run_in_thread
from emoeval.api.reading import library_at, typed_query
from emoeval.asking.options import ProbeOptions, with_option_keywords
from emoeval.asking.question import Question
from emoeval.errors import EmoevalError
from emoeval.store.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

    from emoeval.analysis.results import Results
    from emoeval.asking.job import Job
    from emoeval.asking.progress import Progress


class ProbeReport(NamedTuple):
    results: "Results"
    rows: list[dict[str, Any]]
    verdicts: dict[str, list[str]]  # the sentences on each model, by its unchanged run's label


@with_option_keywords
def probe(
    pack: str,
    model: str | Callable[[Question], Any] | None = None,
    name: str | None = None,
    *,
    cluster: str | None = None,
    options: ProbeOptions,
) -> "pd.DataFrame":
    """Ask a model, or a function, some items both as they are and changed. A row for each change.

    `difference` is the changed score less the unchanged. `changed` is the percentage of answers
    that differ from the unchanged item's, and `followed` the percentage that are the other clip's
    reference. The verdict is printed, and is in `attrs["verdict"]`.

    With no model, the rows are those of the stored runs.
    """
    import pandas as pd

    from emoeval.analysis.probes import ROW_FIELDS

    options, ended = options.model_copy(update={"name": name or ""}), None
    if model:
        ended = run_in_thread(probing_job(pack, model, options, cluster))
        print(f"{ended.run}: {ended.summary}", *ended.remarks, sep="\n", file=sys.stderr)
        if ended.failed:
            print(f"The last error: {ended.error}", file=sys.stderr)
    report = probe_report(pack, options, cluster, ended)
    for label, sentences in report.verdicts.items():
        print(f"{label}:", *sentences, sep="\n  ", file=sys.stderr)
    frame = pd.DataFrame(report.rows, columns=ROW_FIELDS)
    frame.attrs = {"verdict": report.verdicts, "signature": report.results.signature}
    return frame


def probing_job(
    pack: str, model: str | Callable[[Question], Any], options: ProbeOptions, cluster: str | None
) -> "Job":
    """The job of a probe. Options that do not fit the pack raise here, before anything is spent."""
    from emoeval.asking.job import Job
    from emoeval.asking.roles.probing import Probing

    if cluster:
        library_at(Workspace()).settle(typed_query(pack, cluster=cluster))
    opened, settings, wanted, function = job_parts(pack, model, options)
    role = Probing(Workspace(), opened, settings, wanted, options.resume, options.change_names)
    return Job(role, options, function=function)


def probe_report(
    pack: str, options: ProbeOptions, cluster: str | None, ended: "Progress | None"
) -> ProbeReport:
    """The probe that has just `ended`, or else every probe among the stored runs."""
    from emoeval.analysis.probe_verdict import probe_verdict
    from emoeval.analysis.probes import probe_row, probes
    from emoeval.asking.item_changes import CHANGES, change_named

    given = options.model_dump(exclude_defaults=True, exclude={"changes", "filters"})
    if not ended and (unused := [name for name, value in given.items() if value]):
        raise EmoevalError(f"The option {unused[0]} is for asking a model. Name the model too.")
    for name in options.change_names:
        change_named(name)  # raises for a name that is no change
    query = typed_query(pack, filters=options.filters, cluster=cluster)
    results = library_at(Workspace()).results(query)
    rows, verdicts = [], {}
    for unchanged, effects in probes(results).items():
        wanted = [each for each in effects if each.change in (options.change_names or CHANGES)]
        if wanted and (not ended or unchanged == ended.run):
            rows += [probe_row(results, effect) for effect in wanted]
            verdicts[results.runs[unchanged].label] = probe_verdict(results, unchanged).sentences
    return ProbeReport(results, rows, verdicts)
