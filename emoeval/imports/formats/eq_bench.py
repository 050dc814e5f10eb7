"""EQ-Bench's results: one published run, or the `raw_results.json` that its program writes."""

import re
from typing import Any

from pydantic import ConfigDict

from emoeval.imports.files import File
from emoeval.imports.found import Entry, ForeignRecord, Found, FoundRun, ImportContext
from emoeval.sources.benchmarks.eq_bench import (
    EQ_BENCH,
    EQ_BENCH_DE,
    EQ_BENCH_V1,
    run_answers,
    run_settings,
)
from emoeval.sources.source import Source

# By version and language. If a file answers several, the first here is read, or the named pack.
_SOURCES = {("v2", "en"): EQ_BENCH, ("v2", "de"): EQ_BENCH_DE, ("v1", "en"): EQ_BENCH_V1}
# A run's key is `<id>--<version>--<language>--<model>--…`; older keys have no language.
_VERSION = re.compile(r"--(v\d+)--")


class _Iteration(ForeignRecord):
    raw_inference: dict[str, str | None] = {}
    individual_scores: Any = None  # written after each item
    benchmark_results: Any = None  # written once the run is complete

    def items_asked(self, item_ids: list[str], is_published: bool) -> list[str]:
        """The ids of the items that were asked. A run that was cut short ends at its last reply."""
        if self.individual_scores and not (self.benchmark_results or is_published):
            places = [n for n, item in enumerate(item_ids, start=1) if item in self.raw_inference]
            item_ids = item_ids[: max(places, default=0)]
        return list(dict.fromkeys([*item_ids, *self.raw_inference]))


class _Metadata(ForeignRecord):
    model_config = ConfigDict(extra="allow")

    model_path: str = ""
    lora_path: str | None = None
    language: str = "en"
    eqbench_version: str = ""


class _LoggedRun(ForeignRecord):
    run_metadata: _Metadata
    iterations: dict[int, _Iteration]
    is_published: bool = False  # a published run is complete, though it holds no totals


def read_eq_bench(file: File, context: ImportContext) -> Found | None:
    runs: dict[str, Any] = file.first
    if "raw_results" in runs and "model_path" in runs:
        published = {"run_metadata": runs, "iterations": runs["raw_results"], "is_published": True}
        runs = {str(runs.get("index_string", "")): published}
    elif not any(isinstance(run, dict) and "run_metadata" in run for run in runs.values()):
        return None
    found = Found(file)
    placed: list[tuple[str, FoundRun]] = []
    for key, record in runs.items():
        place = f"run {key.rstrip('-')}" if key else ""
        if not isinstance(record, dict) or "run_metadata" not in record:
            found.skip("it has no run_metadata", place)
            continue
        with file.at(place):
            metadata = _Metadata.model_validate(record["run_metadata"])
            # The metadata of `raw_results.json` has the benchmark's name in place of its version.
            in_key = _VERSION.search(key)
            version = in_key[1] if in_key else metadata.eqbench_version
            if not version:
                found.skip("it is a run of another benchmark than EQ-Bench", place)
            elif not (source := _SOURCES.get((version, metadata.language))):
                reason = f"it is EQ-Bench {version} ({metadata.language}), which has no pack"
                found.skip(reason, place)
            elif (run := _found_run(_LoggedRun.model_validate(record), source)).entries:
                placed.append((place, run))
            else:
                found.skip("it has no replies", place)
    packs_answered = {run.pack for _, run in placed}
    names = (context.pack, *(source.pack.name for source in _SOURCES.values()))
    wanted = next((name for name in names if name in packs_answered), None)
    for place, run in placed:
        if run.pack == wanted:
            found.runs.append(run)
        else:
            found.skip(f"it answers {run.pack}; name that pack to import it", place)
    return found


def _found_run(run: _LoggedRun, source: Source) -> FoundRun:
    item_ids = [str(number + 1) for number in range(source.items)]
    entries = [
        Entry(f"item {answer.item}", answer.item, answer.reply, {"sample": sample})
        for sample, (_, iteration) in enumerate(sorted(run.iterations.items()))
        # An iteration is written out, empty, before it starts.
        if (replies := iteration.raw_inference)
        for answer in run_answers(replies, iteration.items_asked(item_ids, run.is_published))
    ]
    return FoundRun(
        model=run.run_metadata.model_path,
        variant=run.run_metadata.lora_path or "",
        pack=source.pack.name,
        samples=len(run.iterations),
        settings=run_settings(run.run_metadata.model_dump()),
        entries=entries,
    )
