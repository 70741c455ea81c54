"""Separating a model's reasoning from its reply, where one text holds both."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from cmbench.models.messages import CUT_OFF

_NAME = (
    r"(?:\w{1,12}[:_])?(?:think|thinking|thoughts?|reason|reasoning|reflection|monologue)"  # Seed-OSS writes seed:think
)
_TURN = r"(?:<\|(?:start|begin)\|>\s*assistant\s*)?"
# The marks that open and close a thought. A template may put the opening one in the prompt.
_MARKS = (
    (rf"<{_NAME}(?: [^<>\n]{{0,80}})?>", rf"</{_NAME}\s*>"),
    (r"\[THINK\]", rf"\[/{_NAME}\]"),  # Mistral
    ("◁think▷", "◁/think▷"),  # Kimi
    (r"<\|channel>(?:\s*thought)?", r"<channel\|>"),  # Gemma 4
    (r"<unused94>(?:thought)?", "<unused95>"),  # MedGemma
    (  # gpt-oss. Some servers drop its special tokens, and leave their words.
        rf"{_TURN}<\|channel\|>\s*(?:analysis|commentary)(?:[^\n]{{0,80}}?<\|message\|>)?|\A(?-i:analysis(?=[A-Z{{]))",
        rf"(?:<\|end\|>\s*)?{_TURN}<\|channel\|>\s*final(?:[^\n{{]{{0,40}}?<\|message\|>)?|assistantfinal",
    ),
    (r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),  # Command
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),  # OpenThinker
    (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),  # Apertus
    (r"<\|think(?:ing)?\|>", rf"<\|/{_NAME}\|>|(?:<\|end\|>)?{_TURN}<\|content\|>"),  # Solar
    (r"\AHere are my reasoning steps:", r"\[BEGIN FINAL RESPONSE\]"),  # Apriel
    (r"\AThinking\.\.\.\n(?=(?s:.*)\.\.\.done thinking\.)", r"\.\.\.done thinking\."),  # Ollama's command line
    (rf"```{_NAME}\n", "(?!)"),  # closed by its fence, below
    (r"<(?:scratchpad|analysis)>", r"</(?:scratchpad|analysis)>"),
)
# These could be ordinary words, or the end of any turn. Each closes only a thought that its own mark opened.
_OWN_CLOSERS = {"<|end|>": "<|channel|>", "\n```\n": "```", "here is my response:": "here is my thought process:"}
_TAG = re.compile(
    r'"\s*:\s*"(?:[^"\\\n]|\\.)*+"(?=\s*[,}])'  # a JSON value, in which a mark is only text
    rf"|(?P<opens>{'|'.join(opening for opening, _ in _MARKS)}"
    r"|\AHere is my thought process:(?=(?s:.*)Here is my response:))"  # Granite 3.2
    rf"|(?P<closes>{'|'.join(closing for _, closing in _MARKS)})"
    rf"|(?P<own>{'|'.join(map(re.escape, _OWN_CLOSERS))})",
    re.IGNORECASE,
)


class Split(NamedTuple):
    reasoning: str
    reply: str
    ended: bool = True


def split_stored(response: Mapping[str, Any]) -> Split:
    """A stored line's reasoning and reply, whether or not they were parted before it was written."""
    apart, cut_off = str(response.get("reasoning") or ""), response.get("stop_reason") in CUT_OFF
    inline = split_reasoning(response["reply"], cut_off=cut_off and not apart)
    unended = bool(apart) and not inline.reply.strip()
    return Split("\n".join(filter(None, (apart, inline.reasoning))), inline.reply, inline.ended and not unended)


def split_reasoning(text: str, *, cut_off: bool = False) -> Split:
    """Split a text into its reasoning and its reply.

    Some templates put the opening tag in the prompt, so whatever precedes a closing tag is reasoning.
    Under such a template a thought that was `cut_off` has no tag at all. So in a cut-off text, an object that follows
    prose is taken for a draft.
    """
    thought, said, start, thinking = list[str](), list[str](), 0, ""
    for tag in _TAG.finditer(text):
        if tag.lastgroup is None or (thinking and tag["opens"]):
            continue
        if tag["own"] and _OWN_CLOSERS[tag[0].casefold()] not in thinking:
            continue
        closes, before, start = not tag["opens"], text[start : tag.start()], tag.end()
        if closes and not thinking:
            thought, said = thought + said, []
        (thought if closes else said).append(before)
        thinking = "" if closes else tag[0].casefold()
    if not start:
        unended = cut_off and "{" in text and not text.lstrip().startswith(("{", "```"))
        return Split(text, "", ended=False) if unended else Split("", text)
    (thought if thinking else said).append(text[start:])
    return Split("\n".join(part for part in thought if part.strip()), "".join(said).strip(), ended=not thinking)
