"""Which host a run calls, and the secrets that go there. They come from the environment and are never stored."""

import inspect
import ipaddress
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from cmbench.config.providers import PROVIDERS
from cmbench.config.runs import RunConfig
from cmbench.config.variables import expanded, variable_values
from cmbench.errors import UserError


def calls_the_vendor(run: RunConfig) -> bool:
    return bool(PROVIDERS[run.provider].host) and (not run.base_url or _is_the_vendors(run, run.base_url))


def _is_the_vendors(run: RunConfig, address: str) -> bool:
    url = urlsplit(address)
    return url.scheme == "https" and f".{url.hostname}".endswith(f".{PROVIDERS[run.provider].host}")


def api_key(run: RunConfig) -> str:
    """The key that the run names, or else the vendor's default, which goes to the vendor alone. It may be empty."""
    redirecting = f"{run.provider.upper()}_BASE_URL"
    if not run.base_url and redirecting in os.environ and not _is_the_vendors(run, os.environ[redirecting]):
        raise UserError(
            f"{run.name}: {redirecting} names another host, and a run calls only the host in its config. "
            "Unset it, or give the run that base_url, with api_key_env if it needs a key."
        )
    if not (run.api_key_env or calls_the_vendor(run)):
        return ""
    variable = run.api_key_env or f"{run.provider.upper()}_API_KEY"
    if not (key := os.environ.get(variable, "").strip()):
        raise UserError(f"Collecting the run {run.name} needs an API key: set {variable}.")
    return _fit_for_a_header(variable, key)


def _fit_for_a_header(variable: str, value: str) -> str:
    if not (value.isascii() and value.isprintable()):
        raise UserError(f"{variable} holds a character that no key has; copy the key again.")
    return value


def named_secrets(run: RunConfig) -> list[str]:
    """The value of each `${NAME}` in the run's headers and extra_body. Raises if one cannot be sent."""
    owner = f"Collecting the run {run.name}"
    values = variable_values([run.headers, run.extra_body], owner)
    for variable, value in variable_values(run.headers, owner).items():
        _fit_for_a_header(variable, value)
    return list(values.values())


def new_client(client: Callable[..., Any], http: Callable[..., Any], run: RunConfig, key: str, **options: Any) -> Any:
    """An SDK's client for the run's host. `http` is the SDK's class of HTTP client, synchronous or not."""
    # The SDKs' own retries obey any retry-after, and would submit a batch twice.
    options |= {"base_url": run.base_url, "default_headers": expanded(run.headers, run.name), "max_retries": 0}
    if calls_the_vendor(run):
        return client(api_key=key, **options)
    with _without_the_sdks_variables():
        return client(api_key=key or "none", http_client=_confined(http, run), **options)


@contextmanager
def _without_the_sdks_variables() -> Iterator[None]:
    """Hide the vendors' variables. A new client makes headers of them, and no argument turns that off."""
    prefixes = tuple(f"{name.upper()}_" for name, provider in PROVIDERS.items() if provider.host)
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith(prefixes)}
    try:
        yield
    finally:
        os.environ.update(hidden)


def _confined(http: Callable[..., Any], run: RunConfig) -> Any:
    """An HTTP client that follows no redirect or batch's link to another host, where headers and body would go too."""
    # A proxy would read the key of a plain request, and cannot reach this machine's loopback.
    address = urlsplit(str(run.base_url))
    confined = http(base_url=run.base_url, trust_env=not (address.scheme == "http" and _is_loopback(address.hostname)))
    named = confined.base_url

    def check(request: Any) -> None:
        url = request.url
        if (url.host, url.port) != (named.host, named.port) or url.scheme not in (named.scheme, "https"):
            raise UserError(
                f"{run.name}: its server sent a request on to {url.scheme}://{url.netloc.decode()}, which the run does "
                "not name. If you trust that host, make it the base_url."
            )

    async def check_async(request: Any) -> None:
        check(request)

    confined.event_hooks["request"].append(check_async if inspect.iscoroutinefunction(confined.send) else check)
    return confined


def _is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"
