"""A server on loopback that passes requests on to the real cluster, and can pose as Elasticsearch or misbehave."""

import json
import re
import threading
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPSConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from crosslex.stores.cluster.address import Address

COMPATIBLE = re.compile(r"application/vnd\.elasticsearch\+(json|x-ndjson); ?compatible-with=8")


@dataclass
class Request:
    method: str
    path: str
    body: bytes
    headers: dict


def ask(server, method, path, body=None, media="application/json"):
    """One request to the real cluster, past all of crosslex's clients. Returns the status and the reply."""
    address = Address.parse(f"{server}/any")
    tls, headers = address.tls(), {**address.authorization(), "content-type": media}
    kind, options = (HTTPSConnection, {"context": tls}) if tls else (HTTPConnection, {})
    with closing(kind(address.host, address.port, timeout=120, **options)) as connection:
        content = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method, address.prefix + path, content, headers)
        reply = connection.getresponse()
        return reply.status, json.load(reply)


class Forwarder(ThreadingHTTPServer):
    """`meddle(request)` may answer in the cluster's place with a status and a reply, or hang up with "drop"."""

    def __init__(self, target, elasticsearch=None, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.target, self.elasticsearch, self.meddle = target, elasticsearch, lambda request: None
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients are killed, and refuse certificates, on purpose."""

    def forward(self, request):
        media = COMPATIBLE.sub(r"application/\1", request.headers.get("content-type", "application/json"))
        return ask(self.target, request.method, request.path, request.body or None, media)

    def answer(self, request):
        if answer := self.meddle(request):
            return answer
        if self.elasticsearch and request.path == "/":
            return 200, {"version": {"number": self.elasticsearch, "build_flavor": "default"}}
        if self.elasticsearch and not COMPATIBLE.fullmatch(request.headers.get("accept", "")):
            return 406, {"error": {"type": "not_the_official_client"}}
        return self.forward(request)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        answer = self.server.answer(Request(self.command, self.path, body, headers))
        if answer == "drop":
            self.close_connection = True
            return
        content = json.dumps(answer[1]).encode()
        self.send_response(answer[0])
        if self.server.elasticsearch:
            self.send_header("X-Elastic-Product", "Elasticsearch")
            self.send_header("Content-Type", "application/vnd.elasticsearch+json;compatible-with=8")
        else:
            self.send_header("Content-Type", "application/json; charset=UTF-8")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = respond

    def log_message(self, *_):
        pass
