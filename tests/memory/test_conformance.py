"""What every memory backend must do. `pytest -m products` runs the same on the heavy products."""

import json
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from datetime import date

import psutil
import pytest

from cmbench.memory.adapters._records import Records
from cmbench.memory.interface import BackendDown, Memo, Scope, proven_store
from cmbench.memory.product import running
from cmbench.rotation.arms import BACKENDS
from harness import embedder
from products import DIRECT_ONLY, HEAVY, configured

PRODUCTS = ["mcp-memory", "supermemory", *HEAVY, *DIRECT_ONLY]
MEMOS = [
    Memo(
        "old", "The oven limit is 200 degrees", date(2025, 1, 1), ("oven",), "Night shift", valid_to=date(2025, 6, 30)
    ),
    Memo("new", "The oven limit is 220 degrees", date(2025, 7, 1), ("oven",), "Night shift"),
    Memo("secret", "The oven limit is under review", date(2025, 1, 1), ("oven",), readers=("Board", "Équipe 2")),
    Memo("flour", "Rye flour comes from the mill at Åby", date(2025, 1, 1)),
    Memo("van", 'The delivery van {k} is "blue" <b>', date(2025, 1, 1)),
    Memo("till", "Cash tills are counted every evening", date(2025, 1, 1)),
]
TODAY = date(2025, 8, 1)
QUERIES = {"Rye flour": "flour", "delivery van {k}": "van", "Cash tills": "till"}


def ids(hits):
    return [hit.id for hit in hits]


def family(product):
    supervisor = psutil.Process(product.worker.supervisor.pid)
    return [supervisor, *supervisor.children(recursive=True)]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bm25", "dense", *PRODUCTS])
def test_what_is_stored_is_found_by_three_agents_at_once_and_by_no_later_trial(declare, name):
    with ExitStack() as stack:
        if name == "dense":
            embedder()
        open_store = BACKENDS.get(name) or stack.enter_context(running(configured(declare(name)), TODAY)).open
        store, together = stack.enter_context(closing(proven_store(open_store, MEMOS))), threading.Barrier(3)
        assert store.search("Rye flour", 1)[0].text.split(" (context: ")[0] == MEMOS[3].text  # Hindsight adds fields
        oven = (
            {"new", "secret"} if name == "vercy-graphiti" else {"old", "new", "secret"}
        )  # it always answers for a day
        assert set(ids(store.search("oven limit", len(oven)))) == oven
        assert len(store.search("oven limit", 2)) == 2
        for odd in ("", "?!", 'what "is" (oven) -- @x | a:b * \\ {}'):
            assert len(store.search(odd, 2)) <= 2

        def agent(query):
            together.wait()
            return {name for _ in range(3) for name in ids(store.search(query, 1))}

        with ThreadPoolExecutor(3) as agents:
            assert list(agents.map(agent, QUERIES)) == [{name} for name in QUERIES.values()]

        later = stack.enter_context(closing(open_store()))
        assert later.search("Rye flour", 5) == []
        later.add(MEMOS[-1:])
        assert ids(later.search("Cash tills", 5)) == ["till"] and "flour" not in ids(later.search("Rye flour", 5))


@pytest.mark.slow
@pytest.mark.parametrize("name", PRODUCTS)
def test_a_product_applies_just_the_filters_that_it_claims_and_listens_on_loopback_alone(declare, name):
    with running(configured(declare(name)), TODAY) as product, closing(product.proven(MEMOS)) as store:
        by_day, by_reader = (kind in product.about["filters"] for kind in ("day", "reader"))
        for day, reader, hidden in [
            (date(2025, 6, 30), "Shop", {"new": by_day, "secret": by_reader}),
            (date(2025, 7, 1), "Équipe 2", {"old": by_day}),
        ]:
            found = set(ids(store.search("oven limit", 6, Scope(day, reader)))) & {"old", "new", "secret"}
            assert found == {memo for memo in ("old", "new", "secret") if not hidden.get(memo)}
        addresses = set()
        for process in family(product):
            with suppress(psutil.Error):
                addresses |= {end.ip for link in process.net_connections() for end in (link.laddr, link.raddr) if end}
        assert addresses <= {"127.0.0.1"} and product.about["version"] and product.about["ingest"] == "direct"


def version(name, month, writer="Bakery", supersedes="", **more):
    """One of several records on the oven's limit, which the bakery owns."""
    record = {"concept": "oven", "subject": "limit", "owner": "Bakery", "supersedes": supersedes}
    return Memo(name, f"The oven limit is {name}", date(2025, month, 1), ("oven",), writer, record=record, **more)


def test_an_adapter_ends_only_the_writers_own_stored_record_and_only_while_the_correction_stands():
    records, low = Records(), version("low", 1)
    records.add(version("early", 3, supersedes="low"))
    assert records.add(low) == [low] and records.add(version("brief", 1, valid_to=date(2025, 1, 31)))
    for writer, old in [("Shop", "low"), ("Bakery", "brief"), ("Bakery", "unseen")]:
        assert records.add(claim := version("claim", 3, writer, old)) == [claim]
    for name, month in [("high", 3), ("higher", 5)]:
        assert records.add(version(name, month, supersedes="low"))[1].valid_to == date(2025, 2, 28)
    assert records.forget("high")[0].valid_to == date(2025, 4, 30)
    assert records.forget("higher") == [low] and records.forget("early") == []


@pytest.mark.parametrize("name", [*HEAVY, *DIRECT_ONLY])
def test_a_product_is_told_of_corrections_releases_and_deletions(declare, name):
    config = configured(declare(name, **({"hindsight": {"invalidate": True}} if name == "hindsight" else {})))
    first, second = version("low", 1), version("high", 3, supersedes="low", governance='{"release_to":"all teams"}')
    with running(config, TODAY) as product, closing(product.open()) as store:

        def seen(reader, day=TODAY):
            return set(ids(store.search("oven limit", 5, Scope(day, reader))))

        store.add([first])
        store.add([second])
        store.add([second])
        assert seen("Shop") == {"high"}
        assert "day" not in product.about["filters"] or seen("Shop", date(2025, 2, 28)) == {"low"}
        assert store.release("high", ["Board", "Équipe 2"]) and (seen("Shop"), seen("Équipe 2")) == (set(), {"high"})
        assert '"release_to":"Board, Équipe 2"' in store.search("oven limit", 1, Scope(TODAY, "Board"))[0].governance
        assert store.release("high", []) and seen("Shop") == {"high"}
        assert store.forget("high") == (name != "vercy-graphiti") == (seen("Shop") == {"low"})
        if store.forget("low"):  # Graphiti deletes the entities with their last record
            store.add([replace(first, id="again")])
            assert seen("Shop") == {"again"}
        assert "transfer" in config.type.untried or store.transfer("oven", "Shop", "", TODAY) == ("vercy" in name)
        assert product.about["settings"]["adapter adds"]


@pytest.mark.slow
@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
@pytest.mark.parametrize("name", PRODUCTS)
def test_a_crashed_or_hung_product_is_down_and_leaves_no_process(declare, name, fault):
    with running(configured(declare(name)), TODAY) as product:
        store = product.proven(MEMOS[-1:])
        processes, product.worker.timeout = family(product), 1
        servers = [process for process in processes[1:] if "cmbench.memory.adapters" not in process.cmdline()]
        for process in servers or processes[1:]:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(fault)
        with pytest.raises(BackendDown, match="no answer in 1 seconds" if fault == signal.SIGSTOP else "."):
            store.search("oven limit", 1)
        store.close()
    assert [process for process in processes if process.is_running()] == [] and not product.worker.folder.exists()


@pytest.mark.slow
@pytest.mark.parametrize("name", PRODUCTS)
def test_a_killed_collector_leaves_no_process_of_its_products(declare, name):
    code = (
        "import json, sys\nfrom datetime import date\nfrom cmbench.config.reading import make_config\n"
        "from cmbench.memory.product import running\n"
        "config = make_config({'products': {'mine': json.loads(sys.argv[1])}})\n"
        "with running(config.product('mine'), date.today()) as product:\n"
        "    product.open(); print(flush=True); input()"
    )
    command = [sys.executable, "-c", code, json.dumps(declare(name))]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        processes = psutil.Process(process.pid).children(recursive=True)
        process.kill()

    def alive(process):
        with suppress(psutil.NoSuchProcess):  # init may be slow to reap a supervisor that has ended
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    for _ in range(600):
        if not any(map(alive, processes)):
            break
        threading.Event().wait(0.05)
    assert len(processes) >= 2 and not any(map(alive, processes))
