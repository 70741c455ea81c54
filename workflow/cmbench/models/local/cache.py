"""The cache of builds and converted models, and running the long commands that fill it."""

import fcntl
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from tqdm import tqdm

from cmbench.errors import UserError

_PROGRESS = re.compile(r"(?P<percent>\d+)%[]|]|^\[ *(?P<done>\d+)/ *(?P<total>\d+)\]")


def cache_folder() -> Path:
    return Path(os.environ.get("CMBENCH_CACHE") or platformdirs.user_cache_path("cmbench")).expanduser().absolute()


@contextmanager
def making(folder: Path) -> Iterator[None]:
    """Lock a folder while its files are made. Another waits, and then finds them made."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
    except OSError as error:
        raise UserError(f"{error.filename or folder}: {error.strerror}. CMBENCH_CACHE names another cache.") from None


def step(title: str, folder: Path, *command: str | Path, variables: Mapping[str, str] | None = None) -> None:
    """Run a command with one line of progress. All that it prints goes to the folder's log."""
    log, interval, last = folder / "last-step.log", 0.2 if sys.stderr.isatty() else 30, ""
    with (
        log.open("w", encoding="utf-8", buffering=1) as kept,
        tqdm(desc=title, total=100, mininterval=interval, miniters=0, bar_format="{desc}: {n}%, {elapsed}") as bar,
        subprocess.Popen(
            command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
        ) as process,
    ):
        for line in process.stdout or ():
            kept.write(line)
            last = line.strip() or last
            if said := _PROGRESS.search(line):
                bar.n = int(said["percent"] or 100 * int(said["done"]) // int(said["total"]))
            bar.update(0)
        bar.n = bar.n if process.wait() else 100
    if process.returncode:
        raise UserError(f"{title} failed: {last}\nAll that it printed is in {log}")
