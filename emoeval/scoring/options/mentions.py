"""Find each place in a reply that names an option, by its letter or by its words."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

from emoeval.records import are_letters
from emoeval.scoring.options import wording
from emoeval.scoring.options.naming import FORMS, forms_of
from emoeval.scoring.options.wording import MARK, unify_markup

# For each option in the order shown, its label and then its aliases.
Names = tuple[tuple[str, ...], ...]
Words = tuple[str, ...]
# Keyed by first word: each spelling of a name, longest first, with the options that it names.
_Index = dict[str, list[tuple[Words, set[int]]]]

# Chinese and Japanese set no space between words, so each of their characters counts as one.
_UNSPACED = "\u2e80-\u9fff"
_ACCENTS = "\u0300-\u036f\u064b-\u065f\u0900-\u0963"  # which \w leaves out
_LETTERS = rf"(?:[^\W{_UNSPACED}]|[{_ACCENTS}])++"
_WORD = re.compile(
    rf"(?<![\w-])[-+]?\d++(?:\.\d++)?+(?![a-z])|{_LETTERS}(?:'{_LETTERS})*+|[^\s!-~]|&"
)
_SENTENCE_WORDS = 5  # an option with this many words is taken for a sentence
# If a reply has more possible mentions than this, those in its middle are skipped.
MOST_MENTIONS = 1000
_SMALL_WORDS = {"a", "an", "the", "to", "that", "his", "her", "their", "my", "your"}
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|e?s|e|'s)\Z")
_BETWEEN_LETTER_AND_NAME = re.compile(r"[ *.:,=\n-]{,12}")


class Mention(NamedTuple):
    option: int | None  # its index as shown; None if several are named together: "B or C"
    start: int
    end: int
    # True for "(C)", "C. sad" or a whole sentence. A word or a bare letter may mean something else.
    unmistakable: bool
    is_everyday_word: bool  # a feeling, "yes", "no" or "one", which any prose may hold
    is_letter: bool  # named by its letter, with or without its words


@lru_cache(maxsize=2**12)
def _split_words(text: str) -> Words:
    return tuple(_WORD.findall(unify_markup(text).casefold()))


@lru_cache(maxsize=2**14)
def _stem(word: str) -> str:
    """The word without its ending. Empty for a word such as "the", which a reply may drop."""
    return "" if word in _SMALL_WORDS else _ENDING.sub("", word)


def _other_spellings(name: str, words: Words) -> Iterator[Words]:
    """Other ways to write a name: "sad" for "sadness", and "guilt and joy" for "joy & guilt"."""
    yield from map(_split_words, forms_of(name.casefold()))
    for joint in ("&", "and", "和") if "&" in words else ():
        yield tuple([joint if word == "&" else word for word in words])
        at = words.index("&")
        yield (*words[at + 1 :], joint, *words[:at])


def _by_first_word(spellings: Mapping[Words, set[int]]) -> _Index:
    index = defaultdict(list)
    for words, options in sorted(spellings.items(), key=lambda each: -len(each[0])):
        if words:
            index[words[0]].append((words, options))
    return dict(index)


@lru_cache(maxsize=1024)
def _spellings(names: Names) -> tuple[_Index, _Index]:
    """Two indexes of the options' names: by their exact words, and by the words' stems."""
    given, forms, stemmed = defaultdict(set), defaultdict(set), defaultdict(set)
    for option, own in enumerate(names):
        for name in own:
            given[words := _split_words(name)].add(option)
            for form in _other_spellings(name, words):
                forms[form].add(option)
            stems = tuple(filter(None, map(_stem, words))) if " " in name else ()
            if sum(len(stem) > 2 for stem in stems) >= 2:
                stemmed[stems].add(option)
    return _by_first_word(forms | given), _by_first_word(stemmed)


def _options_named_at(
    words: Words, start: int, exact: _Index, stemmed: _Index
) -> tuple[set[int], int]:
    """The options whose name starts at this word, and the name's length in words."""
    first = words[start] if start < len(words) else ""
    for spelling, options in exact.get(first, ()):
        if words[start : start + len(spelling)] == spelling:
            return options, len(spelling)
    for stems, options in stemmed.get(_stem(first), ()):
        near = words[start : start + 2 * len(stems)]
        kept = [at for at, word in enumerate(near) if _stem(word)][: len(stems)]
        if tuple([_stem(near[at]) for at in kept]) == stems:
            return options, kept[-1] + 1
    return set(), 0


def _is_letter(text: str, start: int) -> bool:
    """Whether a lone character may be an option's letter, unlike "a", "e.g.", "4 J" or "f(a)"."""
    before, after = text[max(0, start - 20) : start], text[start + 1 : start + 20]
    if text[start] in "aAiIeoy" and not (before.endswith(MARK) and after.startswith(f" {MARK}")):
        # A reply that was cut off may end on the word "a".
        ends_on_a = not after and re.search(r"[a-z] a\Z", before + text[start])
        in_prose = ends_on_a or re.match(r" [ *]*+[A-Za-z\d]", after)
        if in_prose and not wording.AFTER_LETTER.match(after):
            return bool(wording.ENDS_ON_LETTER.search(before + text[start]))
    return not (wording.LETTERED_THING.search(before) or wording.IN_FORMULA.match(after))


def _is_label(text: str, start: int) -> bool:
    """Whether a letter is set off as a label: "(c)", "c)", "option C", or "C." opening a line."""
    before, after = text[max(0, start - 20) : start], text[start + 1 : start + 3]
    opens_line = not before.rpartition("\n")[2].strip(" *-")
    is_closed = after.lstrip(" ").startswith(MARK) or before.endswith(f" {MARK}")
    return bool(
        is_closed or (opens_line and after[:1] in ".:") or wording.NAMES_OPTION.search(before)
    )


def _is_short_for_answer(text: str, start: int) -> bool:
    """Whether an "A:" that opens a line stands for "Answer:", since no "B:" follows."""
    return text.startswith("A:", start) and text[start - 1 : start] in "\n" and "\nB:" not in text


@lru_cache(maxsize=1024)
def _letters_in_options(names: Names) -> set[str]:
    """The letters that occur inside the options, such as the B of "Point B is closer"."""
    labels = " ".join(own[0] for own in names if " " in own[0])
    found = {letter.lower() for letter in re.findall(r"\b[A-Z]\b", labels)}
    return found if found - {"a", "i"} else set()


def single_mentions(text: str, names: Names) -> Iterator[Mention]:
    """Each letter or name of an option, in order. "C. sad" is a single mention."""
    tokens = list(_WORD.finditer(text))
    words = tuple([token[0].casefold() for token in tokens])
    exact, stemmed = _spellings(names)
    letters = {letter: option for option, letter in enumerate(ascii_lowercase[: len(names)])}
    openers = letters.keys() | exact.keys()
    if stemmed:
        openers |= {word for word in words if _stem(word) in stemmed}
    starts = [at for at, word in enumerate(words) if word in openers]
    del starts[MOST_MENTIONS // 2 : -MOST_MENTIONS // 2]
    resume = 0  # the first word after the last mention
    for at in starts:
        if at < resume:
            continue
        word, start = words[at], tokens[at].start()
        letter = letters[word] if word in letters and _is_letter(text, start) else None
        options, length = _options_named_at(words, at, exact, stemmed)
        following, more = _options_named_at(words, at + 1, exact, stemmed)
        if more and not _BETWEEN_LETTER_AND_NAME.fullmatch(text, start + 1, tokens[at + 1].start()):
            following, more = set(), 0
        if letter in following and length <= more + 1:  # "C. sad"
            options, length = {letter}, more + 1
        elif letter is None and word in ("a", "i") and length == 1:
            continue  # the everyday word, though an option is called "A" or "I"
        elif options or letter is None:
            letter = None
        elif _is_short_for_answer(text, start) or are_letters(names):
            continue
        elif more and wording.ENDS_SENTENCE.match(text, tokens[at + more].end()):
            options, length = {letter} | following, more + 1  # "B. sad" contradicts itself
        else:
            options, length = {letter}, 1
        if options:
            resume = at + length
            option = min(options) if len(options) == 1 else None
            end = tokens[resume - 1].end()
            # If the option ends in a question mark, that is part of the mention, and not doubt.
            end += text.startswith("?", end) and "?" in unify_markup(names[min(options)][0])
            may_be_label = letter is not None and word not in _letters_in_options(names)
            is_label = may_be_label and _is_label(text, start)
            has_both = letter is not None and length > 1
            is_sentence = length >= _SENTENCE_WORDS or "is" in words[at + 1 : resume]
            yield Mention(
                option,
                start,
                end,
                unmistakable=is_label or has_both or is_sentence,
                is_everyday_word=word in FORMS or word in ("yes", "no", "one"),
                is_letter=letter is not None,
            )


def find_mentions(text: str, names: Names) -> list[Mention]:
    """The mentions in order. Joined mentions, as in "B or C" and "sad (C)", become one."""
    found: list[Mention] = []
    joined: set[int | None] = set()
    for mention in single_mentions(text, names):
        # In "Between B and C, C fits", the second C is a mention of its own.
        repeats = len(joined) > 1 and mention.option in joined
        if found and not repeats and _are_joined(text, found[-1], mention):
            joined.add(mention.option)
            last = found.pop()
            option = mention.option if len(joined) == 1 else None
            unmistakable = last.unmistakable or mention.unmistakable
            found.append(last._replace(option=option, end=mention.end, unmistakable=unmistakable))
        else:
            joined = {mention.option}
            found.append(mention)
    return found


def _are_joined(text: str, first: Mention, second: Mention) -> bool:
    """Whether only a comma, a bracket or a word such as "or" lies between the two."""
    joint = wording.JOINS.fullmatch(text, first.end, second.start)
    if not joint or joint[0].strip(" *") != "," or first.option is None:
        return bool(joint)
    # In "Not joy, sadness", the second corrects the first.
    is_denied = wording.CORRECTS.search(text, max(0, first.start - 8), first.start)
    return not (is_denied and wording.ENDS_SENTENCE.match(text, second.end))
