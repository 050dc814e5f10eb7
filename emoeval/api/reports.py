"""What the commands `compare`, `show`, `audit`, `errors` and `profile` report.

A "summary" is the value that a command prints with `--json`. This module loads pandas.
"""

from typing import Any, NamedTuple

from emoeval.analysis import audit
from emoeval.analysis.all_packs import AllPacks
from emoeval.analysis.audit import shortcuts
from emoeval.analysis.compare import comparison_summary
from emoeval.analysis.emobench_m import installed_scenarios, level_averages
from emoeval.analysis.extract import Extract
from emoeval.analysis.findings import findings_between
from emoeval.analysis.four_metrics import metric_rows
from emoeval.analysis.model_taxonomy import exported_taxonomy, model_taxonomies
from emoeval.analysis.profile import profiles_summary
from emoeval.analysis.query import Query
from emoeval.analysis.results import Results
from emoeval.analysis.taxonomy import Taxonomy
from emoeval.errors import EmoevalError
from emoeval.records import Answer, Run
from emoeval.scoring.protocol import in_pass
from emoeval.scoring.score import Score


def comparison_with_findings(results: Results, first: str, second: str) -> dict[str, Any]:
    summary = comparison_summary(results, first, second)
    findings = findings_between(results, results.run(first).id, results.run(second).id)
    return summary | {"findings": [each.summary for each in findings]}


def answers_best_first(results: Results, item_id: str) -> list[tuple[Run, Answer, Score]]:
    """Every run's answers to one item. Of a baseline's many samples, only the first is given."""
    answers = [
        (run, answer, in_pass(passes, results.scored_pass[run.id]))
        for run in results.runs.values()
        for answer, passes in results.answers(run.id, item_id)
        if answer.sample == 0 or run.origin != "baseline"
    ]
    return sorted(answers, key=lambda row: (row[2].score is None, -(row[2].score or 0)))


def answer_summary(run: Run, answer: Answer, score: Score) -> dict[str, Any]:
    return (
        {"run": run.id, "model": run.model, "origin": run.origin, "sample": answer.sample}
        | {"reply": answer.reply or "", "replies": answer.replies, "parsed": score.parsed}
        | {"score": score.score, "problem": score.problem, "variant": run.shown_variant}
        | {"earlier": answer.earlier, "verdict": score.verdict and score.verdict.reply}
        | ({"talk": answer.talk} if answer.talk else {})
    )


def audit_summary(results: Results) -> dict[str, Any]:
    suspects = audit.suspect_references(results)
    return {
        "suspect": list(suspects["item"]),
        "panel": audit.strongest_runs(results),
        "signature": results.signature,
        "shortcuts": [each._asdict() | {"text": each.text} for each in shortcuts(results)],
        "evidence": suspects.to_dict("records"),
        "baselines": audit.blind_baselines(results).to_dict("records"),
        "duplicates": audit.near_duplicates(results).to_dict("records"),
        "items": audit.item_statistics(results).to_dict("records"),
    }


def error_taxonomies(extract: Extract) -> list[Taxonomy]:
    """The error types as people tagged them, then as each model did. `tagged_by` picks a model."""
    picks, taxonomy = extract.picks, exported_taxonomy(extract)
    if picks.annotator and not extract.notes:
        raise EmoevalError(f"{picks.annotator} has no notes on {extract.pack.name}.")
    return [taxonomy] if picks.tagged_by else [taxonomy, *model_taxonomies(extract, taxonomy.runs)]


def errors_summary(taxonomy: Taxonomy, by_models: list[Taxonomy]) -> dict[str, Any]:
    extract, runs = taxonomy.extract, taxonomy.runs
    findings = [each.summary | {"run": run} for run in runs for each in taxonomy.findings(run)]
    summary = {"findings": findings} | taxonomy.summary()
    summary["by_models"] = [each.summary() for each in by_models]
    if extract.picks.sample:
        summary["queue"] = extract.errors(runs[0])[: int(extract.picks.sample)]
    return summary


class ProfileReport(NamedTuple):
    packs: AllPacks
    models: list[str]
    has_emobench_m: bool  # whether EmoBench-M's own table of levels applies

    def summary(self) -> dict[str, Any]:
        summary = profiles_summary(self.packs, self.models)
        summary["metrics"] = [
            {"pack": results.pack.name, "run": run.id, "model": run.model}
            | {name: measured._asdict() for name, measured in metrics.items()}
            for results, run, metrics in metric_rows(self.packs, self.models)
        ]
        if self.has_emobench_m:
            summary["emobench_m"] = level_averages(self.packs.library).to_dict("records")
        return summary


def profile_report(all_packs: AllPacks, names: list[str], query: Query) -> ProfileReport:
    packs = all_packs.narrowed(query)
    # EmoBench-M's averages are defined on whole packs under their own protocol.
    has_emobench_m = query == Query() and bool(installed_scenarios(packs.library))
    return ProfileReport(packs, packs.chosen(names), has_emobench_m)
