"""Every run's arms in one table: accuracy, and what a reply took. Only rows on the same items are put in order."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, median

from cmbench.collab.analysis.paired_runs import WHOLE, Scored, without_copies
from cmbench.models.messages import INPUT_TOKENS
from cmbench.report.tables import Row, to_csv, to_latex, to_markdown
from cmbench.runs.folder import Response
from cmbench.runs.instrument import sha256

_OF_THE_ARM = ("arm", "label", "items", "accuracy", "ci_low", "ci_high", "guess", "replies", "missing", "withheld")
_TAKEN = ("mean_input_tokens", "mean_output_tokens", "median_seconds", "mean_usd")
COLUMNS = ("item_set", "run", "model", "stored", *_OF_THE_ARM, *_TAKEN, "hardware")
_PRINTED = ("item_set", "run", "model", "stored", "arm", "items", "accuracy", "ci_low", "ci_high", *_TAKEN)
LATENCY = "A local run's seconds depend on its machine and on that machine's load, and do not rank models."


def rows(runs: Sequence[Scored], arms: Mapping[str, Sequence[Row]]) -> list[Row]:
    """`arms` has each run's table. The largest item set is first, and in each the whole runs, by accuracy."""
    found = (row for scored in without_copies(runs) for row in _rows(scored, arms[scored.name]))
    return sorted(found, key=lambda r: (-r["asked"], r["item_set"], r["stored"] != WHOLE, -(r["accuracy"] or 0)))


def files(board: Sequence[Row]) -> dict[str, str]:
    return {
        "leaderboard.csv": to_csv(COLUMNS, board),
        "leaderboard.md": f"{to_markdown(_PRINTED, board)}\n{LATENCY}\n",
        "leaderboard.tex": f"{to_latex(_PRINTED, board)}\n{LATENCY}\n",
    }


def _rows(scored: Scored, arms: Sequence[Row]) -> Iterator[Row]:
    manifest, item_set = scored.run.manifest, sha256(" ".join(sorted(scored.identities)))[:8]
    for row in (row for row in arms if row["arm"] in scored.arms and row["arm"] not in scored.copied):
        replies = [reply for cell, reply in scored.responses.items() if (cell.track, cell.arm) == ("main", row["arm"])]
        yield {
            **{"item_set": item_set, "asked": len(scored.identities), "run": scored.name, "model": manifest["model"]},
            **{"stored": scored.stored, "hardware": manifest.get("provenance", {}).get("hardware")},
            **{column: row[column] for column in _OF_THE_ARM},
            **_taken(replies),
        }


def _taken(replies: Sequence[Response]) -> Row:
    """Each over the replies that report it, so that an imported reply is not free, nor a batch's instant."""
    used = [reply["usage"] for reply in replies if reply.get("usage")]
    seconds, usd = ([reply[key] for reply in replies if reply.get(key) is not None] for key in ("seconds", "usd"))
    figures = (
        round(fmean(sum(usage.get(kind, 0) for kind in INPUT_TOKENS) for usage in used)) if used else None,
        round(fmean(usage.get("output_tokens", 0) for usage in used)) if used else None,
        round(median(seconds), 2) if seconds else None,
        fmean(usd) if usd else None,
    )
    return dict(zip(_TAKEN, figures, strict=True))
