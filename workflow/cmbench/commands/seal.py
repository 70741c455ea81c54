"""`cmbench seal`: checksums and expected tables for a run, ready to publish."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cmbench.collab import retrieval_claim
from cmbench.collab.arms import ARMS
from cmbench.config.folders import stored_runs
from cmbench.config.reading import read_config
from cmbench.config.view import Config
from cmbench.errors import UserError
from cmbench.inputs.schemas import suggestion
from cmbench.inputs.text import read_yaml
from cmbench.report.tables import to_csv
from cmbench.rotation import retrieval
from cmbench.rotation.store import OUTCOMES, TOOLS, open_fleet_run
from cmbench.runs.journal import Journal
from cmbench.runs.rankings import open_rankings
from cmbench.runs.seal import check_before_sealing, differences, expected_files, write_seal
from cmbench.runs.searches import open_product_run
from cmbench.runs.shards import gather
from cmbench.runs.store import CHECKSUMS, EXTRACTIONS, MANIFEST, RESPONSES, locked, open_run, read_frozen
from cmbench.stages import fleet_tables, product_tables
from cmbench.stages.score import score_files
from cmbench.stages.tables import table_files
from cmbench.stages.verify import sealed_names


def seal(name: str, configfiles: Sequence[Path]) -> None:
    runs = stored_runs()
    folder = runs.get(name, Path(name))
    if name not in runs and not (folder / MANIFEST).exists():
        raise UserError(f"There is no stored run called {name!r}{suggestion(name, list(runs))}")
    config = read_config(read_yaml(path, typed=True) for path in configfiles)
    check_before_sealing(folder)
    manifest = read_frozen(folder, ())[0]
    with locked(folder):
        if not (folder / CHECKSUMS).exists():
            for path in (folder / name for name in (RESPONSES, TOOLS, OUTCOMES, EXTRACTIONS)):
                Journal(path).mend()
        files, holds = _recomputed(folder, manifest, config)
        before, expected = expected_files(folder), {path: files[path] for path in sealed_names(manifest)}
        changes = [line for path in expected if path in before for line in differences(path, before[path], files[path])]
        write_seal(folder, expected)
    for change in changes:
        print(change)
    if before:
        print(f"{len(changes)} rows differ from the last seal. The replies are untouched.")
    print(f"Sealed {folder}: {holds}.")


def _recomputed(folder: Path, manifest: Mapping[str, Any], config: Config) -> tuple[dict[str, str], str]:
    """A run's results by path, and what it holds in words."""
    if manifest["study"] == "rotation":
        fleets = open_fleet_run(folder)
        judged = sum(map(fleets.judged, fleets.cells))
        return fleet_tables.table_files(fleets), f"{judged} of {len(fleets.cells)} fleets judged"
    if manifest["study"] == "products":
        stored_searches = open_product_run(folder)
        return product_tables.table_files(stored_searches), f"{len(stored_searches.stored)} searches"
    if manifest["study"] == "rankings":
        stored, [path] = open_rankings(folder), sealed_names(manifest)
        if manifest["claim"] == "rotation":
            table = to_csv(retrieval.COLUMNS, retrieval.rows(stored))
        else:
            table = to_csv(retrieval_claim.COLUMNS, retrieval_claim.rows(stored, ARMS))
        return {path: table}, f"{len(stored.stored)} rankings"
    run = open_run(folder)
    if not run.sealed:
        gather(run)
    replies, scores = run.responses(), score_files(run)
    files = scores | table_files(run, scores, config.analysis(folder.resolve().name))
    return files, f"{len(replies)} replies, {len(run.instrument.cells) - len(replies)} missing"
