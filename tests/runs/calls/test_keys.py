"""Which secrets reach which host, with the real SDKs. Nothing is sent but to scripted servers on loopback."""

import json
from pathlib import Path

import pytest

from cmbench import models
from cmbench.config.runs import RunConfig
from cmbench.errors import UserError
from harness import KEY, collector, gather, overlay, snakemake, snapshot
from server import DECLINE, Fail, ScriptedServer

SMALL = {"arms": ["A"], "tracks": ["main"], "replicates": 1}  # 9 calls
WAYS = [{"provider": "openai"}, {"provider": "anthropic"}, {"provider": "anthropic", "batch": True}]
SECRET = "scripted-value-of-a-variable"


@pytest.fixture
def ambient(server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID", "CUSTOM_HEADERS"):
        for vendor in ("OPENAI", "ANTHROPIC"):
            monkeypatch.setenv(f"{vendor}_{name}", "x-more: ambient" if name == "CUSTOM_HEADERS" else "ambient")


@pytest.mark.parametrize("way", WAYS)
def test_another_host_gets_the_key_that_the_run_names_and_nothing_else(server, ambient, monkeypatch, way):
    gather(overlay(server, **way, **SMALL))
    assert server.headers and "ambient" not in str(server.headers)
    server.headers.clear()
    monkeypatch.setenv("MINE", KEY)
    gather(overlay(server, "named", api_key_env="MINE", **way, **SMALL))
    assert all(KEY in headers for headers in server.headers) and "ambient" not in str(server.headers)


@pytest.mark.parametrize(
    ("provider", "address", "key"),
    [
        ("openai", None, "ambient"),
        ("openai", "https://eu.api.openai.com/v1", "ambient"),
        ("anthropic", None, "ambient"),
        ("anthropic", "https://API.anthropic.com/", "ambient"),
        ("openai", "http://api.openai.com/v1", "none"),
        ("openai", "https://api.openai.com.invalid/v1", "none"),
        ("openai", "https://elsewhere.invalid/api.openai.com", "none"),
        ("openai", "https://api.anthropic.com/v1", "none"),
    ],
)
def test_a_client_holds_the_default_key_only_for_its_vendor(ambient, provider, address, key):
    with models.connect(RunConfig("trial", "", "scripted", provider, address), {}) as model:
        client = model._sender.client
        assert client.api_key == key and ("x-more" in client.default_headers) == (key == "ambient")


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_variable_cannot_send_a_run_to_a_host_that_it_does_not_name(server, ambient, monkeypatch, provider):
    monkeypatch.setenv(variable := f"{provider.upper()}_BASE_URL", server.url)
    with pytest.raises(UserError, match=f"{variable} names another host"):
        gather(overlay(server, provider=provider, base_url=None, **SMALL))
    assert not server.headers


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_neither_a_redirect_nor_a_proxy_takes_a_request_elsewhere(server, monkeypatch, provider):
    with ScriptedServer() as other:
        monkeypatch.setenv("HTTP_PROXY", other.url)
        server.script = lambda call: Fail(307, headers={"location": f"{other.url}/v1/messages"})
        with pytest.raises(UserError, match="which the run does not name"):
            gather(overlay(server, provider=provider, **SMALL))
        other.shutdown()
    assert server.calls and not other.headers


def with_variables(server, **way):
    body = {"metadata": {"tags": ["is ${MINE}", "$${MINE}"]}}
    return overlay(server, headers={"x-api-key": "${MINE}"}, extra_body=body, **way, **SMALL)


@pytest.mark.parametrize("way", WAYS)
def test_a_variable_is_sent_as_its_value_and_may_change_between_collections(server, monkeypatch, way):
    server.script = lambda call: Fail(400) if call.number == 9 else DECLINE
    for value in (SECRET, "renewed"):
        monkeypatch.setenv("MINE", value)
        stored = gather(with_variables(server, **way))
        assert server.calls[-1].body["metadata"] == {"tags": [f"is {value}", "${MINE}"]}
        assert f"x-api-key: {value}" in server.headers[-1]
    assert len(stored) == 9


@pytest.mark.slow
def test_the_workflow_stores_and_logs_a_variables_name_alone_even_if_the_server_quotes_it(server, workdir):
    server.script = lambda call: Fail(400, json.dumps(call.body["metadata"])) if call.number == 9 else DECLINE
    targets = ["results/runs/trial/collected", "results/runs/trial/requests.jsonl", "--config", "collect=trial"]
    printed = snakemake(workdir, *targets, config=with_variables(server), env={"MINE": SECRET}, cores=1)
    assert "is [key]" in printed and "is ${MINE}" in Path("resources/runs/trial/manifest.json").read_text()
    assert [name for name, content in snapshot(workdir).items() if SECRET.encode() in content] == []


def test_a_product_gets_a_variables_value_and_the_run_keeps_its_name(server, workdir, monkeypatch):
    Path("mine.py").write_text(
        "import os\nclass Mine(list):\n"
        "    def add(self, record): self.append(record['text'] + ' ' + os.environ['GIVEN'])\n"
        "    def search(self, query, k, day, reader): return self[:k]\n"
    )
    product = {"adapter": "python", "class": "mine.py:Mine", "env": {"GIVEN": "has ${MINE}"}}
    config = overlay(server, **SMALL | {"arms": ["mine"]}, send_restricted=True) | {"products": {"mine": product}}
    with pytest.raises(UserError, match="needs MINE to be set"):
        gather(config)
    monkeypatch.setenv("MINE", SECRET)
    gather(config)
    assert (
        "has [key]" in server.calls[0].context
        and "has ${MINE}" in Path("resources/runs/trial/manifest.json").read_text()
    )
    assert not any(SECRET.encode() in content for content in snapshot(workdir).values())


@pytest.mark.slow
@pytest.mark.parametrize(("value", "message"), [("", "needs MINE to be set"), ("one\ntwo", "MINE holds a character")])
def test_a_variable_that_cannot_be_sent_gets_one_line_before_any_call(server, monkeypatch, value, message):
    monkeypatch.setenv("MINE", value)
    [said] = collector(with_variables(server)).communicate()[1].splitlines()
    assert message in said and not server.calls and not Path("resources/runs/trial").exists()
