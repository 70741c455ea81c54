"""A scripted loopback server in Anthropic's protocol. It replays the published run's replies, with no model."""

import json
import threading
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, cycle
from typing import Any

from cmbench.bundle import ROOT
from cmbench.runs.folder import open_run


class Replay(ThreadingHTTPServer):
    """The scripted server. `times` has when each request came and its reply left."""

    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.latency, self.times = f"http://127.0.0.1:{self.server_port}", 0.0, list[float]()
        run, replies = open_run(ROOT / "resources" / "runs" / "smollm2-1.7b"), defaultdict(list)
        for cell, response in run.responses().items():
            request = run.instrument.request(cell)
            replies[request.context, request.prompt].append(response["reply"])
        self._replies = {request: cycle(texts) for request, texts in replies.items()}
        self._count = count()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reply(self, context: str, prompt: str) -> str:
        """The next stored reply to a request, with white space of its own, so that no scorer's cache can help."""
        text, mark = next(self._replies[context, prompt]), f"{next(self._count):b}".replace("0", " ").replace("1", "\t")
        try:
            return json.dumps({key: v + mark if isinstance(v, str) else v for key, v in json.loads(text).items()})
        except ValueError:
            return text


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Replay

    def log_message(self, *_: Any) -> None:
        pass

    def do_POST(self) -> None:
        self.server.times.append(came := time.monotonic())
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        text = self.server.reply(*(block["text"] for block in body["messages"][0]["content"]))
        message = {"id": "scripted", "type": "message", "role": "assistant", "model": body["model"]}
        message |= {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}
        content = json.dumps(
            message | {"usage": {"input_tokens": len(json.dumps(body)) // 4, "output_tokens": 60}}
        ).encode()
        time.sleep(max(0, came + self.server.latency - time.monotonic()))
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)
        self.server.times.append(time.monotonic())
