"""What the default target builds, and which edits rerun a stage."""

import subprocess
import sys

import pytest

from cmbench import bundle
from cmbench.config.reading import make_config
from cmbench.pipeline.dag import fingerprints
from cmbench.pipeline.dag.project import Project
from harness import BAKERY, PUBLISHED


def test_shipped_worlds_and_plans_that_no_stored_run_needs_are_left_out(workdir):
    project = Project(make_config({}))
    assert project.default_worlds == ["balanced-1", "balanced-12", "default"] and project.planned == []
    assert {"haiku", "powered"} <= {*project.uncollected}


@pytest.mark.parametrize(
    ("overlay", "world", "planned"),
    [
        ({"worlds": {"own": {"generate": {}}}, "runs": {"mine": {"world": "own", "model": "m"}}}, "own", "mine"),
        ({"runs": {"mine": {"world": "forty", "model": "m"}}}, "forty", "mine"),
        ({"collect": "powered"}, "balanced-40", "powered"),
        ({"on_request": []}, "forty", "haiku"),
        ({"worlds": {"own": str(BAKERY)}, "on_request": ["own"]}, "own", "haiku"),
    ],
)
def test_a_users_own_worlds_and_runs_are_checked_and_planned(workdir, overlay, world, planned):
    project = Project(make_config(overlay))
    assert world in project.default_worlds and planned in project.planned


def test_a_stages_fingerprint_has_its_own_imports_and_not_those_of_its_neighbours(monkeypatch):
    def codes():
        fingerprints._code.cache_clear()
        return {stage: fingerprints.code_of(stage)(None) for stage in ("raw", "score", "tables", "figures")}

    before, digest = codes(), fingerprints._digest
    with monkeypatch.context() as patch:
        patch.setattr(fingerprints, "_digest", lambda name: b"new" if name.endswith("run_figures.py") else digest(name))
        assert [stage for stage, code in codes().items() if code != before[stage]] == ["figures"]
    assert codes() == before


def test_the_scoring_job_loads_no_plotting_library_and_no_model_client(workdir):
    words = ["stage", "score", "--run", str(PUBLISHED), "--shards", "--into", "out", "--log", "log"]
    code = f"import sys; from cmbench.cli import main; assert not main({words}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "cmbench.collab.score.run" in loaded and {"matplotlib", "numpy", "anthropic", "openai"}.isdisjoint(loaded)


@pytest.mark.parametrize(
    "text",
    [
        "import a\n\n\ndef f():\n    pass\n\n\ndef g():\n    from b import (\n        c,\n    )\n\n\nclass H: ...\n",
        'import a\nfrom b import c\nTEXT = """\n\n\ndef f():\n"""\n',
        "import a\n\n\n@d\ndef f(): from b import c",
    ],
)
def test_an_import_is_found_wherever_it_stands_in_a_module(text):
    assert {*bundle.imported_names(bundle._parse_imports(text), "")} == {"a", "b", "b.c"}
