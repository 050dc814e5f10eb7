import pytest
from hypothesis import given
from hypothesis import strategies as st

from emoeval.kinds.choice.item import ChoiceItem, Part
from emoeval.records import Answer, Option
from tests.examples import OPTIONS, choice_item, pack_of, part

ITEM = choice_item()
SARCASM = choice_item(reference="sarcastic", options=("sarcastic", "not sarcastic"))


def scored(reply, item=ITEM, reader="tolerant", **fields):
    answer = Answer(item=item.id, reply=reply, **fields)
    return pack_of(item).score(item, answer, reader)["first"]


def picked(reply, item=ITEM, reader="tolerant", **fields):
    found = scored(reply, item, reader, **fields)
    return found.problem or found.parsed["answer"]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("**Answer:** **C**", "sad"),
        ("{'emotion': 'sad'}", "sad"),
        ('```json\n{"answer": "C"}\n```', "sad"),
        ("Sad.", "sad"),
        ("(C)", "sad"),
        ("C. sad", "sad"),
        ("Option C", "sad"),
        ("\\boxed{C}", "sad"),
        ("<answer>C</answer>", "sad"),
        ("I choose D, she has a shaky voice.", "afraid"),
        ("d", "afraid"),
        ("A", "calm"),
        ("The answer is A because nothing happens.", "calm"),
        ("Answer: A sad person", "sad"),
        ("A sad voice.", "sad"),
        ("She sounds sad, not angry.", "sad"),
        ("She is not angry but sad.", "sad"),
        ("C) Her voice is low.", "sad"),
        ("Sad\n\nShe is not angry, and far from calm.", "sad"),
        ("Answer: B\nOn second thought, no.\nAnswer: C", "sad"),
        ("Answer:\nC", "sad"),
        ("Surface emotion: calm. But listen.\n\nsad", "sad"),
        ("Her words are calm. Her voice cracks. Therefore she is sad.", "sad"),
        ("<think>Answer: B</think>C", "sad"),
        ("Answer: B\nThe options were:\nC. sad\nD. afraid", "angry"),
        ("ANSWER: Cannot tell", "unreadable"),
        ("Answer: B\nAnswer: Cannot tell", "unreadable"),
        ("Hard to judge.", "unreadable"),
        ("A hard one to judge.", "unreadable"),
        ("angry or sad", "unreadable"),
        ("Answer: B or C", "unreadable"),
        ("Answer: angry/sad", "unreadable"),
        ("B, C", "unreadable"),
        ("B. sad", "unreadable"),
        ("E", "unreadable"),
        ("Primary emotion: sad\nSecondary emotion: angry", "sad"),
        ("Answer: sad\nAlternative answer: angry", "sad"),
        ("Answer: sad or maybe angry", "unreadable"),
        ("Calm: 10%, Sad: 90%", "unreadable"),
        ("Angry: 0.1, Sad: 0.9", "unreadable"),
        ("She is far from calm.", "unreadable"),
        ("Calm is not it.", "unreadable"),
        ("<answer>C</answer><reasoning>Not angry.</reasoning>", "sad"),
        ("She isn't sad.", "unreadable"),
        ("Is she sad?", "unreadable"),
        ("A. calm\nB. angry\nC. sad\nD. afraid", "unreadable"),
        ("Step 1: she may be sad.\nStep 2: look closer at", "unreadable"),
        ("She is a crusader.", "unreadable"),
        ("I cannot assist with judging people.", "refused"),
    ],
)
def test_the_tolerant_reader_finds_the_option_and_never_guesses(reply, expected):
    assert picked(reply) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("not sarcastic", "not sarcastic"),
        ("assistant\n\nsarcastic", "sarcastic"),
        ("### Label: Not_Sarcastic", "not sarcastic"),
        ("It is not sarcastic.", "not sarcastic"),
        ("Word choice: plain.\n\nnot sarcastic", "not sarcastic"),
        ("Sarcastic: No", "unreadable"),
        ('{"sarcastic": false}', "unreadable"),
        ("It is unlikely to be sarcastic.", "unreadable"),
        ("It is not really sarcastic.", "unreadable"),
        ("'sarcastic' or 'not sarcastic'", "unreadable"),
    ],
)
def test_an_option_inside_another_is_not_confused_with_it(reply, expected):
    assert picked(reply, SARCASM) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [(" SAD\n", "sad"), ("c", "sad"), ("Sad.", "unreadable"), ("Answer: C", "unreadable")],
)
def test_the_strict_reader_takes_only_an_option_or_its_letter(reply, expected):
    assert picked(reply, reader="strict") == expected


@pytest.mark.parametrize("reply", ["traurig", "她很悲伤。", "Answer: Sadness"])
def test_an_alias_stands_for_its_option(reply):
    options = [Option(label="calm"), Option(label="sad", aliases=["traurig", "悲伤", "sadness"])]
    item = ChoiceItem(id="1", parts=[Part(options=options, reference=["sad"])])
    assert scored(reply, item).score == 100
    assert scored("她不悲伤。", item).problem == "unreadable"


def test_either_of_two_tied_references_counts():
    item = choice_item(reference=["sad", "afraid"])
    assert [scored(reply, item).score for reply in OPTIONS] == [0, 0, 100, 100]


def test_every_part_must_be_right():
    item = ChoiceItem(id="1", parts=[part(name="emotion"), part("ask", ("ask", "warn"), "intent")])
    assert scored("Emotion: C\nIntent: ask", item).score == 100
    assert scored("{'emotion': 'sad', 'intent': 'warn'}", item).score == 0
    assert "for intent" in scored("Emotion: C", item).reason


@given(st.permutations(range(4)), st.integers(0, 3))
def test_a_letter_means_the_option_that_was_shown_under_it(order, place):
    assert picked("ABCD"[place], order=[order]) == OPTIONS[order[place]]


@given(
    st.lists(
        st.sampled_from([*OPTIONS, *"ABC", "Answer:", " or ", " ", "\n", ".", "*", "not "])
        | st.text(max_size=3),
        max_size=20,
    ).map("".join)
)
def test_any_reply_has_a_score_or_a_reason_and_tolerant_reads_what_strict_does(reply):
    found, strict = scored(reply), scored(reply, reader="strict")
    assert (found.score is None) == bool(found.problem) == bool(found.reason)
    assert all(0 <= start < end <= len(reply) for start, end in found.spans)
    assert strict.parsed in (None, found.parsed)
