"""Metrics and Redis entries for any fleet, in the shapes of tests/samples."""
import base64
import functools
import gzip
import itertools
import json
import re
import zlib
from typing import NamedTuple

from support.manifests import SAMPLES, cluster_server

SAMPLE_APP, SAMPLE_CLUSTER = "app-0013", "cluster-001"
REVISION = "e5b5f24b4c1732079bcbabe9e88eed9488468785"
DAY = 86400


class App(NamedTuple):
    name: str
    cluster: str
    revision: str


def fnv(data, bits):
    start, prime = {32: (0x811C9DC5, 0x01000193), 64: (0xCBF29CE484222325, 0x100000001B3)}[bits]
    mask = (1 << bits) - 1
    return functools.reduce(lambda total, byte: (total ^ byte) * prime & mask, data, start)


def series_for(line, apps, clusters):
    """One line of the sample, once for each app or cluster if it is about one."""
    if f'name="{SAMPLE_APP}"' in line:
        pattern = re.sub(r"cluster-\d+", "\0", line)
        return [pattern.replace(SAMPLE_APP, app.name).replace("\0", app.cluster) for app in apps]
    if 'name="app-' in line:
        return []
    if SAMPLE_CLUSTER in line:
        return [line.replace(SAMPLE_CLUSTER, cluster) for cluster in clusters]
    return [] if re.search(r"cluster-\d", line) else [line]


class MetricsPage:
    """Compressed beforehand, so that serving it takes no time from the programs that are measured."""

    def __init__(self, apps, clusters):
        lines = (SAMPLES / "controller-metrics-3.4.3.txt").read_text().splitlines(keepends=True)
        self.plain = "".join(series for line in lines for series in series_for(line, apps, clusters)).encode()
        self.gzipped = gzip.compress(self.plain)

    def send(self, exchange):
        headers = {"Content-Type": "text/plain; version=0.0.4; charset=utf-8"}
        if "gzip" in exchange.headers.get("Accept-Encoding", ""):
            exchange.reply(200, self.gzipped, {**headers, "Content-Encoding": "gzip"})
        else:
            exchange.reply(200, self.plain, headers)


def metrics_pages(apps, secrets, controllers):
    """A page for each controller, with the clusters that legacy sharding gives it."""
    shards = {meta["name"]: fnv(meta["uid"].encode(), 32) % controllers
              for meta in (secret["metadata"] for secret in secrets)}
    return [MetricsPage([app for app in apps if shards[app.cluster] == shard],
                        [name for name in shards if shards[name] == shard]) for shard in range(controllers)]


def compact(document):
    return json.dumps(document, separators=(",", ":"))


def packed(document):
    return gzip.compress(f"{compact(document)}\n".encode())


def config_map(index, edition="a"):
    """About 1 kB, in which one line depends on the edition."""
    data = {f"setting-{line}": f"{zlib.crc32(b'%d/%d' % (index, line)):08x}" * 4 for line in range(16)}
    return compact({"apiVersion": "v1", "kind": "ConfigMap", "data": {**data, "edition": edition},
                    "metadata": {"name": f"part-{index}", "namespace": "default"}})


def manifests_value(count):
    manifests = [config_map(index) for index in range(count)]
    entry = {"cacheEntryHash": "", "mostRecentError": "", "firstFailureTimestamp": 0,
             "manifestResponse": {"manifests": manifests, "revision": REVISION, "sourceType": "Directory"}}
    digest = fnv(compact(entry).encode(), 64).to_bytes(8, "big")
    return packed({**entry, "cacheEntryHash": base64.urlsafe_b64encode(digest).decode()})


def resources_value(count, desired_edition="a"):
    def resource(index):
        live, desired = config_map(index), config_map(index, desired_edition)
        return {"kind": "ConfigMap", "namespace": "default", "name": f"part-{index}", "liveState": live,
                "normalizedLiveState": live, "targetState": desired, "predictedLiveState": desired,
                "modified": live != desired}

    return packed([resource(index) for index in range(count)])


def manifests_key(app):
    return (f"mfst|annotation:app.kubernetes.io/instance|{app.name}|{app.revision}|{app.cluster}|"
            f"{zlib.crc32(app.name.encode())}|1.8.3.gz")


def resources_key(app):
    return f"app|managed-resources|{app.name}|1.8.3.gz"


def tree_key(app):
    return f"app|resources-tree|{app.name}|1.8.3.gz"


def fill_redis(cli, apps):
    """Three keys for each app."""
    nodes = [{"version": "v1", "kind": "ConfigMap", "name": f"part-{index}"} for index in range(3)]
    families = {manifests_key: manifests_value(3), resources_key: resources_value(3),
                tree_key: packed({"nodes": nodes})}
    for key, value in families.items():
        cli.load(dict(zip(map(key, apps), itertools.repeat(value))), DAY)


def cluster_of(server):
    prefix, suffix = cluster_server(0).split("cluster-000")
    return server.removeprefix(prefix).removesuffix(suffix)
