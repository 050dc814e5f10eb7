"""Store what the user says that an unreadable reply chose."""

from operator import contains

from pydantic import BaseModel

from emoeval.analysis.library import Library
from emoeval.errors import EmoevalError
from emoeval.judging.marking import digest
from emoeval.judging.second_reading import NO_CHOICE
from emoeval.pages.view import View
from emoeval.records import Judge, Verdict
from emoeval.store.run_appender import appending

YOU = Judge(id="you", model="You", origin="human", note="Read in the app.")


class Reading(BaseModel):
    run: str
    digest: str  # of the reply that the user saw
    chose: dict[str, str]  # for each part; empty where nothing was chosen


def save_reading(library: Library, view: View, given: Reading) -> None:
    results = library.results(view.pack)
    pack, run = results.pack, results.run(given.run)
    item = pack.item(view.item)
    chose = {name: given.chose.get(name) for name in item.options}
    if given.chose and not all(map(contains, item.option_labels, chose.values())):
        raise EmoevalError("Pick one option in each list.")
    reply = item.write(chose) if given.chose else NO_CHOICE
    verdicts = [
        Verdict(run=run.id, item=item.id, sample=answer.sample, digest=given.digest, reply=reply)
        for answer, _ in results.answers(run.id, item.id)
        if digest(pack, item, answer) == given.digest
    ]
    if not verdicts:
        raise EmoevalError("That reply has changed since it was shown. Reload the page.")
    with appending(library.workspace.own_readings(pack.name), YOU, pack) as appender:
        appender.append(*verdicts)
