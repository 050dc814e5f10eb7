"""Ask for options: in the publisher's words where they can ask this way, and otherwise in ours."""

from collections.abc import Sequence
from string import ascii_uppercase

from emoeval.kinds.item import Asking, Item, ValidLines
from emoeval.records import lettered


def in_publishers_words(item: Item, asking: Asking) -> bool:
    """A publisher's prompt has its own order of options and its own form of reply."""
    return bool(item.prompt) and not asking.order and not asking.reasoning


def template(item: Item, asking: Asking) -> str:
    if asking.reasoning:
        task = "Weigh the evidence in a few sentences. Then end in exactly this form:\n\n{form}"
    elif len(item.names) > 1:
        task = "Choose one option from each list. Reply in exactly this form:\n\n{form}"
    else:
        task = "Choose one option. Reply with its words or its letter, and nothing else."
    return "{text}\n\n{question}\n\n{options}\n\n" + task


def placeholders(item: Item, questions: Sequence[str], asking: Asking) -> dict[str, str]:
    """`questions` are the parts' own."""
    shown, lists = item.shown_options(asking.order), []
    several = len(shown) > 1
    for (name, options), question in zip(shown.items(), questions, strict=True):
        heading = f"{question} ({name})" if question else f"Options for {name}:"
        lists.append(f"{heading if several else question}\n{lettered(options)}".lstrip())
    return {
        "options": "\n\n".join(lists),
        "labels": "; ".join(", ".join(each.label for each in listed) for listed in shown.values()),
        "form": "\n".join(f"{name if several else 'Answer'}: <option>" for name in shown),
    }


def valid_lines(item: Item, asking: Asking) -> ValidLines:
    ours = not in_publishers_words(item, asking)
    lines: ValidLines = []
    for name, options in item.shown_options(asking.order).items():
        lead = f"{name}: " if len(item.names) > 1 else ""
        pairs = zip(options, ascii_uppercase, strict=False)
        lines.append({lead + o.label: (lead + letter,) if ours else () for o, letter in pairs})
    return lines
