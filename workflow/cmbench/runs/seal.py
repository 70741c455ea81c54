"""Sealing a run, and checking a sealed one down to the row."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from cmbench.errors import UserError, refuse
from cmbench.runs.folder import CHECKSUMS, RESPONSES, Run, open_run, refuse_outstanding_batch, write_durably
from cmbench.runs.instrument import pretty_json, sha256

EXPECTED = "expected"
_ROW_DIGESTS = f"{EXPECTED}/rows.txt"
_CODE = f"{EXPECTED}/code.json"
_DIGEST_LENGTH = 12  # only to find a row: the proof is the whole file's SHA-256
_STRAY = re.compile(r"(^|/)(\.|Thumbs\.db$|desktop\.ini$)")


def check_seal(folder: Path) -> None:
    """Refuse any difference from a run's seal, if it has one."""
    if (folder / CHECKSUMS).exists():
        refuse(list(_breaches(folder)))
    elif (folder / EXPECTED).exists():
        raise UserError(f"{folder / CHECKSUMS}: has been removed since the run was sealed; restore it, or seal again")


def open_checked(folder: Path) -> Run:
    check_seal(folder)
    return open_run(folder)


def sealed_files(folder: Path) -> dict[str, str]:
    """The checksums in a run's SHA256SUMS, by path."""
    sums = {}
    for row, line in enumerate((folder / CHECKSUMS).read_text("utf-8", "replace").splitlines(), start=1):
        if not (match := re.fullmatch(r"([0-9a-f]{64}) [ *](.+)", line)):
            raise UserError(f"{folder / CHECKSUMS}, row {row}: is not a checksum and a path")
        sums[match[2]] = match[1]
    return sums


def _present(folder: Path) -> list[str]:
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return sorted(name for name in names if name != CHECKSUMS and not _STRAY.search(name))


def _breaches(folder: Path, *, with_expected: bool = True) -> Iterator[str]:
    sums, present = sealed_files(folder), _present(folder)
    for name in sorted({*sums, *present}):
        if name.startswith(f"{EXPECTED}/") and not with_expected:
            continue
        if name not in sums or name not in present:
            yield f"{folder / name}: has been {'removed' if name in sums else 'added'} since the run was sealed"
        elif sums[name] not in map(sha256, _readings(folder / name)):
            sealed = _sealed_rows(folder, name)
            changes = list(_row_changes(sealed, _digests(folder / name))) if sealed else []
            for row, change in changes:
                yield f"{folder / name}, row {row}: has been {change} since the run was sealed"
            if not changes:
                yield f"{folder / name}: has been edited since the run was sealed"


def _readings(path: Path) -> Iterator[bytes]:
    """A file's bytes and, of the replies, those without the blank lines that an editor leaves at the end."""
    yield (content := path.read_bytes())
    if path.name == RESPONSES:
        yield content.rstrip() + b"\n"


def _digests(path: Path) -> list[str]:
    return [sha256(line)[:_DIGEST_LENGTH] for line in path.read_bytes().splitlines()]


def _sealed_rows(folder: Path, name: str) -> list[str]:
    lines = (
        (folder / _ROW_DIGESTS).read_text("utf-8", "replace").splitlines() if (folder / _ROW_DIGESTS).exists() else []
    )
    return next((line.split(" ")[1:] for line in lines if line.startswith(f"{name} ")), [])


def _row_changes(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, str]]:
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind == "equal":
            continue
        paired = min(old_end - old_start, new_end - new_start)
        yield from ((new_start + offset + 1, "edited") for offset in range(paired))
        yield from ((row + 1, "removed") for row in range(old_start + paired, old_end))
        for row in range(new_start + paired, new_end):
            yield row + 1, "duplicated" if new.count(new[row]) > max(1, old.count(new[row])) else "added"


def check_before_sealing(folder: Path) -> None:
    """Refuse to seal a run in which anything but the expected tables has changed since its last seal."""
    if (folder / CHECKSUMS).exists():
        refuse(list(_breaches(folder, with_expected=False)))
    refuse_outstanding_batch(folder)


def expected_files(folder: Path) -> dict[str, str]:
    """What the last seal expected, by path under expected/."""
    names = (name for name in _present(folder) if name.startswith(f"{EXPECTED}/") and name not in (_ROW_DIGESTS, _CODE))
    return {name.removeprefix(f"{EXPECTED}/"): (folder / name).read_bytes().decode(errors="replace") for name in names}


def sealed_code(folder: Path) -> dict[str, str]:
    """The identity of the code that made the last seal. The earliest seals record none."""
    try:
        return dict(json.loads((folder / _CODE).read_bytes())) if (folder / _CODE).exists() else {}
    except (ValueError, TypeError):
        raise UserError(f"{folder / _CODE}: is not a JSON object; restore it, or seal again") from None


def differences(name: str, expected: str, found: str) -> Iterator[str]:
    """How a table differs from the expected one, a row at a time."""
    old, new = expected.split("\n"), found.split("\n")
    for row, change in _row_changes(old, new):
        if change == "removed":
            yield f"{name}, row {row}: lacks the expected {old[row - 1]!r}"
        elif change == "edited" and len(old) == len(new):
            yield f"{name}, row {row}: is {new[row - 1]!r}, expected {old[row - 1]!r}"
        else:
            yield f"{name}, row {row}: {new[row - 1]!r} was not expected"


def write_seal(folder: Path, expected: Mapping[str, str], code: Mapping[str, str]) -> None:
    for name in expected_files(folder).keys() - expected.keys():
        (folder / EXPECTED / name).unlink()
    for name, text in expected.items():
        write_durably(folder / EXPECTED / name, text)
    write_durably(folder / _CODE, pretty_json(code))
    evidence = [name for name in _present(folder) if name != _ROW_DIGESTS]
    write_durably(folder / _ROW_DIGESTS, "".join(" ".join([n, *_digests(folder / n)]) + "\n" for n in evidence))
    write_durably(folder / CHECKSUMS, "".join(f"{sha256((folder / n).read_bytes())}  {n}\n" for n in _present(folder)))
