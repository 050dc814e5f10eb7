"""The parts that a module of `benchmarks/` uses to define a public pack.

A module's `Source` has a `build` function, which turns the pack's `Downloads` into `Contents`.
The files to download are listed in `data/pins/<pack>.tsv`, each with its repository and commit.
"""

import csv
import io
import json
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from emoeval.kinds import Item, Pack
from emoeval.records import Answer, Channel, Judge, Run, slug


def opaque_id(key: str) -> str:
    """A stable id for an item whose own key would give its answer away."""
    return sha256(key.encode()).hexdigest()[:8]


class SourceFile(NamedTuple):
    sha256: str
    size: int
    name: PurePosixPath  # <owner>/<repo>/<commit>/<path>
    path: Path  # where the file is downloaded to

    @property
    def opaque_id(self) -> str:
        """A stable id that, unlike the name, says nothing of the label."""
        return self.sha256[:8]

    def text(self) -> str:
        return self.path.read_bytes().decode("utf-8-sig")

    def json(self) -> Any:
        return json.loads(self.text())

    def json_lines(self) -> list[Any]:
        return [json.loads(line) for line in self.text().split("\n") if line.strip()]

    def rows(self, delimiter: str = ",") -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(self.text(), newline=""), delimiter=delimiter))


@dataclass(frozen=True)
class Downloads:
    files: Sequence[SourceFile]

    def matching(self, pattern: str) -> list[SourceFile]:
        """The files whose names end in this glob pattern, in the order of the pins."""
        return [file for file in self.files if fnmatchcase(str(file.name), f"*/{pattern}")]

    def one(self, pattern: str) -> SourceFile:
        [file] = self.matching(pattern)
        return file


@dataclass(frozen=True)
class Contents:
    items: Sequence[Item]
    runs: Sequence[Run] = ()
    media: Mapping[str, Path] = field(default_factory=dict)
    other_scores: dict[str, dict[str, float]] = field(default_factory=dict)
    taggers: Sequence[Judge] = ()  # models whose tags on the runs were published with them


@dataclass(frozen=True)
class Source:
    """A public pack, and how to make it."""

    pack: Pack  # without its items
    items: int  # how many the pack has, to be listed before it is downloaded
    build: Callable[[Downloads], Contents]
    published_runs: int = 0
    published_models: tuple[int, str] | None = None  # the models' count, and the newest model
    # Set this if `build` does not give the items the tag that `pack.cluster` names. Items that
    # share any of their keys, such as two translations of a story, then get one value of that tag.
    cluster_keys: Callable[[Item], Sequence[Hashable]] | None = None

    def with_statistics(self, pack: Pack) -> Pack:
        """The pack, with an empty `cluster` or `reported_metric` filled in from this source.

        Neither field changes what an item asks, so the stored answers to the pack still count.
        """
        names = "cluster", "reported_metric"
        update = {name: getattr(pack, name) or getattr(self.pack, name) for name in names}
        tag = self.pack.cluster
        if self.cluster_keys and tag not in pack.items[0].tags:
            numbers = _cluster_numbers([self.cluster_keys(item) for item in pack.items])
            update["items"] = tuple(
                item.model_copy(update={"tags": item.tags | {tag: str(number)}})
                for item, number in zip(pack.items, numbers, strict=True)
            )
        return pack.model_copy(update=update)


def published_run(
    model: str,
    note: str,
    answers: Iterable[Answer],
    variant: str = "",
    channel: Channel = "words",
    **settings: Any,
) -> Run:
    """A run that others published. Spell `model` as the other packs do, so its scores join up."""
    answers = tuple(answers)
    return Run(
        id=slug(f"{model} {variant}"),
        model=model,
        variant=variant,
        origin="published",
        channels=(channel,),
        note=note,
        samples=1 + max(answer.sample for answer in answers),
        settings=settings,
        answers=answers,
    )


def _cluster_numbers(keys_by_item: Sequence[Sequence[Hashable]]) -> list[int]:
    """Each item's cluster, from 1. Items that share a key, even indirectly, are one cluster."""
    parents: dict[Hashable, Hashable] = {}

    def root(key: Hashable) -> Hashable:
        while key in parents:
            key = parents[key]
        return key

    for first, *others in keys_by_item:
        for other in others:
            if root(first) != root(other):
                parents[root(first)] = root(other)
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(root(keys[0]), len(numbers) + 1) for keys in keys_by_item]
