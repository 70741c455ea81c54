"""Draw what each memory product's searches returned."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from cmbench.collab.pages.product_views import grouped, label
from cmbench.report.figures import BLUE, GREY, ORANGE, WIDTH
from cmbench.report.tables import Row

_PANELS = {
    "recall": "Deciding record\nrecalled",
    "rivals_returned": "Rivals\nreturned",
    "superseded_returned": "Superseded\nreturned",
    "restricted_exposed": "Restricted\nexposed",
}


def product_figure(rows: Sequence[Row]) -> Figure:
    several = len({row["world"] for row in rows}) > 1

    def line(row: Row) -> str:
        return label(row).replace(", by", "\nby") + (f" ({row['world']})" if several else "")

    measured = [row for row in rows if row["measured"] and row["answerable"]]
    lines, drawn = list(dict.fromkeys(map(line, measured))), Figure(figsize=(WIDTH, 1.3 + 0.17 * len(measured)))
    if not measured:
        drawn.text(0.5, 0.5, "No product has been measured.", ha="center", va="center", color=GREY)
        return drawn
    panels, least = drawn.subplots(1, len(_PANELS), sharey=True), min(row["k"] for row in measured)
    for axes, (key, title) in zip(panels, _PANELS.items(), strict=True):
        for (k,), own in grouped(measured, "k").items():
            colour, marker, shift = (ORANGE, "s", -0.16) if k == least else (BLUE, "o", 0.16)
            places = [lines.index(line(row)) + shift for row in own]
            if key == "recall":
                axes.hlines(places, [row["ci_low"] for row in own], [row["ci_high"] for row in own], color=colour)
            axes.plot([row[key] for row in own], places, marker, color=colour, markersize=4, label=f"top {k}")
        most = 1 if key == "recall" else max(1, *(row[key] for row in measured))
        axes.set(title=title, xlim=(-0.08 * most, 1.08 * most), ylim=(len(lines) - 0.5, -0.5))
        axes.set_xlabel("Items" if key == "recall" else "Records")
        axes.xaxis.set_major_locator(MaxNLocator(3, integer=key != "recall", steps=[1, 2, 5, 10]))
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="x")
    panels[0].set_yticks(range(len(lines)), lines)
    panels[0].xaxis.set_major_formatter(PercentFormatter(1, 0))
    drawn.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=4)
    return drawn
