"""Prompts as templates. Only a name in braces is a placeholder, so a prompt may show JSON as it is."""

import re
from collections.abc import Iterable, Mapping

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
# By prompt, the placeholders without which its task is not stated, and the others that it may use.
_NAMES: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "system": ((), ()),
    "main": (("question",), ("today",)),
    "scope": (("listing", "team"), ("today",)),
    "restatement": (("concept", "subject", "team", "value", "effective"), ("today", "source")),
    "task": (("failure",), ("test", "agents", "turns", "files")),
}


def filled(template: str, **values: object) -> str:
    return _PLACEHOLDER.sub(lambda name: str(values[name[1]]), template)


def faults(prompts: Mapping[str, str]) -> Iterable[str]:
    """A message for each prompt that has an unknown placeholder, or lacks one that it needs."""
    for prompt, template in prompts.items():
        (needed, optional), used = _NAMES[prompt], dict.fromkeys(_PLACEHOLDER.findall(template))
        known = _listed((*needed, *optional)) or "none"
        if unknown := [name for name in used if name not in (*needed, *optional)]:
            yield f"prompts.{prompt}: {_listed(unknown)} is no placeholder of this prompt, which has {known}"
        elif lacking := [name for name in needed if name not in used]:
            yield f"prompts.{prompt}: needs {_listed(lacking)}, or the model is not told its task"


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"{{{name}}}" for name in names)
