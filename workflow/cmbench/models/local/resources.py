"""The cores and memory that serving a local model takes, estimated from its name and settings."""

import math
import re
from itertools import pairwise
from pathlib import Path

from cmbench.config.providers import Demands
from cmbench.config.runs import RunConfig
from cmbench.models.local import local_settings

_CORES = 8  # unless its flags give a number of threads
_BILLIONS = 8  # of parameters, where a model's name gives none
_PARAMETERS = re.compile(r"(?i)(?<![a-z\d.])(?:(\d+)x)?(\d+(?:\.\d+)?)([bm])(?![a-z\d])")
_MB_PER_TOKEN = 0.25  # of attention's cache, which is 0.13 in Llama 3.1 8B and 0.2 in SmolLM2 1.7B
_PROMPT_CACHE_MB = 8192  # the server's default


def demands(run: RunConfig) -> Demands:
    return Demands(_flag(run, "-t", "--threads") or _CORES, _memory(run))


def _flag(run: RunConfig, *names: str) -> int | None:
    """The last whole number that the run gives for one of the server's flags."""
    flags = list(map(str, local_settings(run).flags))
    given = [value for flag, value in pairwise(flags) if flag in names and value.isdecimal()]
    return int(given[-1]) if given else None


def _memory(run: RunConfig) -> int:
    prompts = _flag(run, "-cram", "--cache-ram")
    attention = _MB_PER_TOKEN * local_settings(run).context * run.concurrency
    return math.ceil(1.2 * _weights_mb(run) + attention + (_PROMPT_CACHE_MB if prompts is None else prompts))


def _weights_mb(run: RunConfig) -> float:
    if (path := Path(run.model).expanduser()).is_file():
        return path.stat().st_size / 1e6
    millions = (
        int(experts or 1) * float(count) * (1000 if unit in "bB" else 1)
        for experts, count, unit in _PARAMETERS.findall(run.model)
    )
    bits = re.search(r"\d+", local_settings(run).quantisation)
    return max(millions, default=1000 * _BILLIONS) * (int(bits[0]) + 1 if bits else 16) / 8
