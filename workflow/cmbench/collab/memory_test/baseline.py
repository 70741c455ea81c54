"""Compare a test's results with those that an earlier test wrote."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from cmbench.collab.memory_test.judge import Result
from cmbench.errors import UserError
from cmbench.inputs.sheet import read_sheet

COLUMNS = ("check", "cases", "held", "verdict")
_VERDICTS, _MOST_ROWS = ("passed", "failed", "not supported", "not tried"), 1000


class Earlier(NamedTuple):
    """A check's row in the baseline."""

    cases: int
    held: int


def read_baseline(folder: Path, settings: Mapping[str, str], cases: Mapping[str, int]) -> dict[str, Earlier]:
    """Read a folder's checks.csv. It is refused if it came from a test with other `settings` or numbers of `cases`."""
    if not (path := folder / "checks.csv").is_file():
        raise UserError(f"{path}: is not a file. --baseline takes the folder that an earlier --out wrote.")
    if (junit := folder / "junit.xml").is_file():
        try:
            earlier = {each.get("name"): each.get("value") for each in ElementTree.parse(junit).iter("property")}
        except ElementTree.ParseError as error:
            raise UserError(f"{junit}: is not XML: {error}") from None
        if other := [
            f"--{name} {earlier[name]}" for name, value in settings.items() if earlier.get(name, value) != value
        ]:
            raise UserError(f"{folder}: was tested with {' '.join(other)}. Give the same, or make a new baseline.")
    sheet, rows = read_sheet(path, lambda cells: sum(c.strip().lower() in COLUMNS for c in cells), _MOST_ROWS, None), {}
    if not {*COLUMNS} <= {*(names := [name.lower() for name in sheet.names])} or not sheet.lines:
        raise UserError(f"{path}: needs the columns {', '.join(COLUMNS)}, and a row for each check")
    for line in sheet.lines:
        check, total, held, verdict = (line.cell(names.index(column)).strip().lower() for column in COLUMNS)
        if not (total.isdecimal() and held.isdecimal() and int(held) <= int(total) and verdict in _VERDICTS):
            raise UserError(f"{path}, row {line.number}: needs whole numbers for cases and held, and a verdict")
        if check not in cases or check in rows:
            raise UserError(f"{path}, row {line.number}: {check!r} is {'there twice' if check in rows else 'no check'}")
        if int(total) not in (0, cases[check]):
            raise UserError(
                f"{path}, row {line.number}: {check} had {total} cases, and has {cases[check]} now. "
                "Give the same --records, or make a new baseline."
            )
        rows[check] = Earlier(int(total), int(held))
    return rows


def worse(results: Sequence[Result], baseline: Mapping[str, Earlier]) -> list[str]:
    """The checks in which fewer cases hold than before, or more fail."""
    pairs = ((result, baseline.get(result.check, Earlier(0, 0))) for result in results)
    return [now.check for now, then in pairs if now.held < then.held or len(now.failures) > then.cases - then.held]
