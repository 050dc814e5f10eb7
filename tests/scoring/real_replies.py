"""Real replies to choice items, read in place from the mirror, and what a person reads in them."""

import csv
import json
from ast import literal_eval
from pathlib import Path
from random import Random
from typing import NamedTuple

from emoeval.records import Option
from emoeval.sources.benchmarks import culemo, mustard

READINGS = Path(__file__).with_name("readings.tsv")
SHARE = 120

SAKURA = "lovenya/Measuring-Faithfulness-of-CoT-Reasoning-LALMs/e4cee03c*"
SARCASM = "qiuchili/llm_sarcasm_detection/7af7e253*"
CULEMO = "llm-for-emotion/culemo/652011b9*"
EMOBENCH = "Sahandfer/EmoBench/ffa5e58d*"


class Reply(NamedTuple):
    file: str  # inside its repository
    row: int  # from 1, not counting a header
    column: str
    text: str
    options: tuple[Option, ...]

    @property
    def place(self):
        return self.file, self.row, self.column


def _files(mirror, repository, pattern):
    [root] = mirror.glob(repository)
    return [(path.relative_to(root).as_posix(), path) for path in sorted(root.glob(pattern))]


def _rows(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def _json_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _options(labels):
    return tuple(Option(label=label.strip()) for label in labels)


def _sakura(mirror):
    [(_, questions)] = _files(mirror, SAKURA, "data/**/*.jsonl")
    options = {row["id"]: _options(row["choices"]) for row in _json_lines(questions)}
    for name, path in _files(mirror, SAKURA, "pooneh_version/**/*.jsonl"):
        for number, row in enumerate(_json_lines(path), 1):
            text = row["raw_model_outputs"][0]
            yield Reply(name, number, "raw_model_outputs", text, options[row["id"]])


def _emobench(mirror, task, *parts):
    for name, path in _files(mirror, EMOBENCH, f"data/{task}/Results/*/*.csv"):
        for number, row in enumerate(_rows(path), 1):
            for part in parts:
                options = _options(literal_eval(row[f"{part}Choices"]))
                yield Reply(name, number, f"{part}Res 1", row[f"{part}Res 1"], options)


def _mustard(mirror):
    for name, path in _files(mirror, SARCASM, "output/**/output_*.csv"):
        for number, row in enumerate(_rows(path), 1):
            yield Reply(name, number, "llm_output", row["llm_output"], mustard.OPTIONS)


def _culemo(mirror):
    for code in (country.language_code for country in culemo.COUNTRIES):
        [(_, questions)] = _files(mirror, CULEMO, culemo.QUESTIONS.format(code))
        words = {row["emotion_eng"]: row[f"emotion_{code}"] for row in _rows(questions, "\t")}
        options = tuple(Option(label=each, aliases=(words[each],)) for each in culemo.EMOTIONS)
        files = _files(mirror, CULEMO, f"*/{code}_*.json")
        if code == culemo.ENGLISH:
            files += _files(mirror, CULEMO, "*/countries/*.json")
        for name, path in files:
            for number, row in enumerate(json.loads(path.read_bytes()), 1):
                yield Reply(name, number, "pred_emotion", row["pred_emotion"], options)


SOURCES = {
    "SAKURA": _sakura,
    "EmoBench EA": lambda mirror: _emobench(mirror, "EA", ""),
    "EmoBench EU": lambda mirror: _emobench(mirror, "EU", "Emo ", "Cause "),
    "MUStARD": _mustard,
    "CuLEmo": _culemo,
}


def _is_bare(reply):
    names = [name.lower() for option in reply.options for name in (option.label, *option.aliases)]
    return reply.text.strip().lower() in names or len(reply.text.strip("(). \n")) <= 1


def drawn(mirror):
    """The same 600 each time, as (source, half, reply). A bare letter or option tests nothing."""
    for source, replies in SOURCES.items():
        worded = [reply for reply in replies(mirror) if not _is_bare(reply)]
        for place, reply in enumerate(Random(0).sample(worded, SHARE)):
            yield source, ("tune", "report")[place % 2], reply


def readings():
    """For each place, the model-labelled letter of the option that was chosen, or "-"."""
    rows = _rows(READINGS, "\t")
    return {(row["file"], int(row["row"]), row["column"]): row["chose"] for row in rows}
