"""Turn the entries of one run into validated answers to the items of its pack."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Self

from pydantic import ValidationError

from emoeval.asking.faults import server_message
from emoeval.errors import EmoevalError, advised, cause
from emoeval.formatting import listed
from emoeval.imports import limits
from emoeval.imports.found import Entry, Found, FoundRun
from emoeval.imports.match.packs import AvailablePacks
from emoeval.imports.options import lettered_lists, shown_order
from emoeval.imports.own_packs import file_name
from emoeval.imports.tables.labels import class_numbers
from emoeval.kinds import Item, Pack
from emoeval.records import Answer, Run, change_phrase
from emoeval.store.lines import record_line
from emoeval.store.notes import Note

_LONGEST_QUOTE = 40  # characters of an id or a reply in a message
_REPLIES_TRIED = 20
_FEW_REPLIES = 10
_HARDLY_ANY = 0.1  # as a share of a run's replies
# What a classifier writes: one word, such as LABEL_0, or only numbers, such as 0.7 or "15, 17".
_BARE_LABEL = re.compile(r"[\w/-]{1,20}|[\d\s.,;|\[\]-]+")

SampleKey = tuple[str, int]  # an item's id and a sample's number


class AnswerLine(NamedTuple):
    """An answer as the line that its run's file will hold, in a quarter of an `Answer`'s memory."""

    key: SampleKey
    line: bytes
    failed: bool
    discarded: bool  # whether the other tool did not keep the reply
    had_digest: bool  # whether the imported file said which wording of the item was asked

    @classmethod
    def of(cls, answer: Answer, had_digest: bool) -> Self:
        discarded = answer.reply is None and not (answer.error or answer.replies)
        line = record_line(answer).encode()
        return cls((answer.item, answer.sample), line, bool(answer.error), discarded, had_digest)

    def parsed(self) -> Answer:
        return Answer.model_validate_json(self.line)


class MatchedRun(NamedTuple):
    pack: str
    format: str
    header: Run
    answers: Sequence[AnswerLine]
    tags: Sequence[Note]  # the error types that the file gives its answers
    ambiguity: EmoevalError | None  # raised unless the workspace has all these answers already


def match_run(found: Found, run: FoundRun, packs: AvailablePacks) -> MatchedRun | None:
    """The run with the answers that found their items, or None if no answer did."""
    matcher = packs.matcher(run.pack)
    file, pack = found.file, matcher.pack
    is_bare_table = not (run.id or run.has_prompts)  # neither our export nor a model's log
    ambiguity = None
    if matcher.has_ambiguous_row_ids(run.entries):
        ambiguity = file.fault(
            f"the rows of {pack.name} have moved or changed, and each item has kept its id, so "
            "row-1, row-2… could be places or ids; add each row's words as a column named text, "
            f"or list all the ids as emoeval.items({pack.name!r}) does"
        )
    placed, tags, by_id_only, undecided = [], [], 0, 0
    run.entries.reverse()
    while run.entries:
        entry = run.entries.pop()  # so that each entry is freed as its line is made
        try:
            item = matcher.item_meant(entry, is_pack_named=bool(packs.named))
            answer = _answer_to(item, pack.digests[item.id], entry)
        except ValidationError as error:
            raise file.fault(cause(error), entry.place) from error
        except ValueError as error:
            named = "" if entry.prompt else f" ({entry.item_id[-_LONGEST_QUOTE:]})"
            found.skip(str(error), entry.place + named)
            continue
        placed.append((entry.place, AnswerLine.of(answer, bool(entry.item_digest))))
        tags += [tag._replace(item=item.id) for tag in entry.tags]
        by_id_only += bool(entry.prompt and not matcher.by_prompt(entry))
        undecided += bool(answer.probabilities and not answer.reply)
    if not placed:
        return None
    if by_id_only:
        found.remarks.append(
            f"{by_id_only:,} of its prompts lack their item's words, and were matched by id alone"
        )
    answers = _without_repeats(placed, found)
    if is_bare_table:
        _refuse_unknown_labels(pack, answers)
    _remark_if_unreadable(pack, [each.parsed() for each in answers[:_REPLIES_TRIED]], found)
    if undecided:
        found.remarks.append(
            f"in {undecided:,} of its rows an option that has no probability could be the "
            "likeliest, so those answers are empty"
        )
    source = f"{file.stem}{file.path.suffix} ({found.format})"
    header = _run_header(run, matcher.has_media, source if file.frame is None else "a DataFrame")
    return MatchedRun(pack.name, found.format, header, answers, tags, ambiguity)


def _answer_to(item: Item, digest: str, entry: Entry) -> Answer:
    """The entry as an answer to the item, whose hash is `digest`. Raises ValueError if unfit."""
    fields = {**entry.fields, "item": item.id, "asked": digest, "reply": entry.reply}
    if (entry.logged_item or entry.prompt) and not fields.get("order"):
        logged = entry.logged_item.option_labels[:1] if entry.logged_item else []
        fields["order"] = shown_order(item, [*logged, *lettered_lists(entry.prompt)])
    if "{" in fields.get("error", ""):  # other tools log a failed request's whole body
        fields["error"] = server_message(fields["error"])
    if entry.numbers:
        try:
            reply, fields["probabilities"] = item.reply_from_numbers(entry.numbers)
            fields["reply"] = entry.reply or reply or entry.likeliest
        except ValueError:
            if not entry.reply:  # beside a reply, p_ columns may be about something else
                raise
    answer = Answer.model_validate(fields)
    length = len(answer.reply or "") + len(answer.reasoning)
    limits.check_bytes("its reply", length, 2 * limits.CELL_BYTES)
    item.check_answer(answer)
    if entry.item_digest not in ("", digest):
        raise ValueError("its item has changed since it was asked")
    return answer


def _run_header(run: FoundRun, has_media: bool, source: str) -> Run:
    variant = run.variant
    if has_media and not (variant or run.id):
        variant = " and ".join(run.channels)
    if run.change and not run.id:
        variant = ", ".join(filter(None, (variant, change_phrase(run.change))))
    return Run(
        id=file_name(run.id or f"{run.model} {variant}"),
        model=run.model,
        variant=variant,
        origin="imported",
        channels=run.channels or (() if has_media else ("words",)),
        note=f"Imported from {source}.",
        change=run.change,
        samples=run.samples,
        settings=run.settings,
    )


def _without_repeats(placed: list[tuple[str, AnswerLine]], found: Found) -> list[AnswerLine]:
    """One answer for each item and sample, from the answers with their places in the file.

    Repeats that all agree are copies, and are skipped. If any differ, the items were asked several
    times, and each repeat becomes a further sample.
    """
    uses = Counter(answer.key for _, answer in placed)
    if len(uses) == len(placed):
        return [answer for _, answer in placed]
    replies = defaultdict(set)  # for each repeated key, the different replies that arrived
    last_sample: Counter[str] = Counter()
    for _, answer in placed:
        item, sample = answer.key
        last_sample[item] = max(last_sample[item], sample)
        if uses[answer.key] > 1 and not answer.failed:
            parsed = answer.parsed()
            replies[answer.key].add((parsed.reply, parsed.order))
    is_resampled = any(len(each) > 1 for each in replies.values())
    answers, seen = [], set()
    for place, answer in placed:
        if answer.failed and (answer.key in replies or answer.key in seen):
            found.skip("the request failed, but was made again", place)
        elif answer.key not in seen:
            seen.add(answer.key)
            answers.append(answer)
        elif is_resampled:
            item, _ = answer.key
            last_sample[item] += 1
            further = Answer.model_validate(dict(answer.parsed()) | {"sample": last_sample[item]})
            answers.append(AnswerLine.of(further, answer.had_digest))
        else:
            found.skip("it repeats an earlier answer", place)
    if is_resampled:
        found.remarks.append("some items have several replies, which are kept as samples")
    return answers


def _is_unreadable(pack: Pack, answer: Answer) -> bool:
    return pack.score(pack.by_id[answer.item], answer, "tolerant")["first"].problem == "unreadable"


def _refuse_unknown_labels(pack: Pack, answers: Sequence[AnswerLine]) -> None:
    """Raise if nearly all replies are bare labels that name no option, and so would score 0.

    Prose passes, and so does one word given throughout, which may be a model's way of declining.
    """
    if not pack.items[0].options:
        return
    no_replies = (None, "", pack.items[0].reply_for_empty_cell())
    unknown, others = [], 0
    for answer in (each.parsed() for each in answers):
        if answer.reply in no_replies:
            continue
        reply = (answer.reply or "").strip()
        if _BARE_LABEL.fullmatch(reply) and _is_unreadable(pack, answer):
            unknown.append(reply)
        elif (others := others + 1) > _HARDLY_ANY * len(answers):
            return
    replies, labels = len(unknown) + others, sorted(set(unknown))
    are_numbers = all(map(class_numbers, labels))
    is_one_word = len(labels) < 2 and not any(map(str.isdigit, "".join(labels)))
    # A classifier repeats its labels, so a few words that all differ are let through.
    are_stray_words = len(labels) == len(unknown) < _FEW_REPLIES and not are_numbers
    if others > _HARDLY_ANY * replies or is_one_word or are_stray_words:
        return
    examples = listed([repr(label[:_LONGEST_QUOTE]) for label in labels])
    options = listed(pack.by_id[answers[0].key[0]].option_labels[0])
    problem = (
        f"{len(unknown):,} of its {replies:,} answers name no option: it has {examples}, "
        f"where {pack.name} has {options};"
    )
    command = "say which option each means with --relabel OLD=NEW"
    if are_numbers:
        command = "name the classes 0, 1, 2… with --names FILE, one a line"
    page = "write each answer as its option’s name"
    raise ValueError(advised(problem, command=command, page=page))


def _remark_if_unreadable(pack: Pack, answers: list[Answer], found: Found) -> None:
    """Remark if most of these replies cannot be read, as when they answer another question."""
    unread = [answer.reply for answer in answers if answer.reply and _is_unreadable(pack, answer)]
    if 2 * len(unread) > max(len(answers), _REPLIES_TRIED // 2):
        found.remarks.append(
            f"most of its first replies cannot be read, such as {unread[0][:_LONGEST_QUOTE]!r}. "
            f"{pack.name} asks for {pack.kind.asks_for}, by name"
        )
