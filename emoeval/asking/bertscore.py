"""BERTScore F (Zhang et al. 2020), without weights or rescaling. Needs the `local` extra."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import torch
import transformers

from emoeval.asking.local import loading

MODEL = "FacebookAI/roberta-base"
LAYER = 10  # the layer that BERTScore's authors tuned for this model


def bertscores(pairs: Iterable[tuple[str, str]]) -> list[float]:
    """The score of each pair of a reply and its reference."""
    return [_f_measure(_embedded(reply), _embedded(reference)) for reply, reference in pairs]


def _f_measure(reply: torch.Tensor, reference: torch.Tensor) -> float:
    # The start and end tokens can be matched, but are left out of the means.
    # A text with only those two tokens is empty.
    if min(len(reply), len(reference)) <= 2:
        return 0.0
    similarity = reply @ reference.T
    precision, recall = (similarity.amax(dim=side)[1:-1].mean().item() for side in (1, 0))
    return float(2 * precision * recall / (precision + recall))


def _embedded(text: str) -> torch.Tensor:
    tokenizer, model = _load()
    # RoBERTa's tokens include the space before a word, so the first word is given a space.
    tokens = tokenizer(text and f" {text}", truncation=True, return_tensors="pt")
    with torch.inference_mode():
        layer = model(**tokens, output_hidden_states=True).hidden_states[LAYER][0]
    return torch.nn.functional.normalize(layer, dim=1)


@cache
def _load() -> tuple[Any, Any]:
    transformers.logging.set_verbosity_error()  # or transformers warns of the unused head
    with loading(MODEL):
        tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
        return tokenizer, transformers.AutoModel.from_pretrained(MODEL)
