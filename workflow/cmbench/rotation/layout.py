"""The names of Silent Rotation's tables. The workflow reads them without loading any library."""

TABLES = ("scores/cells", "tables/arms", "tables/verdicts", "tables/comparisons")
IMPORT_TABLES = ("cells", "disagreements", "arms")
