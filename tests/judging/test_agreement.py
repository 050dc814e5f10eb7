import pytest
from hypothesis import given
from hypothesis import strategies as st

from emoeval.analysis.judge_agreement import compare_judges, expert_agreement, weighted_kappa
from emoeval.sources.install import install
from emoeval.store.run_files import write_run
from emoeval.web.pages.judge import judge_page
from emoeval.web.pages.leaderboard import leaderboard_page
from emoeval.web.pages.view import View
from tests.examples import judge_of
from tests.judging.material import CURT, GENTLE, JUDGE, PACK, library_of
from tests.needs import sklearn


def scikit_kappa(first, second):
    return sklearn.cohen_kappa_score(first, second, weights="quadratic", labels=range(1, 6))


@given(st.lists(st.tuples(st.integers(1, 5), st.integers(1, 5)), min_size=2))
def test_kappa_is_scikit_learns(pairs):
    if len({mark for pair in pairs for mark in pair}) == 1:
        assert weighted_kappa(pairs) is None
    else:
        assert weighted_kappa(pairs) == pytest.approx(
            scikit_kappa(*zip(*pairs, strict=True)), abs=1e-9
        )


def test_judge_and_person_are_compared_on_the_answers_that_both_marked(home):
    marks = [(GENTLE, ["Warmth: 4\nFit: 4", "unreadable"]), (CURT, ["Warmth: 3\nFit: 1"])]
    you = judge_of("you", PACK, marks, origin="human")
    found = compare_judges(library_of(home, judges=[JUDGE, you]).results("talk"), "fair", "you")
    assert found.overall.kappa == pytest.approx(scikit_kappa([5, 4, 1, 2], [4, 4, 3, 1]))
    assert (found.overall.pairs, len(found.answers)) == (4, 2)


def test_a_judge_is_measured_by_its_models_run_on_lend_an_ear(home, mirror):
    gemini = JUDGE.model_copy(update={"model": "google/gemini-2.5-pro"})
    library = library_of(home, judges=[gemini])
    assert "emoeval get lend-an-ear" in leaderboard_page(library, View(pack="talk")).html
    install(library.workspace, "lend-an-ear", lambda size: None)
    found = expert_agreement(library, gemini)
    kappas = {scale.name: round(scale.kappa, 2) for scale in found.scales}
    assert kappas["Advice giving"] == 0.66
    assert kappas["Encouraging elaboration"] == 0.86
    assert kappas["Dismissing emotions"] == 0.17
    a, b, c = zip(
        *(item.ratings[0].votes for item in library.pack("lend-an-ear").items), strict=True
    )
    among = (scikit_kappa(a, b) + scikit_kappa(a, c) + scikit_kappa(b, c)) / 3
    assert found.scales[0].experts == pytest.approx(among)
    assert found.summary in leaderboard_page(library, View(pack="talk")).html
    assert ">0.86<" in judge_page(library, View(pack="lend-an-ear")).html
    assert expert_agreement(library, JUDGE).command == "emoeval run lend-an-ear --model fair"


@pytest.mark.parametrize(
    ("judge", "is_measured"),
    [
        ({"model": "Ana/Judge"}, True),
        ({"model": "judge"}, True),
        ({"model": "ben/judge"}, False),
        ({"model": "ana/judge", "settings": {"reasoning_effort": "none"}}, False),
    ],
)
def test_a_judge_is_not_credited_with_a_namesakes_agreement(home, mirror, judge, is_measured):
    library = library_of(home)
    install(library.workspace, "lend-an-ear", lambda size: None)
    results = library.results("lend-an-ear")
    published = results.runs[results.respondents[0]]
    own = published.model_copy(update={"id": "own", "model": "ana/judge", "origin": "imported"})
    library.workspace.own_runs("lend-an-ear").mkdir(parents=True, exist_ok=True)
    write_run(library.workspace.own_runs("lend-an-ear"), own)
    found = expert_agreement(library, JUDGE.model_copy(update=judge))
    assert (found.kappa is not None) == is_measured
