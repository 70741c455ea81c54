"""The worker's side: `python -m cmbench.memory.adapters NAME FD` answers calls until FD closes."""

import importlib
import os
import pickle
import sys
from multiprocessing.connection import Connection
from typing import Any

from cmbench.memory.interface import in_a_line
from cmbench.memory.limits import MESSAGE_BYTES, MESSAGE_TOO_LONG


def serve(name: str, channel: Connection) -> None:
    targets: list[Any] = [importlib.import_module(f"cmbench.memory.adapters.{name}").Adapter()]
    while True:
        target, method, arguments, options = channel.recv()
        try:
            result = getattr(targets[target], method)(*arguments, **options)
        except Exception as error:
            channel.send((in_a_line(error), None))
            continue
        if method == "open":
            targets.append(result)
            result = len(targets) - 1
        reply = pickle.dumps(("", result))
        channel.send_bytes(reply if len(reply) <= MESSAGE_BYTES else pickle.dumps((f"it {MESSAGE_TOO_LONG}", None)))


os.set_inheritable(int(sys.argv[2]), False)
serve(sys.argv[1], Connection(int(sys.argv[2])))
