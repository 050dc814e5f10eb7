"""A name that is now in `emoeval.media`."""

from emoeval.media.playable import playable as playable
