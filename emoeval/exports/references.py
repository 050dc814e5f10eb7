"""BibTeX entries for the works that a pack credits."""

import re
from unicodedata import normalize

from emoeval.exports.latex import LETTER_FALLBACK, latex_text
from emoeval.kinds import Pack

# For each paper that a pack's `credit` may name: its authors, its title, and where it appeared.
_PAPERS = {
    "Paech 2023": "Paech, Samuel J. | EQ-Bench: An Emotional Intelligence Benchmark for Large "
    "Language Models | arXiv:2312.06281",
    "Castro et al. 2019": "Castro, Santiago and others | Towards Multimodal Sarcasm Detection (An "
    "Obviously Perfect Paper) | Proceedings of ACL",
    "Poria et al. 2019": "Poria, Soujanya and others | MELD: A Multimodal Multi-Party Dataset for "
    "Emotion Recognition in Conversations | Proceedings of ACL",
    "Livingstone and Russo 2018": "Livingstone, Steven R. and Russo, Frank A. | The Ryerson "
    "Audio-Visual Database of Emotional Speech and Song (RAVDESS) | PLOS ONE 13(5)",
    "Christop 2024": "Christop, Iwona | nEMO: Dataset of Emotional Speech in Polish | "
    "Proceedings of LREC-COLING",
    "Sabour et al. 2024": "Sabour, Sahand and others | EmoBench: Evaluating the Emotional "
    "Intelligence of Large Language Models | Proceedings of ACL",
    "Chen et al. 2024": "Chen, Zhuang and others | ToMBench: Benchmarking Theory of Mind in Large "
    "Language Models | Proceedings of ACL",
    "Gandhi et al. 2024": "Gandhi, Kanishk and others | Human-like Affective Cognition in "
    "Foundation Models | arXiv:2409.11733",
    "Yang et al. 2025": "Yang, Chih-Kai and others | SAKURA: On the Multi-hop Reasoning of Large "
    "Audio-Language Models Based on Speech and Audio Information | Proceedings of Interspeech",
    "Zhang et al. 2025": "Zhang, Bang and others | Sentient Agent as a Judge: Evaluating "
    "Higher-Order Social Cognition in Large Language Models | arXiv:2505.02847",
    "Cao et al. 2014": "Cao, Houwei and others | CREMA-D: Crowd-Sourced Emotional Multimodal "
    "Actors Dataset | IEEE Transactions on Affective Computing 5(4)",
    "Kurdi, Lozano and Banaji 2017": "Kurdi, Benedek and Lozano, Shayn and Banaji, Mahzarin R. | "
    "Introducing the Open Affective Standardized Image Set (OASIS) | Behavior Research Methods 49",
}


def entries(pack: Pack) -> dict[str, dict[str, str]]:
    """The fields of each work that a pack credits, by citation key.

    For a work that is not in `_PAPERS`, the title is the pack's and the rest is from the credit.
    """
    found = {}
    for credit in map(str.strip, pack.credit.split(";")):
        dated = re.search(r"\b\d{4}\b", credit)
        year = dated[0] if dated else ""
        if pack.url and credit in _PAPERS:
            authors, title, place = _PAPERS[credit].split(" | ")
        elif dated and dated.start() and pack.name.isascii() and "(" not in credit:
            names = credit[: dated.start()].strip()
            authors = names.replace("et al.", "and others").replace(", ", " and ")
            title, place = pack.shown_name, pack.url
        else:
            authors, title, place = "", pack.shown_name, "; ".join(filter(None, (credit, pack.url)))
        stem = normalize("NFKD", re.split("[, ]", authors)[0] or pack.name).lower()
        fields = {"author": authors, "title": title, "howpublished": place, "year": year}
        found[re.sub("[^a-z0-9]", "", stem + year) or "pack"] = fields
    return found


def as_bibtex(pack: Pack) -> str:
    text = ""
    for key, fields in entries(pack).items():
        values = {name: latex_text(value) for name, value in fields.items() if value}
        values["title"] = f"{{{values['title']}}}"  # braces make BibTeX keep the capitals
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in values.items())
        text += f"@misc{{{key},\n{lines}}}\n"
    return text if text.isascii() else f'@preamble{{"{LETTER_FALLBACK}"}}\n{text}'
