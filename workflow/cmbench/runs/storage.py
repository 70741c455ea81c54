"""Keeping runs where they will last, and out of git."""

import os
import re
from contextlib import suppress
from pathlib import Path

from cmbench.bundle import ROOT
from cmbench.errors import UserError

KEPT = "CMBENCH_CONTAINER_IS_KEPT"
_MOUNTS = Path("/proc/self/mountinfo")
_MARKERS = ("/.dockerenv", "/run/.containerenv", "/.singularity.d", "/run/secrets/kubernetes.io")
_LAYERED = ("overlay", "aufs", "fuse.fuse-overlayfs", "tmpfs")
# Where Docker and Podman keep a container's root under their other storage drivers, and a volume that has no name.
_LAYER = re.compile(
    r"/(vfs/dir|btrfs/subvolumes)/[0-9a-f]{64}$|/docker-\d+:\d+-\d+-[0-9a-f]{64}$|^zfs .*/[0-9a-f]{64}$"
)
_UNNAMED_VOLUME = re.compile(r"/volumes/[0-9a-f]{64}/_data$")


def goes_with_container(folder: Path, mountinfo: str, *, contained: bool) -> bool:
    """Whether a folder is on a mount that ends with the container. `mountinfo` is as in proc(5)."""
    mounts = {}
    for line in mountinfo.splitlines():  # of several mounts on one point, the last is in use
        own, _, filesystem = line.partition(" - ")
        root, point = (re.sub(r"\\([0-7]{3})", lambda m: chr(int(m[1], 8)), path) for path in own.split(" ")[3:5])
        mounts[Path(point)] = (root, *filesystem.split(" ")[:2])
    if not (nearest := next((path for path in (folder, *folder.parents) if path in mounts), None)):
        return False
    root, kind, source = mounts[nearest]
    if nearest == Path("/"):
        return kind in _LAYERED or any(map(_LAYER.search, (root, f"{kind} {source}")))
    # A folder of the host's that is bound from a tmpfs has a root of its own.
    return contained and ((kind, root) == ("tmpfs", "/") or bool(_UNNAMED_VOLUME.search(root)))


def refuse_container_layer(folder: Path) -> None:
    if os.environ.get(KEPT) == "1" or not _MOUNTS.exists():
        return
    contained = any(Path(marker).exists() for marker in _MARKERS)
    if goes_with_container(folder := folder.resolve(), os.fsdecode(_MOUNTS.read_bytes()), contained=contained):
        raise UserError(
            f"{folder}: would be removed with this container, and its replies with it. Nothing was sent. Work in a "
            f'mounted folder: docker run --volume "$PWD:/work" --workdir /work IMAGE snakemake -s {ROOT}/Snakefile ...'
            f" If the container is one that you keep, set {KEPT}=1."
        )


def ignore_in_git(*, storing: bool = False) -> None:
    """Make git ignore the working directory's runs and what is derived from them. An existing .gitignore is kept."""
    runs = Path("resources", "runs")
    # The bundle's own .gitignore covers its runs, and spares the published ones.
    own_runs = [runs] if (storing or runs.is_dir()) and Path.cwd() != ROOT else []
    for folder in (*own_runs, Path("results"), Path(".snakemake")):
        with suppress(OSError):  # it is there already, or the folder is read-only
            folder.mkdir(parents=True, exist_ok=True)
            with (folder / ".gitignore").open("x", encoding="utf-8") as file:
                file.write("# Written by cmbench: this folder may hold your records. Empty this file to track it.\n*\n")
