"""Validation against workflow/schemas, worded for the person who wrote the file."""

from difflib import get_close_matches
from functools import cache
from typing import TYPE_CHECKING, Any

import yaml

from cmbench.bundle import ROOT

if TYPE_CHECKING:
    from jsonschema import ValidationError


@cache
def schema(name: str) -> dict[str, Any]:
    text = (ROOT / "workflow" / "schemas" / f"{name}.schema.yaml").read_bytes()
    loaded: dict[str, Any] = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return loaded


def violations(rules: str | dict[str, Any], data: Any) -> list[str]:
    """A message for each way in which data breaks a schema, given whole or by its name."""
    from jsonschema import Draft202012Validator  # slow to import, and most jobs validate nothing

    validator = Draft202012Validator(schema(rules) if isinstance(rules, str) else rules)
    return list(dict.fromkeys(map(_explain, validator.iter_errors(data))))


def suggestion(word: str, known: list[str]) -> str:
    close = get_close_matches(word, known, n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""


def _explain(error: "ValidationError") -> str:
    where = "".join(f"{part}." for part in error.absolute_path)
    rule: Any = error.schema
    instance: Any = error.instance
    if error.validator == "required":
        return "; ".join(f"{where}{key} is missing" for key in rule["required"] if key not in instance)
    if error.validator == "additionalProperties":
        known = list(rule["properties"])
        unknown = [str(key) for key in instance if key not in known]
        return "; ".join(f"unknown key {where}{key}{suggestion(key, known)}" for key in unknown)
    shown = "the value" if rule.get("writeOnly") else repr(instance)  # it may hold a secret
    cause = f"{shown} is not {rule['title']}" if "title" in rule else error.message
    return f"{where[:-1]}: {cause}" if where else cause
