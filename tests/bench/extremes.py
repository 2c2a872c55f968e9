"""Fleets that are extreme in one way each, as additions to the generator. Each is a stage."""
import itertools
import json
import threading
import time

from support.kubernetes import timestamp
from support.manifests import IN_CLUSTER, SAMPLES

from . import shapes

RESOURCE_BYTES, BIG_VALUE_BYTES_PER_APP, KEYS_PER_APP = 4170, 4800, 100
LOG_LINES_PER_SECOND = 50


def reworded(app, change):
    """An encoded application, with change(status) made."""
    document = json.loads(app)
    change(document["status"])
    return shapes.compact(document).encode()


def break_apps(applications, message_of):
    def rewrite(index, app):
        condition = {"type": "ComparisonError", "message": message_of(index), "lastTransitionTime": since}
        return reworded(app, lambda status: status.update(
            conditions=[condition], resources=[], sync={"status": "Unknown"}))

    since = timestamp(3600)
    applications.rewrite = rewrite


def alike(argocd, redis, applications):
    """every app broken, with one message"""
    break_apps(applications, lambda index: (
        "Failed to load target state: failed to generate manifest for source 1 of 1: rpc error: code = "
        f"Unknown desc = failed to list refs: dial tcp 10.0.{index % 250}.7:443: i/o timeout"))


def unalike(argocd, redis, applications):
    """every app broken, each with its own message"""
    def word(index):
        # Words with digits would count as the same.
        return str(index).translate(str.maketrans("0123456789", "abcdefghij"))

    break_apps(applications, lambda index: (
        "Failed to load target state: failed to generate manifest for source 1 of 1: rpc error: code = "
        f"Unknown desc = the template has no value named {word(index)}"))


def hpas(argocd, redis, applications):
    """an HPA for every app, whose replicas are in Git too"""
    def workload(name):
        return {"group": "apps", "kind": "Deployment", "namespace": name, "name": "web"}

    def rewrite(index, app):
        document = json.loads(app)
        document["spec"]["destination"]["server"] = IN_CLUSTER
        document["status"]["resources"] = [workload(applications.apps[index].name)]
        return shapes.compact(document).encode()

    applications.rewrite = rewrite
    pattern = argocd.cluster.get("horizontalpodautoscalers", "web", "shop")
    for app in applications.apps:
        argocd.cluster.put({**pattern, "metadata": {"name": "web", "namespace": app.name}}, app.name)
    manifest = shapes.compact({"kind": "Deployment", "spec": {"replicas": 2}})
    redis.load({shapes.resources_key(app): shapes.packed([{**workload(app.name), "targetState": manifest}])
                for app in applications.apps}, shapes.DAY)


def values(argocd, redis, applications):
    """an unhealthy app with an HPA, whose tree and managed resources inflate to 48 MB each"""
    def rewrite(index, app):
        return app if index else reworded(app, lambda status: status.update(
            health={"status": "Progressing"}, resources=[{"kind": "HorizontalPodAutoscaler", "name": "web"}]))

    applications.rewrite = rewrite
    big, size = applications.apps[0], BIG_VALUE_BYTES_PER_APP * len(applications.apps)
    health = {"status": "Progressing", "message": "." * 900}
    nodes = [{"kind": "Pod", "name": f"part-{index}", "health": health} for index in range(size // 1000)]
    redis.load({shapes.resources_key(big): shapes.resources_value(size // RESOURCE_BYTES, "b"),
                shapes.tree_key(big): shapes.packed({"nodes": nodes})}, shapes.DAY)


def million(argocd, redis, applications):
    """a million Redis keys"""
    for turn in range(KEYS_PER_APP - 3):
        redis.load({shapes.manifests_key(app._replace(revision=f"{turn:02x}{app.revision[2:]}")): "{}"
                    for app in applications.apps}, shapes.DAY)


def logs(argocd, redis, applications):
    """controllers that log a reconcile of every app in turn"""
    with open(SAMPLES / "controller-log-3.4.3.json.txt") as lines:
        sample = next(json.loads(line) for line in lines if "Reconciliation completed" in line)
    apps = itertools.cycle(applications.apps)

    def write(age):
        for pod in argocd.controllers:
            argocd.cluster.append_log(pod, "\n".join(
                json.dumps({**sample, "application": app.name, "time": timestamp(age)})
                for app in itertools.islice(apps, LOG_LINES_PER_SECOND)), age)

    def keep_writing():
        for age in range(60, 0, -1):
            write(age)
        while True:
            write(0)
            time.sleep(1)

    threading.Thread(target=keep_writing).start()


ADDITIONS = {"alike": alike, "unalike": unalike, "hpas": hpas, "values": values, "million": million,
             "logs": logs, "huge": logs}
