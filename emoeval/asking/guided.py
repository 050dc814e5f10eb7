"""Guided answering: line by line, the valid answer that a model finds most likely.

Whole lines are compared. Constraining one token at a time would hand the probability of the
letter "A" to whichever option begins with it.
"""

from collections.abc import Callable, Iterator
from math import exp
from random import choices

from emoeval.kinds.item import ValidLines

Tokens = tuple[int, ...]
# The log probability that a reply begins with these tokens.
Likelihood = Callable[[Tokens], float]


def choose_lines(
    valid_lines: ValidLines,
    encode: Callable[[str], Tokens],
    likelihood: Likelihood,
    temperature: float,
) -> Iterator[tuple[str, Tokens]]:
    """Each chosen line, with the tokens of the reply so far."""
    reply: Tokens = ()
    for wordings in valid_lines:
        lines = list(wordings)
        # For each valid line, the tokens of the reply so far plus each spelling of that line.
        spellings = {
            line: {reply + encode(form) for way in (line, *ways) for form in _forms(way, not reply)}
            for line, ways in wordings.items()
        }
        shares = _shares(set().union(*spellings.values()), likelihood)
        weights = [sum(shares[tokens] for tokens in spellings[line]) for line in lines]
        best = max(weights)
        line = lines[weights.index(best)]
        if temperature:
            (line,) = choices(lines, [(weight / best) ** (1 / temperature) for weight in weights])
        reply = max(spellings[line], key=shares.__getitem__)
        yield line, reply


def _forms(line: str, is_first: bool) -> set[str]:
    """The ways to write a line. A leading space or a capital must not decide the answer."""
    if not is_first:
        return {f"\n{line}"}
    return {space + cased for space in ("", " ") for cased in (line, line[0].upper() + line[1:])}


def _shares(replies: set[Tokens], likelihood: Likelihood) -> dict[Tokens, float]:
    """The relative probability of each reply, minus that of longer replies that start with it."""
    # Longest first: one pass of the model over "10" also scores every single digit.
    logs = {tokens: likelihood(tokens) for tokens in sorted(replies, key=len, reverse=True)}
    top = max(logs.values())
    shares: dict[Tokens, float] = {}
    for tokens, log in logs.items():
        # A reply that begins with "1" may be "10", which has its own share.
        longer = sum(share for other, share in shares.items() if other[: len(tokens)] == tokens)
        shares[tokens] = max(0.0, exp(log - top) - longer)
    return shares
