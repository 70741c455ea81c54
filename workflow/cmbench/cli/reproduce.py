"""`cmbench reproduce`: unpack the bundle into a folder, and run it there in its locked environment."""

import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from cmbench.bundle import bundle_files, mode_of
from cmbench.commit import commit_file
from cmbench.errors import UserError

_SIGNS_OF_A_BUNDLE = ("Snakefile", "envs/run", "workflow/cmbench/__init__.py")


def unpack(folder: Path) -> None:
    """Leave a bundle that is already there as it is, and never replace or write among files of the user's."""
    if all((folder / name).is_file() for name in _SIGNS_OF_A_BUNDLE):
        return
    files = {name: path.read_bytes() for name, path in bundle_files().items()} | commit_file()
    # The Snakefile comes last, so that a copy that was cut short is not taken for a bundle.
    entries = sorted({name.partition("/")[0] for name in files}, key=lambda entry: (entry == "Snakefile", entry))
    if taken := [entry for entry in entries if os.path.lexists(folder / entry)]:
        raise UserError(
            f"{folder}: already has its own {', '.join(taken)}. Nothing was written; name a new or empty folder."
        )
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".unpacking") as draft:
        for name, content in files.items():
            target = Path(draft, name)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
            target.chmod(mode_of(content))
        for entry in entries:
            Path(draft, entry).rename(folder / entry)


def reproduce(folder: Path, snakemake_arguments: Sequence[str]) -> None:
    unpack(folder)
    os.chdir(folder)
    # After `--cores all`, so that a later `--cores` wins.
    os.execv(sys.executable, [sys.executable, "envs/run", "snakemake", "--cores", "all", *snakemake_arguments])
