"""The bundle as one deterministic archive for deposit, with RO-Crate metadata and checksums.

It holds a world of the user's, or a run that froze one or a typed key, only if `include_private` names it.
"""

import gzip
import io
import mimetypes
import sys
import tarfile
from datetime import datetime
from pathlib import Path
from typing import Any

import yaml
from rocrate.model import ContextEntity
from rocrate.rocrate import ROCrate

from cmbench import __version__
from cmbench.bundle import bundle_files, edited_worlds, files_under, mode_of
from cmbench.collab.private import is_private_run
from cmbench.collab.world.folder import SETTINGS, table_paths
from cmbench.commit import commit_file
from cmbench.config.secrets import typed_secrets
from cmbench.config.view import Config
from cmbench.errors import refuse
from cmbench.inputs.files import read_yaml
from cmbench.inputs.schemas import suggestion
from cmbench.report.job_files import Files
from cmbench.runs.folder import read_frozen
from cmbench.runs.instrument import pretty_json, sha256

_LICENCE = "https://spdx.org/licenses/Apache-2.0"
_EARLIEST = "1980-01-01T00:00:00+00:00"


def archive_files(runs: list[Path], worlds: dict[str, Any], include_private: list[str]) -> Files:
    known = [*worlds, *(folder.name for folder in runs)]
    refuse(
        [
            f"config: include_private: there is no world or stored run called {name!r}{suggestion(name, known)}"
            for name in include_private
            if name not in known
        ]
        + [
            f"resources/worlds/{name}: has been edited, so it may hold your records, and the bundle needs it. "
            "Restore it, or name it in include_private."
            for name in edited_worlds()
            if name not in include_private
        ]
    )
    paths, folders = bundle_files(), {name: Path(at) for name, at in worlds.items() if isinstance(at, str)}
    for name in folders.keys() & include_private:
        tables = [path for found in table_paths(folders[name]).values() for path in found]
        paths = _with_folder(
            paths, f"resources/worlds/{name}/", folders[name], [*tables, *folders[name].glob(SETTINGS)]
        )
    unnamed = (folder for folder in runs if folder.name not in include_private)
    private = [folder for folder in unnamed if is_private_run(folder, worlds) or _holds_a_key(folder)]
    for folder in (runs := [folder for folder in runs if folder not in private]):
        paths = _with_folder(paths, f"resources/runs/{folder.name}/", folder, files_under(folder))
    held = {name.split("/")[2] for name in paths if name.startswith("resources/worlds/")}
    if left_out := [*sorted(folders.keys() - held), *(folder.name for folder in private)]:
        print(f"Left out as private, unless named in include_private: {', '.join(left_out)}", file=sys.stderr)
    contents = {name: paths[name].read_bytes() for name in sorted(paths)} | commit_file()
    if config := _public_config(paths["config.yaml"], held, {*left_out} - held):
        contents["config.yaml"] = config.encode()
    # The newest run dates the archive, since the clock would change its bytes.
    published = max((read_frozen(folder, ())[0]["created"] for folder in runs), default=_EARLIEST)
    contents["ro-crate-metadata.json"] = _crate_metadata(contents, published).encode()
    contents["SHA256SUMS"] = "".join(f"{sha256(content)}  {name}\n" for name, content in contents.items()).encode()
    archive = _tarball(contents, int(datetime.fromisoformat(published).timestamp()))
    return {"cmbench.tar.gz": archive, "cmbench.tar.gz.sha256": f"{sha256(archive)}  cmbench.tar.gz\n"}


def _holds_a_key(run: Path) -> bool:
    """Whether a run's manifest has a typed secret, which an earlier release would store."""
    return bool(typed_secrets({"runs": {"stored": read_frozen(run, ())[0]}}))


def _with_folder(paths: dict[str, Path], prefix: str, folder: Path, files: list[Path]) -> dict[str, Path]:
    """Put a folder's files under `prefix`, in place of any that the bundle has there."""
    others = {name: path for name, path in paths.items() if not name.startswith(prefix)}
    return others | {prefix + path.relative_to(folder).as_posix(): path for path in files}


def _public_config(path: Path, held: set[str], left_out: set[str]) -> str | None:
    """The bundle's config without the user's worlds and the runs on them, or None if that changes nothing."""
    config, original = (read_yaml(path, typed=True) for _ in range(2))
    generated = {name: source for name, source in config["worlds"].items() if not isinstance(source, str)}
    public = {*held, *generated}
    runs = {name: declared for name, declared in config["runs"].items() if declared.get("world", "default") in public}
    gone = (left_out | config["runs"].keys()) - runs.keys()
    config |= {"worlds": generated, "runs": {n: run for n, run in runs.items() if run.get("amends") not in gone}}
    for product in config["products"].values():
        if product.get("world", "default") not in public:
            del product["world"]
    for key in config.keys() & {"collect", "leaderboard", "include_private"}:
        names = getattr(Config(config), key)
        config[key] = [name for name in names if name not in gone] if gone.intersection(names) else config[key]
    return None if config == original else yaml.safe_dump(config, sort_keys=False, allow_unicode=True)


def _crate_metadata(contents: dict[str, bytes], published: str) -> str:
    crate, types = ROCrate(), mimetypes.MimeTypes()  # its built-in table, not the machine's
    crate.name, crate.datePublished = f"cmbench {__version__}", published
    crate.description = (
        "A benchmark of what a shared memory must carry for a model to answer correctly, with its raw replies."
    )
    crate.license = crate.add(ContextEntity(crate, _LICENCE, {"@type": "CreativeWork", "name": "Apache License 2.0"}))
    crate.root_dataset["version"] = __version__
    for name, content in contents.items():
        properties = {"name": name, "contentSize": str(len(content)), "sha256": sha256(content)}
        if name == "Snakefile":
            crate.add_workflow(io.BytesIO(content), name, properties=properties, main=True, lang="snakemake")
        else:
            kind = types.guess_type(name)[0] or "text/plain"
            crate.add_file(io.BytesIO(content), name, properties=properties | {"encodingFormat": kind})
    return pretty_json(crate.metadata.generate())


def _tarball(contents: dict[str, bytes], time: int) -> bytes:
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", mtime=0) as zipped, tarfile.open(fileobj=zipped, mode="w") as tar:
        for name, content in contents.items():
            entry = tarfile.TarInfo(f"cmbench/{name}")
            entry.size, entry.mtime, entry.mode = len(content), time, mode_of(content)
            tar.addfile(entry, io.BytesIO(content))
    return packed.getvalue()
