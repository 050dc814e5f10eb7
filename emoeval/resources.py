"""Where the shipped files are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent

KIND_STYLES = sorted(PACKAGE.glob("kinds/*/*.css"))
STATIC = ROOT / "assets" / "static"
TEMPLATES = ROOT / "assets" / "templates"
LESSONS = ROOT / "data" / "lessons"
PACKS = ROOT / "data" / "packs"
PINS = ROOT / "data" / "pins"
RUNS = ROOT / "data" / "runs"
VERDICTS = ROOT / "data" / "verdicts"
SHIPPED = (STATIC, TEMPLATES, LESSONS, PACKS, PINS, RUNS, VERDICTS)
