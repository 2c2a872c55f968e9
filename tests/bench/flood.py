"""An app in a managed cluster, whose pod logs LINES_PER_SECOND.

While the folder has a file named torrent, it logs as fast as it is read.
"""
import itertools
import time

from support.fake_cluster import FakeCluster, Installation
from support.managed import CONTEXT, ManagedApp
from support.manifests import REDIS_PASSWORD
from support.pod_log import stamp
from support.redis_server import RedisServer

from . import stages

LINES_PER_SECOND, BATCHES_PER_SECOND = 10000, 100
LINE = (b'{"level":"info","msg":"request served","method":"GET","url":"https://shop.test/basket/%d",'
        b'"status":200,"took":"1.2ms","token":"abcdef","client":"10.1.2.3:51234"}\n')


def lines(torrent):
    serials, due = itertools.count(), time.monotonic()
    while True:
        now = stamp(time.time())
        yield b"".join(now + LINE % next(serials) for _ in range(LINES_PER_SECOND // BATCHES_PER_SECOND))
        due = time.monotonic() if torrent.exists() else due + 1 / BATCHES_PER_SECOND
        time.sleep(max(0, due - time.monotonic()))


def start(folder, size):
    for name in ("home", "edge"):
        (folder / name).mkdir()
    home, edge = FakeCluster(folder / "home"), FakeCluster(folder / "edge", name=CONTEXT)
    redis = RedisServer(folder, REDIS_PASSWORD)
    argocd = Installation(home, size.controllers, redis=redis).add_fleet(size.clusters - 1, size.apps - 1)
    ManagedApp(argocd, redis.cli, edge).add_pod("web-5997-aaaaa")
    edge.faults.stream("/log.*follow", lambda: lines(folder / "torrent"))
    stages.merge_kubeconfigs(folder, [home.kubeconfig, edge.kubeconfig])


if __name__ == "__main__":
    stages.serve_forever(start)
