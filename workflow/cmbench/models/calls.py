"""What every provider takes, returns and raises."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from cmbench.errors import UserError
from cmbench.models.conversation import Conversation, ToolCall

_NO_CREDIT = ("credit balance", "insufficient_quota", "billing_error", "usage limits")
_HOPELESS = {
    401: "the API key was refused",
    402: "the account has no credit",
    403: "the API key may not do this",
    404: "the model is retired or unknown, or base_url is wrong",
    410: "the model is retired",
}


@dataclass(frozen=True)
class Request:
    """The user's message is `context` and then `prompt`, so that the context is a cacheable prefix."""

    system: str
    context: str
    prompt: str
    contract: dict[str, Any]
    seed: int

    @property
    def size(self) -> int:
        """In bytes, from which its cost is estimated."""
        return sum(len(text.encode()) for text in (self.system, self.context, self.prompt))


@dataclass(frozen=True)
class Reply:
    """`usage` has input_tokens (uncached), output_tokens, cache_write_tokens and cache_read_tokens, or is empty."""

    text: str
    model: str
    stop_reason: str | None
    usage: dict[str, int]
    calls: tuple[ToolCall, ...] = ()


class Model(Protocol):
    def ask(self, request: Request) -> Reply: ...

    def converse(self, conversation: Conversation) -> Reply: ...


class CallFailed(Exception):
    """No reply came. Other calls may still succeed, and so may this one if `transient`.

    `perhaps_billed` says that the server took the request and never refused it.
    """

    def __init__(self, cause: str, *, transient: bool, retry_after: float = 0, perhaps_billed: bool = False) -> None:
        super().__init__(cause)
        self.transient, self.retry_after, self.perhaps_billed = transient, retry_after, perhaps_billed


def usage(fresh: int | None, output: int | None, written: int | None, read: int | None) -> dict[str, int]:
    names = ("input_tokens", "output_tokens", "cache_write_tokens", "cache_read_tokens")
    return {name: int(count or 0) for name, count in zip(names, (fresh, output, written, read), strict=True)}


def one_line(detail: str, key: str) -> str:
    """What a server said, made fit for a log."""
    return " ".join((detail.replace(key, "[key]") if key else detail).split())[:300]


@contextmanager
def translated_errors(model: str, key: str) -> Iterator[None]:
    """Turn what an SDK raises into `CallFailed`, or into `UserError` when no call can succeed.

    Everything is caught, since a dropped stream or a body that is no message raises no SDK error.
    """
    try:
        yield
    except Exception as error:
        detail = one_line(f"{type(error).__name__}: {error}", key)
        status = getattr(error, "status_code", None)
        if not isinstance(status, int) or status < 400:
            unsent = type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout")
            raise CallFailed(detail, transient=True, perhaps_billed=not unsent) from None
        status = 402 if status < 500 and any(sign in str(error) for sign in _NO_CREDIT) else status
        if status in _HOPELESS:
            # Some servers quote part of a refused key.
            said = "HTTP 401" if status == 401 else detail
            raise UserError(f"{model}: {_HOPELESS[status]} ({said})") from None
        transient = status in (408, 409, 429) or status >= 500
        raise CallFailed(detail, transient=transient, retry_after=_retry_after(error)) from None


def _retry_after(error: Any) -> float:
    try:
        return max(0.0, float(error.response.headers.get("retry-after", 0)))
    except (AttributeError, ValueError):
        return 0
