"""Which items a run will ask. A plan that cannot work raises before anything is sent."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from emoeval.asking.channels import CHANNELS, channels_held, channels_of
from emoeval.asking.item_changes import SHUFFLED, change_named, changes_for
from emoeval.asking.models import channel_needed
from emoeval.asking.settings import Settings
from emoeval.asking.subsets import Wanted
from emoeval.errors import EmoevalError
from emoeval.kinds import Item, Pack
from emoeval.kinds.item import PromptSettings
from emoeval.kinds.templates import fill, placeholders
from emoeval.records import Channel
from emoeval.store.pack_media import PackMedia
from emoeval.store.workspace import Workspace


class RunPlan(NamedTuple):
    settings: Settings
    items: list[Item]

    @property
    def samples(self) -> list[tuple[Item, int]]:
        """An item and a sample's number for each answer that the run needs."""
        return [(item, sample) for item in self.items for sample in range(self.settings.samples)]


def media_for(workspace: Workspace, pack: Pack, settings: Settings) -> PackMedia:
    """The pack's clips. Raises if they are lost and the settings need them."""
    media = PackMedia(workspace.pack_folders()[pack.name], pack)
    if media.lost and settings.channels != ("words",):
        raise EmoevalError(media.lost)
    return media


def run_plan(pack: Pack, media: PackMedia, settings: Settings, wanted: Wanted) -> RunPlan:
    """The wanted items, without those that have none of the run's channels."""
    channels = settings.header(pack).channels
    if settings.prompt:
        _check_template(pack, settings.prompt, channels)
    return RunPlan(settings, wanted.of(pack, partial(_has_any_channel, media, channels)))


def changed_plans(
    pack: Pack, media: PackMedia, unchanged: RunPlan, changes: Sequence[str]
) -> list[RunPlan]:
    """A plan for asking the same items under each change, such as "muffled". Empty means all."""
    same_items = Wanted(among={item.id for item in unchanged.items})
    plans = []
    for name in _changes_to_make(pack, unchanged, changes):
        settings = unchanged.settings.under(name)
        items = same_items.of(pack, partial(_can_be_changed, pack, media, settings))
        plans.append(RunPlan(settings, items))
    return plans


def _changes_to_make(pack: Pack, unchanged: RunPlan, wanted: Sequence[str]) -> list[str]:
    settings = unchanged.settings
    offered = changes_for(pack, unchanged.items, settings.header(pack).channels)
    if settings.shuffle:
        offered = [name for name in offered if name != SHUFFLED]
    if needed := channel_needed(settings):
        offered = [name for name in offered if needed in change_named(name).keeps]
    if not offered:
        raise EmoevalError(
            f"{pack.name} asks for {pack.kind.asks_for}, so no answer can be said to have changed."
        )
    for name in wanted:
        change_named(name)  # raises for an unknown name
        if name not in offered:
            raise EmoevalError(
                f"The change {name} means nothing for this model on these items of {pack.name}. "
                f"Choose among {', '.join(offered)}."
            )
    return [name for name in offered if name in wanted or not wanted]


def _check_template(pack: Pack, template: str, channels: Sequence[Channel]) -> None:
    """Raise if the user's prompt has an unknown placeholder, or never shows the items' words."""
    try:
        fill(template, pack.items[0].placeholders(pack, PromptSettings()) | {"attached": ""})
    except EmoevalError as error:
        raise EmoevalError(f"{pack.name}: {error}") from error
    if "words" not in channels:
        return
    with_words = next(item for item in pack.items if "words" in channels_of([item]))
    needed = "text" if with_words.scene else "question"
    if needed not in placeholders(template):
        remedy = ", or leave out the words channel" if with_words.media else ""
        raise EmoevalError(
            f"The prompt never shows an item’s words. Put {{{needed}}} in it{remedy}."
        )


def _can_be_changed(pack: Pack, media: PackMedia, settings: Settings, item: Item) -> bool:
    change = change_named(settings.change)
    if not change.applies(pack, item, settings.channels or CHANNELS):
        return False
    # A video may turn out to have no sound, and then its sound cannot be changed.
    return not change.needs or _has_any_channel(media, [change.needs], item)


def _has_any_channel(media: PackMedia, channels: Sequence[Channel], item: Item) -> bool:
    offered = set(channels_of([item]))
    shared = offered.intersection(channels)
    # Opening every clip would delay the run, so only a clip that may lack every channel is opened.
    if not item.media or "words" in shared or shared == offered:
        return bool(shared)
    try:
        return bool(channels_held(item, media.of(item), channels))
    except EmoevalError:
        return True  # so that the run reports the damaged clip
