"""A run of calls that are known beforehand: reusing an amended run's replies, and asking for the rest."""

import sys
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from cmbench import models
from cmbench.config.folders import run_folder
from cmbench.config.runs import OPTIONAL_SETTINGS, RunConfig
from cmbench.errors import UserError
from cmbench.models.buying import prices
from cmbench.models.messages import Model
from cmbench.runs.calls import estimates, shards
from cmbench.runs.calls.answer_files import read_answers
from cmbench.runs.calls.budget import LOST, Budget
from cmbench.runs.calls.one_by_one import CallCollector
from cmbench.runs.calls.truncation import CutDetector, paid_replies, stored_replies
from cmbench.runs.folder import BATCHES, CUT, RESPONSES, Response, Run, open_run, refuse_outstanding_batch
from cmbench.runs.instrument import Cell, Instrument
from cmbench.runs.journal import Journal, now
from cmbench.runs.lifecycle import Design, held
from cmbench.runs.seal import open_checked

_DESIGN_KEYS = (
    *("tracks", "arms", "replicates", "amends", "redo", "own_arms"),
    *("pad", "shuffle_records", "retrieval", "live", "live_arms"),
)


@dataclass(frozen=True)
class CallsDesign(Design):
    """A run whose every call is known beforehand. `redo` are those that an amendment asks again though unchanged."""

    config: RunConfig
    instrument: Instrument
    about: dict[str, Any]
    redo: Collection[Cell]

    @property
    def name(self) -> str:
        return self.config.name

    @property
    def remedy(self) -> str:
        return (
            f"declare a new run with `amends: {self.name}` and a `reason`; it reuses every reply whose request "
            "is the same."
        )

    def fixed(self) -> dict[str, Any]:
        design = {key: self.about.get(key) for key in _DESIGN_KEYS}
        return {**dict.fromkeys(OPTIONAL_SETTINGS), **self.instrument.settings, **design}

    def frozen(self) -> dict[str, str]:
        return self.instrument.files()

    def opening(self) -> tuple[dict[str, Any], Iterable[Response]]:
        _refuse_other_provenance(self, provenance := models.provenance(self.config))
        fields = {**self.instrument.settings, **self.about, "provenance": provenance}
        return fields | {"calls": len(self.instrument.cells)}, _reusable(self).values()

    def ready(self) -> "CallsDesign":
        return self

    def finished(self) -> bool:
        return not open_run(self.folder).lacking()

    def check(self) -> None:
        config, stored = self.config, open_run(self.folder).responses() if self.begun else _reusable(self)
        if config.amends and not self.begun:
            refuse_outstanding_batch(run_folder(config.amends))
            _refuse_other_provenance(self, self.about["provenance"])
        if config.provider == "answers":
            if len(stored) < len(self.instrument.cells) or config.answers:
                read_answers(config, self.instrument, {cell: response["reply"] for cell, response in stored.items()})
        elif len(stored) < len(self.instrument.cells):
            models.preflight(config)
            if not (self.folder / BATCHES).exists():  # what a batch has answered is paid for, whatever the cap is now
                prices.approve(config, estimates.plan(config, self.instrument, stored))

    def plan(self) -> dict[str, Any]:
        """Before it has begun. Until the run that it amends is stored, it reuses nothing."""
        reuses = self.config.amends and run_folder(self.config.amends).is_dir()
        return estimates.plan(self.config, self.instrument, _reusable(self) if reuses else {})

    def add_what_it_lacks(self) -> str:
        """Where shards have done the asking, only their replies are taken in."""
        shards.gather(run := open_run(self.folder))
        cuts = _reviewed(run, self.config)
        if not run.lacking():
            return ""
        if self.config.collects_in_shards:
            return _account_for(run, dict.fromkeys(run.lacking(), "failed in a shard, whose log says why"))
        return _account_for(run, _ask(self.config, run, cuts))


def begin_shards(design: CallsDesign) -> None:
    with held(design := design.ready()) as unsealed:
        if unsealed:
            shards.gather(run := open_run(design.folder))
            refuse_outstanding_batch(run.folder)
            _reviewed(run, design.config)
            _announce(estimates.plan(design.config, run.instrument, run.responses()))
            shards.divide(run, design.config)


def collect_shard(config: RunConfig, number: int) -> None:
    if (run := open_checked(run_folder(config.name))).sealed:
        return
    with shards.as_shard(run, config, number) as (journal, budget, cuts):
        lacking = set(run.lacking())
        if cells := [cell for cell in shards.cells_of(run, number, config.shards) if cell in lacking]:
            with models.connect(config, run.manifest["provenance"]) as model:
                say_why(Counter(CallCollector(config, run, model, budget, cuts, journal).collect(cells).values()))


def _reviewed(run: Run, config: RunConfig) -> CutDetector:
    """A detector that has seen the run's stored replies. Those that it sets aside are asked for again."""
    if (cuts := CutDetector(config, run.folder / CUT)).review(stored_replies(run)):
        print(f"{config.name}: stored replies to requests that the server had cut are set aside.", file=sys.stderr)
    return cuts


def _reusable(design: CallsDesign) -> dict[Cell, Response]:
    """The amended run's replies to requests that have not changed by one byte or setting."""
    name = design.config.amends
    if not name:
        return {}
    if not run_folder(name).is_dir():
        raise UserError(f"config: runs.{design.config.name}: amends {name!r}, which is not a stored run")
    amended, hashes = open_checked(run_folder(name)), design.instrument.request_hashes
    return {
        cell: {"reused_from": name, **response}
        for cell, response in amended.responses().items()
        if hashes.get(cell) == response["request_hash"] and cell not in design.redo
    }


def _refuse_other_provenance(design: CallsDesign, now: dict[str, Any]) -> None:
    """A local server gives one name to whatever weights it has loaded, so the name alone cannot tell."""
    if not (design.config.amends and _reusable(design)):
        return
    amended = open_checked(run_folder(design.config.amends))
    then, telling = amended.manifest["provenance"], (*design.config.provenance, *models.WEIGHTS)
    if changed := [key for key in now if key in telling and then.get(key, now[key]) != now[key]]:
        raise UserError(
            f"config: runs.{design.config.name}: would reuse the replies of {amended.folder.name}, whose provenance "
            f"has another {', '.join(changed)}. For another model, leave out `amends`; for the same, those keys."
        )


def _ask(config: RunConfig, run: Run, cuts: CutDetector) -> dict[Cell, str]:
    responses = Journal(run.folder / RESPONSES)
    if config.provider == "answers":
        replies = read_answers(config, run.instrument, {})
        lines = (
            run.response(cell, replies[cell].stored | {"time": now()}) for cell in run.lacking() if cell in replies
        )
        responses.append(*lines)
        return dict.fromkeys(run.lacking(), "not in the answers file")
    with models.connect(config, run.manifest["provenance"]) as model:
        return _ask_model(config, run, model, cuts, responses)


def _ask_model(config: RunConfig, run: Run, model: Model, cuts: CutDetector, responses: Journal) -> dict[Cell, str]:
    budget = Budget(config, paid_replies(run), run.folder / LOST)
    batches, failures = None, dict[Cell, str]()
    if config.batch or (run.folder / BATCHES).exists():
        from cmbench.models.anthropic_api import AnthropicModel
        from cmbench.runs.calls.batch import BatchCollector

        assert isinstance(model, AnthropicModel)
        batches = BatchCollector(config, run, model, budget, cuts)
        failures = dict(batches.reattach(run.lacking()))
    if cells := [cell for cell in run.lacking() if cell not in failures]:
        estimate = estimates.plan(config, run.instrument, run.responses())
        prices.approve(config, estimate)
        _announce(estimate)
        live = CallCollector(config, run, model, budget, cuts, responses)
        failures |= (batches if batches and config.batch else live).collect(cells)
    return failures


def _announce(estimate: dict[str, Any]) -> None:
    print("{run}: {calls_left} calls to make, for about ${usd_left:.2f}".format(**estimate), file=sys.stderr)
    if estimate["usd"] and (arms := ", ".join(estimate["too_short_to_cache"])):
        limit = estimate["shortest_cached_tokens"]
        print(f"The contexts of {arms} are probably too short to be cached (under {limit:,} tokens).", file=sys.stderr)


def _account_for(run: Run, failures: dict[Cell, str]) -> str:
    lacking, total = run.lacking(), len(run.instrument.cells)
    causes = Counter(failures.get(cell, "not sent, after too many failures in a row") for cell in lacking)
    if len(lacking) == total:
        raise UserError(f"{run.folder.name}: no call got a reply ({next(iter(causes))}). Is the server up at base_url?")
    if lacking:
        print(
            f"{run.folder.name}: {len(lacking)} of {total} replies are missing; collect again to ask for them.",
            file=sys.stderr,
        )
    return say_why(causes)


def say_why(causes: Counter[str]) -> str:
    said = "".join(f"  {calls} x {cause}\n" for cause, calls in causes.most_common(5))
    sys.stderr.write(said)
    return said
