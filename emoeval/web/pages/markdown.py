"""Draw a reply's Markdown as HTML that loads nothing and links nowhere.

A reply comes as a list of `Stretch`es of text. Those that the answer was read from are highlighted.
"""

import re
from collections.abc import Iterable
from html import unescape

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from emoeval.analysis.cards import Stretch

LONGEST_DRAWN = 20_000  # characters; the parser is too slow for a longer reply
# These rare characters stand around each highlighted stretch while the Markdown is parsed.
_START, _END = "\N{LEFT SUBSTITUTION BRACKET}", "\N{RIGHT SUBSTITUTION BRACKET}"
_READ = re.compile(f"{_START}(.*?){_END}", re.DOTALL)
_TEXT_BETWEEN_TAGS = re.compile(r"(?:^|(?<=>))(?!\s*(?:<|$))[^<]+")
_SIGN_OF_MARKDOWN = re.compile(r"[*`|]|__|^ {0,3}(?:[-#>]|\d+\.\s)", re.MULTILINE)
_TAG = re.compile("<[^>]*>")
_FENCE_LANGUAGE = re.compile(r"```\w+$", re.MULTILINE)

# The preset "zero" turns off all syntax but what is listed, so HTML, links and images stay text.
_PARSER = MarkdownIt("zero", {"breaks": True}).enable(
    ["emphasis", "backticks", "newline", "list", "heading", "blockquote", "hr", "fence", "table"]
)
# A heading is drawn as bold text, so that it stays out of the page's own outline.
_PARSER.add_render_rule("heading_open", lambda *_: "<p><strong>")
_PARSER.add_render_rule("heading_close", lambda *_: "</strong></p>")
# A list keeps its own numbers, which may be those of an item's options.
_PARSER.add_render_rule(
    "list_item_open",
    lambda _, tokens, at, *__: f'<li value="{tokens[at].info}">' if tokens[at].info else "<li>",
)
# The usual rule would turn a code fence's language into a CSS class.
_PARSER.add_render_rule(
    "fence", lambda _, tokens, at, *__: f"<pre>{escape(tokens[at].content)}</pre>"
)


def as_written(stretches: Iterable[Stretch]) -> Markup:
    """The reply as plain text, with its highlights."""
    marked = Markup("<mark>{}</mark>")
    return Markup().join(marked.format(text) if is_read else text for text, is_read in stretches)


def _count_letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def markdown(reply: str | list[Stretch]) -> Markup:
    """The reply as Markdown, or as it was written if parsing would lose a highlight or a word."""
    stretches = [Stretch(reply, False)] if isinstance(reply, str) else reply
    plain = "".join(text for text, _ in stretches)
    is_safe_to_parse = len(plain) <= LONGEST_DRAWN and _START not in plain and _END not in plain
    if not is_safe_to_parse or not _SIGN_OF_MARKDOWN.search(plain):
        return as_written(stretches)
    source = "".join(f"{_START}{text}{_END}" if is_read else text for text, is_read in stretches)
    html = _PARSER.render(source)
    loses_a_mark = any(html.count(end) != source.count(end) for end in (_START, _END))
    # The parser drops a row's extra cells, and the words on a fence's first line.
    letters_drawn = _count_letters(unescape(_TAG.sub("", html)))
    if loses_a_mark or letters_drawn < _count_letters(_FENCE_LANGUAGE.sub("", plain)):
        return as_written(stretches)
    # A highlighted stretch may cross HTML tags, so each piece of text in it gets its own <mark>.
    html = _READ.sub(lambda read: _TEXT_BETWEEN_TAGS.sub(r"<mark>\g<0></mark>", read[1]), html)
    return Markup(f'<div class="markdown">{html}</div>')
