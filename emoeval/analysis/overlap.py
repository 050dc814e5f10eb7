"""BLEU, ROUGE-L and BERTScore of replies against reference texts, as EmoBench-M computes them."""

import warnings
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any

from emoeval.analysis.results import Results
from emoeval.asking.models import need_local_extra
from emoeval.errors import EmoevalError
from emoeval.scoring.protocol import reader_for
from emoeval.scoring.replies import text_to_read

TEXT_METRICS = {"bleu": "BLEU-4", "rouge_l": "ROUGE-L", "bertscore": "BERTScore"}


def word_overlap(results: Results, run_id: str) -> dict[str, float]:
    if not (texts := _compared_texts(results, run_id)):
        return {}
    items, replies, references = zip(*texts, strict=True)
    return {
        "bleu": _mean_by_item(items, map(bleu, replies, references)),
        "rouge_l": _mean_by_item(items, map(rouge_l, replies, references)),
    }


def _compared_texts(results: Results, run_id: str) -> list[tuple[str, str, str]]:
    """The item, reply and reference of each answer that counts, whether or not it is marked."""
    run = results.runs[run_id]
    answered = [each for each in run.answers if not (each.error or run.cap_that_cut(each))]
    reader = reader_for(run, results.protocol.reader)
    replies = ((each.item, text_to_read(each, reader)) for each in answered)
    return [
        (item, reply.strip(), results.pack.by_id[item].expected)
        for item, reply in replies
        if reply.strip() or results.protocol.unreadable == "zero"
    ]


def _mean_by_item(items: Iterable[str], values: Iterable[float]) -> float:
    """The mean of the values, in which all the samples of one item count as one."""
    pairs = list(zip(items, values, strict=True))
    samples = Counter(item for item, _ in pairs)
    return sum(value / samples[item] for item, value in pairs) / len(samples)


def bleu(reply: str, reference: str) -> float:
    """Sentence BLEU-4 on white-space tokens. With no smoothing, no shared 4-gram gives 0."""
    from nltk.translate.bleu_score import sentence_bleu  # slow to import, and few packs need it

    # Where the score is 0, NLTK warns and returns a tiny number, which is rounded away.
    warnings.filterwarnings("ignore", module="nltk.translate.bleu_score")
    return round(float(sentence_bleu([reference.split()], reply.split())), 15)


@cache
def _rouge() -> Any:
    from rouge_score import rouge_scorer, tokenizers

    # Without a tokenizer, the scorer logs a message, and so configures Python's root logger.
    return rouge_scorer.RougeScorer(["rougeL"], tokenizer=tokenizers.DefaultTokenizer(True))


def rouge_l(reply: str, reference: str) -> float:
    return float(_rouge().score(reference, reply)["rougeL"].fmeasure)


def bertscore_by_run(results: Results) -> tuple[dict[str, float], str]:
    """Each run's BERTScore, and the model and layer for the signature."""
    if not results.pack.reference_texts:
        raise EmoevalError(f"BERTScore needs reference texts, and {results.pack.name} has none.")
    need_local_extra("BERTScore")
    from emoeval.asking.bertscore import LAYER, MODEL, bertscores

    means = {}
    for run_id in results.runs:
        if texts := _compared_texts(results, run_id):
            items, replies, references = zip(*texts, strict=True)
            means[run_id] = _mean_by_item(items, bertscores(zip(replies, references, strict=True)))
    return means, f"{MODEL}@L{LAYER}"
