"""A scripted stand-in for llama.cpp's server, which takes too long to build for the tests. No model is behind it.

It loads for a moment, then passes each call on to the scripted server at SCRIPTED_URL.
"""

import json
import os
import sys
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

flags, loading = dict(zip(sys.argv[1:], sys.argv[2:], strict=False)), iter([True, True])
if b"broken" in Path(flags["-m"]).read_bytes():
    sys.exit("error loading model: unknown architecture")
with Path(os.environ["SCRIPTED_STARTS"]).open("a") as starts:
    print(json.dumps({"pid": os.getpid(), "flags": flags}), file=starts)
if (layers := os.environ.get("SCRIPTED_GPU_LAYERS")) and int(os.environ.get("LLAMA_ARG_LOG_VERBOSITY", 3)) > 3:
    print("I llama_prepare: using device CUDA0 (Scripted(R) GPU) (0000:01:00.0) - 23000 MiB free", file=sys.stderr)
    print(f"I load_tensors: offloaded {layers}/37 layers to GPU", file=sys.stderr)


class Handler(BaseHTTPRequestHandler):
    def send(self, status, content):
        self.send_response(status if self.headers["authorization"] == f"Bearer {os.environ['LLAMA_API_KEY']}" else 401)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(content)

    def do_GET(self):
        said = {"build_info": os.environ.get("SCRIPTED_BUILD", "scripted-1"), "model_ftype": "Q8_0"}
        self.send(503 if next(loading, False) else 200, json.dumps(said).encode())

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.send(200, urllib.request.urlopen(os.environ["SCRIPTED_URL"] + self.path, body).read())


HTTPServer((flags["--host"], int(flags["--port"])), Handler).serve_forever()
