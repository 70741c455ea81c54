"""Draw the figures that span runs: retrieval by the memory's size, models side by side, and the leaderboard."""

from collections.abc import Mapping, Sequence
from itertools import cycle, groupby
from operator import itemgetter
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from cmbench.collab.analysis.leaderboard import LATENCY
from cmbench.collab.analysis.scored_run import WHOLE
from cmbench.report.figures import BLUE, GREY, INK, ORANGE, VERMILION, WIDTH
from cmbench.report.tables import Row

_RETRIEVERS = {"bm25": "BM25", "dense": "Dense cosine", "oracle": "Oracle"}
_STYLES = ((BLUE, "o"), (ORANGE, "s"), (VERMILION, "^"), (INK, "D"), (GREY, "v"), (BLUE, "P"), (ORANGE, "X"))
_USAGE = {
    "Thousand\ntokens a reply": (("mean_input_tokens", "mean_output_tokens"), 1e-3),
    "Seconds\na reply": (("median_seconds",), 1),
    "US cents\na reply": (("mean_usd",), 100),
}


def retrieval_figure(rows: Sequence[Row]) -> Figure:
    def line(row: Row) -> str:
        return str(row["arm"] if row["catalogue"] == "none" else f"{row['arm']}, catalogue {row['catalogue']}")

    lines, sizes = list(dict.fromkeys(map(line, rows))), sorted({row["records"] for row in rows})
    figure = Figure(figsize=(WIDTH, 1.3 + 0.56 * len(lines)))
    grid = figure.subplots(2, len(_RETRIEVERS), sharex=True, sharey=True)
    for panels, key in zip(grid, ("recall", "ceiling"), strict=True):
        for axes, (retriever, title) in zip(panels, _RETRIEVERS.items(), strict=True):
            for n, (size, (colour, marker)) in enumerate(zip(sizes, _STYLES, strict=False)):
                own = [row for row in rows if (row["retriever"], row["records"]) == (retriever, size)]
                places = [lines.index(line(row)) + 0.24 * (n - 1) for row in own]
                style = {"color": colour, "markersize": 3.5, "label": f"{size:,} records"}
                axes.plot([row[key] for row in own], places, marker, **style)
            axes.set(title=f"{title}: {key}", xlim=(-0.05, 1.05), ylim=(len(lines) - 0.5, -0.5))
            axes.set_yticks(range(len(lines)), lines)
            axes.set_yticks([y + 0.5 for y in range(len(lines))], minor=True)
            axes.grid(axis="x")
            axes.grid(axis="y", which="minor")
            axes.tick_params(axis="y", which="both", length=0)
            axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    figure.supxlabel("Share of the answerable items", fontsize=9)
    figure.legend(*grid[0][0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
    return figure


def models_figure(groups: Mapping[str, Mapping[str, Sequence[Row]]]) -> Figure:
    """Draw each run's accuracy by arm, in a panel for each instrument. `groups` has arms.csv by instrument and run."""
    heights = [1 + 0.13 * sum(map(len, runs.values())) for runs in groups.values()] or [0.6]
    figure = Figure(figsize=(WIDTH, 0.5 + sum(heights)))
    if not groups:
        figure.text(0.5, 0.5, "No run has replies for this figure.", ha="center", va="center", color=GREY)
        return figure
    panels = figure.subplots(len(groups), 1, sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, (instrument, runs) in zip(panels, groups.items(), strict=True):
        arms = sorted({row["arm"] for rows in runs.values() for row in rows})
        sharing = {arm: [name for name in runs if any(row["arm"] == arm for row in runs[name])] for arm in arms}
        for (name, rows), (colour, marker) in zip(runs.items(), cycle(_STYLES)):
            lines = ((arms.index(row["arm"]), sharing[row["arm"]]) for row in rows)
            places = [y + 0.8 * ((names.index(name) + 0.5) / len(names) - 0.5) for y, names in lines]
            axes.hlines(places, [row["ci_low"] for row in rows], [row["ci_high"] for row in rows], color=colour)
            axes.plot([row["accuracy"] for row in rows], places, marker, color=colour, markersize=4.5, label=name)
        axes.set(title=f"Instrument {instrument}", xlim=(-0.03, 1.03), ylim=(len(arms) - 0.5, -0.5))
        axes.set_yticks(range(len(arms)), arms)
        axes.tick_params(axis="y", length=0)
        axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
        axes.grid(axis="x")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    panels[-1].set_xlabel("Accuracy on the answerable items (M1)")
    return figure


def leaderboard_figure(board: Sequence[Row]) -> Figure:
    """Draw a line for each row of the leaderboard that has an accuracy, under a heading for each item set."""
    lines: dict[int, Row] = {}
    headings: dict[int, str] = {}
    for item_set, rows in groupby((row for row in board if row["items"]), itemgetter("item_set")):
        headings[top := len(lines) + len(headings)] = f"Item set {item_set}"
        lines |= enumerate(rows, start=top + 1)
    count = len(lines) + len(headings)
    figure = Figure(figsize=(WIDTH, 1.1 + 0.17 * count))
    if not lines:
        figure.text(0.5, 0.5, "No run has replies for this figure.", ha="center", va="center", color=GREY)
        return figure
    accuracy, *others = figure.subplots(1, 4, width_ratios=(2.4, 1, 1, 1))
    for whole, colour, face in ((True, BLUE, BLUE), (False, GREY, "white")):
        own = {y: row for y, row in lines.items() if (row["stored"] == WHOLE) == whole}
        low, mean, high = ([row[key] for row in own.values()] for key in ("ci_low", "accuracy", "ci_high"))
        accuracy.hlines(list(own), low, high, color=colour)
        accuracy.plot(mean, list(own), "o", color=colour, markerfacecolor=face, markersize=4.5)
    accuracy.plot([row["guess"] for row in lines.values()], list(lines), "|", color="black", markersize=7)
    accuracy.set(title="Accuracy", xlim=(-0.03, 1.03), xticks=(0, 0.5, 1))
    accuracy.xaxis.set_major_formatter(PercentFormatter(1, 0))
    for axes, (title, (keys, scale)) in zip(others, _USAGE.items(), strict=True):
        known = {y: scale * sum(map(row.__getitem__, keys)) for y, row in lines.items() if row[keys[0]] is not None}
        axes.plot(list(known.values()), list(known), "s", color=INK, markersize=3, clip_on=False)
        axes.set(title=title, xlim=(0, 1.15 * max(known.values(), default=0) or 1))
        axes.xaxis.set_major_locator(MaxNLocator(2))
    for axes in (accuracy, *others):
        axes.set(ylim=(count - 0.4, -0.6), yticks=())
        axes.hlines(list(lines), 0, 1, transform=axes.get_yaxis_transform(), color="#e6e6e6", linewidth=0.6, zorder=0)
    names = {y: f"{r['run']}{'' if r['stored'] == WHOLE else ' (in part)'}, {r['arm']}" for y, r in lines.items()}
    for y, name in (headings | names).items():
        style: Any = {"ha": "right", "va": "center", "fontsize": 8, "weight": "bold" if y in headings else "normal"}
        accuracy.text(
            -0.03,
            y,
            name if len(name) < 46 else f"{name[:20]}…{name[-24:]}",
            transform=accuracy.get_yaxis_transform(),
            **style,
        )
    figure.supxlabel(LATENCY, fontsize=8, color=GREY)
    return figure
