"""Figure captions: the same words on our pages as under `snakemake --report`."""

from cmbench.bundle import ROOT


def caption(figure: str) -> str:
    return " ".join((ROOT / "workflow" / "captions" / f"{figure}.rst").read_text("utf-8").split())
