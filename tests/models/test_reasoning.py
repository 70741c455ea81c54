"""Reasoning is kept apart and never scored. The real SDKs talk to the scripted server."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmbench.collab.world.load import load_world
from cmbench.models.reasoning import split_reasoning
from harness import BAKERY, gather, laid_out, lines, overlay, tabulate
from reader import READERS, perfect_reply
from server import Say

SMALL = {"arms": ["A", "E"], "tracks": ["main"], "replicates": 1}
DRAFT = '\nmaybe {"answer": "nobody", "declined": false}? No, wait.\n'
FINAL = '{"answer": "Finance"}'

FORMS = {
    "vLLM": ("openai", lambda reply: Say(reply, message={"reasoning": DRAFT})),
    "DeepSeek": ("openai", lambda reply: Say(reply, message={"reasoning_content": DRAFT})),
    "both names": ("openai", lambda reply: Say(reply, message={"reasoning": DRAFT, "reasoning_content": DRAFT})),
    "OpenRouter": (
        "openai",
        lambda reply: Say(reply, message={"reasoning_details": [{"type": "reasoning.text", "text": DRAFT}]}),
    ),
    "Mistral": (
        "openai",
        lambda reply: Say(
            [{"type": "thinking", "thinking": [{"type": "text", "text": DRAFT}]}, {"type": "text", "text": reply}]
        ),
    ),
    "inline": ("openai", lambda reply: f"<think>{DRAFT}</think>\n\n{reply}"),
    "closing tag only": ("openai", lambda reply: f"{DRAFT}</think>{reply}"),
    "inline behind Anthropic's protocol": ("anthropic", lambda reply: f"<think>{DRAFT}</think>{reply}"),
    "blocks": (
        "anthropic",
        lambda reply: Say(
            message={
                "content": [
                    {"type": "thinking", "thinking": DRAFT, "signature": "c2ln"},
                    {"type": "redacted_thinking", "data": "b3BhcXVl"},
                    {"type": "text", "text": reply},
                ]
            }
        ),
    ),
}


@pytest.fixture(scope="module")
def reader():
    world = load_world(BAKERY)
    return lambda call: perfect_reply(
        world, READERS["E" if "record_id" in call.context else "A"](call.context), call.prompt
    )


def accuracies(config):
    return {row["accuracy"] for row in tabulate(config)["arms"]}


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS)
def test_a_reader_that_drafts_first_gets_full_marks_and_its_draft_is_stored(server, reader, form):
    provider, worded = FORMS[form]
    server.script = lambda call: worded(reader(call))
    stored = gather(config := overlay(server, provider=provider, **SMALL))
    assert {line["reasoning"] for line in stored} == {DRAFT} and all(json.loads(line["reply"]) for line in stored)
    assert accuracies(config) == {1}


def test_a_reply_without_reasoning_has_no_such_key(server, reader):
    server.script = lambda call: Say(f"<think>\n\n</think>{reader(call)}", message={"reasoning": None})
    assert not any("reasoning" in line for line in gather(overlay(server, provider="openai", **SMALL)))


@pytest.mark.parametrize(
    "worded",
    [
        lambda reply: Say(f"<think>maybe {reply} but"),
        lambda reply: Say(None, "max_tokens", message={"reasoning_content": reply}),
        lambda reply: Say(f"Maybe {reply} but wait", "max_tokens"),
    ],
)
def test_reasoning_that_never_ends_is_no_answer_though_it_holds_the_right_one(server, reader, worded):
    server.script = lambda call: worded(reader(call)) if call.number > 1 else "no"
    gather(config := overlay(server, provider="openai", concurrency=1, **SMALL))
    assert accuracies(config) == {0}
    assert Path("results/runs/trial/scores/reasons.jsonl").read_text().count("never came to an answer") >= 17


def test_imported_and_stored_replies_are_split_at_scoring_and_stay_as_they_were(server, reader):
    config = overlay(server, provider="answers", base_url=None, answers="replies.jsonl", **SMALL)
    asked = laid_out(config).instrument
    rows = [cell._asdict() | {"reply": f"<think>{DRAFT}</think>{reader(asked.request(cell))}"} for cell in asked.cells]
    Path("replies.jsonl").write_text("\n".join(map(json.dumps, rows)))
    gather(config)
    assert accuracies(config) == {1}
    assert [line["reply"] for line in lines("resources/runs/trial/responses.jsonl")] == [row["reply"] for row in rows]


@pytest.mark.parametrize(
    ("text", "reasoning", "reply"),
    [
        (f"<think>a</think><THINK>b</THINK>{FINAL}", "a\nb", FINAL),
        (f"<think>I write </think> when done: {{}}</think>{FINAL}", "I write \n when done: {}", FINAL),
        (f'<think>{{"answer": "Sal</think>{FINAL}', '{"answer": "Sal', FINAL),
        (f"[THINK]a[/THINK]{FINAL}", "a", FINAL),
        (f"{FINAL}<think>or else {{}}</think>", "or else {}", FINAL),
        ('{"answer": "the </think> tag"}', "", '{"answer": "the </think> tag"}'),
        ('<think>a</think>{"answer": "<think>"}', "a", '{"answer": "<think>"}'),
    ],
)
def test_tags_are_read_as_a_model_means_them(text, reasoning, reply):
    assert split_reasoning(text) == (reasoning, reply, True)


MARKS = {
    "Gemma 4": ("<|channel>thought\n", "<channel|>"),
    "gpt-oss": ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    "gpt-oss, constrained": (
        "<|start|>assistant<|channel|>analysis<|message|>",
        "<|end|>\n<|start|>assistant<|channel|>final <|constrain|>json<|message|>",
    ),
    "gpt-oss without its special tokens": ("analysis", "assistantfinal"),
    "Seed-OSS": ("<seed:think>", "</seed:think>"),
    "LongCat": ("<longcat_think>", "</longcat_think>"),
    "Kimi": ("◁think▷", "◁/think▷"),
    "Mistral": ("[THINK]", "[/THINK]"),
    "Command": ("<|START_THINKING|>", "<|END_THINKING|>"),
    "OpenThinker": ("<|begin_of_thought|>", "<|end_of_thought|>"),
    "Apertus": ("<|inner_prefix|>", "<|inner_suffix|>"),
    "Solar": ("<|think|>", "<|end|><|begin|>assistant<|content|>"),
    "MedGemma": ("<unused94>thought\n", "<unused95>"),
    "Apriel": ("Here are my reasoning steps:\n", "[BEGIN FINAL RESPONSE]"),
    "a reflection": ("<reflection>", "</reflection>"),
    "a monologue": ("<inner_monologue>", "</inner_monologue>"),
    "a special token": ("<|thinking|>", "<|/thinking|>"),
    "a scratchpad": ("<scratchpad>", "</scratchpad>"),
}
THOUGHT = 'Perhaps {"answer": "Sales"}. No.'


@pytest.mark.parametrize("model", MARKS)
def test_a_thought_is_set_apart_whether_it_is_closed_unclosed_or_never_opened(model):
    opening, closing = MARKS[model]
    assert split_reasoning(f"{opening}{THOUGHT}{closing}{FINAL}")[1:] == (FINAL, True)
    assert split_reasoning(f"{THOUGHT}{closing}{FINAL}") == (THOUGHT, FINAL, True)
    assert split_reasoning(f"{opening}{THOUGHT}")[1:] == ("", False)
    quoting = json.dumps({"answer": f"{opening} or {closing}"}, ensure_ascii=False)
    assert split_reasoning(quoting) == ("", quoting, True)


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        (f"Here is my thought process: {THOUGHT} Here is my response: {FINAL}", FINAL),
        (f"<think>Here is my response: {THOUGHT}", ""),
        (f"<|channel|>analysis<|message|>{THOUGHT}<|end|>", ""),
        (f"<|channel|>analysis<|message|>{THOUGHT}<|end|>{FINAL}", FINAL),
        (f"<|channel|>final<|message|>{FINAL}", FINAL),
        (f"```thinking\n{THOUGHT}\n```\n{FINAL}", FINAL),
        (f"```json\n{FINAL}\n```\n", f"```json\n{FINAL}\n```\n"),
        (f"Thinking...\n{THOUGHT}\n...done thinking.\n{FINAL}", FINAL),
        (f"[thinking]{THOUGHT}[/thinking]{FINAL}", FINAL),
        (f"[Thinking] Easy. {FINAL}", f"[Thinking] Easy. {FINAL}"),
        (f"{FINAL}<|end|>", f"{FINAL}<|end|>"),
        (f"Analysis: none needed. {FINAL}", f"Analysis: none needed. {FINAL}"),
    ],
)
def test_a_mark_that_may_be_ordinary_text_closes_only_its_own_thought(text, reply):
    assert split_reasoning(text).reply == reply


def test_a_whole_object_counts_though_what_followed_it_was_cut_off():
    assert split_reasoning(f"{FINAL}\nBecause", cut_off=True).reply.startswith(FINAL)


@given(st.text(st.sampled_from('ab {}":,\\\n')), st.text(), st.sampled_from(["", "<think>"]))
def test_no_draft_changes_the_reply(draft, answer, opening):
    reply = json.dumps({"answer": answer})
    assert split_reasoning(f"{opening}{draft}</think>\n{reply}").reply == reply


@pytest.mark.parametrize(
    ("provider", "settings", "sent"),
    [
        ("openai", {"thinking": False}, {"reasoning_effort": "none"}),
        ("openai", {"thinking": True}, {"reasoning_effort": "medium"}),
        ("openai", {"effort": "high"}, {"reasoning_effort": "high"}),
        ("anthropic", {"thinking": False}, {"thinking": {"type": "disabled"}}),
        ("anthropic", {"thinking": 1024}, {"thinking": {"type": "enabled", "budget_tokens": 1024}}),
        (
            "anthropic",
            {"thinking": True, "effort": "low", "structured": False},
            {"thinking": {"type": "adaptive", "display": "summarized"}, "output_config": {"effort": "low"}},
        ),
    ],
)
def test_thinking_and_effort_reach_the_server_and_are_part_of_a_requests_identity(server, provider, settings, sent):
    plain = {"provider": provider, "max_tokens": 2000, "structured": settings.get("structured"), **SMALL}
    stored = gather(overlay(server, **plain | settings))
    assert server.calls[0].body.items() >= sent.items()
    others = laid_out(overlay(server, "other", **plain)).instrument.request_hashes.values()
    assert {line["request_hash"] for line in stored}.isdisjoint(others)
