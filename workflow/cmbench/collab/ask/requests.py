"""A declared run laid out as calls: its tracks over the organisations, arms, items and replicates."""

import json
import sys
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from cmbench.collab.arms import ARMS, Arm
from cmbench.collab.arms.own import all_arms
from cmbench.collab.ask import prompts
from cmbench.collab.ask.contexts import Contexts
from cmbench.collab.ask.frozen import frozen_path, within
from cmbench.collab.organisations import checked_organisations
from cmbench.collab.retrieval import live_arms as live
from cmbench.collab.world import World
from cmbench.collab.world.families.own import frozen_families
from cmbench.collab.world.stored import world_files
from cmbench.config.folders import stored_runs
from cmbench.config.limits import too_many_calls
from cmbench.config.providers import PROVIDERS
from cmbench.config.runs import Retrieval, RunConfig
from cmbench.config.view import Config
from cmbench.errors import UserError
from cmbench.memory.searches.product_format import ProductRun, open_product_run
from cmbench.memory.searches.recalls import RECALLS, Asking
from cmbench.runs.calls.answer_files import answers_path
from cmbench.runs.calls.design import CallsDesign
from cmbench.runs.folder import EXTRACTIONS, Response, Run, open_run
from cmbench.runs.instrument import Cell, Instrument, pretty_json
from cmbench.runs.lifecycle import preflight
from cmbench.runs.seal import check_seal
from cmbench.seeded import shuffled

if TYPE_CHECKING:
    from cmbench.memory.searches.gathering import Searcher


@dataclass(frozen=True)
class _Study:
    """What a run is laid out from. `searched` is the run of the product that its retrieval track reads."""

    config: Config
    run: RunConfig
    begun: Run | None
    organisations: Mapping[str, World]
    arms: Mapping[str, Arm]
    families: Mapping[str, str]
    askings: list[Asking]
    searched: ProductRun | None


def design(config: Config, name: str) -> CallsDesign:
    """The run with its real requests, for export. Its live arms are searched, unless it has begun."""
    drafted = draft(config, name)
    return drafted.exported() if isinstance(drafted, LiveDesign) else drafted


def draft(config: Config, name: str) -> CallsDesign:
    """The run as far as it is known without starting a memory."""
    stored = stored_runs()
    begun = open_run(stored[name]) if name in stored else None
    run = _with_its_order(config.run(name), begun)
    checked = all_arms({arm: declared for arm, declared in config.arms.items() if arm in run.arms})
    families, source = _families(config, run, begun), config.worlds()[run.world]
    amended = None if isinstance(source, str) else stored.get(run.amends or "")  # whose draw of a generated world stays
    earlier = stored.get(name) or amended or stored.get(run.product or "")
    organisations = checked_organisations(source, checked, families, earlier)
    arms = {label: arm for label, arm in checked.items() if label in run.arms}
    askings = list(live.askings(config.live_arms(run.arms), run.live, organisations))
    study = _Study(config, run, begun, organisations, arms, families, askings, _searched(config, run, begun))
    if not askings:
        return _lay_out(study, {})
    materials = begun.instrument.materials if begun else {}
    laid_out = _lay_out(study, {file: materials[file] for file in (RECALLS, EXTRACTIONS) if file in materials})
    return LiveDesign(**vars(laid_out), study=study, final=bool(begun))


@dataclass(frozen=True)
class LiveDesign(CallsDesign):
    """A run with live arms: search, lay out, freeze. Until it is `final`, its requests are only an estimate."""

    study: _Study
    final: bool

    @cached_property
    def _searcher(self) -> "Searcher":
        from cmbench.memory.searches.gathering import Searcher

        return Searcher(self.name, [] if self.final else self.study.askings, self.config.amends)

    @cached_property
    def _answered(self) -> dict[str, str] | None:
        """The searches of the last export, if this run's replies are an outside system's answers to that export."""
        answered = self.config.provider == "answers" and answers_path(self.config).exists()
        return self._searcher.last_export() if answered else None

    @property
    def _extracting(self) -> list[str]:
        return [one.arm.name for one in self.study.askings if one.arm.product and one.arm.product.extracts]

    def check(self) -> None:
        if not (self.final or self._answered):
            self._searcher.check()
        if self.final or self.config.provider != "answers":  # no file can answer an estimate
            super().check()

    def plan(self) -> dict[str, Any]:
        plans = self._searcher.plans()
        return super().plan() | ({"extraction": plans} if plans else {})

    def ready(self) -> CallsDesign:
        if self.final:
            if self.begun:
                print(
                    f"{self.name}: keeps the searches that it began with. For new ones, {self.remedy}", file=sys.stderr
                )
            return self
        preflight(self)
        # An export may call no model, so for an outside system it is a collection that makes the searches.
        search = (
            self._searcher.export if self._extracting and self.config.provider == "answers" else self._searcher.search
        )
        return self._of(self._answered or search())

    def exported(self) -> CallsDesign:
        if self.final:
            return self
        if not (searches := self._searcher.last_export() if self._extracting else self._searcher.export()):
            raise UserError(
                f"{self.name}: has no requests until {self._extracting[0]} has extracted its records, which calls a "
                f"model. Begin with --config collect={self.name}"
            )
        return self._of(searches)

    def _of(self, searches: Mapping[str, str]) -> CallsDesign:
        return LiveDesign(**vars(_lay_out(self.study, searches)), study=self.study, final=True)

    def add_what_it_lacks(self) -> str:
        try:
            return super().add_what_it_lacks()
        finally:
            if self.begun:  # a run with no reply may yet be frozen anew
                self._searcher.discard()


def _lay_out(study: _Study, searches: Mapping[str, str]) -> CallsDesign:
    """`searches` are the files that hold what the live arms returned."""
    config, run, name, begun, arms = study.config, study.run, study.run.name, study.begun, study.arms
    own, live_arms = {arm: about for arm, about in config.arms.items() if arm in run.arms}, config.live_arms(run.arms)
    recalls = defaultdict[tuple[str, str, int], dict[str, Response]](dict)
    for row in map(json.loads, searches.get(RECALLS, "").splitlines()):
        recalls[row["organisation"], row["arm"], row["number"]][row["item_id"]] = row
    asked = {track: dict[str, str]() for track in prompts.CONTRACTS if track in run.tracks}
    placed, texts, materials, redone = dict[Cell, str](), dict[str, str](), dict[str, str](), set[str]()
    for organisation, world in study.organisations.items():
        contexts = Contexts(world, arms, run, study.searched, alone=not organisation)
        for asking in (one for one in study.askings if (one.organisation, one.number) == (organisation, 1)):
            live.place(asking, recalls[organisation, asking.arm.name, 1], world, contexts)
        for track in asked:
            in_track = [arm for arm in arms if arm in own or arm in config.readings["track_arms"].get(track, ARMS)]
            in_track += [arm.name for arm in live_arms if track == "main"]
            tasks = _tasks(world, track, run, begun)
            if cause := too_many_calls(len(placed) + len(tasks) * len(in_track) * run.replicates):
                raise UserError(f"config: runs.{name}: by the end of its {track} track, {cause}")
            for item_id, prompt in tasks.items():
                asked[track][named := within(organisation, item_id)] = prompt
                cells = (Cell(track, named, arm, n + 1) for arm in in_track for n in range(run.replicates))
                placed |= {cell: contexts.name(item_id, cell.arm, cell.replicate) for cell in cells}
        files = {f"world/{file}": text for file, text in world_files(world).items()}
        key = {"scope_order": [record.record_id for record in prompts.scope_order(world, run.seed)], **contexts.key()}
        files["key.json"] = pretty_json(key | ({"families": frozen_families(world)} if study.families else {}))
        materials |= {frozen_path(organisation, file): text for file, text in files.items()}
        texts |= contexts.texts
        redone |= {within(organisation, item.item_id) for item in world.items if item.family in run.redo}
    if not placed:
        raise UserError(f"config: runs.{name}: asks nothing, since none of its arms takes part in its tracks")

    by_track = (shuffled((c for c in placed if c.track == track), run.seed, f"calls of {track}") for track in asked)
    instrument = Instrument(
        settings=run.settings,
        system=run.prompts.get("system", prompts.WORDING["system"]),
        contracts={track: prompts.CONTRACTS[track] for track in asked},
        contexts=texts,
        prompts=asked,
        cells=tuple(cell for cells in by_track for cell in cells),
        materials={**materials, **searches},
        placed={cell: context for cell, context in placed.items() if context != cell.arm},
    )
    about = {
        "study": "collab",
        "world": run.world,
        "tracks": list(asked),
        "arms": [*arms, *(arm.name for arm in live_arms)],
    }
    about |= _about(run, [*filter(None, study.organisations)], own, study.searched)
    about |= ({"own_families": list(study.families)} if study.families else {}) | live.about(live_arms, run.live, begun)
    redo = {cell for cell in placed if cell.track == "main" and cell.item_id in redone}
    return CallsDesign(run, instrument, about, redo)


def _searched(config: Config, run: RunConfig, begun: Run | None) -> ProductRun | None:
    """The searches that a retrieval track began with, or else its product's latest, if it has not changed since."""
    if not (name := run.product):
        return None
    where = f"config: runs.{run.name}.retrieval"
    if not (folder := stored_runs().get(name)):
        raise UserError(f"{where}: the product {name} has no stored run yet. Make it with --config collect={name}")
    check_seal(folder)
    if begun:
        return open_product_run(folder, begun.manifest.get("product_collection", 0))
    searched = open_product_run(folder)
    if name not in config.collect and (changed := searched.changes(config.product(name))):
        raise UserError(
            f"{where}: the product {name} has changed since its run searched it: {', '.join(changed)}. "
            "Collect that run again, or declare the product under another name and collect that."
        )
    return searched


def _families(config: Config, run: RunConfig, begun: Run | None) -> dict[str, str]:
    """A run takes on no family once it has begun. Nor can it ask what its product was never asked."""
    names = begun.manifest.get("own_families", ()) if begun else () if run.product else config.families
    if lacking := [name for name in names if name not in config.families]:
        raise UserError(
            f"config: runs.{run.name}: began with {', '.join(lacking)}, which `families` no longer declares"
        )
    return {name: config.families[name] for name in names}


def _tasks(world: World, track: str, run: RunConfig, begun: Run | None) -> dict[str, str]:
    """A stored run that named each subject as an aspect, scopes too, goes on doing so."""
    tasks = partial(prompts.tasks, world, track, run.seed, prompts.WORDING | dict(run.prompts))
    return then if begun and (then := tasks(scopes=False)) == begun.instrument.prompts.get(track) else tasks()


def _with_its_order(run: RunConfig, begun: Run | None) -> RunConfig:
    """The oracle's chunks are shuffled, except in a stored run that began with them in rank order."""
    if not (run.retrieval and run.retrieval.retriever == "oracle"):
        return run
    began_ranked = begun and "order" not in (begun.manifest.get("retrieval") or {})
    return run if began_ranked else replace(run, retrieval=replace(run.retrieval, order="shuffled"))


def _recorded(retrieval: Retrieval) -> dict[str, Any]:
    """Rank order goes unsaid."""
    return {key: value for key, value in asdict(retrieval).items() if key != "order" or value == "shuffled"}


def _about(
    run: RunConfig, organisations: list[str], own_arms: Mapping[str, Mapping[str, Any]], searched: ProductRun | None
) -> dict[str, Any]:
    options = {
        "organisations": organisations,
        "own_arms": {name: {k: v for k, v in arm.items() if k != "function"} for name, arm in own_arms.items()},
        "pad": run.pad,
        "shuffle_records": run.shuffle_records,
        "retrieval": run.retrieval and _recorded(run.retrieval),
        "prompts": dict(run.prompts),
    }
    if searched:
        options["product_collection"] = searched.collection
        options |= {"product": searched.label, "product_filters": " and ".join(searched.manifest["filters"]) or "none"}
    return {
        "replicates": run.replicates,
        "replicate_seeds": [run.seed + n + 1 for n in range(run.replicates)]
        if PROVIDERS[run.provider].seeded
        else None,
        "amends": run.amends,
        "reason": run.reason,
        "redo": sorted(run.redo),
        "provenance": dict(run.provenance),
        **{name: value for name, value in options.items() if value},
    }
