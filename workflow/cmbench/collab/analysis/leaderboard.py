"""The leaderboard: accuracy, tokens, seconds and cost of each run's arms. Only rows on the same items are ranked."""

from collections.abc import Iterator, Sequence
from statistics import fmean, median

from cmbench.collab.analysis.scored_run import WHOLE, ScoredRun, without_copies
from cmbench.models.messages import INPUT_TOKENS
from cmbench.report.tables import Row, to_csv, to_latex, to_markdown
from cmbench.runs.folder import Response
from cmbench.runs.instrument import sha256

_FROM_ARMS = ("arm", "label", "items", "accuracy", "ci_low", "ci_high", "guess", "replies", "missing", "withheld")
_USAGE = ("mean_input_tokens", "mean_output_tokens", "median_seconds", "mean_usd")
COLUMNS = ("item_set", "run", "model", "stored", *_FROM_ARMS, *_USAGE, "hardware")
_PRINTED = ("item_set", "run", "model", "stored", "arm", "items", "accuracy", "ci_low", "ci_high", *_USAGE)
LATENCY = "A local run's seconds depend on its machine and on that machine's load, and do not rank models."


def rows(runs: Sequence[ScoredRun]) -> list[Row]:
    """Return the leaderboard's rows: the largest item set first, and in each set the whole runs first, by accuracy."""
    found = (row for scored in without_copies(runs) for row in _rows(scored))
    return sorted(found, key=lambda r: (-r["asked"], r["item_set"], r["stored"] != WHOLE, -(r["accuracy"] or 0)))


def files(board: Sequence[Row]) -> dict[str, str]:
    return {
        "leaderboard.csv": to_csv(COLUMNS, board),
        "leaderboard.md": f"{to_markdown(_PRINTED, board)}\n{LATENCY}\n",
        "leaderboard.tex": f"{to_latex(_PRINTED, board)}\n{LATENCY}\n",
    }


def _rows(scored: ScoredRun) -> Iterator[Row]:
    manifest, item_set = scored.run.manifest, sha256(" ".join(sorted(scored.identities)))[:8]
    for row in (row for row in scored.arm_rows if row["arm"] in scored.arms):
        replies = [reply for cell, reply in scored.responses.items() if (cell.track, cell.arm) == ("main", row["arm"])]
        yield {
            **{"item_set": item_set, "asked": len(scored.identities), "run": scored.name, "model": manifest["model"]},
            **{"stored": scored.stored, "hardware": manifest.get("provenance", {}).get("hardware")},
            **{column: row[column] for column in _FROM_ARMS},
            **_usage(replies),
        }


def _usage(replies: Sequence[Response]) -> Row:
    """Return the tokens, seconds and cost of a reply, each averaged over only the replies that report it."""
    used = [reply["usage"] for reply in replies if reply.get("usage")]
    seconds, usd = ([reply[key] for reply in replies if reply.get(key) is not None] for key in ("seconds", "usd"))
    figures = (
        round(fmean(sum(usage.get(kind, 0) for kind in INPUT_TOKENS) for usage in used)) if used else None,
        round(fmean(usage.get("output_tokens", 0) for usage in used)) if used else None,
        round(median(seconds), 2) if seconds else None,
        fmean(usd) if usd else None,
    )
    return dict(zip(_USAGE, figures, strict=True))
