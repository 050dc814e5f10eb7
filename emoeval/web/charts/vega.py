"""Use vl-convert to draw charts as SVG, and to bundle Vega's scripts so that no CDN is needed.

vl-convert runs in a subprocess, because it takes over 100 MB that it never gives back.
"""

import json
import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import Any

from emoeval.errors import EmoevalError
from emoeval.store.disk import replacing
from emoeval.web.charts.style import INK, MUTED, USUAL_WIDTH, Chart, paint

# Room for the labels, in case the reader's font is wider than the font that measured them.
PADDING = {"left": 28, "right": 8, "top": 4, "bottom": 4}
_DRAW = (
    "import json, sys, vl_convert; json.dump("
    "[vl_convert.vegalite_to_svg(chart) for chart in json.load(sys.stdin)], sys.stdout)"
)
# XML cannot hold these characters, so each is drawn as Unicode's picture of it.
_STAND_INS = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n\r"}
_STAND_INS |= {0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD}
_PRINT_BUNDLE = (
    "import sys, vl_convert; sys.stdout.buffer.write(vl_convert.javascript_bundle().encode())"
)
_BUNDLING = Lock()  # browsers that ask at once must not each start a subprocess
# Up to 100 characters, ending if possible at a space or at the "|" between two settings.
_SUBTITLE_LINE = r".{1,100}(?:[| ]|$)|.{100}"


def _for_xml(value: Any) -> Any:
    """A copy of some JSON data, with the `_STAND_INS` in all of its text."""
    if isinstance(value, dict):
        return {name: _for_xml(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_for_xml(each) for each in value]
    return value.translate(_STAND_INS) if isinstance(value, str) else value


def titled(chart: Chart, title: str, lines: Sequence[str]) -> Chart:
    """The chart under a title and some lines of small print, for saving as a picture."""
    subtitle = [piece for line in lines for piece in re.findall(_SUBTITLE_LINE, line)]
    look = {"color": paint(INK), "subtitleColor": paint(MUTED), "subtitleFontSize": 10}
    place = {"anchor": "start", "offset": 12}
    return chart | {"title": {"text": title, "subtitle": subtitle, **look, **place}}


def as_svg(charts: Sequence[Chart]) -> list[str]:
    """Draw each chart as SVG, in the light theme."""
    sized = [chart | {"width": USUAL_WIDTH, "padding": PADDING} for chart in charts]
    text = json.dumps(_for_xml(sized))
    return list(json.loads(_output_of(_DRAW, text)))


def _output_of(script: str, given: str = "") -> bytes:
    """Run a Python script in a subprocess, with `given` as its input."""
    done = subprocess.run([sys.executable, "-c", script], input=given.encode(), capture_output=True)
    if done.returncode < 0:  # killed by a signal, as when its JavaScript engine runs out of memory
        raise EmoevalError(
            "The charts could not be drawn, most likely because memory is limited, as by "
            "`ulimit -v`: the program that draws them reserves many gigabytes of addresses."
        )
    done.check_returncode()
    return done.stdout


def vega_bundle(cache_folder: Path) -> bytes:
    """Vega's scripts as one file, which is made once and then kept in the cache folder."""
    with _BUNDLING:
        return _bundle(cache_folder)


@cache
def _bundle(cache_folder: Path) -> bytes:
    path = cache_folder / f"vega-{version('vl-convert-python')}.js"
    if path.exists():
        return path.read_bytes()
    bundle = _output_of(_PRINT_BUNDLE)
    # A workspace that cannot be written to still gets its charts.
    with suppress(EmoevalError), replacing(path) as draft:
        cache_folder.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(bundle)
    return bundle
