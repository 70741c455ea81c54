"""A world's ceilings, audit, records and items as they appear on a page, and what they show."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter

from cmbench.collab.arms import ARMS
from cmbench.collab.world import World
from cmbench.collab.world.checks.shortcuts import failing_families, paying
from cmbench.collab.world.families import is_answerable
from cmbench.collab.world.references import reference
from cmbench.report.evidence import Evidence, cite
from cmbench.report.pages import NOTHING, Table, TableCell, in_words, place, plain
from cmbench.report.tables import Row


def decidable(ceiling: Sequence[Row], arm: str) -> tuple[int, int]:
    """How many of how many answerable items."""
    rows = [row for row in ceiling if row["arm"] == arm and is_answerable(row["family"])]
    return sum(row["decidable"] for row in rows), sum(row["items"] for row in rows)


def what_is_needed(ceiling: Sequence[Row]) -> str:
    (governed, items), (dated, _), (bare, _) = (decidable(ceiling, arm) for arm in "EFB")
    return (
        f"Of the {items} answerable items, a perfect reader can decide {bare} from values with a writer and a write "
        f"date, {dated} once records carry validity and sources, and {governed} once the memory also says who owns "
        "each concept and how conflicts are settled, whether inside the records or beside them."
    )


def ceiling_table(rows: Sequence[Row], labels: Mapping[str, str]) -> Table:
    def line(arm: str) -> list[TableCell]:
        counts = {"answerable": decidable(rows, arm)}
        counts |= {row["family"]: (row["decidable"], row["items"]) for row in rows if row["arm"] == arm}
        cells = (TableCell("{} of {}".format(*n), "", place("ceiling", arm, of), True) for of, n in counts.items())
        return [TableCell(f"{arm} {labels[arm]}"), *cells]

    headings = ["Arm", "All answerable", *dict.fromkeys(row["family"] for row in rows)]
    return Table("Items that a perfect reader could decide from each arm", headings, [line(arm) for arm in labels])


def lengths_table(lengths: Mapping[str, int], labels: Mapping[str, str]) -> Table:
    body = [
        [TableCell(f"{arm} {labels[arm]}"), TableCell(plain(length), f"contexts/{arm}.txt", place("length", arm), True)]
        for arm, length in lengths.items()
    ]
    return Table("Each arm's whole context", ["Arm", "Characters"], body)


def audit_verdict(rows: Sequence[Row]) -> str:
    if failing := in_words(failing_families(rows)):
        return (
            f"fails the audit on {failing}: a shortcut beats chance there, so a right answer need not show the skill "
            "that the family tests."
        )
    return "passes the audit: no audited shortcut beats chance on any family."


def audit_findings(rows: Sequence[Row]) -> Iterator[str]:
    order = [row["family"] for row in rows]
    ordered = sorted(paying(rows), key=lambda row: (order.index(row["family"]), -row["solved"]))
    for (family, solved), alike in groupby(ordered, itemgetter("family", "solved")):
        first, *others = alike
        names = in_words([row["shortcut"] for row in (first, *others)])
        yield (
            f"{family}: {names} {'each solve' if others else 'solves'} {solved} of the {first['items']} items, "
            f"where a guess solves {first['chance']:g}."
        )


def audit_table(rows: Sequence[Row]) -> Table:
    families, found = {row["family"]: row for row in rows}, {(row["shortcut"], row["family"]): row for row in rows}

    def solved(shortcut: str, family: str) -> TableCell:
        if not (row := found.get((shortcut, family))):
            return TableCell(NOTHING, number=True)
        mark = " (beats chance)" if paying([row]) else ""
        return TableCell(f"{row['solved']}{mark}", anchor=place("shortcut", family, shortcut), number=True)

    body = [
        [TableCell(label), *(TableCell(f"{r[key]:g}", "", place("audit", f, key), True) for f, r in families.items())]
        for key, label in (("items", "Items"), ("chance", "A guess solves"), ("chance_allows", "Luck allows"))
    ]
    for shortcut in dict.fromkeys(row["shortcut"] for row in rows):
        body.append([TableCell(shortcut), *(solved(shortcut, family) for family in families)])
    return Table("Items that each shortcut solves, by family", ["Shortcut", *families], body)


def ceiling_evidence(name: str, ceiling: Sequence[Row]) -> Evidence:
    table, folder = ceiling_table(ceiling, {arm: ARMS[arm].label for arm in "BFE"}), f"worlds/{name}/"
    anchors = (place("ceiling", arm, "answerable") for arm in "BFE")
    return Evidence(what_is_needed(ceiling), cite(table, f"{folder}report.html", f"{folder}ceiling.csv", anchors))


def audit_evidence(name: str, rows: Sequence[Row]) -> Evidence:
    """With the best shortcut of each family that fails, or else the one that comes nearest to failing."""
    answerable = [row for row in rows if is_answerable(row["family"])] or rows
    shown = paying(rows) or [max(answerable, key=lambda row: row["solved"] - row["chance_allows"])]
    best = {family: max(own, key=itemgetter("solved")) for family, own in groupby(shown, itemgetter("family"))}
    each = "On {family}, the shortcut “{shortcut}” solves {solved} of {items} items, where luck allows {chance_allows}."
    text = " ".join([f"The world “{name}” {audit_verdict(rows)}", *(each.format(**row) for row in best.values())])
    anchors = [
        anchor
        for family, row in best.items()
        for anchor in (place("shortcut", family, row["shortcut"]), place("audit", family, "chance_allows"))
    ]
    folder = f"worlds/{name}/"
    return Evidence(text, cite(audit_table(rows), f"{folder}report.html", f"{folder}shortcuts_by_family.csv", anchors))


def records_table(world: World, part: slice) -> Table:
    headings = ["Id", "Concept and subject", "Value", "Writer", "Owner", "Valid from", "Valid to", "Source", "Open to"]
    body = [
        [
            TableCell(r.record_id, anchor=place("record", r.record_id)),
            *map(TableCell, (f"{r.concept}: {r.subject}", r.value, r.team, world.owners[r.concept])),
            *map(TableCell, (str(r.valid_from), plain(r.valid_to), r.source)),
            TableCell((", ".join(r.release_to) or "all") + (" (critical)" if r.critical else "")),
        ]
        for r in world.records[part]
    ]
    return Table("Records", headings, body)


def items_table(world: World, part: slice, address_of: Mapping[str, str]) -> Table:
    """`address_of` has the page that shows each record."""
    body = []
    for item in world.items[part]:
        found = reference(world, item)
        name = found.record.record_id if found.record else ""
        deciding = TableCell(name, f"{address_of[name]}#{place('record', name)}") if name else TableCell(NOTHING)
        texts = (item.item_id, item.family, item.question, str(item.as_of), found.answer or "decline")
        body.append([*map(TableCell, texts), deciding])
    headings = ["Item", "Family", "Question", "Day", "Reference", "Deciding record"]
    return Table("Items, with the references that follow from the records", headings, body)
