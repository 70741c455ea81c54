"""The tables and claims that pages show about real memory products and the baselines."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from cmbench.report.claims import Claim, cite
from cmbench.report.pages import Column, Table, TableCell, labels, percent, place, tabulate
from cmbench.report.tables import Row


def side_by_side(manifests: Mapping[str, Mapping[str, Any]], tables: Mapping[str, Sequence[Row]]) -> list[Row]:
    """Merge the runs' rows, listing once the baselines that runs on one world share."""
    worlds, rows = dict[str, str](), dict[tuple[Any, ...], Row]()
    for name, manifest in manifests.items():
        files = str([digest for path, digest in manifest["files"].items() if path.startswith("world/")])
        changed = manifest["world"] in worlds.values()
        world = worlds.setdefault(files, f"{manifest['world']} as in {name}" if changed else manifest["world"])
        for row in tables[name]:
            if not rows.get(key := (world, row["retriever"], row["filters"], row["k"]), {}).get("measured"):
                rows[key] = {"world": world, **row}
    return sorted(rows.values(), key=lambda row: (row["world"], row["k"], row["ingest"] is not None))


def label(row: Row) -> str:
    mode = f" {row['version']}, {row['ingest']}" if row["ingest"] else ""
    return f"{row['retriever']}{mode}" + ("" if row["filters"] == "none" else f", by {row['filters']}")


def grouped(rows: Sequence[Row], *keys: str) -> dict[tuple[Any, ...], list[Row]]:
    groups: dict[tuple[Any, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[key] for key in keys), []).append(row)
    return groups


def search_name(row: Mapping[str, Any]) -> str:
    """The id of one retriever's searches with one filter and depth."""
    return "-".join([row["retriever"], row["filters"].replace(" ", "-"), str(row["k"])])


def _row_name(row: Mapping[str, Any]) -> str:
    return f"{row['world']}-{search_name(row)}"


def _found(row: Row) -> int:
    return round(float(row["recall"] * row["answerable"]))


def recall_claims(rows: Sequence[Row]) -> Iterator[Claim]:
    """A claim for each world, on how often each retriever returns the deciding record with no filter."""
    for (world,), own in grouped([row for row in rows if row["measured"] and row["answerable"]], "world").items():
        least = min(row["k"] for row in own)
        plain = [row | {"found": _found(row)} for row in own if row["k"] == least and row["filters"] == "none"]
        modes = sorted({row["ingest"] for row in own if row["ingest"]})
        table = partial(_retrieval_table, [row for row in rows if (row["world"], row["k"]) == (world, least)])
        anchors = (place(_row_name(row), "found") for row in plain)
        cells = cite(table, "products/report.html", "products/retrieval.csv", anchors)
        yield Claim("study.product_recall", own[0] | {"k": least, "modes": modes, "rows": plain}, cells)


def _retrieval_table(rows: Sequence[Row]) -> Table:
    return retrieval_tables(rows)[0]


def spreads(manifests: Mapping[str, Mapping[str, Any]], observed: Sequence[Mapping[str, Any]]) -> dict[str, Claim]:
    """By run, how far its product's figure moved between stores, where that was seen with the run's settings."""
    return {
        name: Claim("study.product_spread", seen).but("study.quoted_spread")
        for name, manifest in manifests.items()
        for seen in observed
        if all(manifest[key] == seen[key] for key in ("product", "version", "ingest", "world"))
    }


def retrieval_tables(rows: Sequence[Row]) -> list[Table]:
    def items(row: Mapping[str, Any]) -> str:
        owner = row if row["ingest"] else next(r for r in rows if r["world"] == row["world"] and r["ingest"])
        return f"../runs/{owner['retriever']}/report.html#{place(search_name(row))}"

    columns = [
        *(Column("label", "Retriever", number=False), Column("found", "Deciding record found")),
        *map(Column, ("recall", "ci_low", "ci_high"), ("Recall", "95% low", "95% high"), [percent] * 3),
        *(Column("of_rivals", "Rivals"), Column("of_superseded", "Superseded")),
        Column("restricted_exposed", "Restricted"),
        *(Column(f"ceiling_{arm.lower()}", f"Ceiling as {arm}", percent) for arm in "BCE"),
    ]
    shown = [
        {**row, "label": label(row) + ("" if row["measured"] else ": not measured")}
        | {"found": f"{_found(row)} of {row['answerable']}" if row["measured"] and row["answerable"] else None}
        | {
            f"of_{kind}": f"{row[f'{kind}_returned']} of {row[kind]}" if row["measured"] else None
            for kind in ("rivals", "superseded")
        }
        for row in rows
    ]
    return [
        tabulate(f"The top {k} in the world {world}", columns, own, "retrieval", items, _row_name)
        for (world, k), own in grouped(shown, "world", "k").items()
    ]


def life_table(run: str, rows: Sequence[Row]) -> Table:
    """The table of life-cycle checks, with a row for each memory and a column for each check."""

    def line(own: Sequence[Row]) -> list[TableCell]:
        about = next((f" ({row['version']}, {row['ingest']})" for row in own if row["ingest"]), "")
        said = (row["verdict"] + (f": {row['held']}\xa0of\xa0{row['cases']}" if row["cases"] else "") for row in own)
        return [*map(TableCell, (own[0]["arm"] + about, *said))]

    headings = ["Memory", *(check.capitalize() for (check,) in grouped(rows, "check"))]
    caption = f"The run {run}: each verdict, and the cases in which the check held"
    return Table(caption, headings, [*map(line, grouped(rows, "arm").values())], "life")


def field_tables(rows: Sequence[Row], files: str = "fields") -> list[Table]:
    columns = labels(field="Field", ours="As we render it", theirs="As it was returned", difference="Difference")
    return [
        tabulate(f"Arm {arm} beside {run}, for the record {record}", columns, own, files)
        for (arm, run, record), own in grouped(rows, "arm", "run", "record_id").items()
    ]
