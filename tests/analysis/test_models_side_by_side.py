"""Tables that span packs show the figure that each pack's field reports, and no empty one."""

import pandas as pd
import pytest

from emoeval.analysis.all_packs import AllPacks
from emoeval.analysis.fitted_line import measures
from emoeval.analysis.library import Library
from emoeval.skills import LEVELS
from emoeval.store.workspace import Workspace
from emoeval.web.pages.profile import profile_page
from emoeval.web.pages.view import View
from tests.command import emoeval as command
from tests.command import emoeval_json
from tests.examples import choice_item, pack_of, rated_item, run_of, stock
from tests.needs import sklearn


def test_models_side_by_side_lead_with_each_packs_metric_and_name_it(home, tmp_path):
    right = ["sad"] * 16 + ["calm"] * 4
    picks = {"lazy": ["sad"] * 20, "even": ["calm"] * 5 + right[5:], "best": right}
    items = [choice_item(str(n), each) for n, each in enumerate(right, start=1)]
    runs = [run_of(*each) for each in picks.items()]
    stock(home, pack_of(*items, name="plain"), *runs)
    library = Library(stock(home, pack_of(*items, reported_metric="f1"), *runs))
    f1 = {m: 100 * sklearn.f1_score(right, said, average="weighted") for m, said in picks.items()}
    table = ("table", "--model", "lazy", "even")

    printed = " ".join(command(*table, "--out", tmp_path / "t.md").stdout.split())
    assert f"toy Weighted F1 20 {f1['lazy']:.1f} {f1['even']:.1f}" in printed
    assert "plain Accuracy 20 80.0 75.0" in printed
    exported = (tmp_path / "t.md").read_text("utf-8")
    assert f"| Weighted F1 | 20 | {f1['lazy']:.1f}† | **{f1['even']:.1f}** |" in exported
    assert "toy 20 80.0 75.0" in " ".join(command(*table, "--metric", "accuracy").stdout.split())

    rows = emoeval_json(*table, "--out", tmp_path / "t.csv")["rows"]
    assert [row["scores"] for row in rows] == [{"lazy": 80, "even": 75}] * 2
    row = pd.read_csv(tmp_path / "t.csv").set_index("pack").loc["toy"]
    assert row["metric"] == "Weighted F1"
    assert row["difference"] == pytest.approx(f1["lazy"] - f1["even"])

    assert measures(AllPacks(library))["toy"].dropna().to_dict() == pytest.approx(f1)
    address = "?tab=profile&model=lazy&model=even&x=plain&y=toy"
    page = profile_page(library, View.parse(address)).html
    assert f">{f1['lazy']:.1f}<" in page
    assert "(Weighted F1) against" in page


def test_a_profile_shows_one_dash_where_there_is_no_interval(home):
    item = rated_item(tags={"level": next(iter(LEVELS))})
    stock(home, pack_of(item), run_of("m", [item.as_reply(item.reference)]))
    assert "toy 100.0 – 1" in " ".join(command("profile", "--model", "m").stdout.split())
    page = profile_page(Library(Workspace()), View.parse("?tab=profile&model=m")).html
    assert "100.0" in page
    assert "– to –" not in page
