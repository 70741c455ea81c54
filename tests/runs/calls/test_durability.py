"""No stored reply is lost or bought again, whatever ends a collection."""

import json
import multiprocessing
import random
import resource
import signal
import threading
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmbench.errors import UserError
from cmbench.runs import journal
from cmbench.runs.instrument import Cell
from harness import collector, gather, laid_out, lines, overlay
from server import DECLINE

RESPONSES = Path("resources/runs/trial/responses.jsonl")


@pytest.mark.slow
def test_twenty_kills_lose_nothing_and_repeat_only_calls_in_flight(server):
    # With one replicate each request is unique, so the server can tell which one it is asked again.
    config, rng, concurrency = overlay(server, replicates=1, concurrency=3), random.Random(20), 3
    instrument, kept = laid_out(config).instrument, b""
    forks = multiprocessing.get_context("forkserver")  # so that the SDK is imported once, and not twenty times
    forks.set_forkserver_preload(
        ["anthropic", "pytest", "cmbench.pipeline.kinds", "cmbench.collab.analysis.table_files"]
    )
    for _ in range(20):
        server.calls.clear()
        target, delay, reached = rng.randint(1, 4), rng.uniform(0, 0.004), threading.Event()

        def script(call, target=target, delay=delay, reached=reached):
            if call.number == target:
                threading.Timer(delay, reached.set).start()
            if call.number > target:
                threading.Event().wait(0.05)
            return DECLINE

        server.script, stored = script, [instrument.request(Cell.of(row)) for _, row in journal.read(RESPONSES)]
        (process := forks.Process(target=gather, args=[config])).start()
        assert reached.wait(60)
        process.kill()
        process.join()
        assert process.exitcode == -signal.SIGKILL and RESPONSES.read_bytes().startswith(kept)
        assert not {(r.context, r.prompt) for r in stored} & {(call.context, call.prompt) for call in server.calls}
        assert len(server.calls) - (len(list(journal.read(RESPONSES))) - len(stored)) <= concurrency
        kept = RESPONSES.read_bytes().rpartition(b"\n")[0]
    server.script = lambda call: DECLINE
    assert kept and len(gather(config)) == 81 and RESPONSES.read_bytes().startswith(kept)


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_waits_for_the_calls_in_flight(server, number):
    def script(call):
        if call.number == 10:
            process.send_signal(number)
        threading.Event().wait(0.1 if call.number >= 10 else 0)
        return f"reply {call.number}"

    server.script = script
    process = collector(config := overlay(server, concurrency=4))
    printed = process.communicate()[1]
    assert process.returncode and "Interrupted" in printed and "Traceback" not in printed
    assert len(lines(RESPONSES)) == len(server.calls) < 162
    server.script = lambda call: f"reply {call.number}"
    assert len({reply["reply"] for reply in gather(config)}) == len(server.calls) == 162, "replicates must not collapse"


@pytest.mark.slow
def test_a_full_disk_stops_the_run_and_keeps_what_was_stored(server):
    config = overlay(server, concurrency=1)
    process = collector(config, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)))
    printed = process.communicate()[1]
    assert process.returncode and "responses.jsonl: cannot be written" in printed and "Traceback" not in printed
    kept = RESPONSES.read_bytes()
    lost = len(server.calls) - len(lines(RESPONSES))
    assert lost in (0, 1)  # the last reply may have lacked only its newline
    assert len(gather(config)) == len(server.calls) - lost == 162 and RESPONSES.read_bytes().startswith(kept)


@pytest.mark.parametrize(("cut", "asked_again"), [(1, 0), (40, 1)])
def test_a_half_written_last_line_costs_only_that_call(server, cut, asked_again):
    gather(config := overlay(server, arms=["A"], tracks=["main"]))
    whole = RESPONSES.read_bytes()
    RESPONSES.write_bytes(whole[:-cut])
    assert len(gather(config)) == len(server.calls) - asked_again == 18
    assert RESPONSES.read_bytes().splitlines()[:17] == whole.splitlines()[:17]


@given(st.lists(st.text(), min_size=1, max_size=4), st.integers(0, 200))
def test_a_journal_cut_at_any_byte_keeps_every_whole_entry(tmp_path_factory, texts, cut):
    path, written = tmp_path_factory.mktemp("journal") / "file", [json.dumps({"reply": text}) for text in texts]
    path.write_text("\n".join(written)[:cut])
    whole = [text for n, text in enumerate(texts, start=1) if len("\n".join(written[:n])) <= cut]
    journal.Journal(path).append({"reply": "next"})
    assert [entry["reply"] for _, entry in journal.read(path)] == [*whole, "next"]


@pytest.mark.slow
def test_a_second_collector_is_refused_and_a_dead_one_leaves_no_lock(server):
    asked, released = threading.Event(), threading.Event()
    server.script = lambda call: (asked.set(), released.wait(60), DECLINE)[-1]
    process = collector(config := overlay(server, arms=["A"], tracks=["main"]))
    assert asked.wait(60)
    with pytest.raises(UserError, match="another process is collecting"):
        gather(config)
    assert len(server.calls) == 1
    process.kill()
    process.communicate()
    released.set()
    assert len(gather(config)) == 18
