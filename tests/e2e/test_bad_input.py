"""Whatever a cluster sends: it stays text, it crashes nothing, and past docs/limits.md it is refused."""
import gzip
import itertools
import json
import re
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import manifests
from support.dashboard import PANES, report, show, source
from support.fake_cluster import wire
from support.fake_cluster.store import merge_patch
from support.kubernetes import timestamp
from support.manifests import CONTROLLER, IN_CLUSTER, REDIS

MIB = 1 << 20
MEMORY_CAP = 400 * MIB
# A new title, a copy to the clipboard, red text in two spellings, a reversed line, and invalid UTF-8.
HOSTILE = "evil\x1b]0;owned\x07\x1b]52;c;b3duZWQ=\x07\x1b[31;9m\x9b31;9m\u202e\r\n\x08\x7f\udcff\udcc3%s%n"
STEERING = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
ON_THE_WIRE = re.compile(rb"\x1b\]|\x07|\x1b\[31;9m|\xc2\x9b|\xe2\x80\xae")
WRONG_VALUES = {"types": [None, -1, [None, [], {}], {"": True}],
                "values": [1e308, "", HOSTILE + "long" * 1100]}
IDENTITY = {("kind",), ("apiVersion",), ("metadata",), ("metadata", "name"), ("metadata", "namespace")}
COMMANDS = [["overview"], ["shards"], ["queues"], ["apps"], ["cache"], ["scalers"], ["doctor"], ["errors"],
            ["simulate", "--replicas", "4", "--balance"], ["simulate", "--replicas", "2", "--plan"]]
APP_LISTS = r"/applications\?resourceVersion=\d*$"
TREE_KEY, RESOURCES_KEY = "app|resources-tree|{}|1.8.3.gz", "app|managed-resources|{}|1.8.3.gz"
MANIFESTS_KEY = "mfst|annotation:app.kubernetes.io/instance|{}|36c57052|shop|123|1.8.3.gz"

DEPLOYMENT = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web", "namespace": "shop"},
              "spec": {"replicas": 2, "template": {"spec": {"containers": [{"name": "web"}]}}}}
SECRET = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "key"}, "data": {"key": "c2VjcmV0"}}
NODE = {"group": "apps", "kind": "Deployment", "namespace": "shop", "name": "web", "uid": "1",
        "health": {"status": "Degraded", "message": "no"}, "info": [{"name": "Revision", "value": "1"}],
        "parentRefs": [{"kind": "Deployment", "name": "web", "uid": "1"}], "createdAt": timestamp(60)}


def paths(node, above=()):
    """Of every value. Of a list, the first two elements stand for the rest."""
    steps = node.items() if isinstance(node, dict) else enumerate(node[:2]) if isinstance(node, list) else ()
    for step, child in steps:
        yield (*above, step)
        yield from paths(child, (*above, step))


def replaced(node, path, value):
    if not path:
        return value
    copy = node.copy()
    copy[path[0]] = replaced(node[path[0]], path[1:], value)
    return copy


def renamed(item, name):
    return replaced(item, ("metadata", "name"), name)


def spoiled_at_depth(node, depth, value):
    """With everything at that depth replaced, but for what names an object."""
    for path in [path for path in paths(node) if len(path) == depth and path not in IDENTITY]:
        node = replaced(node, path, value)
    return node


def rich_objects(cluster):
    """One object of each kind that is read, with as many of the fields that are read as may go together."""
    def stored(resource, name, namespace=None, **patch):
        return merge_patch(cluster.get(resource, name, namespace), patch)

    condition = {"reason": "Unschedulable", "message": "no", "lastTransitionTime": timestamp(900)}
    window = {"kind": "deny", "schedule": "* * * * *", "duration": "1h", "timeZone": "UTC",
              "applications": ["*"]}
    return [
        stored("applications", "app-0003", operation={"sync": {"revision": "main"}},
               spec={"ignoreDifferences": [{"kind": "Deployment", "jsonPointers": ["/spec/replicas"]}]},
               status={"conditions": [{"type": "ComparisonError", **condition}]}),
        stored("appprojects", "default", spec={"syncWindows": [window]}),
        stored("secrets", "cluster-000", data={"shard": "MQ=="}),
        stored("pods", f"{CONTROLLER}-0", status={"podIP": None}),
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "pending"},
         "status": {"phase": "Pending",
                    "conditions": [{"type": "PodScheduled", "status": "False", **condition}]}},
        stored("statefulsets", CONTROLLER), stored("deployments", REDIS), stored("services", REDIS),
        stored("configmaps", "argocd-cmd-params-cm"),
        stored("horizontalpodautoscalers", "web", "shop"), stored("verticalpodautoscalers", "web", "shop"),
        {"apiVersion": "v1", "kind": "Event", "metadata": {"name": "event"}, "reason": "NotTriggerScaleUp",
         "involvedObject": {"name": "pending"}, "message": "no"},
        {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": "pool"},
         "spec": {"limits": {"cpu": "10"}},
         "status": {"resources": {"cpu": "10", "nodes": "2"},
                    "conditions": [{"type": "Ready", "status": "True"}]}},
    ]


def cache_values(spoil):
    """By the pattern of their key. What they embed as text is spoiled too."""
    def embedded(item):
        return wire.encode(spoil(item)).decode(errors="surrogateescape")

    resources = [{**{field: NODE[field] for field in ("group", "namespace", "name")}, "kind": item["kind"],
                  "modified": True, "liveState": embedded(item), "normalizedLiveState": json.dumps(item),
                  "targetState": embedded(item), "predictedLiveState": embedded(item)}
                 for item in (DEPLOYMENT, SECRET)]
    rendered = {"cacheEntryHash": "AAAAAAAAAAA=", "mostRecentError": "no", "firstFailureTimestamp": 1,
                "manifestResponse": {"manifests": [embedded(DEPLOYMENT), embedded(SECRET)], "revision": "1"}}
    tree = {"nodes": [NODE, {**NODE, "uid": "2", "kind": "Pod"}], "orphanedNodes": [NODE], "shardsCount": 2}
    return {RESOURCES_KEY: spoil(resources) + resources, MANIFESTS_KEY: spoil(rendered),
            TREE_KEY: spoil(tree), TREE_KEY.replace("{}", "{}|1"): tree}


def load_cache(redis, app, spoil):
    redis.cli.load({key.format(app).encode(errors="surrogateescape"): gzip.compress(wire.encode(value), 1)
                    for key, value in cache_values(spoil).items()})


def assert_prints_only_text(run, *args):
    """run() itself insists on valid UTF-8."""
    for form in ("table", "json"):
        result = run(*args, "-o", form)
        assert result.returncode in (0, 1, 2), f"{args}: {result.stderr}"
        assert not STEERING.search(result.stdout + result.stderr), args
        if form == "json" and result.stdout:
            assert "sources" in json.loads(result.stdout)


def assert_shows_only_text(screen):
    screen.send("3", "q")
    assert screen.wait() == 0
    assert not ON_THE_WIRE.search(screen.output())
    screen.output().decode()


def browse(screen):
    """Every pane, sorted by each column, with a row of each panel opened."""
    for pane in PANES:
        for panel, row in enumerate("gGg"):
            screen.send(pane, *["Right"] * panel, row, "Enter", "Enter")
            screen.settle(quiet=0.03, limit=0.3)
        screen.send(pane, ">" * 12, "/", "e", "Enter")
        screen.settle(quiet=0.03, limit=0.3)


@pytest.fixture
def dashboard(argotop, terminal, cluster):
    def start():
        screen = terminal([argotop], size=(140, 40))
        screen.wait_for(re.compile(r"metrics [●▲✖] \S+( \S+)? +redis [●▲✖]"))
        return screen

    return start


@pytest.mark.parametrize("values", WRONG_VALUES)
def test_any_field_of_any_object(dashboard, run, cluster, argocd, values):
    serials = itertools.count()
    for item in rich_objects(cluster):
        for path, value in itertools.product(set(paths(item)) - IDENTITY, WRONG_VALUES[values]):
            if path[:2] != ("metadata", "managedFields"):
                cluster.put(renamed(replaced(item, path, value), f"bad-{next(serials)}"))
    assert len(report(run, "apps")["apps"]) == len(cluster.items("applications")) > 100
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda command: assert_prints_only_text(run, *command), COMMANDS))
    screen = dashboard()
    browse(screen)
    assert_shows_only_text(screen)


def test_any_field_of_what_is_opened(dashboard, cluster, argocd, redis):
    app, values = rich_objects(cluster)[0], [None, -1, HOSTILE, [None, {}], {"": []}]
    cases = {f"bad-{number:02d}": case for number, case in enumerate(itertools.product(range(1, 6), values))}
    for name, (depth, value) in cases.items():
        cluster.put(renamed(spoiled_at_depth(app, depth, value), name))
        load_cache(redis, name, lambda node: spoiled_at_depth(node, depth, value))
    screen = dashboard()
    screen.resize(100, 24)
    for name in cases:
        for pane, term, key, title in (("4", name, "Enter", "App"), ("4", name, "d", "Diff"),
                                       ("4", name, "t", "Resource tree"),
                                       ("5", f"mfst {name}", "Enter", "Entry")):
            screen.send(pane, "/", "Ctrl-U", term, "Enter")
            screen.wait_for(lambda text: PANES[pane] in text and f" {name} " in text)
            screen.send(key)
            screen.wait_for(lambda text: f"╭ {title} " in text and "Reading…" not in text)
    assert_shows_only_text(screen)


def test_hostile_names(dashboard, run, cluster, argocd, redis):
    for item in rich_objects(cluster):
        cluster.put(renamed(item, HOSTILE))
    argocd.add_cluster("named" + HOSTILE, f"https://{HOSTILE}", shard=HOSTILE)
    load_cache(redis, HOSTILE, lambda node: node)
    load_cache(redis, "app-0003", lambda node: spoiled_at_depth(node, 3, HOSTILE))
    status = (manifests.SAMPLES / "ca-status-legacy.txt").read_text().replace("Healthy", HOSTILE)
    cluster.patch("configmaps", "cluster-autoscaler-status", {"data": {"status": status}}, "kube-system")
    cluster.faults.reply("repo-server.*/proxy", 500, wire.status(500, HOSTILE))
    argocd.add_app("in-metrics", patch={"spec": {"destination": {"server": HOSTILE}}})
    argocd.servers[argocd.controllers[0]].add(HOSTILE)
    assert any(app["name"].startswith("evil\ufffd]0;owned") for app in report(run, "apps")["apps"])
    opened = [[verb, "app-0003"] for verb in ("app", "diff", "tree")]
    opened += [["cache", "show", MANIFESTS_KEY.format("app-0003")], ["simulate", "--hpa", "shop/web"]]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda command: assert_prints_only_text(run, *command), COMMANDS + opened))
    screen = dashboard()
    assert "evil" in show(screen, "4")
    browse(screen)
    assert_shows_only_text(screen)


def test_objects_that_lack_a_name_or_a_namespace_are_left_out(run, cluster, argocd):
    sound = cluster.get("applications", "app-0000")
    items = [replaced(sound, path, value) for path in IDENTITY if path[0] == "metadata"
             for value in (None, 7, "", [], {})]
    cluster.faults.reply(APP_LISTS, 200, {"metadata": {"resourceVersion": str(cluster.version)},
                                          "items": [None, 1, "", [], *items, sound]})
    app, = report(run, "apps")["apps"]
    assert (app["namespace"], app["name"]) == ("argocd", "app-0000")


def test_megabyte_strings_are_cut(dashboard, run, cluster, argocd, redis):
    huge = "é" * (MIB // 2)
    argocd.add_app("app-huge", patch={
        "metadata": {"labels": {huge: huge}}, "spec": {"project": huge, "destination": {"server": huge}},
        "status": {"health": {"status": huge}, "conditions": [{"type": "ComparisonError", "message": huge}]}})
    argocd.add_cluster("huge", huge, shard=huge)
    cluster.patch("horizontalpodautoscalers", "web", {"spec": {"scaleTargetRef": {"name": huge}}}, "shop")
    load_cache(redis, "app-huge", lambda node: renamed(node, huge) if "kind" in node else node)
    redis.cli.load({TREE_KEY.format(huge): "{}"})
    app, = (app for app in report(run, "apps")["apps"] if app["name"] == "app-huge")
    assert re.fullmatch("é{500,512}…é{500,512}", app["error"])
    for command in ("apps", "shards", "cache", "scalers"):
        assert len(run(command).stdout) < 100_000
    screen = dashboard()
    for key, title in (("Enter", "╭ App "), ("d", "╭ Diff")):
        screen.send("4", "/", "Ctrl-U", "app-huge", "Enter", key)
        screen.wait_for(lambda text: title in text and "ééé" in text)
    assert_shows_only_text(screen)


@pytest.fixture
def capped(argotop, run):
    """run under the memory cap; AddressSanitizer needs more address space than any cap leaves."""
    cap = [] if b"__asan_init" in Path(argotop).read_bytes() else ["prlimit", f"--data={MEMORY_CAP}"]
    return lambda *args: run(*args, via=cap)


def endless(start, piece):
    return lambda: itertools.chain([start], itertools.repeat(piece * (MIB // len(piece))))


def bomb(start, piece):
    """Gzip that never ends, at a thousandth of its size."""
    def chunks():
        packer = zlib.compressobj(wbits=31)
        yield packer.compress(start) + packer.flush(zlib.Z_FULL_FLUSH)
        block = packer.compress(piece * (MIB // len(piece))) + packer.flush(zlib.Z_FULL_FLUSH)
        yield from itertools.repeat(block)

    return chunks


def refusal(run, command, name):
    result = run(*command.split(), "-o", "json")
    assert result.returncode in (0, 2), result.stderr
    return source(json.loads(result.stdout), name)["error"]


@pytest.mark.parametrize("start, piece, words", [
    (b'{"items":[{"a":"', b"x", "larger than 16 MiB"),
    (b'{"items":[', b" ", "larger than 16 MiB"),
    (b'{"items":[{"metadata":{"managedFields":[', b"0,", "larger than 16 MiB"),
    (b'{"kind":"', b"x", "larger than 16 MiB"),
    (b'{"items":[{"a":', b"[", "deeper than 200 levels"),
    (b'{"items":[{"a":[' + b"0," * 7 * MIB + b"0]}", b" ", "more than a million JSON values"),
    (b'{"items":[', b"{},", "more than a million objects"),
], ids=["string", "padding", "omitted", "envelope", "depth", "values", "objects"])
def test_an_endless_gzipped_list(capped, cluster, argocd, start, piece, words):
    cluster.faults.stream(APP_LISTS, bomb(start, piece), {"Content-Encoding": "gzip"})
    assert words in refusal(capped, "apps", "applications")


def test_an_endless_line_in_a_watch(argotop, terminal, cluster, argocd):
    with cluster.faults.stream("/applications.*watch=true", endless(b'{"object":{"a":"', b"x")):
        screen = terminal([argotop], size=(160, 40))
        screen.wait_for("larger than 16 MiB")
    argocd.add_app("app-new", IN_CLUSTER, "OutOfSync")
    screen.wait_for("app-new")


@pytest.mark.parametrize("chunks, words", [
    (endless(b'{"a":"', b"x"), "larger than 16 MiB"),
    (lambda: [b"[" + b"0," * 7 * MIB + b"0]"], "more than a million JSON values"),
    (lambda: [b"[" * 100_000], "not JSON")], ids=["string", "values", "depth"])
def test_an_endless_object(capped, cluster, argocd, chunks, words):
    cluster.faults.stream("/applications/app-0003", chunks)
    result = capped("app", "app-0003")
    assert words in result.stdout + result.stderr


def test_an_endless_refusal(capped, cluster, argocd):
    def refuse(exchange, _):
        exchange.start(500, {})
        for chunk in endless(b"<html>", b"no ")():
            exchange.write(chunk)

    cluster.faults.add(APP_LISTS, refuse)
    assert re.fullmatch("HTTP 500: no no .{,200}", refusal(capped, "apps", "applications"))


@pytest.mark.parametrize("start, piece, words", [
    (b'argocd_app_info{name="', b"x", "longer than 1 MiB"),
    (b"", b'argocd_app_info{name="a"} 1\n', "more than a million series"),
    (b"", b"# " + b"x" * 1000 + b"\n", "larger than 256 MiB"),
    (b'argocd_app_info{name="a} 1\n', b"\n", "malformed")], ids=["line", "series", "size", "malformed"])
def test_endless_gzipped_metrics(capped, cluster, argocd, start, piece, words):
    cluster.faults.stream("controller-1:8082/proxy", bomb(start, piece), {"Content-Encoding": "gzip"})
    assert words in refusal(capped, "apps --request-timeout 100s", "metrics")


@pytest.mark.parametrize("value, words", [
    (lambda: b"".join(itertools.islice(bomb(b'"', b"x")(), 2000)), "inflates to more than 64 MiB"),
    (lambda: gzip.compress(b"[" + b"0," * 20 * MIB + b"0]", 1), "more than a million JSON values"),
    (lambda: gzip.compress(b'{"nodes":[]}')[:-9], "not whole gzip"),
    (lambda: b"[" * 100_000, "not JSON")], ids=["bomb", "values", "cut", "depth"])
def test_a_bad_cache_value(capped, argocd, redis, value, words):
    redis.cli.load({TREE_KEY.format("app-0003"): value()})
    result = capped("tree", "app-0003")
    assert result.returncode == 2 and words in result.stderr


def test_a_cache_value_past_the_limit(capped, argocd, redis):
    redis.cli("SETRANGE", TREE_KEY.format("app-0003"), 65 * MIB, "x")
    result = capped("tree", "app-0003", "--request-timeout", "100s")
    assert result.returncode == 2 and "larger than 64 MiB" in result.stderr
