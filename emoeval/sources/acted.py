"""What the packs of acted clips share: the label is in the file name, which must not travel."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from emoeval.kinds.choice.item import ChoiceItem, Part
from emoeval.records import Media, Option, Turn
from emoeval.sources.source import Contents, SourceFile

_ALIASES = {
    "happy": ("happiness",),
    "sad": ("sadness",),
    "angry": ("anger",),
    "fearful": ("fear", "afraid"),
    "disgusted": ("disgust",),
    "surprised": ("surprise",),
}


class Performance(NamedTuple):
    emotion: str
    offered: tuple[str, ...]
    tags: dict[str, str]
    words: str = ""


def acted_clips(
    files: Iterable[SourceFile],
    kind: Literal["video", "audio"],
    describe: Callable[[SourceFile], Performance],
) -> Contents:
    items, media = [], {}
    # In the order of their names, the labels would come round in a cycle.
    for file in sorted(files, key=lambda file: file.opaque_id):
        acted = describe(file)
        name = file.opaque_id + file.name.suffix
        media[name] = file.path
        options = tuple(Option(label=e, aliases=_ALIASES.get(e, ())) for e in acted.offered)
        items.append(
            ChoiceItem(
                id=file.opaque_id,
                source_id=file.name.name,
                media=Media(kind=kind, file=name),
                turns=(Turn(speaker="Actor", text=acted.words),) if acted.words else (),
                question="Which emotion is the actor performing?",
                parts=(Part(name="emotion", options=options, reference=(acted.emotion,)),),
                tags=acted.tags | {"emotion": acted.emotion},
            )
        )
    return Contents(items, media=media)
