"""A product's tables for both studies, from the searches that its run stored."""

from pathlib import Path

from cmbench.collab.retrieval import product_fields, product_recall
from cmbench.memory.searches.product_format import open_product_run
from cmbench.report.tables import in_every_format
from cmbench.rotation import product_ranks, retrieval


def table_files(folder: Path) -> dict[str, str]:
    tables = product_recall.tables(stored := open_product_run(folder))
    tables |= {"ranks": list(product_ranks.rows(stored)), "fields": list(product_fields.rows(stored))}
    columns = {**product_recall.COLUMNS, "ranks": retrieval.COLUMNS, "fields": product_fields.COLUMNS}
    every = (in_every_format(f"tables/{name}", columns[name], rows) for name, rows in tables.items())
    return {path: text for files in every for path, text in files.items()}
