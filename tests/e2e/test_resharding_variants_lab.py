"""Dynamic distribution, Argo CD 2.12, and what else bears on the map."""
import json

from support.answers import answer
from test_resharding_lab import CONTROLLER, apps_in_state, run_script, shards_once, simulate, wait_for_map


def test_dynamic_scale_up_doubles_apps_until_the_plan_is_run(start_lab, run):
    lab = start_lab(dynamic=True, replicas=2, algorithm="round-robin")
    doubled = simulate(lab, run, "--replicas", 3)["scaleOnlySharedApps"]
    lab.kubectl("scale", "deployment", CONTROLLER, "--replicas=3")
    shards = shards_once(lab, run, lambda shards: [pod["ready"] for pod in shards["pods"]] == [True] * 3
                         and apps_in_state(shards, "shared") == doubled)
    assert sum(len(pods) == 2 for pods in lab.owners().values()) == doubled > 0
    assert shards["mode"] == "dynamic"
    assert [(pod["shard"], pod["replicas"]) for pod in shards["pods"]] == [(0, 2), (1, 2), (2, 3)]
    assert [slot["holder"] for slot in shards["slots"]] == [pod["name"] for pod in shards["pods"]]

    for replicas, algorithm in (3, "round-robin"), (2, "round-robin"), (3, "legacy"):
        simulation = simulate(lab, run, "--replicas", replicas, "--algorithm", algorithm)
        run_script(lab, simulation["plan"])
        wait_for_map(lab, {cluster["server"]: cluster["to"] for cluster in simulation["clusters"]}, replicas)


def predicted(lab, run):
    shards = answer(run("shards", "-o", "json", via=lab.laptop))
    return {cluster["server"]: cluster["predictedShard"] for cluster in shards["clusters"]}


def test_the_map_on_2_12_with_pins_and_apps_in_other_namespaces(start_lab, run):
    lab = start_lab(argocd="2.12.3", algorithm="consistent-hashing", compression="none")
    wait_for_map(lab, predicted(lab, run), 3)
    for name, pin in {"cluster-000": "2", "cluster-001": "7", "cluster-002": "1\n"}.items():
        lab.kubectl("patch", "secret", name, "-p", json.dumps({"stringData": {"shard": pin}}))
    lab.kubectl("create", "namespace", "team-a")
    lab.kubectl("patch", "appproject", "default", "--type=merge", "-p",
                '{"spec": {"sourceNamespaces": ["team-*"]}}')
    lab.kubectl("patch", "configmap", "argocd-cmd-params-cm", "-p",
                '{"data": {"application.namespaces": "team-*"}}')
    lab.apply(*({"apiVersion": app["apiVersion"], "kind": app["kind"], "spec": app["spec"],
                 "metadata": {"name": app["metadata"]["name"], "namespace": "team-a"}}
                for app in lab.get("applications") if "syncPolicy" not in app["spec"]))
    lab.replace_pods(f"app.kubernetes.io/name={CONTROLLER}")
    shards_once(lab, run, lambda shards: len(shards["pods"]) == 3 and apps_in_state(shards, "ok") == 50)
    expected = predicted(lab, run)
    assert [pod["map"] for pod in lab.truth().values()] == [expected] * 3

    assert run("refresh", "team-a/app-0003", via=lab.laptop).returncode == 0
    diff = run("diff", "team-a/app-0003", via=lab.laptop)
    assert diff.returncode == 1 and "+   color: blue" in diff.stdout
    assert run("diff", "app-0002", via=lab.laptop).returncode == 0


def test_an_edited_configmap_does_not_speak_for_running_pods(start_lab, run):
    lab = start_lab(algorithm="round-robin")
    before = predicted(lab, run)
    lab.kubectl("patch", "configmap", "argocd-cmd-params-cm", "-p",
                '{"data": {"controller.sharding.algorithm": "legacy"}}')
    assert predicted(lab, run) == before == lab.truth()[f"{CONTROLLER}-0"]["map"]
