"""The models' tags that a visitor sees with no key: GiveCare's judge's, and Claude's."""

import pytest

import emoeval as api
from emoeval.analysis.all_packs import AllPacks
from emoeval.analysis.audience import VISITORS
from emoeval.web.pages.analyse import analyse_page
from emoeval.web.pages.explore import item_page
from emoeval.web.pages.leaderboard import leaderboard_page
from emoeval.web.pages.selection import select
from emoeval.web.pages.view import View

pytestmark = pytest.mark.slow


def taxonomy_of(library, pack):
    selection = select(library.seen_by(VISITORS), View(pack=pack, tab="analyse"))
    [taxonomy] = selection.by_models(selection.results.respondents)
    return taxonomy


@pytest.mark.parametrize(
    ("run", "failed", "hero"),
    [
        ("Claude-Opus-4.8", 19, 16),
        ("Gemma-4-26B", 33, 25),
        ("Gemma-4-31B", 32, 26),
        ("Qwen-3.6-35B", 27, 24),
    ],
)
def test_givecares_failed_checks_are_counted_as_published(library, run, failed, hero):
    rows = taxonomy_of(library, "givecare").rows
    counts = {row.type.name: len(row.by_run[run].items) for row in rows}
    assert (sum(counts.values()), counts["Hero framing"]) == (failed, hero)
    assert sum(len(each.earlier) + 1 for each in library.run("givecare", run).answers) == 187


def test_givecares_quotations_are_marked_below_its_warning(library):
    tag = next(note for note in taxonomy_of(library, "givecare").notes if note.quote)
    page = item_page(library, View(pack="givecare", item=tag.item, runs=(tag.run,))).html
    assert page.index("death, dementia") < page.index('class="setting"') < page.index("<mark>")


def test_givecare_has_no_score_and_no_ranking(library, monkeypatch):
    monkeypatch.setenv("EMOEVAL_HOME", str(library.workspace.home))
    assert "givecare" not in AllPacks(library).results
    for page in (leaderboard_page, analyse_page):
        assert "has no score, and ranks no model" in page(library, View(pack="givecare")).html
    with pytest.raises(api.EmoevalError, match="no score"):
        api.leaderboard("givecare")


@pytest.mark.parametrize("pack", ["sakura", "java-sed"])
def test_claudes_shipped_tags_still_fit_their_replies_and_say_that_they_are_unchecked(
    library, pack
):
    taxonomy = taxonomy_of(library, pack)
    [run] = taxonomy.runs
    assert taxonomy.samples[run] == taxonomy.queue(run)[:100]
    assert taxonomy.agreed.startswith("Unchecked")
