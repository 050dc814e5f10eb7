"""Ask for ratings: in the publisher's words where they can ask this way, and otherwise in ours."""

import re

from emoeval.kinds.item import Asking, Item
from emoeval.records import Headings, PackHeader

_REASONS = "\n\nBefore that form, weigh the evidence in a few sentences."


def prompt(pack: PackHeader, item: Item, asking: Asking) -> str:
    if item.prompt and not asking.revise:
        text = without_revision(item, pack.headings)
    elif any(f"{heading}:" in item.prompt for heading in pack.headings.all_revised):
        text = item.prompt
    else:
        text = item.our_prompt(pack, asking._replace(reasoning=False))
    return text.rstrip() + _REASONS if asking.reasoning else text


def template(pack: PackHeader, asking: Asking) -> str:
    ends = ("lowest", "highest") if pack.scale[0] < 0 else ("not at all", "extremely")
    task = "Rate {{labels}} with a number from {{low}} ({}) to {{high}} ({}).".format(*ends)
    if asking.revise:
        task += " Then check your ratings against the evidence, and rate again."
    text = "{text}\n\n{question}\n\n" + task + " Reply in exactly this form:\n\n{form}"
    return text + _REASONS * asking.reasoning


def placeholders(pack: PackHeader, item: Item, asking: Asking) -> dict[str, str]:
    form = "\n".join(f"{name}: <rating>" for name in item.names)
    if asking.revise:
        form = (
            f"{pack.headings.first}:\n{form}\n\n"
            f"{pack.headings.critique}: <a few sentences>\n\n"
            f"{pack.headings.revised}:\n{form}"
        )
    low, high = (f"{end:g}" for end in pack.scale)
    return {"labels": ", ".join(item.names), "low": low, "high": high, "form": form}


def without_revision(item: Item, headings: Headings) -> str:
    """The publisher's prompt, less the critique and the second pass that it asks for."""
    first, critique = map(re.escape, (headings.first, headings.critique))
    revised = f"(?:{'|'.join(map(re.escape, headings.all_revised))})"
    form = re.search(
        rf"^{first}:\n(?P<ratings>(?:.+\n)+\n*){critique}:.*\n+{revised}:\n(?:.+\n?)+\n*",
        item.prompt,
        re.MULTILINE,
    )
    if not form:
        return item.prompt
    # The task announces the critique too, from some sentence to the end of its line. Speakers may
    # use the word as well, so only what follows the question is searched.
    story, question, task = item.prompt[: form.start()].rpartition(item.question or "\0")
    stem = re.escape(headings.critique[:5])
    task = re.sub(rf"(?<=\.) [^.\n]*{stem}.*", "", task, flags=re.IGNORECASE)
    return story + question + task + form["ratings"] + item.prompt[form.end() :]
