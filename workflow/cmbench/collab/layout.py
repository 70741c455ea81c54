"""The names of a run's tracks, tables and figures. The workflow reads them without loading any library."""

TRACKS = ("main", "scope", "restatement")
TABLES = (
    "arms",
    "families",
    "comparisons",
    "ablations",
    "fidelity",
    "scope",
    "restatement",
    "retrieval",
    "items",
    "usage",
    "withheld",
)
WORLD_TABLES = ("items", "ceiling", "controls", "shortcuts")
FIGURES = ("accuracy", "families", "differences", "ablations", "release", "restatement", "context")
