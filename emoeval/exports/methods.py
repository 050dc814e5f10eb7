"""The methods paragraph for a paper: how runs were scored, and how any errors were tagged."""

import re
from collections.abc import Iterator, Sequence

from emoeval.analysis.extract import Extract
from emoeval.analysis.leaderboard import how_tested, standings, too_few_to_rank
from emoeval.analysis.metrics import checked_metric, metric_of, metrics_of
from emoeval.analysis.model_taxonomy import ModelTaxonomy, exported_taxonomy
from emoeval.analysis.results import Results
from emoeval.analysis.significance import mean_tests_of
from emoeval.analysis.taxonomy import Taxonomy
from emoeval.exports.latex import breakable, fallback_lines
from emoeval.exports.references import entries
from emoeval.formatting import (
    MOST_LISTED,
    counted,
    figure,
    listed,
    short_name,
    span,
    without_folders,
)
from emoeval.scoring.protocol import reader_for
from emoeval.version import __version__

_UNREADABLE = {
    "zero": "counted as 0",
    "drop": "was left out",
    "drop-empty": "counted as 0, or was left out if it was empty",
}


def _how_read(results: Results, runs: Sequence[str]) -> str:
    rule = results.protocol.reader
    readers = {reader_for(results.runs[run], rule) for run in runs}
    if rule == "strict" or readers == {"strict"}:
        return "only in the form asked for"
    if "strict" in readers:
        return "in any clear form (in published runs, only in the form asked for, as published)"
    return "in any clear form"


def _coverage(extract: Extract, runs: Sequence[str]) -> Iterator[str]:
    """A sentence on the runs that answered only some items, if there are such runs."""
    answered = standings(extract.results).set_index("run")["answered"]
    partial = [run for run in runs if answered[run] < len(extract.pack.items)]
    if not partial:
        return
    if len(partial) <= MOST_LISTED:
        counts = listed([f"{extract.name(run)} answered {answered[run]:,}" for run in partial])
    else:
        fewest, most = answered[partial].min(), answered[partial].max()
        counts = f"{len(partial)} runs answered only {span(fewest, most)}"
    yield f"Of those items, {counts}. A run’s score covers only the items that it answered."


def _caveats(extract: Extract, runs: Sequence[str]) -> Iterator[str]:
    results = extract.results
    for run_id in runs:
        run, name = results.runs[run_id], extract.name(run_id)
        if cap := results.capped.get(run_id):
            yield (
                f"Our cap on tokens cut short {counted(cap.cut, 'reply', 'replies')} of {name}; "
                "its score covers only the rest, and was neither ranked nor compared."
            )
        if run.served:
            asked = short_name(run.asked_as)
            yield f"The requests for {asked} were answered by {listed(run.served)}."
        if unchecked := results.scored[run_id].unchecked:
            yield f"We could not check that the {listed(unchecked)} reached {name}."


def _opening(extract: Extract, named: Sequence[str]) -> str:
    """The paragraph's first words, up to where the pack is cited."""
    results, pack = extract.results, extract.pack
    who = listed([extract.name(run) for run in named]) or counted(len(results.respondents), "run")
    items = counted(len(pack.items), "item")
    if any(_coverage(extract, named or results.respondents)):
        items = f"up to {items}"
    verb = "scored" if pack.has_scores else "read the replies of"
    return f"We {verb} {who} on {items} of {pack.shown_name}"


def _scoring(extract: Extract, runs: Sequence[str]) -> Iterator[str]:
    """The sentences on scoring that follow the `_opening`."""
    pack, results, query = extract.pack, extract.results, extract.results.query
    if not pack.has_scores:
        yield f"with emoeval {__version__}, and gave no scores."
        return
    metric = metric_of(results)
    yield f"with emoeval {__version__}, by {metric.title if query.metric else pack.metric}."
    titles = {"": pack.metric} | {name: each.title for name, each in metrics_of(pack).items()}
    also = dict.fromkeys(checked_metric(pack, name) for name in extract.picks.also)
    if others := [titles[name] for name in also if name != query.metric]:
        yield f"We also report {listed(others)}."
    if extract.about_items:
        yield extract.about_items
    yield from _coverage(extract, runs)
    if judge := pack.kind.scoring_judge(results.judge):
        yield f"The replies were marked by {without_folders(judge.label)}."
    unreadable = _UNREADABLE["drop" if metric.skips_unreadable else results.protocol.unreadable]
    yield results.about_partner or (
        f"Answers were read by rule, {_how_read(results, runs)}; a reply with none {unreadable}."
    )
    if results.read_by:
        reader = without_folders(results.read_by.label)
        yield f"Where it found no choice, a second reading by {reader} counted."
    yield from pack.kind.methods_sentences(results.protocol)
    yield from _caveats(extract, runs)
    if averaged := any(results.runs[run].samples > 1 for run in runs):
        yield "Samples of one item were averaged."
    yield how_tested(results)
    tests = mean_tests_of(pack)
    if len(runs) > 1:
        test = "a paired bootstrap" if results.is_resampled else tests.test_name
        compared = f"Runs were compared by {test}, with Holm’s correction for ranks."
        yield too_few_to_rank(results) or compared
    if averaged and not results.is_resampled and tests.about_averaged_samples:
        yield tests.about_averaged_samples


def _coding(taxonomy: Taxonomy) -> Iterator[str]:
    """The sentences on how errors were tagged, which papers call coding."""
    found = taxonomy.summary()
    if not (finished := found["sampled"]):
        return
    threshold = found["below"]
    rule = "was wrong" if threshold == 100 else f"scored under {threshold:g}"
    if taxonomy.noun == "error":
        yield f"An error was an answer that {rule} or could not be read."

    is_random = all(taxonomy.random_start(run) is not None for run in taxonomy.runs)
    tagged = finished if is_random else found["tagged"]
    coded, verb = str(tagged), "was" if finished == 1 else "were"
    if is_random and finished < found["errors"]:
        coded, verb = f"a random sample of {coded}", "was"
    if others := finished - tagged:
        coded += f", with {others} other answers,"
    yield (
        f"Of {counted(found['errors'], taxonomy.noun)}, {coded} {verb} coded by "
        f"{listed(taxonomy.annotators)} into {counted(len(taxonomy.rows), 'type')}, "
        "whose shares have Wilson’s intervals."
    )
    if not is_random:
        yield "Those intervals hold only if the answers were chosen at random."
    if taxonomy.about_late_types:
        yield taxonomy.about_late_types
    if isinstance(taxonomy, ModelTaxonomy):
        yield taxonomy.agreed
        return
    if found["kappa"] is not None:
        yield (
            f"On the {found['both_finished']} coded by two annotators, Cohen’s κ over whole "
            f"sets of types was {figure(found['kappa'], 2)}."
        )
    if found["disputed"]:
        sentence = f"They differed on {found['disputed']}"
        if found["settled"]:
            sentence += f", and settled {found['settled']}"
        if found["settled"] < found["disputed"]:
            sentence += "; until settled, a type counted if either gave it"
        yield sentence + "."


def methods(extract: Extract, latex: bool) -> str:
    taxonomy, pack = exported_taxonomy(extract), extract.pack
    runs = taxonomy.runs or extract.results.respondents
    opening = _opening(extract, taxonomy.runs)
    # An annotator who chose no name is called like "owner-3fa2", which means nothing to a reader.
    coding = [re.sub(r"\bowner-[0-9a-f]{4}\b", "one of us", each) for each in _coding(taxonomy)]
    rest = " ".join([*_scoring(extract, runs), *coding])
    signature = extract.results.signature
    if latex:
        text = f"{breakable(opening)}~\\cite{{{','.join(entries(pack))}}} {breakable(rest)}"
        lines = r"\begin{sloppypar}", *fallback_lines(text), text, r"\end{sloppypar}"
        return "\n".join((f"% {signature}", *lines, ""))
    credit = f" ({pack.credit})" if pack.credit else ""
    return f"{opening}{credit} {rest}\n\n`{signature}`\n"
