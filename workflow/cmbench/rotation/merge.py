"""Merges every agent's edits into the trial's monorepo, with git's three-way merge."""

import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

_PLAIN_GIT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def merge(base: Mapping[str, str], edits: Sequence[Mapping[str, str]]) -> tuple[dict[str, str], list[str]]:
    """The merged tree, with git's markers in each file that conflicted, and the names of those files."""
    tree, conflicts = dict(base), set()
    for number, edited in enumerate(edits, start=1):
        for name, theirs in edited.items():
            if any(_nested(name, other) for other in tree):
                conflicts.add(name)
            elif tree.get(name) == base.get(name):
                tree[name] = theirs
            else:
                tree[name], clean = _merge_file(tree[name], base.get(name, ""), theirs, f"agent {number}")
                conflicts |= set() if clean else {name}
    return tree, sorted(conflicts)


def _nested(one: str, other: str) -> bool:
    """Whether one agent's file is another's folder."""
    return PurePosixPath(one) in PurePosixPath(other).parents or PurePosixPath(other) in PurePosixPath(one).parents


def _merge_file(ours: str, base: str, theirs: str, author: str) -> tuple[str, bool]:
    # `git merge-file` needs no repository, so no hook, attribute or config that an agent wrote can take part.
    with tempfile.TemporaryDirectory() as folder:
        for name, text in (("ours", ours), ("base", base), ("theirs", theirs)):
            Path(folder, name).write_bytes(text.encode())
        done = subprocess.run(
            ["git", "merge-file", "-p", "-L", "merged", "-L", "base", "-L", author, "ours", "base", "theirs"],
            cwd=folder,
            env={"PATH": os.environ.get("PATH", os.defpath), **_PLAIN_GIT},
            capture_output=True,
            check=False,
        )
    if done.returncode not in range(128):  # git merges no binary file
        return ours, ours == theirs
    return done.stdout.decode(), done.returncode == 0
