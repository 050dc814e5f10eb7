"""What goes into a paper is compiled with TeX, or read back from its PDF."""

import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from PIL import Image

from emoeval.analysis.library import Library
from emoeval.exports import fonts
from emoeval.exports.latex import as_latex
from emoeval.formatting import TextTable
from emoeval.records import Media
from emoeval.store.codebook import ErrorType
from emoeval.store.notes import Note
from emoeval.store.workspace import Workspace
from emoeval.web.pages.view import View
from emoeval.web.server.page_routes import PAGES
from tests.command import client_of, emoeval
from tests.examples import choice_item, pack_of, run_of, stock
from tests.needs import need

pytestmark = pytest.mark.slow

NAMES = ("HuggingFaceH4/zephyr-7b-β", "W" * 70, "通义千问 🙂 Łódź", r"[a]_50%&#$ {b} \input ~^")
# The standard class, and the narrower columns and larger type of ACL's.
CLASSES = (
    r"\documentclass[twocolumn]{article}",
    r"\documentclass[11pt,twocolumn,a4paper]{article}\usepackage[margin=2.5cm]{geometry}"
    r"\setlength\columnsep{0.6cm}",
)


def printed(*command, folder):
    need(shutil.which(command[0]), f"{command[0]} is not on PATH")
    ended = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert ended.returncode == 0, ended.stdout[-2000:]
    return ended.stdout


def compiled(folder, body, preamble):
    document = rf"{preamble}\usepackage{{booktabs}}\begin{{document}}Text. {body}\end{{document}}"
    (folder / "paper.tex").write_text(document, "utf-8")
    log = printed("pdflatex", "-halt-on-error", "paper.tex", folder=folder)
    assert "Overfull" not in log
    assert "too large" not in log
    return printed("pdftotext", "paper.pdf", "-", folder=folder)


@pytest.mark.parametrize("preamble", CLASSES)
def test_every_table_fits_two_columns(home, tmp_path, preamble):
    runs = [run_of(f"r{n}", ["sad", "calm", "?"], model=name) for n, name in enumerate(NAMES)]
    notebook = stock(home, pack_of(*map(choice_item, "123")), *runs).notebook
    for number, name in enumerate(NAMES):
        for annotator in ("", "Zoë"):
            notebook.write("toy", Note("2", "error", f"r{number}", name, annotator, name * 3))
        defined = ErrorType(name=name, definition="It takes the words at their face value. " * 4)
        notebook.edit_codebook(lambda old, new=defined: old.edited(new.name, new))
    commands = {
        "board": ("export", "toy", "--also", "uar", "--also", "macro_f1"),
        "methods": ("export", "toy", "--methods"),
        "one": ("errors", "toy", "r0"),
        "all": ("errors", "toy", "r0", "r1", "r2", "r3"),
        "two": ("table", "--model", *NAMES[:2]),
        "four": ("table", "--model", *NAMES),
    }
    for name, command in commands.items():
        emoeval(*command, "--out", tmp_path / f"{name}.tex")
    text = compiled(tmp_path, "".join(rf"\input{{{name}}}" for name in commands), preamble)
    assert "zephyr-7b-β" in text
    assert "UAR" in text
    board = (tmp_path / "board.tex").read_text("utf-8")
    assert "通义千问 🙂" in board
    assert "penalty" not in board


@pytest.mark.parametrize("preamble", CLASSES)
def test_a_table_of_any_length_and_width_stays_on_its_pages(with_eq_bench, tmp_path, preamble):
    emoeval("export", "eq-bench", "--out", tmp_path / "board.tex")
    rows = [["Pack", *(f"model-{n}" for n in range(20))], ["Last", *["−100.0"] * 19, "77.7"]]
    wide = as_latex(TextTable(rows[0], rows[1:]))
    text = compiled(tmp_path, r"\input{board}" + wide, preamble)
    assert (text.count("/171"), "77.7" in text) == (90, True)


def test_the_methods_name_every_metric_that_is_reported(tmp_path):
    metrics = ("--metric", "uar", "--also", "accuracy", "--also", "uar")
    methods = written(tmp_path / "methods.md", "export", "starter-voices", "--methods", *metrics)
    assert "by UAR. We also report accuracy." in methods


def test_the_methods_cite_what_the_references_hold(with_eq_bench, tmp_path):
    emoeval("export", "eq-bench", "--methods", "--out", tmp_path / "methods.tex")
    emoeval("export", "eq-bench", "--out", tmp_path / "references.bib")
    body = r"\input{methods}\bibliographystyle{plain}\bibliography{references}"
    compiled(tmp_path, body, r"\documentclass{article}")
    assert "Warning" not in printed("bibtex", "paper", folder=tmp_path)
    assert "Paech" in (tmp_path / "paper.bbl").read_text()


@pytest.mark.parametrize("pack", ["starter-clips", "starter-voices", "starter-dialogues"])
def test_a_figure_keeps_its_text_its_quote_and_its_credit(home, tmp_path, pack):
    results = Library(workspace := Workspace()).results(pack)
    run, (first, second, *_) = results.respondents[0], results.pack.by_id
    workspace.notebook.write(pack, Note(first, "error", run, "literal", "", "a <b> & c", 0.5))
    chosen = "--item", second, "--item", first, "--run", run
    for ending in ("pdf", "svg", "png"):
        emoeval("export", pack, *chosen, "--out", tmp_path / f"figure.{ending}")
    text = " ".join(printed("pdftotext", "figure.pdf", "-", folder=tmp_path).split())
    assert all(each in text for each in ("“a <b> & c”", "Reference:", results.pack.shown_name))
    assert ("synthetic" in text) == results.pack.synthetic
    assert ElementTree.parse(tmp_path / "figure.svg").getroot().get("width") == "453pt"
    assert Image.open(tmp_path / "figure.png").width == pytest.approx(1887, abs=1)


def voices(home, speakers):
    """Forty clips, of which `best` gets all right, `near` all but one, and `far` none."""
    items = [
        choice_item(
            str(n), media=Media(kind="audio", file="a.wav"), tags={"speaker": str(n % speakers)}
        )
        for n in range(1, 41)
    ]
    runs = (
        run_of("best", ["sad"] * 40, channels=["voice", "words"]),
        run_of("near", ["calm", *["sad"] * 39], channels=["voice"]),
        run_of("far", ["calm"] * 40),
    )
    stock(home, pack_of(*items, cluster="speaker"), *runs)


def written(path, *command):
    done = emoeval(*command, "--out", path)
    assert done.returncode == 0, done.stderr
    return path.read_text("utf-8")


MODELS = ("table", "--model", "best", "near", "far")


def test_a_table_has_the_best_in_bold_its_ties_marked_and_each_models_channels(home, tmp_path):
    voices(home, speakers=10)
    board = written(tmp_path / "board.md", "export", "toy")
    assert "| best | voice, words | **100.00** |" in board
    assert "| near | voice | 97.50† |" in board
    assert "| far | not stated | 0.00 |" in board
    assert "resamples of 10 speakers" in board
    latex = written(tmp_path / "board.tex", "export", "toy")
    assert all(
        each in latex for each in (r"\textbf{100.00}", r"97.50\rlap{$^\dagger$}", "{@{}rllr")
    )
    assert "| **97.50** |" in written(
        tmp_path / "two.md", "export", "toy", "--run=near", "--run=far"
    )
    packs = written(tmp_path / "packs.md", *MODELS)
    assert "| **100.0** | 97.5† | 0.0 | speaker |" in packs
    assert "best (voice, words); near (voice)" in packs


def test_no_table_claims_a_tie_where_there_are_too_few_speakers_to_test(home, tmp_path):
    voices(home, speakers=4)
    board = written(tmp_path / "board.md", "export", "toy")
    assert "†" not in board
    assert "4 speakers are too few to test" in board
    methods = written(tmp_path / "methods.md", "export", "toy", "--methods")
    assert "4 speakers are too few to test" in methods
    assert "97.5 | 0.0 | speaker: too few to test" in written(tmp_path / "packs.md", *MODELS)


def test_a_line_that_mixes_scripts_is_drawn_in_fonts_that_have_them(home, tmp_path):
    need("DejaVu Sans" in printed("fc-list", folder=tmp_path), "DejaVu Sans is not installed")
    stock(home, pack_of(choice_item(text="office لا حزن ✓ final")))
    emoeval("export", "toy", "--out", tmp_path / "figure.pdf")
    text = printed("pdftotext", "figure.pdf", "-", folder=tmp_path)
    assert all(each in text for each in ("office", "ح", "ز", "ن", "✓", "final"))


def test_a_letter_that_no_font_has_is_never_drawn_as_a_box(home, tmp_path, monkeypatch):
    monkeypatch.setattr(fonts, "FONT_FOLDERS", ())
    stock(home, pack_of(choice_item("1", text="我很难过"), choice_item("2", text="Fine 🙂")))
    for ending in ("pdf", "png"):
        refused = emoeval("export", "toy", "--item", "1", "--out", tmp_path / f"figure.{ending}")
        assert (refused.returncode, "“我”" in refused.stderr) == (1, True)
    assert "我很难过" in written(tmp_path / "figure.svg", "export", "toy", "--item", "1")
    emoeval("export", "toy", "--item", "2", "--out", tmp_path / "figure.pdf")
    assert "[slightly smiling face]" in printed("pdftotext", "figure.pdf", "-", folder=tmp_path)
    card = client_of(Library(Workspace())).get("/emoeval/card.png?pack=toy&item=1")
    assert card.content.startswith(b"\x89PNG")


def test_a_charts_pdf_has_its_title_and_its_signature(home, tmp_path):
    library, link = Library(Workspace()), "tab=analyse&pack=starter-dialogues&look=run"
    first = next(each for each in PAGES["analyse"](library, View.parse(link)).figures if each.chart)
    pdf = client_of(library).get(f"/emoeval/chart/analyse/0?{link}&heading=Where+it+fails")
    (tmp_path / "chart.pdf").write_bytes(pdf.content)
    text = printed("pdftotext", "chart.pdf", "-", folder=tmp_path)
    assert first.title in text
    assert "Where it fails" in text
    assert library.results("starter-dialogues").signature in text.replace("|\n", "|")
