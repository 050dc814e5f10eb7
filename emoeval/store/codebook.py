"""The codebook: the error types that a tag can name, shared by all packs.

A stored tag keeps the name that it was given. A type that is renamed or merged lists its old names
in `formerly`, so no tag has to be rewritten.
"""

from collections.abc import Iterable
from functools import cached_property

from pydantic import Field, field_validator

from emoeval.errors import EmoevalError
from emoeval.records import Record

# The keyboard shortcuts that a type may have in Explore. 0 stands for "none of these".
KEYS = "123456789qweryiopdfhjklzxcvbm"


def comparable_name(name: str) -> str:
    return " ".join(name.casefold().split())


class ErrorType(Record):
    name: str = Field(min_length=1)
    definition: str = ""
    key: str = ""  # one of `KEYS`
    group: str = ""  # a heading under which related types are listed
    formerly: tuple[str, ...] = ()

    @field_validator("name", "definition", "key", "group", mode="before")
    @classmethod
    def _on_one_line(cls, text: str) -> str:
        return " ".join(text.split())


class Codebook(Record):
    types: tuple[ErrorType, ...] = ()

    @cached_property
    def _indexes(self) -> dict[str, int]:
        """The index in `types` for each present or former name."""
        return {
            comparable_name(name): index
            for index, error_type in enumerate(self.types)
            for name in (*error_type.formerly, error_type.name)
        }

    def find(self, name: str) -> ErrorType | None:
        index = self._indexes.get(comparable_name(name))
        return None if index is None else self.types[index]

    def name_of(self, text: str) -> str:
        """The present name of the type that a tag's text names, or else the text."""
        found = self.find(text)
        return found.name if found else text

    def is_former_name(self, name: str) -> bool:
        return comparable_name(self.name_of(name)) != comparable_name(name)

    def with_former_name_replaced(self, name: str, stand_in: str) -> "Codebook":
        """In the type that was once called `name`, replace that former name by `stand_in`."""
        if not (old := self.find(name)):
            return self
        others = (each for each in old.formerly if comparable_name(each) != comparable_name(name))
        return self._replacing(old, old.model_copy(update={"formerly": (*others, stand_in)}))

    def including(self, others: Iterable[ErrorType]) -> "Codebook":
        """Add the types that are new, each with a free key. An existing type only gains details."""
        types, indexes = list(self.types), dict(self._indexes)
        for new in others:
            names = (new.name, *new.formerly)
            matches = [indexes[each] for each in map(comparable_name, names) if each in indexes]
            new_names = [name for name in names if comparable_name(name) not in indexes]
            index = matches[0] if matches else len(types)
            indexes |= {comparable_name(name): index for name in new_names}
            if matches:
                types[index] = _merged_type(types[index], new, new_names)
            else:
                free = set(KEYS) - {each.key for each in types}
                key = next((key for key in (new.key.lower(), *KEYS) if key in free), "")
                types.append(new.model_copy(update={"key": key}))
        return Codebook(types=tuple(types))

    def without(self, name: str) -> "Codebook":
        return Codebook(types=tuple(each for each in self.types if each is not self.find(name)))

    def edited(self, name: str, new: ErrorType) -> "Codebook":
        """Replace the type called `name`, or add a type if `name` is empty.

        A type that is given another type's name is merged into that other type.
        """
        old, namesake = self.find(name), self.find(new.name)
        if name and not old:
            raise EmoevalError(f"There is no type “{name}” any more. Reload the page.")
        if namesake and namesake is not old:
            old_names = (old.name, *old.formerly) if old else ()
            return self.without(name)._replacing(namesake, _merged_type(namesake, new, old_names))
        key = new.key.lower()
        if key and key not in set(KEYS):
            raise EmoevalError(f"A key is one of {' '.join(KEYS)}.")
        for other in self.types:
            if key and other.key == key and other is not old:
                raise EmoevalError(f"The key {key} belongs to “{other.name}”.")
        if not old:
            return self.including([new])
        new_name = comparable_name(new.name)
        formerly = [each for each in (*old.formerly, old.name) if comparable_name(each) != new_name]
        return self._replacing(
            old, new.model_copy(update={"formerly": tuple(formerly), "key": key})
        )

    def _replacing(self, old: ErrorType, new: ErrorType) -> "Codebook":
        return Codebook(types=tuple(new if each is old else each for each in self.types))


def _merged_type(kept: ErrorType, other: ErrorType, former_names: Iterable[str]) -> ErrorType:
    """The kept type with more former names, and the other type's details where it has none."""
    details = {
        "definition": kept.definition or other.definition,
        "group": kept.group or other.group,
        "formerly": (*kept.formerly, *former_names),
    }
    return kept.model_copy(update=details)
