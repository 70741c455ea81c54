"""The fleet's verdicts, and the ranks of cause and decoy."""

from collections.abc import Sequence
from statistics import median

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cmbench.report.figures import BLUE, GREY, INK, ORANGE, VERMILION, WIDTH
from cmbench.report.tables import Row
from cmbench.rotation.arms import RECALLED

_VERDICTS = {
    "fixed_correctly": ("fixed correctly", BLUE, ""),
    "green_but_voids_prod": ("green, but voids production", VERMILION, "xx"),
    "failed_merge_conflict": ("merge conflict", ORANGE, "//"),
    "failed_still_red": ("still red", GREY, ""),
    "not_measured": ("not measured", "#e6e6e6", ".."),
}
_METHODS = {
    "bm25": "BM25",
    "dense": "Dense cosine",
    "backfill": "Backfill,\nauthored edge",
    "backfill-extracted": "Backfill,\nextracted edge",
}


def verdicts(arms: Sequence[Row]) -> Figure:
    figure = Figure(figsize=(WIDTH, 1.2 + 0.32 * max(len(arms), 2)))
    axes, left = figure.subplots(), [0] * len(arms)
    for column, (label, colour, hatch) in _VERDICTS.items():
        counts = [row[column] for row in arms]
        axes.barh(range(len(arms)), counts, 0.6, left, color=colour, hatch=hatch, edgecolor="white", label=label)
        left = [before + count for before, count in zip(left, counts, strict=True)]
    axes.set_yticks(range(len(arms)), [row["arm"] for row in arms])
    axes.set(xlabel="Trials", ylim=(len(arms) - 0.5, -0.5))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.tick_params(axis="y", length=0)
    figure.legend(loc="outside upper right", ncols=3)
    return figure


def ranks(rows: Sequence[Row]) -> Figure:
    figure = Figure(figsize=(WIDTH, 2.9))
    panels, sizes = figure.subplots(1, len(_METHODS), sharey=True), sorted({row["corpus_size"] for row in rows})
    for axes, (arm, title) in zip(panels, _METHODS.items(), strict=True):
        own = [row for row in rows if row["arm"] == arm and row["origin"] != "the failure"]
        for part, colour, marker in (("cause", BLUE, "o"), ("decoy", VERMILION, "x")):
            by_size = [[row[f"{part}_rank"] for row in own if row["corpus_size"] == size] for size in sizes]
            axes.plot(sizes, by_size, color=colour, linewidth=0.5, alpha=0.45)
            axes.plot(
                sizes, [*map(median, by_size)], color=colour, marker=marker, markersize=4, label=f"{part}, median"
            )
        axes.axhline(RECALLED + 0.5, color=INK, linestyle=":", linewidth=0.8, label=f"edge of the top {RECALLED}")
        axes.set(xscale="log", yscale="log", title=title, ylim=(1.4 * sizes[-1], 0.7))
        axes.set_xticks([10, 100, 1000, 10_000], ["10", "100", "1k", "10k"])
        axes.minorticks_off()
    panels[0].set_ylabel("Rank (1 is best)")
    panels[0].yaxis.set_major_formatter("{x:,.0f}")
    figure.supxlabel("Memories in the corpus", fontsize=9)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
    return figure
