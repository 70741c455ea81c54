"""Finds the files of a world in its folder."""

from pathlib import Path

from cmbench.errors import UserError
from cmbench.inputs.sheet import SUFFIXES

SETTINGS = "world.yaml"
TABLES = ("concepts", "records", "documents", "items", "restatements")
REQUIRED = TABLES[:2]

_OTHER_SUFFIXES = (".xls", ".xlsm", ".xlsb", ".ods", ".numbers", ".json", ".ndjson", ".txt", ".tab", ".parquet", ".gz")


def table_paths(folder: Path) -> dict[str, list[Path]]:
    """Each table's files, whatever the case of their names. More than one is a mistake."""
    paths = [path for path in sorted(folder.iterdir()) if path.suffix.lower() in SUFFIXES]
    return {name: found for name in TABLES if (found := [path for path in paths if path.stem.lower() == name])}


def find_tables(folder: Path, problems: list[str]) -> dict[str, Path | None]:
    """The tables that the world has or needs, each with its file, or None and a problem."""
    if not folder.is_dir():
        cause = "is not a folder; name the one that holds the tables" if folder.exists() else "there is no such folder"
        raise UserError(f"{folder}: {cause}. `cmbench init DIR` writes a starter world.")
    found, tables = table_paths(folder), dict[str, Path | None]()
    for name in TABLES:
        paths, wanted = found.get(name, []), f"{name}{', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]}"
        if len(paths) == 1 and paths[0].is_file():
            tables[name] = paths[0]
            continue
        if len(paths) > 1:
            problems.append(f"{paths[0]}: {' and '.join(p.name for p in paths)} are the same table; keep one")
        elif paths:
            problems.append(f"{paths[0]}: is not a file")
        elif near := _near(folder, name, (*SUFFIXES, *_OTHER_SUFFIXES)):
            problems.append(f"{near}: is not read; save it as {wanted}")
        elif name in REQUIRED:
            hint = ", which `cmbench init` drafts from the records" if "records" in found else ""
            problems.append(f"{folder / name}.csv: is missing; a world needs {wanted}{hint}")
        else:
            continue
        tables[name] = None
    if not (folder / SETTINGS).exists() and (near := _near(folder, "world", (".yaml", ".yml", ".txt"))):
        problems.append(f"{near}: is not read; save it as {SETTINGS}")
    return tables


def _near(folder: Path, name: str, suffixes: tuple[str, ...]) -> Path | None:
    """Find a file with almost the right name, such as item.csv or items.xls.

    Otherwise it would pass for an absent table, and be silently replaced by generated rows.
    """
    stems = (name, name.removesuffix("s"))
    paths = (path for path in sorted(folder.iterdir()) if path.suffix.lower() in suffixes)
    return next((path for path in paths if path.name.lower().partition(".")[0].strip() in stems), None)
