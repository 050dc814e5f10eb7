"""Rules that beat a pack from one tag alone, such as "sarcastic if Chandler says it"."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

import numpy as np

from emoeval.analysis.findings.pattern import p_commoner_inside
from emoeval.analysis.leaderboard import standings
from emoeval.analysis.query import token
from emoeval.analysis.results import Results, cached_on_results
from emoeval.analysis.significance import ALPHA
from emoeval.formatting import counted, figure
from emoeval.kinds import Pack

LEAST_GAIN = 5  # points above always giving the most common reference


class Shortcut(NamedTuple):
    tag: str
    value: str
    answer: str  # for the items that have this value of the tag
    otherwise: str  # for all the other items
    score: float
    matches: int  # how many ranked runs the rule beats or ties
    ranked: int

    @property
    def filter(self) -> str:
        return token("tag", self.tag, self.value)

    @property
    def text(self) -> str:
        rule = f"“{self.answer}” if the {self.tag} is {self.value}, and else “{self.otherwise}”"
        sentence = f"Answering {rule}, scores {figure(self.score)}."
        if self.matches:
            sentence += f" That beats or ties {self.matches} of {counted(self.ranked, 'run')}."
        return sentence


class _Rule(NamedTuple):
    right: int  # on how many items
    value: str
    answer: str
    otherwise: str


@cached_on_results
def shortcuts(results: Results) -> list[Shortcut]:
    """For each tag, the best rule on one of its values, if that is significant. Best first."""
    pack = results.pack
    if not all(len(item.giveaways) and len(item.names) == 1 for item in pack.items):
        return []
    references = np.array([item.reference_in_words for item in pack.items])
    overall = Counter(references.tolist())
    # For each tag and each of its values, how often each reference occurs.
    by_tag: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for item, reference in zip(pack.items, references.tolist(), strict=True):
        for tag, value in item.tags.items():
            by_tag[tag][value][reference] += 1
    rules_tried = sum(len(counts) for values in by_tag.values() for counts in values.values())
    least_right = max(overall.values()) + LEAST_GAIN / 100 * len(references)
    board = standings(results)
    ranked = board["score"][board["rank"].notna()].round(9)
    found = []
    for tag, values in by_tag.items():
        rule = max(_rules(values, overall), default=None)
        if not rule or rule.right < least_right or _restates_the_reference(pack, tag, values):
            continue
        inside = np.array([item.tags.get(tag) == rule.value for item in pack.items])
        p_value = p_commoner_inside(references == rule.answer, inside, np.arange(len(inside)))
        if p_value * rules_tried < ALPHA:
            guesses = [rule.answer if is_inside else rule.otherwise for is_inside in inside]
            score = fmean(each.score or 0 for each in map(pack.score_reply, pack.items, guesses))
            matches = int((ranked <= round(score, 9)).sum())
            found.append(Shortcut(tag, *rule[1:], score, matches, len(ranked)))
    return sorted(found, key=lambda shortcut: -shortcut.score)


def _rules(values: dict[str, Counter[str]], overall: Counter[str]) -> Iterator[_Rule]:
    """For each value: its most common reference, and the most common among the other items."""
    commonest = overall.most_common()
    for value, inside in values.items():
        [(answer, right)] = inside.most_common(1)
        # At least one of these has no item with this value, so no rarer reference can beat it.
        rivals = commonest[: len(inside) + 1]
        right_outside, otherwise = max((count - inside[name], name) for name, count in rivals)
        if answer != otherwise:
            yield _Rule(right + right_outside, value, answer, otherwise)


def _restates_the_reference(pack: Pack, tag: str, values: dict[str, Counter[str]]) -> bool:
    """Whether the pack marks the tag as a spoiler, and the tag is the answer in other words."""
    if tag not in pack.spoilers:
        return False
    labels = {label for item in pack.items for label in item.giveaways}
    return not labels.isdisjoint(values) or all(len(counts) == 1 for counts in values.values())
