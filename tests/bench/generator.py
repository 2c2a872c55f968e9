"""The fake cluster, with a list of applications that is compressed beforehand, and a real Redis.

While the folder has a file named updates, applications change at UPDATES_PER_SECOND; with one named
reconciles, as often as each would every RESYNC_SECONDS.
"""
import itertools
import random
import threading
import time
import zlib

from lab.fleet import bulk_application
from support.fake_cluster import FakeCluster, Installation, wire
from support.kubernetes import timestamp
from support.manifests import REDIS_PASSWORD, cluster_server
from support.redis_server import HOST, RedisServer

from . import extremes, shapes, stages

UPDATES_PER_SECOND, PATTERNS, RESYNC_SECONDS = 200, 200, 180
REDIS_HOST = "127.0.0.2"  # 127.0.0.1 would mean a sidecar of the controller
# The app with a 5 MB manifest entry and 1,000 resources that differ.
BIG_APP = shapes.App("big-app", "cluster-000", shapes.REVISION)
BIG_MANIFESTS, BIG_RESOURCES = 5300, 1000


class Applications:
    """The lab's bulk applications, made by putting other names into a few of them."""

    def __init__(self, size, version):
        rng = random.Random(1)
        indexes = rng.choices(range(size.clusters), [1 / (rank + 1) for rank in range(size.clusters)],
                              k=size.apps)
        self.apps = [shapes.App(f"svc-{index:05d}", f"cluster-{cluster:03d}", f"{rng.getrandbits(160):040x}")
                     for index, cluster in enumerate(indexes)]
        self.apps[0] = BIG_APP
        self.version = version
        self.rewrite = lambda index, app: app
        self.patterns = [self.pattern(index) for index in range(PATTERNS)]

    def pattern(self, index):
        app = bulk_application(index, 1, 1)
        app["metadata"].update(namespace="argocd", uid="uid-" + app["metadata"]["name"],
                               resourceVersion=str(self.version))
        app["status"]["reconciledAt"] = "@reconciled@"
        names = shapes.App(app["metadata"]["name"], "cluster-000", app["status"]["sync"]["revision"])
        return wire.encode(app).rstrip(), [name.encode() for name in names]

    def encoded(self, index, pattern):
        text, names = self.patterns[pattern % PATTERNS]
        for old, new in zip((*names, b"@reconciled@"), (*self.apps[index], timestamp())):
            text = text.replace(old, new.encode())
        return self.rewrite(index, text)

    def listing(self):
        yield b'{"apiVersion":"argoproj.io/v1alpha1","items":['
        for index in range(len(self.apps)):
            yield b"," * bool(index) + self.encoded(index, index)
        yield b'],"kind":"ApplicationList","metadata":{"resourceVersion":"%d"}}\n' % self.version


def serve_list(cluster, applications):
    packer = zlib.compressobj(1, wbits=16 + zlib.MAX_WBITS)  # as the API server does
    packed = [*filter(None, map(packer.compress, applications.listing())), packer.flush()]

    def answer(exchange, _):
        if "gzip" in exchange.headers.get("Accept-Encoding", ""):
            exchange.stream(packed, {"Content-Encoding": "gzip"})
        else:
            exchange.stream(applications.listing())

    cluster.faults.add(r"^GET \S+/namespaces/argocd/applications\?(?!.*(watch=|limit=1\b))", answer)


def send_updates(cluster, applications, switch, per_second):
    rng, started = random.Random(1), time.monotonic()
    for tick in itertools.count():
        time.sleep(max(0, started + tick / per_second - time.monotonic()))
        if switch.exists():
            app = applications.encoded(rng.randrange(len(applications.apps)), rng.randrange(PATTERNS))
            cluster.send_to_watches("applications", b'{"type":"MODIFIED","object":%s}\n' % app)


def add_big_entries(redis):
    redis.cli.load({shapes.manifests_key(BIG_APP): shapes.manifests_value(BIG_MANIFESTS),
                    shapes.resources_key(BIG_APP): shapes.resources_value(BIG_RESOURCES, "b")}, shapes.DAY)


def start(folder, size, name="fake", switches=None, share=1):
    """One of several installations has their folder of switches, and its share of the updates."""
    cluster = FakeCluster(folder, name=name)
    redis = RedisServer(folder, REDIS_PASSWORD, config=[f"bind {HOST} {REDIS_HOST}"])
    argocd = Installation(cluster, size.controllers).add_autoscalers()
    # Redis is reached directly, as a tunnel written in Python would be the bottleneck.
    cluster.patch("configmaps", "argocd-cmd-params-cm",
                  {"data": {"redis.server": f"{REDIS_HOST}:{redis.port}"}})
    secrets = [argocd.add_cluster(f"cluster-{index:03d}", cluster_server(index))
               for index in range(size.clusters)]
    argocd.add_app(BIG_APP.name, cluster_server(0), "OutOfSync")
    applications = Applications(size, cluster.version)
    shapes.fill_redis(redis.cli, applications.apps)
    if not switches:
        add_big_entries(redis)
    if addition := extremes.ADDITIONS.get(folder.name):
        addition(argocd, redis.cli, applications)
    serve_list(cluster, applications)
    for pod, page in zip(argocd.controllers, shapes.metrics_pages(applications.apps, secrets,
                                                                  size.controllers)):
        cluster.faults.add(f"/pods/{pod}:8082/proxy/metrics",
                           lambda exchange, _, page=page: page.send(exchange))
    for switch, rate in ("updates", share * UPDATES_PER_SECOND), ("reconciles", size.apps / RESYNC_SECONDS):
        threading.Thread(target=send_updates,
                         args=(cluster, applications, (switches or folder) / switch, rate)).start()
    return cluster


if __name__ == "__main__":
    stages.serve_forever(start)
