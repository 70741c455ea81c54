"""Imports run one way, between the packages and inside `collab/`."""

import re
from graphlib import TopologicalSorter

from cmbench.bundle import imports_of, modules

# A module may import its own layer and those after it.
LAYERS = """__main__ cli pipeline.dag pipeline.stages pipeline.kinds pipeline advisor scoring
    collab.families collab.pages collab.dataset collab.consent collab.private collab.analysis
    collab.score collab.score.match collab.score.prose collab.ask collab.memory_test collab.retrieval
    collab.organisations
    collab.arms collab.world collab.layout collab
    rotation memory runs report models processes stats config inputs text
    seeded errors commit bundle __init__""".split()  # noqa: SIM905


def layer(module):
    name = module.removeprefix("cmbench").removeprefix(".") or "__init__"
    return LAYERS.index(max((known for known in LAYERS if f"{name}.".startswith(f"{known}.")), key=len))


IMPORTS = [(module, imported) for module in modules() for imported in imports_of(module)]


def test_no_import_runs_upward():
    """A package's `__init__` that imports nothing is in no layer's way."""
    assert [(m, imported) for m, imported in IMPORTS if layer(imported) < layer(m) and imports_of(imported)] == []


def test_every_part_of_collab_has_a_layer_of_its_own():
    assert [module for module in modules() if layer(module) == LAYERS.index("collab")] == ["cmbench.collab"]


def test_the_studies_do_not_import_each_other():
    assert [pair for pair in IMPORTS if [name.split(".")[1:2] for name in pair] == [["collab"], ["rotation"]]] == []


def test_no_files_import_each_other_in_a_circle():
    assert len([*TopologicalSorter({m: imports_of(m) - {m} for m in modules()}).static_order()]) == len(modules())


def test_the_package_never_imports_snakemake():
    imports = re.compile(r"^\s*(import|from) snakemake\b", re.M)
    assert [path for path in modules().values() if imports.search(path.read_text("utf-8"))] == []
