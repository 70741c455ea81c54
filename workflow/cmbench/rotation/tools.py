"""Carries out an agent's tool calls."""

from collections.abc import Sequence
from typing import Any

from cmbench.models.conversation import Tool, ToolCall
from cmbench.rotation.arms import Recall
from cmbench.rotation.checkout import Checkout, ToolError
from cmbench.rotation.replay import run_tests
from cmbench.rotation.sandbox import Sandbox

_LONGEST_OUTPUT = 4000

Result = dict[str, Any]


class AgentTools:
    """One agent's tools.

    A result has the `output` that the agent sees, and may say what it `wrote`, `recalled`, `noted` or `finished`.
    """

    def __init__(self, tools: Sequence[Tool], checkout: Checkout, sandbox: Sandbox, recall: Recall | None) -> None:
        self._tools = {tool.name: tool for tool in tools}
        self._checkout, self._sandbox, self._memory = checkout, sandbox, recall

    def carry_out(self, call: ToolCall) -> Result:
        try:
            if call.name not in self._tools:
                raise ToolError(f"there is no tool called {call.name}")
            arguments = {name: call.arguments.get(name) for name in self._tools[call.name].parameters}
            if lacking := [name for name, value in arguments.items() if not isinstance(value, str)]:
                raise ToolError(f"{call.name} needs {' and '.join(lacking)} as text")
            result: Result = getattr(self, f"_{call.name}")(**arguments)
        except ToolError as error:
            result = {"output": f"Error: {error}"}
        output = result["output"] or "(empty)"
        return result | {"output": output[:_LONGEST_OUTPUT] + "\n[cut short]" * (len(output) > _LONGEST_OUTPUT)}

    def _list_files(self) -> Result:
        return {"output": "\n".join(self._checkout.names())}

    def _read_file(self, path: str) -> Result:
        return {"output": self._checkout.read(path)}

    def _grep(self, text: str) -> Result:
        found = (
            f"{name}:{number}: {line}"
            for name in self._checkout.names()
            for number, line in enumerate(self._checkout.read(name).split("\n"), start=1)
            if text.casefold() in line.casefold()
        )
        return {"output": "\n".join(found) or "No line holds that."}

    def _write_file(self, path: str, content: str) -> Result:
        written = self._checkout.write(path, content)
        return {"output": f"Wrote {written}.", "wrote": written}

    def _run_tests(self) -> Result:
        return {"output": run_tests(self._sandbox, self._checkout.folder).output}

    def _recall(self, query: str = "") -> Result:
        assert self._memory
        output, ids = self._memory(query)
        return {"output": output, "recalled": ids}

    def _share_note(self, note: str) -> Result:
        return {"output": "The others will read it before their next turn.", "noted": note[:_LONGEST_OUTPUT]}

    def _finish(self, summary: str) -> Result:
        return {"output": "Finished.", "finished": summary}
