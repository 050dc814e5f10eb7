"""The Classroom tab's pages: the lessons, and the items from which a teacher makes a room."""

import os

from emoeval.analysis.library import Library
from emoeval.pages.render import render
from emoeval.pages.selection import select
from emoeval.pages.view import View
from emoeval.store import rooms
from emoeval.store.lessons import lessons

LIST_LENGTH = 60


def lessons_page() -> str:
    on_space = "SPACE_ID" in os.environ
    return render("classroom/lessons.html", lessons=lessons(), limits=rooms, on_space=on_space)


def progress(room: rooms.Room) -> str:
    """Tells apart a teacher's rooms of one lesson."""
    under_way = f"item {room.place + 1} of {len(room.items)}"
    return {"lobby": "not started", "finished": "finished"}.get(room.phase, under_way)


def classroom_page(library: Library, view: View) -> str:
    selection = select(library, view)
    return render(
        "classroom/picker.html",
        selection=selection,
        view=selection.view,
        pack=selection.pack,
        listed=selection.items[:LIST_LENGTH],
        most=rooms.MOST_ITEMS,
    )
