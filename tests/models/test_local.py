"""`provider: local`, with a scripted program in llama.cpp's place. `-m local` builds and runs the real one."""

import hashlib
import json
import os
import re
import signal
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from cmbench import models
from cmbench.config.job_resources import demands
from cmbench.config.reading import make_config
from cmbench.errors import UserError
from cmbench.models.local import weights
from cmbench.models.local.llama import processor
from harness import BAKERY, DATA, collector, gather, lines, snakemake, tabulate
from server import DECLINE

RUN = Path("resources/runs/trial")


def local(name="trial", **settings):
    run = {"world": "own", "provider": "local", "model": "m.gguf", "arms": ["E"], "tracks": ["main"], "replicates": 1}
    return {"worlds": {"own": str(BAKERY)}, "runs": {name: run | settings}}


@pytest.fixture
def llama(server, workdir, monkeypatch):
    (program := workdir / "my bin" / "llama-server").parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{DATA / "llama_server.py"}" "$@"\n')
    program.chmod(0o755)
    Path("m.gguf").write_bytes(b"GGUF scripted")
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("SCRIPTED_URL", server.url)
    monkeypatch.setenv("SCRIPTED_STARTS", str(workdir / "starts.jsonl"))
    monkeypatch.setenv("CMBENCH_CACHE", str(workdir / "cache"))
    return server


def still_running(patience=0):
    servers = []
    for start in lines("starts.jsonl"):
        with suppress(psutil.NoSuchProcess):
            servers.append(psutil.Process(start["pid"]))
    return psutil.wait_procs(servers, patience)[1]


def test_one_collection_starts_waits_asks_records_and_stops(llama):
    stored = gather(config := local(thinking=False, local={"context": 4096, "flags": ["--threads", 1]}))
    assert len(stored) == 9 and not any("served" in line or line["usd"] for line in stored) and not still_running()
    flags = lines("starts.jsonl")[-1]["flags"]
    assert (flags["--host"], flags["--ctx-size"], flags["--threads"]) == ("127.0.0.1", "4096", "1")
    assert llama.calls[0].body["chat_template_kwargs"]["enable_thinking"] is False
    provenance = json.loads((RUN / "manifest.json").read_text())["provenance"]
    assert provenance["weights_sha256"] == hashlib.sha256(b"GGUF scripted").hexdigest()
    assert (provenance["quantisation"], provenance["server"]) == ("Q8_0", "llama.cpp scripted-1")
    Path("starts.jsonl").unlink()
    gather(config)
    assert not Path("starts.jsonl").exists() and not Path("cache").exists()


@pytest.mark.slow
def test_many_contexts_are_asked_about_six_at_a_time_in_the_shuffled_order(llama):
    config = local(arms=["C", "D", "E", "F"]) | {"worlds": {"own": {"generate": {"organisations": 2}}}}
    asked = [(line["item_id"], line["arm"]) for line in gather(config)]
    frozen = {(line["item_id"], line["arm"]): line["context"] for line in lines(RUN / "requests.jsonl")}
    first = list(dict.fromkeys(frozen.values()))[:6]
    assert len(set(frozen.values())) == 8
    assert asked == [c for c in frozen if frozen[c] in first] + [c for c in frozen if frozen[c] not in first]


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_server_outlives_a_stopped_collection_and_a_resumed_one_says_what_differs(llama, monkeypatch, number):
    llama.script = lambda call: (call.number == 3 and os.killpg(process.pid, number)) or DECLINE
    process = collector(local(), start_new_session=True)
    assert "Traceback" not in process.communicate()[1] and process.returncode and not still_running(20)
    kept = len(lines(RUN / "responses.jsonl"))
    assert kept in ((3, 4) if number == signal.SIGINT else (2,))
    monkeypatch.setenv("SCRIPTED_BUILD", "scripted-2")
    served = [line.get("served") for line in gather(local())]
    assert served == [None] * kept + [{"server": "llama.cpp scripted-2"}] * (9 - kept)


@pytest.mark.slow
def test_a_server_that_dies_stops_the_run_and_other_weights_cannot_finish_or_amend_it(llama):
    llama.script = lambda call: (call.number == 3 and still_running()[0].kill()) or DECLINE
    with pytest.raises(UserError, match="server has stopped"):
        gather(local())
    Path("m.gguf").write_bytes(b"GGUF other")
    with pytest.raises(UserError, match="not the model that gave its replies"):
        gather(local())
    with pytest.raises(UserError, match="another weights_sha256"):
        gather(local("second", amends="trial", reason="none"))
    assert len(lines(RUN / "responses.jsonl")) == 2


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (b"GGUF broken", {}, "last words: error loading model: unknown architecture"),
        (b"<html>", {}, "m.gguf is not a GGUF file"),
        (b"GGUF", {"model": "absent.gguf"}, "absent.gguf is not a file"),
        (b"GGUF", {"model": "SmolLM3"}, "neither a .gguf file nor a name on huggingface.co"),
        (b"GGUF", {"local": {"server": "absent"}}, "local.server: absent is not a program"),
        (b"GGUF", {"base_url": "http://127.0.0.1:1/v1"}, "starts its own server"),
    ],
)
def test_a_model_that_cannot_be_served_gets_one_message_and_begins_no_run(llama, content, settings, message):
    Path("m.gguf").write_bytes(content)
    with pytest.raises(UserError, match=message):
        gather(local(**settings))
    assert not RUN.exists()


@pytest.mark.parametrize(("layers", "ending"), [("30", ", with 30 of 37 layers on Scripted(R) GPU"), ("0", "")])
def test_a_gpu_is_recorded_if_it_served_and_slurms_cores_are_used(llama, monkeypatch, layers, ending):
    monkeypatch.setenv("SCRIPTED_GPU_LAYERS", layers)
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "3")
    said = models.provenance(make_config(local()).run("trial"))
    assert said["hardware"].endswith(processor() + ending) and "--threads 3" in said["server_flags"]


def test_the_converter_sees_only_data_and_can_fetch_no_code(llama, workdir, monkeypatch):
    """A scripted program stands in for the download, the converter and the quantiser."""
    (snapshot := workdir / "hub" / "abc123").mkdir(parents=True)
    for name in ("model.safetensors", "config.json", "tokenization_own.py", "pytorch_model.bin"):
        (snapshot / name).write_text(name)
    (python := workdir / "bin" / "python").parent.mkdir()
    python.write_text(
        f'#!/bin/sh\ncase "$1" in -I) printf %s "{snapshot}" > "$5";; *.py) ls "$2" > seen; env > variables;; '
        '*) echo GGUF > "$2";; esac\n'
    )
    python.chmod(0o755)
    monkeypatch.setattr(weights, "environment", lambda name: workdir)
    monkeypatch.setattr(weights.llama, "source", lambda: workdir)
    monkeypatch.setattr(weights.llama, "program", lambda name, server: python)
    for name in ("HF_HOME", "HF_HUB_CACHE", "TRANSFORMERS_CACHE"):
        monkeypatch.setenv(name, str(snapshot.parent))
    origin = weights.gguf(make_config(local(model="some/model")).run("trial"))[1]
    assert origin["weights"] == "some/model at revision abc123"
    assert Path("seen").read_text().split() == ["config.json", "model.safetensors"]
    variables = Path("variables").read_text()
    assert "HF_HUB_OFFLINE=1" in variables and str(snapshot.parent) not in variables


def test_a_job_asks_for_the_cores_and_memory_of_any_model_that_it_serves():
    config = make_config(local(model="some/Model-70B-A3B", shards=2))
    assert demands(config, "trial").cores == 8 and 55_000 < demands(config, "trial").mem_mb < 80_000
    assert demands(config, "trial", gathers=True) == demands(config, "haiku") == demands(config, "life") == (1, 0)
    for name in ("smollm3-3b", "smollm3-fleet", "mem0-extracted"):
        assert demands(config, name).cores == 2 and 10_000 < demands(config, name).mem_mb < 25_000
    assert demands(make_config({"runs": {"haiku": {"arms": ["mem0-extracted"]}}}), "haiku").cores == 2


@pytest.mark.slow
@pytest.mark.parametrize(("cores", "threads"), [(1, []), (64, ["8"])])
def test_the_workflow_gives_a_local_model_its_cores_up_to_those_that_there_are(llama, workdir, cores, threads):
    arguments = ["results/runs/trial/collected", "-n", "--config", "collect=trial"]
    printed = snakemake(workdir, *arguments, config=local(), cores=cores)
    assert re.findall(r"threads: (\d+)", printed) == threads and "mem_mb=16225" in printed


@pytest.mark.local
def test_a_real_model_is_fetched_converted_served_and_scored(workdir):
    config = local(model="HuggingFaceTB/SmolLM2-135M-Instruct", max_tokens=200, local={"quantisation": "Q8_0"})
    config["runs"]["trial"]["local"] |= {"context": 2048, "flags": ["--threads", 1]}
    assert len(gather(config)) == 9 and tabulate(config)["usage"][-1]["output_tokens"] > 100
    provenance = json.loads((RUN / "manifest.json").read_text())["provenance"]
    assert provenance["quantisation"] == "Q8_0" and len(provenance["weights_sha256"]) == 64
    assert not [child for child in psutil.Process().children(recursive=True) if "llama" in child.name()]
