import pytest
from typer.testing import CliRunner

from emoeval.analysis.emobench_m import AVERAGES, level_averages, levels_table
from emoeval.cli import app
from emoeval.imports.emobench_m import SCENARIOS
from emoeval.store.lines import write_log
from emoeval.web.pages.profile import overview_page
from emoeval.web.pages.view import View
from tests.emobench_m.material import LABELS, PAIRS, REASONS, result_rows
from tests.examples import judge_of

SMILE = "emobench-m-smile"


@pytest.fixture
def answered(installed, import_results):
    """Ada gets 100 everywhere, but for 50 on CMU-MOSI and 25 on MELD. No judge has marked her."""
    said = {"MC-EIU": PAIRS, "smile": REASONS, "MOSI": ["negative"] * 4, "MELD": ["neutral"] * 4}
    for scenario in SCENARIOS:
        import_results(result_rows(scenario.file, said.get(scenario.file, LABELS)), scenario.pack)
    return installed


def test_a_level_is_the_mean_of_its_scenarios_and_published_rows_take_no_rank(answered):
    results = answered.results(SMILE)
    marks = [(results.runs["ada"], ["Logic: 4\nSeen and heard: 2"] * 4)]
    judge = judge_of("judy", results.pack, marks)
    write_log(answered.workspace.own_verdicts(SMILE), judge, judge.verdicts)
    table = level_averages(answered).set_index("model")
    assert list(table.loc["ada", list(AVERAGES)]) == pytest.approx([90, 85, 250 / 3, 775 / 9])
    assert list(table.loc["Humans", list(AVERAGES)]) == [62.0, 84.4, 72.7, 73.0]
    assert table["rank"].dropna().to_dict() == {"ada": 1}
    assert list(table["published"]) == [False] + [True] * 5


def test_a_level_that_lacks_a_scenario_is_missing_and_says_why(answered, import_results):
    import_results(result_rows("MELD", LABELS[:3]), "emobench-m-meld", "bob")
    [figure] = overview_page(answered, View()).figures
    table = levels_table(answered)
    assert figure.table == table
    assert [cell.text for cell in table.cells[0]] == ["ada", "90.0", "85.0", "–", "–"]
    assert table.cells[0][2].link == "?tab=leaderboard&pack=emobench-m-meld"
    assert table.cells[2][0].text == "Humans (published)"
    _, ada, bob = table.remarks
    assert ada == "ada lacks SMILE (no judge has marked it)."
    assert bob.endswith("7 more (no run); MELD (incomplete: 1 of 4 answers are missing).")


def test_the_profile_command_prints_the_level_averages(answered):
    home = {"EMOEVAL_HOME": str(answered.workspace.home)}
    printed = CliRunner().invoke(app, ["profile"], env=home).stdout
    assert ["ada", "90.0", "85.0", "–", "–"] in [line.split() for line in printed.splitlines()]


def test_there_is_no_figure_without_the_download(library):
    assert overview_page(library, View()).figures == []
