"""Items that the user makes in the form: a new one, or a pack's item with a new last line."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from emoeval.errors import EmoevalError, cause
from emoeval.kinds import Item, Pack
from emoeval.media.contents import contents, media_kind
from emoeval.media.for_models import sound
from emoeval.records import Media

_TURN = re.compile(r"([^\W\d][^:]{0,30}): +(.+)")
_RATING = re.compile(r"(.+?) *: *(\d+(?:\.\d+)?|\?)")


class Subject(NamedTuple):
    """An item to ask a live model about, with its pack and its clip."""

    pack: Pack
    item: Item
    clip: Path | None
    keyed: bool = True  # whether it has an answer key; if not, replies are read but not scored


def _filled_lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _scene(text: str, question: str) -> dict[str, Any]:
    """An item's fields for a scene. Last lines such as "Ada: Hello" become its dialogue."""
    lines, turns = _filled_lines(text), list[dict[str, str]]()
    while lines and (turn := _TURN.fullmatch(lines[-1])):
        turns.insert(0, {"speaker": turn[1], "text": turn[2]})
        lines.pop()
    subject = next((turn["speaker"] for turn in turns if turn["speaker"] in question), "")
    return {"text": "\n".join(lines), "turns": turns, "subject": subject}


def _parsed_answers(answers: str) -> tuple[str, dict[str, Any], bool]:
    """Parse lines such as "Hurt: 6", or options with a * on the right one.

    Returns the metric, the item's ratings or options, and whether an answer key was given.
    """
    lines = _filled_lines(answers if "\n" in answers.strip() else answers.replace(",", "\n"))
    rated = [match for line in lines if (match := _RATING.fullmatch(line))]
    if rated and len(rated) == len(lines):
        ratings = [{"label": m[1], "reference": m[2].replace("?", "0")} for m in rated]
        return "eq-bench-v2", {"ratings": ratings}, all(m[2] != "?" for m in rated)
    if len(lines) < 2:
        raise EmoevalError("Give two or more options, or emotions to rate, such as “Hurt: 6”.")
    labels = [line.strip("* ") for line in lines]
    right = [label for label, line in zip(labels, lines, strict=True) if label != line]
    part = {"options": [{"label": label} for label in labels], "reference": right or labels}
    return "accuracy", {"parts": [part]}, bool(right)


def own_subject(text: str, question: str, answers: str, clip: Path | None) -> Subject:
    if not (text.strip() or clip):
        raise EmoevalError("Write a scene, or add a clip.")
    if not question.strip():
        raise EmoevalError("Write the question.")
    metric, asked, keyed = _parsed_answers(answers)
    media = clip and {"kind": media_kind(clip), "file": "clip"}
    item = {"id": "own", "question": question.strip(), "media": media}
    try:
        pack = Pack.model_validate(
            {"name": "own", "metric": metric, "items": [item | _scene(text, question) | asked]}
        )
    except ValueError as error:
        raise EmoevalError(f"Your item cannot be asked: {cause(error)}.") from error
    # The pack is left empty, so that the item is asked with whatever channels its clip has.
    return Subject(pack.model_copy(update={"items": ()}), pack.items[0], clip, keyed)


def edited_subject(subject: Subject, line: str, recording: Path | None, scratch: Path) -> Subject:
    """The item with its last line reworded, or said in the user's own voice.

    The result has no answer key, since an edit may change what the right answer is. A dubbed
    video is written in the folder `scratch`, which the caller deletes.
    """
    item, clip, line = subject.item, subject.clip, "\n".join(line.strip().splitlines())
    old_line = item.turns[-1].text if item.turns else item.text
    if line in ("", old_line.strip()) and not recording:
        raise EmoevalError("Change the line, or record it in your own voice.")
    if line and item.turns:
        turns = *item.turns[:-1], item.turns[-1].model_copy(update={"text": line})
        item = item.model_copy(update={"turns": turns})
    elif line:
        item = item.model_copy(update={"text": line})
    if item != subject.item:  # the publisher's prompt quotes the old words
        item = item.model_copy(update={"prompt": ""})
    if recording:
        clip = _with_recording(clip, recording, scratch)
        item = item.model_copy(update={"media": Media(kind=contents(clip).kind, file="clip")})
    return Subject(subject.pack.model_copy(update={"items": ()}), item, clip, keyed=False)


def _with_recording(clip: Path | None, recording: Path, scratch: Path) -> Path:
    """A video with the recorded voice as its sound. Any other clip is replaced by the recording."""
    from emoeval.media.conversion import write_with_sound  # PyAV would slow the app's start

    if not clip or contents(recording).kind != "audio" or contents(clip) != ("video", True):
        return recording
    dubbed = scratch / "dubbed.mp4"
    write_with_sound(clip, dubbed, sound(recording))
    return dubbed
