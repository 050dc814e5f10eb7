"""A workspace whose names mean something to JavaScript, CSS or Vega."""

from emoeval.skills import skill_tags
from emoeval.store.notes import Note
from tests.examples import choice_item, pack_of, run_of, stock

ODD_NAMES = ("constructor", "var(--ink)", "__proto__", "toString", "WIDTH", "a.b[0]", "\"it's\\")


def with_odd_names(home):
    """Each name is a model, an option, a tag's value and an error type."""
    names = ODD_NAMES * 5
    items = [
        choice_item(str(n), name, ODD_NAMES, tags={"constructor": name} | skill_tags("text"))
        for n, name in enumerate(names, start=1)
    ]
    runs = [
        run_of(
            f"run-{n}",
            ["ABCDEFG"[(place + n * (place % 2)) % 7] for place in range(35)],
            model=name,
        )
        for n, name in enumerate(ODD_NAMES)
    ]
    workspace = stock(home, pack_of(*items), *runs)
    for run in runs:
        workspace.notebook.write("toy", Note("1", "error", run.id, run.model))
    return workspace, tuple(run.id for run in runs)
