"""One product's own page: what came back for each item, and the fields of what it returns."""

import json
from collections.abc import Iterator, Mapping, Sequence

from cmbench.collab.pages.call_details import roles
from cmbench.collab.pages.product_views import grouped, label, search_name
from cmbench.collab.world import World
from cmbench.memory.searches.product_format import PRODUCT, ProductRun
from cmbench.report.pages import NOTHING, Column, Table, TableCell, place, tabulate
from cmbench.report.tables import Row

FIELD_COLUMNS = ("run", "record_id", "field", "theirs", "meaning")
_MOST_HITS = 12_000  # on one page, at about 150 bytes each


def search_tables(world: World, rows: Sequence[Row]) -> list[tuple[str, str, Table]]:
    """A table of hits, with its id and heading, for each retriever, filter and depth. The product's come first."""
    records, items = {record.record_id: record for record in world.records}, {i.item_id: i for i in world.items}
    parts = {name: roles(world, item) for name, item in items.items()}

    def hit(row: Row, record_id: str) -> str:
        record = records[record_id]
        notes = [parts[row["item_id"]].get(record), None if record.open_to(row["reader"]) else "restricted"]
        marks = "".join(f" [{note}]" for note in notes if note)
        return f"{record_id}{marks} {record.team} on {record.concept}: {record.value}"

    def line(row: Row) -> list[TableCell]:
        hits = "\n".join(f"{n}. {hit(row, name)}" for n, name in enumerate(_ids(row["returned"], records), start=1))
        found = {1: "yes", 0: "no", None: NOTHING}[row["recall"]]
        return [
            *map(TableCell, (row["item_id"], items[row["item_id"]].question, row["reader"], found, hits or "Nothing"))
        ]

    groups = sorted(grouped(rows, "retriever", "filters", "k").values(), key=lambda own: own[0]["ingest"] is None)
    shown = max(1, _MOST_HITS // max(1, sum(own[0]["k"] for own in groups)))
    headings = ["Item", "Question", "Asked by", "Deciding record found", "Returned, best first"]

    def section(own: Sequence[Row]) -> tuple[str, str, Table]:
        recalled = [row["recall"] for row in own if row["recall"] is not None]
        title = f"{label(own[0])}, top {own[0]['k']}: the deciding record for {sum(recalled)} of {len(recalled)} items"
        caption = "Each item" if len(own) <= shown else f"The first {shown:,} items. The CSV has them all."
        return place(search_name(own[0])), title, Table(caption, headings, [*map(line, own[:shown])], "tables/items")

    return [section(own) for own in groups]


def _ids(returned: object, known: Mapping[str, object]) -> Iterator[str]:
    """Split a cell into record ids. The table joins them with spaces, which a user's id may itself hold."""
    words: list[str] = []
    for word in ("" if returned is None else str(returned)).split(" "):
        if (name := " ".join(words := [*words, word])) in known:
            yield name
            words = []


def field_rows(name: str, run: ProductRun, meanings: Mapping[str, Mapping[str, str]]) -> Iterator[Row]:
    """The fields of the first record that the product returned."""
    searches = (entry for entry in run.stored.values() if (entry["by"], entry["corpus"]) == (PRODUCT, "records"))
    hits = (hit for entry in searches for hit in zip(entry["ids"], entry["records"], strict=False))
    record_id, fields = next(hits, ("", {}))
    for field, value in (fields if isinstance(fields, dict) else {"text": fields}).items():
        meaning = meanings.get(run.manifest["product"], {}).get(field)
        values = (name, record_id, field, json.dumps(value, ensure_ascii=False), meaning)
        yield dict(zip(FIELD_COLUMNS, values, strict=True))


def field_tables(rows: Sequence[Row], files: str) -> list[Table]:
    headings = {"field": "Field", "theirs": "As it was returned", "meaning": "What it holds"}
    columns = [Column(key, heading, number=False) for key, heading in headings.items()]
    return [
        tabulate(f"The fields of {run}, for the record {record}", columns, own, files)
        for (run, record), own in grouped(rows, "run", "record_id").items()
    ]
