"""The forms of each common feeling's name, so that "sad" can choose the option "sadness"."""

# One feeling a line: its nouns and adjectives, and for the commonest those of our packs' languages.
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
FORMS = {form: line.split() for line in _LINES for form in line.split()}
