"""A scripted MCP memory server. It returns bare texts, and hides any failure of the model that it rewords with."""

import json
import os
import re
import urllib.request
from contextlib import suppress

from mcp.server import MCPServer

server, kept = MCPServer("scripted", version="1"), []


@server.tool()
def keep(text: str, reword: bool) -> None:
    if reword:
        body = json.dumps({"model": "any", "messages": [{"role": "user", "content": text}]}).encode()
        with suppress(OSError), urllib.request.urlopen(f"{os.environ['MODEL']}/chat/completions", body) as reply:
            text = json.load(reply)["choices"][0]["message"]["content"]
    kept.append(text)


@server.tool()
def find(query: str, most: int) -> list[str]:
    asked = set(re.findall(r"\w+", query))
    return sorted(kept, key=lambda text: -len(asked & set(re.findall(r"\w+", text))))[:most]


server.run()
