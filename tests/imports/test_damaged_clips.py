"""A damaged clip is reported when it is imported, under the name that its user gave it."""

from emoeval.imports.importer import import_files
from tests.live.material import write_clip
from tests.media.test_damage import POINTER


def table(save, *clips):
    rows = [[number, clip, "How?", "calm|sad", "sad"] for number, clip in enumerate(clips)]
    return save("moods.csv", [["id", "media", "question", "options", "reference"], *rows])


def test_each_damaged_clip_is_named_and_its_item_is_kept(workspace, save, stored_pack):
    whole = write_clip(save("takes/whole.wav", b""), audio="pcm_s16le").read_bytes()
    save("takes/cut.wav", whole[: len(whole) // 2])
    save("takes/header.wav", whole[: whole.index(b"data") + 8])
    save("ada.wav", POINTER)
    save("ben.mp4", POINTER + b"\n")
    clips = "takes/whole.wav", "takes/cut.wav", "takes/header.wav", "ada.wav", "ben.mp4"
    cut, empty, pointers = import_files(workspace, [table(save, *clips)]).remarks
    assert "takes/cut.wav is cut short" in cut
    assert "takes/header.wav cannot be decoded" in empty
    assert all(words in pointers for words in ("ada.wav", "ben.mp4", "git lfs pull"))
    assert len(stored_pack("moods").items) == len(clips)


def test_whole_clips_get_no_remark_even_without_a_sound_or_a_picture(workspace, save):
    write_clip(save("mute.mp4", b""), "mpeg4", "")
    write_clip(save("voice.webm", b""), "", "libopus")
    assert import_files(workspace, [table(save, "mute.mp4", "voice.webm")]).remarks == []
