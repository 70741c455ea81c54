"""Run an MCP server and pass on its output: `python _relay.py LIMIT FLAG COMMAND...`.

The SDK reads a line of any length. At one of more than LIMIT bytes, this creates the file FLAG and ends the server.
"""

import subprocess
import sys
from pathlib import Path


def main(limit: str, flag: str, *command: str) -> None:
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        assert server.stdout
        while line := server.stdout.readline(int(limit) + 1):
            if len(line) > int(limit):
                Path(flag).touch()
                return server.kill()
            sys.stdout.buffer.write(line)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
