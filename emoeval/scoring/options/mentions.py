"""Find each place in a reply that names an option, by its letter or by its words."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

from emoeval.scoring.options import wording
from emoeval.scoring.options.feelings import FORMS
from emoeval.scoring.options.markup import MARK, plain

# For each option in the order shown, its label and then its aliases.
Names = tuple[tuple[str, ...], ...]
Words = tuple[str, ...]

# Chinese and Japanese set no space between words, so each of their characters counts as one.
_UNSPACED = "\u2e80-\u9fff"
_ACCENTS = "\u0300-\u036f\u064b-\u065f\u0900-\u0963"  # which \w leaves out
_LETTERS = rf"(?:[^\W{_UNSPACED}]|[{_ACCENTS}])++"
_WORD = re.compile(
    rf"(?<![\w-])[-+]?\d++(?:\.\d++)?+(?![a-z])|{_LETTERS}(?:'{_LETTERS})*+|[^\s!-~]|&"
)
_SENTENCE_WORDS = 5
_BETWEEN_LETTER_AND_NAME = re.compile(r"[ *.:,=-]{,12}")


class Mention(NamedTuple):
    option: int | None  # its place as shown; None where several are named in one breath
    start: int
    end: int
    # A letter or a whole sentence always means its option. A word may be used for something else.
    unmistakable: bool


def _words(text: str) -> Words:
    return tuple(_WORD.findall(plain(text).casefold()))


@lru_cache(maxsize=1024)
def _spellings(names: Names) -> dict[str, list[tuple[Words, set[int]]]]:
    """By first word, each way to name an option and the options that it fits, longest first."""
    given, forms = defaultdict(set), defaultdict(set)
    for option, own in enumerate(names):
        for name in own:
            given[_words(name)].add(option)
            for form in FORMS.get(name.casefold(), [name.replace("&", " and ")]):
                forms[_words(form)].add(option)
    index = defaultdict(list)
    for words, options in sorted((forms | given).items(), key=lambda each: -len(each[0])):
        if words:
            index[words[0]].append((words, options))
    return dict(index)


def _is_letter(text: str, start: int) -> bool:
    """Whether a lone character is an option's letter, unlike "a", "e.g.", "N/A" or "plan B"."""
    before, after = text[max(0, start - 20) : start], text[start + 1 : start + 20]
    if re.match(r"\.[a-z]\.|-[a-z]", after) or re.search(r"\b(?:[a-z]\.|N/)\Z", before):
        return False
    if wording.LETTERED_THING.search(before):
        return False
    if text[start] not in "aAiIeoy" or (before.endswith(MARK) and after.startswith(f" {MARK}")):
        return True
    # A reply that was cut off may end on the word "a".
    in_prose = re.match(r" [ *]*+[A-Za-z\d]", after) or (
        not after and re.search(r"[a-z] a\Z", before + text[start])
    )
    return not in_prose or bool(
        wording.BEFORE_LETTER.search(before) or wording.AFTER_LETTER.match(after)
    )


def single_mentions(text: str, names: Names) -> Iterator[Mention]:
    tokens = list(_WORD.finditer(text))
    words: Sequence[str] = [token[0].casefold() for token in tokens]
    spellings = _spellings(names)
    letters = {letter: option for option, letter in enumerate(ascii_lowercase[: len(names)])}

    def named(at: int) -> tuple[set[int], int]:
        """The options whose name starts at this word, and how many words that takes."""
        for spelling, options in spellings.get(words[at], ()) if at < len(words) else ():
            if tuple(words[at : at + len(spelling)]) == spelling:
                return options, len(spelling)
        return set(), 0

    resume = 0
    for at, word in enumerate(words):
        if at < resume or (word not in spellings and word not in letters):
            continue
        start = tokens[at].start()
        letter = letters[word] if word in letters and _is_letter(text, start) else None
        (options, length), (following, more) = named(at), named(at + 1)
        if more and not _BETWEEN_LETTER_AND_NAME.fullmatch(text, start + 1, tokens[at + 1].start()):
            following, more = set(), 0
        if letter in following and length <= more + 1:  # "C. sad"
            options, length = {letter}, more + 1
        elif not options and letter is not None:
            options, length = {letter} | following, more + 1  # "B. sad" contradicts itself
        else:
            letter = None
        if options:
            resume = at + length
            option = min(options) if len(options) == 1 else None
            end = tokens[resume - 1].end()
            # An option's own question mark is no doubt of the reply's.
            end += text.startswith("?", end) and "?" in plain(names[min(options)][0])
            yield Mention(option, start, end, letter is not None or length >= _SENTENCE_WORDS)


def find_mentions(text: str, names: Names) -> list[Mention]:
    """In order. Those that are joined, as in "B or C" and "sad (C)", become one."""
    found: list[Mention] = []
    joined: set[int | None] = set()
    for mention in single_mentions(text, names):
        # In "Between B and C, C fits", the second C starts afresh.
        repeats = len(joined) > 1 and mention.option in joined
        if found and not repeats and wording.JOINS.fullmatch(text, found[-1].end, mention.start):
            joined.add(mention.option)
            last = found.pop()
            option = mention.option if len(joined) == 1 else None
            unmistakable = last.unmistakable or mention.unmistakable
            found.append(Mention(option, last.start, mention.end, unmistakable))
        else:
            joined = {mention.option}
            found.append(mention)
    return found
