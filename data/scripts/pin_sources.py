"""Write a public pack's file in `data/pins/`: the size and SHA-256 of each file that it needs.

    uv run python data/scripts/pin_sources.py MIRROR PACK GLOB...

MIRROR is laid out as <owner>/<repo>/<commit>/<path>, and each quoted GLOB is relative to it.
"""

import sys
from hashlib import sha256
from pathlib import Path

from emoeval import resources


def pin_line(file: Path, mirror: Path) -> str:
    content = file.read_bytes()
    path = file.relative_to(mirror).as_posix()
    return f"{sha256(content).hexdigest()}\t{len(content)}\t{path}\n"


def main(mirror: Path, pack: str, patterns: list[str]) -> None:
    files = []
    for pattern in patterns:
        if not (matches := sorted(mirror.glob(pattern))):
            sys.exit(f"{mirror} has no file that matches {pattern}.")
        files += matches
    lines = [pin_line(file, mirror) for file in dict.fromkeys(files)]
    pins = resources.PINS / f"{pack}.tsv"
    before = len(pins.read_bytes().splitlines()) if pins.exists() else 0
    pins.write_bytes("".join(lines).encode())
    print(f"{pins.name} pinned {before} files, and now pins {len(lines)}.")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:])
