"""The fake cluster: a store of objects, served over HTTP, with the controls that a test needs."""
import re
import socket
import socketserver
import ssl
import threading
import time
import traceback

from ..certificates import LOOPBACK, Authority
from ..kubeconfig import embedded, write_kubeconfig
from ..port_forward import sever
from . import routes, wire
from .exchange import Exchange
from .faults import Faults
from .listeners import Metrics, Relay
from .store import Store, Watch

TOKEN = "fake-cluster-token"
VERBS = ("get", "list", "watch", "create", "update", "patch", "delete")


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 128

    def __init__(self, host, port, tls, answer):
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), Exchange)
        self.tls, self.answer, self.connections = tls, answer, set()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def get_request(self):
        connection, address = super().get_request()
        if self.tls:
            connection = self.tls.wrap_socket(connection, server_side=True, do_handshake_on_connect=False)
        self.connections.add(connection)
        return connection, address

    def close_request(self, connection):
        self.connections.discard(connection)
        super().close_request(connection)

    def stop(self):
        self.shutdown()
        self.server_close()
        for connection in list(self.connections):
            sever(connection)


class FakeCluster(Store):
    """Runs from the start, with its kubeconfig in folder.

    Over TLS it wants one of tokens, or a client certificate from authority. hosts are the names in its own
    certificate, and prefix is a path before the API's, as behind a gateway.
    """

    def __init__(self, folder, tls=True, namespace="argocd", name="fake", prefix="", ipv6=False,
                 hosts=LOOPBACK):
        super().__init__(namespace)
        self.folder, self.name, self.prefix = folder, name, prefix
        self.user, self.tokens = "tester", {TOKEN}
        self.faults = Faults()
        self.after_patch = lambda patched: None
        self.crashes = []
        self._log, self._denials, self._listeners = [], [], {}
        self._pod_logs, self.log_followers = {}, 0
        self.authority = self._tls = self._server = None
        if tls:
            self.authority = Authority(folder)
            self.authority.issue("server", hosts=hosts)
            self._tls = self.authority.context(ssl.PROTOCOL_TLS_SERVER, "server")
            self._tls.verify_mode = ssl.CERT_OPTIONAL
        self.host, self.port = "::1" if ipv6 else "127.0.0.1", 0
        self.start()
        self.url = f"{'https' if tls else 'http'}://{'[::1]' if ipv6 else self.host}:{self.port}{prefix}"
        self.kubeconfig = self.write_kubeconfig()
        self.env = {"KUBECONFIG": str(self.kubeconfig)}

    def write_kubeconfig(self, file="kubeconfig", user=None, **cluster_fields):
        """user replaces the token; a cluster field that is None is left out."""
        trust = self.authority and embedded(self.authority.certificate)
        fields = {"server": self.url, "certificate-authority-data": trust, **cluster_fields}
        cluster = {name: value for name, value in fields.items() if value is not None}
        return write_kubeconfig(self.folder / file, self.name, cluster,
                                {"token": TOKEN} if user is None else user, self.namespace)

    def start(self):
        """After stop(), it comes back on the same port with the same objects."""
        self._server = Server(self.host, self.port, self._tls, self._answer)
        self.port = self._server.server_address[1]

    def stop(self):
        if self._server:
            self._server.stop()
            self._server = None

    def _is_authenticated(self, exchange):
        scheme, _, token = exchange.headers.get("Authorization", "").partition(" ")
        has_token = scheme == "Bearer" and token in self.tokens
        return not self._tls or has_token or exchange.connection.getpeercert()

    def _answer(self, exchange):
        def proceed():
            if not self._is_authenticated(exchange):
                raise wire.Refusal(401)
            routes.answer(self, exchange)

        self._log.append(exchange.asked)
        try:
            self.faults.apply(exchange, proceed)
        except (OSError, wire.Refusal):
            raise
        except Exception:
            self.crashes.append(traceback.format_exc())
            raise

    def requests(self, pattern=""):
        """The Requests so far that match a regular expression, such as "^PATCH" or "pods.*watch=true"."""
        return [request for request in list(self._log) if re.search(pattern, str(request))]

    def connections(self):
        """How many are open."""
        return len(self._server.connections)

    def deny(self, resource, verbs=VERBS, except_in=()):
        """Answer 403 for a resource ("secrets", "pods/proxy", "*"), but for the namespaces in except_in."""
        self._denials.append((resource, verbs, except_in))

    def allow_all(self):
        self._denials.clear()

    def allows(self, verb, resource, namespace):
        return resource.startswith("selfsubject") or not any(
            denied in (resource, "*") and verb in verbs and namespace not in except_in
            for denied, verbs, except_in in self._denials)

    def serve_metrics(self, pod, text, port=8082, namespace=None):
        """Set what a pod's /metrics says, and return its Metrics."""
        metrics = self._listeners.setdefault((namespace or self.namespace, pod, str(port)), Metrics(text))
        metrics.text = text
        return metrics

    def pod_log(self, pod, previous=False, namespace=None):
        """The (time, bytes) lines of a pod's first container, or of its run before the last restart.

        Any other container goes by "POD/CONTAINER".
        """
        return self._pod_logs.setdefault((namespace or self.namespace, pod, previous), [])

    def append_log(self, pod, text, age=0, previous=False, namespace=None):
        """Add lines, written age seconds ago. Whoever follows the log gets them."""
        lines = (text.removesuffix("\n") + "\n").encode(errors="surrogateescape").splitlines(keepends=True)
        self.pod_log(pod, previous, namespace).extend([(time.time() - age, line) for line in lines])

    def set_log(self, pod, text, age=0, previous=False, namespace=None):
        """Replace the log. Whoever follows the old one sees it end, as at a restart."""
        self._pod_logs[namespace or self.namespace, pod, previous] = []
        self.append_log(pod, text, age, previous, namespace)

    def relay(self, pod, port, loopback_port, namespace=None):
        self._listeners[namespace or self.namespace, pod, str(port)] = Relay(loopback_port)

    def listener(self, namespace, pod, port):
        if not (listener := self._listeners.get((namespace, pod, port))):
            raise ConnectionRefusedError("connect: connection refused")
        return listener

    def open_watches(self, resource=None):
        with self.lock:
            return [watch for watch in self.watches if resource in (None, watch.resource)]

    def send_to_watches(self, resource, *parts):
        """Send raw bytes down the open watches of a resource, or of all if it is None."""
        for watch in self.open_watches(resource):
            watch.send(*parts)

    def end_watches(self, resource=None):
        """Cleanly, as at their timeout."""
        self.send_to_watches(resource, Watch.END)

    def expire_watches(self, resource=None):
        self.send_to_watches(resource, wire.expired_event(), Watch.END)

    def cut_watches(self, resource=None):
        """In the middle of a line."""
        self.send_to_watches(resource, b'{"type":"MODIFIED","object":{"metadata":{"na', Watch.CUT)

    def silence_watches(self, resource=None):
        """They stay open and never send again, like a connection that a load balancer has dropped."""
        for watch in self.open_watches(resource):
            watch.silent = True

    def bookmark(self, resource):
        with self.lock:
            marker = {**self.kinds[resource], "metadata": {"resourceVersion": str(self.version)}}
            self.send_to_watches(resource, wire.event("BOOKMARK", marker))
