"""A proxy before the tests' own PostgreSQL server, which fails on request."""

import contextlib
import re
import select
import socket
import threading


class Proxy:
    def __init__(self, server_port):
        self.server_port = server_port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.cut = None
        self.era = 0
        self.is_silent = self.is_closed = False
        threading.Thread(target=self.accept, daemon=True).start()

    def cut_commit(self, marker, when):
        """Hangs up "before" or "after" the commit of the next transaction that sends `marker`."""
        self.cut = (marker, when)

    def go_silent(self):
        """Connections that exist, or are made until `speak`, stay open and never answer again."""
        self.is_silent = True
        self.era += 1

    def speak(self):
        self.era += 1
        self.is_silent = False

    def close(self):
        self.is_closed = True
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                threading.Thread(target=self.relay, args=(client,), daemon=True).start()

    def relay(self, client):
        with client, contextlib.suppress(OSError):
            with socket.create_connection(("127.0.0.1", self.server_port)) as server:
                self.pass_on(client, server)

    def pass_on(self, client, server):
        era = None if self.is_silent else self.era
        transaction = Transaction()
        for side in client, server:
            side.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while not self.is_closed:
            sides = [client, server] if era == self.era else []
            for side in select.select(sides, [], [], 0.1)[0]:
                data = side.recv(1 << 20)
                if not data or self.takes_cut(transaction, data, side is client):
                    return
                (server if side is client else client).sendall(data)

    def takes_cut(self, transaction, data, from_client):
        when = transaction.follow(data, from_client)
        if not when or not self.cut or self.cut[1] != when or self.cut[0] not in transaction.sent:
            return False
        self.cut = None
        return True


class Transaction:
    """Follows the protocol just enough to see a commit go by."""

    def __init__(self):
        self.sent = b""
        self.is_over = False
        self.commit_name = None

    def follow(self, data, from_client):
        if not from_client:
            self.is_over = b"COMMIT\0" in data
            return "after" if self.is_over else None
        self.sent = data if self.is_over else self.sent + data
        if prepared := re.search(rb"(s\d+\0)COMMIT\0", data):
            self.commit_name = prepared[1]
        return "before" if self.commit_name and b"\0" + self.commit_name in data else None
