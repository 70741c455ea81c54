"""A brief console for a build: one line for each job, and the cause of a failure. Snakemake's log keeps the detail.

Records are told apart by their level and by the `event` field that Snakemake documents for logger plugins.
"""

import logging
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from subprocess import CalledProcessError

_HIDDEN_EVENTS = ("workflow_started", "job_info", "job_started", "job_finished", "job_error", "shellcmd")


class BriefConsole(logging.Filter):
    """A filter on Snakemake's console. `hides_notes` hides its remarks on scheduling, while jobs run."""

    hides_notes = False

    def attach(self) -> None:
        for handler in logging.getLogger("snakemake.logging").handlers:
            if isinstance(handler, logging.StreamHandler) and not isinstance(handler, logging.FileHandler):
                handler.addFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        event, about = getattr(record, "event", None), vars(record)
        if event == "job_info":
            print(f"rule {about['rule_name']}:", *about["wildcards"].values(), file=sys.stderr)
        elif event == "job_error":
            if about.get("rule_msg"):  # an executor's, whose job printed elsewhere
                print(about["rule_msg"], *_last_lines(about["log"]), sep="\n", file=sys.stderr)
            print(f"The rule {about['rule_name']} failed. The cause is above, and in", *about["log"], file=sys.stderr)
        elif event == "error" and (status := _exit_status(sys.exception())):
            # A job that ended by itself has said why. A shell reports a signal as 128 more than its number.
            if (number := -status if status < 0 else status - 128) > 0:
                guess = ", perhaps for lack of memory" if number == signal.SIGKILL else ""
                print(f"A job was killed by signal {number}{guess}.", file=sys.stderr)
            return False
        is_note = event is None and record.levelno <= logging.INFO
        return not (event in _HIDDEN_EVENTS or (is_note and self.hides_notes))


def _exit_status(error: BaseException | None) -> int | None:
    """The exit status of the command that caused an error, if one did."""
    while error and not isinstance(error, CalledProcessError):
        error = error.__context__
    return error.returncode if isinstance(error, CalledProcessError) else None


def _last_lines(logs: Iterable[str]) -> Iterator[str]:
    for log in logs:
        with suppress(OSError):
            yield from Path(log).read_text("utf-8", "replace").splitlines()[-10:]
