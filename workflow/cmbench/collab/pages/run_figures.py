"""Draw a run's figures from its tables: the seven built in, and any in `added/`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter

from cmbench.collab.layout import LIVE_LABEL
from cmbench.collab.pages.added import DRAWINGS
from cmbench.report.figures import BLUE, GREY, INK, ORANGE, VERMILION, WIDTH
from cmbench.report.pages import p_value
from cmbench.report.tables import Row

Tables = Mapping[str, list[Row]]
_MOST_PAIRS = 24


def _names(tables: Tables, arms: Iterable[str]) -> list[str]:
    labels = {row["arm"]: row["label"] for row in tables["arms"]}
    return [arm if labels[arm] in (arm, LIVE_LABEL) else f"{arm}  {labels[arm]}" for arm in arms]


def _figure(rows: int, per_row: float = 0.32) -> Figure:
    # Matplotlib documents "none" here, and its stubs lack it. Set later, it would make `subplots_adjust` do nothing.
    return Figure(figsize=(WIDTH, 1.1 + per_row * max(rows, 2)), layout="none")  # type: ignore[arg-type]


def _with_margins(figure: Figure, *, top: float = 0.08, right: float = 0.2) -> Figure:
    """Add the legend, and make room for it and the axes' labels. Lengths are in inches.

    A layout engine would do the same, at two fifths of the figure's time.
    """
    if any(axes.get_legend_handles_labels()[0] for axes in figure.axes):
        figure.legend(loc="upper right", ncols=3)
        top = 0.34
    axes, height = figure.axes[0], figure.get_figheight()
    widest = max(
        text_to_path.get_text_width_height_descent(line, label.get_fontproperties(), ismath=False)[0]
        for label in axes.get_yticklabels()
        for line in label.get_text().split("\n")
    )
    left = min(widest / 72 + (0.36 if axes.get_ylabel() else 0.12), WIDTH - right - 1)
    bottom = 0.46 + 0.15 * (axes.get_xlabel() + axes.get_xticklabels()[0].get_text()).count("\n")
    figure.subplots_adjust(left / WIDTH, bottom / height, 1 - right / WIDTH, 1 - top / height, wspace=0.12)
    return figure


def _label_rows(axes: Axes, labels: Sequence[str], xlabel: str, *, difference: bool = False) -> None:
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.set_xlabel(xlabel)
    axes.grid(axis="x")
    if difference:
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.xaxis.set_major_formatter(
            FuncFormatter(lambda x, _: f"{100 * x:+.4g}".replace("-", "−") if abs(x) > 1e-9 else "0")
        )
    else:
        axes.set_xlim(-0.03, 1.03)
        axes.xaxis.set_major_formatter(PercentFormatter(1, 0))


def _intervals(axes: Axes, rows: Sequence[Row], key: str, prefix: str = "", shift: float = 0, **style: Any) -> None:
    drawn = [
        (y + shift, row[key], row[f"{prefix}ci_low"], row[f"{prefix}ci_high"])
        for y, row in enumerate(rows)
        if row[key] is not None
    ]
    if drawn:
        ys, xs, lows, highs = zip(*drawn, strict=True)
        axes.hlines(ys, lows, highs, color=style["color"], linewidth=1.4)
        axes.plot(xs, ys, linestyle="none", zorder=3, **{"marker": "o", **style})


def _accuracy(tables: Tables) -> Figure:
    rows = [row for row in tables["arms"] if row["items"]]
    axes = (figure := _figure(len(rows))).subplots()
    _intervals(axes, rows, "accuracy", color=BLUE, label="accuracy, 95% interval")
    places = range(len(rows))
    axes.plot(
        [row["ceiling"] for row in rows],
        places,
        "|",
        color=VERMILION,
        markersize=15,
        markeredgewidth=2.2,
        label="ceiling",
    )
    steps = [(row["guess"], y + edge) for y, row in enumerate(rows) for edge in (-0.5, 0.5)]
    axes.plot(*zip(*steps, strict=True), ":", color=GREY, label="guessing")
    _label_rows(axes, _names(tables, (row["arm"] for row in rows)), "Accuracy on the answerable items (M1)")
    return _with_margins(figure)


def _families(tables: Tables) -> Figure:
    cells = {(row["arm"], row["family"]): row for row in tables["families"]}
    families = list(dict.fromkeys(family for _, family in cells))
    arms = [row["arm"] for row in tables["arms"] if (row["arm"], families[0]) in cells]
    axes = (figure := _figure(len(arms), 0.36)).subplots()
    grid = [
        [float("nan" if (x := cells[arm, family]["accuracy"]) is None else x) for family in families] for arm in arms
    ]
    mesh = axes.pcolormesh(grid, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=1.5)
    for (arm, family), row in cells.items():
        text = f"{row['accuracy']:.0%}{'*' if row['ceiling'] < 1 else ''}" if row["items"] else "–"
        colour = "white" if (row["accuracy"] or 0) > 0.6 else INK
        axes.text(families.index(family) + 0.5, arms.index(arm) + 0.5, text, ha="center", va="center", color=colour)
    sizes = [max(cells[arm, family]["items"] for arm in arms) for family in families]
    axes.set_xticks(
        [x + 0.5 for x in range(len(families))], [f"{f}\nn = {n}" for f, n in zip(families, sizes, strict=True)]
    )
    axes.set_yticks([y + 0.5 for y in range(len(arms))], _names(tables, arms))
    axes.set_xlabel("* not every item can be decided from this arm")
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    bar = figure.colorbar(mesh, format=PercentFormatter(1, 0), label="Accuracy (M1)", fraction=0.05, pad=0.03)
    if bar.solids:
        bar.solids.set(rasterized=False, edgecolor="face")
    return _with_margins(figure, top=0.12, right=0.72)


def _main_pairs(rows: list[Row]) -> list[Row]:
    """Return the pairs to draw. Of too many, keep those within A to F, with E or of one memory.

    All are kept if that would leave out one of the run's own arms. A run that copied A to F has no pairs within them.
    """

    def arms(pairs: Iterable[Row]) -> set[str]:
        return {row[end] for row in pairs for end in "ab"}

    def is_main(pair: set[str]) -> bool:
        return "E" in pair or pair <= set("ABCDEF") or len({arm.partition("+")[0] for arm in pair}) == 1

    main = [row for row in rows if is_main(arms([row]))]
    return main if len(rows) > _MOST_PAIRS and arms(main) >= arms(rows) - set("ABCDEF") else rows


def _differences(tables: Tables) -> Figure:
    rows = _main_pairs(every := tables["comparisons"])
    some = f"\n{len(rows)} of the table's {len(every)} pairs" if rows != every else ""
    axes = (figure := _figure(len(rows), 0.27)).subplots()
    _intervals(axes, rows, "difference", color=BLUE)
    _label_rows(
        axes,
        [f"{row['a']} − {row['b']}" for row in rows],
        f"Difference in accuracy, points (95% interval){some}",
        difference=True,
    )
    place: Any = {"xycoords": axes.get_yaxis_transform(), "textcoords": "offset points", "annotation_clip": False}
    for offset, key, heading in ((42, "p", "p"), (86, "p_holm", "Holm p")):
        for y, text in enumerate([heading, *(p_value(row[key]) for row in rows)], start=-1):
            axes.annotate(text, (1, y), (offset, 0), **place, ha="right", va="center")
    return _with_margins(figure, top=0.3, right=1.25)


def _ablations(tables: Tables) -> Figure:
    rows = tables["ablations"]
    axes = (figure := _figure(len(rows), 0.5)).subplots()
    _intervals(axes, rows, "difference", shift=-0.14, color=BLUE, label="family that needs the fields")
    _intervals(axes, rows, "control_difference", "control_", 0.14, color=ORANGE, marker="s", label="control family")
    labels = [
        f"{r['a']} − {r['b']} on {r['family']}\ncontrol: {r['control']}{'' if r['control_valid'] else ' (invalid)'}"
        for r in rows
    ]
    _label_rows(axes, labels, "Difference in accuracy, points (95% interval)", difference=True)
    axes.set_xlim(-1.03, 1.03)
    return _with_margins(figure)


def _release(tables: Tables) -> Figure:
    rows = [row for row in tables["scope"] if row["entitled"]]
    shares, leaks = (figure := _figure(len(rows), 0.38)).subplots(1, 2, sharey=True, width_ratios=[3, 2])
    for key, shift, colour, marker, label in (
        ("m9", -0.14, BLUE, "o", "precision (M9)"),
        ("m10", 0.14, ORANGE, "s", "recall (M10)"),
    ):
        drawn = [(y + shift, row[key]) for y, row in enumerate(rows) if row[key] is not None]
        shares.plot([x for _, x in drawn], [y for y, _ in drawn], marker, color=colour, label=label)
    shares.axvline(rows[0]["m9_releasing_all"], linestyle=":", color=GREY, label="precision of releasing everything")
    _label_rows(shares, _names(tables, (row["arm"] for row in rows)), "Share of records")
    leaks.barh(range(len(rows)), [row["critical"] for row in rows], 0.55, color="#e6e6e6")
    leaks.barh(range(len(rows)), [row["m11"] for row in rows], 0.55, color=VERMILION)
    for y, row in enumerate(rows):
        leaks.annotate(
            f"{row['m11']} of {row['critical']}", (row["critical"], y), (4, 0), textcoords="offset points", va="center"
        )
    leaks.set(xlim=(0, 1.45 * max(1, *(row["critical"] for row in rows))), xlabel="Critical over-shares (M11)")
    leaks.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    leaks.tick_params(axis="y", length=0)
    return _with_margins(figure)


def _restatement(tables: Tables) -> Figure:
    rows = tables["restatement"]
    axes = (figure := _figure(len(rows), 0.42)).subplots()
    _intervals(axes, rows, "m12", "m12_", -0.14, color=BLUE, label="recorded correctly (M12)")
    _intervals(axes, rows, "m13", "m13_", 0.14, color=ORANGE, marker="s", label="other records preserved (M13)")
    _label_rows(axes, _names(tables, (row["arm"] for row in rows)), "Share of scenarios (95% interval)")
    return _with_margins(figure)


def _context_by_rows(tables: Tables, rows: Sequence[Row]) -> Figure:
    lengths, scores = (figure := _figure(len(rows), 0.27)).subplots(1, 2, sharey=True)
    _intervals(scores, rows, "accuracy", color=BLUE)
    _label_rows(scores, _names(tables, (row["arm"] for row in rows)), "Accuracy (M1), 95% interval")
    lengths.barh(range(len(rows)), [row["m14"] for row in rows], 0.55, color=GREY)
    lengths.set_xlabel("Characters of context (M14)")
    lengths.xaxis.set(major_formatter="{x:,.0f}", major_locator=MaxNLocator(3))
    lengths.tick_params(axis="y", length=0)
    return _with_margins(figure)


def _context(tables: Tables) -> Figure:
    rows = sorted((row for row in tables["arms"] if row["items"]), key=lambda row: row["m14"])
    if any(len(row["arm"]) > 1 for row in rows):  # beside their points, such names would cover one another
        return _context_by_rows(tables, rows)
    axes = (figure := _figure(6)).subplots()
    longest = rows[-1]["m14"]
    for row, following in zip(rows, [*rows[1:], None], strict=True):
        axes.vlines(row["m14"], row["ci_low"], row["ci_high"], color=BLUE, linewidth=1.4)
        axes.plot(row["m14"], row["accuracy"], "o", color=BLUE, clip_on=False)
        crowded = following is not None and following["m14"] - row["m14"] < 0.05 * longest
        offset = (-10 if crowded else 10, 0)
        axes.annotate(
            row["arm"], (row["m14"], row["accuracy"]), offset, textcoords="offset points", ha="center", va="center"
        )
    axes.set(
        xlim=(0, 1.08 * longest),
        ylim=(-0.03, 1.03),
        xlabel="Characters of context (M14)",
        ylabel="Accuracy (M1), 95% interval",
    )
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.grid(axis="y")
    return _with_margins(figure)


# Each figure, and the table and count that say whether the run has anything for it to show.
_FIGURES: dict[str, tuple[Callable[[Tables], Figure], str, str]] = {
    "accuracy": (_accuracy, "arms", "items"),
    "families": (_families, "families", "items"),
    "differences": (_differences, "comparisons", "items"),
    "ablations": (_ablations, "ablations", "items"),
    "release": (_release, "scope", "entitled"),
    "restatement": (_restatement, "restatement", "replies"),
    "context": (_context, "arms", "items"),
}


def draw(name: str, tables: Tables) -> Figure:
    drawing, table, count = _FIGURES.get(name) or (DRAWINGS[name].draw, "usage", "replies")
    if any(row[count] for row in tables[table]):
        return drawing(tables)
    figure = Figure(figsize=(WIDTH, 0.6))
    figure.text(0.5, 0.5, "This run has no replies for this figure.", ha="center", va="center", color=GREY)
    return figure
