"""CuLEmo: how would you feel? The same questions, labelled afresh in each of six countries."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from emoeval.kinds import Item, Pack
from emoeval.kinds.choice.item import ChoiceItem, Part
from emoeval.records import Answer, Option
from emoeval.skills import skill_tags
from emoeval.sources.source import Contents, Downloads, Source, published_run

QUESTIONS = "data/test/{}.tsv"

EMOTIONS = ("anger", "fear", "sadness", "joy", "guilt", "neutral")
ENGLISH = "eng"
# For each model, the folder of its replies and the ending of their file names.
MODELS = {
    "Claude 3.5 Sonnet": ("claude3.5_sonnet_outputs", "claude3.5_sonnet"),
    "Claude 3 Opus": ("claude3_opus_outputs", "claude3_opus"),
    "Gemini 1.5 Flash": ("gemini1.5_flash", "gemini1.5_flash"),
    "GPT-4": ("gpt4_outputs", "gpt-4"),
}


class Country(NamedTuple):
    code: str
    name: str
    language_code: str  # which also names its file of questions
    language: str


COUNTRIES = (
    Country("usa", "United States", ENGLISH, "English"),
    Country("uae", "United Arab Emirates", "ara", "Arabic"),
    Country("deu", "Germany", "deu", "German"),
    Country("eth", "Ethiopia", "amh", "Amharic"),
    Country("ind", "India", "hin", "Hindi"),
    Country("mex", "Mexico", "spn", "Spanish"),
)


def _numbers(rows: list[dict[str, str]], standard: list[dict[str, str]]) -> list[int]:
    """Each row's number among the `standard` rows. The American file has another order."""

    def words(row: dict[str, str]) -> str:
        return re.sub(r"\W", "", row["text_eng"].lower())

    places = defaultdict(list)
    for number, row in enumerate(standard, start=1):
        places[words(row)].append(number)
    # One question is asked twice. Another was reworded, and keeps its own row's number.
    numbers = []
    for number, row in enumerate(rows, start=1):
        unused = places[words(row)]
        numbers.append(unused.pop(0) if unused else number)
    return numbers


def _answered_items(files: Downloads, country: Country) -> Iterator[tuple[int, Item, list[str]]]:
    """For each question in each of the country's languages: its number, item and replies."""
    rows = files.one(QUESTIONS.format(country.language_code)).rows("\t")
    numbers = _numbers(rows, files.one(QUESTIONS.format("deu")).rows("\t"))
    # A country is asked in English and in its own language, and each has its files of replies.
    file_stems = {ENGLISH: f"countries/{country.code}-eng"}
    file_stems[country.language_code] = country.language_code
    for code, stem in file_stems.items():
        language = "English" if code == ENGLISH else country.language
        words = {row["emotion_eng"]: row[f"emotion_{code}"] for row in rows}
        options = [
            Option(label=label, aliases=() if words[label] == label else (words[label],))
            for label in EMOTIONS
        ]
        outputs = [
            files.one(f"{folder}/{stem}_{end}.json").json() for folder, end in MODELS.values()
        ]
        for number, row, *replies in zip(numbers, rows, *outputs, strict=True):
            group, prompt = f"{number}-{country.code}", replies[0]["prompt"]
            lives_in = re.split(r"[,.،፣]", prompt)[0]  # the prompt opens by naming the country
            tags = {"language": language, "culture": country.name, "emotion": row["emotion_eng"]}
            item = ChoiceItem(
                id=f"{group}-{code}",
                text=f"{row[f'text_{code}'].strip()}\n({lives_in})",
                question="Which emotion would you feel?",
                parts=(Part.of(options, row["emotion_eng"], name="emotion"),),
                tags=skill_tags("culture") | tags,
                group=group,  # one country's two languages; other countries may rightly differ
                prompt=prompt,
            )
            yield number, item, [each["pred_emotion"] for each in replies]


def _build(files: Downloads) -> Contents:
    answered = [each for country in COUNTRIES for each in _answered_items(files, country)]
    answered.sort(key=lambda each: each[0])
    runs = []
    for place, model in enumerate(MODELS):
        answers = (Answer(item=item.id, reply=replies[place]) for _, item, replies in answered)
        runs.append(published_run(model, "Published by Belay et al.", answers))
    return Contents([item for _, item, _ in answered], runs)


CULEMO = Source(
    Pack(
        name="culemo",
        title="CuLEmo",
        description="400 questions for six countries, asked in English and in each one’s language.",
        licence="CC BY 4.0, for research only",
        credit="Belay et al. 2025",
        url="https://github.com/llm-for-emotion/culemo",
        labelled_by="its authors' annotators for each country",
        metric="accuracy",
        cluster="situation",
        spoilers=("emotion",),
    ),
    items=4400,
    published_runs=len(MODELS),
    published_models=(4, "Claude 3.5 Sonnet"),
    build=_build,
    # One question, in every country and language.
    cluster_keys=lambda item: [item.id.partition("-")[0]],
)
