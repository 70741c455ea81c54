"""Strips LaTeX, Markdown and HTML from a reply's fields, so that no markup changes a score."""

import html
import re
from typing import Any

LONGEST, UNREAD = 20_000, "(too long)"  # characters; also the limit of a record's value
_ENDLESS_NUMBER = re.compile(r"(?<!\d)\d{100,}")
_WRAPPERS = "boxed|fbox|mbox|text[a-z]{0,6}|math[a-z]{2,4}|operatorname|emph|underline|bm|boldsymbol|num|si|SI|qty"
_SYMBOLS = {
    **dict.fromkeys(("le", "leq"), "<="),
    **dict.fromkeys(("ge", "geq"), ">="),
    **dict.fromkeys(("approx", "sim", "quad", "qquad", "left", "right", "displaystyle", "bf", "rm"), " "),
    **dict.fromkeys(("to", "rightarrow"), "→"),
    **{"lt": "<", "gt": ">", "times": "×", "circ": "°", "euro": "€", "pounds": "£", "percent": "%", "neq": " not "},
    **{"cdot": "×", "div": "/", "pm": "±"},
}
_MARKED = re.compile(r"[\\$*_`~<&\[{\b]|\t[ei]|1(?<!\w1)[.)]")
_ENUMERATOR = re.compile(r"(?:(?<!\S)\((\d)\)|(?:^|(?<=[:;] ))[ \t]{0,8}(\d)[.)])(?= +\S)", re.MULTILINE)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        # JSON reads the start of an unescaped \boxed or \text as a control character.
        (r"\x08(?=oxed\{)", r"\\b"),
        (r"\f(?=rac\{)", r"\\f"),
        (r"\t(?=ext[a-z]{0,6}\{|imes\b)", r"\\t"),
        (r"\$\$", ""),
        # Dollars enclose a formula when they hug it, as in Pandoc, or when it has a command. "$5 or $6" is money.
        (r"(?<![\\\w])\$(?=\S)((?:\\.|[^$\\\n]){1,400}+)(?<!\s)\$(?!\d)", r"\1"),
        (r"(?<![\\\w])\$( [^$\\\n]{0,40}\\(?:\\.|[^$\n]){1,400}+)\$(?!\d)", r"\1"),
        (r"\\[()\[\]!]", ""),
        (r"\{([,.])\}", r"\1"),
        (r"\\[,;: ]", " "),
        (rf"\\(?:{_WRAPPERS})\s?(?=\{{)", ""),
        (r"\\([%$&#_*])", r"\1"),
        (r"\^?\{?(\\circ)", r"\1"),
        (r"(?<=\d)(?=\\[dt]?frac)", " "),
        (r"\\[dt]?frac\{([^{}]{1,40})\}", r"\1/"),
        (r"[{}]", ""),
        (r"~~([^~\n]{1,400})~~", r"(not \1)"),
        (r"(?<=\w)~", " "),
        (r"\[([^\[\]\n]{1,400})\]\((?:https?:|#)[^()\s]{0,400}\)", r"\1"),
        (r"(?<=[\w%).]) ?\[\^?\d\]", ""),
        (r"<br ?/?>", "\n"),
        (r"</?(?:b|i|u|em|strong|code|mark|span|p|answer)>", ""),
        (r"(?<=[\w)%])( ?)\*\1(?=[\w($€£])", " × "),
        (r"\*\*+|`|(?<!\w)[*_]++|(?<![*_])[*_]++(?!\w)", ""),
    )
]


def plain(text: str) -> str:
    """Strip a text's markup."""
    if not _MARKED.search(text):
        return text
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    text = re.sub(r"(?<![a-z])\\([a-z]+)", lambda command: _SYMBOLS.get(command[1], command[0]), text)
    if [bracketed or bare for bracketed, bare in _ENUMERATOR.findall(text)][:2] == ["1", "2"]:
        text = _ENUMERATOR.sub("", text)
    return re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), text)


def plain_fields(reply: dict[str, Any]) -> dict[str, Any]:
    return {name: _plain_field(field) for name, field in reply.items()}


def _plain_field(field: Any) -> Any:
    """Strip a field's markup, or give `UNREAD` if it is too long. A model in a loop then costs only its own score."""
    if isinstance(field, list):
        return [_plain_field(text) for text in field] if sum(len(text) + 1 for text in field) <= LONGEST else [UNREAD]
    if not isinstance(field, str):
        return field
    text = _ENDLESS_NUMBER.sub("9" * 100, field)  # still a figure that no record has, but one that can be computed with
    return plain(text) if len(text) <= LONGEST else UNREAD
