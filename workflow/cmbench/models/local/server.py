"""llama.cpp's server on a free loopback port. It never outlives the process that started it."""

import json
import os
import re
import secrets
import shlex
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import IO, Any

from cmbench.config.runs import RunConfig
from cmbench.errors import UserError
from cmbench.models.failures import one_line
from cmbench.models.local import llama, local_settings
from cmbench.models.local.weights import gguf
from cmbench.processes.supervisor import last_lines, start_supervised

_SAMPLING = ("temperature", "top_k", "top_p", "min_p")
# /props names no device. The log does at this level, and by default in the builds that know no such variable.
_SAY_WHAT_LOADS = {"LLAMA_ARG_LOG_VERBOSITY": "4"}
_DEVICE = re.compile(r"(?<!already )using device (\S+) \((.+?)\)(?: \([^()]*\))? - \d+ MiB free")
_OFFLOADED = re.compile(r"offloaded (\d+)/(\d+) layers to GPU")


@dataclass(frozen=True)
class Server:
    port: int
    key: str
    supervisor: "subprocess.Popen[bytes]"
    log: IO[bytes]
    provenance: dict[str, str] = field(default_factory=dict)

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def check(self) -> None:
        if self.supervisor.poll() is not None:
            said = one_line(" ".join(last_lines(self.log)[-6:])[-500:], [self.key])
            raise UserError(f"llama.cpp's server has stopped. Its last words: {said}")

    def properties(self, patience: float) -> dict[str, Any]:
        """Wait for the model to load, and return /props. Until then the server refuses, or answers 503."""
        deadline = time.monotonic() + patience
        while time.monotonic() < deadline:
            self.check()
            with suppress(OSError, HTTPException), closing(HTTPConnection("127.0.0.1", self.port, timeout=5)) as link:
                link.request("GET", "/props", headers={"Authorization": f"Bearer {self.key}"})
                if (answer := link.getresponse()).status == 200:
                    return dict(json.load(answer))
            time.sleep(0.1)
        raise UserError(f"llama.cpp's server had not loaded the model after {patience:g} s; raise `timeout`")


def _gpus(log: IO[bytes]) -> str:
    """The GPUs that hold the model, as an ending to its hardware. There is none if the processor alone serves."""
    said = os.pread(log.fileno(), os.fstat(log.fileno()).st_size, 0).decode(errors="replace")
    there, layers = [("0", "0"), *_OFFLOADED.findall(said)][-1]
    devices = " and ".join(dict(_DEVICE.findall(said)).values())
    return f", with {there} of {layers} layers on {devices}" if int(there) and devices else ""


@contextmanager
def serving(run: RunConfig) -> Iterator[Server]:
    (weights, origin), program = gguf(run), llama.program("llama-server", local_settings(run).server)
    flags = [
        "--jinja",
        "--parallel",
        str(run.concurrency),
        "--ctx-size",
        str(local_settings(run).context * run.concurrency),
    ]
    if allotted := os.environ.get("SLURM_CPUS_PER_TASK"):  # or it would start a thread for each core of the node
        flags += ["--threads", allotted]
    flags += map(str, local_settings(run).flags)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, key = free.getsockname()[1], secrets.token_hex(16)  # so that no other user of this machine can use it
    # The server takes flags from the environment too, and the manifest could not show those.
    variables = {name: value for name, value in os.environ.items() if not name.startswith("LLAMA_")}
    command = [
        str(program),
        *flags,
        "-m",
        str(weights),
        "--alias",
        run.model,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    print(f"Loading {run.model} in {program}", file=sys.stderr)
    with tempfile.TemporaryFile() as log:
        folder = Path(tempfile.mkdtemp(prefix="cmbench-"))
        with start_supervised(command, folder, variables | {"LLAMA_API_KEY": key} | _SAY_WHAT_LOADS, log) as supervisor:
            server = Server(port, key, supervisor, log)
            said = server.properties(run.timeout)
            sampling = said.get("default_generation_settings", {}).get("params", {})
            server.provenance.update(
                origin,
                quantisation=said.get("model_ftype", "not reported by this server"),
                server=f"llama.cpp {said.get('build_info', 'of an unknown build')}",
                server_flags=shlex.join(flags),
                server_defaults=", ".join(f"{name} {sampling[name]:.3g}" for name in _SAMPLING if name in sampling),
                hardware=f"{llama.cores()} cores of {llama.processor()}{_gpus(log)}",
            )
            yield server
