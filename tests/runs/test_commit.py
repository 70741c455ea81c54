"""The commit that a new run's manifest records."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from cmbench import commit
from cmbench.runs.folder import freeze
from harness import ROOT, program


def git(folder, *arguments):
    command = [program("git"), "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments]
    return subprocess.check_output(command, cwd=folder, text=True).strip()


def committed(folder):
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", str(folder)]):
        git(folder, *arguments)
    return git(folder, "rev-parse", "HEAD")


@pytest.fixture
def bundle(workdir, monkeypatch):
    """A small bundle, inside a repository of the user's."""
    (folder := workdir / "bundle").joinpath("workflow").mkdir(parents=True)
    (folder / "workflow/code.py").write_text("first")
    (folder / ".commit").write_text("$Format:%H$\n")
    shutil.copy(ROOT / ".gitattributes", folder)
    committed(workdir)
    monkeypatch.setattr(commit, "ROOT", folder)
    monkeypatch.setattr(commit, "bundle_files", lambda: {"workflow/code.py": folder / "workflow/code.py"})
    return folder


def recorded():
    shutil.rmtree("run", ignore_errors=True)
    freeze(Path("run"), {}, {})
    return json.loads(Path("run/manifest.json").read_text())["cmbench_commit"]


def test_an_enclosing_repositorys_commit_is_never_taken(bundle, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(bundle.parent / ".git"))
    assert recorded() is None


@pytest.mark.parametrize("changed", ["workflow/code.py", "workflow/new.py"])
def test_a_checkout_gives_its_commit_and_marks_uncommitted_changes(bundle, changed):
    head = committed(bundle)
    (bundle / "overlay.yaml").touch()
    assert recorded() == head
    (bundle / changed).write_text("second")
    assert recorded() == f"{head}-dirty"


def test_a_copy_keeps_its_commit_in_a_repository_of_the_users_and_marks_an_edit(bundle):
    head = committed(bundle)
    (bundle / ".commit").write_bytes(commit.commit_file()[".commit"])
    assert committed(bundle) != recorded() == head
    (bundle / "workflow/code.py").write_text("second")
    assert recorded() == f"{head}-dirty"


def test_an_archive_that_git_made_has_its_commit(bundle):
    head = committed(bundle)
    git(bundle, "archive", "-o", "../made.zip", "HEAD")
    shutil.rmtree(bundle)
    shutil.unpack_archive("made.zip", bundle)
    assert recorded() == head
