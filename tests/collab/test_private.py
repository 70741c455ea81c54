"""What leaves with a copy of the bundle: its archive, its packages, git and Docker's context."""

import io
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
import yaml

from cmbench import bundle
from cmbench.cli.reproduce import unpack
from cmbench.errors import UserError
from cmbench.pipeline.stages.publish import archive
from harness import DEFAULT, ROOT, edit, gather, overlay, program

SECRET = b"EUR 7" + b"7.31"  # in two parts, since this file is in the bundle
SMALL = {"tracks": ["main"], "arms": ["E"], "replicates": 1}


@pytest.fixture
def own(bakery):
    edit(bakery / "records.csv", "EUR 21.50", SECRET.decode())
    return bakery


@pytest.fixture
def checkout(tmp_path, own, monkeypatch):
    """A copy of the bundle with one published run, in which a user has worked."""
    unpack(root := tmp_path / "checkout")
    for run in (root / "resources/runs").iterdir():
        if run.name != "life":
            shutil.rmtree(run)
    for place in ("acme", "resources/acme", "resources/worlds/acme", "resources/runs/mine/world"):
        shutil.copytree(own, root / place)
    monkeypatch.setattr(bundle, "ROOT", root)
    return root


def archived(runs, worlds, named=()):
    packed = archive(runs, worlds, list(named))["cmbench.tar.gz"]
    with tarfile.open(fileobj=io.BytesIO(packed)) as tar:
        return {member.name.removeprefix("cmbench/"): tar.extractfile(member).read() for member in tar}


def telling(files):
    return {"/".join(name.split("/")[:3]) for name, content in files.items() if SECRET in content}


@pytest.mark.slow
def test_the_archive_holds_runs_on_fiction_and_only_the_private_things_that_are_named(server, own, checkout, capsys):
    generated = {"generate": {"seed": 5}}
    for name, source in (("life", str(own)), ("shipped", str(DEFAULT)), ("made", generated)):
        gather(overlay(server, f"{name}-run", world=name, **SMALL) | {"worlds": {name: source}})
    Path("resources/runs/life-run").rename("resources/runs/life")  # the name of a published run
    runs, worlds = sorted(Path("resources/runs").iterdir()), {"own": str(own), "made": generated}
    config = yaml.safe_load((ROOT / "config.yaml").read_text())
    config["worlds"]["own"], config["leaderboard"] = str(own), ["layoffs"]
    config["runs"]["layoffs"] = {"world": "own", "model": "scripted"}
    (checkout / "config.yaml").write_text(yaml.safe_dump(config))

    files = archived(runs, worlds)
    assert telling(files) == set() and "include_private: own, life\n" in capsys.readouterr().err
    assert {name.split("/")[2] for name in files if name.startswith("resources/runs/")} == {
        *("life", "made-run", "shipped-run")
    }
    assert yaml.safe_load(files["config.yaml"]) == yaml.safe_load((ROOT / "config.yaml").read_text())
    assert telling(archived(runs, worlds, ["own", "life"])) == {"resources/worlds/own", "resources/runs/life"}
    with pytest.raises(UserError, match="no world or stored run called 'onw'"):
        archived(runs, worlds, ["onw"])


@pytest.mark.slow
def test_a_run_that_an_earlier_release_stored_with_a_typed_key_is_not_archived(server, checkout):
    gather(overlay(server, folder=DEFAULT, **SMALL))
    runs, typed = [Path("resources/runs/trial")], f'"extra_body": {{"password": "{SECRET.decode()}"}}, "study"'
    assert "resources/runs/trial/manifest.json" in archived(runs, {})
    edit(runs[0] / "manifest.json", '"study"', typed)
    assert telling(archived(runs, {})) == set()


@pytest.mark.slow
def test_records_typed_into_the_shipped_world_are_not_archived_unless_named(own, checkout):
    shutil.copy(own / "records.csv", world := checkout / "resources/worlds/default")
    with pytest.raises(UserError, match="default: has been edited"):
        archived([], {"default": str(world)})
    assert telling(archived([], {"default": str(world)}, ["default"])) == {"resources/worlds/default"}


@pytest.mark.slow
def test_the_wheel_and_the_sdist_hold_the_bundle_and_no_users_records(own, checkout):
    shutil.copytree(own, checkout / "resources/runs/mem0/world")  # under a published run's name
    subprocess.run([sys.executable, "-m", "hatchling", "build"], cwd=checkout, check=True)
    with zipfile.ZipFile(next(checkout.glob("dist/*.whl"))) as wheel:
        assert telling({name: wheel.read(name) for name in wheel.namelist()}) == set()
    with tarfile.open(next(checkout.glob("dist/*.tar.gz"))) as tar:
        files = {member.name.partition("/")[2]: tar.extractfile(member).read() for member in tar}
    assert telling(files) == set() and files.keys() - {"PKG-INFO", ".commit"} == bundle.bundle_files().keys()


def test_git_takes_the_published_runs_of_a_checkout_and_none_of_the_users(checkout):
    subprocess.run([program("git"), "init", "--quiet"], cwd=checkout, check=True)
    command = ["git", "ls-files", "--others", "--exclude-standard", "resources/runs", "resources/worlds"]
    seen = subprocess.check_output(command, cwd=checkout, text=True).split()
    assert {name.split("/")[2] for name in seen} == {"life", "default"}


def test_the_published_digests_are_current_and_git_and_docker_spare_the_same_folders():
    assert [name for name in bundle.published() if not bundle.is_published(name)] == []
    assert {f"worlds/default/{path.name}" for path in DEFAULT.glob("*.csv")} <= bundle.published().keys()
    folders = {f"!/resources/{Path(name).parent}" for name in bundle.published() if not name.startswith("starter")}
    for name in (".gitignore", ".dockerignore"):
        assert set(re.findall(r"^!/resources/\w+/.*", (ROOT / name).read_text(), re.M)) == folders
    allowed = {line[2:] for line in (ROOT / ".dockerignore").read_text().split("\n") if line.startswith("!/")}
    assert [name for name in bundle.bundle_files() if allowed.isdisjoint((name, name.partition("/")[0]))] == []
