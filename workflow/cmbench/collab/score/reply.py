"""Parses the one JSON object in a reply, and checks it against its track's contract."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any


class OutsideContract(ValueError):
    """Raised for a reply that breaks the contract, and so is `unparsed`. The message says why."""


class _Number(str):
    """A JSON number as it was written, so that 21.50 keeps its text and no integer is too long to read."""


def _text(value: Any) -> str | None:
    if isinstance(value, _Number) or not isinstance(value, str | None):
        raise OutsideContract("is not text or null")
    return value


def _scalar_as_text(value: Any) -> str | None:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, _Number) else _text(value)


def _boolean(value: Any) -> bool | None:
    if not isinstance(value, bool | None):
        raise OutsideContract("is not a boolean")
    return value


def _list(value: Any) -> list[Any]:
    if not isinstance(value, list | None):
        raise OutsideContract("is not a list")
    return value or []


def _whole_numbers(value: Any) -> list[int]:
    if not all(isinstance(n, str) and re.fullmatch(r"-?[0-9]{1,18}(\.0+)?", n) for n in _list(value)):
        raise OutsideContract("is not a list of whole numbers")
    return sorted({int(n.partition(".")[0]) for n in _list(value)})


def _texts(value: Any) -> list[str]:
    return [text for element in _list(value) if (text := _scalar_as_text(element))]


_CONTRACTS: dict[str, dict[str, Callable[[Any], Any]]] = {
    "main": {
        "answer": _scalar_as_text,
        "owner": _text,
        "rule": _text,
        "source": _text,
        "superseded": _boolean,
        "declined": lambda value: bool(_boolean(value)),
    },
    "scope": {"release": _whole_numbers},
    "restatement": {
        "value": _scalar_as_text,
        "valid_from": _text,
        "closes": _scalar_as_text,
        "deletes": _texts,
        "edits": _texts,
    },
}


def parse_reply(text: str, track: str) -> dict[str, Any]:
    """Parse a reply into its contract's fields, with a missing key as null.

    Prose and fences around the object are ignored.
    """
    contract = _CONTRACTS[track]
    readings = [_fields(found, contract) for found in _objects(text) if found.keys() & contract.keys()]
    if not readings:
        raise OutsideContract("no JSON object with a key of the contract")
    if any(reading != readings[0] for reading in readings):
        raise OutsideContract("two objects that disagree")
    return readings[0]


def _fields(found: dict[str, Any], contract: dict[str, Callable[[Any], Any]]) -> dict[str, Any]:
    fields = {}
    for key, read in contract.items():
        try:
            fields[key] = read(found.get(key))
        except OutsideContract as error:
            raise OutsideContract(f"{key} {error}") from None
    return fields


def _one_value_per_key(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if any(found[key] is not value and found[key] != value for key, value in pairs):
        raise OutsideContract("one key with two values")
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_one_value_per_key, parse_float=_Number, parse_int=_Number, strict=False)
_OPENING = re.compile(r'\{\s*"')
_STRING_OR_BRACE = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[{}]', re.DOTALL)
_DEPTH = {"{": 1, "}": -1}
_ESCAPE = re.compile(r'\\(?:(["\\/bfnrt]|u[0-9a-fA-F]{4})|(?=.))')


def _as_json(escape: re.Match[str]) -> str:
    """Double a backslash that starts no JSON escape, as in LaTeX's percent sign, so that it stands for itself."""
    return escape[0] if escape[1] else "\\\\"


def _objects(text: str) -> Iterator[dict[str, Any]]:
    """Yield the outermost JSON objects in a text. One nested in a broken object is never taken for the reply."""
    position = 0
    if opening := _OPENING.search(text):
        with suppress(ValueError, RecursionError):  # most replies are sound JSON, whose end the decoder finds itself
            first, position = _DECODER.raw_decode(text, opening.start())
        if position:
            yield first
    while opening := _OPENING.search(text, position):
        position = _end_of_object(text, opening.start())
        try:
            yield _DECODER.decode(_ESCAPE.sub(_as_json, text[opening.start() : position]))
        except (json.JSONDecodeError, RecursionError):
            continue


def _end_of_object(text: str, start: int) -> int:
    depth = 0
    for match in _STRING_OR_BRACE.finditer(text, start):
        depth += _DEPTH.get(match[0], 0)
        if depth == 0:
            return match.end()
    raise OutsideContract("a cut-off object")
