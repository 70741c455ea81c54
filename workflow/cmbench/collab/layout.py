"""The names of a run's tracks, tables and figures. The workflow reads them without loading any library."""

from cmbench.bundle import ROOT

TRACKS = ("main", "scope", "restatement")
TABLES = ("arms", "families", "comparisons", "ablations", "fidelity", "scope", "restatement", "usage", "withheld")
WORLD_TABLES = ("items", "ceiling", "controls", "shortcuts")
FIGURES = ("accuracy", "families", "differences", "ablations", "release", "restatement", "context")


def caption(figure: str) -> str:
    """The same words as under `snakemake --report`."""
    return " ".join((ROOT / "workflow" / "captions" / f"{figure}.rst").read_text("utf-8").split())
