"""Figure captions: the same words on our pages as under `snakemake --report`."""

import ast
from contextlib import suppress

from cmbench.bundle import PACKAGE, ROOT

CAPTIONS, ADDED = ROOT / "workflow" / "captions", PACKAGE / "collab" / "pages" / "added"


def caption(figure: str) -> str:
    """A figure's caption. An added figure's is its module's docstring, read without importing the module."""
    if (path := CAPTIONS / f"{figure}.rst").exists():
        return " ".join(path.read_text("utf-8").split())
    with suppress(SyntaxError):  # the job that draws it will say so
        return " ".join((ast.get_docstring(ast.parse((ADDED / f"{figure}.py").read_bytes())) or figure).split())
    return figure
