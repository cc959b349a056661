"""An OpenAI-compatible server on loopback that fills any JSON schema with arbitrary answers."""

import json
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


def fill(schema: dict[str, Any], draw: random.Random) -> Any:
    if "enum" in schema:
        return draw.choice(schema["enum"])
    if schema["type"] == "object":
        return {name: fill(member, draw) for name, member in schema["properties"].items()}
    return [] if schema["type"] == "array" else draw.random() < 0.5


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        with suppress(ConnectionError, json.JSONDecodeError):  # the client was killed
            body = self.rfile.read(int(self.headers["content-length"]))
            schema = json.loads(body)["response_format"]["json_schema"]["schema"]
            message = {"content": json.dumps(fill(schema, random.Random(body)))}
            reply = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]})
            self.send_response(200)
            self.send_header("content-length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply.encode())

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not logged."""


@contextmanager
def scripted_model() -> Iterator[dict[str, str]]:
    """The environment that makes this server the study's Ollama."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield {"OLLAMA_HOST": f"127.0.0.1:{server.server_port}"}
        finally:
            server.shutdown()
