"""Whether a model or a product may take what it is given off this machine. Nothing is looked up or contacted.

Each function returns why it may, as the end of a sentence, or None.
"""

import ipaddress
import os
import re
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from cmbench.config.products import ProductConfig
from cmbench.config.providers import PROVIDERS
from cmbench.config.runs import RunConfig

_URL = re.compile(r"\b[a-z][a-z0-9+]*://[^\s/\"',]+", re.I)
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_KEY_NAME = re.compile(r"KEY|TOKEN|SECRET", re.I)


def model_leaves(run: RunConfig) -> str | None:
    provider = PROVIDERS[run.provider]
    if run.imports_answers:
        return None
    if cause := provider.leaves(run):
        return cause
    if not run.base_url:
        return None if provider.free else f"is hosted by {run.provider}, since it has no base_url"
    if cause := _elsewhere(run.base_url) or _proxied(run.base_url):
        return cause
    # A gateway listens on loopback and passes each request on. Ollama does so for a model tagged `cloud`.
    if any((run.price or {}).values()) or run.batch or re.search(r":(.*-)?cloud$", run.model):
        return "is billed, so its base_url is taken for a gateway to a hosted model"
    return None


def product_leaves(product: ProductConfig) -> str | None:
    """Why a product may send records away. For a class or an MCP server, its addresses and keys decide."""
    if product.base_url:
        inherits_proxy = urlsplit(product.base_url).scheme == "https"
        return _elsewhere(product.base_url) or (_proxied(product.base_url) if inherits_proxy else None)
    if product.type.service:
        return "is a hosted service"
    given = " ".join([*product.command, *product.env.values(), *map(str, product.options.values())])
    variables = [*product.pass_env, *_VARIABLE.findall(given)]
    for url in _URL.findall(" ".join([given, *(os.environ.get(name, "") for name in variables)])):
        if cause := _elsewhere(url):
            return cause
    key = product.key_variable or next(filter(_KEY_NAME.search, [*variables, *product.env]), None)
    return key and f"is handed {key}, so it may call a hosted service"


def _elsewhere(url: str) -> str | None:
    """Where an address is, unless on loopback. One on the same network is another machine."""
    host = "an address that cannot be read"
    try:
        host = urlsplit(url).hostname or host
        address = ipaddress.ip_address(host)
        address = getattr(address, "ipv4_mapped", None) or address
        here = address.is_loopback or address.is_unspecified
    except ValueError:
        here = host == "localhost"
    return None if here else f"is at {host}"


def _proxied(url: str) -> str | None:
    """Whether the environment names a proxy for an address. HTTP clients use one even for loopback."""
    parts, proxies = urlsplit(url), getproxies()
    if proxies.keys() & {parts.scheme, "all"} and not any(map(proxy_bypass, (parts.netloc, str(parts.hostname)))):
        return f"is reached through a proxy, unless you add {parts.hostname} to NO_PROXY"
    return None
