"""A declared run laid out as calls: three tracks over the arms, items and replicates."""

from cmbench.collab import prompts
from cmbench.collab.arms import ARMS
from cmbench.collab.checks import checked_world
from cmbench.collab.load import world_files
from cmbench.config import Config
from cmbench.errors import UserError
from cmbench.runs.collect import Design
from cmbench.runs.instrument import Cell, Instrument, pretty_json
from cmbench.runs.shuffle import shuffled
from cmbench.runs.store import SETTINGS


def design(config: Config, name: str) -> Design:
    run = config.run(name)
    world = checked_world(config.worlds()[run.world])
    order = prompts.scope_order(world, run.seed)
    asked = {
        "main": {item.item_id: prompts.main_prompt(world, item) for item in world.items},
        "scope": {prompts.scope_id(team): prompts.scope_prompt(world, order, team) for team in world.teams},
        "restatement": {s.scenario_id: prompts.restatement_prompt(world, s) for s in world.restatements},
    }
    asked = {track: texts for track, texts in asked.items() if track in run.tracks}
    arms = [arm for arm in ARMS if arm in run.arms]
    cells: list[Cell] = []
    for track, texts in asked.items():
        in_track = [arm for arm in arms if arm in config.readings["track_arms"].get(track, arms)]
        grid = (
            Cell(track, item_id, arm, n + 1) for item_id in texts for arm in in_track for n in range(run.replicates)
        )
        cells += shuffled(grid, run.seed, f"calls of {track}")
    if not cells:
        raise UserError(f"config: runs.{name}: asks nothing, since none of its arms takes part in its tracks")

    contexts = {arm: ARMS[arm].render(world) for arm in arms}
    ids = [record.record_id for record in world.records]
    key = {
        "scope_order": [record.record_id for record in order],
        "handles": {
            arm: {handle: [ids[position] for position in positions] for handle, positions in context.handles.items()}
            for arm, context in contexts.items()
        },
    }
    settings = {setting: getattr(run, setting) for setting in SETTINGS}
    instrument = Instrument(
        settings=settings | {"temperature": None if run.temperature is None else float(run.temperature)},
        system=prompts.SYSTEM,
        contracts={track: prompts.CONTRACTS[track] for track in asked},
        contexts={arm: context.text for arm, context in contexts.items()},
        prompts=asked,
        cells=tuple(cells),
        materials={f"world/{file}": text for file, text in world_files(world).items()} | {"key.json": pretty_json(key)},
    )
    about = {
        "study": "collab",
        "world": run.world,
        "tracks": list(asked),
        "arms": arms,
        "replicates": run.replicates,
        "replicate_seeds": [run.seed + n + 1 for n in range(run.replicates)] if run.provider == "openai" else None,
        "amends": run.amends,
        "reason": run.reason,
        "redo": sorted(run.redo),
        "provenance": dict(run.provenance),
    }
    redone = {item.item_id for item in world.items if item.family in run.redo}
    return Design(run, instrument, about, {cell for cell in cells if cell.track == "main" and cell.item_id in redone})
