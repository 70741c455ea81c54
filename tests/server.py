"""A scripted loopback server that speaks Anthropic's and OpenAI's protocols. No model is behind it."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DECLINE = '{"answer": null, "declined": true, "release": [], "closes": null}'


@dataclass
class Call:
    number: int
    body: dict
    context: str
    prompt: str
    headers: dict


@dataclass
class Say:
    """`usage` is in the protocol's own words, and by default counts the request. `message` adds to the reply's."""

    text: str = DECLINE
    stop_reason: str = "end_turn"
    usage: dict | None = None
    calls: list = field(default_factory=list)
    message: dict = field(default_factory=dict)


@dataclass
class Drip:
    """An answer that never ends, and never pauses for long."""


@dataclass
class Fail:
    """Status 0 drops the connection."""

    status: int
    message: str = "scripted fault"
    headers: dict = field(default_factory=dict)


class ScriptedServer(ThreadingHTTPServer):
    """`script` turns each call into a text, a `Say` or a `Fail`. `on_batch` may fail a batch after creating it."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls, self.batches, self.mutex = [], {}, threading.Lock()
        self.headers = []  # of every request, as text
        self.script, self.on_batch, self.on_poll = (lambda call: DECLINE), (lambda: None), (lambda: None)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, body, headers=None):
        content = body["messages"][-1]["content"]
        if isinstance(content, str):
            context, start, rest = content.partition("\nThe text above is")
            content = [{"text": context}, {"text": start[1:] + rest}]
        with self.mutex:
            prompt = content[-1].get("text", content[-1].get("content"))
            self.calls.append(call := Call(len(self.calls) + 1, body, content[0].get("text"), prompt, headers))
        outcome = self.script(call)
        return Say(outcome) if isinstance(outcome, str) else outcome

    def batch(self, name):
        created, results = self.batches[name]
        counts = {"processing": 0, "succeeded": len(results), "errored": 0, "canceled": 0, "expired": 0}
        return {"id": name, "type": "message_batch", "processing_status": "ended", "request_counts": counts} | {
            "created_at": created,
            "results_url": f"{self.url}/v1/messages/batches/{name}/results",
        }


def tokens(body):
    return len(json.dumps([body.get("system"), body["messages"]])) // 4


def _message(body, said):
    content = [{"type": "text", "text": said.text}]
    content += [{"type": "tool_use", "id": f"t{n}", "name": c[0], "input": c[1]} for n, c in enumerate(said.calls)]
    return {"id": "msg", "type": "message", "role": "assistant", "model": body["model"], "content": content} | {
        "stop_reason": said.stop_reason,
        "usage": said.usage or {"input_tokens": tokens(body), "output_tokens": 10},
        **said.message,
    }


def _completion(body, said):
    ended = {"end_turn": "stop", "max_tokens": "length"}.get(said.stop_reason, said.stop_reason)
    choice = {"index": 0, "finish_reason": ended, "message": {"role": "assistant", "content": said.text}}
    functions = [{"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)} for name, a in said.calls]
    choice["message"]["tool_calls"] = [
        {"id": f"t{n}", "type": "function", "function": f} for n, f in enumerate(functions)
    ]
    choice["message"] |= said.message
    cached = {"cached_tokens": min(60, tokens(body))}
    counted = {"prompt_tokens": tokens(body), "completion_tokens": 10, "prompt_tokens_details": cached}
    usage = said.usage or counted | {"total_tokens": counted["prompt_tokens"] + 10}
    return {"id": "chat", "object": "chat.completion", "model": body["model"], "choices": [choice], "usage": usage}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError, json.JSONDecodeError):  # the client was killed
            super().handle()

    def parse_request(self):
        parsed = super().parse_request()
        self.server.headers.append(str(getattr(self, "headers", "")))
        return parsed

    def send(self, outcome):
        status, headers = 200, {}
        if isinstance(outcome, Fail):
            status, headers = outcome.status, outcome.headers
            outcome = {"type": "error", "error": {"type": "scripted", "message": outcome.message}}
        if status:
            data = (outcome if isinstance(outcome, str) else json.dumps(outcome)).encode()
            self.send_response(status)
            for name, value in {"content-type": "application/json", "content-length": len(data), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self.path.endswith("/batches"):
            name, results = f"msgbatch_{len(self.server.batches)}", []
            for request in reversed(body["requests"]):
                said = self.server.answer(request["params"])
                failed = isinstance(said, Fail)
                result = (
                    {"type": "expired"}
                    if failed
                    else {"type": "succeeded", "message": _message(request["params"], said)}
                )
                results.append({"custom_id": request["custom_id"], "result": result})
            self.server.batches[name] = (datetime.now(UTC).isoformat(), results)
            self.send(self.server.on_batch() or self.server.batch(name))
        elif isinstance(said := self.server.answer(body, self.headers), Say):
            self.send((_message if self.path.endswith("/messages") else _completion)(body, said))
        elif isinstance(said, Drip):
            self.wfile.write(b"HTTP/1.0 200 OK\r\ncontent-type: application/json\r\n\r\n")
            for _ in range(600):
                self.wfile.write(b" ")
                time.sleep(0.05)
        else:
            self.send(said)

    def do_GET(self):
        name, _, part = self.path.partition("?")[0].removeprefix("/v1/messages/batches").strip("/").partition("/")
        if not name:
            self.send({"data": [self.server.batch(name) for name in reversed(self.server.batches)], "has_more": False})
        elif part == "results":
            self.send("".join(json.dumps(result) + "\n" for result in self.server.batches[name][1]))
        else:
            self.send(self.server.on_poll() or self.server.batch(name))
