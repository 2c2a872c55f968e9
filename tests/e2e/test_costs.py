"""The costs and the sizing, on the fake cluster and in the demo."""
import json

import pytest

from support.answers import answer, by
from support.dashboard import source
from support.kubernetes import timestamp
from support.manifests import SAMPLES
from support.waiting import wait_until

SAMPLE = next(json.loads(line) for line in (SAMPLES / "controller-log-3.4.3.json.txt").open()
              if "Reconciliation completed" in line)
FOLLOWING = r"/log\?.*follow=true"


def reconciled(app, ms, age=0):
    fields = {**SAMPLE, "application": app, "time": timestamp(age), "time_ms": ms, "git_ms": ms * 3 // 4}
    return json.dumps(fields) + "\n"


def costs(run, *args, status=0):
    return answer(run("costs", *args, "-o", "json"), status)


def test_the_last_minute_of_every_log_adds_up(run, cluster, argocd):
    first, second = argocd.controllers[:2]
    cluster.append_log(first, reconciled("app-0001", 90000, age=300), age=300)
    cluster.append_log(first, reconciled("app-0001", 1000) * 2 + "panic: not a line of logrus")
    cluster.append_log(second, reconciled("app-0002", 6000))
    found = costs(run)
    assert [(cost["name"], cost["reconciles"], cost["seconds"], cost["share"]) for cost in found["costs"]] \
        == [("app-0002", 1, 6, 0.75), ("app-0001", 2, 2, 0.25)]
    assert (found["costs"][0]["mostOfIt"], found["costs"][0]["gitSeconds"]) == ("git", 4.5)
    assert [(cost["name"], cost["seconds"]) for cost in costs(run, "--by", "cluster")["costs"]] == \
        [("cluster-001", 6), ("cluster-000", 2)]
    repo = costs(run, "--by", "repo")["costs"][0]
    assert (repo["seconds"], repo["apps"], repo["share"]) == (8, 2, 1)


def test_for_leaves_out_what_came_before(run, cluster, argocd):
    cluster.append_log(argocd.controllers[0], reconciled("app-0001", 1000, age=20), age=20)
    assert costs(run, "--for", "1s")["costs"] == []


def test_logs_are_followed_only_while_the_pane_is_open(argotop, terminal, cluster, argocd):
    screen = terminal([argotop])
    screen.wait_for("Needs attention")
    assert not cluster.requests(FOLLOWING)
    screen.send("8")
    wait_until(lambda: cluster.log_followers == 3)
    cluster.append_log(argocd.controllers[0], reconciled("app-0007", 4200))
    screen.wait_for("4.2s")
    screen.send("Enter")
    wait_until(lambda: cluster.log_followers == 0)
    screen.wait_for("app-0007")


def test_a_flood_is_read_as_a_sample(run, cluster, argocd):
    flood = "".join(reconciled("app-0001", 10, age) * 500 for age in range(50, 0, -1))
    cluster.append_log(argocd.controllers[0], flood)
    cluster.append_log(argocd.controllers[1], reconciled("app-0002", 1000))
    found = costs(run)
    assert found["sampled"] and 0 < found["coverage"] < 1 and "A sample" in found["caveats"]
    assert [(cost["name"], cost["estimated"]) for cost in found["costs"]] == \
        [("app-0001", True), ("app-0002", False)]
    assert found["costs"][0]["reconciles"] > 10000, "scaled up from the few thousand lines that were read"


def test_without_the_right_it_says_what_to_grant(run, cluster, argocd):
    cluster.deny("pods/log")
    refused = run("costs")
    assert (refused.returncode, refused.stdout) == (2, "") and "pods/log" in refused.stderr
    found = costs(run, "--by", "repo")
    assert source(found, "reconcile logs")["state"] == "denied"
    assert "Grant get on pods/log" in found["caveats"]
    assert [(cost["seconds"], cost["remoteLoad"]) for cost in found["costs"]] == [(None, 0)]


def test_a_log_that_cannot_be_read_is_named(run, cluster, argocd):
    cluster.append_log(argocd.controllers[0], reconciled("app-0001", 1000))
    cluster.faults.reply("controller-1/log", 500, "the kubelet is away")
    found = costs(run)
    assert "controller-1 is left out" in found["caveats"] and found["costs"][0]["name"] == "app-0001"


def test_a_log_level_that_hides_the_lines_is_not_taken_for_idleness(run, cluster, argocd):
    for pod in argocd.controllers:
        container, = cluster.get("pods", pod)["spec"]["containers"]
        container["args"].append("--loglevel=warn")
        cluster.patch("pods", pod, {"spec": {"containers": [container]}})
    refused = run("costs")
    assert (refused.returncode, refused.stdout) == (2, "") and "log level warn" in refused.stderr


def test_text_from_a_log_stays_text(run, cluster, argocd):
    cluster.append_log(argocd.controllers[0], reconciled("\x1b[2Jhttps://me:hunter2@host", 1000))
    printed = run("costs", "-o", "json").stdout
    assert "host" in printed and "hunter2" not in printed and "\\u001b" not in printed


def test_a_storms_finding_leads_to_its_costs(argotop, terminal):
    screen = terminal([argotop, "--demo=refresh-storm", "--demo-steps=2", "--seed=1"], size=(120, 40))
    screen.wait_until_idle()
    screen.send("7")
    screen.wait_for(" reconcile-storm ")
    screen.send("/", "rule:reconcile-storm", "Enter", "Enter")
    screen.wait_for("Costliest apps")
    screen.wait_for("its objects")


def test_pods_show_their_use_against_their_limits(run):
    pods = by("pod", costs(run, "--demo")["pods"])
    assert len(pods) == 6
    for pod in pods.values():
        assert 0 < pod["cpuCores"] < pod["cpuLimitCores"] and 0 < pod["memoryBytes"] < pod["memoryLimitBytes"]


@pytest.mark.parametrize("fill", [10, 8])
def test_the_recommended_layout_keeps_its_promise(run, fill):
    def simulate(*args):
        return answer(run("--demo", "--seed=1", "simulate", *args, "-o", "json"))

    advice = simulate(f"--fill={fill}")
    assert advice["sizing"] == "reshard"
    pins = ["--balance=resources"] if advice["recommendedPins"] else []
    shards = simulate(f"--replicas={advice['recommendedReplicas']}",
                      f"--algorithm={advice['recommendedAlgorithm']}", *pins)["shards"]
    assert max(shard["estimatedMemoryBytes"] for shard in shards) <= fill / 100 * advice["memoryLimitBytes"]


def test_a_shard_that_would_pass_its_limit_is_warned_of(run, cluster, argocd):
    for pod in argocd.controllers:
        container, = cluster.get("pods", pod)["spec"]["containers"]
        limited = {**container, "resources": {"limits": {"memory": "1Gi"}}}
        cluster.patch("pods", pod, {"spec": {"containers": [limited]}})
        text = cluster.listener("argocd", pod, "8082").text()
        counts = "".join(f'argocd_cluster_api_resource_objects{{server="{server}"}} 1000\n'
                         for server in argocd.servers[pod])
        cluster.serve_metrics(pod, f"{text}{counts}process_resident_memory_bytes {700 * 2 ** 20}\n")
    found = answer(run("simulate", "--replicas=1", "-o", "json"))
    assert found["shards"][0]["overLimit"] and found["sizing"] == "fine"
    assert "estimated: shard 0 would pass the limit of 1.0 GiB" in found["summary"]
