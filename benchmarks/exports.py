"""Record tables of several shapes, as a team might export them, for timing `cmbench decide`."""

import csv
import random
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

TEAMS = ("Finance", "Sales", "Legal", "Support")
# By a row's number, its concept and subject. Rows that share both are written by the teams in turn.
SHAPES: dict[str, Callable[[int], tuple[str, str]]] = {
    "concepts": lambda n: (f"metric {n // 2}", "EMEA"),
    "subjects": lambda n: (f"metric {n // 2 % 5}", f"Region {n // 10}"),
    "versions": lambda n: (f"metric {n % 400 // 20}", f"Region {n % 20 // 4}"),
    "flawed": lambda n: (f"metric {n // 12}", f"Region {n // 3 % 4}"),
    # No word is rare, which is the hardest case for the search.
    "vocabulary": lambda n: (f"w{n // 2 % 41} w{n // 2 % 43 + 50}", f"Area{n // 2 % 29} Q{n // 2 % 4 + 1}"),
}


def write_world(folder: Path, shape: str, records: int) -> None:
    """Write a table with no items, so that every subject is asked about, as in a team's own export."""
    draw, rows, owners = random.Random(0), [], dict[str, str]()
    for n in range(records):
        concept, subject = SHAPES[shape](n)
        start = date(2020, 1, 1) + timedelta(days=n // 400 * 3)
        value = f"orders above {draw.randrange(10**6)} euros that are paid within {draw.randrange(90)} days"
        row = [f"R-{n}", concept, subject, value, start, TEAMS[n % 4], f"DOC-{n // 7}", ""]
        owners.setdefault(concept, "" if shape == "flawed" and not len(owners) % 5 else TEAMS[n % 4])
        if shape == "flawed":  # a fifth each: no value, no start, no source, restricted, sound
            column, cell = draw.choice([(3, ""), (4, "soon"), (6, ""), (7, "Finance"), (7, "")])
            row[column] = cell
        rows.append(row)
    header = ["record_id", "concept", "subject", "value", "valid_from", "team", "source", "release_to"]
    folder.mkdir(parents=True)
    for name, table in (("records", [header, *rows]), ("concepts", [("concept", "owner"), *owners.items()])):
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(table)
