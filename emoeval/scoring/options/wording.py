"""The words around an option that say whether it is chosen, in the languages of our packs.

The patterns read `markup.plain` text. Those for what leads up to an option end in \\Z.
"""

import re


def _any(spaced: str, unspaced: str = "") -> str:
    """Any of these whole words, or of these Chinese ones. Each is a pattern; ~ is a space."""
    words = "|".join(spaced.split()).replace("~", " ")
    return "(?:" + "|".join([rf"(?<![a-z])(?:{words})(?![a-z])", *unspaced.split()]) + ")"


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_OPTION = _any("options? choices? letter answer opción buchstabe विकल्प الخيار", "选项 選項")
_ANSWER = _any(
    "answer label verdict classification prediction choice conclusion decision boxed"
    " antwort lösung respuesta odpowiedź उत्तर जवाब الإجابة الجواب پاسخ መልስ",
    "答案 回答 结论 答 选择",
)
_FEELING = _any("emotions? feeling sentiment gefühl emoción भावना", "情绪 情感")
_BEST = _any(
    "most(?!~(?:recent|people|of|often)) best better closest correct right final"
    " dominant primary richtige? beste[ns]? correcta mejor",
    "最 正确 正確",
)
_IS = _any(
    "is are be was it's ist lautet wäre es sería هي هو है ነው",
    "(?<!不)是 为 為",
)
_SEEMS = _any(
    r"seems? sounds? appears? looks? feels? feeling felt experienc\w+ express\w* convey\w*"
    r" indicat\w+ suggests? shows? showing reflects? towards? full~of \w+'s I'm am say"
    r" (?:as|to|with)(?<!such~as) (?:emotions?|feelings?|sense|tone|state|"
    "description|interpretation|concept|characteristic|indicative|signs?)~of"
    " klingt wirkt fühl\\w+(?:~sich|~mich)? está parece suena siente siento sentiría",
    "感到 感觉 觉得 表现出 听起来 看起来 很 有",
)
_CHOOSES = _any(
    "(?:choose|pick|select|go~with|going~with|opt~for) wähle elijo",
    "选择? 選擇?",
)
# Words that may stand between a verb and its option, and change nothing.
_FILLER = _any(
    "a an the that one of to very quite rather really clearly definitely likely probably most"
    " mostly mainly deeply extremely somewhat indeed therefore predominantly primarily strong"
    " also more provided scenario sehr die muy la",
    "非常 十分 很 有些 有点",
)
_AND_OR = _any("or and nor maybe perhaps possibly oder und o y या أو", "或者? 和 还是 与")
_GAP = rf"(?:[\s*:=,-]|{_FILLER}|{_OPTION})*+\Z"

# Between two mentions that are said in one breath.
JOINS = _pattern(rf"(?:[ *,/|&]|{_AND_OR}|{_OPTION}){{1,24}}")
# What shows that "a" or "A" is a letter, though a word follows it.
BEFORE_LETTER = _pattern(r"\b(?:options?|choices?|letter|answer is) +\Z")
AFTER_LETTER = _pattern(" " + _any("because since as is would seems fits and or"))
# What makes a letter the name of something else.
LETTERED_THING = _pattern(
    _any("speaker person character friend student team group plan type grade vitamin") + r" \Z"
)

# What leads up to an option, from the firmest to the loosest.
_HEADING = r"(?:[ *]label)?[ *]*+[:=*]"
_THE_OPTION = r"(?<!s)option(?!s|[ *]++[a-z]\b)"  # but "option B is joy" only says what B is
ANNOUNCES = _pattern(
    rf"(?P<cue>(?:{_ANSWER}|{_FEELING}){_HEADING}|{_CHOOSES}|best (?:\w+ )?(?:as|by|with)"
    rf"|(?:{_ANSWER}|{_BEST}|{_THE_OPTION})[^.;!?\n]*?(?:{_IS}|:)){_GAP}"
)
STATES = _pattern(rf"(?:{_IS}|{_SEEMS}|but|:|\A)(?:[ *]++(?:\w+ ){{1,2}}(?:or|and) )?{_GAP}")
STARTS_SENTENCE = _pattern(rf"(?:[\s*•+-]|\d\d?[.*]|{_OPTION})*+\Z")
CONCLUDES = _pattern(
    _any(
        "so thus therefore hence overall in~conclusion finally also(?=~ist) daher por~lo~tanto",
        "因此 所以 综上 总之",
    )
)

# What turns an option down, or only supposes it.
CLAUSE_BREAK = _pattern(
    rf"[,;](?! such as)|{_any('but however so aber sondern pero sino', '但 而是')}"
)
NEGATES = _pattern(
    _any(
        r"not no non never neither nor cannot \w+n't hardly than whether if unless unsure unclear"
        r" hard~to difficult~to unlikely doubt far~from without less least little lacks? absence"
        r" opposite unlike instead~of rules?~out ruling~out eliminat\w+ exclud\w+ except"
        r" nobody pretend\w* (?:wants?|wanted|wishes|used|tries|trying)~to~(?:be|feel|seem)"
        " incorrect wrong although while nicht kein\\w* ni नहीं لا ليس ليست",
        "不 没有? 沒有? 并非 非(?!常) 无法 排除 如果 是否 虽然 错误",
    )
)
SUPPOSES = _pattern(_any("if"))
HEDGES = _pattern(
    _any(r"may might could can step~\d")
    + rf"|{_any('possibly perhaps maybe potentially')}.{{,40}}\Z"
)
# What makes "answer" or "emotion" something other than the answer.
SIDE_ANSWER = _pattern(
    _any(
        "secondary second next alternative other another possible surface apparent word"
        " initial tempting",
        "其他 另一个",
    )
    + r"[ *-]?\Z"
)

# What follows an option.
DENIED = _pattern(
    r"[ *,]*+(?:[:=?-][ *]*+(?:(?:no|false)[ *]*+(?:[.,;!\n]|\Z)|\d++(?:\.\d++)?+ ?(?:%|[,*\n]|\Z))"
    rf"|[:-]?[ *]*+(?:{_any('is are does do would seems? can(?:~be)? ist es')} )?"
    "(?:also |clearly )?"
    + _any(
        r"(?<=[a-z]~)(?:not|less|too|nicht) (?-i:is|are|does|do|would)n't"
        " or~not incorrect wrong unlikely inappropriate ruled~out falsch incorrecta नहीं",
        "是?不(?:正确|对|合适|太|符合) 是?错误",
    )
    + ")"
)
PRAISED = _pattern(
    rf"[ *,.]*+(?:(?:{_IS}|"
    + _any("seems? appears? would to fits matches aligns the my likely one option term that which")
    + rf")[ *]*+)++(?:{_BEST}(?! (?:associated|often|common))|answer)(?![^.]{{,40}}(?:\bbut\b|但))"
    r"|[ *]*+best\b"
)
ENDS_SENTENCE = _pattern(rf"[ *]*+(?:{_IS}[ *]*+)?(?:[.!\n]|\Z)")
PAUSES = _pattern(r"[ *]*+[.,:;!\n-]| ?\*")
# A name that runs on into another word is about something else, as in "a surprise party".
ENDS_PHRASE = _pattern(
    r"[ *]*+(?:[^a-z ]|\Z|"
    + _any(
        "because since as about at by in on for from with over towards? that when after due"
        " given based and or but rather than here now weil porque"
        " emotions? feelings? tone voice mood state expression face person one remark comment"
    )
    + ")"
)
# A later answer that names no option, such as "Answer: cannot tell".
TAKES_BACK = _pattern(rf"[.\n][ *]*+(?:final )?{_ANSWER}[ *]*+:[\s*]*+\w[^\n]{{,40}}+\s*+\Z")
# Arabic, Devanagari and Ethiopic, where a verb may follow its object or be left out.
NEEDS_NO_VERB = _pattern(r"[\u0600-\u06ff\u0900-\u097f\u1200-\u137f]")

# Where a reply may list several options.
OPENS_ANSWER = _pattern(
    rf"(?:^|[.*] ?)[ *]*+(?:final )?(?:{_ANSWER}|{_FEELING}|labels|answers|feelings)"
    r"(?: present| shown)?[ *]*+[:=]|\n[ *]*+(?:final )?(?:answers?|labels|emotions)[ *]*+[:=]"
)
NONE_APPLIES = _pattern(
    r"[\s*]*+(?:(?:none(?: of (?:these|them|the \w+))?|no (?:emotion|label)s?)(?: \w+)?"
    r"[ *]*+(?:[.\n]|\Z)|(?<=\*\*)\Z)"
)
_ALSO = _any("also plus as~well~as some with to~a~lesser~(?:extent|degree)")
LISTS = _pattern(rf"(?:[ *,;/|&+]|{_AND_OR}|{_ALSO}){{1,24}}")
EITHER = _pattern(_any("or maybe perhaps possibly oder o", "或 还是"))
# An entry in a list, beside others that may be no option; or one that opens a line.
BEFORE_ENTRY = _pattern(
    r"(?:\A|[:\n])(?:[\s*•+-]|\d\d?[.*])*+(?:\w++(?: \w++)?[ *]*+,[ *]*+)*+(?:and )?\Z"
    rf"|(?:{_IS}|{_SEEMS}) (?:both|\w++ and)[ *]++\Z|{_any('mix mixture blend combination')} of \Z"
)
AFTER_ENTRY = _pattern(r"[ *]*+(?:[,.;:!\n-]|and\b|\Z)| ?\*")
AFFIRMED = _pattern(
    r"[ *]*+(?:[✅✓✔]|[:=|][ *]*+(?:yes|true|present|1(?:\.0)?|0\.[5-9]\d*+)[ *]*+"
    r"(?:[.,;|\n-](?!\d)|\Z))"
)
ABSENT = _pattern(r"[ *]*+(?:[❌✗✘]|(?:[:=|-]|is|are)[ *]*+(?:absent|no\b|not\b|none\b|missing))")
# What settles an entry from before it: a box, which is `*x*` or `* *` in plain text, or a phrase.
TICKED = _pattern(r"(?:\*x\*|[✅✓✔☑]|not only|but also)[ *]*+\Z")
UNTICKED = _pattern(r"(?:(?:\A|[-\n]) ?\* \* |[❌✗✘☐] ?)\**+\Z")
# A sentence's end, or a new line that is no entry of a list.
ENDS_LIST = _pattern(r"(?<!\n\d)[.!?] |\n(?![ *]*+(?:[•+-]|\d\d?[.*])|[ *]*+\w++[ *]*+(?:\n|\Z))")
ABSENT_HEADING = _pattern(
    r"(?:absent|missing|rejected|excluded|ruled out|\b(?:not|no)\b[\w ]{,24}+)[ *]*+:"
    r"(?:[^:\n]*+|(?:\n[ *]*+(?:[•+-][^\n]*+)?)++)\Z"
)
