"""How large a run may be. A mistyped count is refused before any world is generated or any call laid out."""

from collections.abc import Iterator

from cmbench.config.runs import RunConfig
from cmbench.config.view import Config

CALLS = 1_000_000
REPLICATES = 1_000  # a folder's items are not counted until it is read, and this much needs no count
ORGANISATIONS = 5_000
GENERATED_RECORDS = 2_000_000
# What one generated organisation asks in each track.
GENERATED_TASKS = {"main": 35, "scope": 6, "restatement": 5}


def too_many_calls(calls: int) -> str:
    """Why a run of that many calls is refused, or an empty text if it is not."""
    advice = "check the counts that multiply into it, or divide it into several runs"
    return f"would make {calls:,} calls, and the limit is {CALLS:,} a run; {advice}" if calls > CALLS else ""


def excesses(config: Config) -> Iterator[str]:
    generated = {name: source["generate"] for name, source in config.data["worlds"].items() if isinstance(source, dict)}
    counts = {name: options.get("organisations", 1) for name, options in generated.items()}
    for run in map(config.run, config.declared_runs):
        if cause := too_many_calls(counts.get(run.world, 0) * _calls_of_an_organisation(config, run)):
            yield f"runs.{run.name}: {counts[run.world]:,} organisations by {run.replicates:,} replicates {cause}"
        elif run.replicates > REPLICATES:
            limits = f"{REPLICATES:,} replicates and {CALLS:,} calls a run"
            yield f"runs.{run.name}: has {run.replicates:,} replicates, and the limit is {limits}"
    for name in config.declared_fleets:
        fleet = config.fleet(name)
        if cause := too_many_calls(fleet.trials * len(fleet.arms) * fleet.agents * fleet.turns):
            yield f"rotation_runs.{name}: with every turn taken, {cause}"
    for name, count in counts.items():
        if count > ORGANISATIONS or count * generated[name].get("records", 30) > GENERATED_RECORDS:
            limits = f"{ORGANISATIONS:,} organisations, with {GENERATED_RECORDS:,} records between them"
            yield f"worlds.{name}: has {count:,} organisations, and the limit is {limits}"


def _calls_of_an_organisation(config: Config, run: RunConfig) -> int:
    in_track = config.readings["track_arms"]
    return run.replicates * sum(
        GENERATED_TASKS[track]
        for track in run.tracks
        for arm in run.arms
        if arm in config.arms or arm in in_track.get(track, run.arms)
    )
