"""Regular expressions for the words around an option, which tell whether a reply chooses it.

They cover the languages of the public packs. All of them read text that `unify_markup` has
normalised, in which each bracket, quotation mark and tag has become `*`. A pattern that ends in
\\Z is searched in the text before the option. Most others are matched on the text after it.
"""

import re

MARK = "*"

_CHARACTERS = str.maketrans(
    {chr(wide): chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}  # full-width forms
    | dict(zip("。।።、،፣؛؟፦’–—−\t\r\xa0\u3000", "...,,,;?:'---    ", strict=True))
    | {"$": " "}
    | dict.fromkeys('_`#~\\"“”„‘«»()[]{}<>（）［］｛｝＜＞＂＊【】〔〕「」『』《》〈〉⟨⟩', MARK)
)
_TAG = re.compile(r"<(/?) ?([\w:-]{1,40}+)( [\w-]++=[^<>\n]{,80}+| \2)?+ ?>")
_STYLE_TAGS = {"em", "strong", "span", "mark", "code", "div"}
# A model's special token, a LaTeX command other than a box, or a quotation mark written as '.
_OTHER_MARKUP = re.compile(
    r"<[|｜][^<>\n]{1,40}>|\\(?!boxed)[a-z]++(?=\{)|(?<![^\W_])['’]|['’](?![^\W_])"
)
# An aside between a letter and its verb: "Point A, which is on the left, is closer".
_ASIDE = re.compile(r"(?<= [A-Z]), which [^,.\n]{1,120}+,(?= is )")


def unify_markup(text: str) -> str:
    """The text at the same length, with ASCII punctuation and `MARK` in place of markup."""
    closed = {name for slash, name, _ in _TAG.findall(text) if slash}

    def untagged(tag: re.Match[str]) -> str:
        slash, name, attributes = tag.groups()
        if slash or attributes or (closed and len(name) == 1) or name in _STYLE_TAGS:
            return MARK * len(tag[0])
        # A tag that is never closed may be the answer itself, as in <sad>.
        return f"{MARK}{name}:".ljust(len(tag[0])) if name in closed else tag[0]

    text = _OTHER_MARKUP.sub(lambda found: MARK * len(found[0]), _TAG.sub(untagged, text))
    text = _ASIDE.sub(lambda aside: " " * len(aside[0]), text)
    # Brackets make a letter a label, as in (C). Those of a formula do not, as in \(C\).
    return text.replace("\\(", "  ").replace("\\)", "  ").translate(_CHARACTERS)


def _any(spaced: str, unspaced: str = "") -> str:
    """A pattern for any whole word in `spaced`, or any Chinese word in `unspaced`. ~ is a space."""
    words = "|".join(spaced.split()).replace("~", " ")
    return "(?:" + "|".join([rf"(?<![a-z])(?:{words})(?![a-z])", *unspaced.split()]) + ")"


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


# Lists of words, from which the patterns below are built.
_OPTION = _any(
    "options? choices? letter answer caption sentence opción buchstabe विकल्प الخيار", "选项 選項"
)
_ANSWER = _any(
    "answer label verdict classification prediction conclusion decision boxed"
    " antwort lösung respuesta odpowiedź उत्तर जवाब الإجابة الجواب پاسخ መልስ",
    "答案 回答 结论 答",
)
_FEELING = _any("emotions? feeling sentiment gefühl emoción भावना", "情绪 情感")
_BEST = _any(
    "most(?!~(?:recent|people|of|often|common)) best better closest correct right(?!~angle)"
    " final(?=~(?:emotion|feeling|option)) dominant primary richtige? beste[ns]? correcta mejor",
    "最(?![后初近]) 正确(?:答案)? 正確",
)
_IS = _any(
    "is are be was it's ist lautet wäre es sería هي هو है ነው",
    "(?<!不)是 (?<![因认行])为 為",
)
_APPEARS = _any("seems? sounds? appears? looks? feels?", "感到 感觉 觉得 听起来 看起来")
_SEEMS = _any(
    r"feeling felt experienc\w+ express\w* convey\w* should"
    r" indicat\w+ suggests? shows? showing reflects? towards? full~of \w+'s I'm am say"
    r" (?:as|to|with)(?<!such~as) (?:emotions?|feelings?|sense|tone|state|"
    "description|interpretation|concept|characteristic|indicative|signs?)~of"
    " klingt wirkt fühl\\w+(?:~sich|~mich)? está parece suena siente siento sentiría",
    "表现出 很 有 应该",
)
_PICKS = _any("choose pick select (?:go|going)~with opt~for wähle elijo", "选(?!项)择? 選(?!項)擇?")
# Words that may stand between a verb and its option, and change nothing.
_FILLER = _any(
    "a an the that one of to very quite rather really clearly definitely likely probably most"
    " mostly mainly deeply extremely somewhat indeed therefore predominantly primarily strong"
    " also more provided scenario sehr die muy la",
    "非常 十分 很 有些 有点",
)
_THEREFORE = _any(
    "so thus therefore hence overall in~conclusion in~summary also(?=~ist) daher por~lo~tanto",
    "因此 所以 综上 综合 总之",
)
_AND_OR = _any("or and nor maybe perhaps possibly oder und o y या أو", "或者? 和 还是 与")
_BUT = _any("but however yet aber sondern pero sino", "但 而是 然而 不过")
_BECAUSE = _any("because since as while whereas weil porque", "因为")
_NOT = _any(r"not \w+n't cannot never less least unlikely nicht", "不(?!仅)")
_THE_REST = _any("other~(?:option|choice|answer)s? others", "其[他它余]")
_FITS = _any(
    r"fit\w* align\w* match\w* address\w* captur\w* describ\w* explains? reflects? conveys? helps?"
    r" allows? solves? indicat\w+ directly consistent associated good appropriate suitable",
    "符合 合适 合理",
)
_GOOD = _any("good appropriate effective ideal the~answer", "好 有效 合适")
_BAD = _any(
    r"incorrect\w? wrong unlikely(?!~that) inappropriate ruled~out eliminated excluded falsch",
    "错误 排除",
)
_HAN = r"[\u4e00-\u9fff]"  # a Chinese character
_GAP = rf"(?:[\s*:=,>-]|{_FILLER}|{_OPTION})*+\Z"  # what may lie between a verb and its option

# A full stop, but not that of "2.5" or of a list's "1."; or a line's end, but not after a colon.
SENTENCE_BREAK = _pattern(
    r"[.!?](?<!\n\d\.)(?!(?<=\d\.)\d)|\n(?<=[^\s:*]\n)|[ *](?<=[^\s:*].)[ *]*+\n"
)
CLAUSE_BREAK = _pattern(rf"[,;](?! such as)|{_BUT}|{_any('so therefore thus', '所以 因此')}")
# The text between two mentions that belong together, as in "B or C".
JOINS = _pattern(rf"(?:[ *,/|&]|{_AND_OR}|{_OPTION}){{1,24}}")

# What shows that a lone character is an option's letter, and what shows that it is not.
NAMES_OPTION = _pattern(rf"(?!answer){_OPTION}[ *]*+\Z")  # "option C"
ENDS_ON_LETTER = _pattern(r"\b(?:(?:option|choice|letter)s? +\w|answer is (?-i:A))\Z")
AFTER_LETTER = _pattern(" ++" + _any("because since as is would seems fits and or"))  # "A because"
# "speaker B", "e.g" or "4 J"
LETTERED_THING = _pattern(
    _any("speaker person character friend student team group plan type grade vitamin")
    + r" \Z|(?:\b[a-z]\.|N/|\d ?|[°^]|\b[a-z]\*)\Z"
)
IN_FORMULA = _pattern(r"\.[a-z]\.|-[a-z]|\*[a-z\d][*,]|[ *]*+[=+^×](?! ?[a-z]{3})")

# The words before an option that choose or state it, from the firmest to the weakest.
_HEADING = rf"(?:{_ANSWER}|{_FEELING})(?:[ *]label)?(?:[ *]*+[:=]|\*)|(?<![^\n])A:(?! *\n)"
# "My choice is" chooses an option, but "Choice B is joy" only says what B is.
_THE_OPTION = r"\b(?:choice|the option)\b(?![ *]++[a-z]\b)|选择"
_NOT_TO = rf"{_NOT}(?: (?:seem|appear|to|\w+ly))* ?(?:应该|可能|会)?"
ANNOUNCES = _pattern(rf"{_ANSWER}|{_HEADING}|故")  # "Answer:", "The verdict"
# "I pick", "The best option is". The group `negated` catches "The answer can't be".
CHOOSES = _pattern(
    rf"(?:{_HEADING}|{_PICKS}|best (?:\w+ )?(?:as|by|with)|\b(?:option|feel|be):"
    rf"|(?:{_ANSWER}|{_BEST}|{_THE_OPTION})[^.;!?\n]*?(?P<negated>{_NOT_TO})?(?:{_IS}|:)){_GAP}"
)
CONCLUDES = _pattern(_THEREFORE)
CORRECTS = _pattern(r"(?:\bnot|不是)[ *]*+\Z")  # the "not" of "not joy, sadness"
# "She is", "He sounds", "a feeling of"
STATES = _pattern(
    rf"(?:{_IS}|{_APPEARS}|{_SEEMS}|{_THEREFORE}|but|maybe|[:→]|\A|(?:\bnot|不是)[ *]*+\w++\**+,)"
    rf"(?:[ *]++(?:\w+ ){{1,2}}(?:or|and) )?{_GAP}"
    # In Arabic, Devanagari and Ethiopic, a verb may follow its object or be left out.
    r"|[\u0600-\u06ff\u0900-\u097f\u1200-\u137f][ *,]*+\Z"
)
# "This fits" or "That leaves", before a letter such as "(C)"
LEADS_TO_LABEL = _pattern(rf"{STATES.pattern}|(?:{_BECAUSE}|{_FITS}|leaves|{_HAN}){_GAP}")
SAYS_OUTRIGHT = _pattern(rf"(?!step)[^:]*(?:would (?:\w+ )*be|{_APPEARS}|say|should|应该){_GAP}")
# Nothing but a bullet, a number or "Option" comes before the mention.
STARTS_SENTENCE = _pattern(rf"(?:[\s*•+-]|\d\d?[.*]|{_OPTION})*+(?:an? )?\Z")

# What turns an option down, only supposes it, or says it of somebody else.
NEGATES = _pattern(
    _any(
        r"not no non never neither nor cannot \w+n't hardly than whether if unless unsure unclear"
        r" hard~to difficult~to unlikely doubt far~from without less least little lacks? absence"
        r" opposite unlike instead~of rul\w+~out eliminat\w+ exclud\w+ except reject\w* discard\w*"
        r" nobody pretend\w* (?:want\w*|wishes|used|tries|trying)~to~(?:be|feel|seem|look|sound)"
        " at~first initially format avoid"
        " incorrect wrong although while one~hand nicht kein\\w* ni नहीं لا ليس ليست",
        "不 没有? 沒有? 并非 非(?!常) 无法 排除 如果 是否 虽然 错误 一方面",
    )
)
SAYS_IS = _pattern(_IS)
ADDS = _pattern(_any("also too additionally", "也 还"))
SUPPOSES = _pattern(_any("if suppose assuming at~first initially", "如果 起初"))
HEDGES = _pattern(
    _any(r"may might could can(?!~(?:be~)?(?:conclud|infer|deduc|say|tell|see)) step~\d")
    + f"|{_any('possibly perhaps maybe potentially', '(?<![最很有])可能 也许 或许')}"
    + r".{,40}\Z"
)
# A word that makes the heading after it a side remark, as in "secondary emotion:".
SIDE_ANSWER = _pattern(
    _any(
        "secondary second next alternative other another possible surface apparent word"
        " initial tempting",
        "其他 另一个",
    )
    + r"[ *-]?\Z"
)
# The lead-in to a list of all the options, as in "Let's weigh each:".
SURVEYS = _pattern(
    _any(
        r"let's let~(?:us|me) each options choices possibilities possible~\w+s",
        "每个 各个?选项 逐一 来看 分析(?:一下|选项) 以下是(?:一些|可能)",
    )
    + rf"(?:(?!{_ANSWER}|{_PICKS}|\b(?:is|be|feel)\b|[是为])[^,:])*+:{STARTS_SENTENCE.pattern}"
)
_RELATIVE = _any(
    "(?:mother|father|mom|mum|dad|parent|brother|sister|son|daughter|friend|partner|colleague"
    "|neighbou?r|teacher|classmate|listener|other)s? wife husband child(?:ren)? boss person",
    "妈妈 爸爸 [父母]亲 父母 哥哥 弟弟 姐姐 妹妹 儿子 女儿 孩子 朋友 同事 同学 老师 老板 丈夫",
)
_WHOSE = r"(?:\b(?:his|her|their|my|your|other|\w+'s) (?:\w+ )?|[他她我的]|the (?=listener))"
_REPORTED = r"(?:thinks|knows|believes|fears|because) (?:that )?(?:s?he|they)|sa(?:ys|id),? \*I"
# "Her brother is", "She thinks that he feels"
SOMEBODY_ELSE = _pattern(
    rf"(?:{_WHOSE}(?P<who>{_RELATIVE})|{_REPORTED}|\belse|别人|对方)"
    rf"(?: \w++){{,2}}? ?(?:{_IS}|{_APPEARS}|am|were|felt|很){_GAP}"
)

# What follows an option.
ASKS = _pattern(r"[^.!?,\n]*+\?")  # the clause ends in a question mark
_AUXILIARY = _any(
    "is are does do would may might can could should be seems? ist es also clearly",
    "可能 可以 显然 似乎 [也并都是项]",
)
_DENIAL = _any(
    r"(?<=[a-z]~)(?:not|less|too|nicht) (?-i:is|are|does|do|would)n't cannot or~not नहीं",
    "不(?:是|正确|对|合适|太|符合|一定)",
)
# "is not", "is wrong", ": no", or a number such as ": 20%"
DENIED = _pattern(
    r"[ *,]*+(?:[:=?-][ *]*+(?:(?:no|false)[ *]*+(?:[.,;!\n]|\Z)|\d++(?:\.\d++)?+ ?(?:%|[,*\n]|\Z))"
    rf"|[:-]?[ *]*+(?:{_AUXILIARY} ?)*+(?:{_DENIAL}|{_BAD}))"
)
# "is the best", "seems the most likely"
PRAISED = _pattern(
    rf"(?:[.!]\*)?[ *,]*+(?:(?:{_IS}|"
    + _any(
        "seems? appears? would to like as fits matches aligns the my likely probably one option"
        " term that which",
        "可能 应该 项",
    )
    + rf")[ *]*+)++(?:{_BEST}(?! (?:associated|often|common))|answer)(?![^.]{{,40}}{_BUT})"
    r"|[ *]*+(?:best\b|最(?:合适|符合|佳)|(?:选?项)?(?:正确|符合题意))"
)
# A judgement further on in the option's line, as in "(c) ask her. This is not the best step."
JUDGES = _pattern(
    rf"(?P<against>{_NOT}(?: be| seem)?(?: the| an?| very| as)? (?:{_BEST}|{_GOOD})|{_IS} ?{_BAD}"
    rf"|不(?:一定)?是{_HAN}{{,6}}?(?:{_BEST}|{_GOOD})|不太?(?:正确|合适|符合))"
    rf"|(?:{_IS}|seems(?: like)?) *+(?:\w+ly +)?(?:the +|{_HAN}{{,12}}?){_BEST}(?![^.,]*之一)"
)
# Signs that such a judgement is of something else: "because", a new sentence, or "the others".
CHANGES_SUBJECT = _pattern(rf"{_BECAUSE}|[.;](?!\*)|{_THE_REST}")
POINTS_BACK = _pattern(_any("this that it which", "这"))
# Several options may each be "correct", but only one is "the" answer or the best.
SINGLES_OUT = _pattern(r"\b(?:the|my|best|most)\b|最|答案")
# "fits the scene", or a sentence that is followed by "The other options…"
FITS = _pattern(
    rf"(?:[.!]\*)?(?:(?!{_NOT})[^.;])*?{_FITS}(?![^.]*{_BUT})"
    rf"|(?:(?!{_NOT})[^.])*+\.\s*+(?:the )?{_THE_REST}"
)
# Another impression that is set against this one: "She seems happy, but she sounds upset".
CONTRASTS = _pattern(
    rf"[^.;]{{,40}}?[.;]? ?{_BUT}[^.]{{,24}}?(?:\b(?:s?he|they) |[他她])(?:\w+ )??"
    rf"(?:{_APPEARS}|is really|is actually)(?! not)"
)
# The mention is at, or near, the end of the reply, of a claim, or of a sentence.
ENDS_REPLY = _pattern(r"(?:[^.!?\n]*+[.!]|\*)[\s*]*+\Z")
ENDS_CLAIM = _pattern(rf"[ *]*+(?:[.:!\n]|\Z|,? ?(?:{_BECAUSE}|given|which))")
ENDS_SENTENCE = _pattern(rf"[ *]*+(?:{_IS}[ *]*+)?(?:[.!\n]|\Z)")
PAUSES = _pattern(r"[ *]*+[.,:;!\n-]|\*\*| \*")  # punctuation follows at once
# A name that runs on into another word is about something else, as in "a surprise party".
ENDS_PHRASE = _pattern(
    r"[ *]*+(?:[^a-z ]|\Z|"
    + _any(
        "because since as about at by in on for from with over towards? that when after due"
        " given based and or but rather than here now it s?he they weil porque"
        " emotions? feelings? tone voice mood state expression face person one remark comment"
    )
    + ")"
)

# What shows whether a reply is finished, and whether it stands by its answer.
FINISHED = _pattern(r"(?:(?<!\n\d)[.!?]|(?<![:*])\*)[ *]*+\Z")
GOES_ON_WITH_BUT = _pattern(rf"[ *]*+[.,][\s*]*+{_BUT}")
RECONSIDERS = _pattern(
    r"(?:\A|[.!?\n]|\bbut )[ *]*+"
    + _any(
        r"wait(?=[,.]|~no|~-) hmm+ hold~on actually, alternatively on~second~thoughts?"
        r" let(?:'s|~me)~(?:re(?!ph|cap)|double|check|verify|think(?!~step)|try|confirm)\w*"
        " (?:or|but)~(?:maybe|perhaps)",
        "等等 等一下 不对 让我再",
    )
)
# A later answer that names no option, such as "Answer: cannot tell".
TAKES_BACK = _pattern(
    rf"[.\n][ *]*+(?:(?:final )?{_ANSWER}[ *]*+:[\s*]*+\w|(?:wait|actually), no(?:ne)?\b)"
    r"[^\n]{,40}+\s*+\Z"
)
NEXT_QUESTION = _pattern(r"\n[ *]*+(?:Q|Question|问题)(?: ?\d++)?[ *]*+:")

# For items where a reply may list several options.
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
# The text before an entry of a list: a bullet, earlier entries, or "a mix of".
BEFORE_ENTRY = _pattern(
    r"(?:\A|[:\n])(?:[\s*•+-]|\d\d?[.*])*+(?:\w++(?: \w++)?[ *]*+,[ *]*+)*+(?:and )?\Z"
    rf"|(?:{_IS}|{_APPEARS}|{_SEEMS}) (?:both|\w++ and)[ *]++\Z"
    rf"|{_any('mix mixture blend combination')} of \Z"
)
AFTER_ENTRY = _pattern(r"[ *]*+(?:[,.;:!\n-]|and\b|\Z)| ?\*")
# "joy: yes", "joy ✓" or "joy: 0.8"
AFFIRMED = _pattern(
    r"[ *]*+(?:[✅✓✔]|[:=|][ *]*+(?:yes|true|present|1(?:\.0)?|0\.[5-9]\d*+)[ *]*+"
    r"(?:[.,;|\n-](?!\d)|\Z))"
)
ABSENT = _pattern(r"[ *]*+(?:[❌✗✘]|(?:[:=|-]|is|are)[ *]*+(?:absent|no\b|not\b|none\b|missing))")
# A tick or a box before an entry. `unify_markup` has turned `[x]` into `*x*`.
TICKED = _pattern(r"(?:\*x\*|[✅✓✔☑]|not only|but also)[ *]*+\Z")
UNTICKED = _pattern(r"(?:(?:\A|[-\n]) ?\* \* |[❌✗✘☐] ?)\**+\Z")
# A sentence's end, or a new line that is no entry of a list.
ENDS_LIST = _pattern(r"(?<!\n\d)[.!?] |\n(?![ *]*+(?:[•+-]|\d\d?[.*])|[ *]*+\w++[ *]*+(?:\n|\Z))")
# A heading such as "Not present:", and any list under it
ABSENT_HEADING = _pattern(
    r"(?:absent|missing|rejected|excluded|ruled out|\b(?:not|no)\b[\w ]{,24}+)[ *]*+:"
    r"(?:[^:\n]*+|(?:\n[ *]*+(?:[•+-][^\n]*+)?)++)\Z"
)
