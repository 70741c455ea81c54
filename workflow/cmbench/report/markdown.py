"""Converts a Markdown page of the manual to HTML, with links, anchors and tables like those of the report."""

import re
from collections.abc import Sequence
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

# A link to a page of the manual. The built pages are all in one folder.
_PAGE = re.compile(r"^(?:\.\./)?(?:(?:guides|reference|studies)/)?([a-z-]+)\.md\b")


def as_html(text: str) -> Markup:
    """Render Markdown as HTML, giving each heading an anchor and each table cell its column's label."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens, headings, column = parser.parse(text), list[str](), 0
    for token, inner in pairwise(tokens):
        said = "".join(child.content for child in inner.children or ())
        if token.type == "heading_open":
            token.attrSet("id", re.sub(r"[^\w -]", "", said.lower()).replace(" ", "-"))  # as GitHub names it
        elif token.type == "table_open":
            token.attrSet("class", "stacks manual")
            headings = []
        elif token.type == "tr_open":
            column = 0
        elif token.type == "th_open":
            headings.append(said)
        elif token.type == "td_open":
            token.attrSet("data-label", headings[column])
            column += 1
        _relink(token.children or ())
    html = parser.renderer.render(tokens, parser.options, {})
    return Markup(re.sub(r"(<td[^>]*>)(.+)</td>", r"\1<div>\2</div></td>", html))


def _relink(inline: Sequence[Token]) -> None:
    """Point links at the built pages. A link to a source file becomes text, since results may be kept elsewhere."""
    for opening, closing in zip(
        *([t for t in inline if t.type == f"link_{end}"] for end in ("open", "close")), strict=True
    ):
        address = str(opening.attrs["href"])
        address = _PAGE.sub(r"\1.html", address)
        opening.hidden = closing.hidden = address.startswith("../")
        opening.attrSet("href", address)
