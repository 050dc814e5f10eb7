"""Sound that a table holds as numbers reaches a model as that sound."""

from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from PIL import ExifTags, Image

import emoeval
from emoeval.errors import EmoevalError
from emoeval.imports.files import File
from emoeval.imports.tables.typed_rows import typed_table
from tests.media.material import heard, seen, tone

VOICE = tone(0.25, 16_000)


def stored(tmp_path, cell):
    file = File(tmp_path / "table", "table", scratch=tmp_path)
    return typed_table(file, ["clip"], [[cell]], {}).columns["clip"].cells[0].path


def sent(tmp_path, array, rate=16_000):
    return heard(stored(tmp_path, {"array": array, "sampling_rate": rate}))


def as_type(kind, bits=None):
    kind = np.dtype(kind)
    if kind.kind == "f" and not bits:
        return VOICE.astype(kind)
    full = 2.0 ** ((bits or 8 * kind.itemsize) - 1)
    return (VOICE * full + (full if kind.kind == "u" else 0)).round().astype(kind)


@pytest.mark.parametrize(
    ("kind", "bits"),
    [
        *(
            (kind, None)
            for kind in ["i1", "i2", ">i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
        ),
        *(("i4", 16), ("i4", 24), ("i8", 16), ("i8", 32), ("f4", 16), ("f8", 32)),
    ],
)
def test_an_array_of_any_type_is_the_same_wave(tmp_path, kind, bits):
    assert sent(tmp_path, as_type(kind, bits)) == pytest.approx(VOICE, abs=0.005)


@pytest.mark.parametrize("kind", ["i2", "i4", "u1", "u2", "f8"])
def test_a_list_is_the_same_wave(tmp_path, kind):
    assert sent(tmp_path, as_type(kind).tolist()) == pytest.approx(VOICE, abs=0.005)


@pytest.mark.parametrize(
    "form", [np.array, np.transpose, list, lambda rows: np.transpose(rows).tolist()]
)
@pytest.mark.parametrize("signs", [[1], [1, 1], [1, -1], [0, 1], [0, 0, 1, 0, 0, 0]])
def test_channels_may_be_the_rows_or_the_columns(tmp_path, form, signs):
    channels = form([sign * as_type("i2") for sign in signs])
    assert sent(tmp_path, channels) == pytest.approx(VOICE, abs=0.001)


def test_a_function_hears_the_16_bit_arrays_of_a_dataframe():
    clips = [{"array": sign * as_type("i2"), "sampling_rate": 16_000} for sign in (1, -1)]
    emoeval.add_pack("mine", pd.DataFrame({"clip": clips, "label": ["sad", "happy"]}))

    def listener(question):
        return "sad" if np.allclose(question.audio(), VOICE, atol=0.001) else "happy"

    emoeval.run("mine", listener)
    assert emoeval.leaderboard("mine")["score"].max() == 100


def test_floats_past_full_strength_are_scaled_and_not_clipped(tmp_path):
    assert sent(tmp_path, 5 * VOICE) == pytest.approx(VOICE / VOICE.max(), abs=0.001)


def test_a_faint_or_silent_array_stays_so(tmp_path):
    assert np.array_equal(sent(tmp_path, np.int16([0, 1, -1, 0])) * 2**15, [0, 1, -1, 0])
    assert not sent(tmp_path, [0] * 800).any()


@pytest.mark.parametrize(
    ("array", "rate", "cause"),
    [
        ([0.1, float("nan")], 8000, "not a number"),
        (["a", "b"], 8000, "not a number"),
        ([0.1, None], 8000, "not a number"),
        ([[0.1, 0.2], [0.1]], 8000, "differ in length"),
        (np.zeros((2, 2, 9)), 8000, "shape"),
        (np.zeros((80, 300)), 8000, "shape"),
        *((VOICE, rate, "sampling_rate") for rate in (None, 0, -1, "fast")),
    ],
)
def test_an_array_that_is_no_sound_is_refused_with_its_row(tmp_path, array, rate, cause):
    with pytest.raises(EmoevalError, match=f"row 1.*{cause}"):
        sent(tmp_path, array, rate)


def test_a_photograph_in_a_table_stays_upright(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (40, 24)).save(saved := BytesIO(), "JPEG", exif=exif)
    assert seen(stored(tmp_path, Image.open(saved)))[0].size == (24, 40)
