"""A web server on loopback that notes its requests and answers as a test tells it to."""

import contextlib
import dataclasses
import email.message
import http.server
import json
import ssl
import subprocess
import threading


@dataclasses.dataclass
class Request:
    method: str
    path: str
    headers: email.message.Message
    body: str
    handler: "Handler"

    def reply(self, body="", status=200, **headers):
        """Text as it is; anything else as JSON."""
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.start(status, **{"Content-Length": len(data)} | headers)
        if self.method != "HEAD":
            self.send(data)

    def start(self, status=200, **headers):
        self.handler.send_response(status)
        for name, value in headers.items():
            self.handler.send_header(name, str(value))
        self.handler.end_headers()

    def send(self, data):
        self.handler.wfile.write(data)

    def hang_up(self):
        self.handler.close_connection = True


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        request = Request(self.command, self.path, self.headers, body, self)
        self.server.requests.append(request)
        with contextlib.suppress(ConnectionError):
            self.server.routes.get(self.path, lambda request: request.reply("ok"))(request)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def log_message(self, *arguments):
        pass


class Site(http.server.ThreadingHTTPServer):
    """`routes` has functions of a Request by path. Any other path answers "ok"."""

    request_queue_size = 128

    def __init__(self, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.routes = [], {}
        self.closing = threading.Event()
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def to(self, path):
        return [request for request in self.requests if request.path == path]


def make_certificate(path, address="127.0.0.1"):
    """Writes a self-signed certificate and its key to one file."""
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:prime256v1", "-nodes", "-subj", "/CN=test", "-addext",
                    f"subjectAltName=IP:{address}", "-keyout", path, "-out", path],
                   check=True, capture_output=True)
    return path
