"""A run of the Collaborative Memory Benchmark: a model's replies to questions.

A new run searches its live arms, lays out its requests, and freezes both. From then on it reads only its folder.
"""

import sys
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from cmbench import models
from cmbench.collab.ask.edits import edits
from cmbench.collab.ask.estimate import with_likely_live_calls
from cmbench.collab.ask.frozen import within
from cmbench.collab.ask.requests import RunInputs, lay_out, manifest_fields, read_inputs
from cmbench.collab.layout import LIVE_TABLES, SETTINGS, TABLES, TRACKS
from cmbench.config.folders import run_folder
from cmbench.config.runs import RunConfig
from cmbench.errors import UserError
from cmbench.runs.calls import collection, estimates, shards
from cmbench.runs.calls.answer_files import answers_path
from cmbench.runs.folder import Response, open_run
from cmbench.runs.instrument import Cell, Instrument
from cmbench.runs.kind import Lacking, Manifest, NewRun, RunKind, Texts
from cmbench.runs.lifecycle import open_for_writing
from cmbench.runs.seal import open_checked

if TYPE_CHECKING:
    from cmbench.memory.searches.live_searches import Searcher


class QuestionRun(RunKind):
    code: ClassVar = {"scores": ["collab.score.run"], "tables": ["collab.analysis.table_files"]}
    settings_path = SETTINGS

    @cached_property
    def config(self) -> RunConfig:
        return self._config.run(self.name)

    @cached_property
    def inputs(self) -> RunInputs:
        return read_inputs(self._config, self.name)

    @cached_property
    def instrument(self) -> Instrument:
        """Its requests, for export. Unless it has begun, its live arms are searched, and the searches kept."""
        if self.begun:
            return open_checked(self.folder).instrument
        if not self.inputs.live_arms:
            return self._rendered
        if not (searches := self._searcher.last_export() if self._extracting else self._searcher.export()):
            raise UserError(
                f"{self.name}: has no requests until {self._extracting[0]} has extracted its records, which calls a "
                f"model. Begin with --config collect={self.name}"
            )
        return lay_out(self.inputs, searches)

    @property
    def remedy(self) -> str:
        return (
            f"declare a new run with `amends: {self.name}` and a `reason`; it reuses every reply whose request "
            "is the same."
        )

    def changes(self, manifest: Manifest, files: Texts) -> list[str]:
        return edits(self.inputs, open_run(self.folder))

    def is_finished(self) -> bool:
        return not open_run(self.folder).lacking()

    def check(self) -> None:
        if self.begun:
            run = open_run(self.folder)
            collection.check(self.config, run.instrument, run.responses())
        elif not self.inputs.live_arms:
            self._check_new(self._rendered)
        else:
            if not self._answered_export:
                self._searcher.check()
            if not self.config.imports_answers:  # no file can answer an estimate
                self._check_new(with_likely_live_calls(self._rendered, self.inputs))

    def plan(self) -> dict[str, Any]:
        """The estimated cost. Until the run that it amends is stored, a run reuses nothing."""
        if self.begun:
            run = open_checked(self.folder)
            return estimates.plan(self.config, run.instrument, run.responses())
        likely = with_likely_live_calls(self._rendered, self.inputs)
        reuses = self.config.amends and run_folder(self.config.amends).is_dir()
        plan = estimates.plan(self.config, likely, self._reusable(likely) if reuses else {})
        extraction = self.inputs.live_arms and self._searcher.plans()
        return plan | ({"extraction": extraction} if extraction else {})

    def prepare(self) -> NewRun:
        instrument = self._rendered
        if self.inputs.live_arms:
            # An export may call no model, so for an outside system it is a collection that makes the searches.
            exports = self._extracting and self.config.imports_answers
            searches = self._answered_export or (self._searcher.export() if exports else self._searcher.search())
            self._check_new(instrument := lay_out(self.inputs, searches))
        reused, provenance = self._reusable(instrument), models.provenance(self.config)
        collection.refuse_other_provenance(self.config, reused, provenance)
        fields = manifest_fields(self.inputs) | {"provenance": provenance, "calls": len(instrument.cells)}
        return NewRun(fields, instrument.files(), reused.values())

    def collect_missing(self) -> str:
        if self.inputs.live_arms and self.begun and not self.config.amends:
            print(f"{self.name}: keeps the searches that it began with. For new ones, {self.remedy}", file=sys.stderr)
        try:
            return collection.collect_missing(self.config, open_run(self.folder))
        finally:
            if self.inputs.live_arms and self.begun:  # a run with no reply may yet be frozen anew
                self._searcher.discard()

    def begin_shards(self) -> None:
        """Begin the run if need be, and divide what it lacks among its shards."""
        with open_for_writing(self) as unsealed:
            if unsealed:
                collection.divide(self.config, open_run(self.folder))

    @cached_property
    def _rendered(self) -> Instrument:
        """The requests of its rendered arms, which need no memory."""
        return lay_out(self.inputs, {})

    @cached_property
    def _searcher(self) -> "Searcher":
        from cmbench.memory.searches.live_searches import Searcher

        return Searcher(self.name, self.inputs.live_stores(), self.config.amends)

    @cached_property
    def _answered_export(self) -> dict[str, str] | None:
        """The searches of the last export, if this run's replies are an outside system's answers to that export."""
        answered = self.config.imports_answers and answers_path(self.config).exists()
        return self._searcher.last_export() if answered else None

    @property
    def _extracting(self) -> list[str]:
        return [arm.name for arm in self.inputs.live_arms if arm.product and arm.product.extracts]

    def _check_new(self, instrument: Instrument) -> None:
        collection.check_amendment(self.config, reused := self._reusable(instrument))
        collection.check(self.config, instrument, reused)

    def _reusable(self, instrument: Instrument) -> dict[Cell, Response]:
        """The amended run's replies to the same requests, without those of the families to `redo`."""
        worlds = self.inputs.organisations.items()
        redo = {within(name, i.item_id) for name, world in worlds for i in world.items if i.family in self.config.redo}
        same = collection.unchanged_replies(self.config, instrument)
        return {cell: reply for cell, reply in same.items() if cell.track != "main" or cell.item_id not in redo}

    @classmethod
    def results(cls, folder: Path, analysis: Mapping[str, Any], scores: Texts | None = None) -> dict[str, str]:
        from cmbench.collab.analysis.table_files import table_files
        from cmbench.collab.score.run import score_tables

        run = open_run(folder)
        scores = scores or score_tables(run)
        return {**scores, **table_files(run, scores, analysis)}

    @classmethod
    def sealed_paths(cls, manifest: Manifest) -> list[str]:
        tables = (*TABLES, *(LIVE_TABLES if "live_arms" in manifest else ()))
        return [*(f"scores/{track}.csv" for track in TRACKS), *(f"tables/{table}.csv" for table in tables), SETTINGS]

    @classmethod
    def counts(cls, folder: Path) -> dict[str, int]:
        arms, total, _ = cls.lacking(folder)
        return {"replies": total - arms.total(), "missing": arms.total()}

    @classmethod
    def summary(cls, folder: Path) -> str:
        return "{replies} replies, {missing} missing".format(**cls.counts(folder))

    @classmethod
    def lacking(cls, folder: Path) -> Lacking:
        run = open_run(folder)
        return Lacking(Counter(cell.arm for cell in run.lacking()), len(run.instrument.cells), "replies are missing")

    @classmethod
    def tidy(cls, folder: Path) -> None:
        super().tidy(folder)
        shards.gather(open_run(folder))
