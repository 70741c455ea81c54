"""The errors of a model call, and whether it is worth retrying."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from cmbench.errors import UserError

_NO_CREDIT = ("credit balance", "insufficient_quota", "billing_error", "usage limits", "spend_limit_reached")
_RATE_LIMIT = re.compile(r'"code": "?429\b|"rate_limit_(error|exceeded)"')
_FATAL = {
    401: "the API key was refused, or the server needs one that api_key_env names",
    402: "the account has no credit, or its spending limit is reached",
    403: "the API key may not do this",
    404: "the model is retired or unknown, or base_url is wrong",
    410: "the model is retired",
}


class CallFailed(Exception):
    """A call got no reply. Other calls may still succeed, and so may this one if `transient`.

    `perhaps_billed` says that the server took the request and never refused it.
    """

    def __init__(self, cause: str, *, transient: bool, retry_after: float = 0, perhaps_billed: bool = False) -> None:
        super().__init__(cause)
        self.transient, self.retry_after, self.perhaps_billed = transient, retry_after, perhaps_billed


class RateLimited(CallFailed):
    """The server refused a call because of its rate limit."""


class Outage(Exception):
    """A failure that came with HTTP 200. `begun` says that the model had set to work."""

    def __init__(self, error: Any, *, begun: bool) -> None:
        super().__init__(error if isinstance(error, str) else json.dumps(error, ensure_ascii=False))
        self.begun = begun


def one_line(detail: str, secrets: Sequence[str]) -> str:
    """A server's message as one short, printable line with the secrets redacted."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        for quoted in (secret, repr(secret)[1:-1], json.dumps(secret)[1:-1]):
            detail = detail.replace(quoted, "[key]")
    words = " ".join(detail.split())[:500]
    return "".join(letter for letter in words if letter.isprintable())


@contextmanager
def translated_errors(model: str, secrets: Sequence[str]) -> Iterator[None]:
    """Turn what an SDK raises into `CallFailed`, or into `UserError` when no call can succeed.

    Everything is caught, since a dropped stream or a body that is no message raises no SDK error.
    """
    try:
        yield
    except Exception as error:
        if ours := next((e for e in (error, error.__cause__) if isinstance(e, UserError)), None):
            raise ours from None
        status = 200 if isinstance(error, Outage) else getattr(error, "status_code", None)
        cause = f" ({error.__cause__})" if not status and str(error.__cause__ or "") else ""
        detail = one_line(f"{type(error).__name__}: {error}{cause}", secrets)
        status = 402 if status and status < 500 and any(sign in str(error) for sign in _NO_CREDIT) else status
        inside = isinstance(error, Outage) and status == 200 and not error.begun and _RATE_LIMIT.search(str(error))
        status = 429 if inside or "in_flight_budget_exhausted" in str(error) else status  # OpenRouter's passing 402
        if not isinstance(status, int) or status < 400:
            unsent = type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout")
            raise CallFailed(detail, transient=True, perhaps_billed=getattr(error, "begun", not unsent)) from None
        if status in _FATAL:
            # Some servers quote part of a refused key.
            said = "HTTP 401" if status == 401 else detail
            raise UserError(f"{model}: {_FATAL[status]} ({said})") from None
        # OpenAI also says 429 of one request that is over the whole limit, which no wait mends.
        limited = status == 429 and "Request too large" not in str(error)
        transient = limited or status in (408, 409) or status >= 500
        failure = RateLimited if limited else CallFailed
        raise failure(detail, transient=transient, retry_after=_retry_after(error)) from None


def _retry_after(error: Any) -> float:
    try:
        return max(0.0, float(error.response.headers.get("retry-after", 0)))
    except (AttributeError, ValueError):
        return 0
