"""The file of a run or of a judge: a header line, and then one answer a line."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Sequence
from io import BytesIO
from pathlib import Path
from typing import TypeVar
from zlib import crc32

from emoeval import resources
from emoeval.errors import EmoevalError
from emoeval.kinds import Pack
from emoeval.records import Answer, Judge, Run, Verdict, slug
from emoeval.store.lines import (
    file_content,
    logs_in,
    opened_file,
    parse_log,
    parse_log_header,
    write_log,
)

# Where an answer's line starts in its file, its length, and its checksum.
LinePlace = tuple[int, int, int]
Kept = TypeVar("Kept")


def find_run_files(home: Path, pack: str) -> list[Path]:
    """The user's own runs, then the runs published with the pack, then the shipped runs."""
    folders = home / "runs" / pack, home / "packs" / pack / "runs", resources.RUNS / pack
    return [path for folder in folders for path in logs_in(folder)]


def find_runs_by_id(home: Path, pack: str) -> dict[str, Path]:
    """Where two files have one name, the id goes to the first in `find_run_files`."""
    return {slug(path.stem): path for path in reversed(find_run_files(home, pack))}


def parse_run(
    path: Path, content: bytes, pack: Pack, keep: Callable[[Run, Answer, LinePlace], Kept]
) -> tuple[Run, list[Kept], list[str]]:
    """The header, what `keep` made of each answer that counts, and a message for each fault.

    An answer to an item that was removed or reworded does not count. It stays in the file, and
    counts again if the item is restored.
    """
    items, digests = pack.by_id, pack.digests
    current: dict[tuple[str, int], Kept] = {}
    reworded = set()

    def parse_answer(run: Run, start: int, line: bytes) -> None:
        answer = Answer.model_validate_json(line)
        key, item = (answer.item, answer.sample), items.get(answer.item)
        if item is None:
            if answer.asked:  # the item was really asked, so an earlier edition of the pack had it
                return
            raise ValueError(f"{pack.name} has no item {answer.item!r}")
        item.check_answer(answer)
        if answer.asked and answer.asked != digests[answer.item]:
            reworded.add(key)
        else:  # a later line replaces an earlier line, such as that of a failed request
            current[key] = keep(run, answer, (start, len(line), crc32(line)))

    run, _, damage = parse_log(path, content, Run, parse_answer)
    if stale := len(reworded - current.keys()):
        damage.append(f"{path}: {stale} of its answers are to items that have been reworded since.")
    return run, list(current.values()), damage


def read_run(path: Path, pack: Pack) -> tuple[Run, list[str]]:
    """The run, and a message for whatever was left out."""
    run, answers, damage = parse_run(path, file_content(path), pack, lambda _, answer, __: answer)
    return run.model_copy(update={"answers": tuple(answers)}), damage


def every_answer(path: Path) -> list[Answer]:
    """All answers in the file, including those that no longer count."""
    _, answers, _ = parse_log(
        path, file_content(path), Run, lambda run, start, line: Answer.model_validate_json(line)
    )
    return answers


def read_run_header(path: Path) -> Run:
    with opened_file(path) as file:
        lines = (line.removeprefix(BOM_UTF8).strip() for line in file)
        first = next(filter(None, lines), b"{}")
    return parse_log_header(path, first.splitlines()[0], Run)  # a line may end in a bare CR


def readable_header(path: Path) -> Run | None:
    """None for a file that is damaged, or of a newer format."""
    try:
        return read_run_header(path)
    except EmoevalError:
        return None


def lines_at(source: Path | bytes, places: Iterable[Sequence[int]]) -> Iterator[bytes]:
    """The line at each `LinePlace` that `parse_run` gave, from a run's file or its content."""
    with BytesIO(source) if isinstance(source, bytes) else opened_file(source) as file:
        for start, length, checksum in places:
            file.seek(start)
            line = file.read(length)
            if crc32(line) != checksum:
                raise EmoevalError(f"{source!s} changed while it was being read. Try again.")
            yield line


def write_run(folder: Path, run: Run) -> Path:
    return write_log(folder, run, run.answers)


def read_judge(path: Path) -> tuple[Judge, list[str]]:
    """The judge, and a message for whatever was left out."""
    judge, verdicts, damage = parse_log(
        path,
        file_content(path),
        Judge,
        lambda judge, start, line: Verdict.model_validate_json(line),
    )
    return judge.model_copy(update={"verdicts": tuple(verdicts)}), damage
