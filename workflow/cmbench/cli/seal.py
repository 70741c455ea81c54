"""`cmbench seal`: checksums and expected tables for a run, ready to publish."""

from collections.abc import Sequence
from pathlib import Path

from cmbench import __version__
from cmbench.config.folders import stored_runs
from cmbench.config.reading import read_config
from cmbench.errors import UserError
from cmbench.inputs.schemas import suggestion
from cmbench.pipeline.kinds import kind_of
from cmbench.runs.folder import CHECKSUMS, MANIFEST, locked, read_frozen
from cmbench.runs.seal import check_before_sealing, differences, expected_files, write_seal


def seal(name: str, configfiles: Sequence[Path]) -> None:
    runs = stored_runs()
    folder = runs.get(name, Path(name))
    if name not in runs and not (folder / MANIFEST).exists():
        raise UserError(f"There is no stored run called {name!r}{suggestion(name, list(runs))}")
    config = read_config(configfiles)
    check_before_sealing(folder)
    kind = kind_of(manifest := read_frozen(folder, ())[0])
    with locked(folder):
        if not (folder / CHECKSUMS).exists():
            kind.tidy(folder)
        files = kind.results(folder, config.analysis(folder.resolve().name))
        before, expected = expected_files(folder), {path: files[path] for path in kind.sealed_paths(manifest)}
        changes = [line for path in expected if path in before for line in differences(path, before[path], files[path])]
        write_seal(folder, expected, kind.code_identity() | {"release": __version__})
    for change in changes:
        print(change)
    if before:
        print(f"{len(changes)} rows differ from the last seal. The replies are untouched.")
    print(f"Sealed {folder}: {kind.summary(folder)}.")
