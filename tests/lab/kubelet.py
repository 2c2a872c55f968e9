"""Stands in for the scheduler, the kubelet and metrics-server.

Controller, repo-server and Redis pods run their real programs. Any other pod is only marked Ready.
"""
import contextlib
import http.client
import http.server
import itertools
import ssl
import subprocess
import threading
import time
from dataclasses import dataclass
from urllib.parse import parse_qs, parse_qsl, urlsplit

from support import port_forward
from support.certificates import Authority
from support.kubernetes import running_pod_status, timestamp
from support.manifests import CONTROLLER, NAME_LABEL

from . import containers, logs
from .api import Api
from .layout import HOST_IP, KUBELET_PORT, PKI, SERVICES

NODE = "lab"
PROBE_SECONDS, CONNECT_SECONDS, METRICS_SECONDS = 10, 1, 3
# One failed probe makes a pod unready, which a busy machine alone must not bring about.
PROBE_TIMEOUT_SECONDS = 10


@dataclass
class Container:
    process: subprocess.Popen
    address: str
    ready: bool = False
    restarts: int = 0
    probe_due: float = 0


class Handler(http.server.BaseHTTPRequestHandler):
    """The real API server authorises a port-forward or a read of a log, then passes it on to here."""
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url = urlsplit(self.path)
        if url.path.startswith("/containerLogs/"):
            logs.serve(self, url.path.split("/")[3], dict(parse_qsl(url.query)))
            return
        ports = parse_qs(url.query).get("port")
        if not (url.path.startswith("/portForward/") and ports and port_forward.is_requested(self.headers)):
            self.send_error(400, f"the lab serves only logs, and port-forward over {port_forward.PROTOCOL}")
            return
        namespace, name, port = *url.path.split("/")[2:4], int(ports[0])
        address = Api().get(f"/api/v1/namespaces/{namespace}/pods/{name}")["status"]["podIP"]
        port_forward.Tunnel(self).serve(name, port, lambda: port_forward.connect(address, port))


def serve():
    server = http.server.ThreadingHTTPServer((HOST_IP, KUBELET_PORT), Handler)
    context = Authority(PKI).context(ssl.PROTOCOL_TLS_SERVER, "server")
    server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    threading.Thread(target=server.serve_forever, daemon=True).start()


def add_node(api):
    api.post("/api/v1/nodes", {"metadata": {"name": NODE}, "status": {
        "addresses": [{"type": "InternalIP", "address": HOST_IP}],
        "daemonEndpoints": {"kubeletEndpoint": {"Port": KUBELET_PORT}},
        "allocatable": {"cpu": "16", "memory": "64Gi", "pods": "250"},
        "conditions": [{"type": "Ready", "status": "True"}]}})


def pod_path(pod):
    return "/api/v1/namespaces/{namespace}/pods/{name}".format_map(pod["metadata"])


def passes_probe(pod, address):
    probe = pod["spec"]["containers"][0].get("readinessProbe", {}).get("httpGet")
    if not probe:
        return True
    connection = http.client.HTTPConnection(address, probe["port"], timeout=CONNECT_SECONDS)
    try:
        with contextlib.closing(connection):
            connection.connect()
            connection.sock.settimeout(PROBE_TIMEOUT_SECONDS)
            connection.request("GET", probe["path"])
            return connection.getresponse().status == 200
    except (OSError, http.client.HTTPException):
        return False


class Kubelet:
    def __init__(self, api, argocd):
        self.api, self.argocd = api, argocd
        self.serials = itertools.count(2)
        self.containers = {}
        self.metrics_due = 0
        serve()
        add_node(api)

    def launch(self, pod, address):
        logs.rotate(pod["metadata"]["name"])
        return containers.launch(self.api, pod, self.argocd, address, f"veth{next(self.serials)}")

    def report(self, pod, *state):
        self.api.patch(f"{pod_path(pod)}/status", {"status": running_pod_status(pod, *state)})

    def admit(self, pod):
        meta, serial = pod["metadata"], next(self.serials)
        self.api.post(f"{pod_path(pod)}/binding",
                      {"metadata": {"name": meta["name"]}, "target": {"kind": "Node", "name": NODE}})
        address = f"198.18.{serial // 250 + 1}.{serial % 250 + 1}"
        if meta.get("labels", {}).get(NAME_LABEL) in (CONTROLLER, *SERVICES):
            self.containers[meta["uid"]] = Container(self.launch(pod, address), address)
            self.report(pod, address, timestamp(), False)
        else:
            # Backdated, so that the HPA controller trusts its CPU sample at once.
            self.report(pod, address, timestamp(600))

    def supervise(self, pod, container):
        if time.monotonic() < container.probe_due:
            return
        crashed = container.process.poll() is not None
        if crashed:
            container.process = self.launch(pod, container.address)
            container.restarts += 1
        ready = passes_probe(pod, container.address)
        if crashed or ready != container.ready:
            self.report(pod, container.address, timestamp(), ready, container.restarts)
        container.ready, container.probe_due = ready, time.monotonic() + (PROBE_SECONDS if ready else 1)

    def stop(self, uid):
        if container := self.containers.pop(uid, None):
            container.process.kill()
            container.process.wait()

    def publish_usage(self, pod, cpu_millis):
        meta = pod["metadata"]
        path = f"/apis/metrics.k8s.io/v1beta1/namespaces/{meta['namespace']}/pods"
        body = {"apiVersion": "metrics.k8s.io/v1beta1", "kind": "PodMetrics", "timestamp": timestamp(),
                "window": "15s", "metadata": {"name": meta["name"], "labels": meta["labels"]},
                "containers": [{"name": pod["spec"]["containers"][0]["name"],
                                "usage": {"cpu": f"{cpu_millis}m", "memory": "100Mi"}}]}
        if not self.api.patch(f"{path}/{meta['name']}", body):
            self.api.post(path, body)

    def publish_metrics(self, pods):
        """Spread each Deployment's lab.test/cpu-millis annotation evenly over its pods."""
        for deployment in self.api.items("/apis/apps/v1/deployments?resourceVersion=0"):
            meta, selector = deployment["metadata"], deployment["spec"]["selector"]["matchLabels"]
            if total := meta.get("annotations", {}).get("lab.test/cpu-millis"):
                members = [pod for pod in pods if pod["metadata"]["namespace"] == meta["namespace"]
                           and selector.items() <= pod["metadata"].get("labels", {}).items()]
                for pod in members:
                    self.publish_usage(pod, int(total) // len(members))

    def tend(self, pod):
        meta = pod["metadata"]
        if "deletionTimestamp" in meta:
            self.stop(meta["uid"])
            options = {"gracePeriodSeconds": 0, "preconditions": {"uid": meta["uid"]}}
            self.api.call("DELETE", pod_path(pod), options, tolerate=(404, 409))
        elif container := self.containers.get(meta["uid"]):
            self.supervise(pod, container)
        elif "podIP" not in pod["status"] and "lab.test/unschedulable" not in meta.get("labels", {}):
            self.admit(pod)

    def step(self):
        pods = self.api.items("/api/v1/pods?resourceVersion=0")
        for uid in set(self.containers) - {pod["metadata"]["uid"] for pod in pods}:
            self.stop(uid)
        for pod in pods:
            self.tend(pod)
        if time.monotonic() > self.metrics_due:
            self.metrics_due = time.monotonic() + METRICS_SECONDS
            self.publish_metrics(pods)
