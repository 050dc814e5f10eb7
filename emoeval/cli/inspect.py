"""The commands `show`, which prints items, and `score`, which scores one reply."""

import sys
from typing import Annotated, Any

from typer import Argument, Option

from emoeval.analysis.query import RANKING_OPTIONS
from emoeval.api.scores import score_item
from emoeval.cli.options import AsJson, PackName, open_results, query_flags
from emoeval.cli.output import hyphened, print_json, print_table, say, tell
from emoeval.errors import EmoevalError
from emoeval.formatting import TextTable, figure, reading_in_words
from emoeval.kinds import Item, Pack
from emoeval.records import Reader
from emoeval.sources.catalogue import pack_folder
from emoeval.store.pack_files import read_pack
from emoeval.store.pack_media import PackMedia
from emoeval.store.workspace import Workspace


def _outline(item: Item) -> dict[str, Any]:
    media = item.media and item.media.kind
    return {
        "id": item.id,
        "source_id": item.source_id or item.id,
        "media": media,
        "tags": item.tags,
    }


def _list_items(pack: Pack, as_json: bool) -> None:
    if as_json:
        print_json([_outline(item) for item in pack.items])
        return
    rows = [
        (item.id, item.question, ", ".join(f"{tag}: {value}" for tag, value in item.tags.items()))
        for item in pack.items
    ]
    print_table(TextTable(("Item", "Question", "Tags"), rows, text_columns=(0, 1, 2)))


@query_flags("shared", *RANKING_OPTIONS)
def show(
    pack: PackName,
    item: Annotated[str | None, Argument(help="Leave out to list the pack's items.")] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Show an item with every run's answer."""
    if item is None and not any(options.values()):  # a plain list needs no scores, so it is quick
        _list_items(read_pack(pack_folder(Workspace(), pack)), as_json)
        return
    results = open_results(pack, **options)
    if item is None:
        _list_items(results.pack, as_json)
        return
    from emoeval.api.reports import answer_summary, answers_best_first

    shown = results.pack.item(item)
    answers = answers_best_first(results, item)
    if as_json:
        asked = {"text": shown.scene, "question": shown.question, "reference": shown.reference}
        summaries = [answer_summary(*each) for each in answers]
        print_json(_outline(shown) | asked | {"answers": summaries})
        return
    media = PackMedia(pack_folder(Workspace(), pack), results.pack)
    clip = (media.lost or str(media[shown.media.file])) if shown.media else ""
    reference = f"Reference: {shown.reference_in_words}\n" if shown.reference_in_words else ""
    say("\n\n".join(filter(None, (clip, shown.scene, shown.question, reference))))
    rows, place = [], results.numbering.places[item]
    for run, answer, found in answers:
        read_as = found.reason or reading_in_words(found.parsed or {})
        if (samples := (results.table_of(run.id).item == place).sum()) > 1:
            read_as += f" (sample {answer.sample + 1} of {samples})"
        rows.append((run.label, run.origin, figure(found.score, 2), read_as))
    print_table(TextTable(("Model", "Origin", "Score", "Read as"), rows, text_columns=(0, 1, 3)))


def score(
    pack: PackName,
    item: str,
    reader: Annotated[Reader, Option(help="How the reply is read.")] = "tolerant",
    as_json: AsJson = False,
) -> None:
    """Score the reply on standard input."""
    if sys.stdin.isatty():
        tell("Type or paste the reply, then press Ctrl-D (Ctrl-Z and Enter on Windows).")
    try:
        reply = sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise EmoevalError(
            f"Standard input is not UTF-8 (at byte {error.start}). Save the reply again as UTF-8."
        ) from error
    found = score_item(reply, pack, item, reader=reader)
    if as_json:
        print_json(found.summary())
    elif found.problem == "unmarked":
        say("An open reply has no score until a judge marks it. See `emoeval judge`.")
    elif found.problem:
        say(f"Could not read the reply: {found.reason}.")
    else:
        say(f"{hyphened(figure(found.score, 2))}  ({reading_in_words(found.parsed or {})})")
