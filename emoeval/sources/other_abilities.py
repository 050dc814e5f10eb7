"""MMLU and Arena ratings of EQ-Bench's models, as others published them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from emoeval.sources.source import Files

BENCHBENCH = "IBM/benchbench/1dfd46a6f5dbc6ca8b7728425f1991625a6d4088"
SLOTH = "felipemaiapolo/sloth/6dc6bb3efeefc7c1db01d60cba1f4b73e5d260d1"
COLLECTED = "src/bat/assets/benchmarks_old/BLZ_240312.csv"
OPEN_LLM = "data/open-llm-leaderboard_old.csv"
FILES = (f"{BENCHBENCH}/{COLLECTED}", f"{SLOTH}/{OPEN_LLM}")


def _key(name: str) -> str:
    """Without the owner, the punctuation, or the format that the weights were saved in."""
    return re.sub(r"-(?:gguf|awq|hf)$|[^a-z\d]", "", name.rpartition("/")[2].lower())


def scores(files: Files, models: Sequence[str]) -> dict[str, dict[str, float]]:
    """The two MMLU columns come from different harnesses, so they are kept apart."""
    collected = {(_key(r["model"]), r["scenario"]): r["score"] for r in files.one(COLLECTED).rows()}
    found = {
        title: {
            m: float(collected[_key(m), scenario])
            for m in models
            if (_key(m), scenario) in collected
        }
        for title, scenario in {"MMLU": "mmlu", "Arena": "arena_elo"}.items()
    }
    runs = defaultdict(list)
    for row in files.one(OPEN_LLM).rows():
        runs[row["Model"].lower()].append(float(row["MMLU"]))
    means = {
        model: round(fmean(runs[model.lower()]), 4) for model in models if model.lower() in runs
    }
    return found | {"MMLU (Open LLM Leaderboard)": means}
