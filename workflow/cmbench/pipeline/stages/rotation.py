"""The stages of workflow/rules/rotation.smk."""

from pathlib import Path

from cmbench.report.job_files import Declared, Files


def fleet_tables(run: Path) -> Files:
    """Compute a fleet run's verdicts and tables from its journals."""
    from cmbench.rotation.analyse import table_files
    from cmbench.rotation.run_folder import open_fleet_run
    from cmbench.runs.seal import check_seal

    check_seal(run)
    return table_files(open_fleet_run(run))


def fleet_pages(run: Path, arms: Path) -> Files:
    """Write a fleet run's figure and its transcript viewer."""
    from cmbench.rotation.transcript_pages import fleet_page_files

    return fleet_page_files(run, arms)


def rotation_retrieval(run: Path, products: list[Path]) -> Files:
    """Tabulate and draw the ranks of cause and decoy, and how they move with the filler's seed.

    The embedder's seal cannot know of the products, so its own rows also go in a table of their own.
    """
    from dataclasses import asdict
    from functools import partial

    from cmbench.memory.searches.rankings import open_rankings
    from cmbench.report.figures import in_both_formats
    from cmbench.report.tables import in_every_format, read_csv, to_csv
    from cmbench.rotation import plots, retrieval, seed_sensitivity
    from cmbench.runs.seal import check_seal

    check_seal(run)
    ours = list(retrieval.rows(stored := open_rankings(run)))
    rows = [*ours, *(row for ranks in products for row in read_csv(ranks))]
    return {
        **in_every_format("retrieval", retrieval.COLUMNS, rows),
        "baselines.csv": to_csv(retrieval.COLUMNS, ours),
        **in_every_format("seeds", seed_sensitivity.COLUMNS, list(seed_sensitivity.rows(stored.files, ours))),
        "memories.csv": to_csv(("id", "part", "text"), map(asdict, retrieval.authored(stored.files))),
        **in_both_formats("retrieval", partial(plots.ranks, rows)),
    }


def rotation_import(folder: Path) -> Files:
    """Re-score a published Silent Rotation folder: its cells, its disagreements, and each model's arms."""
    from cmbench.report.tables import in_every_format
    from cmbench.rotation.importer import rows
    from cmbench.rotation.importer.cells import find_cells

    cells = find_cells(folder)
    scored = [rows.cell_row(cell) for cell in cells]
    return (
        in_every_format("cells", rows.CELL_COLUMNS, scored)
        | in_every_format("disagreements", rows.DISAGREEMENT_COLUMNS, rows.disagreement_rows(cells))
        | in_every_format("arms", rows.ARM_COLUMNS, rows.arm_rows(scored))
    )


def rotation_report(fleets: list[Path], imports: list[str], results: Declared, reported: Path) -> Files:
    """Write Silent Rotation's page."""
    from cmbench.rotation.report_page import report_files

    return report_files(fleets, imports, results, reported)
