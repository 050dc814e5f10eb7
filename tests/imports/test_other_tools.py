import json
import shutil
import zipfile

import pytest

from emoeval.analysis.leaderboard import leaderboard
from emoeval.analysis.library import Library
from emoeval.analysis.query import Query
from emoeval.errors import EmoevalError
from emoeval.imports import limits
from emoeval.imports.importer import import_files
from emoeval.sources.install import install
from emoeval.store.batch_ids import BatchId, encode
from tests.examples import all_rows

SCRIPTED = "scripted-faults"
EXACT = "Remorseful: 0\nIndifferent: 6\nAffectionate: 0\nAnnoyed: 7"


def scores(workspace, pack, **protocol):
    return dict(
        leaderboard(Library(workspace).results(Query(pack, **protocol)))[["run", "score"]].values
    )


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def lm_eval(samples):
    return lambda start: next((samples / "lm-eval" / SCRIPTED).glob(f"{start}*"))


@pytest.fixture
def lm_eval_records(lm_eval):
    return lambda start: list(map(json.loads, lm_eval(start).read_bytes().splitlines()))


@pytest.fixture
def inspect_log(samples):
    return json.loads((samples / "inspect/feelings-mc_2epochs.json").read_bytes())


def test_published_results_score_as_published_and_are_not_doubled(eq_bench, mirror):
    path = next(mirror.glob("EQ-bench/*/*/results/eq-bench/01-ai__Yi-6B-Chat_*"))
    [known] = import_files(eq_bench, [path]).runs
    assert (known.run, known.added, known.present) == ("01-ai-Yi-6B-Chat", 0, 171)
    [mine] = import_files(eq_bench, [path], model="mine").runs
    assert (mine.added, mine.discarded) == (171, 14)
    assert scores(eq_bench, "eq-bench")["mine"] == pytest.approx(61.79, abs=0.01)


def test_a_published_result_is_complete_even_without_its_last_reply(eq_bench, mirror, save):
    path = next(mirror.glob("EQ-bench/*/*/results/eq-bench/01-ai__Yi-6B-Chat_*"))
    results = json.loads(path.read_bytes())
    results["raw_results"]["1"]["raw_inference"].pop("171", None)
    assert import_files(eq_bench, [save("r.json", json.dumps(results))], model="m").answers == 171


def test_raw_results_count_an_absent_item_as_unreadable(eq_bench, samples, stored_run):
    import_files(eq_bench, [samples / "eq-bench/raw_results.json"])
    run = stored_run("eq-bench", SCRIPTED)
    assert (run.origin, run.note) == (
        "imported",
        "Imported from raw_results.json (EQ-Bench results).",
    )
    assert len(run.answers) == 171
    assert [a.item for a in run.answers if a.reply is not None] == ["1", "2", "5", "7", "12"]
    assert scores(eq_bench, "eq-bench", reader="strict")[SCRIPTED] == pytest.approx(-7.52178)


def test_items_that_a_run_cut_short_never_reached_are_not_held_against_it(
    eq_bench, samples, save, stored_run
):
    runs = json.loads((samples / "eq-bench/raw_results.json").read_bytes())
    iteration = next(iter(runs.values()))["iterations"]["1"]
    del iteration["benchmark_results"], iteration["benchmark_results_fullscale"]
    [told] = import_files(eq_bench, [save("raw_results.json", json.dumps(runs))]).runs
    assert (told.added, told.discarded) == (12, 7)


def test_raw_results_give_their_english_version_2_runs_by_default(eq_bench, save, stored_run):
    def run(language, *iterations):
        numbered = {n: {"raw_inference": each} for n, each in enumerate(iterations, start=1)}
        return {"run_metadata": {"model_path": "m", "language": language}, "iterations": numbered}

    runs = {
        "a--v2--en--m": run("en", {"1": "x"}, {"1": "y"}),
        "a--v1--en--m": run("en", {"1": "z"}),
        "a--v2--de--m": run("de", {"1": "z"}),
        "a--creative-writing--m": run("en", {}),
    }
    report = import_files(eq_bench, [save("raw_results.json", json.dumps(runs))])
    kept = stored_run("eq-bench", "m")
    assert [(a.sample, a.reply) for a in kept.answers if a.reply] == [(0, "x"), (1, "y")]
    assert (kept.samples, len(report.runs), len(report.skipped)) == (2, 1, 3)


@pytest.mark.parametrize(
    ("pack", "key", "items"), [("eq-bench-v1", "v1--en", 60), ("eq-bench-de", "v2--de", 171)]
)
def test_eq_benchs_other_sets_import_into_their_own_packs(mirror, eq_bench, save, pack, key, items):
    install(eq_bench, pack, lambda size: None)
    iterations = {"1": {"raw_inference": {"1": "x"}}}
    runs = {
        f"a--{k}--m": {
            "run_metadata": {"model_path": "m", "language": k[-2:]},
            "iterations": iterations,
        }
        for k in ("v2--en", key)
    }
    report = import_files(eq_bench, [save("raw_results.json", json.dumps(runs))], pack)
    assert (report.answers, len(eq_bench.run_files(pack)), len(report.skipped)) == (items, 1, 1)


def test_a_resumed_eq_bench_run_fills_its_gaps(eq_bench, samples, save, replies):
    earlier = samples / "eq-bench/raw_results.json"
    runs = json.loads(earlier.read_bytes())
    next(iter(runs.values()))["iterations"]["1"]["raw_inference"]["3"] = "later"
    paths = (earlier, save("raw_results.json", json.dumps(runs)), earlier)
    assert [import_files(eq_bench, [path]).answers for path in paths] == [171, 1, 0]
    assert ("3", "later") in replies(SCRIPTED, "eq-bench")


def test_answers_to_a_pack_that_is_not_installed_say_how_to_get_it(workspace, samples, lm_eval):
    for path in (samples / "eq-bench/raw_results.json", lm_eval("samples_eq")):
        with pytest.raises(EmoevalError, match="emoeval get eq-bench"):
            import_files(workspace, [path])


def test_lm_eval_is_matched_on_the_prompt_even_after_examples(
    eq_bench, lm_eval, lm_eval_records, save, replies
):
    records = lm_eval_records("samples_eq")
    expected = [(str(n), each["resps"][0][0]) for n, each in enumerate(records, start=1)]
    example = records[5]["arguments"]["gen_args_0"]["arg_0"]
    for number, record in enumerate(reversed(records)):
        record["doc_id"] = number
        asked = record["arguments"]["gen_args_0"]
        asked["arg_0"] = json.dumps([{"content": example}, {"content": asked["arg_0"]}])
    # As dropped on a page one after the other: each file in a folder of its own.
    dropped = [
        save(f"{eq_bench.cache}/drops/40-71/{lm_eval('samples_eq').name}", lines(records)),
        save(
            f"{eq_bench.cache}/drops/12-98/{lm_eval('results').name}",
            lm_eval("results").read_bytes(),
        ),
    ]
    with pytest.raises(EmoevalError, match="name it with --model"):
        import_files(eq_bench, dropped[:1])
    assert import_files(eq_bench, dropped).skipped == []
    assert replies(SCRIPTED, "eq-bench") == expected


def test_numbered_questions_of_another_task_never_pass_for_a_packs(eq_bench, inspect_log, save):
    for sample in inspect_log["samples"]:
        sample["id"] = sample["id"].removeprefix("mc-")
    with pytest.raises(EmoevalError, match="eq-bench has no item with that prompt"):
        import_files(eq_bench, [save("log.json", json.dumps(inspect_log))], "eq-bench")


def test_a_log_with_its_own_questions_becomes_a_pack_that_later_logs_share(
    workspace, samples, lm_eval, stored_pack
):
    import_files(workspace, [lm_eval("samples_feelings_mc")])
    log = samples / "inspect/feelings-mc_zstd_2epochs.eval"
    report = import_files(workspace, [lm_eval("samples_feelings_gen"), log])
    assert (report.pack, report.answers, report.skipped) == ("feelings-mc", 12, [])
    [part] = stored_pack("feelings-mc").item("mc-1").parts
    assert (len(part.labels), part.reference) == (4, ("frustrated",))
    found = scores(workspace, "feelings-mc")
    runs = (f"{SCRIPTED}-by-likelihood", SCRIPTED, "mockllm-model")
    assert [found[run] for run in runs] == [75, 50, 50]  # as the tools themselves report


def test_a_longer_log_of_the_same_task_extends_its_pack_and_run(workspace, lm_eval_records, save):
    records = lm_eval_records("samples_feelings_mc")
    import_files(workspace, [save("m/samples_task.jsonl", lines(records[:1]))])
    report = import_files(workspace, [save("m/samples_task.jsonl", lines(records))])
    assert report.sentences() == [
        "The pack task is updated: 4 items.",
        "task, run m-by-likelihood: 3 answers added, 1 already there.",
    ]


def test_a_question_in_several_logs_counts_once_towards_the_limit(
    workspace, lm_eval_records, save, monkeypatch
):
    content = lines(lm_eval_records("samples_feelings_mc"))
    logs = [save(f"{model}/samples_task.jsonl", content) for model in "mn"]
    monkeypatch.setattr(limits, "ITEMS", 3)
    with pytest.raises(EmoevalError, match="the limit of 3 questions"):
        import_files(workspace, logs)
    monkeypatch.setattr(limits, "ITEMS", 4)
    assert import_files(workspace, logs).answers == 8


def test_a_question_is_found_in_a_prompt_that_tidied_it(workspace, lm_eval_records, save):
    records = lm_eval_records("samples_feelings_gen")
    import_files(workspace, [save("m/samples_task.jsonl", lines(records))])
    for record in records:
        record["doc"]["question"] = record["doc"]["question"].replace(" ", "\xa0")
    report = import_files(workspace, [save("m/samples_task.jsonl", lines(records))])
    assert (report.packs[0].status, report.answers) == ("unchanged", 0)


def test_every_form_of_an_inspect_log_holds_the_same_answers(workspace, samples, stored_run):
    forms = ("deflate_v0.3.100.eval", "zstd_2epochs.eval", "2epochs.json")
    reports = [import_files(workspace, [samples / f"inspect/feelings-mc_{f}"]) for f in forms]
    assert [report.answers for report in reports] == [4, 4, 0]
    run = stored_run("feelings-mc", "mockllm-model")
    last = run.answers[-1]
    assert (run.samples, last.sample, last.input_tokens, last.output_tokens) == (2, 1, 10, 5)


def test_inspect_finds_eq_bench_by_its_prompts(eq_bench, samples, replies):
    report = import_files(eq_bench, [samples / "inspect/eq-bench-12_zstd_unscored.eval"])
    assert (report.pack, report.answers) == ("eq-bench", 12)
    assert replies("mockllm-model", "eq-bench")[0] == ("1", EXACT)


def test_an_interrupted_inspect_log_gives_what_it_has(workspace, samples, tmp_path):
    whole = zipfile.ZipFile(samples / "inspect/feelings-mc_deflate_v0.3.100.eval")
    with whole, zipfile.ZipFile(tmp_path / "cut.eval", "w") as cut:
        for name in whole.namelist()[:3]:
            cut.writestr(name, whole.read(name))
    assert import_files(workspace, [tmp_path / "cut.eval"]).answers == 2


def test_inspect_keeps_what_was_really_shown_said_and_lost(workspace, save, stored_run):
    def output(content, stop="stop"):
        return {"choices": [{"message": {"id": "r", "content": content}, "stop_reason": stop}]}

    def sample(name, **rest):
        return {"id": name, "input": name, "choices": ["glad", "sad"], "target": "B"} | rest

    parts = [{"type": "reasoning", "reasoning": "Hm."}, {"type": "text", "text": "attachment://h"}]
    shown = [{"role": "user", "content": "shuffled\nA) sad\nB) glad"}]
    event = {"event": "model", "input": shown, "output": output(parts)}
    log = {
        "eval": {"task": "org/moods", "model": "m"},
        "samples": [
            sample("shuffled", output=output("B"), events=[event], attachments={"h": "A"}),
            sample("reordered", choices=["sad", "glad"], target="A", output=output("A")),
            sample("reordered", epoch=2, output=output("B")),
            sample("cut", output=output("", "max_tokens")),
            sample("lost", error={"message": "timed out"}),
        ],
    }
    import_files(workspace, [save("log.json", json.dumps(log))])
    shuffled, first, second, cut, lost = stored_run("moods", "m").answers
    assert (shuffled.reply, shuffled.reasoning, shuffled.order) == ("A", "Hm.", ((1, 0),))
    assert (first.order, second.order, cut.finish_reason) == ((), ((1, 0),), "length")
    assert (lost.reply, lost.error) == (None, "timed out")
    rows = all_rows(Library(workspace).results("moods"))
    assert [row.score for row in rows if row.run == "m"] == [100, 100, 100, None, None]


def test_batch_output_and_errors_are_one_run(eq_bench, samples, lm_eval, stored_run):
    import_files(eq_bench, [lm_eval("samples_eq")])  # another run of the same model
    [told] = import_files(eq_bench, sorted((samples / "openai-batch").iterdir())).runs
    assert (told.run, told.added, told.failed) == (f"{SCRIPTED}-2", 7, 2)
    answers = {answer.item: answer for answer in stored_run("eq-bench", told.run).answers}
    assert (answers["1"].reply, answers["1"].input_tokens) == (EXACT, 300)
    assert answers["7"].error == "Parameter not accepted."
    rows = all_rows(Library(eq_bench).results(Query("eq-bench", reader="tolerant")))
    problems = {row.item: row.problem for row in rows if row.run == told.run and row.problem}
    assert problems == {"4": "truncated", "5": "refused", "6": "failed", "7": "failed"}


def test_our_batch_ids_give_the_pack_sample_and_order(workspace, save, stored_run):
    import_files(workspace, [save("mine.csv", "id,text,options,reference\nx:1,Hi,a|b|c,a")])
    asked = BatchId(pack="mine", item="x:1", sample=1, order=((2, 0, 1),), channels=("words",))
    body = {"model": "m", "choices": [{"message": {"content": "B", "reasoning_content": "Hm."}}]}
    line = {"custom_id": encode(asked), "response": {"status_code": 200, "body": body}}
    path = save("out.jsonl", lines([line]))
    with pytest.raises(EmoevalError, match="it answers the pack mine, not starter-dialogues"):
        import_files(workspace, [path], "starter-dialogues")
    import_files(workspace, [path])
    [answer] = stored_run("mine", "m").answers
    assert (answer.sample, answer.order, answer.reasoning) == (1, ((2, 0, 1),), "Hm.")


def batch_output(custom_id, reply, finish_reason):
    choice = {"message": {"content": reply}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 9, "completion_tokens": 60}
    body = {"model": "tiny-1b", "choices": [choice], "usage": usage}
    return lines([{"custom_id": custom_id, "response": {"status_code": 200, "body": body}}])


@pytest.mark.parametrize(
    ("custom_id", "finish_reason", "cut_at"),
    [
        ("emoeval3:mine::::::64:0:1", "length", 64),
        ("emoeval3:mine::::::64:0:1", "stop", None),
        ("emoeval3:mine:::::::0:1", "length", None),
        ("emoeval2:mine::::::0:1", "length", 60),
        ("1", "length", None),
    ],
)
def test_a_batch_reply_counts_as_cut_by_us_only_under_a_cap_that_we_wrote(
    workspace, save, stored_run, custom_id, finish_reason, cut_at
):
    import_files(workspace, [save("mine.csv", "id,text,options,reference\n1,Hi,a|b,a")])
    output = save("out.jsonl", batch_output(custom_id, "So", finish_reason))
    import_files(workspace, [output], "mine", "big-70b")
    [answer] = stored_run("mine", "big-70b").answers
    assert (answer.cut_at, answer.served_model) == (cut_at, "tiny-1b")


def test_a_batch_with_a_higher_cap_makes_good_the_cut_replies(workspace, save, replies):
    import_files(workspace, [save("mine.csv", "id,text,options,reference\n1,Hi,a|b,a")])
    asked = BatchId(pack="mine", item="1", settings="0e446e")
    capped = encode(asked.model_copy(update={"cap": 64}))
    cut = save("cut.jsonl", batch_output(capped, "So", "length"))
    whole = save("whole.jsonl", batch_output(encode(asked), "So, a", "stop"))
    assert [import_files(workspace, [path]).answers for path in (cut, whole, cut)] == [1, 1, 0]
    assert replies("tiny-1b", "mine") == [("1", "So, a")]


def test_an_inspect_log_gives_the_model_that_answered(workspace, samples, stored_run):
    [told] = import_files(workspace, [samples / "inspect" / "feelings-mc_2epochs.json"]).runs
    answers = stored_run(told.pack, told.run).answers
    assert {answer.served_model for answer in answers} == {"mockllm/model"}


def test_a_zipped_output_folder_gives_each_of_its_packs(eq_bench, samples, tmp_path):
    archive = shutil.make_archive(tmp_path / "out", "zip", samples / "lm-eval")
    report = import_files(eq_bench, [archive])
    assert [(run.pack, run.model, run.added) for run in report.runs] == [
        ("tiny", "plain", 2),
        ("eq-bench", SCRIPTED, 12),
        ("feelings-gen", SCRIPTED, 4),
        ("feelings-gen", SCRIPTED, 4),
    ]


@pytest.mark.parametrize("is_from_an_earlier_release", [False, True])
def test_a_logs_pack_grows_by_its_origin_and_not_by_its_description(
    workspace, lm_eval_records, save, stored_pack, is_from_an_earlier_release
):
    def describe(text):
        header = workspace.pack_folder("task") / "pack.json"
        header.write_text(json.dumps(json.loads(header.read_text()) | {"description": text}))

    def add(count):
        records = lm_eval_records("samples_feelings_mc")[:count]
        import_files(workspace, [save("m/samples_task.jsonl", lines(records))])

    add(1)
    if is_from_an_earlier_release:
        (workspace.pack_folder("task") / "origin.json").unlink()
        describe("The questions of the task task, as its log gives them.")
        add(2)
    describe("My own words.")
    add(4)
    assert (len(stored_pack("task").items), stored_pack("task").description) == (4, "My own words.")
