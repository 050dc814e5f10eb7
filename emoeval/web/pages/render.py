"""Render the Jinja templates. Every value is escaped unless a template says otherwise."""

from functools import cache
from types import SimpleNamespace
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from emoeval import formatting, resources
from emoeval.analysis.query import token
from emoeval.errors import for_page
from emoeval.kinds.kind import Kind
from emoeval.store.subjects import answer_digest
from emoeval.web.pages.markdown import as_written, markdown

# The path under which emoeval's own routes lie, relative to the app's page.
ROOT = "emoeval"


def _along(value: float, low: float, high: float) -> str:
    """Where a value lies between an axis's ends, as a CSS percentage. A macro would be slower."""
    return f"{100 * (min(max(value, low), high) - low) / (high - low):.1f}%"


_environment = Environment(
    loader=FileSystemLoader([resources.TEMPLATES, resources.PACKAGE]),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters.update(
    {
        name: getattr(formatting, name)
        for name in ("figure", "counted", "listed", "reading_in_words", "short_name", "signed")
    },
    along=_along,
    answer_digest=answer_digest,
    as_written=as_written,
    for_page=for_page,
    markdown=markdown,
    brief=lambda value: f"{round(value, 2):g}",
)


@cache
def _macros_of(kind: Kind) -> SimpleNamespace:
    """The macros in a kind's view.html, and the usual ones that the kind does not replace."""
    usual = _environment.get_template("kinds/view.html").module
    own = _environment.get_template(kind.template("view")).module
    return SimpleNamespace(**vars(usual) | vars(own))


_environment.globals.update(root=ROOT, token=token, macros_of=_macros_of)


def render(template: str, **values: Any) -> str:
    return _environment.get_template(template).render(values)
