"""Text and YAML files, in the encodings that editors and spreadsheets save."""

import codecs
import unicodedata
from pathlib import Path
from typing import Any

import yaml

from cmbench.errors import UserError


def read_text(path: Path, *, verbatim: bool = False) -> str:
    """Accents are composed, so that a name compares equal however it was typed, unless `verbatim`."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UserError(f"{path}: cannot be read: {error.strerror}") from None
    text = _decode(data)
    if text is None or "\0" in text:
        raise UserError(f"{path}: is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    text = text.lstrip("\ufeff").rstrip("\x1a")
    return text if verbatim else unicodedata.normalize("NFC", text)


def _decode(data: bytes) -> str | None:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif b"\0" in data[:2]:
        encodings = ["utf-16-be" if data[0] == 0 else "utf-16-le"]
    else:
        encodings = ["utf-8", "cp1252"]
    for encoding in encodings:
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    return None


class _TextLoader(yaml.BaseLoader):
    """Keeps every scalar as typed, so that a team called NO or 007 stays one, and refuses a repeated key."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen: set[str] = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"the key {key.value!r} is repeated", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_yaml(path: Path, *, typed: bool) -> Any:
    try:
        return yaml.load(read_text(path), yaml.SafeLoader if typed else _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(f"{path}{line}: is not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise UserError(f"{path}: is not valid YAML: {str(error).splitlines()[0]}") from None


def tidy(text: str) -> str:
    """One line with single spaces, which is how every arm shows a cell."""
    return " ".join(text.replace("\u200b", "").replace("\ufeff", "").split())
