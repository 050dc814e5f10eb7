"""Prepare `emoeval explain`: choose the errors, and the types, that a model is given to tag."""

import math
from collections.abc import Sequence
from itertools import zip_longest

from emoeval.analysis.coding import first_samples
from emoeval.analysis.library import Library
from emoeval.analysis.mistakes import errors_of
from emoeval.analysis.query import Query
from emoeval.asking.options import ExplainOptions
from emoeval.asking.roles.tagging import Tagging
from emoeval.asking.settings import Settings
from emoeval.errors import EmoevalError
from emoeval.formatting import listed
from emoeval.records import Definition
from emoeval.store.notes import Study

USUAL_SAMPLE = 100  # how many of each run's errors a model tags


def tagging_role(
    library: Library, pack: str, runs: Sequence[str], settings: Settings, options: ExplainOptions
) -> Tagging:
    """The job of tagging these runs' errors, in the order in which people are shown them."""
    results = library.results(library.with_partner_of(Query(pack), runs))
    studies = {study.run: study for study in library.studies() if study.pack == pack}
    behaviour, queues = " ".join(options.behaviour.split()), []
    for run in {run.id: run for run in map(results.run, runs)}.values():
        study = studies.get(run.id, Study(pack, run.id))
        below = math.inf if behaviour else study.below  # a right answer may show a behaviour too
        items = errors_of(results, run.id, below, study.seed)[: options.limit or USUAL_SAMPLE]
        queues.append([(run, answer) for answer in first_samples(results, run.id, items)])
    # The runs take turns, so that the types which a model proposes come from every run's errors.
    answers = [each for turn in zip_longest(*queues) for each in turn if each]
    if not answers:
        raise EmoevalError(f"{listed(runs)} made no error on {pack} that a model could tag.")
    own_types = () if options.propose else library.codebook().types
    types = [Definition(name=each.name, text=each.definition) for each in own_types]
    return Tagging(library.workspace, results.pack, settings, answers, types, behaviour)
