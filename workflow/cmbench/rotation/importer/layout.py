"""Finds the JSON files under a results folder. Each path gives a trial, an arm and whether it is withheld."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from cmbench.errors import UserError
from cmbench.inputs.files import read_text

_PREFIXED = re.compile(r"(.*?trial[-_]?\d+)[-_.]+(.+)", re.I)
_MARKED = re.compile(r"(.+?)[-_.](dead|contaminated|withheld)(?:[-_.].*)?", re.I)
_TRANSCRIPT = re.compile(r"transcript-(.+)-a\d+")
_WITHHELD = re.compile(r"WITHHELD.*|(?i:withheld([-_ ]contaminated)?)")


@dataclass(frozen=True)
class Place:
    """A JSON file, and what its path says.

    `name` is the file's stem without its trial prefix and without a `mark` such as `-DEAD`.
    """

    path: Path
    file: str
    trial: str
    name: str
    mark: str
    withheld: bool

    @property
    def group(self) -> tuple[Path, str]:
        """A key shared by the files of one trial. A withheld cell stays apart from the run that replaced it."""
        return self.path.parent, self.trial

    @property
    def transcript_arm(self) -> str | None:
        return match[1] if (match := _TRANSCRIPT.fullmatch(self.name)) else None


@dataclass(frozen=True)
class Document:
    """A file's JSON, or else its `fault` and whatever text it has."""

    data: Any = None
    fault: str = ""
    text: str = ""

    def get(self, key: str) -> Any:
        return self.data.get(key) if isinstance(self.data, dict) else None


def read_document(path: Path) -> Document:
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises when access is denied)
        return Document(fault="cannot be read")
    try:
        text = read_text(path, verbatim=True)
    except UserError as error:
        return Document(fault=str(error).removeprefix(str(path)).partition(": ")[2].partition(". ")[0])
    try:
        return Document(json.loads(text))
    except (ValueError, RecursionError):
        return Document(fault="is not valid JSON" if text.strip() else "is empty", text=text)


def natural(text: str) -> tuple[list[str], str]:
    """A sort key that puts trial-2 before trial-10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", text)], text


def find_places(folder: Path) -> list[Place]:
    if not os.path.isdir(folder):  # noqa: PTH112 (as above)
        raise UserError(f"{folder}: is not a folder. `rotation_imports` takes a Silent Rotation results folder.")
    root = folder.resolve()
    withheld = any(_WITHHELD.fullmatch(name) for name in (folder.name, root.name))
    withheld = withheld or "WITHHELD-contaminated" in root.parts
    places = (_place(root, path, withheld) for path in _json_files(root))
    return sorted(places, key=lambda place: natural(place.file))


def _json_files(root: Path) -> Iterator[Path]:
    def unlisted(error: OSError) -> NoReturn:
        raise UserError(f"{error.filename}: cannot be listed: {error.strerror}")

    # Linked folders come last and no folder is read twice, so a link neither loops nor renames a trial.
    tops, seen = [root], set[Path]()
    while tops:
        for parent, folders, names in os.walk(tops.pop(0), onerror=unlisted):
            if (real := Path(parent).resolve()) in seen:
                folders.clear()
                continue
            seen.add(real)
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            links = (Path(parent, name) for name in folders if Path(parent, name).is_symlink())
            tops += [link for link in links if not root.is_relative_to(link.resolve())]
            yield from (Path(parent, n) for n in names if n.lower().endswith(".json") and not n.startswith("."))


def _place(root: Path, path: Path, withheld: bool) -> Place:
    relative = path.relative_to(root)
    folders = relative.parent.parts
    trial, name, mark = [part for part in folders if not _WITHHELD.fullmatch(part)], path.stem, ""
    withheld = withheld or len(trial) < len(folders)
    if prefixed := _PREFIXED.fullmatch(name):
        name = prefixed[2]
        trial += [] if trial[-1:] == [prefixed[1]] else [prefixed[1]]
    if marked := _MARKED.fullmatch(name):
        name, mark = marked[1], marked[2].lower()
    label = "/".join(trial or folders) or root.name
    return Place(path, relative.as_posix(), label, name, mark, withheld or mark in ("contaminated", "withheld"))
