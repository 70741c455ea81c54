"""What every memory backend must do. `pytest -m products` runs the same on mem0, Graphiti and Hindsight."""

import json
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from datetime import date

import psutil
import pytest

from cmbench.memory.interface import BackendDown, Memo, Scope, proven_store
from cmbench.memory.product import running
from cmbench.rotation.arms import BACKENDS
from harness import embedder
from products import HEAVY, configured

PRODUCTS = ["mcp-memory", "supermemory", *HEAVY]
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


@pytest.mark.parametrize("name", ["bm25", "dense", *PRODUCTS])
def test_what_is_stored_is_found_by_three_agents_at_once_and_by_no_later_trial(declare, name):
    with ExitStack() as stack:
        if name == "dense":
            embedder()
        open_store = BACKENDS.get(name) or stack.enter_context(running(configured(declare(name)), TODAY)).open
        store, together = stack.enter_context(closing(proven_store(open_store, MEMOS))), threading.Barrier(3)
        assert store.search("Rye flour", 1)[0].text == MEMOS[3].text
        assert set(ids(store.search("oven limit", 3))) == {"old", "new", "secret"}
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


@pytest.mark.slow
@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
@pytest.mark.parametrize("name", PRODUCTS)
def test_a_crashed_or_hung_product_is_down_and_leaves_no_process(declare, name, fault):
    with running(configured(declare(name)), TODAY) as product:
        store = product.proven(MEMOS[:1])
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
        "import json, sys\nfrom datetime import date\nfrom cmbench.config.products import ProductConfig\n"
        "from cmbench.memory.product import running\n"
        "with running(ProductConfig('mine', **json.loads(sys.argv[1])), date.today()) as product:\n"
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
