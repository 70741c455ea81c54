"""Runs that no model reads: a product's searches, the embedder's rankings, and the lives of memories."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from cmbench.collab.layout import PRODUCT_TABLES
from cmbench.config.folders import stored_runs
from cmbench.config.view import Config
from cmbench.errors import UserError
from cmbench.pipeline.kinds.kind import Kind
from cmbench.runs.lifecycle import Design

_CLAIMS = {"rotation": "rotation/baselines.csv", "records": "retrieval/retrieval.csv"}


class _Searches(Kind):
    def counts(self, folder: Path) -> dict[str, int]:
        from cmbench.memory.searches.journal import read_searches

        return {"replies": len(read_searches(folder)[1])}


class ProductSearches(_Searches):
    code: ClassVar = {"tables": ["pipeline.kinds.product_tables"]}

    def design(self, config: Config, name: str) -> Design:
        from cmbench.collab.organisations import checked_organisations
        from cmbench.collab.retrieval import product_recall
        from cmbench.memory.searches.product_run import ProductDesign
        from cmbench.rotation import product_ranks, retrieval

        product = config.product(name)
        world, *others = checked_organisations(config.worlds()[product.world], begun=stored_runs().get(name)).values()
        if others:
            raise UserError(
                f"config: products.{name}: {product.world} has several organisations, and a product takes one"
            )
        files = product_recall.frozen_files(world) | retrieval.materials(max([8, *product.sizes]))
        stores = {
            "the records": product_recall.steps(world, product.k, baseline=product.embeds_here),
            "Silent Rotation": product_ranks.steps(files, product.sizes),
        }
        return ProductDesign(product, files, stores)

    def sealed(self, manifest: Mapping[str, Any]) -> list[str]:
        return [f"tables/{table}.csv" for table in PRODUCT_TABLES]

    def results(self, folder: Path, analysis: Mapping[str, Any]) -> dict[str, str]:
        from cmbench.pipeline.kinds.product_tables import table_files

        return table_files(folder)

    def holds(self, folder: Path) -> str:
        return f"{self.counts(folder)['replies']} searches"


class Lives(_Searches):
    code: ClassVar = {"tables": ["collab.retrieval.life"]}

    def design(self, config: Config, name: str) -> Design:
        from cmbench.collab.retrieval.life import LifeDesign

        return LifeDesign(name, config.live_arms(config.lives[name]))

    def sealed(self, manifest: Mapping[str, Any]) -> list[str]:
        return ["tables/life.csv"]

    def results(self, folder: Path, analysis: Mapping[str, Any]) -> dict[str, str]:
        from cmbench.collab.retrieval import life
        from cmbench.report.tables import to_csv

        return {"tables/life.csv": to_csv(life.COLUMNS, life.rows(folder))}

    def holds(self, folder: Path) -> str:
        return f"{self.counts(folder)['replies']} scenarios"


class Rankings(Kind):
    code: ClassVar = {"tables": ["rotation.retrieval", "collab.retrieval.recall_by_size", "report.tables"]}

    def design(self, config: Config, name: str) -> Design:
        from cmbench.collab.retrieval import recall_by_size
        from cmbench.memory.searches.rankings import RankingsDesign
        from cmbench.rotation import retrieval

        if name == config.rankings["rotation"]:
            return RankingsDesign(name, "rotation", files := retrieval.materials(), retrieval.corpora(files))
        return RankingsDesign(name, "records", *recall_by_size.materials())

    def sealed(self, manifest: Mapping[str, Any]) -> list[str]:
        return [_CLAIMS[manifest["claim"]]]

    def shown_under(self, folder: Path, manifest: Mapping[str, Any], rankings: Mapping[str, str]) -> str | None:
        return "" if rankings[manifest["claim"]] == folder.name else None

    def results(self, folder: Path, analysis: Mapping[str, Any]) -> dict[str, str]:
        from cmbench.collab.arms import ARMS
        from cmbench.collab.retrieval import recall_by_size
        from cmbench.memory.searches.rankings import open_rankings
        from cmbench.report.tables import to_csv
        from cmbench.rotation import retrieval

        if (stored := open_rankings(folder)).manifest["claim"] == "rotation":
            return {_CLAIMS["rotation"]: to_csv(retrieval.COLUMNS, retrieval.rows(stored))}
        return {_CLAIMS["records"]: to_csv(recall_by_size.COLUMNS, recall_by_size.rows(stored, ARMS))}

    def holds(self, folder: Path) -> str:
        return f"{self.counts(folder)['replies']} rankings"
