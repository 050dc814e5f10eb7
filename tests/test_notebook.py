from html import unescape
from pathlib import Path

import pytest

from tests.needs import need_package

NOTEBOOK = Path(__file__).parent.parent / "examples" / "own-model.ipynb"


@pytest.mark.slow
def test_the_example_notebook_reaches_a_leaderboard_and_shows_a_clip():
    need_package("nbclient")
    import nbclient
    import nbformat

    notebook = nbclient.execute(nbformat.read(NOTEBOOK, as_version=4))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    board, shown, _ = (each["data"]["text/html"] for each in outputs if "data" in each)
    assert {"loudness", "pace"} <= set(board.replace("<", " ").replace(">", " ").split())
    assert '<audio src="data:audio/' in unescape(shown)
