"""The part of the Kubernetes API that argotop uses."""
import json
import math
import queue
import re
import time
from urllib.parse import unquote

from .. import pod_log, port_forward
from ..kubernetes import CLUSTER_SCOPED
from . import wire
from .store import BUILT_IN, Watch, lookup, selector

PATH = re.compile(r"/(?:api|apis/(?P<group>[^/]+))/(?P<version>v\w+)(?:/namespaces/(?P<namespace>[^/]+))?"
                  r"/(?P<resource>[^/]+)(?:/(?P<name>[^/]+)(?:/(?P<subresource>[^/]+)(?P<rest>/.*)?)?)?")
API = re.compile(r"/(?:api/(v1)|apis/([^/]+/v\w+))")
NOT_FOUND = "the server could not find the requested resource"
PATCH_SHAPES = {"application/merge-patch+json": dict, "application/json-patch+json": list}
APP_COLUMNS = {"Name": "metadata.name", "Sync Status": "status.sync.status",
               "Health Status": "status.health.status", "Revision": "status.sync.revision",
               "Project": "spec.project"}
VERSION = {"major": "1", "minor": "34", "gitVersion": "v1.34.3"}


def answer(cluster, exchange):
    path = exchange.asked.path
    if path == cluster.prefix + "/version":
        exchange.reply(200, VERSION)
    elif match := path.startswith(cluster.prefix) and API.fullmatch(path, len(cluster.prefix)):
        exchange.reply(200, {"kind": "APIResourceList", "resources": [
            {"name": name, "kind": kind["kind"], "namespaced": name not in CLUSTER_SCOPED}
            for name, kind in list(cluster.kinds.items()) if kind["apiVersion"] in match.groups()]})
    elif match := path.startswith(cluster.prefix) and PATH.fullmatch(path, len(cluster.prefix)):
        parts = {key: part and unquote(part) for key, part in match.groupdict().items()}
        Call(cluster, exchange, **parts).run()
    else:
        raise wire.Refusal(404, NOT_FOUND)


class Call:
    def __init__(self, cluster, exchange, group, version, namespace, resource, name, subresource, rest):
        self.cluster, self.exchange, self.request = cluster, exchange, exchange.asked
        self.group, self.api_version = group or "", f"{group}/{version}" if group else version
        self.namespace, self.resource, self.name = namespace, resource, name
        self.subresource, self.rest = subresource, rest
        self.user = self.request.headers.get("Impersonate-User", cluster.user)

    def verb(self):
        if self.request.method != "GET":
            return {"POST": "create", "PUT": "update"}.get(self.request.method, self.request.method.lower())
        return "get" if self.name else "watch" if self.request.query.get("watch") in ("true", "1") else "list"

    def run(self):
        verb, resource = self.verb(), "/".join(filter(None, (self.resource, self.subresource)))
        special = {("create", "selfsubjectreviews"): self.review_user,
                   ("create", "selfsubjectaccessreviews"): self.review_access,
                   ("get", "pods/proxy"): self.proxy, ("get", "pods/portforward"): self.forward,
                   ("get", "pods/log"): self.log}
        plain = {"get": self.get, "list": self.list, "watch": self.watch, "patch": self.patch}
        if not self.cluster.allows(verb, resource, self.namespace):
            scope = f'in the namespace "{self.namespace}"' if self.namespace else "at the cluster scope"
            subject = f"{self.resource}.{self.group}".rstrip(".") + (f' "{self.name}"' if self.name else "")
            raise wire.Refusal(403, f'{subject} is forbidden: User "{self.user}" cannot {verb} resource '
                                    f'"{resource}" in API group "{self.group}" {scope}')
        if (verb, resource) in special:
            special[verb, resource]()
        elif self.cluster.kinds.get(resource, {}).get("apiVersion") != self.api_version:
            raise wire.Refusal(404, NOT_FOUND)
        elif verb in plain:
            plain[verb]()
        else:
            raise wire.Refusal(405, f"the fake cluster does not {verb} {resource}")

    def document(self):
        try:
            return json.loads(self.request.body)
        except ValueError as error:
            raise wire.Refusal(400, f"error decoding the body: {error}") from error

    def review_user(self):
        info = {"username": self.user, "groups": ["system:authenticated"]}
        self.exchange.reply(201, {**self.document(), "status": {"userInfo": info}})

    def review_access(self):
        review = self.document()
        asked = review["spec"]["resourceAttributes"]
        resource = "/".join(filter(None, (asked["resource"], asked.get("subresource"))))
        allowed = self.cluster.allows(asked["verb"], resource, asked.get("namespace"))
        self.exchange.reply(201, {**review, "status": {"allowed": allowed}})

    def selects(self):
        query = self.request.query
        return selector(self.resource, self.namespace, query.get("labelSelector", ""),
                        query.get("fieldSelector", ""))

    def get(self):
        self.exchange.reply(200, self.cluster.get(self.resource, self.name, self.namespace))

    def list(self):
        """Always whole, as from the watch cache: limit is ignored."""
        with self.cluster.lock:
            items = self.cluster.items(self.resource, self.selects())
            metadata = {"resourceVersion": str(self.cluster.version)}
        kind = self.cluster.kinds[self.resource]["kind"] + "List"
        if "as=Table" in self.request.headers.get("Accept", ""):
            listing = {"kind": "Table", "apiVersion": "meta.k8s.io/v1", "metadata": metadata,
                       "columnDefinitions": [{"name": name, "type": "string"} for name in APP_COLUMNS],
                       "rows": [{"cells": [lookup(item, *path.split(".")) for path in APP_COLUMNS.values()]}
                                for item in items]}
        elif self.api_version in BUILT_IN:
            items = [{key: value for key, value in item.items() if key not in ("kind", "apiVersion")}
                     for item in items]
            listing = {"kind": kind, "apiVersion": self.api_version, "metadata": metadata, "items": items}
        else:
            listing = {"apiVersion": self.api_version, "items": items, "kind": kind,
                       "metadata": {"continue": "", **metadata}}
        self.exchange.reply(200, listing)

    def patch(self):
        shape = PATCH_SHAPES.get(self.request.headers.get_content_type())
        if not shape:
            raise wire.Refusal(415, f"the fake cluster takes only {' and '.join(PATCH_SHAPES)}")
        if not isinstance(self.document(), shape):
            raise wire.Refusal(400, "error decoding patch: it is not of its content type")
        dry_run = "dryRun" in self.request.query
        patched = self.cluster.patch(self.resource, self.name, self.document(), self.namespace, dry_run)
        self.exchange.reply(200, patched)
        if not dry_run:
            self.cluster.after_patch(patched)

    def watch(self):
        query = self.request.query
        watch = self.cluster.watch(self.resource, self.selects(), int(query.get("resourceVersion", 0)))
        try:
            self.exchange.stream(self.events(watch, float(query.get("timeoutSeconds", math.inf))))
        finally:
            with self.cluster.lock:
                self.cluster.watches.remove(watch)

    def events(self, watch, seconds):
        deadline = time.monotonic() + seconds
        while watch.silent or time.monotonic() < deadline:
            try:
                part = watch.outbox.get(timeout=0.1)
            except queue.Empty:
                part = Watch.CUT if self.exchange.client_left(0) else b""
            if part is Watch.END:
                return
            if part is Watch.CUT:
                self.exchange.cut()
            yield part

    def log(self):
        query = self.request.query
        pod = self.cluster.get("pods", self.name, self.namespace)
        names = [each["name"] for each in pod["spec"]["containers"]]
        if "container" not in query and len(names) > 1:
            raise wire.Refusal(400, f"a container name must be specified for pod {self.name}")
        if (container := query.get("container", names[0])) not in names:
            raise wire.Refusal(400, f"container {container} is not valid for pod {self.name}")
        previous = query.get("previous") in ("true", "1")
        source = self.name if container == names[0] else f"{self.name}/{container}"
        lines, sent = self.cluster.pod_log(source, previous, self.namespace), []
        if previous and not lines:
            raise wire.Refusal(400, f'previous terminated container "{container}" in pod "{self.name}" '
                                    "not found")

        def read():
            sent.extend(news := lines[len(sent):])
            return news

        def is_over():
            replaced = lines is not self.cluster.pod_log(source, False, self.namespace)
            return replaced or self.exchange.client_left(0.05)

        with self.cluster.lock:
            self.cluster.log_followers += "follow" in query
        try:
            self.exchange.stream(pod_log.chunks(read, query, is_over), {"Content-Type": "text/plain"})
        finally:
            with self.cluster.lock:
                self.cluster.log_followers -= "follow" in query

    def proxy(self):
        name, _, port = self.name.partition(":")
        self.cluster.get("pods", name, self.namespace)
        try:
            self.cluster.listener(self.namespace, name, port).reply(self.exchange, self.rest)
        except ConnectionRefusedError as error:
            raise wire.Refusal(503, f"error trying to reach service: {error}") from error

    def forward(self):
        port = self.request.query.get("ports", "")
        self.cluster.get("pods", self.name, self.namespace)
        if not (port.isdigit() and port_forward.is_requested(self.request.headers)):
            raise wire.Refusal(400, "Upgrade request required")
        port_forward.Tunnel(self.exchange).serve(
            self.name, int(port), lambda: self.cluster.listener(self.namespace, self.name, port).dial())
