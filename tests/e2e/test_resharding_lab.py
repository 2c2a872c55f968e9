"""The simulator's predictions and plans, against what real controllers then do."""
import subprocess

import pytest

from support.answers import answer

CONTROLLER = "argocd-application-controller"


def simulate(lab, run, *options):
    return answer(run("simulate", "-o", "json", *options, via=lab.laptop))


def run_script(lab, script):
    result = subprocess.run([*lab.exec, "sh", "-ec", script], capture_output=True, text=True, timeout=400)
    assert result.returncode == 0, result.stdout + result.stderr


def wait_for_map(lab, expected, pods):
    """Until every pod has logged that map, and every app has exactly one owner."""
    def settled():
        truth = lab.truth()
        claimed = [app for pod in truth.values() for app in pod["apps"]]
        return len(truth) == pods and len(claimed) == len(set(claimed)) == len(lab.get("applications")) \
            and all(pod["map"] == expected for pod in truth.values())

    lab.wait_until(settled)


def shards_once(lab, run, holds):
    def look():
        shards = answer(run("shards", "-o", "json", via=lab.laptop))
        return shards if shards["observed"] and holds(shards) else None

    return lab.wait_until(look)


def apps_in_state(shards, state):
    return sum(cluster["apps"] for cluster in shards["clusters"] if cluster["state"] == state)


@pytest.mark.parametrize("options", [
    ("--replicas", 2, "--algorithm", "round-robin"),
    ("--replicas", 4, "--algorithm", "consistent-hashing"),
    ("--replicas", 3, "--algorithm", "legacy", "--balance"),
], ids=lambda options: options[3])
def test_the_plan_gives_the_simulated_map(lab, run, options):
    simulation = simulate(lab, run, *options)
    run_script(lab, simulation["plan"])
    expected = {cluster["server"]: cluster["to"] for cluster in simulation["clusters"]}
    wait_for_map(lab, expected, options[1])
    truth = lab.truth()
    assert [len(truth[f"{CONTROLLER}-{shard['shard']}"]["apps"]) for shard in simulation["shards"]] == \
        [shard["apps"] for shard in simulation["shards"]]
    shards = shards_once(lab, run, lambda shards: apps_in_state(shards, "ok") == 40)
    assert (shards["algorithm"], shards["replicas"]) == (options[3], options[1])


def test_the_way_back_restores_the_spec_and_the_map(lab, run):
    def spec():
        return lab.get("statefulset", CONTROLLER)["spec"]

    before = spec()
    simulation = simulate(lab, run, "--replicas", 2, "--algorithm", "consistent-hashing", "--balance")
    run_script(lab, simulation["plan"])
    run_script(lab, simulation["plan"].partition("# The way back\n")[2].replace("#   ", ""))
    wait_for_map(lab, {cluster["server"]: cluster["from"] for cluster in simulation["clusters"]}, 3)
    after = spec()
    for workload in before, after:
        workload["template"]["spec"]["containers"][0]["env"].sort(key=lambda entry: entry["name"])
        workload["template"]["metadata"].pop("annotations", None)
    assert after == before


def test_a_bare_scale_up_idles_one_pod_and_doubles_shard_0(lab, run):
    simulation = simulate(lab, run, "--replicas", 5)
    assert "pod 3 would sit idle, pod 4 would double shard 0" in simulation["summary"]
    lab.kubectl("scale", "statefulset", CONTROLLER, "--replicas=5")
    doubled = simulation["scaleOnlySharedApps"]
    shards = shards_once(lab, run, lambda shards: [pod["ready"] for pod in shards["pods"]] == [True] * 5
                         and apps_in_state(shards, "shared") == doubled)
    truth = lab.truth()
    assert truth[f"{CONTROLLER}-3"]["apps"] == []
    assert truth[f"{CONTROLLER}-4"]["apps"] == truth[f"{CONTROLLER}-0"]["apps"]
    assert len(truth[f"{CONTROLLER}-4"]["apps"]) == doubled > 0
    assert [pod["shard"] for pod in shards["pods"]] == [0, 0, 1, 2, 3]


def test_a_bare_scale_down_orphans_apps(lab, run):
    orphans = simulate(lab, run, "--replicas", 2)["scaleOnlyUnownedApps"]
    lab.kubectl("scale", "statefulset", CONTROLLER, "--replicas=2")
    shards = shards_once(lab, run, lambda shards: len(shards["pods"]) == 2
                         and not apps_in_state(shards, "unknown"))
    assert apps_in_state(shards, "unowned") == 40 - len(lab.owners()) == orphans > 0
