"""When a pack is replaced, each answer stays tied to its item as that then read."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from emoeval.errors import EmoevalError
from emoeval.kinds import Pack
from emoeval.records import Answer, Run
from emoeval.store.changes import Change
from emoeval.store.lines import numbered_lines
from emoeval.store.pack_files import read_pack
from emoeval.store.run_files import read_run_header


def tie_answers(made: Change, new: Pack) -> None:
    """Some answers do not say what was asked: the first release's imports, and handwritten ones."""
    _rewrite(made, new, lambda run, asked, before, after: asked or before)


def carry_answers(made: Change, new: Pack) -> None:
    """For a pack that is only inferred from imported answers, so that no model ever saw it."""

    def digest(run: Run, asked: str, before: str, after: str) -> str:
        return after if run.origin == "imported" and asked == before else asked

    _rewrite(made, new, digest)


def _rewrite(made: Change, new: Pack, digest: Callable[[Run, str, str, str], str]) -> None:
    """`digest` gives an answer's `asked`, from its own and its item's before and after."""
    try:
        old = read_pack(made.home / "packs" / new.name)
    except EmoevalError:  # there is none, or it is damaged and this mends it
        return
    after = {item.id: item.digest for item in new.items}
    changed = {item.id: item.digest for item in old.items if item.digest != after.get(item.id)}

    def rewritten(run: Run, line: bytes) -> bytes:
        with suppress(ValueError, KeyError):  # a damaged line, or one to an unchanged item
            answer = Answer.model_validate_json(line)
            asked = digest(run, answer.asked, changed[answer.item], after.get(answer.item, ""))
            if asked != answer.asked:
                return json.dumps(json.loads(line) | {"asked": asked}).encode()
        return line

    def lines(path: Path) -> list[bytes]:
        return [line for _, line in numbered_lines(path)]

    for path in (made.home / "runs" / new.name).glob("[!.]*.jsonl") if changed else ():
        try:
            run = read_run_header(path)
        except EmoevalError:  # damaged, or of a newer format
            continue
        replaced = made.staged(path).exists()
        if not replaced and any(rewritten(run, line) != line for line in lines(path)):
            draft = made.amend(path)  # first, so that no answer is added after the file is read
            draft.write_bytes(b"".join(rewritten(run, line) + b"\n" for line in lines(path)))
