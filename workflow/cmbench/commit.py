"""The commit of cmbench that is running, in a checkout or in a copy (a wheel, an archive, `cmbench reproduce`)."""

import hashlib
import os
import re
import subprocess

from cmbench.bundle import ROOT, bundle_files

# In a checkout this file holds a placeholder, which `git archive` fills in. Our own copies add a digest of their code.
_FILE, _DIRTY = ".commit", "-dirty"


def current_commit() -> str | None:
    """The commit's hash, with `-dirty` after it if the tree has been changed since, or None if it is not known."""
    recorded = (ROOT / _FILE).read_text("utf-8") if (ROOT / _FILE).is_file() else ""
    if recorded.startswith("$Format"):
        return _from_git()
    if not (found := re.fullmatch(rf"([0-9a-f]{{40,}})({_DIRTY})?(?: (\w+))?\s*", recorded)):
        return None
    commit, dirty, digest = found.groups()
    return commit + _DIRTY * bool(dirty or (digest and digest != _code_digest()))


def commit_file() -> dict[str, bytes]:
    """The file that tells a copy of the bundle its commit, by path."""
    return {_FILE: f"{current_commit() or 'unknown'} {_code_digest()}\n".encode()}


def _from_git() -> str | None:
    # The repository is named, or git would use any that encloses the bundle or that a GIT_ variable points to.
    command = ["git", "--no-optional-locks", "--git-dir=.git", "status", "--porcelain=v2", "--branch", "-unormal"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        status = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return None
    head = re.search(rb"^# branch\.oid ([0-9a-f]+)$", status, re.M)
    changed = re.search(rb'^([12u] |\? "?workflow/)', status, re.M)  # other untracked files are the user's
    return head[1].decode() + _DIRTY * bool(changed) if head else None


def _code_digest() -> str:
    files = sorted(item for item in bundle_files().items() if item[0].startswith(("workflow/", "Snakefile")))
    return hashlib.sha256(b"".join(name.encode() + path.read_bytes() for name, path in files)).hexdigest()
