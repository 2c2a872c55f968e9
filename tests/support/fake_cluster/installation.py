"""A stock Argo CD installation in a fake cluster, from the manifests that the lab runs."""
import copy
import itertools
import json

from .. import manifests
from ..kubernetes import running_pod_status, timestamp
from ..manifests import CONTROLLER, IN_CLUSTER, REDIS, REPO_SERVER, SAMPLES
from .metrics import controller_metrics, repo_server_metrics
from .store import lookup, merge_patch

TEMPLATE_HASH = "8464ccd88b"
CLUSTER_TOKEN = "token-of-a-managed-cluster"
_serials = itertools.count()


def unused_address():
    """On loopback, so that a direct connection to a pod or a Service cannot leave the machine."""
    serial = next(_serials)
    return f"127.77.{serial // 250 % 250}.{serial % 250 + 1}"


def owned_by(owner):
    return [{"apiVersion": owner["apiVersion"], "kind": owner["kind"], "controller": True,
             "name": owner["metadata"]["name"], "uid": owner["metadata"]["uid"]}]


class Installation:
    """Starts with running pods, and with no clusters or apps.

    controllers lists the controller pods' names by shard. A controller's metrics claim the apps in
    app_namespaces whose destination is in the set servers[pod], and its queues have the depths[pod].
    """

    def __init__(self, cluster, replicas=3, version="3.4.3", algorithm="legacy", dynamic=False,
                 compression="gzip", namespace=None, redis=None):
        self.cluster, self.namespace = cluster, namespace or cluster.namespace
        self.version, self.algorithm = version, algorithm
        self.servers, self.depths, self.app_namespaces = {}, {}, {self.namespace}
        for kind in ("Application", "AppProject", "ApplicationSet"):
            cluster.install("argoproj.io/v1alpha1", kind)
        self.put({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.namespace}})
        self.pods = {}
        for item in manifests.argocd(self.namespace, version, algorithm, compression) + \
                manifests.controller(version, replicas, dynamic):
            self.add(item)
        self.controllers = self.pods[CONTROLLER]
        for pod in self.controllers:
            self.serve_controller(pod)
        cluster.serve_metrics(self.pods[REPO_SERVER][0], repo_server_metrics(), 8084, self.namespace)
        if dynamic:
            self.write_shard_map(self.controllers)
        if redis:
            self.use_redis(redis)

    def put(self, item):
        return self.cluster.put(item, self.namespace)

    def add(self, item):
        """Store an object with what Kubernetes would add to it: an address, or its pods."""
        if item["kind"] == "Service":
            item["spec"]["clusterIP"] = unused_address()
        if item["kind"] in ("StatefulSet", "Deployment"):
            counts = ("replicas", "readyReplicas", "availableReplicas", "updatedReplicas")
            item["metadata"]["generation"] = 1
            item["status"] = {"observedGeneration": 1, **dict.fromkeys(counts, item["spec"]["replicas"])}
            self.pods[item["metadata"]["name"]] = self.add_pods(self.put(item))
        else:
            self.put(item)

    def add_pods(self, workload):
        owner, suffix, meta = workload, "{}", workload["metadata"]
        if workload["kind"] == "Deployment":
            owner, suffix = self.put({**workload, "kind": "ReplicaSet", "metadata": {
                "name": f"{meta['name']}-{TEMPLATE_HASH}", "namespace": meta["namespace"],
                "labels": workload["spec"]["template"]["metadata"]["labels"],
                "ownerReferences": owned_by(workload)}}), "p{:03d}x"
        names = [f"{owner['metadata']['name']}-{suffix.format(index)}"
                 for index in range(workload["spec"]["replicas"])]
        for name in names:
            self.add_pod(owner, name)
        return names

    def add_pod(self, owner, name):
        """A running pod from the template of a stored StatefulSet or ReplicaSet."""
        pod = {"apiVersion": "v1", "kind": "Pod", **copy.deepcopy(owner["spec"]["template"])}
        pod["metadata"].update(name=name, namespace=owner["metadata"]["namespace"],
                               ownerReferences=owned_by(owner))
        pod["spec"]["nodeName"] = "node-1"
        pod["status"] = running_pod_status(pod, unused_address(), timestamp(1800))
        return self.put(pod)

    def works_on(self, pod, app):
        return (app["metadata"]["namespace"] in self.app_namespaces
                and str(lookup(app, "spec", "destination", "server")) in self.servers[pod])

    def owners(self):
        """{app: [pod, ...]} for the apps that have a controller, as from Lab.owners."""
        return {app["metadata"]["name"]: pods for app in self.cluster.items("applications")
                if (pods := [pod for pod in self.servers if self.works_on(pod, app)])}

    def serve_controller(self, pod):
        def text():
            apps = self.cluster.items("applications", lambda app: self.works_on(pod, app))
            return controller_metrics(apps, self.depths[pod], self.version)

        self.servers[pod], self.depths[pod] = set(), {}
        self.cluster.serve_metrics(pod, text, namespace=self.namespace)

    def write_shard_map(self, pods, seconds_ago=0):
        """The heartbeats of dynamic distribution. Nothing renews them, and they lapse after 30 s."""
        config_map = json.loads((SAMPLES / "shard-configmap.json").read_text())
        config_map["metadata"]["namespace"] = self.namespace
        config_map["data"]["shardControllerMapping"] = json.dumps([
            {"ShardNumber": shard, "ControllerName": pod, "HeartbeatTime": timestamp(seconds_ago)}
            for shard, pod in enumerate(pods)])
        self.put(config_map)

    def use_redis(self, server):
        """Put a RedisServer behind the Redis pod, and its password into the Secret."""
        self.put({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": REDIS},
                  "stringData": {"auth": server.password or ""}})
        self.cluster.relay(self.pods[REDIS][0], 6379, server.port, self.namespace)

    def add_cluster(self, name, server, uid=None, **more):
        """more adds fields to the Secret, such as shard="1"."""
        secret = manifests.cluster_secret(name, server, {"bearerToken": CLUSTER_TOKEN}, **more)
        return self.put(merge_patch(secret, {"metadata": {"uid": uid}}))

    def add_app(self, name, server=IN_CLUSTER, sync="Synced", health="Healthy", patch=None):
        """The sample Application, just reconciled, with a merge patch on top."""
        status = {"sync": {"status": sync}, "health": {"status": health}, "reconciledAt": timestamp(),
                  "controllerNamespace": self.namespace}
        app = merge_patch(manifests.sample_application(name, server), {"status": status})
        return self.put(merge_patch(app, patch or {}))

    def add_fleet(self, clusters=4, apps=12):
        """Clusters on the shards that Argo CD's own code gave them in shard-vectors.json.

        Under legacy sharding, apps are dealt in turn over in-cluster and that many more clusters; every
        fourth is OutOfSync. The other algorithms depend on the whole fleet, so it is that of the sample.
        """
        vectors = json.loads((SAMPLES / "shard-vectors.json").read_text())
        shards = {(case["algorithm"], case["replicas"]): case["shards"]
                  for case in vectors["cases"]}[self.algorithm, len(self.controllers)]
        if self.algorithm == "legacy":
            fleet = vectors["clusters"][:clusters + 1]
            destinations = itertools.islice(itertools.cycle(fleet), apps)
        else:
            fleet = vectors["clusters"]
            destinations = [cluster for cluster in fleet for _ in range(cluster["apps"])]
        for index, (cluster, shard) in enumerate(zip(fleet, shards)):
            self.servers[self.controllers[shard]].add(cluster["server"])
            if cluster["server"] != IN_CLUSTER:
                pin = {"shard": str(cluster["pin"])} if "pin" in cluster else {}
                self.add_cluster(f"cluster-{index - 1:03d}", cluster["server"], cluster["id"], **pin)
        for index, cluster in enumerate(destinations):
            self.add_app(f"app-{index:04d}", cluster["server"], "OutOfSync" if index % 4 == 3 else "Synced")
        return self

    def add_autoscalers(self):
        """Those of the lab, with the HPA at rest."""
        for item in manifests.autoscalers():
            self.add(item)
        current = {"averageUtilization": 50, "averageValue": "100m"}
        conditions = {"AbleToScale": ("True", "ReadyForNewScale"),
                      "ScalingActive": ("True", "ValidMetricFound"),
                      "ScalingLimited": ("False", "DesiredWithinRange")}
        self.cluster.patch("horizontalpodautoscalers", "web", {"status": {
            "currentReplicas": 2, "desiredReplicas": 2,
            "currentMetrics": [{"type": "Resource", "resource": {"name": "cpu", "current": current}}],
            "conditions": [{"type": kind, "status": status, "reason": reason}
                           for kind, (status, reason) in conditions.items()]}}, "shop")
        return self
