"""A class's votes as a run, which is exported or kept like any other run."""

from collections.abc import Sequence
from typing import Literal

from emoeval.analysis.query import Query
from emoeval.analysis.results import Results
from emoeval.analysis.scored_runs import Numbering, Scorer
from emoeval.classroom.lessons import change_of_lesson
from emoeval.classroom.polls import Poll
from emoeval.classroom.room_view import RoomView
from emoeval.errors import EmoevalError
from emoeval.exports.answers import ScoreExport
from emoeval.records import Answer, Run, change_phrase
from emoeval.store.changes import change
from emoeval.store.run_files import write_run

ExportName = Literal["scores.csv", "scores.jsonl"]


def class_run(code: str, polls: Sequence[Poll], item_change: str = "") -> Run:
    """The class's answers as a run. Each poll must have votes.

    Answers that tie become samples of one item, so the item scores their mean.
    """
    answers = [
        Answer(item=poll.item.id, reply=reply, sample=sample, asked=poll.item.digest)
        for poll in polls
        for sample, reply in enumerate(map(poll.item.as_reply, poll.readings))
    ]
    turnouts = [len(poll.ballots) for poll in polls]
    fewest, most = min(turnouts), max(turnouts)
    voters = fewest if fewest == most else f"{fewest} to {most}"
    rule = polls[0].pack.kind.vote_rule
    note = f"The {rule} of a class’s blind, anonymous votes: {voters} on each item."
    return Run(
        id=f"class-{code}",
        model=f"Class {code}",
        variant=change_phrase(item_change) if item_change else "",
        origin="human",
        note=note,
        change=item_change,
        answers=tuple(answers),
    )


def export_run(view: RoomView, name: ExportName) -> str | bytes:
    """The class's answers so far, scored on the items as the room asked them."""
    pack = view.pack
    run = class_run(view.room.code, view.polls, change_of_lesson(view.room.lesson))
    numbering = Numbering(pack)
    scored = Scorer(numbering, pack.protocol.reader).score_in_memory(run)
    results = Results(numbering, Query(pack.name), [scored])
    results.signature = view.snapshot.signature
    export = ScoreExport(results, [run.id], pack.items)
    return export.as_csv() if name == "scores.csv" else export.as_json_lines()


def keep_run(view: RoomView) -> Run:
    """Store the class's run in the workspace, without any item edited since the vote."""
    library, room = view.library, view.room
    # `change` locks the workspace, so the pack cannot be edited between the check and the write.
    with change(library.workspace.home) as made:
        is_installed = library.has_pack(room.pack)
        polls = [poll for poll in view.polls if is_installed and view.is_still_asked(poll.item)]
        if not polls:
            raise EmoevalError(
                "Every item that the class answered has since been changed or removed. "
                "Export the run instead."
            )
        run = class_run(room.code, polls, change_of_lesson(room.lesson))
        write_run(made.staging / "runs" / room.pack, run)
    return run
