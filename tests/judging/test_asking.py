import asyncio

import pytest

from emoeval.analysis.four_metrics import interpretability
from emoeval.asking.batch import write_batch
from emoeval.asking.request import build_request
from emoeval.asking.roles.answering import stream_answer
from emoeval.asking.roles.judging import Marking
from emoeval.asking.settings import Settings
from emoeval.asking.subsets import Wanted
from emoeval.errors import EmoevalError
from tests.command import emoeval_json
from tests.examples import choice_item, open_item, open_pack, pack_of, run_of
from tests.jobs import run_pack, run_role
from tests.judging.material import CURT, GENTLE, GOOD, PACK, POOR, library_of
from tests.mock_endpoint import error

PLAY = open_pack(open_item(follow_ups=["And my rent?", "Thanks."], expected="Recalls the job."))


def counting(asked):
    return f"<think>Hm.</think>Reply {len(asked.body['messages'])}."


def test_a_role_play_is_played_turn_by_turn(home, mock):
    mock.script = counting
    library = library_of(home, [], [], PLAY)
    ended = run_pack(library.workspace, PLAY, Settings.of("m", base_url=mock.url))
    assert [(m["role"], m["content"]) for m in mock.asked[-1].body["messages"]] == [
        ("user", "Ada: I lost my job (1).\n\nReply to Ada."),
        *(("assistant", "Reply 1."), ("user", "And my rent?")),
        *(("assistant", "Reply 3."), ("user", "Thanks.")),
    ]
    [answer] = library.results("talk").runs[ended.run].answers
    assert [said[-8:] for said in (*answer.earlier, answer.reply)] == [f"Reply {n}." for n in "135"]
    assert (answer.output_tokens, ended.score) == (30, None)


def test_a_role_play_asked_live_ends_only_with_its_last_turn(mock):
    async def answers():
        request = build_request(PLAY, PLAY.items[0], None, Settings.of("m", base_url=mock.url))
        return [answer async for answer in stream_answer(request)]

    mock.script = counting
    *drafts, last = asyncio.run(answers())
    assert {(len(draft.earlier), draft.seconds) for draft in drafts} == {
        (n, None) for n in range(3)
    }
    assert last.reply.endswith("Reply 5.")


def test_a_role_play_that_fails_half_way_is_played_again(home, mock):
    mock.script = lambda asked: error(500, "Down") if len(asked.body["messages"]) > 1 else "Oh."
    workspace, settings = (
        library_of(home, [], [], PLAY).workspace,
        Settings.of("m", base_url=mock.url),
    )
    assert run_pack(workspace, PLAY, settings).failed == 1
    mock.script = counting
    assert run_pack(workspace, PLAY, settings).done == 1


def test_a_batch_file_refuses_a_role_play(home, mock, tmp_path):
    workspace, settings = library_of(home).workspace, Settings.of("m", base_url=mock.url)
    with pytest.raises(EmoevalError, match="has role-plays"):
        write_batch(workspace, PACK, settings, tmp_path / "batch.jsonl")
    assert write_batch(workspace, PACK, settings, tmp_path / "batch.jsonl", Wanted(2)) == (2, [])


def test_the_judge_command_marks_blind_and_resumes(home, mock):
    mock.script = lambda asked: POOR if "Tough" in asked.prompt or "Pay" in asked.prompt else GOOD
    library = library_of(home, judges=[])
    command = ("judge", "talk", "--model", "wise", "--base-url", mock.url)
    assert emoeval_json(*command, "--run", "curt-7b", "--limit", 2)["score"] == 12.5
    ended = emoeval_json(*command)
    assert (ended["marked"], ended["score"], ended["kappa"], len(mock.asked)) == (6, 50, None, 6)
    assert not any("-7b" in str(asked.body) for asked in mock.asked)
    turns = 'It replied: "So?"\n\nIt was then told: "And my rent?"\n\nIt replied: "Pay."'
    assert any(turns in asked.prompt for asked in mock.asked)
    results = library.results("talk")
    assert results.judge.id == ended["judge"]
    assert results.item_scores.mean().to_dict() == {"curt-7b": 12.5, "gentle-7b": 87.5}


def test_only_failed_and_unreadable_verdicts_are_asked_for_again(home, mock):
    def judge(**options):
        settings = Settings.of("wise", base_url=mock.url, **options)
        ended = run_role(Marking(workspace, PACK, settings, [GENTLE, CURT]))
        return ended.done, ended.unreadable, ended.failed

    workspace = library_of(home, judges=[]).workspace
    mock.script = lambda asked: (
        error(500, "Down") if "Pay" in asked.prompt else "Eh." if "luck" in asked.prompt else GOOD
    )
    assert judge() == (5, 1, 1)
    mock.script, mock.asked = lambda asked: GOOD, []
    assert (judge(max_tokens=9000), len(mock.asked)) == ((6, 0, 0), 2)


def test_interpretability_is_a_judges_mark_or_says_what_it_would_take(home, mock):
    why = "She says that she has not slept since the funeral, and her voice breaks at his name. "
    pack = pack_of(choice_item("1"), choice_item("2"))
    runs = [run_of("talks", [f"{why * 2}\nAnswer: sad", "calm"]), run_of("picks", ["sad", "sad"])]
    library = library_of(home, runs, [], pack)

    def found(run):
        return interpretability(library, library.results("toy"), run)

    assert found("talks").note.endswith("Run: emoeval judge toy --run talks --model JUDGE")
    mock.script = lambda asked: "Evidence: 5\nSupport: 3"
    run_role(Marking(library.workspace, pack, Settings.of("wise", base_url=mock.url), runs))
    assert found("talks")[:2] == (75, 1)
    assert found("talks").note.startswith("Judged by wise")
    assert (found("picks").value, found("picks").note[:31]) == (
        None,
        "Its answers state no reasoning.",
    )
    assert library.results("toy").item_scores["talks"].tolist() == [100, 0]
