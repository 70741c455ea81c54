"""HTTP 429, scripted, against the real SDKs."""

import threading
import time

import pytest

from cmbench.errors import UserError
from harness import DEFAULT, gather, overlay
from server import DECLINE, Fail

SMALL = {"arms": ["A", "E"], "tracks": ["main"], "replicates": 1}  # 18 calls


def one_reply_every(seconds, refusal):
    mutex, free_at = threading.Lock(), [0.0]

    def script(call):
        with mutex:
            if time.monotonic() < free_at[0]:
                return refusal
            free_at[0] = time.monotonic() + seconds
            return DECLINE

    return script


@pytest.mark.slow
@pytest.mark.parametrize(
    ("provider", "refusal"),
    [("anthropic", Fail(429)), ("openai", Fail(429)), ("openai", {"error": {"code": 429, "message": "Slow down"}})],
)
def test_every_call_gets_its_reply_under_a_rate_limit_with_no_retry_to_spend(server, provider, refusal):
    server.script = one_reply_every(0.03, refusal)
    config = overlay(server, folder=DEFAULT, provider=provider, retries=0, max_wait=30, **SMALL)
    assert len(gather(config)) == 70 and len(server.calls) < 3 * 70


@pytest.mark.slow
def test_refusals_are_waited_out_for_as_long_as_an_earlier_call_may_be_answered(server):
    busy = threading.Lock()

    def script(call):
        if not busy.acquire(blocking=False):
            return Fail(429)
        time.sleep(1.5 if call.number == 1 else 0)  # three times what a silent server is given
        busy.release()
        return DECLINE

    server.script = script
    assert len(gather(overlay(server, retries=0, **SMALL))) == 18


@pytest.mark.slow
def test_a_server_that_only_ever_says_429_is_given_up(server):
    server.script = lambda call: Fail(429)
    with pytest.raises(UserError, match=r"no call got a reply.*quota may be spent"):
        gather(overlay(server, provider="openai", retries=0))
    assert len(server.calls) < 100  # of 162


@pytest.mark.slow
def test_a_quota_that_runs_out_ends_the_collection_and_the_next_goes_on(server):
    server.script = lambda call: DECLINE if call.number <= 5 else Fail(429)
    assert len(gather(config := overlay(server, retries=0, **SMALL))) == 5
    server.script = lambda call: DECLINE
    assert len(gather(config)) == 18


def test_a_request_that_is_over_the_whole_limit_holds_no_other_back(server):
    server.script = lambda call: Fail(429, "Request too large for a model") if "August" in call.prompt else DECLINE
    assert len(gather(overlay(server, provider="openai", **SMALL))) == 16 and len(server.calls) == 18
