import re
from collections import defaultdict

import pandas as pd
import pytest

import emoeval as api
from emoeval.analysis.all_packs import AllPacks
from emoeval.analysis.compare import compare
from emoeval.analysis.fitted_line import fitted_line, measures
from emoeval.analysis.library import Library
from emoeval.analysis.model_dates import newest_run
from emoeval.analysis.query import Query
from emoeval.kinds.item import PromptSettings
from emoeval.records import Answer
from emoeval.skills import DIMENSIONS, LEVELS, skill_tags
from emoeval.sources.catalogue import SOURCES
from emoeval.store.notes import Note
from emoeval.store.pack_files import read_pack, write_pack
from emoeval.store.workspace import Workspace
from emoeval.web.pages.explore import item_page
from emoeval.web.pages.view import View
from tests.command import emoeval

pytestmark = pytest.mark.slow

GERMAN = "Reuevoll: 0\nGleichgültig: {}\nZuneigend: 0\nVerärgert: 7"
REVISING = f"Erste Bewertung:\n{GERMAN.format(1)}\n\nKritik: Mehr.\n\nÜberarbeitete {{}}:\n{GERMAN}"


@pytest.mark.parametrize("name", SOURCES)
def test_a_pack_holds_what_its_listing_promises(library, name):
    results = library.results(name)
    published = [run for run in results.runs.values() if run.origin == "published"]
    assert len(results.pack.items) == SOURCES[name].items
    assert len(published) == SOURCES[name].published_runs
    if published:
        promised = len({run.model for run in published}), newest_run(published).model
        assert SOURCES[name].published_models == promised
    covered = (774, 776) if name == "emobench-text" else (SOURCES[name].items,)
    assert all(len(run.answers) / run.samples in covered for run in published)
    assert results.damage == []


def test_a_published_model_is_spelt_alike_in_every_pack(library):
    spellings = defaultdict(set)
    for name in SOURCES:
        for run in library.results(name).runs.values():
            if run.origin == "published":
                spellings[re.sub(r"[\W_]", "", run.model.lower())].add(run.model)
    assert [names for names in spellings.values() if len(names) > 1] == []


def test_every_item_is_tagged_and_together_they_cover_every_level_and_dimension(library):
    covered = set()
    for pack in map(library.pack, SOURCES):
        for item in pack.items:
            assert skill_tags(item.tags["skill"]).items() <= item.tags.items()
            assert item.tags["language"].istitle()
            assert {"feeling", "emotion"} & item.tags.keys() <= set(pack.spoilers)
            covered |= {item.tags.get("level"), item.tags.get("dimension")}
    assert covered == {*LEVELS, *DIMENSIONS, None}


def test_the_items_of_a_group_have_their_answers_in_the_same_places(library):
    shapes = defaultdict(set)
    for item in (item for name in SOURCES for item in library.pack(name).items if item.group):
        keys = tuple(
            (len(p.labels), p.labels.index(p.reference[0])) for p in getattr(item, "parts", ())
        )
        shapes[item.group].add((keys, tuple(r.reference for r in getattr(item, "ratings", ()))))
    assert len(shapes) == 171 + 60 + 252 + 2859 + 2400
    assert all(len(each) == 1 for each in shapes.values())


@pytest.mark.parametrize(
    ("reply", "strict", "tolerant"),
    [
        (GERMAN.format(6), 100, 100),
        (GERMAN.format("**6**"), 100, 100),
        (GERMAN.format("6,9"), 98.85, 98.85),
        (f"Hier meine Werte\n{GERMAN.format(6)}", None, 100),
        (REVISING.format("Punktzahlen", 6), 100, 100),
        (REVISING.format("Bewertungen", 5), 98.71, 98.71),
    ],
)
def test_german_replies_are_read_by_the_german_rules(library, reply, strict, tolerant):
    pack = library.pack("eq-bench-de")
    for reader, expected in (("strict", strict), ("tolerant", tolerant)):
        passes = pack.score(pack.item("1"), Answer(item="1", reply=reply), reader)
        assert ("revised" in passes) == ("Überarbeitete" in reply)
        assert passes.get("revised", passes["first"]).score == pytest.approx(expected, abs=0.005)


def test_a_german_prompt_asks_for_a_revision_only_when_one_is_wanted(library):
    pack = library.pack("eq-bench-de")
    for item in pack.items:
        assert item.ask(pack, PromptSettings(revise=True)) == item.prompt
        task = item.ask(pack, PromptSettings()).rpartition(item.question)[2].lower()
        assert "kriti" not in task
        assert task.count("<") == 4


@pytest.mark.parametrize(
    ("name", "item", "ratings", "score"),
    [
        ("eq-bench-v1", "1", (0, 3, 0, 2), 100),  # the reference is 0, 6, 0, 4
        ("eq-bench-v1", "1", (0, 5, 0, 5), 80),
        ("lend-an-ear", "20241031145103738386", (2, 4, 2, 2, 1, 2), 100),
        ("lend-an-ear", "20241031145103738386", (3, 5, 1, 1, 2, 3), 75),
    ],
)
def test_a_pack_scores_by_its_own_metric(library, name, item, ratings, score):
    pack = library.pack(name)
    reply = pack.item(item).as_reply(dict(zip(pack.item(item).reference, ratings, strict=True)))
    passes = pack.score(pack.item(item), Answer(item=item, reply=reply), "tolerant")
    assert passes["first"].score == pytest.approx(score)


@pytest.mark.parametrize(
    ("name", "item", "legend", "drawn"),
    [
        ("lend-an-ear", "20241031145103738386", "Votes of 3 experts", "3 votes for 4"),
        ("affective-cog", "8e6b88ef", "Votes of 17 people", "9 votes"),
        ("starter-dialogues", "", "Votes of 3 model passes", "3 votes for 0"),
    ],
)
def test_votes_are_drawn_with_who_cast_them_but_not_while_guessing(
    library, name, item, legend, drawn
):
    page = item_page(library, View(pack=name, item=item)).html
    assert legend in page
    assert drawn in page
    assert drawn not in item_page(library, View(pack=name, item=item, blind="1")).html


@pytest.mark.parametrize(
    ("name", "clusters"),
    [
        ("affective-cog", 20),
        ("culemo", 400),
        ("emobench-text", 337),
        ("moral-dilemmas", 10),
        ("mustard", 21),
        ("sage", 91),
        ("taarof", 117),
        ("tombench", 1277),
    ],
)
def test_related_items_and_translations_share_a_cluster(library, name, clusters):
    pack, by_family = library.pack(name), defaultdict(set)
    for item in pack.items:
        by_family[item.family].add(item.tags[pack.cluster])
    assert all(len(values) == 1 for values in by_family.values())
    assert len(set.union(*by_family.values())) == clusters


def test_a_pack_that_was_installed_without_its_cluster_gets_it_and_keeps_its_digests(library, home):
    now = library.pack("moral-dilemmas")
    items = [
        item.model_copy(update={"tags": {k: v for k, v in item.tags.items() if k != now.cluster}})
        for item in now.items
    ]
    folder = home / "packs" / now.name
    write_pack(folder, now.model_copy(update={"cluster": "", "items": tuple(items)}))
    stored, opened = read_pack(folder), Library(Workspace(home)).pack(now.name)
    assert (stored.cluster, opened.cluster, opened.items) == ("", "scenario", now.items)
    assert opened.fingerprint == stored.fingerprint
    assert [item.digest for item in opened.items] == [item.digest for item in stored.items]


def test_claude_is_not_told_from_the_pitch_classifier_once_actors_are_resampled(library):
    found = {}
    for cluster in ("", "none"):
        results = library.results(Query("java-sed", cluster=cluster))
        runs = (results.run(name).id for name in ("Claude", "Pitch and energy classifier"))
        found[cluster] = compare(results, *runs).p_value
    assert found == pytest.approx({"": 0.066, "none": 0.022}, abs=0.001)


def test_gpt_4os_two_runs_on_meld_differ_in_accuracy_and_hardly_in_macro_f1(library):
    results = library.results("meld")
    runs = sorted(results.respondents, reverse=True)
    assert compare(results, *runs).difference == pytest.approx(1.6, abs=0.05)
    by_f1 = compare(library.results(Query("meld", metric="macro_f1", cluster="dialogue")), *runs)
    assert (abs(by_f1.difference), by_f1.significant) == (pytest.approx(0.1, abs=0.06), False)


@pytest.mark.parametrize(
    ("measure", "models", "r"),
    [("MMLU", 24, 0.855), ("Arena", 27, 0.806), ("MMLU (Open LLM Leaderboard)", 33, 0.825)],
)
def test_eq_bench_follows_general_ability_as_others_measured_it(library, measure, models, r):
    line = fitted_line(measures(AllPacks(library)), measure, "eq-bench")
    assert (len(line.points), line.r) == (models, pytest.approx(r, abs=0.001))


def test_an_update_brings_file_names_and_keeps_the_fingerprint_runs_and_notes(library, home):
    new = library.pack("ravdess")
    items = tuple(item.model_copy(update={"source_id": ""}) for item in new.items)
    workspace, item = Workspace(home), new.items[0]
    workspace.install(new.model_copy(update={"items": items, "edition": 1}), [], {})
    workspace.notebook.write("ravdess", note := Note(item.id, "star"))
    api.run("ravdess", lambda question: "calm", name="before", limit=2, channels=["words"])
    by_file = pd.DataFrame({"item": [item.source_id], "reply": ["sad"]})
    with pytest.raises(api.EmoevalError, match="ravdess has no item with that id"):
        api.add_run("ravdess", by_file, model="m")
    assert "emoeval get ravdess" in emoeval("packs").stderr
    signature = api.leaderboard("ravdess").attrs["signature"]

    emoeval("get", "ravdess")
    api.add_run("ravdess", by_file, model="m")
    board = api.leaderboard("ravdess").set_index("model")
    assert list(board["answered"][["before", "m"]]) == [2, 1]
    assert (board.attrs["signature"], workspace.notebook.read("ravdess")) == (signature, [note])
    assert emoeval("packs").stderr == ""
