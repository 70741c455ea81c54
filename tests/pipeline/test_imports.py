"""A user's arm or family reruns when a file that it imports changes."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from cmbench.config.reading import make_config
from cmbench.config.user_code import UserCode
from cmbench.pipeline.dag import fingerprints
from cmbench.pipeline.dag.project import Project
from harness import BAKERY, bare_bundle, edit, snakemake

BESIDE = "import os, sys\nsys.path.insert(0, os.path.dirname(__file__))\n"


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def digest(config):
    fingerprints._digest.cache_clear()
    return Project(make_config(config)).world_digest(SimpleNamespace(world="default"))


@pytest.mark.parametrize(
    "files",
    [
        {"own/arm.py": BESIDE + "import json, yaml, cmbench.errors, deep", "own/deep.py": ""},
        {
            "own/arm.py": BESIDE + "def f():\n try: pass\n finally:\n  from a import b",
            "own/a.py": "import deep, arm",
            "own/deep.py": "",
        },
        {
            "own/arm.py": BESIDE + "import p.a",
            "own/p/__init__.py": "",
            "own/p/a.py": "from . import deep",
            "own/p/deep.py": "",
        },
        {"own/arm.py": BESIDE + "from spaced.deep import *", "own/spaced/deep.py": ""},
        {"own/arm.py": "import sys\nsys.path.append('lib')\nimport deep", "lib/deep.py": ""},
    ],
)
def test_an_edit_at_any_depth_changes_the_fingerprint_and_an_edit_elsewhere_does_not(workdir, files):
    write(files)
    before = digest(config := {"families": {"OWN": "own/arm.py:OWN"}})
    write({"own/unrelated.py": "edited = True"})
    assert digest(config) == before
    write({name: "edited = True" for name in files if "deep" in name})
    assert digest(config) != before


def test_code_that_is_named_as_a_module_is_followed_too(workdir, monkeypatch):
    write(
        {
            "site-packages/ours/__init__.py": "",
            "site-packages/ours/a.py": "from .b import *",
            "site-packages/ours/b.py": "",
        }
    )
    monkeypatch.syspath_prepend(workdir / "site-packages")
    before = digest(config := {"families": {"OWN": "ours.a:OWN"}})
    assert digest(config) == before
    write({"site-packages/ours/b.py": "edited = True"})
    assert digest(config) != before


@pytest.mark.parametrize(
    "code", ["import importlib\nimportlib.import_module('x' + 'y')", "import found_nowhere", "open(name).read()"]
)
def test_code_whose_files_cannot_all_be_found_always_reruns(workdir, code):
    write({"own.py": code})
    assert digest(config := {"families": {"OWN": "own.py:OWN"}}) != digest(config)


def test_an_edit_that_keeps_a_files_size_and_time_is_run(workdir, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    for word in ("old", "new"):
        write({"own.py": BESIDE + "from its_words import WORD", "its_words.py": f"WORD = '{word}'"})
        os.utime("its_words.py", (0, 0))
        assert UserCode("arm G", "arms.G", "own.py:WORD").load() == word
        del sys.modules["its_words"]


@pytest.mark.slow
def test_the_workflow_renders_an_arm_again(workdir):
    write(
        {
            "arm.py": BESIDE + "from words import WORD\ndef render(memory): return f'{memory} {WORD}'",
            "words.py": "WORD = 'old'",
        }
    )
    config = {"worlds": {"own": str(BAKERY)}, "arms": {"G": {"function": "arm.py:render", "classes": []}}}
    options, context = (
        {"bundle": bare_bundle(workdir / "bundle"), "config": config},
        "results/worlds/own/contexts/G.txt",
    )
    snakemake(workdir, context, **options)
    edit(Path("words.py"), "old", "new")
    snakemake(workdir, context, **options)
    assert Path(context).read_text().endswith(" new\n")
