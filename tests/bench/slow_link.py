"""A far-away API server: a relay that delays both ways, and gives all its connections one narrow way back."""
import contextlib
import json
import queue
import socket
import subprocess
import threading
import time
from urllib.parse import urlsplit

BYTES_PER_SECOND, ROUND_TRIP, CHUNK = 2e6, 0.2, 1 << 14


def in_background(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


class SlowLink:
    """`kubeconfig` leads through it to the server of $KUBECONFIG. `downloaded` counts the bytes."""

    def __init__(self, folder):
        config = json.loads(subprocess.check_output(["kubectl", "config", "view", "--raw", "-o", "json"]))
        cluster = config["clusters"][0]["cluster"]
        self._server, self._listener = urlsplit(cluster["server"]), socket.create_server(("127.0.0.1", 0))
        self._lock, self._busy_until, self.downloaded = threading.Lock(), 0, 0
        cluster["server"] = f"https://127.0.0.1:{self._listener.getsockname()[1]}"
        self.kubeconfig = folder / "slow-kubeconfig"
        self.kubeconfig.write_text(json.dumps(config))
        in_background(self._accept)

    def _accept(self):
        while True:
            in_background(self._relay, self._listener.accept()[0])

    def _relay(self, client):
        time.sleep(ROUND_TRIP)  # TCP's handshake
        with client, socket.create_connection((self._server.hostname, self._server.port)) as server:
            upload = in_background(self._carry, client, server, lambda _: None)
            self._carry(server, client, self._take_turn)
            upload.join()

    def _take_turn(self, size):
        with self._lock:
            self.downloaded += size
            # A sleep that ends late must not narrow the link.
            self._busy_until = max(self._busy_until, time.monotonic() - 0.01) + size / BYTES_PER_SECOND
            wait = self._busy_until - time.monotonic()
        time.sleep(max(0, wait))

    def _carry(self, source, target, pace):
        under_way = queue.SimpleQueue()
        delivery = in_background(self._deliver, under_way, target)
        with contextlib.suppress(OSError):
            while data := source.recv(CHUNK):
                pace(len(data))
                under_way.put((time.monotonic() + ROUND_TRIP / 2, data))
        under_way.put(None)
        delivery.join()

    @staticmethod
    def _deliver(under_way, target):
        with contextlib.suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for due, data in iter(under_way.get, None):
                time.sleep(max(0, due - time.monotonic()))
                target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)
