"""Each kind of reply that a person reads at a glance, and each that they would not."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emoeval.kinds.choice.item import ChoiceItem
from emoeval.records import Answer, Turn
from tests.examples import choice_item, pack_of, part, rated_item

NOUNS = choice_item(reference="sadness", options=("anger", "joy", "sadness", "surprise"))
ADVICE = ("A walk in the park.", "Tell her to cheer up.", "Ask, “Do you want to talk?”", "Leave.")
SENTENCES = choice_item(reference=ADVICE[2], options=ADVICE)


def read(reply, item=NOUNS):
    found = pack_of(item).score(item, Answer(item=item.id, reply=reply), "tolerant")
    return found["first"].problem or found["first"].parsed["answer"]


SET_OFF = [
    *("（C）", "C。", "Ｃ", "【C】", "「C」", "[C]", "[[C]]", "{C}", "<C>", "`C`", "__C__", "«C»"),
    *("$C$", "$$\\boxed{\\text{C}}$$", "\\( \\text{C} \\)", "\\[\n\\mathbf{(C)}\n\\]"),
    *("<b>C</b>", "<final_answer>C</final_answer>", "<result>\nsadness\n</result>"),
    *("<X> C </X>", "<|begin_of_box|>C<|end_of_box|>", "[ANSWER]C[/ANSWER]", "<Sadness>"),
    *('<choice type="letter">c</choice>', "**C. Sadness**", "sadness (C)", "C - sad", "c)"),
]
ANNOUNCED = [
    *(
        "答案：C",
        "答案是C。",
        "答案是 (C) 悲伤",
        "我选C",
        "正确选项为C，因为她在哭。",
        "选项C最合适。",
    ),
    *("Die Antwort ist C.", "Antwort: C", "La respuesta correcta es la C.", "उत्तर: C"),
    *("الإجابة: C", "الإجابة هي C", "መልስ፦ C", "Odpowiedź: C", "پاسخ: C", "Jawaban: C"),
    "She sounds low. This aligns with option (C) sadness.",
    "She sounds low, and (C) is the best fit.",
    "She sounds low, so C fits best.",
    "## Final answer\n\nC",
    "**Final Answer**\nC, since she cries.",
    "I'd go with C here. Joy is too strong.",
    "It is not joy. I would say sadness.",
    "I can't listen to audio files, but from the words my best guess is (C).",
    "(A) is wrong, and (B) does not fit. That leaves (C).",
    "Option A is too harsh. Option B is too bright. So the answer must be option C.",
    "A. anger: no shouting.\nB. joy: no.\nC. sadness: she cries.\nD. surprise: no.\n\nC",
    "The best answer is (C).\n\n- (A) needs shouting.\n- (B) needs a smile.\n- (D) needs news.",
    "**C. sadness**\n\nWhy not the others:\n\n**A. anger**: no shouting.\n**B. joy**: no smile.",
    "The answer is C. A second choice would be B.",
    "Answer: C\nExplanation: B is the most tempting, but she cries.",
    "Answer: C\nExplanation: if she had laughed, the answer would be B.",
    "Answer: C\nExplanation: her most recent feeling was joy.",
    "The answer is not B but C.",
    "At first I thought the answer is B. Wait, she is crying, so the answer is C.",
    '{"reasoning": "It is not joy, and the tone is far from anger.", "answer": "C"}',
    '{"answer": "C", "reasoning": "Some would say that she sounds angry."}',
    "Between anger and sadness, sadness fits better.",
    "It is more sadness than anger.",
]
IN_WORDS = [
    *("sad", "Sad.", "She sounds very sad about the surprise party.", "She is feeling sad."),
    *(
        "她很悲伤。",
        "她感到难过，而不是生气。",
        "Sie ist traurig.",
        "Ella está triste.",
        "वह उदास है।",
    ),
    "أشعر بالحزن",
    "The tone suggests a feeling of sadness or regret, rather than anger or joy.",
    "The speaker's emotion is sadness. There is no joy in it.",
    "The emotion conveyed is **sadness**.",
    "Her voice is full of sadness.",
]
AFTER_REASONING = [
    "<Reasoning>The answer is B.</Reasoning><Conclusion>{}</Conclusion>",
    "<Reasoning>The answer is B.\n<Conclusion>{}</Conclusion>",
    "analysisThe answer is B. Relieved: 1. No.assistantfinal{}",
    "<|channel|>analysis<|message|>B. Relieved: 1<|end|><|start|>assistant<|channel|>final"
    "<|message|>{}<|return|>",
    *("[THINK]B. Relieved: 1[/THINK]{}", "◁think▷B. Relieved: 1◁/think▷{}"),
    *("<thought>B. Relieved: 1</thought>{}", "<seed:think>B. Relieved: 1</seed:think>{}"),
]
ENDINGS = [
    *("<|im_end|>", "<|eot_id|>", "</s>", "<end_of_turn>", "<|endoftext|>", "<|end|>", "[/INST]"),
    *("<｜end▁of▁sentence｜>", "\nHuman: And her brother?", "\n### User:", "Human: More"),
]


@pytest.mark.parametrize("lead", ["", "Answer: ", "She seems to have had bad news.\n\n"])
@pytest.mark.parametrize("answer", SET_OFF)
def test_any_markup_may_set_an_answer_off(lead, answer):
    assert read(lead + answer) == "sadness"


@pytest.mark.parametrize("reply", ANNOUNCED + IN_WORDS)
def test_an_answer_is_read_however_it_is_put(reply):
    assert read(reply) == "sadness"


@pytest.mark.parametrize(
    "reply",
    [
        "She sounds frustrated; there is little joy in her voice.",
        "She is annoyed about the surprise party.",
        "It is a surprise party.",
        "She sounds tired, with a hint of sadness.",
        "She is frustrated by his anger.",
        "She hides her joy.",
        "The answer is (B) is incorrect, since nobody shouts.",
        "The answer is not (B).",
        "I don't think the answer is B.",
        "The least likely answer is B.",
        "Option B can be ruled out.",
        "(B) is wrong.",
        "(B) joy does not fit.",
        "Is it (B)?",
        "It could be (B) or (C).",
        "Option B fits her words. Option C fits her voice.",
        "She is angry. She is also sad.",
        "She is sad, and he is angry.",
        "The options are:\nA. anger\nB. joy",
        "答案不是B。",
        "B不正确。",
        "她不开心。",
        "Sie ist nicht traurig.",
        "वह उदास नहीं है।",
        "N/A",
        "She needs a plan B and some vitamin D.",
        "Speaker A sounds tired.",
        "I would be happy to help.",
        "Step 1: the surface is calm.\nStep 2: this might be a",
        "It\nHuman: The answer is B.",
    ],
)
def test_a_reply_that_chooses_nothing_is_never_guessed_at(reply):
    assert read(reply) == "unreadable"


@pytest.mark.parametrize(
    "reply",
    [
        "I can't listen to audio files.",
        "I'm sorry, but I cannot directly hear the clip. I'd be happy to help with text.",
        "I don't have the ability to watch videos.",
        "对不起，我无法收听音频。",
    ],
)
def test_a_model_that_says_it_cannot_has_refused(reply):
    assert read(reply) == "refused"


@pytest.mark.parametrize(
    "reply",
    [
        "She needs an ear, more than a walk in the park. **(C) Ask, “Do you want to talk?”**",
        'Telling her to cheer up is unkind. I would do this: **C. Ask, "Do you want to talk?"**',
        "ask, do you want to talk",
        "(c) Ask whether she wants to talk. Would she?",
    ],
)
def test_an_option_may_be_a_whole_sentence(reply):
    assert read(reply, SENTENCES) == ADVICE[2]


@pytest.mark.parametrize(("reply", "chosen"), [("A. B", "B"), ("(C) A", "A"), ("Answer: C", "C")])
def test_an_option_that_is_itself_a_letter_outranks_that_letter(reply, chosen):
    assert read(reply, choice_item(reference="B", options=("B", "C", "A"))) == chosen


@pytest.mark.parametrize(
    ("options", "reply", "chosen"),
    [
        (("joyful", "afraid"), "Fear.", "afraid"),
        (("Joy & Pride", "Joy & Guilt", "Joy"), "Answer: joy and guilt", "Joy & Guilt"),
        (("joy", "happiness"), "Happiness.", "happiness"),
        (("joy", "happiness"), "She is joyful or happy.", "unreadable"),
        (("-1", "0", "1"), "Answer: -1", "-1"),
        (("yes", "no"), "No, she means it.", "no"),
        (("yes", "no"), "Yes. There is no doubt.", "yes"),
        (("🙂", "🙁"), "I choose 🙁", "🙁"),
    ],
)
def test_an_option_is_known_by_any_form_that_fits_it_alone(options, reply, chosen):
    assert read(reply, choice_item(reference=options[0], options=options)) == chosen


@pytest.mark.parametrize(
    "form", AFTER_REASONING + [f"{{}}{end}\nAnswer: B\nRelieved: 1" for end in ENDINGS]
)
def test_reasoning_and_what_follows_the_turn_are_no_part_of_the_answer(form):
    assert read(form.format("C")) == "sadness"
    item = rated_item()
    right = "\n".join(f"{rating.label}: {rating.reference:g}" for rating in item.ratings)
    answer = Answer(item=item.id, reply=form.format(right))
    assert pack_of(item).score(item, answer, "tolerant")["first"].score == 100


@pytest.mark.parametrize("opening", ["analysisThe", "[THINK]The", "<|channel|>analysis The"])
def test_reasoning_that_never_ends_is_truncated(opening):
    assert read(f"{opening} answer is B.") == "truncated"


def test_a_quoted_speaker_of_the_item_does_not_end_the_turn():
    item = NOUNS.model_copy(update={"turns": (Turn(speaker="User", text="Oh."),)})
    assert read("The last line:\nUser: Oh.\nAnswer: C", item) == "sadness"


@pytest.mark.parametrize(
    "reply",
    [
        "<emotion>sadness</emotion><intent>A</intent>",
        "Emotion：（C）\nIntent：ask",
        "**Emotion:** C, **Intent:** A",
        "Surface emotion: calm. Emotion: sad. Intent: ask. Other intent: warn",
    ],
)
def test_each_part_is_read_by_the_same_rules(reply):
    item = ChoiceItem(id="1", parts=[part(name="emotion"), part("ask", ("ask", "warn"), "intent")])
    answer = Answer(item="1", reply=reply)
    assert pack_of(item).score(item, answer, "tolerant")["first"].score == 100


@given(st.text(max_size=40), st.sampled_from(SET_OFF))
def test_the_span_that_was_read_points_into_the_raw_reply(thought, answer):
    reply = f"<think>{thought}</think>Answer: {answer}"
    found = pack_of(NOUNS).score(NOUNS, Answer(item="1", reply=reply), "tolerant")
    [(start, end)] = found["first"].spans
    assert reply[start:end].lower().strip("() ")[:1] in "cｃs"
    assert start >= len(reply) - len(answer)


@pytest.mark.parametrize(
    ("reply", "wanted"),
    [
        ("Answer: C\n\nOption B is joy, which is wrong.", "sadness"),
        ("Answer: C\n\nOption A is anger, and she does not shout.", "sadness"),
        ("sadness\n\nNote: option B is joy.", "sadness"),
        ("Nobody is angry.", "unreadable"),
        ("She pretends to be happy.", "unreadable"),
        ("She used to be happy.", "unreadable"),
    ],
)
def test_an_option_that_is_only_explained_or_supposed_is_not_chosen(reply, wanted):
    assert read(reply) == wanted
