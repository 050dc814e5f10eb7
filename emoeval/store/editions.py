"""Rewrite runs as part of a change, to record which wording of an item each answer was given to."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from emoeval.errors import EmoevalError
from emoeval.kinds import Pack
from emoeval.records import Answer, Run
from emoeval.store.changes import Change
from emoeval.store.lines import log_bytes, logs_in, numbered_lines
from emoeval.store.pack_files import read_pack
from emoeval.store.run_files import read_run_header


def amend_run(made: Change, path: Path, header: Run, added: Sequence[bytes] = ()) -> None:
    """The old lines are copied as they are, even those that cannot be read now."""
    draft, source = made.amend(path), made.latest(path)
    old = [line + b"\n" for _, line in numbered_lines(source)][1:] if source.exists() else []
    draft.write_bytes(b"".join([log_bytes(header, ()), *old, *added]))


def tie_answers(made: Change, new: Pack, inferred: bool = False) -> None:
    """Record the old item's digest on answers that have none, so that they stop counting.

    An `inferred` pack was built from its imported answers, so those go on counting.
    """
    try:
        old = read_pack(made.home / "packs" / new.name)
    except EmoevalError:  # there is none, or it is damaged and this mends it
        return
    after = {item.id: item.digest for item in new.items}
    before = {item.id: item.digest for item in old.items if item.digest != after.get(item.id)}

    def rewritten(run: Run, line: bytes) -> bytes:
        with suppress(ValueError, KeyError):  # a damaged line, or one to an unchanged item
            answer = Answer.model_validate_json(line)
            if not inferred and not answer.asked:
                return json.dumps(json.loads(line) | {"asked": before[answer.item]}).encode()
            if inferred and run.origin == "imported" and answer.asked == before[answer.item]:
                return json.dumps(json.loads(line) | {"asked": after[answer.item]}).encode()
        return line

    for path in logs_in(made.home / "runs" / new.name) if before else ():
        try:
            run = read_run_header(path)
        except EmoevalError:  # damaged, or of a newer format
            continue
        changes = any(rewritten(run, line) != line for _, line in numbered_lines(path))
        if changes and not made.staged(path).exists():
            draft = made.amend(path)  # first, so that no answer is added after the file is read
            draft.write_bytes(b"".join(rewritten(run, t) + b"\n" for _, t in numbered_lines(path)))
