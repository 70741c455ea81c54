"""Draw the rotation study's figures: trials by verdict, and the ranks at which cause and decoy are retrieved."""

import math
from collections.abc import Sequence
from statistics import median, median_high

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
    """Draw rank against corpus size, in a panel for each method. A memory that was not returned is drawn lowest."""
    asked = [row for row in rows if row["measured"] and row["origin"] != "the failure"]
    titles = _METHODS | {
        row["arm"]: f"{row['arm']}\n{row['version']}, {row['ingest']}" for row in asked if row["ingest"]
    }
    lines, absent = math.ceil(len(titles) / len(_METHODS)), 6 * max(row["corpus_size"] for row in asked)
    figure = Figure(figsize=(WIDTH, 0.7 + 2.2 * lines))
    panels = list(figure.subplots(lines, len(_METHODS), sharex=True, sharey=True, squeeze=False).flat)
    for axes, (arm, title) in zip(panels, titles.items(), strict=False):
        own = [row for row in asked if row["arm"] == arm]
        sizes = sorted({row["corpus_size"] for row in own})
        for part, colour, marker in (("cause", BLUE, "o"), ("decoy", VERMILION, "x")):
            by_size = [[row[f"{part}_rank"] or absent for row in own if row["corpus_size"] == size] for size in sizes]
            by_query = [found + [math.nan] * (max(map(len, by_size)) - len(found)) for found in by_size]
            axes.plot(sizes, by_query, color=colour, linewidth=0.5, alpha=0.45)
            middle = [absent if median_high(found) == absent else median(found) for found in by_size]
            axes.plot(sizes, middle, color=colour, marker=marker, markersize=4, label=f"{part}, median")
        axes.axhline(RECALLED + 0.5, color=INK, linestyle=":", linewidth=0.8, label=f"edge of the top {RECALLED}")
        axes.set(xscale="log", yscale="log", title=title, ylim=(1.6 * absent, 0.7))
        axes.set_xticks([10, 100, 1000, 10_000], ["10", "100", "1k", "10k"])
        axes.set_yticks([1, 10, 100, 1000, 10_000, absent], ["1", "10", "100", "1,000", "10,000", "not returned"])
        axes.tick_params(labelbottom=True)
        axes.minorticks_off()
    for unused in panels[len(titles) :]:
        unused.set_visible(False)
    figure.supylabel("Rank (1 is best)", fontsize=9)
    figure.supxlabel("Memories in the corpus", fontsize=9)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
    return figure
