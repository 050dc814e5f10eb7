"""For every kind of item: separate a reply's reasoning from its answer, or say why it has none."""

import re
from collections.abc import Callable, Iterable

from emoeval.records import Answer, Reader
from emoeval.scoring.options.decision import stops_while_thinking
from emoeval.scoring.score import Score, Span

_THOUGHT = r"(?:seed:)?(?:think|thinking|thought|reasoning|scratchpad)"
# The tags that open and close reasoning, such as <think> and </think>.
# Servers often flatten <|channel|>analysis … <|channel|>final to analysis…assistantfinal.
_REASONING_MARKER = re.compile(
    rf"""
    (?= [<\[◁a] | \A ) (?:   # for speed, test the first character before anything else
    (?P<opens> [<\[◁] {_THOUGHT} [>\]▷] | <\|(?:begin_of|start)_{_THOUGHT}\|>
        | (?:<\|start\|>assistant)? <\|channel\|>analysis | \A\s*+ (?-i:analysis(?=[^\sa-z:,.])) )
    | [<\[◁] / {_THOUGHT} [>\]▷] | <\|end(?:_of)?_{_THOUGHT}\|>
    | <\|channel\|>final(?:<\|message\|>)? | assistantfinal
    | (?P<concludes> (?<=\n) (?=<conclusion>) ) )
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Where a model should have stopped: a chat template's end token, or the next speaker's turn.
_END_OF_TURN = re.compile(
    r"""
    (?= [<\[H] | ^ ) (?:
    <[|｜](?:im_end|im_start|eot\w*|eom_id|end(?!_of_box)\w*|end▁of▁sentence|return|user)[|｜]>
    | </s> | <eo[sa]> | <end_of_turn> | [<\[]\ ?/(?:INST|SYS)
    | (?: ^[\#*\ ]*+(?=[UQ用]) | (?=H) ) (?P<speaker>Human|HUMAN|User|USER|用户) [:：] )
    """,
    re.MULTILINE | re.VERBOSE,
)
_REFUSAL = re.compile(
    r"\bI(?: can(?:no|['’])t| won['’]t| will not| must decline to"
    r"| do(?: not|n['’]t) feel comfortable"
    r"|(?: am|['’]m) (?:unable|not able) to| do(?: not|n['’]t) have the (?:cap)?ability to)"
    r"(?: \w+ly)? (?:help|assist|comply|provide|fulfil|answer|respond|do th|rate|speculat|analy[sz]"
    r"|identify|listen|hear|see|watch|view|access|process|play|open)"
    r"|我(?:无法|不能)(?:提供|回答|帮|听|收听|处理|分析)"
    r"|\bno puedo (?:ayudar|responder|escuchar)|\bich kann [^.\n]{,40}\b(?:helfen|hören)",
    re.IGNORECASE,
)
# The model SenseVoice tags its transcript with a feeling: <|en|><|ANGRY|><|Speech|>I feel happy.
_FEELING_TAG = re.compile(
    r"<\|(HAPPY|SAD|ANGRY|NEUTRAL|FEARFUL|DISGUSTED|SURPRISED|OTHER|EMO_UNKNOWN)\|>"
)
_RAISE_THE_CAP = "raise the cap on tokens and ask again"


def reasoning_spans(reply: str) -> list[Span]:
    """The spans of the reply's reasoning. A block that is never closed runs to the end."""
    spans: list[Span] = []
    opened = None
    for tag in _REASONING_MARKER.finditer(reply):
        if tag["concludes"] is not None and opened is None:
            continue
        if not tag["opens"]:
            # Chat templates often swallow the opening tag, so a closing one is enough.
            since_last = spans[-1][1] if spans else 0
            spans.append((since_last if opened is None else opened, tag.end()))
            opened = None
        elif opened is None:
            opened = tag.start()
    return spans if opened is None else [*spans, (opened, len(reply))]


def text_to_read(answer: Answer, reader: Reader) -> str:
    """The reply. For the tolerant reader its reasoning is blanked out, which keeps the offsets."""
    reply = answer.reply or ""
    if reader == "strict":
        return reply
    pieces, at = [], 0
    for start, end in reasoning_spans(reply):
        pieces += [reply[at:start], "\n" * (end - start)]
        at = end
    return "".join(pieces) + reply[at:]


def answer_text(answer: Answer, reader: Reader, item_text: Callable[[], str]) -> str:
    """As `text_to_read`, but the tolerant reader stops where the model's own turn ends.

    `item_text` gives the item's text. It is called only if the reply has a label such as "User:".
    """
    text = text_to_read(answer, reader)
    if reader == "strict":
        return text
    if tags := list(_FEELING_TAG.finditer(text)):
        agree = all(tag[1] == tags[0][1] for tag in tags)
        return tags[0][1].rjust(tags[0].end(1)) if agree else ""  # padded to keep offsets
    start = len(text) - len(text.lstrip())
    for end in _END_OF_TURN.finditer(text, start + 1):
        # If the item's own dialogue has this speaker, the reply is only quoting it.
        if not end["speaker"] or f"{end['speaker']}:" not in item_text():
            return text[: end.start()]
    return text


def text_outside(reply: str, spans: Iterable[Span]) -> str:
    edges = [0, *(edge for span in spans for edge in span), len(reply)]
    return "".join(reply[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def spoken(reply: str) -> str:
    """The reply without its reasoning."""
    return text_outside(reply, reasoning_spans(reply)).strip()


def is_cut(answer: Answer) -> bool:
    """Whether the reply hit a cap on tokens, or ends inside its reasoning."""
    markers = list(_REASONING_MARKER.finditer(answer.reply or ""))
    return answer.finish_reason == "length" or bool(markers and markers[-1]["opens"])


def is_cut_short(answer: Answer, text: str) -> bool:
    """Whether a cap on tokens cut `text`, the `answer_text`, rather than something after it."""
    return answer.finish_reason == "length" and len(text) == len(answer.reply or "")


def screen(answer: Answer, reader: Reader) -> Score | None:
    """Why an answer has nothing to read, or None if it has some text."""
    if answer.error:
        return Score(problem="failed", reason=f"the request failed: {answer.error}")
    if answer.reply is None:
        return Score(problem="unreadable", reason="its publisher could not read or keep it")
    if text_to_read(answer, reader).strip():
        return None
    if is_cut(answer):
        return Score(problem="truncated", reason=f"it stops before answering; {_RAISE_THE_CAP}")
    if answer.finish_reason == "content_filter":
        return Score(problem="refused", reason="the provider withheld it")
    return Score(problem="empty", reason="it is empty")


def unread(answer: Answer, reader: Reader, reason: str, spans: tuple[Span, ...] = ()) -> Score:
    """The problem of a reply with text but no answer: cut off, a refusal, or else `reason`."""
    if reader == "tolerant":
        text = text_to_read(answer, reader)
        # Without a finish reason, second thoughts that stop mid-sentence still show a cut.
        if is_cut(answer) or (not answer.finish_reason and stops_while_thinking(text)):
            reason = f"{reason} before it was cut off; {_RAISE_THE_CAP}"
            return Score(problem="truncated", reason=reason, spans=spans)
        if _REFUSAL.search(text) or answer.finish_reason == "content_filter":
            return Score(problem="refused", reason="the model declined to answer", spans=spans)
    return Score(problem="unreadable", reason=reason, spans=spans)
