"""Providers and products declare themselves, and the config is read without their libraries."""

import subprocess
import sys

import pytest

from cmbench.config.reading import make_config, read_config
from cmbench.errors import UserError
from cmbench.models.local import local_settings


def test_reading_the_config_imports_no_sdk():
    script = "import sys; from cmbench.config.reading import make_config; make_config({}); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert {"cmbench.models.providers.anthropic", "cmbench.memory.adapters.graphiti"} <= loaded
    assert not loaded & {"anthropic", "openai", "anyio", "numpy", "psutil", "tqdm"}


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ({"runs": {"haiku": {"provider": "antropic"}}}, "no provider called 'antropic' .did you mean 'anthropic'"),
        ({"runs": {"haiku": {"local": {"context": 512}}}}, "runs.haiku: local needs provider: local"),
        ({"runs": {"haiku": {"provider": "local", "local": {"context": 0}}}}, "local.context: 0 is less than"),
        ({"runs": {"haiku": {"provider": "openai", "batch": True}}}, "batch needs provider: anthropic"),
        ({"runs": {"haiku": {"provider": "openai", "thinking": False, "effort": "low"}}}, "cannot go with thinking"),
        ({"rotation_runs": {"mine": {"model": "m", "provider": "answers"}}}, "no provider called 'answers'"),
        ({"products": {"mine": {"adapter": "embed"}}}, "'embed' is not one of"),
        ({"products": {"mine": {"adapter": "mem0", "env": {"A": "b"}}}}, "env is for adapter: mcp or python"),
        ({"products": {"supermemory": {"ingest": "llm", "extractor": {"model": "m"}}}}, "takes no extractor"),
    ],
)
def test_a_setting_that_a_provider_or_adapter_does_not_take_is_refused(overlay, message):
    with pytest.raises(UserError, match=message):
        make_config(overlay)


def test_stored_extractions_keep_the_text_that_their_digest_is_of():
    text = "Local(revision='main', quantisation='Q4_0', context=16128, server=None, flags=('--flash-attn', 'off'))"
    assert str(local_settings(make_config({}).run("haiku"))) == text


def test_config_arguments_keep_names_as_typed_and_get_their_types(workdir):
    run = "{world: default, model: 1.10, provider: local, local: {context: 512}, extra_body: {min_p: 1e-05, x: null}}"
    config = read_config([], [f"runs={{2026_12: {run}}}", "runs={2026_12: {seed: 7}}", "collect=2026_12"])
    read = config.run("2026_12")
    assert (config.collect, read.model, read.seed, read.options) == (["2026_12"], "1.10", 7, {"context": 512})
    assert read.extra_body == {"min_p": 1e-05, "x": None}
    with pytest.raises(UserError, match=r"--config runs, line 1: .*'seed' is repeated"):
        read_config([], ["runs={haiku: {seed: 1, seed: 2}}"])
