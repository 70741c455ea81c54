"""Where worlds and runs are kept. The working directory's resources/ come before the bundle's."""

import glob
import json
from pathlib import Path

from cmbench.bundle import ROOT, files_under


def stored_worlds() -> dict[str, Path]:
    return _resources("worlds")


def stored_runs() -> dict[str, Path]:
    """Each stored run's folder by name, without the runs that never got a reply."""
    return {name: folder for name, folder in _resources("runs").items() if not is_unanswered(folder)}


def is_unanswered(folder: Path) -> bool:
    """Whether a folder holds a run's frozen files and nothing that could not be made again."""
    try:
        if (folder / "responses.jsonl").stat().st_size:
            return False
        frozen = {*json.loads((folder / "manifest.json").read_bytes())["files"], "manifest.json", "responses.jsonl"}
    except (OSError, ValueError, LookupError, TypeError):
        return False
    return {path.relative_to(folder).as_posix() for path in files_under(folder) if path.stat().st_size} <= frozen


def run_folder(name: str) -> Path:
    """Where a run is stored, or will be."""
    return stored_runs().get(name, Path("resources", "runs", name))


def is_stored_run(name: str) -> bool:
    return any(not is_unanswered(folder) for folder in _resources("runs", glob.escape(name)).values())


def _resources(kind: str, pattern: str = "[!.]*") -> dict[str, Path]:
    folders = [folder for root in (ROOT, Path()) for folder in sorted(root.glob(f"resources/{kind}/{pattern}"))]
    return {folder.name: folder for folder in folders if folder.is_dir() and any(folder.glob("[!.]*"))}


def function_file(address: str) -> Path | None:
    """The file of `path.py:name`, looked for in the working directory and then in the bundle. A module has none."""
    if not (name := address.rpartition(":")[0]).endswith(".py"):
        return None
    path = Path(name).expanduser()
    return ROOT / path if not path.exists() and (ROOT / path).exists() else path
