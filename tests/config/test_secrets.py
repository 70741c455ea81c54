"""Secrets that are typed into the config. Every one here is made up."""

import random
import string
from pathlib import Path

import pytest
import yaml

from cmbench.config.reading import make_config, read_config
from cmbench.config.secrets import typed_secrets
from cmbench.errors import UserError
from harness import snakemake, snapshot

MIXED, HEX = "q7Zk2Lw9Xb4Rt6Vn1Hs8Jd3Fm5Pc0Yg", "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b"


def declared(setting):
    section = "products" if setting.partition(":")[0] in ("env", "command", "pass_env", "add") else "runs"
    return {section: {"mine": yaml.safe_load(setting)}}


@pytest.mark.parametrize(
    ("setting", "secret"),
    [
        *((f"env: {{{name}: '%s'}}", HEX) for name in ("OPENAI_API_KEY", "NOTION_TOKEN", "SECRET_KEY_BASE", "MY_KEY")),
        ("env: {PGPASSWORD: '%s'}", "hunter2"),
        ("env: {DB_PASSWORD: %s}", "80417733"),
        ("env: {MY_TOKEN: '%s'}", "correcthorsebattery"),
        *(
            ("env: {ANYTHING: '%s'}", key)
            for key in (MIXED, HEX, HEX.upper(), f"lsv2_pt_{HEX}_01", f"{MIXED}k".lower())
        ),
        ("env: {DB_PW: '%s'}", "hunter2222"),
        ("env: {DSN: 'https://%s@x.invalid/1'}", HEX),
        ("env: {HOOK_URL: 'https://x.invalid/a?code=%s'}", HEX),
        ("headers: {x-gateway: 'Token %s'}", HEX),
        ("extra_body: {licence: '%s'}", HEX),
        ("api_key_env: 'a%s'", HEX),
        ("env: {DATABASE_URL: 'postgres://me:%s@db.invalid/x'}", "hunter2"),
        ("env: {DSN: 'host=db password=%s'}", "hunter2"),
        ("env: {ADDRESS: 'https://x.invalid/?a=1&key=%s'}", HEX),
        ("""env: {HEADERS: '{"Authorization": "Bearer %s"}'}""", "hunter2"),
        ("env: ['API_KEY=%s']", "hunter2"),
        ("headers: {Authorization: 'Bearer %s'}", "hunter2"),
        ("headers: {Ocp-Apim-Subscription-Key: '%s'}", HEX),
        ("headers: {Cookie: 'session=%s'}", "hunter2"),
        ("headers: {x-other: 'Bearer %s'}", HEX),
        ("headers: 'x-api-key: %s'", HEX),
        ("extra_body: {a: [{b: {apiKey: '%s'}}]}", "hunter2"),
        ("extra_body: {user: 'sk-%s'}", "made-up-for-a-test"),
        ("extra_body: {user: '${ME} sk-ant-%s'}", "api03-made-up"),
        ("extra_body: {'sk-%s': 1}", MIXED),
        ("command: [server, --api-key, '%s']", "hunter2"),
        ("command: [server, '--token=%s']", HEX),
        ("local: {flags: [--hf-token, 'hf_%s']}", MIXED),
        ("api_key_env: 'gsk_%s'", MIXED),
        ("pass_env: ['%s']", MIXED),
        ("api_key: 'sk-proj-%s'", MIXED),
        ("provenance: {note: 'with ghp_%s'}", MIXED),
    ],
)
def test_a_typed_secret_is_refused_without_being_shown(setting, secret):
    with pytest.raises(UserError, match=r"mine.*: looks like a secret") as refusal:
        make_config(declared(setting % secret))
    assert secret not in str(refusal.value)


@pytest.mark.parametrize(
    "setting",
    [
        "extra_body: {max_completion_tokens: 8192, stop_token_ids: [128001], max_token: 10000000, seed: 20260907123}",
        "extra_body: {prompt_cache_key: cmbench-2026-run-1, eos_token: '<|endoftext|>', stop_token: END_OF_TURN}",
        f"extra_body: {{tokenizer: Qwen/Qwen2.5-Coder-32B-Instruct-GPTQ-Int4, revision: {HEX}, weights: {HEX}}}",
        "extra_body: {a: Qwen2VLForConditionalGeneration, user: 123e4567-e89b-12d3-a456-426614174000}",
        "extra_body: {documents: ['The secret: none of it is hard. Bearer bonds, sk-learn and task-specific keys']}",
        f"headers: {{anthropic-workspace-id: wrkspc_{MIXED}, OpenAI-Organization: org-{MIXED}, x-auth-mode: oidc}}",
        "headers: {Authorization: 'Bearer ${KEY}', Cookie: 'session=${SESSION}', api-key: '${KEY}', x-plan: basic}",
        "env: {OPENAI_API_KEY: none, OTHER_API_KEY: sk-no-key-required, OPENAI_BASE_URL: '{gateway}', USE_AUTH: true}",
        "env: {TOKENIZERS_PARALLELISM: false, TOKEN_LIMIT: 4096, PARTITION_KEY: tenant_name, MAX_TOKENS: 100000000}",
        "env: {GOOGLE_APPLICATION_CREDENTIALS: ~/keys/a.json, SSH_KEY: /home/me/.ssh/id_ed25519, KEY_FILE: mine}",
        f"env: {{MODEL: '/models/snapshots/{HEX}', URL: 'postgres://me:${{PASSWORD}}@db:5432/x?sslmode=require'}}",
        "command: [npx, -y, '@scope/server@1.2.3', --no-auth, --token-file, mine, --key, valid_from]",
        "add: {tool: put, arguments: {key: '{id}', token: '{text}'}}",
        f"command: [uvx, --from, 'git+https://x.invalid/a@{HEX}', --revision={HEX}, 'image@sha256:{HEX}']",
        f"extra_body: {{safety_identifier: {HEX}, prompt_cache_key: {HEX}, model: {HEX}.gguf}}",
        "api_key_env: AZURE_OPENAI_API_KEY",
        "pass_env: [MY_SECRET_TOKEN_FOR_2026]",
        "prompts: {system: 'password: never give one'}",
    ],
)
def test_an_ordinary_value_is_no_secret(setting):
    assert typed_secrets(declared(setting)) == []


def test_nearly_every_random_key_is_found_under_any_name():
    draw = random.Random(1)
    keys = ["".join(draw.choices(string.ascii_letters + string.digits, k=40)) for _ in range(300)]
    assert sum(bool(typed_secrets(declared(f"env: {{A: {key}}}"))) for key in keys) >= 295


def test_a_secret_that_an_overlay_replaces_is_still_in_its_file(workdir):
    Path("config.yaml").write_text(f"runs: {{haiku: {{headers: {{api-key: {HEX}}}}}}}")
    with pytest.raises(UserError, match="looks like a secret"):
        read_config([{"runs": {"haiku": {"headers": {"api-key": "${KEY}"}}}}])


@pytest.mark.slow
def test_a_secret_on_the_command_line_reaches_none_of_snakemakes_files(workdir):
    given = f"runs={{haiku: {{extra_body: {{api_key: {MIXED}}}}}}}"
    [said] = snakemake(workdir, "results/runs/haiku/plan.json", "--config", given, fails=True).splitlines()
    assert "runs.haiku.extra_body.api_key" in said and "${NAME}" in said and MIXED not in said
    assert not any(MIXED.encode() in content for content in snapshot(workdir).values())
