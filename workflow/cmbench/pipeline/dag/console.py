"""What a build prints: a line for each job, and then how it stands. Snakemake's own log keeps the detail."""

import atexit
import json
import logging
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from cmbench.errors import UserError
from cmbench.pipeline.dag.project import Project
from cmbench.runs.folder import CHECKSUMS

_VERIFICATION, _INDEX = Path("results", "verification.json"), Path("results", "index.html")
_CHATTER = (
    "Select jobs to execute",
    "Execute ",
    "Finished jobid",
    "Waiting for running jobs",
    "Shell command",
    "\nSNAKE",
)
_KILLED = re.compile(r"died with <Signals\.\w+: \d+>|returned non-zero exit status 1[2-9]\d")


class Console(logging.Filter):
    def __init__(self, project: Project, *, brief: bool, whole: bool = False) -> None:
        super().__init__()
        self._project, self._whole, self._brief, self._named = project, whole, brief, set[str]()

    def note_targets(self, targets: Iterable[str]) -> None:
        """Only a build of the default target has verified every run, and may say so."""
        self._named = {part for target in targets for part in Path(target).parts}
        self._whole = not self._named or "all" in targets

    def attach(self) -> None:
        for handler in logging.getLogger("snakemake.logging").handlers:
            if handler.name == "DefaultStreamHandler":
                handler.addFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        event, message, about = getattr(record, "event", ""), str(record.msg), vars(record)
        if message.startswith("Nothing to be done"):  # for which Snakemake runs no handler
            self.succeeded()
        if not self._brief:
            return True
        if event == "job_info":
            print(f"rule {about['rule_name']}:", *about["wildcards"].values(), file=sys.stderr)
        elif "CalledProcessError" in message and (killed := _KILLED.search(message)):
            guess = ", perhaps for lack of memory" if killed[0].endswith((": 9>", "137")) else ""
            print(f"A job was killed{guess}: it {killed[0]}.", file=sys.stderr)
        elif event == "job_error":
            if about.get("rule_msg"):  # an executor's, whose job printed elsewhere
                print(about["rule_msg"], *_ends_of(about["log"]), sep="\n", file=sys.stderr)
            print(f"The rule {about['rule_name']} failed. The cause is above, and in", *about["log"], file=sys.stderr)
        return not (
            event in ("job_info", "job_error") or message.startswith(_CHATTER) or "CalledProcessError" in message
        )

    def succeeded(self) -> None:
        """The last lines come at exit, after Snakemake's own."""
        atexit.register(lambda: sys.stderr.writelines(f"{line}\n" for line in self._last_lines()))

    def failed(self) -> None:
        """An earlier verdict must not outlive a failure."""
        for verdict in (_VERIFICATION, _INDEX):
            verdict.unlink(missing_ok=True)

    def _last_lines(self) -> Iterator[str]:
        whole = self._whole and _VERIFICATION.exists()
        verified = json.loads(_VERIFICATION.read_bytes())["runs"] if whole else {}
        if whole:
            yield from _verdict(verified)
            if uncollected := ", ".join(self._project.uncollected):
                yield f"Declared, but not collected: {uncollected}."
        for name, folder in self._project.stored.items():
            # Opening every published run would take longer than a short build's own work.
            asked = self._whole or name in self._named or name in self._project.receipts
            aside = not asked and Path(folder, CHECKSUMS).exists()
            if aside or verified.get(name, {}).get("missing") == 0:
                continue
            with suppress(UserError):  # a run that cannot be opened fails its own job
                yield from self._missing(name)
        if whole:
            yield f"Open {_INDEX.absolute()}"

    def _missing(self, name: str) -> Iterator[str]:
        folder, receipt = Path(self._project.stored[name]), self._project.receipts.get(name)
        if (lacking := self._project.kinds[name].lacking(folder)) and lacking.arms:
            where = ", ".join(f"{count} in {arm}" for arm, count in sorted(lacking.arms.items()))
            advice = "" if (folder / CHECKSUMS).exists() else f" To ask for them: --config collect={name}"
            yield f"{name}: {lacking.arms.total()} of {lacking.total} {lacking.words} ({where}).{advice}"
            if receipt and Path(receipt).exists():
                yield from Path(receipt).read_text("utf-8").splitlines()


def _ends_of(logs: Iterable[str]) -> Iterator[str]:
    for log in logs:
        with suppress(OSError):
            yield from Path(log).read_text("utf-8", "replace").splitlines()[-10:]


def _verdict(runs: dict[str, dict[str, int]]) -> Iterator[str]:
    sealed = [name for name, run in runs.items() if run["sealed"]]
    yield f"\nVerification passed: {len(sealed)} of {len(runs)} runs are sealed, and their replies are untouched."
    if unsealed := ", ".join(name for name in runs if name not in sealed):
        yield f"Not sealed, so there is nothing to hold them against: {unsealed}."
    if moved := sum(run["scores_moved"] for run in runs.values()):
        yield f"A corrected scorer has moved {moved:,} scores since sealing; {_VERIFICATION} lists them."
