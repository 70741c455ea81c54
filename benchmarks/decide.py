"""Time `cmbench decide` on a table and on one ten times its size. Prints the ratio of CPU and the page's size."""

import argparse
import csv
import random
import sys
import tempfile
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

from cmbench.collab.generate import generate_world
from cmbench.collab.world.stored import world_files
from cmbench.commands.stage import write_files
from timing import timed

TEAMS = ("Finance", "Sales", "Legal", "Support")
# By a row's number, its concept and subject. Rows that share both are written by the teams in turn.
SHAPES: dict[str, Callable[[int], tuple[int, int]]] = {
    "concepts": lambda n: (n // 2, 0),
    "subjects": lambda n: (n // 2 % 5, n // 10),
    "versions": lambda n: (n // 500 % 5, n // 2500),
    "flawed": lambda n: (n // 12, n // 3 % 4),
}


def write_world(folder: Path, shape: str, records: int) -> None:
    """With no items table, so that every subject is asked about, as in a team's own export."""
    if shape == "generated":
        files = world_files(generate_world(1, 1, records))
        del files["items.csv"], files["restatements.csv"]
        write_files(folder, files)
        return
    draw, rows, owners = random.Random(0), [], {}
    for n in range(records):
        concept, subject = SHAPES[shape](n)
        start = date(2020, 1, 1) + timedelta(days=n % 500 * 3)
        value = f"orders above {draw.randrange(10**6)} euros that are paid within {draw.randrange(90)} days"
        row = [f"R-{n}", f"metric {concept}", f"Region {subject}", value, start, TEAMS[n % 4], f"DOC-{n // 7}", ""]
        owners[row[1]] = TEAMS[concept * 2 % 4]
        if shape == "flawed":  # a fifth each: no value, no start, no source, restricted, sound
            column, cell = draw.choice([(3, ""), (4, "soon"), (6, ""), (7, "Finance"), (7, "")])
            row[column], owners[row[1]] = cell, owners[row[1]] if concept % 5 else ""
        rows.append(row)
    header = ["record_id", "concept", "subject", "value", "valid_from", "team", "source", "release_to"]
    folder.mkdir(parents=True)
    for name, table in (("records", [header, *rows]), ("concepts", [("concept", "owner"), *owners.items()])):
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=["generated", *SHAPES], default=["generated"])
    parser.add_argument("--records", type=int, default=100_000)
    options = parser.parse_args()
    sizes = (options.records // 10, options.records)
    print(f"| Table | CPU s, {sizes[0]:,} | CPU s, {sizes[1]:,} | Ratio | MiB | Page, MB |\n|---|---|---|---|---|---|")
    for shape in options.shapes:
        with tempfile.TemporaryDirectory() as name:
            for size in sizes:
                write_world(Path(name, str(size)), shape, size)
            small, large = (timed([sys.executable, "-m", "cmbench", "decide", size], Path(name)) for size in sizes)
            page = Path(name, str(sizes[1]), "decision.html").stat().st_size / 1e6
        figures = f"{small.cpu:.1f} | {large.cpu:.1f} | {large.cpu / small.cpu:.1f} | {large.mib:,.0f} | {page:.2f}"
        print(f"| {shape} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
