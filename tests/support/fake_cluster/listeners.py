"""What can listen on a fake pod's port. Each is reached by reply() through pods/proxy, or by dial()."""
import socket
import threading

from .. import port_forward
from .exchange import Exchange


class TunnelledExchange(Exchange):
    disable_nagle_algorithm = False  # it runs on a socket pair


class Metrics:
    """text is text, bytes, or a function that returns either at each scrape. paths records what was asked."""

    def __init__(self, text):
        self.text, self.paths = text, []

    def reply(self, exchange, path):
        self.paths.append(path)
        if path == "/metrics":
            text = self.text() if callable(self.text) else self.text
            exchange.reply(200, text, {"Content-Type": "text/plain; version=0.0.4; charset=utf-8"})
        else:
            exchange.reply(404, "404 page not found\n")

    def answer(self, exchange):
        self.reply(exchange, exchange.asked.path)

    def dial(self):
        near, far = socket.socketpair()

        def serve():
            with far:
                TunnelledExchange(far, None, self)

        threading.Thread(target=serve, daemon=True).start()
        return near


class Relay:
    """Leads to a loopback server that the test has started."""

    def __init__(self, port):
        self.port = port

    def reply(self, exchange, path):
        raise ConnectionRefusedError("this port does not speak HTTP")

    def dial(self):
        return port_forward.connect("127.0.0.1", self.port)
