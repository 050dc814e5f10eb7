"""Correct how stored runs and judges are labelled. A variant is the part of a label in brackets."""

import re
from collections import Counter
from collections.abc import Sequence

from emoeval.analysis.privacy import PRIVATE, Header, redacted_variant
from emoeval.asking.channels import channels_of
from emoeval.kinds import Pack
from emoeval.records import Run

_TRANSCRIPT = "with transcript"


def with_transcript(run: Run, pack: Pack) -> Run:
    """Add "with transcript" to a run that was sent voice and words. Version 0.2.0 left that out."""
    # Skip Python functions' runs, which have no temperature: their list of channels is unreliable.
    was_asked = run.origin == "recorded" and {"base_url", "temperature"} <= run.settings.keys()
    if not was_asked or not {"voice", "words"} <= {*run.channels}:
        return run
    if _TRANSCRIPT in run.variant.split(", ") or {*channels_of(pack.items)} - {*run.channels}:
        return run
    return _with_variant(run, _TRANSCRIPT, run.variant)


def without_addresses(headers: Sequence[Header]) -> list[Header]:
    """The headers without the phrase that names a private endpoint, such as "at lab:8000".

    Labels that would then be the same get "endpoint 1", "endpoint 2" and so on instead.
    """
    shown, endpoints = list(headers), {}
    for index, header in enumerate(headers):
        url = str(header.settings.get("base_url") or "")
        host = re.split("[/?#]", url.partition("//")[2])[0]
        phrases = header.variant.split(", ")
        # An imported or shared run has no `base_url`, so its address is known only by its form.
        kept = [x for x in phrases if x != f"at {host}" and PRIVATE not in redacted_variant(x)]
        if kept != phrases:
            shown[index] = _with_variant(header, *kept)
            endpoints[index] = url or header.id
    uses = Counter(header.label for header in shown)
    clashing = {index: url for index, url in endpoints.items() if uses[shown[index].label] > 1}
    numbers = {url: number for number, url in enumerate(sorted({*clashing.values()}), start=1)}
    for index, url in clashing.items():
        shown[index] = _with_variant(shown[index], shown[index].variant, f"endpoint {numbers[url]}")
    return shown


def _with_variant(header: Header, *phrases: str) -> Header:
    variant = ", ".join(filter(None, phrases))
    return header.model_copy(update={"variant": variant})  # type: ignore[return-value]
