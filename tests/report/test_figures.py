"""Drawing and saving figures."""

from functools import partial
from itertools import combinations

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from cmbench.collab.layout import FIGURES
from cmbench.collab.pages.run_figures import draw
from cmbench.report.figures import image
from cmbench.report.tables import read_csv
from harness import ROOT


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


def saved(name, tables):
    """The figure as it was saved, and each of its texts with its box."""
    figures = []
    image(lambda: figures.append(draw(name, tables)) or figures[0])
    [figure] = figures
    figure.set_dpi(200)  # at the SVG's 72, hinting would widen the text
    FigureCanvasAgg(figure).draw()
    axes = [axis for each in figure.axes for axis in (each.xaxis, each.yaxis)]
    ticks = [(tick, sorted(axis.get_view_interval())) for axis in axes for tick in axis.majorTicks]
    undrawn = {tick.label1 for tick, (low, high) in ticks if not low <= tick.get_loc() <= high}
    texts = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text() and text not in undrawn]
    return figure, [(text.get_text(), text.get_window_extent()) for text in texts]


def written(name, arms):
    tables = {
        "arms": [INTERVAL | {"arm": arm, "label": "live memory", "m14": 900} for arm in arms],
        "comparisons": [INTERVAL | {"a": a, "b": b} for a, b in combinations(arms, 2)],
    }
    return saved(name, tables)


@pytest.mark.parametrize("name", FIGURES)
def test_a_runs_figure_has_margins_for_all_its_text(name):
    tables = {path.stem: read_csv(path) for path in ROOT.glob("resources/runs/smollm3-3b/expected/tables/*.csv")}
    tables["arms"][0]["label"] = "a shared wiki with owners"
    figure, texts = saved(name, tables)
    assert len(texts) > 5
    assert [text for text, box in texts if not all(figure.bbox.contains(*corner) for corner in box.corners())] == []


@pytest.mark.parametrize("name", ["differences", "context"])
def test_many_long_names_are_all_there_whole_and_apart(name):
    figure, texts = written(name, ARMS)
    assert set(ARMS) <= {word for text, _ in texts for word in text.split()} and figure.get_figheight() < 11
    assert [text for text, box in texts if box.x0 < 0 or box.x1 > figure.bbox.x1] == []
    assert [(a, b) for (a, one), (b, other) in combinations(texts, 2) if one.overlaps(other)] == []


def differences(pairs):
    return draw("differences", {"comparisons": [INTERVAL | {"a": a, "b": b} for a, b in pairs]}).axes[0]


def test_a_figure_that_leaves_pairs_out_says_so_and_leaves_no_arm_out():
    assert "24 of the table's 66 pairs" in differences(combinations(ARMS, 2)).get_xlabel()
    assert len(differences(combinations([f"memory-{n}" for n in range(8)], 2)).get_yticklabels()) == 28


def test_a_run_that_copied_the_six_arms_also_draws_only_its_main_pairs():
    assert "9 of the table's 51 pairs" in differences(p for p in combinations(ARMS, 2) if len(p[1]) > 1).get_xlabel()


def test_a_tick_between_whole_points_is_not_rounded():
    axes = differences(["EF"])
    assert [axes.xaxis.get_major_formatter()(x) for x in (-0.025, 0, 0.075, 1)] == ["−2.5", "0", "+7.5", "+100"]
