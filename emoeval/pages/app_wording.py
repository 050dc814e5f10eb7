"""A message advises a command's user. On a page, the same advice names the page's controls."""

import re

_ADVICE = (
    (r"\bwith --(pack|model)\b", lambda found: f"in the {found[1].title()} box"),
    (r"--model names\b", lambda found: "the Model box names"),
    (r", or --pack \S+ to replace its items", lambda found: ""),
    (r"\bRun: emoeval get [\w-]+", lambda found: "Get it in the Data tab."),
    (r"\brun: emoeval get ([\w-]+)", lambda found: f"get {found[1]} from the list of packs"),
)


def for_the_app(message: object) -> str:
    text = str(message)
    for pattern, advice in _ADVICE:
        text = re.sub(pattern, advice, text)
    return text
