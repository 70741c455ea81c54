"""The colours and style of all figures, and saving a figure to the same bytes on every build."""

import io
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.backend_bases import get_registered_canvas_class
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.transforms import Bbox

from cmbench.report.job_files import WANTS_PDF

# Okabe and Ito's palette. Shape or position always repeats what colour says.
BLUE, ORANGE, VERMILION, GREY, INK = "#0072B2", "#E69F00", "#D55E00", "#767676", "#1a1a1a"
WIDTH = 6.5  # inches: the text width of a one-column paper

_STYLE: Any = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],  # Verdana is as wide, for a browser that lacks the first
    "axes.titlesize": 9,
    "axes.titley": 1,  # or each drawing measures all ticks again to place the title
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "text.parse_math": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",  # text as text, which is quicker to write than outlines, and smaller
    "svg.hashsalt": "cmbench",
}
_WITHOUT_DATES: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None, "Creator": None},
}


class _RoundedLayout(ConstrainedLayoutEngine):
    """Constrained layout with the axes' positions rounded.

    The solver's last bits differ from one process to the next, and an SVG's ids are hashes of the positions.
    """

    def execute(self, fig: Figure) -> None:
        super().execute(fig)
        for axes in fig.axes:
            axes.set_position(Bbox(axes.get_position(original=True).get_points().round(7)))


def image(draw: Callable[[], Figure], suffix: str = "svg") -> bytes:
    """Draw a figure in the house style, and return it as `svg` or `pdf`."""
    with matplotlib.rc_context():
        matplotlib.rcdefaults()  # a user's matplotlibrc must not change the bytes
        matplotlib.rcParams.update(_STYLE)
        figure = draw()
        if isinstance(layout := figure.get_layout_engine(), ConstrainedLayoutEngine):
            figure.set_layout_engine(_RoundedLayout(**layout.get()))
        # `savefig` would draw the figure twice, the first time only to lay it out.
        canvas = get_registered_canvas_class(suffix)(figure)
        getattr(canvas, f"print_{suffix}")(content := io.BytesIO(), metadata=_WITHOUT_DATES[suffix])
    return content.getvalue()


def in_both_formats(name: str, draw: Callable[[], Figure]) -> dict[str, bytes]:
    """Return a figure's SVG and PDF files, by name. The PDF is left out in a job that does not declare one."""
    return {f"{name}.{suffix}": image(draw, suffix) for suffix in (("svg", "pdf") if WANTS_PDF.get() else ("svg",))}
