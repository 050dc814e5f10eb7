"""A name that is now in `emoeval.media`."""

from emoeval.media.waveform import waveform as waveform
