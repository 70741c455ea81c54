"""The user's own service: the operations of a class, each a POST of JSON that also names the store."""

import json
import os
import uuid
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from cmbench.config.plugins import ProductType
from cmbench.memory.adapters import Setup
from cmbench.memory.adapters.python import OPTIONAL, Store, filters_of
from cmbench.memory.interface import BackendDown
from cmbench.memory.limits import MESSAGE_BYTES, MESSAGE_TOO_LONG, PRINTED_BYTES

_ABSENT = (404, 405, 501)


def _check(product: Any) -> Iterator[str]:
    if product.extracts or not product.base_url:
        yield "adapter: http needs a base_url, and takes no ingest: llm, since the service uses its own models"


PRODUCT = ProductType(
    takes=("base_url", "supports"),
    instrument=("supports",),
    check=_check,
    uses_embedder=False,
    extraction=None,
    users_own=True,
    untried=(),
)


class Adapter:
    def start(self, setup: Setup) -> dict[str, Any]:
        self._setup = setup
        settings = {"store": "a new name for each store, which the service must keep apart"}
        return {"version": "unknown", "filters": filters_of(setup), "settings": settings}

    def open(self) -> Store:
        return Store(partial(self._post, f"cmbench-{uuid.uuid4().hex}"), self._setup.today, "POST /search")

    def _post(self, store: str, method: str, **arguments: Any) -> Any:
        config, body = self._setup.config, json.dumps({"store": store, **arguments}, default=str).encode()
        request = Request(f"{str(config.base_url).rstrip('/')}/{method}", body, {"Content-Type": "application/json"})
        if config.key_variable:  # which no redirect may carry elsewhere
            request.add_unredirected_header("Authorization", f"Bearer {os.environ[config.key_variable].strip()}")
        try:
            with urlopen(request) as reply:
                content = reply.read(MESSAGE_BYTES + 1)
            if len(content) > MESSAGE_BYTES:
                raise BackendDown(f"it {MESSAGE_TOO_LONG}")
            return json.loads(content) if method == "search" else None
        except HTTPError as error:
            if method in OPTIONAL and error.code in _ABSENT:
                return NotImplemented
            said = error.read(PRINTED_BYTES).decode(errors="replace")
            raise BackendDown(f"POST /{method} got {error.code}: {said}") from None
        except json.JSONDecodeError:
            raise BackendDown("POST /search must return a list of texts, and its reply is not JSON") from None
        except Exception as error:
            raise BackendDown(f"POST /{method} failed: {getattr(error, 'reason', error)}") from None
