"""Objects in memory, with resource versions, selectors and watches."""
import base64
import copy
import functools
import queue
import re
import threading
import uuid
from dataclasses import dataclass, field

from ..kubernetes import CLUSTER_SCOPED, plural, timestamp
from . import wire

BUILT_IN = {"v1": "ConfigMap Endpoints Event Namespace Node Pod Secret Service ServiceAccount",
            "apps/v1": "DaemonSet Deployment ReplicaSet StatefulSet",
            "autoscaling/v2": "HorizontalPodAutoscaler",
            "discovery.k8s.io/v1": "EndpointSlice",
            "networking.k8s.io/v1": "NetworkPolicy"}
LABEL_TERM = re.compile(r"\s*(!?)([\w./-]+)\s*(?:(==?|!=)\s*([\w.-]*)|\s(in|notin)\s*\(([^)]*)\))?\s*")


def merge_patch(target, patch):
    """RFC 7386. Neither argument is changed."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = merge_patch(merged.get(key), value)
    return merged


def json_patch(target, changes):
    """RFC 6902's add, replace and remove, for the members of objects. Neither argument is changed."""
    patched = copy.deepcopy(target)
    for change in changes:
        _, *parents, name = (part.replace("~1", "/").replace("~0", "~") for part in change["path"].split("/"))
        parent, verb = lookup(patched, *parents), change["op"]
        applies = isinstance(parent, dict) and (verb == "add" or name in parent)
        if not applies or verb not in ("add", "replace", "remove"):
            raise wire.Refusal(422, "the server rejected our request due to an error in our request")
        if verb == "remove":
            del parent[name]
        else:
            parent[name] = change["value"]
    return patched


def lookup(item, *path):
    """Tests store wrongly typed fields on purpose, so any step may be missing."""
    return functools.reduce(lambda node, key: node.get(key) if isinstance(node, dict) else None, path, item)


def label_test(term):
    if not (match := LABEL_TERM.fullmatch(term)):
        raise wire.Refusal(400, f"unable to parse requirement: {term}")
    absent, key, operator, value, set_operator, members = match.groups()
    if not (operator or set_operator):
        return lambda item: (lookup(item, "metadata", "labels", key) is None) == bool(absent)
    values = [value] if operator else [member.strip() for member in members.split(",")]
    negated = operator == "!=" or set_operator == "notin"
    return lambda item: (lookup(item, "metadata", "labels", key) in values) != negated


SELECTABLE = {("pods", "status.phase"), ("events", "reason"), ("events", "involvedObject.kind"),
              ("events", "involvedObject.name")}


def field_test(resource, term):
    name, operator, value = (re.split("(!=|==?)", term, maxsplit=1) + ["", ""])[:3]
    if name not in ("metadata.name", "metadata.namespace") and (resource, name) not in SELECTABLE:
        raise wire.Refusal(400, f"field label not supported: {name}")
    return lambda item: (lookup(item, *name.split(".")) == value) != (operator == "!=")


def selector(resource, namespace=None, labels="", fields=""):
    """A predicate of an object."""
    tests = [label_test(term) for term in re.findall(r"(?:\([^)]*\)|[^,])+", labels)]
    tests += [field_test(resource, term) for term in fields.split(",") if term]
    return lambda item: namespace in (None, item["metadata"].get("namespace")) and \
        all(test(item) for test in tests)


@dataclass(eq=False)
class Watch:
    """Its outbox holds bytes to send, then END or CUT."""
    END, CUT = "end", "cut"
    resource: str
    selects: object
    outbox: queue.SimpleQueue = field(default_factory=queue.SimpleQueue)
    silent: bool = False

    def send(self, *parts):
        if not self.silent:
            for part in parts:
                self.outbox.put(part)

    def notify(self, old, new, version):
        was, now = (item is not None and self.selects(item) for item in (old, new))
        if now:
            self.send(wire.event("MODIFIED" if was else "ADDED", new))
        elif was:
            last = merge_patch(old, {"metadata": {"resourceVersion": str(version)}})
            self.send(wire.event("DELETED", last))


class Store:
    """A resource goes by its plural, such as "applications". Objects default to the store's namespace."""

    def __init__(self, namespace):
        self.namespace = namespace
        self.lock = threading.RLock()
        self.kinds, self.objects, self.history, self.watches = {}, {}, [], []
        self.version = self.compacted = 1000
        for api_version, kinds in BUILT_IN.items():
            for kind in kinds.split():
                self.install(api_version, kind)

    def install(self, api_version, kind):
        """Serve a kind, even while it has no objects. Any other is answered with 404."""
        self.kinds[plural(kind)] = {"kind": kind, "apiVersion": api_version}
        self.objects.setdefault(plural(kind), {})

    def _key(self, resource, name, namespace):
        return "" if resource in CLUSTER_SCOPED else namespace or self.namespace, name

    def _record(self, resource, key, new):
        self.version += 1
        old = self.objects[resource].pop(key, None)
        if new:
            new["metadata"] = {**new["metadata"], "resourceVersion": str(self.version)}
            self.objects[resource][key] = new
        self.history.append((resource, old, new, self.version))
        for watch in self.watches:
            if watch.resource == resource:
                watch.notify(old, new, self.version)
        return copy.deepcopy(new)

    def put(self, item, namespace=None):
        """Create or replace an object, installing its kind. Returns it as stored."""
        item, resource = copy.deepcopy(item), plural(item["kind"])
        for name, text in item.pop("stringData", {}).items():
            encoded = base64.b64encode(text.encode(errors="surrogateescape"))
            item.setdefault("data", {})[name] = encoded.decode()
        meta = item["metadata"]
        key = self._key(resource, meta["name"], meta.get("namespace", namespace))
        if key[0]:
            meta["namespace"] = key[0]
        with self.lock:
            self.install(item["apiVersion"], item["kind"])
            old = self.objects[resource].get(key)
            for name, fresh in (("uid", str(uuid.uuid4())), ("creationTimestamp", timestamp(3600))):
                meta.setdefault(name, lookup(old, "metadata", name) or fresh)
            return self._record(resource, key, item)

    def get(self, resource, name, namespace=None):
        with self.lock:
            if not (item := self.objects[resource].get(self._key(resource, name, namespace))):
                raise wire.Refusal(404, f'{self.qualified(resource)} "{name}" not found')
            return copy.deepcopy(item)

    def patch(self, resource, name, patch, namespace=None, dry_run=False):
        """A merge patch, or a JSON Patch as a list. Either is conditional if it sets a resourceVersion."""
        with self.lock:
            old = self.get(resource, name, namespace)
            new = (json_patch if isinstance(patch, list) else merge_patch)(old, copy.deepcopy(patch))
            if lookup(new, "metadata", "resourceVersion") not in (None, old["metadata"]["resourceVersion"]):
                raise wire.Refusal(409, f'Operation cannot be fulfilled on {self.qualified(resource)} '
                                        f'"{name}": the object has been modified')
            if dry_run or new == old:
                return new
            return self._record(resource, self._key(resource, name, namespace), new)

    def delete(self, resource, name, namespace=None):
        with self.lock:
            self.get(resource, name, namespace)
            self._record(resource, self._key(resource, name, namespace), None)

    def items(self, resource, selects=lambda item: True):
        """The stored objects themselves, in key order: do not change them."""
        with self.lock:
            return [item for _, item in sorted(self.objects[resource].items()) if selects(item)]

    def compact(self):
        """Forget the history, so that a watch from an older version gets 410."""
        with self.lock:
            self.history, self.compacted = [], self.version

    def watch(self, resource, selects, since):
        watch = Watch(resource, selects)
        with self.lock:
            if not since:
                for item in self.items(resource):
                    watch.notify(None, item, self.version)
            elif since < self.compacted:
                watch.send(wire.expired_event(), Watch.END)
            else:
                for changed, old, new, version in self.history:
                    if changed == resource and version > since:
                        watch.notify(old, new, version)
            self.watches.append(watch)
        return watch

    def group(self, resource):
        return self.kinds[resource]["apiVersion"].rpartition("/")[0]

    def qualified(self, resource):
        return f"{resource}.{self.group(resource)}".rstrip(".")
