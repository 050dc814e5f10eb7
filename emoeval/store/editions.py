"""Rewrite a run's file as part of a `Change`, such as when its pack gets a new edition."""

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
from emoeval.store.run_files import readable_header


def amend_run(change: Change, path: Path, header: Run, added: Sequence[bytes] = ()) -> None:
    """Give a run a new header and further lines. Its old lines are copied, even if damaged."""
    draft, source = change.amend(path), change.latest(path)
    old = [line + b"\n" for _, line in numbered_lines(source)][1:] if source.exists() else []
    draft.write_bytes(b"".join([log_bytes(header, ()), *old, *added]))


def tie_answers(change: Change, new: Pack, inferred: bool = False) -> None:
    """Before a new edition rewords items, stop the answers to the old wording from counting.

    An answer's `asked` is a digest (hash) of its item's wording. An empty `asked` is set to the old
    digest. If the pack was `inferred` from imported answers, their `asked` moves to the new digest.
    """
    try:
        old = read_pack(change.home / "packs" / new.name)
    except EmoevalError:  # there is no old edition, or it is damaged
        return
    after = {item.id: item.digest for item in new.items}
    before = {key: digest for key, digest in old.digests.items() if digest != after.get(key)}
    if not before:
        return

    def rewritten(run: Run, line: bytes) -> bytes:
        with suppress(ValueError, KeyError):  # a damaged line, or an answer to an unchanged item
            answer = Answer.model_validate_json(line)
            if not inferred and not answer.asked:
                return json.dumps(json.loads(line) | {"asked": before[answer.item]}).encode()
            if inferred and run.origin == "imported" and answer.asked == before[answer.item]:
                return json.dumps(json.loads(line) | {"asked": after[answer.item]}).encode()
        return line

    for path in logs_in(change.home / "runs" / new.name):
        run = readable_header(path)
        if not run or all(rewritten(run, line) == line for _, line in numbered_lines(path)):
            continue
        if not change.staged(path).exists():
            draft = change.amend(path)  # locks the run, so that no answer is added after it is read
            lines = [rewritten(run, line) + b"\n" for _, line in numbered_lines(path)]
            draft.write_bytes(b"".join(lines))
