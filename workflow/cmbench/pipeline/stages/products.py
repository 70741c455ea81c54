"""The stages of workflow/rules/products.smk."""

from pathlib import Path

from cmbench.report.job_files import Declared, Files


def product_tables(run: Path) -> Files:
    """Compute a product's tables from the searches that its run stored."""
    from cmbench.pipeline.kinds.product_tables import table_files
    from cmbench.runs.seal import check_seal

    check_seal(run)
    return table_files(run)


def product_report(runs: list[Path], tables: Declared, notes: Path, lives: list[Path]) -> Files:
    """Write the tables, figure and pages that compare the products."""
    from cmbench.collab.pages.product_pages import product_files

    return product_files(runs, tables, notes, lives)
