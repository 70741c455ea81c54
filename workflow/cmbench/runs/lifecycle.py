"""The life of every kind of run: check it, freeze it, lock it, and add what it lacks. `seal` ends it."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cmbench.config.folders import run_folder, stored_runs
from cmbench.errors import UserError
from cmbench.runs.folder import CHECKSUMS, RESPONSES, Response, discard_if_unanswered, freeze, locked, read_frozen
from cmbench.runs.instrument import sha256
from cmbench.runs.journal import Journal
from cmbench.runs.seal import check_seal
from cmbench.runs.storage import refuse_container_layer
from cmbench.text.spreadsheet import as_written_today

_MOST_NAMED = 12


class Design(ABC):
    """A declared run as its kind lays it out."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def fixed(self) -> Mapping[str, Any]:
        """The fields of its manifest that may not change once it has begun. One that is None may be absent."""

    @abstractmethod
    def frozen(self) -> Mapping[str, str]:
        """The files that it begins with, by path."""

    @abstractmethod
    def opening(self) -> tuple[Mapping[str, Any], Iterable[Response]]:
        """Its manifest's fields and its first replies. This may start a model or a product to ask what it is."""

    @abstractmethod
    def finished(self) -> bool: ...

    def check(self) -> None:  # noqa: B027
        """Raise whatever else would stop its first call. Writes nothing and sends nothing."""

    def ready(self) -> "Design":
        """Itself, once whatever its frozen files follow from has been gathered. Only a collection asks for this."""
        return self

    def plan(self) -> dict[str, Any]:
        """What its calls to a model will cost."""
        return {"run": self.name, "calls": 0, "usd": 0}

    @abstractmethod
    def add_what_it_lacks(self) -> str:
        """Under the run's lock. Return why anything is still missing."""

    @property
    def remedy(self) -> str:
        """How to go on from a run that is sealed or has changed."""
        return "declare a run under another name."

    @property
    def folder(self) -> Path:
        return run_folder(self.name)

    @property
    def begun(self) -> bool:
        return self.name in stored_runs()


def preflight(design: Design) -> None:
    """Raise whatever would stop a collection before its first call."""
    if design.begun:
        refuse_changes(design, design.fixed(), design.frozen())
        if (design.folder / CHECKSUMS).exists() and not design.finished():
            raise UserError(f"{design.folder}: is sealed. To ask for what it lacks, {design.remedy}")
    if not (design.begun and design.finished()):
        refuse_container_layer(design.folder)
    design.check()


def collect(design: Design) -> str:
    """Return why anything is still missing."""
    with held(design := design.ready()) as unsealed:
        return design.add_what_it_lacks() if unsealed else ""


@contextmanager
def held(design: Design) -> Iterator[bool]:
    """Begin the run if need be, and hold its lock. A sealed run is left alone, and gives False."""
    preflight(design)
    if not design.begun:
        fields, replies = design.opening()
        discard_if_unanswered(design.folder)
        freeze(design.folder, fields, design.frozen(), replies)
    elif (design.folder / CHECKSUMS).exists():
        yield False
        return
    with locked(design.folder):
        Journal(design.folder / RESPONSES).mend()
        refuse_changes(design, design.fixed(), design.frozen())  # another collector may have begun it first
        yield True


def _changes(name: str, then: Any, now: Any) -> list[str]:
    keys = then | now if isinstance(then, dict) and isinstance(now, dict) else ()
    inner = [change for key in keys for change in _changes(f"{name}.{key}", then.get(key), now.get(key))]
    # An earlier release may have stored a key in these.
    shown = "" if re.search(r"\b(extra_body|env|command)\b", f"{name} {then}") else f" ({then} to {now})"
    return [] if then == now else inner or [name + shown]


def refuse_changes(design: Design, fields: Mapping[str, Any], files: Mapping[str, str] | None = None) -> None:
    check_seal(design.folder)
    (then, texts), now = read_frozen(design.folder, ()), json.loads(json.dumps(fields))
    changes = [change for key in now for change in _changes(key, then.get(key), now[key])]
    old, new = then["files"], then["files"] if files is None else {name: sha256(text) for name, text in files.items()}
    edited = [name for name in old | new if old.get(name) != new.get(name)]
    edited = [
        name for name in edited if name not in old or sha256(as_written_today(name, texts[name])) != new.get(name)
    ]
    # The list of requests changes with everything else, so it is worth naming only when nothing else is.
    changes += [name for name in edited if name != "requests.jsonl"]
    if named := ", ".join((changes or edited)[:_MOST_NAMED]):
        raise UserError(
            f"{design.folder}: the instrument has changed since this run began: {named}. Undo that, or {design.remedy}"
        )
