"""One request through an SDK's client, with the user's changes to its body and a limit on the whole call."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from cmbench.config.runs import RunConfig
from cmbench.config.variables import expanded
from cmbench.models.failures import Outage

if TYPE_CHECKING:
    from anyio.from_thread import BlockingPortal


def patched(body: Any, patch: Any) -> Any:
    """JSON Merge Patch (RFC 7386): objects merge, null removes, and anything else replaces."""
    if not isinstance(patch, Mapping):
        return patch
    merged = dict(body) if isinstance(body, Mapping) else {}
    merged |= {name: patched(merged.get(name), value) for name, value in patch.items()}
    return {name: value for name, value in merged.items() if patch.get(name, True) is not None}


@dataclass(frozen=True)
class Sender:
    """Posts requests from any thread. The client is asynchronous, since only cancelling stops a reply that drips."""

    run: RunConfig
    client: Any
    portal: "BlockingPortal"

    def with_extra_body(self, body: dict[str, Any]) -> Any:
        return patched(body, expanded(self.run.extra_body, self.run.name))

    def post(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        answer = self.portal.call(self._post, path, self.with_extra_body(body))
        if not isinstance(answer, dict):
            raise Outage(f"the answer is no JSON object: {answer}", begun=True)
        return answer

    async def _post(self, path: str, body: dict[str, Any]) -> Any:
        import anyio

        with anyio.move_on_after(self.run.timeout):
            return await self.client.post(path, body=body, cast_to=object)
        raise TimeoutError(f"the call timed out after {self.run.timeout:g} s; if the model is slow, raise `timeout`")


@contextmanager
def sending(run: RunConfig, client: Any) -> Iterator[Sender]:
    from anyio.from_thread import start_blocking_portal  # here, since reading the config imports this module

    with start_blocking_portal() as portal:
        try:
            yield Sender(run, client, portal)
        finally:
            portal.call(client.close)
