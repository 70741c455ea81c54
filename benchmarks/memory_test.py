"""Time `cmbench test` with `Reference`, at a number of records and at ten times as many."""

import argparse
import sys
import tempfile
from pathlib import Path

from timing import timed

REFERENCE = "resources/memories/reference.py:Reference"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=300)
    records, first = parser.parse_args().records, None
    print("| Records | Seconds | CPU s | CPU, against the first | MiB |\n|---|---|---|---|---|")
    for size in (records, 10 * records):
        with tempfile.TemporaryDirectory() as name:
            cost = timed(
                [sys.executable, "-m", "cmbench", "test", REFERENCE, "--records", size, "--out", "out"], Path(name)
            )
        first = first or cost
        print(
            f"| {size:,} | {cost.seconds:.1f} | {cost.cpu:.1f} | {cost.cpu / first.cpu:.1f} | {cost.mib:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
