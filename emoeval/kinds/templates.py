"""Fill in the placeholders, such as {text}, in our prompts and in the user's."""

import re
from collections import Counter
from collections.abc import Mapping

from emoeval.errors import EmoevalError

MOST_PLACEHOLDERS = 20  # each use copies the item's text, so many would make a prompt huge
# Matches {name} and {{ name }}. Other braces stay as they are, so that a prompt can show JSON.
_PLACEHOLDER = re.compile(r"\{\{ ?(?P<doubled>[\w.]+) ?\}\}|\{(?P<name>[^\W\d][\w.\[\]]*)\}")


def placeholders(template: str) -> Counter[str]:
    """How often the template uses each name."""
    return Counter(found["name"] or found["doubled"] for found in _PLACEHOLDER.finditer(template))


def fill(template: str, fields: Mapping[str, str]) -> str:
    """Put the fields in their placeholders. A paragraph that comes out empty is left out."""

    def value(found: re.Match[str]) -> str:
        if found["doubled"]:  # {{x}} is also the way to write a literal {x}
            return fields.get(found["doubled"], f"{{{found['doubled']}}}")
        if found["name"] not in fields:
            offered = ", ".join(f"{{{name}}}" for name in fields)
            raise EmoevalError(
                f"A prompt cannot use {found[0]}. It can use {offered}. "
                f"For the braces themselves, write {{{found[0]}}}."
            )
        return fields[found["name"]]

    uses = placeholders(template)
    if sum(uses[name] for name in fields) > MOST_PLACEHOLDERS:
        raise EmoevalError(f"A prompt cannot fill in placeholders over {MOST_PLACEHOLDERS} times.")
    paragraphs = ((each, _PLACEHOLDER.sub(value, each)) for each in template.split("\n\n"))
    return "\n\n".join(filled for written, filled in paragraphs if filled or not written)
