"""The house style of figures, and saving them to the same bytes every time."""

import io
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.transforms import Bbox

# Okabe and Ito's palette. Shape or position always repeats what colour says.
BLUE, ORANGE, VERMILION, GREY, INK = "#0072B2", "#E69F00", "#D55E00", "#767676", "#1a1a1a"
WIDTH = 6.5  # inches: the text width of a one-column paper

_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "text.parse_math": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "cmbench",
}
_WITHOUT_DATES: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None, "Creator": None},
}


class _RoundedLayout(ConstrainedLayoutEngine):
    """The solver's last bits differ from one process to the next, and an SVG's ids are hashes of the positions."""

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
        figure.savefig(content := io.BytesIO(), format=suffix, metadata=_WITHOUT_DATES[suffix])
    return content.getvalue()


def in_both_formats(name: str, draw: Callable[[], Figure]) -> dict[str, bytes]:
    """Return a figure's SVG and PDF files, by name."""
    return {f"{name}.{suffix}": image(draw, suffix) for suffix in _WITHOUT_DATES}
