"""A careless scale of real controllers, recorded and replayed."""
import json
import shutil
import subprocess

from support.answers import answer
from support.manifests import CONTROLLER, TESTS
from support.recorder import Recorder

# Each cluster has apps, so under round-robin each shard has too, whatever IDs the clusters get.
LAB_OPTIONS = {"replicas": 3, "clusters": 3, "apps": 10, "algorithm": "round-robin"}
# Rates and loads are of the seconds in which each process looked.
MEASURED = {"reconcileSeconds", "reconcilesPerSecond", "memoryBytes", "resources"}


def steady(document):
    return {table: [{field: value for field, value in row.items() if field not in MEASURED} for row in rows]
            if isinstance(rows, list) else rows for table, rows in document.items() if table != "sources"}


def test_a_careless_scale_replays_with_the_json_that_was_seen_live(argotop, run, lab, tmp_path):
    def look(ask):
        return [steady(ask(*command)) for command in (["shards"], ["apps"], ["simulate", "--replicas=4"])]

    def live(*command):
        return answer(run(*command, "-o", "json", via=lab.laptop))

    def moment_with(pods):
        """A moment at which the cluster stood still for a look before and after."""
        def find():
            seen = look(live)
            assert [pod["ready"] for pod in seen[0]["pods"]] == [True] * pods and seen[0]["observed"]
            at = recorder.wait_for_a_later_moment()
            assert look(lambda *command: recorder.replay(*command, "--at", at)) == seen == look(live)
            return at, seen, lab.owners()

        return lab.wait_until(find)

    with Recorder(argotop, tmp_path / "night.rec", via=lab.laptop) as recorder:
        recorder.wait_until_watching()
        lab.wait_until(lambda: len(lab.owners()) == 10)
        moments = [moment_with(3)]
        assert [f"{CONTROLLER}-2"] in moments[0][2].values()
        lab.kubectl("scale", "statefulset", CONTROLLER, "--replicas=2")
        moments.append(moment_with(2))
        for words in f"{CONTROLLER} 3 → 2", "from shard 2 to no controller", "ARGOCD_CONTROLLER_REPLICAS=3":
            assert not recorder.wait_for(words)["inferred"]
    for at, seen, owners in moments:
        assert look(lambda *command: recorder.replay(*command, "--at", at)) == seen
        assert {app["name"]: app["owners"] for app in seen[1]["apps"] if app["owners"]} == owners
    assert len(moments[1][2]) < 10


def test_the_recording_pod_meets_the_restricted_standard(lab, tmp_path):
    manifests = shutil.copytree(TESTS.parent / "data/kubernetes", tmp_path / "manifests")
    kustomization = manifests / "kustomization.yaml"
    kustomization.write_text(kustomization.read_text().replace("# patches:", "patches:"))
    lab.kubectl("label", "namespace", "argocd", "pod-security.kubernetes.io/warn=restricted")
    result = subprocess.run([*lab.exec, "kubectl", "apply", "-k", manifests, "--dry-run=server", "-o=json"],
                            capture_output=True, text=True, check=True)
    deployment, = [item for item in json.loads(result.stdout)["items"] if item["kind"] == "Deployment"]
    assert deployment["spec"]["template"]["spec"]["containers"][0]["command"][:2] == ["argotop", "record"]
    assert result.stderr == ""
