"""Collecting any kind of run: check it, freeze it, lock it, and add what it lacks. `seal` ends it."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from cmbench.errors import UserError
from cmbench.runs.folder import CHECKSUMS, RESPONSES, discard_if_unanswered, freeze, locked, read_frozen
from cmbench.runs.journal import Journal
from cmbench.runs.kind import Manifest, RunKind, Texts
from cmbench.runs.seal import check_seal
from cmbench.runs.storage import refuse_container_layer

_MOST_NAMED = 12


def preflight(run: RunKind) -> None:
    """Raise whatever would stop a collection before its first call."""
    if run.begun:
        _check_unchanged(run)
    if not (run.begun and run.is_finished()):
        if (run.folder / CHECKSUMS).exists():
            raise UserError(f"{run.folder}: is sealed. To ask for what it lacks, {run.remedy}")
        refuse_container_layer(run.folder)
    run.check()


def collect(run: RunKind) -> str:
    """Bring a run up to date, and return why anything is still missing."""
    with open_for_writing(run) as unsealed:
        return run.collect_missing() if unsealed else ""


@contextmanager
def open_for_writing(run: RunKind) -> Iterator[bool]:
    """Begin the run if need be, and hold its lock. A sealed run is left alone, and gives False."""
    preflight(run)
    if not run.begun:
        new = run.prepare()
        discard_if_unanswered(run.folder)
        freeze(run.folder, *new)
    elif (run.folder / CHECKSUMS).exists():
        print(f"{run.name}: is sealed, so nothing is added. To collect anew, {run.remedy}", file=sys.stderr)
        yield False
        return
    with locked(run.folder):
        Journal(run.folder / RESPONSES).mend()
        _check_unchanged(run)  # another collector may have begun it first
        yield True


def _check_unchanged(run: RunKind) -> None:
    check_seal(run.folder)
    refuse_changes(run, run.changes(*read_frozen(run.folder, ())))


def refuse_changes(run: RunKind, changes: Sequence[str]) -> None:
    if named := ", ".join(changes[:_MOST_NAMED]):
        raise UserError(
            f"{run.folder}: the instrument has changed since this run began: {named}. Undo that, or {run.remedy}"
        )


def changed_settings(manifest: Manifest, settings: Manifest) -> list[str]:
    """Describe each of the settings that a manifest has with another value. One that is None may be absent."""
    now = json.loads(json.dumps(settings))
    return [change for key in now for change in _changes(key, manifest.get(key), now[key])]


def changed_files(frozen: Texts, files: Texts) -> list[str]:
    return [name for name in {**frozen, **files} if frozen.get(name) != files.get(name)]


def _changes(name: str, then: Any, now: Any) -> list[str]:
    keys = then | now if isinstance(then, dict) and isinstance(now, dict) else ()
    inner = [change for key in keys for change in _changes(f"{name}.{key}", then.get(key), now.get(key))]
    # An earlier release may have stored a key in these.
    shown = "" if re.search(r"\b(extra_body|env|command)\b", f"{name} {then}") else f" ({then} to {now})"
    return [] if then == now else inner or [name + shown]
