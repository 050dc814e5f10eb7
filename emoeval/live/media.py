"""Names that are now in `emoeval.media`."""

from emoeval.media.contents import media_kind as media_kind
from emoeval.media.sound import SAMPLE_RATE as SAMPLE_RATE
