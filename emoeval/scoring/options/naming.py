"""Match a name to an option, such as "sad" to "sadness", or a classifier's "ang" to "anger"."""

from collections.abc import Mapping, Sequence
from typing import Any

from emoeval.records import Option

# Each line has the words for one feeling. An indented line continues the line above.
_FEELINGS = """
anger angry angered 生气 愤怒 wut wütend ärger enojo enojado enojada ira
    غضب الغضب بالغضب غاضب गुस्सा क्रोध ቁጣ
fear fearful afraid scared frightened 害怕 恐惧 angst furcht ängstlich miedo
    خوف الخوف بالخوف خائف डर भय ፍርሀት
sadness sad saddened 伤心 悲伤 难过 traurigkeit traurig tristeza triste
    حزن الحزن بالحزن حزين उदासी उदास दुख दुःख दुखी ሀዘን
joy joyful joyous happiness happy 开心 快乐 高兴 喜悦 freude glücklich alegría alegre feliz
    فرح الفرح بالفرح سعيد खुशी खुश ደስታ
disgust disgusted 厌恶 反感 ekel angeekelt asco اشمئزاز घृणा
surprise surprised 惊讶 überraschung überrascht sorpresa sorprendido sorprendida आश्चर्य
guilt guilty 愧疚 内疚 schuld schuldig culpa culpable ذنب الذنب بالذنب अपराधबोध
neutral neutrality 中性 中立 محايد तटस्थ
shame ashamed 羞愧 scham vergüenza शर्म
pride proud 自豪 stolz orgullo
embarrassment embarrassed 尴尬
disappointment disappointed 失望
gratitude grateful gratefulness thankful 感激
jealousy jealous 嫉妒
nervousness nervous 紧张
excitement excited 激动 兴奋
anxiety anxious 焦虑
calm calmness 平静
admiration admiring
amusement amused
annoyance annoyed
awe awed
boredom bored
compassion compassionate
confidence confident
confusion confused
contempt contemptuous
contentment content contented
curiosity curious
delight delighted
depression depressed
despair despairing
disapproval disapproving
distress distressed
empathy empathetic
enthusiasm enthusiastic
envy envious
frustration frustrated
grief grieving
hope hopeful
hopelessness hopeless
horror horrified
indifference indifferent
interest interested
irritation irritated
loneliness lonely
love loving
nostalgia nostalgic
optimism optimistic
panic panicked
pessimism pessimistic
regret regretful
relief relieved
remorse remorseful
resentment resentful
satisfaction satisfied
shock shocked
stress stressed
suspicion suspicious
sympathy sympathetic
terror terrified
trust trusting
worry worried
"""

_LINES = _FEELINGS.replace("\n ", " ").splitlines()
# For each of those words, all the words for the same feeling.
FORMS = {form: line.split() for line in _LINES for form in line.split()}
_SHORTEST_ABBREVIATION = 3  # as in IEMOCAP's "ang" and "hap"
# Speech corpora shorten these to codes. Codes stay out of FORMS, as some are ordinary words.
_CODED = "angry disgust excited fear frustrated happy negative neutral other positive surprise"
CODES = {word[:_SHORTEST_ABBREVIATION]: word for word in _CODED.split()}


def forms_of(name: str) -> list[str]:
    """The words for the feeling that a name or a code, in lower case, stands for."""
    word = CODES.get(name, name)
    return FORMS.get(word, [word])


def _folded(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split())


def option_named(name: str, options: Sequence[Option]) -> str | None:
    """The option that a name fits: by label, alias, form of a feeling, or abbreviation."""
    name = _folded(name)
    given = {each.label: [*map(_folded, (each.label, *each.aliases))] for each in options}
    forms = {
        label: [form for each in names for form in forms_of(each)] for label, names in given.items()
    }
    is_short = len(name) == _SHORTEST_ABBREVIATION
    # The closest kind of match decides. If that fits several options, the name is ambiguous.
    for fitting in (
        [label for label, names in given.items() if name == names[0]],
        [label for label, names in given.items() if name in names],
        [label for label, names in forms.items() if name in names],
        [label for label, names in given.items() if is_short and _begins(name, names)],
        [label for label, names in forms.items() if is_short and _begins(name, names)],
    ):
        if fitting:
            return fitting[0] if len(fitting) == 1 else None
    # Some classifiers name a class in two languages, as in "生气/angry".
    halves = name.split("/", 1) if name.count("/") == 1 else []
    meant = {option_named(half, options) for half in halves} - {None}
    return meant.pop() if len(meant) == 1 else None


def _begins(start: str, names: Sequence[str]) -> bool:
    return any(name.startswith(start) and " " not in name for name in names)


def by_option(probabilities: Mapping[str, float], options: Sequence[Option]) -> dict[str, float]:
    """The probabilities keyed by option label. A class that fits no option keeps its name."""
    found: dict[str, float] = {}
    labels = {option.label for option in options}
    for name, probability in probabilities.items():
        if not 0 <= probability <= 1 + 1e-6:
            raise ValueError(f"the probability of {name} is {probability:g}, not from 0 to 1")
        label = name if name in labels else option_named(name, options) or name
        found[label] = min(found.get(label, 0) + probability, 1)
    if labels.isdisjoint(found):
        offered = ", ".join(option.label for option in options)
        raise ValueError(f"none of {', '.join(found)} is one of the options {offered}")
    return found


def class_scores(returned: Any) -> dict[str, Any] | None:
    """Each class's score in what a classifier returns for one input. None for any other value.

    A transformers pipeline gives a `label` and a `score` for each of its likeliest classes.
    Zero-shot pipelines and emotion2vec give `labels` and `scores`. Either may be inside a list.
    """
    while isinstance(returned, list) and len(returned) == 1:
        returned = returned[0]
    if isinstance(returned, dict) and {"labels", "scores"} <= returned.keys():
        if len(returned["labels"]) != len(returned["scores"]):
            raise ValueError("it does not have one score for each of its labels")
        return dict(zip(map(str, returned["labels"]), returned["scores"], strict=True))
    classes = returned if isinstance(returned, list) else [returned]
    if classes and all(isinstance(x, dict) and {"label", "score"} <= x.keys() for x in classes):
        return {str(each["label"]): each["score"] for each in classes}
    return None
