"""The scenarios of EmoBench-M (Hu et al. 2025, arXiv 2502.04424). The skill tags are emoeval's."""

from typing import NamedTuple


class Scenario(NamedTuple):
    name: str
    title: str
    file: str  # in benchmark_json/, without its suffix
    question: str
    skill: str = "fusion"
    language: str = "English"  # the language spoken in the clips
    folder: str = ""  # in dataset/, if its name is not that of `file`

    @property
    def pack(self) -> str:
        return f"emobench-m-{self.name}"


_EMOTION = "Which emotion does the person convey?"
_SENTIMENT = "Which sentiment does the person convey?"

EMOTION_AND_INTENT = Scenario(
    "mc-eiu", "MC-EIU", "MC-EIU", "What are the person’s emotion and intent?", "intentions"
)
LAUGHTER = Scenario("smile", "SMILE", "smile", "Why did the audience laugh?", "cause")

LEVELS = {
    "Foundational emotion recognition": (
        Scenario("ravdess-song", "RAVDESS song", "RAVDSS_song", _EMOTION),
        Scenario("ravdess-speech", "RAVDESS speech", "RAVDSS_speech", _EMOTION),
        Scenario("mosi", "CMU-MOSI", "MOSI", _SENTIMENT),
        Scenario("mosei", "CMU-MOSEI", "MOSEI", _SENTIMENT),
        Scenario("fmsa-sc", "FMSA-SC", "FGMSA", _SENTIMENT, "intensity", "Chinese"),
    ),
    "Conversational emotion understanding": (
        Scenario("mer2023", "MER2023", "mer2023", _EMOTION, language="Chinese"),
        Scenario("ch-sims-v2", "CH-SIMSv2", "ch-simsv2s", _SENTIMENT, language="Chinese"),
        Scenario("ch-sims", "CH-SIMS", "SIMS", _SENTIMENT, language="Chinese", folder="SIMS_test"),
        EMOTION_AND_INTENT,
        Scenario("meld", "MELD", "MELD", _EMOTION),
    ),
    "Socially complex emotion analysis": (
        Scenario("ur-funny", "UR-FUNNY", "funny", "Is the person being funny?", "intentions"),
        Scenario("mustard", "MUStARD", "MUSTARD", "Is the person sarcastic?", "complex states"),
        LAUGHTER,
    ),
}
SCENARIOS = tuple(scenario for scenarios in LEVELS.values() for scenario in scenarios)
