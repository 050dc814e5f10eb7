"""The catalogue of benchmarks. It reads headers and first items only, so it scores nothing."""

from typing import NamedTuple

from emoeval.analysis.all_packs import is_starter
from emoeval.analysis.audience import is_owners_run
from emoeval.analysis.library import Library
from emoeval.analysis.model_dates import date_of, newest_run
from emoeval.analysis.privacy import public_header
from emoeval.kinds import Item
from emoeval.records import Run
from emoeval.sources.catalogue import SOURCES, Listing, list_packs
from emoeval.sources.install import download_size
from emoeval.store.pack_files import first_item
from emoeval.store.run_files import readable_header
from emoeval.web.pages.clips import preview_url
from emoeval.web.pages.page import Page, drawn_page
from emoeval.web.pages.view import View

# The packs that "Add the public benchmarks" downloads. The app then opens the first.
OFFERED = ("java-sed", "sakura", "oasis", "eq-bench")


class Benchmark(NamedTuple):
    listing: Listing
    example: Item | None
    models: int  # how many models have answered it, counting answers that are yet to be downloaded
    newest: Run | None  # the run of the newest model


def _benchmark(library: Library, listing: Listing) -> Benchmark:
    name, example, published_models = listing.pack.name, None, 0
    runs = [
        public_header(run) if is_owners_run(path) else run
        for path in library.run_files(name)
        if (run := readable_header(path))
    ]
    models = len({run.model for run in runs if run.origin != "human"})
    if listing.installed:
        example = first_item(library.pack_folders()[name], listing.pack)
    elif published := SOURCES[name].published_models:
        published_models, newest = published
        runs.append(Run(id=newest, model=newest, origin="published"))
    return Benchmark(listing, example, models + published_models, newest_run(runs))


def _sort_key(benchmark: Benchmark) -> tuple[bool, bool, int]:
    """Starter packs come last. Of the others, clips come before text, and then the most models."""
    is_last = is_starter(benchmark.listing.pack)
    has_clips = bool(benchmark.example and benchmark.example.media)
    return is_last, is_last or not has_clips, -benchmark.models


def benchmarks_page(library: Library, view: View) -> Page:
    """Only someone who may install a pack is shown the packs that are not installed."""
    listings, _ = list_packs(library)
    listings = [each for each in listings if each.installed or library.audience.may_write]
    return drawn_page(
        "benchmarks.html",
        view=view,
        benchmarks=sorted((_benchmark(library, each) for each in listings), key=_sort_key),
        sizes={name: download_size(name) for name in SOURCES},
        offered=OFFERED,
        preview_url=preview_url,
        date_of=date_of,
    )
