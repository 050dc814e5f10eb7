"""The peak memory of importing 10,000 clips that are embedded in one Parquet file.

uv run python -m tests.benchmarks.embedded_clips
"""

import io
import os
import subprocess
import sys
import time
import wave
from multiprocessing import Process
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from tests.command import COMMAND

CLIPS, SECONDS, RATE = 10_000, 3, 16_000
TARGET_MB = 500


def clip(lot):
    with wave.open(encoded := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, RATE, 0, "NONE", ""))
        sound.writeframes(lot.randbytes(2 * SECONDS * RATE))
    return encoded.getvalue()


def write(path):
    """In groups of 100 rows, as `datasets` writes sound."""
    import pandas as pd

    lot = Random(0)
    audio = [{"bytes": clip(lot), "path": f"{number}.wav"} for number in range(CLIPS)]
    pd.DataFrame({"audio": audio, "label": lot.choices(["sad", "calm"], k=CLIPS)}).to_parquet(
        path, row_group_size=100
    )


def main(folder):
    # In a process of its own, since a child's peak starts from its parent's.
    writer = Process(target=write, args=[path := folder / "clips.parquet"])
    writer.start()
    writer.join()
    started, home = time.monotonic(), {"EMOEVAL_HOME": str(folder / "home")}
    process = subprocess.Popen([*COMMAND, "import", path], env=os.environ | home)
    _, status, usage = os.wait4(process.pid, 0)
    megabytes, seconds = usage.ru_maxrss / 1000, time.monotonic() - started
    print(f"{path.stat().st_size / 1e6:.0f} MB of clips: {megabytes:.0f} MB, in {seconds:.0f} s")
    return status == 0 and megabytes < TARGET_MB


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch)) else "The target was missed.")
