"""What every kind of run can do, whichever study it belongs to. Each study is imported only when it is needed."""

from typing import Any

from cmbench.config.folders import run_folder, stored_runs
from cmbench.config.reading import Config


def preflight(config: Config, name: str) -> None:
    """Raise whatever would stop a collection before its first call."""
    if config.study(name) == "rotation":
        from cmbench.rotation import collect as fleets

        fleets.preflight(config.fleet(name))
    elif config.study(name) == "collab":
        from cmbench.collab.design import design
        from cmbench.runs import collect as calls

        calls.preflight(design(config, name))


def plan(config: Config, name: str) -> dict[str, Any]:
    if config.study(name) == "rotation":
        from cmbench.rotation import collect as fleets
        from cmbench.rotation import design as trials

        return trials.plan(config.fleet(name), fleets.in_hand(config.fleet(name)))
    from cmbench.collab.design import design
    from cmbench.runs import collect as calls
    from cmbench.runs import money
    from cmbench.runs.seal import open_checked

    if folder := stored_runs().get(name):
        stored = open_checked(folder)
        return money.plan(config.run(name), stored.instrument, stored.responses())
    return calls.plan(design(config, name))


def collect(config: Config, name: str) -> None:
    if config.study(name) == "rotation":
        from cmbench.rotation import collect as fleets

        fleets.collect(config.fleet(name))
    elif config.study(name) == "collab":
        from cmbench.collab.design import design
        from cmbench.runs import collect as calls

        calls.collect(design(config, name))
    elif name not in stored_runs():
        _embed(name, next(claim for claim, run in config.rankings.items() if run == name))


def _embed(name: str, claim: str) -> None:
    from cmbench.collab import retrieval_claim
    from cmbench.collab.generate import generate_world
    from cmbench.collab.load import world_files
    from cmbench.rotation import retrieval
    from cmbench.runs.rankings import collect_rankings

    if claim == "rotation":
        files = retrieval.materials()
        corpora = retrieval.corpora(files)
    else:
        worlds = {size: generate_world(retrieval_claim.SEED, 1, size) for size in retrieval_claim.SIZES}
        files = {f"worlds/{n}/{path}": text for n, world in worlds.items() for path, text in world_files(world).items()}
        corpora = [retrieval_claim.corpus(world) for world in worlds.values()]
    collect_rankings(run_folder(name), claim, files, corpora)
