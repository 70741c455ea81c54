"""What a fleet sends back to each provider. The agents are scripted."""

import pytest

from agents import fleet, muster
from cmbench.errors import UserError
from harness import lines
from server import Fail, Say

pytestmark = pytest.mark.usefixtures("sandbox")
LIST = ("list_files", {})
BLOCKS = [
    {"type": "thinking", "thinking": "First look.", "signature": "c2ln"},
    {"type": "tool_use", "id": "t0", "name": "list_files", "input": {}},
    {"type": "redacted_thinking", "data": "b3BhcXVl"},
    {"type": "tool_use", "id": "t1", "name": "run_tests", "input": {}},
]


@pytest.mark.slow
def test_anthropic_gets_its_thinking_back_unchanged_after_a_resume_and_the_notice_inside_the_last_result(server):
    server.script = lambda call: Say(message={"content": BLOCKS}) if call.number == 1 else Fail(400)
    muster(config := fleet(server, provider="anthropic", agents=1, turns=2, thinking=True))
    server.script = lambda call: "done"
    muster(config)
    _, said, told = server.calls[-1].body["messages"]
    assert said["content"] == BLOCKS and [block["type"] for block in told["content"]] == ["tool_result"] * 2
    assert ["Turns left: 1." in block["content"] for block in told["content"]] == [False, True]
    assert lines("resources/runs/fleet/responses.jsonl")[0]["reasoning"] == "First look."


@pytest.mark.slow
def test_compatible_servers_get_their_reasoning_back_and_never_a_user_straight_after_a_tool(server):
    signed = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
    call = {"id": "abcDEF123", "type": "function", "function": {"name": "list_files", "arguments": "{}"}, **signed}
    thought = {"reasoning_content": "First look.", "reasoning_details": [{"type": "reasoning.encrypted", "data": "x"}]}
    turns = [Say(None, message=thought | {"tool_calls": [call]}), Say(""), Say("", calls=[LIST, LIST]), Say("done")]
    server.script = lambda call: turns[call.number - 1]
    muster(fleet(server, agents=1))
    messages = server.calls[-1].body["messages"][2:]
    assert [m["role"] for m in messages] == ["assistant", "tool", "assistant", "user", "assistant", "tool", "tool"]
    assert messages[0].items() >= thought.items() and messages[0]["tool_calls"] == [call]
    assert messages[2]["content"] and messages[-1]["content"].endswith("Turns left: 1.")


def test_a_call_drafted_inside_reasoning_is_not_carried_out(server):
    draft, final = '{"call": {"tool": "finish", "summary": ""}}', '{"call": {"tool": "list_files"}}'
    server.script = lambda call: f"<think>{draft}</think>{final}"
    muster(fleet(server, agents=1, turns=2, tool_calls="json", prompts={"task": "Mend this: {failure}"}))
    assert len(server.calls) == 2 and server.calls[1].body["messages"][2]["content"] == final
    assert server.calls[0].context.startswith("Mend this: ")


@pytest.mark.slow
def test_a_fleet_whose_every_call_is_refused_stops_early_with_the_servers_words(server):
    server.script = lambda call: Fail(400, "tools need reasoning_effort: none")
    with pytest.raises(UserError, match="tools need reasoning_effort: none"):
        muster(fleet(server, trials=20, concurrency=4))
    assert len(server.calls) <= 24
