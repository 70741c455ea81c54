"""Collecting calls that are known beforehand: reusing an amended run's replies, and asking for the rest."""

import sys
from collections import Counter
from collections.abc import Mapping
from typing import Any, cast

from cmbench import models
from cmbench.config.folders import run_folder
from cmbench.config.runs import RunConfig
from cmbench.errors import UserError
from cmbench.models import prices
from cmbench.models.messages import BatchModel, Model
from cmbench.runs.calls import estimates, shards
from cmbench.runs.calls.answer_files import read_answers
from cmbench.runs.calls.budget import LOST, Budget
from cmbench.runs.calls.one_by_one import CallCollector
from cmbench.runs.calls.truncation import TruncationDetector, paid_replies, stored_replies
from cmbench.runs.folder import BATCHES, CUT, RESPONSES, Response, Run, refuse_outstanding_batch
from cmbench.runs.instrument import Cell, Instrument
from cmbench.runs.journal import Journal, now
from cmbench.runs.seal import open_checked


def check(config: RunConfig, instrument: Instrument, stored: Mapping[Cell, Response]) -> None:
    """Raise whatever would stop the first of the calls that have no `stored` reply. Nothing is sent."""
    if config.imports_answers:
        if len(stored) < len(instrument.cells) or config.answers:
            read_answers(config, instrument, {cell: response["reply"] for cell, response in stored.items()})
    elif len(stored) < len(instrument.cells):
        models.preflight(config)
        # What a batch has answered is paid for, whatever the cap is now.
        if not (run_folder(config.name) / BATCHES).exists():
            prices.approve(config, estimates.plan(config, instrument, stored))


def collect_missing(config: RunConfig, run: Run) -> str:
    """Ask for the replies that a run lacks, or take in those of its shards. Return why any is still missing."""
    shards.gather(run)
    cuts = _reviewed(run, config)
    if not run.lacking():
        return ""
    if config.collects_in_shards:
        return _account_for(run, dict.fromkeys(run.lacking(), "failed in a shard, whose log says why"))
    return _account_for(run, _ask(config, run, cuts))


def divide(config: RunConfig, run: Run) -> None:
    """Give each shard its part of the calls that a run lacks, and of its spend cap."""
    shards.gather(run)
    refuse_outstanding_batch(run.folder)
    _reviewed(run, config)
    _announce(estimates.plan(config, run.instrument, run.responses()))
    shards.divide(run, config)


def collect_shard(config: RunConfig, number: int) -> None:
    if (run := open_checked(run_folder(config.name))).sealed:
        return
    with shards.as_shard(run, config, number) as (journal, budget, cuts):
        lacking = set(run.lacking())
        if cells := [cell for cell in shards.cells_of(run, number, config.shards) if cell in lacking]:
            with models.connect(config, run.manifest["provenance"]) as model:
                say_why(Counter(CallCollector(config, run, model, budget, cuts, journal).collect(cells).values()))


def _reviewed(run: Run, config: RunConfig) -> TruncationDetector:
    """Check the stored replies for truncated requests, which are asked again, and return the detector."""
    if (cuts := TruncationDetector(config, run.folder / CUT)).review(stored_replies(run)):
        print(f"{config.name}: stored replies to requests that the server had cut are set aside.", file=sys.stderr)
    return cuts


def unchanged_replies(config: RunConfig, instrument: Instrument) -> dict[Cell, Response]:
    """The amended run's replies to requests that have not changed by one byte or setting."""
    if not (name := config.amends):
        return {}
    if not run_folder(name).is_dir():
        raise UserError(f"config: runs.{config.name}: amends {name!r}, which is not a stored run")
    return {
        cell: {"reused_from": name, **response}
        for cell, response in open_checked(run_folder(name)).responses().items()
        if instrument.request_hashes.get(cell) == response["request_hash"]
    }


def check_amendment(config: RunConfig, reused: Mapping[Cell, Response]) -> None:
    if config.amends:
        refuse_outstanding_batch(run_folder(config.amends))
        refuse_other_provenance(config, reused, config.provenance)


def refuse_other_provenance(config: RunConfig, reused: Mapping[Cell, Response], now: Mapping[str, Any]) -> None:
    """Refuse to reuse another model's replies. A local server gives one name to whatever weights it has loaded."""
    if not (config.amends and reused):
        return
    then, telling = (
        open_checked(run_folder(config.amends)).manifest["provenance"],
        (*config.provenance, *models.WEIGHTS),
    )
    if changed := [key for key in now if key in telling and then.get(key, now[key]) != now[key]]:
        raise UserError(
            f"config: runs.{config.name}: would reuse the replies of {config.amends}, whose provenance "
            f"has another {', '.join(changed)}. For another model, leave out `amends`; for the same, those keys."
        )


def _ask(config: RunConfig, run: Run, cuts: TruncationDetector) -> dict[Cell, str]:
    responses = Journal(run.folder / RESPONSES)
    if config.imports_answers:
        replies = read_answers(config, run.instrument, {})
        lines = (
            run.response(cell, replies[cell].stored | {"time": now()}) for cell in run.lacking() if cell in replies
        )
        responses.append(*lines)
        return dict.fromkeys(run.lacking(), "not in the answers file")
    with models.connect(config, run.manifest["provenance"]) as model:
        return _ask_model(config, run, model, cuts, responses)


def _ask_model(
    config: RunConfig, run: Run, model: Model, cuts: TruncationDetector, responses: Journal
) -> dict[Cell, str]:
    budget = Budget(config, paid_replies(run), run.folder / LOST)
    batches, failures = None, dict[Cell, str]()
    if config.batch or (run.folder / BATCHES).exists():
        from cmbench.runs.calls.batch import BatchCollector

        batches = BatchCollector(config, run, cast("BatchModel", model), budget, cuts)
        failures = dict(batches.reattach(run.lacking()))
    if cells := [cell for cell in run.lacking() if cell not in failures]:
        estimate = estimates.plan(config, run.instrument, run.responses())
        prices.approve(config, estimate)
        _announce(estimate)
        one_by_one = CallCollector(config, run, model, budget, cuts, responses)
        failures |= (batches if batches and config.batch else one_by_one).collect(cells)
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
