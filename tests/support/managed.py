"""An app with its pods in a second fake cluster, which an Installation manages."""
import copy
import gzip
import json

from .kubernetes import running_pod_status, timestamp

APP, CLUSTER, CONTEXT, NAMESPACE = "till", "edge", "edge-admin", "shop"
DEPLOYMENT = {"group": "apps", "version": "v1", "kind": "Deployment", "namespace": NAMESPACE, "name": "web"}
REPLICA_SET = {**DEPLOYMENT, "kind": "ReplicaSet", "name": "web-5997"}


def reference(kind, name, group=""):
    return {"group": group, "version": "v1", "kind": kind, "namespace": NAMESPACE, "name": name}


class ManagedApp:
    """cluster is the managed one. Argo CD's Secret for it holds CLUSTER_TOKEN."""

    def __init__(self, argocd, redis_cli, cluster):
        self.argocd, self.redis_cli, self.cluster = argocd, redis_cli, cluster
        self.nodes, self.resources = [DEPLOYMENT, {**REPLICA_SET, "parentRefs": [DEPLOYMENT]}], [DEPLOYMENT]
        argocd.add_cluster(CLUSTER, cluster.url)
        argocd.servers[argocd.controllers[0]].add(cluster.url)
        self.publish()

    def publish(self):
        """As the controller does: the tree, and then the Application."""
        tree = gzip.compress(json.dumps({"nodes": self.nodes}).encode())
        self.redis_cli.load({f"app|resources-tree|{APP}|1.8.3.gz": tree})
        self.argocd.add_app(APP, self.cluster.url, patch={
            "spec": {"destination": {"namespace": NAMESPACE}}, "status": {"resources": self.resources}})

    def add_resource(self, resource):
        self.resources.append(resource)
        self.nodes.append(resource)
        self.publish()

    def add_pod(self, name, containers=("main",), health="Healthy"):
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name},
               "spec": {"containers": [{"name": each, "image": "web:1"} for each in containers]}}
        pod["status"] = running_pod_status(pod, "127.77.0.1", timestamp(600))
        first, = pod["status"]["containerStatuses"]
        pod["status"]["containerStatuses"] = [{**first, "name": each} for each in containers]
        uid = self.cluster.put(pod, NAMESPACE)["metadata"]["uid"]
        self.nodes.append({**reference("Pod", name), "uid": uid, "parentRefs": [REPLICA_SET],
                           "health": {"status": health}})
        self.publish()

    def change_container(self, pod, index=0, **status):
        statuses = copy.deepcopy(self.cluster.get("pods", pod, NAMESPACE)["status"]["containerStatuses"])
        statuses[index].update(status)
        self.cluster.patch("pods", pod, {"status": {"containerStatuses": statuses}}, NAMESPACE)

    def log(self, pod, text, **options):
        self.cluster.append_log(pod, text, namespace=NAMESPACE, **options)
