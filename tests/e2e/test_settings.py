"""Settings that come by Secrets and variables, the plans that change them, and what an HPA's status says."""
import json
import subprocess

import pytest

from support.answers import answer
from support.fake_cluster import Installation
from support.manifests import CONTROLLER, REDIS_PASSWORD
from support.redis_server import SENTINEL_GROUP

REPLICAS = "ARGOCD_CONTROLLER_REPLICAS"


def set_variables(argocd, **variables):
    """In the controller's template and pods. A value is a text, or a valueFrom."""
    workload = argocd.cluster.get("statefulsets", CONTROLLER)
    pods = [argocd.cluster.get("pods", name) for name in argocd.controllers]
    for item in workload, *pods:
        container, = item["spec"].get("template", item)["spec"]["containers"]
        container["env"] = [entry for entry in container["env"] if entry["name"] not in variables] + [
            {"name": name, "value" if isinstance(value, str) else "valueFrom": value}
            for name, value in variables.items()]
        argocd.put(item)


def from_secret(name, optional=False):
    return {"secretKeyRef": {"name": name, "key": "key", "optional": optional}}


def findings(run, *options):
    report = json.loads(run("doctor", "-o", "json", *options).stdout)
    return ({finding["rule"] for finding in report["findings"]},
            {rule["rule"]: rule["reason"] for rule in report["unchecked"]})


def test_a_count_in_a_secret_is_read_and_changed_there(run, argocd):
    argocd.put({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "sharding"},
                "stringData": {"key": "3"}})
    set_variables(argocd, **{REPLICAS: from_secret("sharding")})
    assert "replicas-env-mismatch" not in findings(run)[0]
    forward, back = run("simulate", "--replicas=4", "--plan").stdout.split("# The way back")
    assert """patch secret sharding --type merge -p '{"stringData":{"key":"4"}}'""" in forward
    assert """patch secret sharding --type merge -p '{"stringData":{"key":"3"}}'""" in back
    assert '"env"' not in forward + back


def test_a_count_that_cannot_be_read_is_not_taken_as_unset(run, argocd, cluster):
    set_variables(argocd, **{REPLICAS: from_secret("sharding")})
    cluster.faults.reply("secrets/sharding", 403, "forbidden")
    found, unchecked = findings(run)
    assert "replicas-env-mismatch" not in found and REPLICAS in unchecked["replicas-env-mismatch"]
    shards = answer(run("shards", "-o", "json"))
    assert [(pod["shard"], pod["replicas"]) for pod in shards["pods"]] == [(0, 3), (1, 3), (2, 3)]
    assert "denied" in run("shards").stderr
    cluster.faults.reply("metrics|portforward", 403, "forbidden")
    assert run("simulate", "--replicas=4", "--plan").returncode == 2


@pytest.mark.parametrize("variable", ["REDIS_SENTINEL_PASSWORD", "REDIS_USERNAME"])
def test_only_a_secret_that_is_needed_is_missed(run, argocd, variable):
    set_variables(argocd, **{variable: from_secret("absent", optional=True)})
    result = run("cache")
    assert (result.returncode, result.stderr) == (0, "")
    set_variables(argocd, REDIS_USERNAME=from_secret("absent"))
    assert '"absent" not found' in run("cache").stderr


def test_sentinels_may_be_given_by_variables(run, cluster, redis, start_redis):
    redis.cli("SET", "here", "value")
    dead, sentinel = start_redis(), start_redis(sentinel_of=redis)
    dead.stop()
    set_variables(Installation(cluster, replicas=1, redis=redis), REDIS_SENTINEL_MASTER=SENTINEL_GROUP,
                  REDIS_SENTINEL_HOSTS=f"a.localhost:{dead.port}, b.localhost:{sentinel.port}")
    assert [entry["key"] for entry in answer(run("cache", "-o", "json"))["entries"]] == ["here"]
    assert not cluster.requests("portforward")


def test_a_replica_that_the_user_names_is_no_fault_of_argo_cd(run, argocd, redis, start_redis):
    replica = start_redis(password=REDIS_PASSWORD)
    replica.cli("REPLICAOF", "127.0.0.1", redis.port)
    found, unchecked = findings(run, "--redis", replica.address)
    assert "redis-no-writable-master" not in found
    assert "--redis names a replica" in unchecked["redis-no-writable-master"]


def test_a_plan_that_is_cut_short_runs_nothing(run, argocd):
    plan = run("simulate", "--replicas=4", "--plan").stdout

    def commands_run(script):
        shell = subprocess.run(["sh"], input="kubectl() { echo ran; }\n" + script, capture_output=True,
                               text=True)
        return shell.stdout.count("ran")

    assert commands_run(plan) == 2
    assert commands_run(plan[:plan.index("# Every pod must restart")]) == 0


def test_a_plan_that_does_not_fit_leaves_no_file(argotop, terminal, argocd, tmp_path):
    folder = tmp_path / "plans"
    folder.mkdir()
    screen = terminal(["sh", "-c", f"trap '' XFSZ; ulimit -f 1; exec {argotop}"], size=(160, 40), cwd=folder)
    screen.wait_for("Shards · legacy · 3")
    screen.send("2", "+")
    screen.wait_for("3 → 4")
    screen.send("w")
    screen.wait_for("cannot be saved")
    assert not list(folder.iterdir())


def test_an_hpa_is_steady_only_near_its_target(run, argocd, cluster):
    def row_with(status):
        cluster.patch("horizontalpodautoscalers", "web", {"status": status}, "shop")
        return answer(run("scalers", "-o", "json"))["hpas"][0]

    most = row_with({})["maxReplicas"]
    assert row_with({})["status"] == "steady"
    hot = [{"type": "Resource", "resource": {"name": "cpu", "current": {"averageUtilization": 183}}}]
    assert row_with({"currentMetrics": hot})["status"] == "over target"
    assert row_with({"currentReplicas": most, "desiredReplicas": most})["status"] == \
        "over target at its maximum"
    blind = row_with({"desiredReplicas": 0, "currentMetrics": None, "conditions": [
        {"type": "ScalingActive", "status": "False", "reason": "FailedGetResourceMetric"}]})
    assert (blind["desiredReplicas"], blind["status"]) == (None, "cannot read its metrics")


def test_a_vpa_says_when_not_all_its_pods_were_read(run, argocd, cluster):
    page = {"metadata": {"continue": "more"}, "items": [{"metadata": {"name": "web"}}] * 100}
    cluster.faults.reply("shop/pods.labelSelector", 200, json.dumps(page))
    cluster.patch("verticalpodautoscalers", "web", {"spec": {"updatePolicy": {"updateMode": "Auto"}}}, "shop")
    vpa, = answer(run("scalers", "-o", "json"))["vpas"]
    assert vpa["eviction"] is None and "only 100 of its pods were read" in vpa["evictionReason"]
    assert "partly read" in run("scalers").stdout


def test_the_demos_overloaded_hpas_say_so(run):
    hpas = answer(run("--demo=traffic-spike", "--demo-steps=3", "scalers", "-o", "json"))["hpas"]
    status = {hpa["name"]: hpa["status"] for hpa in hpas}
    assert (status["cart"], status["web"]) == ("wants more than its maximum", "over target")
