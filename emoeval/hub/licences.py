"""Whether a pack's licence lets anyone redistribute it, for any purpose."""

import re

from emoeval.kinds import Pack

# The whole text must match, so that a condition such as "for research only" is not open.
_OPEN = re.compile(
    r"(MIT|CC0|CC BY( SA)?|Apache|BSD( [23] Clause)?|[AL]?GPL|MPL|ODbL|ODC By|public domain)"
    r"( v?\d(\.\d)?)?( licen[cs]e)?",
    re.IGNORECASE,
)


def licence_objection(pack: Pack) -> str:
    """A sentence on why the pack may not be free to redistribute. Empty for an open licence."""
    if _OPEN.fullmatch(pack.licence.replace("-", " ").strip()):
        return ""
    if not pack.licence:
        return f"{pack.name} states no licence"
    return f"{pack.name} is under “{pack.licence}”, which is not known to be an open licence"
