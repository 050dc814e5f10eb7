"""What well-known models take, by their names, so that it holds behind a gateway too.

From the services' documentation and source. What a name cannot tell, `arrival` finds out.
"""

import re
from typing import NamedTuple

from emoeval.live.channels import CHANNELS
from emoeval.records import Channel


class Service(NamedTuple):
    names: str  # a pattern for the start of a model's name, in lower case
    channels: tuple[Channel, ...] = CHANNELS
    preset: str = ""  # where it is asked if no base URL is given
    only_streams: bool = False
    one_attachment: bool = False  # so a video goes whole, with its sound inside
    data_prefix: str = ""  # before the base64 of a sound or a video, in place of the usual


_OPENAI = r"(?:openai/)?(?:ft:)?"
SERVICES = {
    "OpenAI’s audio models": Service(rf"{_OPENAI}gpt-[\w.-]*audio", ("voice", "words")),
    "OpenAI’s text models": Service(rf"{_OPENAI}(?:gpt-3\.5|gpt-oss|o[13]-mini)", ("words",)),
    "OpenAI’s other models": Service(rf"{_OPENAI}(?:(?:chat)?gpt-\d|o\d\b)", ("face", "words")),
    "Claude": Service("(?:anthropic[/.])?claude-", ("face", "words"), "anthropic"),
    "Gemini": Service("gemini-", preset="gemini"),
    # Under an owner's name, as in Qwen/Qwen3-Omni, the weights are served by something else.
    "Qwen-Omni on DashScope": Service(
        r"qwen[\d.]*-omni",
        preset="dashscope",
        only_streams=True,
        one_attachment=True,
        data_prefix="data:;base64,",
    ),
}
UNKNOWN = Service("")


def service_of(model: str) -> Service:
    return next((row for row in SERVICES.values() if re.match(row.names, model.lower())), UNKNOWN)
