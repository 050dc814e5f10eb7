import csv
import json
from collections import Counter
from itertools import pairwise

import pytest

from emoeval.analysis.leaderboard import leaderboard
from emoeval.analysis.query import Query
from emoeval.sources.benchmarks.mustard import RUNS
from tests.command import emoeval, emoeval_json

pytestmark = pytest.mark.slow


def board(library, pack, **protocol):
    return leaderboard(library.results(Query(pack, **protocol))).set_index("run")


def test_rescoring_the_raw_replies_gives_eq_benchs_published_scores(mirror):
    files = mirror.glob("EQ-bench/EQ-Bench/*/results/eq-bench/*.json")
    results = [json.loads(file.read_bytes()) for file in files]
    published = {result["model_path"]: result["benchmark_score"] for result in results}
    assert len(published) == 86
    assert emoeval("get", "eq-bench").returncode == 0

    def missed(*flags):
        rows = emoeval_json("leaderboard", "eq-bench", *flags)["rows"]
        scores = {row["model"]: row["score"] for row in rows}
        return {model for model, score in published.items() if abs(scores[model] - score) > 0.025}

    assert missed() == {"allenai/tulu-2-dpo-70b"}
    assert "allenai/tulu-2-dpo-70b" not in missed("--reader", "tolerant")


@pytest.mark.parametrize(
    ("run", "protocol", "score", "readable", "ranked"),
    [
        ("allenai-tulu-2-dpo-70b", {}, 76.08, 127, False),
        ("TheBloke-Tess-34B-v1.5b-GGUF", {}, 72.98, 152, True),
        ("TheBloke-Tess-34B-v1.5b-GGUF", {"unreadable": "zero"}, 64.87, 152, True),
        ("baseline-constant", {}, 38.89, 171, True),
        ("baseline-word-prior", {}, 52.76, 171, True),
        ("baseline-random", {}, 1.44, 171, True),
    ],
)
def test_eq_benchs_check_values(library, run, protocol, score, readable, ranked):
    row = board(library, "eq-bench", **protocol).loc[run]
    assert row.score == pytest.approx(score, abs=0.025)
    assert (row.readable, row.answered, row.ranked) == (readable, 171, ranked)


@pytest.mark.parametrize(
    ("file", "accuracy"), list(zip(RUNS, (74.78, 73.62, 54.64, 54.93), strict=True))
)
def test_mustards_answers_join_the_right_items(library, mirror, file, accuracy):
    [path] = mirror.glob(f"qiuchili/llm_sarcasm_detection/7af7e253*/output/main/{file}")
    with path.open(encoding="utf-8", newline="") as table:
        said = [row["pred"] == "1" for row in csv.DictReader(table)]
    truth = [item.parts[0].reference == ("sarcastic",) for item in library.pack("mustard").items]
    right = sum(a == b for a, b in zip(said, truth, strict=True))
    assert round(100 * right / len(truth), 2) == accuracy


def test_mustard_replies_that_give_no_verdict_are_not_guessed_at(library):
    rows = board(library, "mustard")
    assert rows.score.round(2).loc[
        ["Claude-3.5-Sonnet", "Llama-3-8B-Instruct-last-line-only"]
    ].tolist() == [74.78, 54.64]
    assert rows.readable["Claude-3.5-Sonnet-with-reasoning"] == 690
    # A reply that only leans towards an option in its first step, and breaks off, has no verdict.
    assert rows.readable["Qwen2-7B-Instruct-last-line-only-with-reasoning"] == 421


@pytest.mark.parametrize(
    ("name", "file", "emotion"),
    [
        ("java-sed", "2black0/video*/*/*/01-01-02_01.mp4", "sad"),
        ("java-sed", "2black0/video*/*/*/01-01-06_01.mp4", "angry"),
        ("ravdess", "ZenvilleErasmus/*/*/*/*/03-01-02-*.wav", "calm"),
        ("ravdess", "bagustris/*/*/*/*/03-02-05-*.wav", "angry"),
    ],
)
def test_a_clip_keeps_its_label(library, mirror, name, file, emotion):
    content = min(mirror.glob(file)).read_bytes()
    media = library.workspace.pack_folders()[name] / "media"
    [item] = [i for i in library.pack(name).items if (media / i.media.file).read_bytes() == content]
    assert item.parts[0].reference == (emotion,)


@pytest.mark.parametrize(("name", "classifiers"), [("java-sed", 4), ("ravdess", 2)])
def test_clips_hide_their_labels_and_come_with_whole_recorded_runs(library, name, classifiers):
    items = library.pack(name).items
    assert all(len(item.id) == 8 and item.media.file[:-4] == item.id for item in items)
    steps = Counter((a.parts[0].reference, b.parts[0].reference) for a, b in pairwise(items))
    assert max(steps.values()) < len(items) / 12
    rows = board(library, name)
    recorded = rows[
        rows.model.str.endswith("classifier") & ~rows.index.isin(library.results(name).changed)
    ]
    assert list(recorded.ranked) == [True] * classifiers
    assert (recorded.low > rows.score["baseline-random"]).all()
