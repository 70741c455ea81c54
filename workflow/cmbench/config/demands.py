"""The cores and memory that a collecting job needs for the local models that it serves."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from cmbench.config.runs import RunConfig
from cmbench.config.view import Config

_CORES = 8  # unless its flags give a number of threads
_BILLIONS = 8  # of parameters, where a model's name gives none
_PARAMETERS = re.compile(r"(?i)(?<![a-z\d.])(?:(\d+)x)?(\d+(?:\.\d+)?)([bm])(?![a-z\d])")
_MB_PER_TOKEN = 0.25  # of attention's cache, which is 0.13 in Llama 3.1 8B and 0.2 in SmolLM2 1.7B
_PROMPT_CACHE_MB = 8192  # the server's default


class Demands(NamedTuple):
    """`mem_mb` is beyond the job's own. Snakemake lowers `cores` to `--cores`."""

    cores: int
    mem_mb: int


def demands(config: Config, name: str, *, gathers: bool = False) -> Demands:
    """Those of the largest model, since a job serves one at a time. One that `gathers` shards' replies serves none."""
    if gathers and name in config.declared_runs and config.run(name).collects_in_shards:
        return Demands(1, 0)
    local = [run for run in _models(config, name) if run.provider == "local"]
    return Demands(max(map(_cores, local), default=1), max(map(_memory, local), default=0))


def _models(config: Config, name: str) -> Iterator[RunConfig]:
    if name in config.declared_fleets:
        yield config.fleet(name).run
        return
    arms, products = config.lives.get(name, []), [name]
    if name in config.declared_runs:
        yield (run := config.run(name))
        arms, products = list(run.arms), [run.product or ""]
    named = {*products, *(arm.partition("+")[0] for arm in arms)}
    yield from filter(None, (config.product(name).extractor for name in config.declared_products if name in named))


def _flag(run: RunConfig, *names: str) -> int | None:
    """The last whole number that the run gives for one of the server's flags."""
    flags = list(map(str, run.local.flags))
    given = [value for flag, value in pairwise(flags) if flag in names and value.isdecimal()]
    return int(given[-1]) if given else None


def _cores(run: RunConfig) -> int:
    return _flag(run, "-t", "--threads") or _CORES


def _memory(run: RunConfig) -> int:
    prompts = _flag(run, "-cram", "--cache-ram")
    attention = _MB_PER_TOKEN * run.local.context * run.concurrency
    return math.ceil(1.2 * _weights_mb(run) + attention + (_PROMPT_CACHE_MB if prompts is None else prompts))


def _weights_mb(run: RunConfig) -> float:
    if (path := Path(run.model).expanduser()).is_file():
        return path.stat().st_size / 1e6
    millions = (
        int(experts or 1) * float(count) * (1000 if unit in "bB" else 1)
        for experts, count, unit in _PARAMETERS.findall(run.model)
    )
    bits = re.search(r"\d+", run.local.quantisation)
    return max(millions, default=1000 * _BILLIONS) * (int(bits[0]) + 1 if bits else 16) / 8
