"""The objects that both the lab and the fake cluster are made of."""
import json
import string
from pathlib import Path

import yaml

TESTS = Path(__file__).resolve().parent.parent
SAMPLES = TESTS / "samples"
NAME_LABEL = "app.kubernetes.io/name"
CONTROLLER, REPO_SERVER, REDIS = "argocd-application-controller", "argocd-repo-server", "argocd-redis"
CLUSTER_LABEL = "argocd.argoproj.io/secret-type"
IN_CLUSTER = "https://kubernetes.default.svc"
REDIS_PASSWORD = "lab-redis-password"


def load(name, **values):
    text = string.Template((TESTS / "lab/manifests" / name).read_text()).safe_substitute(values)
    return list(yaml.load_all(text, yaml.CSafeLoader))


def argocd(namespace, version, algorithm, compression):
    """An installation, less its controller."""
    return load("argocd.yaml", namespace=namespace, version=version, algorithm=algorithm,
                compression=compression, redis_password=REDIS_PASSWORD)


def controller(version, replicas, dynamic):
    """Its workloads: with dynamic distribution a Deployment runs it, beside an empty StatefulSet."""
    def stateful_set(count):
        return load("controller.yaml", version=version, replicas=count)[0]

    if not dynamic:
        return [stateful_set(replicas)]
    deployment = dict(stateful_set(replicas), kind="Deployment")
    del deployment["spec"]["serviceName"], deployment["spec"]["podManagementPolicy"]
    container, = deployment["spec"]["template"]["spec"]["containers"]
    container["env"] = [entry for entry in container["env"] if entry["name"] != "ARGOCD_CONTROLLER_REPLICAS"]
    container["env"].append({"name": "ARGOCD_ENABLE_DYNAMIC_CLUSTER_DISTRIBUTION", "value": "true"})
    return [stateful_set(0), deployment]


def autoscalers():
    return load("autoscalers.yaml", status=json.dumps((SAMPLES / "ca-status-yaml.txt").read_text()))


def cluster_server(index):
    return f"https://cluster-{index:03d}.lab.test:6443"


def cluster_secret(name, server, config, **more):
    return {"apiVersion": "v1", "kind": "Secret",
            "metadata": {"name": name, "labels": {CLUSTER_LABEL: "cluster"}},
            "stringData": {"name": name, "server": server, "config": json.dumps(config), **more}}


def sample_application(name, server):
    """The captured Application, synced and healthy, under another name and destination."""
    text = (SAMPLES / "application.json").read_text().replace("app-0002", json.dumps(name)[1:-1])
    app = json.loads(text.replace(cluster_server(6), json.dumps(server)[1:-1]))
    for field in ("uid", "resourceVersion", "namespace"):
        del app["metadata"][field]
    return app
