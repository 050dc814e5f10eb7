from collections import defaultdict
from operator import itemgetter
from statistics import median

import pytest

from emoeval import resources
from emoeval.analysis.leaderboard import leaderboard
from emoeval.analysis.library import Library
from emoeval.skills import SKILLS
from emoeval.store.workspace import Workspace


@pytest.mark.parametrize("name", sorted(folder.name for folder in resources.PACKS.iterdir()))
def test_a_starter_pack_ships_with_whole_real_runs(name):
    results = Library(Workspace()).results(name)
    board = leaderboard(results)
    recorded = board[board.origin == "recorded"]
    assert recorded.ranked.sum() >= (2 if name == "starter-talks" else 3)
    assert set(results.pack.featured) <= set(recorded.run)
    assert all(results.runs[run].note and results.runs[run].channels for run in recorded.run)
    assert results.damage == []


def test_each_dialogue_reference_is_the_median_of_three_model_labelled_passes():
    pack = Library(Workspace()).pack("starter-dialogues")
    ratings = [rating for item in pack.items for rating in item.ratings]
    assert (len(pack.items), len(ratings)) == (40, 160)
    assert all(len(r.votes) == 3 and r.reference == median(r.votes) for r in ratings)
    assert "model-labelled" in pack.labelled_by


def test_every_starter_pack_carries_the_canary():
    library = Library(Workspace())
    [canary] = {library.pack(name).canary for name in library.workspace.pack_folders()}
    assert "training data" in canary


def test_the_situations_cover_every_skill_and_three_passes_agree_on_each():
    items = Library(Workspace()).pack("starter-situations").items
    assert {item.tags["skill"] for item in items} == set(SKILLS) - {"picture"}
    assert {item.tags["difficulty"] for item in items} == {"easy", "medium", "hard"}
    assert len({item.tags["culture"] for item in items}) >= 8
    assert all(item.parts[0].votes == item.parts[0].reference * 3 for item in items)


@pytest.mark.parametrize(
    ("joined", "answers"), [(lambda item: item.tags.get("pair"), 2), (lambda item: item.group, 1)]
)
def test_a_boundary_pair_flips_the_answer_and_a_rewording_keeps_it(joined, answers):
    places = defaultdict(list)
    for item in filter(joined, Library(Workspace()).pack("starter-situations").items):
        places[joined(item)].append(item.parts[0].labels.index(*item.parts[0].reference))
    assert [(len(pair), len(set(pair))) for pair in places.values()] == [(2, answers)] * 12


@pytest.mark.parametrize(
    "guess",
    [
        *(itemgetter(place) for place in range(4)),
        lambda labels: max(labels, key=len),
        lambda labels: min(labels, key=len),
    ],
)
def test_the_right_option_does_not_show_by_its_position_or_length(guess):
    parts = [item.parts[0] for item in Library(Workspace()).pack("starter-situations").items]
    right = sum(guess(part.labels) in part.reference for part in parts)
    assert right / len(parts) == pytest.approx(0.25, abs=0.08)


@pytest.mark.parametrize(("name", "size"), [("starter-clips", 42), ("starter-voices", 24)])
def test_in_half_the_starter_media_the_words_tell_another_story(name, size):
    library = Library(Workspace())
    pack = library.pack(name)
    conflicts = [item for item in pack.items if (item.tags["words"],) != item.parts[0].reference]
    assert (len(pack.items), len(conflicts), pack.synthetic) == (size, size / 2, True)
    assert all(library.media(name)[item.media.file].is_file() for item in pack.items)
    assert len({run.channels for run in library.results(name).runs.values() if run.channels}) > 1


def test_the_starter_media_is_small_and_its_faces_can_be_read_blind():
    assert sum(file.stat().st_size for file in resources.PACKS.glob("*/media/*")) < 8e6
    assert (
        Library(Workspace()).results("starter-clips").item_scores["claude-face-only"].mean() >= 85
    )
