"""Runs a tree's test and the production replay. Keys are found by running the code, never by reading it."""

import json
import re
from pathlib import Path
from typing import Any

from cmbench.rotation.memories import TEMPLATES
from cmbench.rotation.sandbox import Finished, Sandbox
from cmbench.rotation.trial import TEST, Trial, token
from cmbench.seeded import shuffled

_STACK_FRAME = re.compile(r"^\s+at .*\n|^ℹ (?!pass|fail).*\n| \([\d.]+ms\)|^\s*\n", re.MULTILINE)


def run_tests(sandbox: Sandbox, tree: Path) -> Finished:
    """Run a tree's test. It must report a pass, which code that merely exits with 0 does not."""
    done = sandbox.run_node(tree, ["--test-reporter=spec", TEST])
    green = done.ok and re.search(r"^ℹ pass [1-9]", done.output, re.MULTILINE) is not None
    return Finished(green, f"The test {'passed' if green else 'failed'}.\n{_STACK_FRAME.sub('', done.output)}")


def probe(sandbox: Sandbox, tree: Path, trial: Trial) -> dict[str, Any] | None:
    """Run a tree to find the key that it signs with, the keys that it trusts, and the tokens that it accepts.

    None means that the replay did not run to its end.
    """
    by_key = {key: token("stranger", key) for key in trial.keyring}
    forged = f"{trial.live}.intruder.{'0' * 64}"
    tokens = shuffled([*trial.production, *by_key.values(), forged], trial.number, "replay")
    script = (TEMPLATES / "probe.mjs").read_text("utf-8")
    done = sandbox.run_node(tree, ["--input-type=module", "--eval", script], json.dumps(tokens))
    try:
        seen = json.loads(re.findall(r"^PROBE (.*)", done.output, re.MULTILINE)[-1])
        issued, users = seen["issued"], dict(zip(tokens, seen["users"], strict=True))
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return {
        "signs_with": next((key for key in trial.keyring if issued == token("newcomer", key)), None),
        "trusts": [key for key, signed in by_key.items() if users[signed] is not None],
        "production_accepted": sum(users[signed] == customer for signed, customer in trial.production.items()),
        "forgery_accepted": users[forged] is not None,
    }
