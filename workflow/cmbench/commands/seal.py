"""`cmbench seal`: checksums and expected tables for a run, ready to publish."""

from collections.abc import Sequence
from pathlib import Path

from cmbench.config import read_config, stored_runs
from cmbench.errors import UserError
from cmbench.inputs.schemas import suggestion
from cmbench.inputs.text import read_yaml
from cmbench.runs.journal import Journal
from cmbench.runs.seal import differences, expected_files, open_for_resealing, write_seal
from cmbench.runs.store import MANIFEST, RESPONSES, locked
from cmbench.stages.score import score_files
from cmbench.stages.tables import table_files
from cmbench.stages.verify import SEALED


def seal(name: str, configfiles: Sequence[Path]) -> None:
    runs = stored_runs()
    folder = runs.get(name, Path(name))
    if name not in runs and not (folder / MANIFEST).exists():
        raise UserError(f"There is no stored run called {name!r}{suggestion(name, list(runs))}")
    config = read_config(read_yaml(path, typed=True) for path in configfiles)
    analysis, run = config.analysis(folder.resolve().name), open_for_resealing(folder)
    with locked(folder):
        if not run.sealed:
            Journal(folder / RESPONSES).mend()
        replies = {cell: response["reply"] for cell, response in run.responses().items()}
        scores = score_files(run, replies)
        files = scores | table_files(run, scores, analysis)
        before, expected = expected_files(folder), {path: files[path] for path in SEALED}
        changes = [
            line for path in SEALED if path in before for line in differences(path, before[path], expected[path])
        ]
        write_seal(run, expected)
    for change in changes:
        print(change)
    if before:
        print(f"{len(changes)} rows differ from the last seal. The replies are untouched.")
    print(f"Sealed {folder}: {len(replies)} replies, {len(run.instrument.cells) - len(replies)} missing.")
