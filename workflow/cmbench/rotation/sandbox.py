"""Runs model-written code in bubblewrap, with no network, one read-only checkout, and limits."""

import os
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cmbench.errors import UserError

_SYSTEM = ("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/share/nodejs", "/bin", "/lib", "/lib64")
_CHECKOUT, _NODE = "/checkout", "/node"


@dataclass(frozen=True)
class Limits:
    seconds: float = 60
    megabytes: int = 1024
    output_bytes: int = 100_000


@dataclass(frozen=True)
class Finished:
    """Whether a command succeeded, and what it printed."""

    ok: bool
    output: str


@dataclass(frozen=True)
class Sandbox:
    """Runs commands on a checkout. Without `bwrap`, only the limits and Node's own permission model apply."""

    node: Path
    bwrap: str | None
    limits: Limits

    def run_node(self, checkout: Path, arguments: Sequence[str], given: str = "") -> Finished:
        # The permission model forbids child processes and workers, which would each get a memory limit of their own.
        node, root = (f"{_NODE}/bin/node", _CHECKOUT) if self.bwrap else (str(self.node), str(checkout.resolve()))
        done = self.run(checkout, [node, "--no-warnings", "--permission", f"--allow-fs-read={root}", *arguments], given)
        return Finished(done.ok, done.output.replace(f"file://{root}/", "").replace(f"{root}/", ""))

    def run(self, checkout: Path, command: Sequence[str], given: str = "") -> Finished:
        limited = ["/bin/sh", "-c", f'ulimit -c 0; ulimit -d {self.limits.megabytes * 1024} && exec "$@"', "sh"]
        with tempfile.TemporaryFile() as stdin:
            stdin.write(given.encode())
            stdin.seek(0)
            with subprocess.Popen(
                [*limited, *self._confinement(checkout), *command],
                cwd=checkout,
                env={},
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            ) as process:
                return self._watch(process)

    def _watch(self, process: "subprocess.Popen[bytes]") -> Finished:
        stopped = []

        def stop(why: str) -> None:
            stopped.append(f"\n[Stopped: {why}.]")
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

        clock = threading.Timer(self.limits.seconds, stop, [f"it ran for {self.limits.seconds:g} seconds"])
        clock.start()
        try:
            assert process.stdout
            output = process.stdout.read(self.limits.output_bytes)
            if len(output) == self.limits.output_bytes:
                stop("it printed too much")
            process.wait()
        finally:
            clock.cancel()
        return Finished(process.returncode == 0 and not stopped, output.decode(errors="replace") + "".join(stopped[:1]))

    def _confinement(self, checkout: Path) -> list[str]:
        if not self.bwrap:
            return []
        binds = [*((path, path) for path in _SYSTEM), (str(self.node.parent.parent / "lib"), f"{_NODE}/lib")]
        return [
            *(self.bwrap, "--unshare-all", "--cap-drop", "ALL", "--clearenv", "--die-with-parent"),
            *(word for bind in binds for word in ("--ro-bind-try", *bind)),
            *("--ro-bind", str(self.node), f"{_NODE}/bin/node", "--ro-bind", str(checkout.resolve()), _CHECKOUT),
            *("--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", _CHECKOUT),
        ]


def open_sandbox(*, confined: bool) -> Sandbox:
    """Return a sandbox that has just run TypeScript, or raise `UserError` with the reason why there is none."""
    opt_out = "Set `sandbox: false` to run the model's code without one, at your own risk."
    node, bwrap = shutil.which("node"), shutil.which("bwrap") if confined else None
    if not node or not shutil.which("git"):
        raise UserError("A fleet needs git, and Node 22.18 or later, on the PATH.")
    if confined and not bwrap:
        raise UserError(f"A fleet needs bubblewrap (bwrap) as its sandbox. {opt_out}")
    sandbox = Sandbox(Path(node).resolve(), bwrap, Limits())
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "check.mts").write_text("export const typed: number = 1;\n")
        tried = sandbox.run_node(Path(folder), ["check.mts"])
    said = " ".join(tried.output.split())[:200]
    if not tried.ok and said.startswith("bwrap:"):
        raise UserError(f"The sandbox cannot start here ({said}). {opt_out}")
    if not tried.ok:
        raise UserError(f"{node} cannot run TypeScript ({said}). A fleet needs Node 22.18 or later.")
    return sandbox
