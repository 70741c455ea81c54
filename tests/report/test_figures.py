"""Drawing and saving figures."""

from functools import partial
from itertools import combinations

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from cmbench.collab.pages.run_figures import draw
from cmbench.report.figures import image


def padded(inches):
    (figure := Figure()).subplots().plot([0, 1])
    figure.get_layout_engine().set(w_pad=inches)
    return figure


@pytest.mark.parametrize("suffix", ["svg", "pdf"])
def test_noise_in_the_last_bits_of_a_layout_changes_no_byte(suffix):
    plain, noisy, wider = (image(partial(padded, pad), suffix) for pad in (0.1, 0.1 + 1e-12, 0.2))
    assert plain == noisy != wider


ARMS = [*"ABCDEF", *(memory + end for memory in ("bm25", "graphiti", "hindsight") for end in ("", "+ungoverned"))]
INTERVAL = {"items": 31, "accuracy": 0.5, "difference": 0.1, "ci_low": -0.1, "ci_high": 0.3, "p": 0.5, "p_holm": 1}


def written(name, arms):
    """The figure, and each of its texts with its box."""
    tables = {
        "arms": [INTERVAL | {"arm": arm, "label": "live memory", "m14": 900} for arm in arms],
        "comparisons": [INTERVAL | {"a": a, "b": b} for a, b in combinations(arms, 2)],
    }
    (figure := draw(name, tables)).set_layout_engine("constrained")
    FigureCanvasAgg(figure).draw()
    ticks = {label for axes in figure.axes for label in axes.get_xticklabels()}  # some lie beyond the axis, undrawn
    texts = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text() and text not in ticks]
    return figure, [(text.get_text(), text.get_window_extent()) for text in texts]


@pytest.mark.parametrize("name", ["differences", "context"])
def test_many_long_names_are_all_there_whole_and_apart(name):
    figure, texts = written(name, ARMS)
    assert set(ARMS) <= {word for text, _ in texts for word in text.split()} and figure.get_figheight() < 11
    assert [text for text, box in texts if box.x0 < 0 or box.x1 > figure.bbox.x1] == []
    assert [(a, b) for (a, one), (b, other) in combinations(texts, 2) if one.overlaps(other)] == []


def test_a_figure_that_leaves_pairs_out_says_so_and_leaves_no_arm_out():
    assert any("24 of the table's 66 pairs" in text for text, _ in written("differences", ARMS)[1])
    unrelated = [f"memory-{n}" for n in range(8)]
    assert sum(" − " in text for text, _ in written("differences", unrelated)[1]) == 28


def test_a_tick_between_whole_points_is_not_rounded():
    tables = {"comparisons": [INTERVAL | {"a": "E", "b": "F"}]}
    [axes] = draw("differences", tables).axes
    assert [axes.xaxis.get_major_formatter()(x) for x in (-0.025, 0, 0.075, 1)] == ["−2.5", "0", "+7.5", "+100"]
