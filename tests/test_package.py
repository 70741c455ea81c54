"""The package's layers, its command, and the wheel."""

import os
import subprocess
import sys
import zipfile

import pytest

from cmbench import __version__
from cmbench.bundle import bundle_files
from cmbench.cli import main
from cmbench.cli.reproduce import unpack
from cmbench.commit import commit_file
from cmbench.config.reading import config_schema
from harness import ROOT, snapshot


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("cli", "anthropic openai pandas scipy matplotlib jsonschema yaml"),
        ("collab.score.run", "anthropic openai matplotlib"),
    ],
)
def test_the_command_starts_light_and_scoring_loads_no_model_client(module, heavy):
    code = f"import sys, cmbench.{module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert f"cmbench.{module}" in loaded and set(heavy.split()).isdisjoint(loaded)


@pytest.mark.slow
def test_the_wheel_unpacks_the_whole_bundle_and_runs_it_with_the_users_arguments(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}, "text": True}
    code = "from cmbench.cli.reproduce import *; unpack(Path('copy')); print(bundle_files()['Snakefile'])"
    assert subprocess.check_output([sys.executable, "-c", code], **options).startswith(str(tmp_path / "site"))
    files = {name: path.read_bytes() for name, path in bundle_files().items()} | commit_file()
    assert snapshot(tmp_path / "copy") == files

    # A scripted launcher stands in for the real one, which would download an environment.
    (tmp_path / "copy/envs/run").write_text("import sys; print(*sys.argv[1:]); sys.exit(3)")
    done = subprocess.run(
        [sys.executable, "-m", "cmbench", "reproduce", "copy", "--", "-n"], capture_output=True, **options
    )
    assert (done.stdout, done.returncode) == ("snakemake --cores all -n\n", 3)


def test_reproduce_never_overwrites_a_users_files(tmp_path, capsys):
    (tmp_path / "README.md").write_text("mine")
    assert main(["reproduce", str(tmp_path)]) == 1 and "already has its own README.md" in capsys.readouterr().err
    assert snapshot(tmp_path) == {"README.md": b"mine"}
    (tmp_path / "README.md").rename(tmp_path / "notes.txt")
    unpack(tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine" and os.access(tmp_path / "envs/run", os.X_OK)


def test_the_citation_has_the_packages_version():
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text()


def test_the_manual_covers_every_config_key():
    keys = config_schema()["properties"]
    reference = (ROOT / "docs/reference/config.md").read_text("utf-8")
    named = [*keys, *keys["runs"]["additionalProperties"]["properties"], *keys["readings"]["properties"]]
    named += [
        key
        for section in ("arms", "rotation_runs", "products")
        for key in keys[section]["additionalProperties"]["properties"]
    ]
    assert [key for key in named if f"`{key}`" not in reference] == []
