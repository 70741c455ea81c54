"""HTML pages that work offline from disk. Everything put into a template is escaped."""

import base64
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from markupsafe import Markup

from cmbench import __version__

if TYPE_CHECKING:
    from jinja2 import Environment

TEMPLATES = Path(__file__).parent / "templates"
NOTHING = "–"
MOST_ROWS = 500  # of one table on one page, which keeps the page small whatever the study's size
_WIDE, _LONG = 10, 22  # characters, beyond which a cell takes half of a phone's width, and all of it
_SECTION = re.compile(r'<h2 id="([^"]*)">(.*?)</h2>', re.S)


def percent(fraction: float | None) -> str:
    return NOTHING if fraction is None else f"{100 * fraction:.1f}%"


def points(difference: float | None) -> str:
    return NOTHING if difference is None else f"{100 * difference:+.1f}".replace("-", "−").replace("+0.0", "0.0")


def p_value(p: float | None) -> str:
    return NOTHING if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def plain(value: Any) -> str:
    return NOTHING if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def in_words(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def stated_p(p: float) -> str:
    return f"p = {p_value(p)}".replace("= <", "< ")


def with_interval(row: Mapping[str, Any]) -> str:
    return f"{points(row['difference'])} points (95% interval {points(row['ci_low'])} to {points(row['ci_high'])})"


def counted(number: int, thing: str, things: str = "") -> str:
    return f"{number:,} {thing if number == 1 else things or thing + 's'}"


def dollars(usd: float) -> str:
    return f"${usd:,.2f}" if usd >= 1 or not usd else "<$0.0001" if usd < 0.0001 else f"${usd:.4f}"


# What templates use to show a figure, in pages and in claims.
FILTERS: dict[str, Callable[..., str]] = {
    **{show.__name__: show for show in (percent, p_value, plain, in_words, stated_p, with_interval, counted, dollars)},
    "margin": lambda fraction: f"{100 * fraction:g} points",
    "span": lambda ends: " to ".join(map(percent, ends)),
}


def place(*names: object) -> str:
    """Join names into an HTML id that needs no further quoting in a link."""
    return quote("-".join(map(str, names)), safe="")


@dataclass(frozen=True)
class Column:
    """How a page shows one column. `only` narrows the link behind its numbers; text has no link."""

    key: str
    heading: str
    show: Callable[[Any], str] = plain
    only: Mapping[str, str] | Callable[[Mapping[str, Any]], Mapping[str, str]] | None = None
    number: bool = True


DIFFERENCE = [*map(Column, ("difference", "ci_low", "ci_high"), ("Points", "95% low", "95% high"), [points] * 3)]


def labels(**headings: str) -> list[Column]:
    """Columns of text, from each key's heading."""
    return [Column(key, heading, number=False) for key, heading in headings.items()]


@dataclass(frozen=True)
class TableCell:
    text: str
    link: str = ""
    anchor: str = ""
    number: bool = False

    @property
    def extent(self) -> str:
        return "long" if len(self.text) > _LONG else "wide" if len(self.text) > _WIDE else ""


@dataclass(frozen=True)
class Table:
    """A table as a page shows it. `files` is the path of its downloads, without a suffix."""

    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[TableCell]]
    files: str = ""

    @property
    def stacks(self) -> bool:
        """Whether a phone shows each row as a block of labelled cells, since the columns would not fit."""
        return len(self.headings) > 2 or any(cell.extent for row in self.rows for cell in row)


def tabulate(
    caption: str,
    columns: Sequence[Column],
    rows: Sequence[Mapping[str, Any]],
    files: str,
    link: Callable[[Mapping[str, Any]], str] | None = None,
    name: Callable[[Mapping[str, Any]], str] | None = None,
) -> Table:
    """Build a page's table from rows. `link` says where a row's numbers lead, and `name` begins its cells' ids."""

    def cell(row: Mapping[str, Any], column: Column) -> TableCell:
        anchor = place(name(row), column.key) if name else ""
        if (value := row[column.key]) is None:
            return TableCell(NOTHING, anchor=anchor, number=column.number)
        return TableCell(column.show(value), link(row) if link and column.number else "", anchor, column.number)

    return Table(caption, [c.heading for c in columns], [[cell(row, c) for c in columns] for row in rows], files)


def image_address(svg: Path) -> str:
    return svg_address(svg.read_bytes())


def svg_address(content: bytes) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(content).decode()


def _with_contents(body: Markup) -> Markup:
    """Insert a table of contents before the first section. `body` is rendered, so its only tags are our own."""
    sections = list(_SECTION.finditer(body))
    if len(sections) < 3:
        return body
    links = "".join(f'<li><a href="#{found[1]}">{found[2]}</a></li>' for found in sections)
    start = sections[0].start()
    return body[:start] + Markup(f'<nav class="contents" aria-label="Contents"><ol>{links}</ol></nav>') + body[start:]


@cache
def _environment() -> "Environment":
    # Figures use this module's number formats, and need neither of these.
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    from cmbench.report import glossary

    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        optimized=False,  # a job renders most templates once, and folding constants costs more than it saves
    )
    environment.globals |= {"version": __version__, "glossary": glossary.groups(), "most_rows": MOST_ROWS}
    environment.filters |= FILTERS | {"with_contents": _with_contents, "with_terms": glossary.with_terms}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def render_page(template: str, **content: Any) -> str:
    return _environment().get_template(template).render(**content)
