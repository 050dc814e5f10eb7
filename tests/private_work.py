"""A workspace with a study that must stay private, marked so that any leak can be searched for."""

from PIL import Image

from emoeval import resources
from emoeval.asking.settings import Settings
from emoeval.records import Answer, Media
from emoeval.store.lines import write_log
from emoeval.store.notes import Note
from emoeval.store.pack_files import read_pack
from emoeval.store.run_files import write_run
from emoeval.store.workspace import Workspace
from tests.examples import choice_item, judge_of, pack_of, run_of

# Every private name starts with NAME, and all private content with CONTENT. What starts with
# TRACE stays private even when its pack and run are shared.
NAME, CONTENT, TRACE = "zqname", "zqcontent", "zqtrace"
PACK, RUN, STARTER_RUN, JUDGE = (f"{NAME}-{each}" for each in ("pack", "run", "mine", "judge"))
STARTER = read_pack(resources.PACKS / "starter-replies")
PICTURE = "0123abcd.jpg"
GPS, GPS_AREA = 0x8825, 0x1C


def stock_private_work(home):
    workspace = Workspace(home)
    home.mkdir(parents=True, exist_ok=True)
    exif = Image.Exif()
    exif.get_ifd(GPS)[GPS_AREA] = f"{TRACE}-position".encode()
    Image.new("RGB", (96, 96), "red").save(home / "taken.jpg", exif=exif)

    items = [
        choice_item(
            str(number),
            text=f"{CONTENT} words {number}",
            source_id=f"{TRACE}-participant-{number}.jpg",
            media=Media(kind="image", file=PICTURE),
            tags={"diagnosis": f"{CONTENT}-{number % 2}"},
        )
        for number in range(1, 7)
    ]
    pack = pack_of(*items, name=PACK, title=f"{CONTENT} ward", description=f"{CONTENT} study")
    workspace.install(pack, [], {PICTURE: home / "taken.jpg"})

    url = f"http://{TRACE}.test:8000/v1"
    asked = Settings.of(RUN, base_url=url, system=f"{CONTENT} system").header(pack)
    answers = [
        Answer(item=item.id, reply=f"sad, {CONTENT}", served_model=f"/srv/{TRACE}/{RUN}")
        for item in items[1:]
    ]
    failed = Answer(item="1", reply=None, error=f"HTTP 500: {TRACE} is down")
    run = asked.model_copy(update={"id": RUN, "answers": (failed, *answers)})
    write_run(workspace.own_runs(PACK), run)

    mine = run_of(STARTER_RUN, [Answer(item=i.id, reply=f"{CONTENT} reply") for i in STARTER.items])
    write_run(workspace.own_runs(STARTER.name), mine)
    marks = "\n".join(f"{criterion.name}: 3" for criterion in STARTER.items[0].rubric)
    verdicts = [(mine, [f"{CONTENT} verdict\n{marks}"])]
    judge = judge_of(JUDGE, STARTER, verdicts, settings={"base_url": url})
    write_log(workspace.own_verdicts(STARTER.name), judge, judge.verdicts)

    for name, item in ((PACK, "2"), (STARTER.name, STARTER.items[0].id)):
        workspace.notebook.write(name, Note(item, "note", text=f"{TRACE} note"))
    return workspace
