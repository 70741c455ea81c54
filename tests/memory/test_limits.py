"""What a user's memory may print and return. The service and the MCP server are scripted."""

import json
import threading
from contextlib import closing, suppress
from datetime import date
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from cmbench.cli.test_memory import run_test
from cmbench.errors import UserError
from cmbench.memory import limits
from cmbench.memory.interface import BackendDown, Memo
from cmbench.memory.product import running
from harness import edit, gather, installed, overlay
from products import configured

TOO_MUCH = [
    (2_000_000, r"returned 2,000,0\d\d characters, and the limit is 1,010,000"),
    (17_000_000, "more than 16 MB"),
]


def searched(settings):
    with running(configured(settings), date(2026, 1, 1)) as product, closing(product.open()) as store:
        store.add([Memo("M1", "a note", date(2026, 1, 1))])
        return store.search("a note", 10)


def a_class(search, **settings):
    Path("mine.py").write_text(f"import os, sys\nclass M:\n def add(s, r): pass\n def search(s, *_):\n  {search}\n")
    return {"adapter": "python", "class": "mine.py:M", **settings}


def test_what_a_class_prints_takes_no_disk_and_its_end_explains_a_crash(workdir):
    flood = "for _ in range(50): print('x' * 10**6)\n  "
    [hit] = searched(a_class(flood + "return [str(os.fstat(1).st_size + os.fstat(2).st_size)]"))
    assert int(hit.text) < 10**6
    with pytest.raises(BackendDown, match=r"ended in search, last saying: out of luck$"):
        searched(a_class(flood + "print('out of luck', flush=True); os._exit(1)"))


def test_a_class_may_return_the_limit_and_no_more(workdir):
    assert len(searched(a_class("return ['x' * 1_010_000]"))[0].text) == 1_010_000
    with pytest.raises(BackendDown, match=r"M\.search returned 1,010,010 characters, and the limit is 1,010,000"):
        searched(a_class("return ['x' * 101_001] * 99"))


def test_searches_that_are_each_within_the_limit_may_not_add_up_without_end(server, workdir, monkeypatch):
    monkeypatch.setattr(limits, "_STORE_CHARACTERS", 100_000)
    product = a_class("return [s.said + ' x' * 200_000] if hasattr(s, 'said') else []")
    edit(Path("mine.py"), "r): pass", "r): s.said = r['text']")
    with pytest.raises(UserError, match="characters, and the limit so far is"):
        run_test("mine.py:M", None, None, 1, 10, "records", None, [])
    with pytest.raises(UserError, match="characters, and the limit so far is"):
        gather(overlay(server, arms=["mine"], tracks=["main"]) | {"products": {"mine": product}})


@pytest.mark.parametrize(("length", "message"), TOO_MUCH)
def test_a_service_that_returns_too_much_is_refused(workdir, length, message):
    class Service(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            self.send_response(200)
            self.end_headers()
            with suppress(OSError):
                self.wfile.write(json.dumps(["x" * length] if self.path == "/search" else []).encode())

    with HTTPServer(("127.0.0.1", 0), Service) as service:
        threading.Thread(target=service.serve_forever, args=(0.01,), daemon=True).start()
        with pytest.raises(BackendDown, match=message):
            searched({"adapter": "http", "base_url": f"http://127.0.0.1:{service.server_port}"})
        service.shutdown()


def an_mcp_server(returned, **settings):
    installed("mcp")
    Path("server.py").write_text(
        "import os\nfrom mcp.server import MCPServer\nserver = MCPServer('scripted', version='1')\n"
        f"@server.tool()\ndef keep() -> None: pass\n@server.tool()\ndef find() -> list[str]: return [{returned}]\n"
        "server.run()\n"
    )
    tools = {"add": {"tool": "keep", "arguments": {}}, "search": {"tool": "find", "arguments": {}, "results": "result"}}
    return {"adapter": "mcp", "command": ["python", str(Path("server.py").absolute())], **tools, **settings}


@pytest.mark.slow
@pytest.mark.parametrize(("length", "message"), TOO_MUCH)
def test_an_mcp_server_that_returns_too_much_is_refused(workdir, length, message):
    with pytest.raises(BackendDown, match=message):
        searched(an_mcp_server(f"'x' * {length}"))


@pytest.mark.slow
def test_a_variable_reaches_the_memory_and_comes_back_in_no_part_of_a_hit(workdir, monkeypatch):
    monkeypatch.setenv("MEMORY_KEY", "a-scripted-memory-key")
    [hit] = searched(an_mcp_server("'got ' + os.environ['TOKEN']", env={"TOKEN": "${MEMORY_KEY}"}))
    assert (hit.text, hit.fields) == ("got [key]", {"text": "got [key]"})
