"""Write the leaderboard's page: each run's arms, then a comparison of each two runs that share items."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from cmbench.collab.analysis.leaderboard import LATENCY
from cmbench.collab.analysis.scored_run import WHOLE, ScoredRun
from cmbench.collab.pages import findings
from cmbench.collab.pages.run_views import replies_link
from cmbench.collab.pages.summaries import CONTRAST
from cmbench.report.captions import caption
from cmbench.report.pages import Column, Table, counted, percent, render_page, svg_address, tabulate
from cmbench.report.tables import Row

_BOARD = (
    *(Column("name", "Run and arm", number=False), Column("model", "Model", number=False), Column("items", "Items")),
    *map(
        Column, ("accuracy", "ci_low", "ci_high", "guess"), ("Accuracy", "95% low", "95% high", "Guess"), [percent] * 4
    ),
    *(Column("mean_input_tokens", "Tokens in"), Column("mean_output_tokens", "Tokens out")),
    *(
        Column("median_seconds", "Seconds", "{:,.2f}".format),
        Column("mean_usd", "US cents", lambda usd: f"{100 * usd:.3f}"),
    ),
)
_PAIRS = (Column("arms", "Arm", number=False), *CONTRAST, Column("differs", "Differs in", number=False))


def page(
    runs: Sequence[ScoredRun],
    chosen: Sequence[str],
    board: Sequence[Row],
    pairs: Sequence[Row],
    differences: Sequence[Row],
    figure: bytes,
) -> str:
    listed = {row["run"] for row in board}
    return render_page(
        "leaderboard.html",
        root="../",
        runs=[scored for scored in runs if scored.name in listed],
        origin=findings.origin,
        left_out=[name for name in chosen or (scored.name for scored in runs) if name not in listed],
        latency=LATENCY,
        figure=svg_address(figure),
        caption=caption("leaderboard"),
        boards=[_board(list(rows)) for _, rows in groupby(board, itemgetter("item_set"))],
        pairs=[_pair(list(rows), differences) for _, rows in groupby(pairs, itemgetter("a", "b"))],
    )


def _named(run: str, stored: str) -> str:
    return run if stored == WHOLE else f"{run} (stored in part)"


def _board(rows: Sequence[Row]) -> Table:
    def link(row: Mapping[str, Any]) -> str:
        return replies_link(f"../runs/{row['run']}/", {"track": "main", "arm": row["arm"], "family": "answerable"})

    def arm(row: Row) -> str:
        return " ".join(dict.fromkeys((row["arm"], row["label"])))

    named = [row | {"name": f"{_named(row['run'], row['stored'])}, {arm(row)}"} for row in rows]
    title = f"Item set {rows[0]['item_set']}: {counted(rows[0]['asked'], 'answerable item')}"
    return tabulate(title, _BOARD, named, "leaderboard", link)


def _pair(rows: Sequence[Row], differences: Sequence[Row]) -> tuple[str, Table, Table]:
    a, b = rows[0]["a"], rows[0]["b"]
    arms = [row | {"arms": " minus ".join(dict.fromkeys((row["arm_a"], row["arm_b"])))} for row in rows]
    settings = [
        Column(key, heading, lambda text: text or "not set", number=False)
        for key, heading in (("setting", "Setting"), ("value_a", a), ("value_b", b))
    ]
    differing = [row for row in differences if (row["a"], row["b"]) == (a, b)]
    return (
        f"{_named(a, rows[0]['stored_a'])} minus {_named(b, rows[0]['stored_b'])}",
        tabulate("Accuracy on the items that both answered", _PAIRS, arms, "pairs"),
        tabulate("The settings that differ", settings, differing, "differences"),
    )
