"""Runs inside the lab: fills its Redis, and stands in for more controllers than one machine can run.

While the folder has a file named slow, controller 0 is, and the file scrapes lists when it was busy.
"""
import subprocess
import time

from lab.api import APPS, CONTROLLER_PODS, CORE, Api, wait_for
from lab.kubelet import pod_path
from lab.layout import NAMESPACE
from support import manifests
from support.fake_cluster.cluster import Server
from support.kubernetes import running_pod_status, timestamp
from support.redis_cli import RedisCli

from . import shapes, stages

SLOW_SECONDS = 0.5


def lab_redis():
    return RedisCli(["redis-cli", "-h", manifests.REDIS, "-a", manifests.REDIS_PASSWORD])


def serve(address, page, folder, may_be_slow):
    def answer(exchange):
        started, slow = time.monotonic(), may_be_slow and (folder / "slow").exists()
        time.sleep(SLOW_SECONDS * slow)
        page.send(exchange)
        if slow:
            with open(folder / "scrapes", "a") as log:
                print(started, time.monotonic(), file=log)

    subprocess.run(["ip", "addr", "add", f"{address}/32", "dev", "br0"], check=True)
    Server(address, 8082, None, answer)


def create_pods(api, count):
    """The lab's kubelet leaves pods with this label alone."""
    spec = manifests.controller("3.4.3", count, False)[0]["spec"]
    spec["template"]["metadata"]["labels"]["lab.test/unschedulable"] = "stand-in"
    api.patch(f"/apis/apps/v1/namespaces/{NAMESPACE}/statefulsets/{manifests.CONTROLLER}", {"spec": spec})
    wait_for("the stand-in pods", lambda: len(api.items(CONTROLLER_PODS)) == count)
    return api.items(CONTROLLER_PODS)


def start(folder, size):
    api = Api()
    apps = [shapes.App(app["metadata"]["name"], shapes.cluster_of(app["spec"]["destination"]["server"]),
                       app["status"]["sync"]["revision"]) for app in api.items(f"{APPS}?resourceVersion=0")]
    shapes.fill_redis(lab_redis(), apps)
    secrets = api.items(f"{CORE}/secrets?labelSelector={manifests.CLUSTER_LABEL}%3Dcluster")
    pages = shapes.metrics_pages(apps, secrets, size.controllers)
    for pod in create_pods(api, size.controllers):
        shard = int(pod["metadata"]["name"].rpartition("-")[2])
        address = f"198.18.100.{shard + 1}"
        serve(address, pages[shard], folder, may_be_slow=shard == 0)
        api.patch(f"{pod_path(pod)}/status", {"status": running_pod_status(pod, address, timestamp(1800))})


if __name__ == "__main__":
    stages.serve_forever(start)
