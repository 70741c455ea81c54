"""Finding a secret that was typed into the config, from where it would reach manifests, logs and the archive."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from cmbench.config.products import ADAPTERS
from cmbench.config.providers import PROVIDERS
from cmbench.config.variables import VARIABLE

# The settings that are handed on to another program, with what to write there in place of a secret.
_HANDED_ON = {
    **dict.fromkeys(("env", "extra_body", "headers"), "write ${NAME} in its place"),
    **dict.fromkeys(("api_key_env", "pass_env"), "write the variable's name in its place"),
    **dict.fromkeys(("command", "add", "search", "forget"), "hand it to the server in env, as ${NAME}"),
    "flags": "leave it out here",
}
_ISSUED = re.compile(
    r"(?<![A-Za-z0-9])(sk-(ant|proj|or|live|test|svcacct|admin)-[\w-]{4}|(sk|gsk|hf|gh[pousr]|github_pat|r8|[sr]k_live"
    r"|sk_test|xai|pplx|nvapi|glpat|m0|sm)[-_](?=[\w-]*\d|\w*[A-Z])[\w-]*?[A-Za-z0-9]{20}|xox[abprs]-[\w-]{10}"
    r"|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30}|ya29\.[\w-]{20}|eyJ[\w-]{8,}\.[\w-]{8,}\.)|-----BEGIN [A-Z ]*PRIVATE KEY"
)
_AFTER_A_SCHEME = re.compile(r"(?i)^(bearer|basic) +([^\s]{6,})$|^sk-[\w-]{8,}$|://([^/:@\s]*:[^/@\s]+|\w{32,})@")
# Hexadecimal, or other letters of one case among digits, as in `pk_9f86...` or `Token 9f86...`.
_LONG_CODE = re.compile(
    r"(\w+ )?([\w.-]*[_.-])?(?=([A-Za-z]*\d){3})(?=\d*[A-Za-z])([a-z\d]{32,}|[A-Z\d]{32,})([_.-][\w-]*)?"
)
_ASSIGNMENT = re.compile(r"""(?:(?<![\w-])([\w-]+)=|(?:^|["'])([\w-]+)["']?: ?)["']?((?:Bearer )?[^\s&;,"'?=]+)""")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_ALWAYS = re.compile(
    r"pass(word|wd|phrase)|secret|credential|authori[sz]ation|cookie|(api|access|auth|private) ?(key|token)(?!i)"
)
_PERHAPS = ("key", "token", "auth", "pass", "pw", "pwd", "pat", "sig", "signature")
# The last word of a name that describes a secret, and the word before `key` or `token` where neither is one.
_DESCRIBES = (
    "file path dir env var name id url uri endpoint header type mode method scheme provider backend prefix ttl length "
    "enabled required organization project revision commit sha hash digest version checksum fingerprint weights model "
    "identifier account tenant"
)
_ORDINARY = (
    "cache sort partition primary idempotency routing public id text content metadata memory input output payload "
    "group index eos bos eot pad unk sep cls stop start end mask image think max min per first last special"
)
_STAND_IN = re.compile(
    r"(?i)(bearer|basic|token)?\s*(|none|null|empty|dummy|unused|ollama|lm-studio|local|placeholder|x+|true|false|yes|on"
    r"|off|\d|(sk-)?(no|not)([-_ ][a-z]+)*|\{\w+\})"
)
_PATH = re.compile(r"(~|\.{0,2}|\{folder\})/[\w./ -]*|[\w./-]+\.(json|pem|txt|ya?ml)")


def typed_secrets(config: Any) -> list[str]:
    """A message for each secret in the config, saying where it is. None quotes any part of one."""
    return [
        f"config: {'.'.join(path)}: looks like a secret, which would be stored and logged. "
        f"Put it in an environment variable, and {_advice(path) or 'name that with api_key_env'}."
        for path in dict.fromkeys(_found(config, (), ""))
    ]


def _advice(path: tuple[str, ...]) -> str | None:
    """What to write in place of a secret, or None unless the setting is handed on to another program."""
    keys = path[2:]  # after a section, and a name that the user chose
    in_a_plugin = any(key in plugins and plugins[key].settings for key in keys for plugins in (PROVIDERS, ADAPTERS))
    default = "name that with api_key_env" if in_a_plugin else None
    return next((_HANDED_ON[key] for key in keys if key in _HANDED_ON), default)


def _found(value: Any, path: tuple[str, ...], name: str) -> Iterator[tuple[str, ...]]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            if _is_secret(str(key), "", path):
                yield path
            else:
                yield from _found(inner, (*path, str(key)), str(key))
    elif isinstance(value, list):
        for before, inner in pairwise([None, *value]):
            flag = before if isinstance(before, str) and re.fullmatch(r"--[\w-]+", before) else name
            yield from _found(inner, path, "" if str(inner).startswith("--") else flag)
    elif isinstance(value, str | int) and _is_secret(str(value), name, path):
        yield path


def _is_secret(text: str, name: str, path: tuple[str, ...]) -> bool:
    if _ISSUED.search(text):
        return True
    if not _advice(path):
        return False
    if path[-1] in ("api_key_env", "pass_env"):
        return _is_random(text) or bool(_LONG_CODE.fullmatch(text))
    literal = VARIABLE.sub(lambda found: found[0] if found["escaped"] else "", text).strip()
    return (
        bool(_AFTER_A_SCHEME.search(literal) and not _STAND_IN.fullmatch(literal))
        or (_is_random(literal) and not _describes(name))
        or (literal == text.strip() and _is_named_so(name, literal))
        or any(_is_named_so(left or key, value) for left, key, value in _ASSIGNMENT.findall(literal))
    )


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name) if not word.isdigit()] or [""]


def _describes(name: str) -> bool:
    return _words(name)[-1] in _DESCRIBES.split()


def _is_named_so(name: str, value: str) -> bool:
    """Whether its name says that a value is a secret, or does not explain why it is a long code."""
    if _describes(name) or _STAND_IN.fullmatch(value) or (_PATH.fullmatch(value) and not _is_random(value)):
        return False
    *_, before, last = ["", *_words(name)]
    if _ALWAYS.search(" ".join(_words(name))):
        return True
    if last in _PERHAPS and before in _ORDINARY.split():
        return False
    if len(value) <= 256 and _LONG_CODE.fullmatch(value):
        return True
    if last not in _PERHAPS or not re.fullmatch(r"(\w+ )?[^\s<>\[\]]{8,}", value):
        return False
    return last != "key" or bool(before) or not re.fullmatch(r"[A-Za-z_.]+", value)  # `key` alone may name a field


def _is_random(text: str) -> bool:
    """Whether a value is one long run of mixed characters, as keys are and names, paths and hex digests are not."""
    if not re.fullmatch(r"[\w+/=.-]{24,256}", text, re.ASCII):
        return False
    return any(
        all(re.search(kind, run) for kind in ("[a-z]", "[A-Z]", r"\d")) and len(run) < 3 * len(_WORD.findall(run))
        for run in re.findall(r"[A-Za-z0-9]{20,}", text)
    )
