"""A service with its API on a port of its own, and a client of it."""

import collections
import http.client
import json
import re
import socket

from harness import PATIENCE_S

Answer = collections.namedtuple("Answer", "status headers body")


class Api:
    def __init__(self, duly, *arguments, **options):
        self.duly = duly
        self.tokens = {}
        self.service = duly.serve(*arguments, listen="127.0.0.1:0", **options)
        self.url, port = re.search(r"Listening on (\S+:(\d+))", self.service.log).groups()
        self.port = int(port)

    def token(self, role):
        if role not in self.tokens:
            self.tokens[role] = self.duly("token", "create", role, "--role", role).stdout.strip()
        return self.tokens[role]

    def environment(self, role="admin"):
        """For commands that go through the API, and have no store to fall back on."""
        return {"DULY_SERVER": self.url, "DULY_TOKEN": self.token(role),
                "DULY_STORE": "/dev/null/none"}

    def open(self, method, path, body=None, role="admin", headers=None):
        """A path that starts with // is outside /api/v1. A body that is not bytes is JSON."""
        sent = {"Authorization": f"Bearer {self.token(role)}"} if role else {}
        if body is not None:
            sent["Content-Type"] = "application/json"
            body = body if isinstance(body, bytes) else json.dumps(body)
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        connection.request(method, path[1:] if path.startswith("//") else "/api/v1" + path, body,
                           sent | {"Connection": "close"} | (headers or {}))
        return connection.getresponse()

    def __call__(self, method, path, body=None, status=200, **options):
        with self.open(method, path, body, **options) as response:
            text = response.read().decode()
        assert status in (None, response.status), f"{method} {path}: {response.status} {text}"
        is_json = text and "json" in response.headers["Content-Type"]
        return Answer(response.status, response.headers, json.loads(text) if is_json else text)

    def connect(self, first_bytes=b""):
        connection = socket.create_connection(("127.0.0.1", self.port), PATIENCE_S)
        connection.sendall(first_bytes)
        return connection

    def raw(self, text):
        """All that the server says before it closes the connection."""
        with self.connect(text.encode()) as connection, connection.makefile() as answer:
            return answer.read()


def events(response):
    """The names and data of server-sent events."""
    for line in response:
        key, _, value = line.decode().rstrip("\n").partition(": ")
        if key == "event":
            name = value
        elif key == "data":
            yield name, json.loads(value)
