"""The five panes against real Argo CD, from a laptop and from a pod."""
import pytest

from support.answers import answer, by
from support.kubernetes import timestamp


@pytest.fixture(params=["laptop", "pod"])
def place(request, lab):
    return getattr(lab, request.param)


def test_owners_are_the_controllers_own(lab, run, place):
    truth = lab.truth()
    shards = answer(run("shards", "-o", "json", via=place))
    assert (shards["algorithm"], shards["replicas"], shards["mode"]) == ("legacy", 3, "static")
    assert {pod["name"]: pod["apps"] for pod in shards["pods"]} == \
        {name: len(pod["apps"]) for name, pod in truth.items()}
    logged = truth["argocd-application-controller-0"]["map"]
    assert {cluster["server"]: cluster["predictedShard"] for cluster in shards["clusters"]} == logged
    for cluster in shards["clusters"]:
        assert cluster["state"] == "ok"
        assert cluster["owners"] == [f"argocd-application-controller-{logged[cluster['server']]}"]
    assert {source["state"] for source in shards["sources"]} == {"ok"}


def test_apps_are_those_of_kubectl(lab, run, place):
    apps = by("name", answer(run("apps", "-o", "json", via=place))["apps"])
    assert {name: app["sync"] for name, app in apps.items()} == \
        {app["metadata"]["name"]: app["status"]["sync"]["status"] for app in lab.get("applications")}
    assert {name: app["owners"] for name, app in apps.items()} == lab.owners()
    assert list(apps)[0] == "app-0001" and "broken.yaml" in apps["app-0001"]["error"]
    assert apps["app-0007"]["server"].startswith("https://cluster-"), "it names its cluster"


def test_cache_keys_are_those_of_a_scan(lab, run, place):
    def agree():
        entries = answer(run("cache", "-o", "json", via=place))["entries"]
        return entries if sorted(entry["key"] for entry in entries) == sorted(lab.redis.keys()) else None

    entry = next(entry for entry in lab.wait_until(agree)
                 if entry["family"] == "mfst" and entry["app"] == "app-0002")
    assert entry["revision"] == lab.get("application", "app-0002")["status"]["sync"]["revision"]
    assert entry["bytes"] == len(lab.redis.get(entry["key"]))
    assert 23 * 3600 < entry["ttlSeconds"] <= 24 * 3600
    assert entry["state"] == "current"


def test_queues_and_scalers(run, place):
    queues = answer(run("queues", "-o", "json", via=place))
    refresh = [queue for queue in queues["queues"] if queue["name"] == "app_reconciliation_queue"]
    assert [(queue["pod"][-1], queue["workers"]) for queue in refresh] == [("0", 20), ("1", 20), ("2", 20)]
    assert [server["ready"] for server in queues["repoServers"]] == [True]
    scalers = answer(run("scalers", "-o", "json", via=place))
    assert [(hpa["namespace"], hpa["name"], hpa["currentReplicas"]) for hpa in scalers["hpas"]] == \
        [("shop", "web", 2)]
    assert [vpa["mode"] for vpa in scalers["vpas"]] == ["Recreate"]
    general = by("name", scalers["nodeGroups"])["shop-general-a"]
    assert (general["minSize"], general["maxSize"], general["scaleUp"]) == (2, 10, "InProgress")


def test_every_pane_is_live(argotop, lab, terminal, place):
    screen = terminal([*place, argotop], size=(160, 48))
    for key, text in {"2": "9 ok", "3": "operation", "5": "managed-resources", "6": "shop-general-a",
                      "7": "hpa-vpa-conflict", "4": "40 apps"}.items():
        screen.send(key)
        screen.wait_for(text)
    screen.send("/", "label:probe", "Enter")
    screen.wait_for("0 of 40")
    lab.kubectl("label", "application", "app-0005", "probe=yes")
    screen.wait_for("app-0005")
    lab.kubectl("label", "application", "app-0005", "probe-")
    screen.wait_gone("app-0005")


def test_r_refreshes_the_selected_app(argotop, lab, terminal):
    before = lab.get("application", "app-0006")["status"]["reconciledAt"]
    lab.wait_until(lambda: timestamp() > before)
    screen = terminal([*lab.laptop, argotop])
    screen.send("4", "/", "app-0006", "Enter")
    screen.wait_for("1 of 40")
    screen.send("r")
    screen.wait_for("refresh app-0006: succeeded")
    assert lab.get("application", "app-0006")["status"]["reconciledAt"] > before


def test_argos_own_account_writes_only_when_told(lab, run):
    refused = run("refresh", "app-0002", via=lab.pod)
    assert refused.returncode == 1 and "--write" in refused.stderr
    assert run("refresh", "app-0002", "--write", via=lab.pod).returncode == 0


def test_a_lost_redis_comes_back(argotop, lab, terminal):
    screen = terminal([*lab.laptop, argotop, "--interval=1"], size=(160, 48))
    screen.send("5")
    screen.wait_for("resources-tree")
    lab.kubectl("scale", "deployment", "argocd-redis", "--replicas=0")
    screen.wait_for("redis ▲ stale")
    screen.wait_for("cache keys stale")
    lab.kubectl("scale", "deployment", "argocd-redis", "--replicas=1")
    screen.wait_for("redis ●", timeout=90)
    screen.wait_gone("cache keys stale")
