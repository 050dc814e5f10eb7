"""An item's id, from its clip's path. The path may give the label away, so the id is a digest."""

from hashlib import sha256
from pathlib import PureWindowsPath

from emoeval.imports.wording import folded
from emoeval.kinds import Item, Pack

_NAME_DIGITS, _FOLDER_DIGITS = 8, 4


def clip_id(path: str) -> str:
    """Some sets repeat a name in several folders, and some result files keep only the name."""
    parts = PureWindowsPath(folded(path)).parts
    name, whole = (sha256("/".join(parts[-n:]).encode()).hexdigest() for n in (1, 2))
    return name[:_NAME_DIGITS] + whole[:_FOLDER_DIGITS]


def item_of_clip(pack: Pack, path: str) -> Item:
    """By the clip's folder and name, or by its name where no other clip has it."""
    wanted = clip_id(path)
    if item := pack.by_id.get(wanted) or pack.by_id.get(path):
        return item
    name = wanted[:_NAME_DIGITS]
    namesakes = [item for item in pack.items if item.id.startswith(name)]
    if len(namesakes) > 1:
        raise ValueError(f"several clips of {pack.name} have that name; give its folder too")
    if not namesakes:
        raise ValueError(f"{pack.name} has no item with that clip")
    return namesakes[0]
