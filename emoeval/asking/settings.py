"""Everything that decides what a model is asked.

A run's id is a hash of its settings, so the same settings find and resume the same run.
"""

import json
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import Field, field_serializer, field_validator

from emoeval.asking.channels import channels_of, missing_channels
from emoeval.asking.item_changes import change_named
from emoeval.asking.options import FRAMES, ItemOptions, ModelOptions, RunOptions
from emoeval.asking.services import (
    FUNCTION,
    LOCAL,
    PRESETS,
    Service,
    checked_url,
    default_url,
    public_url,
    service_of,
)
from emoeval.errors import EmoevalError
from emoeval.formatting import counted
from emoeval.kinds import Pack
from emoeval.records import (
    LONGEST_NAME,
    RENAMED_FROM,
    Channel,
    Judge,
    Name,
    Run,
    change_phrase,
    slug,
)

MAX_TOKENS = 2048  # the cap on a visitor's request; the owner's has no cap by default
LOCAL_MAX_TOKENS = 512  # small models loop until the cap, at a few tokens a second
FUNCTION_NOTE = "A Python function."
WEIGHTS = "weights"  # among a run's settings: a stamp of the files of a model in a folder


class Settings(ItemOptions):
    """A model with its options. `Settings.of` fills in the defaults that depend on each other."""

    model: Name
    temperature: float = Field(0.0, ge=0, le=2)
    run_name: str = Field("", max_length=LONGEST_NAME)
    change: str = ""  # how a probe alters each item, such as "muffled"; empty in an ordinary run

    @classmethod
    def of(cls, model: str, **options: Any) -> Self:
        """The settings for a model. An option that is None takes its default."""
        settings = cls.checked(model=model.strip(), **options)
        settings._refuse_conflicts()
        filled: dict[str, Any] = {
            name: value for name, value in settings._defaults.items() if options.get(name) is None
        }
        if not settings.in_process:
            filled["base_url"] = checked_url(settings.base_url or default_url(model))
        if settings.partner and not settings.partner.startswith((LOCAL, FUNCTION)):
            url = settings.partner_url or settings.base_url or default_url(settings.partner)
            filled["partner_url"] = checked_url(url)
        filled["video"] = settings.video or settings.service.one_attachment
        return settings.model_copy(update=filled)

    @classmethod
    def chosen(cls, model: str, options: ModelOptions) -> Self:
        """The settings for a model, from a job's options. Options such as `limit` are ignored."""
        given = {name: value for name, value in options if name in cls.model_fields}
        if isinstance(options, RunOptions):
            given["run_name"] = options.name
        return cls.of(model, **given)

    def under(self, change: str) -> Self:
        """The same settings, for items that are altered by this change, such as "muffled"."""
        change_named(change)  # raises for an unknown name
        return self.model_copy(update={"change": change})

    @field_validator("run_name")
    @classmethod
    def _on_one_line(cls, name: str) -> str:
        return " ".join(name.split())

    @field_serializer("base_url", "partner_url")
    def _without_credentials(self, url: str) -> str:
        return public_url(url)

    def _refuse_conflicts(self) -> None:
        if not self.name:
            raise EmoevalError(f"Name a model after {LOCAL}, such as its Hugging Face repo id.")
        if self.in_process and self.base_url:
            raise EmoevalError(f"{self.model} runs in this process, so it takes no base URL.")
        if self.video and self.in_process:
            raise EmoevalError("Only a model at an endpoint is sent whole video.")
        if self.reasoning_effort and self.in_process:
            raise EmoevalError("Only a model at an endpoint takes a reasoning effort.")
        if self.guided and not self.local:
            raise EmoevalError(f"Guided answering needs a model in this process: {LOCAL}<repo id>.")
        if self.guided and (self.revise or self.reasoning):
            raise EmoevalError("A guided reply holds only the answer: no revision, no reasoning.")

    @property
    def _defaults(self) -> dict[str, float | None]:
        return {
            # Several samples of one prompt need a temperature, or their replies would be the same.
            "temperature": 1.0 if self.samples > 1 and not self.shuffle else 0.0,
            "max_tokens": LOCAL_MAX_TOKENS if self.local else None,
            "frames": FRAMES,
        }

    @property
    def needs_its_temperature(self) -> bool:
        """Whether the temperature must be sent: it is neither our default nor the servers' (1)."""
        return self.temperature not in (self._defaults["temperature"], 1)

    @property
    def local(self) -> bool:
        return self.model.startswith(LOCAL)

    @property
    def is_function(self) -> bool:
        return self.model.startswith(FUNCTION)

    @property
    def in_process(self) -> bool:
        return self.local or self.is_function

    @property
    def name(self) -> str:
        """The model's name, without `local:` or `python:`."""
        return self.model.removeprefix(LOCAL if self.local else FUNCTION)

    @property
    def service(self) -> Service:
        return service_of(self.model)

    def fitted(self, offered: Sequence[Channel]) -> tuple[Self, str]:
        """The settings with only the offered channels that the model takes, and a remark on that.

        Channels that the user chose stay as they are.
        """
        taken = tuple(channel for channel in offered if channel in self.service.channels)
        if self.channels or len(taken) in (0, len(offered)):
            return self, ""
        left_out = " or ".join(channel for channel in offered if channel not in taken)
        remark = f"{self.name} takes no {left_out}, so it is given the {' and the '.join(taken)}."
        return self.model_copy(update={"channels": taken}), remark

    @property
    def for_partner(self) -> "Settings":
        return Settings.of(self.partner, base_url=self.partner_url or None)

    def check(self, pack: Pack) -> None:
        """Raise if an option means nothing for this kind of pack."""
        optional = ("partner", "revise", "shuffle", "guided", "reasoning")
        pack.kind.check_run_settings(pack, [name for name in optional if getattr(self, name)])

    def header(self, pack: Pack, hashed_cap: int | None = None) -> Run:
        """The run that these settings make on this pack, as yet without answers.

        With `hashed_cap`, it has the id that version 0.2.0 gave to a run with that cap on tokens.
        """
        self.check(pack)
        change, offered = change_named(self.change), channels_of(pack.items)
        if missing := [channel for channel in self.channels if channel not in offered]:
            raise missing_channels(pack.name, missing, offered)
        channels = change.kept_of(self.channels or offered)
        settings = self._stored_settings(pack, channels)
        # Defaults are not hashed, so that adding a setting later changes no existing id.
        hashed = self.model_dump(include={"model", "samples", *settings}, exclude_defaults=True)
        if hashed_cap:
            hashed["max_tokens"] = hashed_cap
        # A change that withholds channels is not hashed: `voice-only` is `--channels voice`.
        if self.change and not change.withholds:
            hashed["change"] = self.change
        place = "Run in-process." if self.local else f"Asked at {public_url(self.base_url)}."
        if self.run_name:
            settings[RENAMED_FROM] = self.name
        if self.local and Path(self.name).is_dir():
            settings[WEIGHTS] = _weights_stamp(Path(self.name))
        return Run(
            id=self._id_from([channels, hashed]),
            model=self.run_name or self.name,
            variant=self.variant(pack, channels),
            origin="recorded",
            channels=channels,
            change=self.change,
            note=FUNCTION_NOTE if self.is_function else place,
            samples=self.samples,
            settings=settings,
        )

    def _id_from(self, hashed: list[Any]) -> str:
        digest = sha256(json.dumps(hashed, sort_keys=True).encode()).hexdigest()
        return f"{slug(self.name[-60:])}-{digest[:6]}"

    def _stored_settings(self, pack: Pack, channels: Sequence[Channel]) -> dict[str, Any]:
        """The settings that affect the replies on this pack, which the run stores and hashes."""
        unused = {"model", "channels", "samples", "run_name", "max_tokens", "change"}
        unused |= {
            name
            for name in ("prompt", "system", "partner", "partner_url", "reasoning_effort")
            if not getattr(self, name)
        }
        has_video = any(item.media and item.media.kind == "video" for item in pack.items)
        whole = self.video and has_video and "face" in channels
        unused |= {"frames" if whole else "video"}
        if "face" not in channels:
            unused.add("frames")
        if self.is_function:
            unused |= {"temperature", "frames"}
        settings = self.model_dump(exclude=unused)
        if self.partner:
            settings["partner"] = self.for_partner.name
        return settings

    def variant(self, pack: Pack, channels: tuple[Channel, ...]) -> str:
        """What follows the model's name in the label of a run, such as "voice only, shuffled"."""
        phrases = self._label_phrases(self._stored_settings(pack, channels))
        # A Python function's label always names the change, even a change such as `voice-only`.
        if self.change and self.is_function:
            return ", ".join([change_phrase(self.change), *phrases])
        if self.change and not change_named(self.change).withholds:
            # Not appended: "at HOST" must stay last, where analysis/privacy.py finds and hides it.
            phrases.insert(0, change_phrase(self.change))
        if channels != channels_of(pack.items):
            phrases.insert(0, f"{' and '.join(channels) or 'question'} only")
        elif "voice" in channels and "words" in channels:
            # Without this phrase, the score would be taken to measure hearing alone.
            phrases.insert(0, "with transcript")
        return ", ".join(phrases)

    def judge(self) -> Judge:
        """This model as a judge. The id ignores `max_tokens`, so a new limit resumes the job."""
        settings = self.model_dump(include={"base_url", "reasoning_effort"}, exclude_none=True)
        return Judge(
            id=self._id_from([self.model, settings]),
            model=self.name,
            variant=", ".join(self._label_phrases(settings)),
            origin="recorded",
            settings=settings,
        )

    def _label_phrases(self, settings: dict[str, Any]) -> list[str]:
        """A phrase, such as "3 samples", for each stored setting that differs from its default."""
        url = settings["base_url"]
        hosted = {preset.base_url: preset.title for preset in PRESETS.values() if preset.key_name}
        place = hosted.get(url, urlsplit(url).netloc)
        changed = {
            name for name, usual in self._defaults.items() if settings.get(name, usual) != usual
        }
        prompt_hash = sha256(json.dumps([self.prompt, self.system]).encode()).hexdigest()[:4]
        phrases = {
            f"own prompt {prompt_hash}": settings.get("prompt") or settings.get("system"),
            "whole video": settings.get("video"),
            "guided": self.guided,
            "revised": self.revise,
            "with reasoning": self.reasoning,
            f"effort {self.reasoning_effort}": self.reasoning_effort,
            "shuffled": self.shuffle,
            f"{self.samples} samples": self.samples > 1,
            f"temperature {self.temperature:g}": "temperature" in changed,
            counted(self.frames, "frame"): "frames" in changed,
            f"at {place}": place not in ("", PRESETS[self.service.preset or "openai"].title),
        }
        return [phrase for phrase, applies in phrases.items() if applies]


def _weights_stamp(folder: Path) -> str:
    """A hash of the weights' names, sizes and times, which changes when they are saved again."""
    files = ((path.name, path.stat()) for path in sorted(folder.iterdir()) if path.is_file())
    listed = [
        (name, status.st_size, status.st_mtime_ns)
        for name, status in files
        if name.endswith((".safetensors", ".bin"))
    ]
    return sha256(json.dumps(listed).encode()).hexdigest()[:12]
