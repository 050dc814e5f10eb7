"""The lessons that ship with emoeval: a pack's items, in order, with what to say about each."""

import tomllib
from functools import cache

from emoeval import resources
from emoeval.records import Record


class TalkingPoint(Record):
    point: str  # a fact, true whatever the class answers
    ask: str  # a question for the room


class LessonStep(TalkingPoint):
    item: str


class Lesson(Record):
    title: str
    aim: str
    pack: str
    change: str = ""  # how every clip is altered; `other-voice` dubs it with another clip's voice
    runs: tuple[str, ...]  # the ids of the runs whose answers are shown after each vote
    minutes: int
    opening: str
    steps: tuple[LessonStep, ...]
    closing: TalkingPoint


@cache
def lessons() -> dict[str, Lesson]:
    """The lessons by name, in the order of their files, which are called NUMBER-NAME.toml."""
    return {
        path.stem.partition("-")[2]: Lesson(**tomllib.loads(path.read_text(encoding="utf-8")))
        for path in sorted(resources.LESSONS.glob("*.toml"))
    }


def change_of_lesson(name: str) -> str:
    """How a lesson alters its clips, such as "other-voice". Empty if there is no such lesson."""
    return lessons()[name].change if name in lessons() else ""
