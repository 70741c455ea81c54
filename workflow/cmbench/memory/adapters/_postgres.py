"""A throwaway PostgreSQL on loopback. The supervisor ends it."""

import os
import pwd
import secrets
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cmbench.memory.interface import BackendDown


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def wait_for(server: "subprocess.Popen[bytes]", name: str, ready: Callable[[], object]) -> None:
    while not ready():
        if server.poll() is not None:
            raise BackendDown(f"{name} stopped while starting")
        time.sleep(0.1)


def start_postgres(parent: Path) -> str:
    """Start the server, and return its address with the password."""
    folder, password, port = parent / "postgres", secrets.token_hex(16), str(free_port())
    folder.mkdir(mode=0o700)
    (folder / "password").write_text(password)
    options: dict[str, Any] = {"cwd": folder}
    if os.geteuid() == 0:  # PostgreSQL refuses to run as root
        nobody = pwd.getpwnam("nobody")
        options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        parent.chmod(0o711)
        for path in (folder, folder / "password"):
            os.chown(path, nobody.pw_uid, nobody.pw_gid)
    create = ["initdb", "-D", "data", "-U", "cmbench", "-A", "scram-sha-256", "--pwfile", "password", "-E", "UTF8"]
    subprocess.run([*create, "--no-sync", "--no-locale"], check=True, **options)
    server = subprocess.Popen(["postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F"], **options)
    wait_for(server, "PostgreSQL", lambda: not subprocess.call(["pg_isready", "-q", "-h", "127.0.0.1", "-p", port]))
    return f"postgresql://cmbench:{password}@127.0.0.1:{port}/postgres"
