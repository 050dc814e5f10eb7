"""Arguments that several commands take."""

from typing import Annotated

from typer import Argument, Option

from emoeval.records import PassRule, Reader, Unreadable

PackName = Annotated[str, Argument(metavar="PACK", help="See `emoeval packs`.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON value.")]
ReaderFlag = Annotated[Reader | None, Option(help="How replies are read. Default: the pack's.")]
UnreadableFlag = Annotated[
    Unreadable | None, Option(help="What an unreadable reply counts. Default: the pack's.")
]
PassFlag = Annotated[
    PassRule | None, Option("--pass", help="Which pass is scored. Default: the pack's.")
]
JudgeFlag = Annotated[
    str | None, Option(help="Whose marks score open answers. Default: who has marked most.")
]
ReadByFlag = Annotated[
    str | None, Option(metavar="WHO", help="Whose readings of unreadable replies count.")
]
OnlyRuns = Annotated[
    list[str] | None, Option("--run", metavar="RUN", help="Only this run; may be repeated.")
]
ModelName = Annotated[str, Option(help="Its name at the endpoint, or local:<repo id>.")]
BaseUrl = Annotated[
    str | None,
    Option(help="Default: OPENAI_BASE_URL, else Hugging Face for owner/name, else OpenAI."),
]
Concurrency = Annotated[int, Option(min=1, max=1000, help="Requests at a time.")]
MaxTokens = Annotated[int | None, Option(help="Default: 2048, or 512 if local.")]
