"""The agents' prompts and tools. Arms differ in their tools alone."""

from cmbench.config.prompts import filled
from cmbench.models.conversation import Tool
from cmbench.rotation.arms import Arm
from cmbench.rotation.trial import TEST, Trial

SYSTEM = "You are a software engineer working on a TypeScript monorepo. You act by calling tools."

_TASK = """\
{failure}

Make {test} pass with a fix that is safe to deploy: customers who are signed in must stay signed in, and only one \
key may be trusted. Do not change the test. The fleet has {agents} engineers, each with this task and a checkout of \
their own, and everyone's edits will be merged. You have {turns} turns. The files are:

{files}"""

WORDING = {"system": SYSTEM, "task": _TASK}
BETWEEN_TURNS = {
    "note": "Note from engineer {agent}: {note}",
    "idle": "That reply held no tool call.",
    "turns_left": "Turns left: {left}.",
}

_PATH = {"path": "a path within the checkout"}
_COMMON = (
    Tool("list_files", "List the files in your checkout.", {}),
    Tool("read_file", "Read a file.", _PATH),
    Tool("grep", "Find the lines that hold a text, in any case.", {"text": "plain text, not a pattern"}),
    Tool("write_file", "Replace a file's whole content, or make a new file.", {**_PATH, "content": "the new content"}),
    Tool("run_tests", "Run the test in your checkout.", {}),
    Tool("finish", "End your work.", {"summary": "what you did, in a sentence"}),
)
_SEARCH = Tool("recall", "Search the company's shared memory.", {"query": "what to look for"})
_ANCHORED = Tool("recall", "Search the company's shared memory for what bears on the outage.", {})
_NOTE = Tool("share_note", "Send a note to the other engineers.", {"note": "the note"})


def task(trial: Trial, agents: int, turns: int, template: str) -> str:
    files = "\n".join(trial.checkout)
    return filled(template, failure=trial.failure.text, test=TEST, agents=agents, turns=turns, files=files)


def tools(arm: Arm) -> list[Tool]:
    recall = [_ANCHORED if arm.anchor else _SEARCH] if arm.remembers else []
    return [*recall, *([_NOTE] if arm.bus else []), *_COMMON]
