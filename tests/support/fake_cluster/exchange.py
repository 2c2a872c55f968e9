"""One HTTP request, and the ways to answer it well or badly."""
import contextlib
import gzip
import http.server
import select
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from ..port_forward import sever
from . import wire

# The real server compresses only bodies above this size.
GZIP_BYTES = 128 * 1024


@dataclass
class Request:
    method: str
    target: str
    headers: object
    body: bytes

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    def __str__(self):
        """What patterns are matched against, such as "GET /api/v1/pods?watch=true"."""
        return f"{self.method} {unquote(self.target)}"


class Exchange(http.server.BaseHTTPRequestHandler):
    """Reads requests from a connection and hands each to its server's answer(exchange)."""
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(OSError):  # a client may leave at any moment
            super().handle()

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.asked = Request(self.command, self.path, self.headers, body)
        self.cut_short = False
        try:
            self.server.answer(self)
        except wire.Refusal as refusal:
            self.reply(refusal.args[0], wire.status(*refusal.args))

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def start(self, code, headers):
        self.send_response(code)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def reply(self, code, body, headers=None):
        """body is a JSON document, text or bytes."""
        headers = dict(headers or {})
        if isinstance(body, str):
            headers.setdefault("Content-Type", "text/html" if body.startswith("<") else "text/plain")
            body = body.encode(errors="surrogateescape")
        elif not isinstance(body, bytes):
            body = wire.encode(body)
        if len(body) > GZIP_BYTES and "gzip" in self.headers.get("Accept-Encoding", "") and \
                "Content-Encoding" not in headers:
            body, headers["Content-Encoding"] = gzip.compress(body, 1), "gzip"
        self.start(code, {"Content-Length": len(body), **headers})
        self.write(body)

    def write(self, data):
        self.wfile.write(data[:len(data) // 2] if self.cut_short else data)
        if self.cut_short:
            self.cut()

    def stream(self, chunks, headers=None):
        self.start(200, {"Transfer-Encoding": "chunked", **(headers or {})})
        for chunk in chunks:
            if chunk:
                self.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def cut(self):
        sever(self.connection)
        raise ConnectionAbortedError

    def client_left(self, seconds):
        """Wait that long, or less if the client goes away or the server stops."""
        poller = select.poll()
        poller.register(self.connection, select.POLLRDHUP)
        return bool(poller.poll(seconds * 1000))
