"""Options that are a corpus's codes, such as `neu` or `N`."""

import pytest

from emoeval.kinds import Pack
from emoeval.kinds.choice.item import ChoiceItem, Part
from emoeval.kinds.item import PromptSettings
from emoeval.records import Option

LETTERS = list("ACDFHN")
NAMED_LETTERS = [Option(label=x, aliases=(x[0].upper(),)) for x in ("angry", "happy", "contempt")]


def pack_of(options):
    label = getattr(options[0], "label", options[0])
    item = ChoiceItem(id="1", text="Hi", parts=(Part.of(options, label),))
    return Pack(name="codes", metric="accuracy", items=(item,))


@pytest.mark.parametrize(
    ("options", "reply", "expected"),
    [
        (["ang", "hap", "neu", "sad"], "angry", "ang"),
        (["ang", "hap", "neu", "sad"], "The speaker sounds happy.", "hap"),
        (["anger", "joy", "neutral"], "neu", "neutral"),
        (["anger", "joy", "neutral"], "HAP\n", "joy"),
        (["anger", "joy", "neutral"], "exc", None),
        (["anger", "joy", "neutral"], "Das ist neu.", None),
        (LETTERS, "C", "C"),
        (LETTERS, "Answer: D", "D"),
        (LETTERS, "(H)", "H"),
        (LETTERS, "B", None),
        (LETTERS, "The answer is E.", None),
        (NAMED_LETTERS, "H", "happy"),
        (NAMED_LETTERS, "A happy voice.", "happy"),
        (NAMED_LETTERS, "B", None),
    ],
)
def test_a_code_and_its_word_name_one_option(options, reply, expected):
    pack = pack_of(options)
    assert (pack.score_reply(pack.items[0], reply).parsed or {}).get("answer") == expected


def test_options_that_are_letters_get_no_letters():
    pack = pack_of(LETTERS)
    assert "\n\nA\nC\nD\nF\nH\nN\n\n" in pack.items[0].ask(pack, PromptSettings())
    assert pack.items[0].valid_lines(pack, PromptSettings()) == [dict.fromkeys(LETTERS, ())]
