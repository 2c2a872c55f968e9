"""A managed cluster that is a real API server of its own: which cluster is read, and as whom."""
import json
import re

import pytest

from support.answers import answer
from support.kubernetes import timestamp
from support.manifests import TESTS

LAB_OPTIONS = {"replicas": 1, "clusters": 0, "apps": 0, "second": True}
ROLES = TESTS.parent / "data/kubernetes"
LAST_WORDS = "fatal: DB_URL is not set"
POD = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "till", "namespace": "default"},
       "spec": {"nodeName": "lab", "containers": [{"name": "main", "image": "registry.lab.test/till:1"}]}}
CRASHING = {"phase": "Running", "containerStatuses": [{
    "name": "main", "image": "registry.lab.test/till:1", "imageID": "", "ready": False, "restartCount": 3,
    "state": {"waiting": {"reason": "CrashLoopBackOff", "message": "back-off 40s"}},
    "lastState": {"terminated": {"exitCode": 1, "reason": "Error"}}}]}


def event(message):
    return {"apiVersion": "v1", "kind": "Event", "metadata": {"name": "till.1", "namespace": "default"},
            "involvedObject": {"kind": "Pod", "name": "till", "namespace": "default"}, "type": "Warning",
            "reason": "BackOff", "message": message, "lastTimestamp": timestamp()}


def hpa(name):
    return {"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": {"name": name},
            "spec": {"maxReplicas": 3,
                     "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": name}}}


def administer(lab, *args, stdin=None):
    return lab.kubectl(f"--kubeconfig={lab.state}/second/kubeconfig-admin", *args, stdin=stdin)


def as_alice(lab):
    return [*lab.laptop, "env", f"KUBECONFIG={lab.state}/kubeconfig:{lab.state}/second/kubeconfig-alice"]


def our_requests(lab):
    whole_lines = (lab.state / "second/audit.log").read_text().split("\n")[:-1]
    return [entry for entry in map(json.loads, whole_lines)
            if entry["stage"] == "RequestReceived" and entry.get("userAgent", "").startswith("argotop")]


@pytest.fixture(scope="module")
def crashing(lab):
    """The app till crashes in the second cluster. The first has a pod and an Event of the same names."""
    lab.kubectl("-n", "default", "create", "serviceaccount", "decoy")
    lab.apply({**POD, "spec": {**POD["spec"], "serviceAccountName": "decoy"}}, event("in the first cluster"))
    for item in (event("in the second cluster"), hpa("only-in-the-second")):
        administer(lab, "create", "-f", "-", stdin=json.dumps(item))
    for role in ("workloads", "autoscalers"):
        administer(lab, "apply", "-f", ROLES / f"{role}.yaml")
        administer(lab, "create", "clusterrolebinding", role, f"--clusterrole=argotop-{role}", "--user=alice")
    (lab.state / "logs/till.log").write_text(f"starting\n{LAST_WORDS}\n")
    revision = lab.commit({"till/pod.json": json.dumps(POD)})
    lab.apply({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "till"},
               "spec": {"project": "default", "destination": {"name": "second", "namespace": "default"},
                        "source": {"repoURL": f"file://{lab.state}/repo", "path": "till",
                                   "targetRevision": revision},
                        "syncPolicy": {"automated": {}}}})
    lab.wait_until(lambda: administer(lab, "patch", "pod", "till", "--subresource=status", "--type=merge",
                                      "-p", json.dumps({"status": CRASHING})))

    def is_degraded():
        lab.kubectl("annotate", "application", "till", "--overwrite", "argocd.argoproj.io/refresh=normal")
        return lab.get("application", "till").get("status", {}).get("health", {}).get("status") == "Degraded"

    lab.wait_until(is_degraded)
    return lab


def test_without_a_context_the_credentials_of_argo_cd_are_not_used(crashing, run):
    """Both can read the cluster's Secret, and reach its server."""
    before = our_requests(crashing)
    for via in (crashing.laptop, crashing.pod):
        for command in (("logs", "till"), ("events", "till"), ("scalers", "--cluster", "second")):
            result = run(*command, via=via)
            assert result.returncode == 2 and "no context of yours has the server of second" in result.stderr
            assert "first cluster" not in result.stdout and LAST_WORDS not in result.stdout
    assert our_requests(crashing) == before


def test_commands_read_the_second_cluster_as_the_user(crashing, run):
    via = as_alice(crashing)
    assert run("logs", "till", via=via).stdout == f"starting\n{LAST_WORDS}\n"
    events = answer(run("events", "till", "-o", "json", via=via))["events"]
    assert [each["message"] for each in events if each["reason"] == "BackOff"] == ["in the second cluster"]
    assert "OperationCompleted" in [each["reason"] for each in events]
    scalers = run("scalers", "--cluster", "second", via=via)
    assert "only-in-the-second" in scalers.stdout and "shop/web" not in scalers.stdout
    assert "denied" not in scalers.stderr
    requests = our_requests(crashing)
    assert {entry["user"]["username"] for entry in requests} == {"alice"}
    assert {entry["verb"] for entry in requests} <= {"get", "list", "watch"}
    assert any("/pods/till/log" in entry["requestURI"] for entry in requests)
    assert not any("secrets" in entry["requestURI"] for entry in requests)


def test_a_context_that_leads_to_another_cluster_is_noticed(crashing, run, tmp_path):
    (tmp_path / "argotop").mkdir()
    (tmp_path / "argotop/config.yaml").write_text("cluster-contexts: {second: lab}\n")
    result = run("logs", "till", via=crashing.laptop, env={"XDG_CONFIG_HOME": str(tmp_path)})
    assert result.returncode == 2 and "context lab leads to another cluster" in result.stderr


def test_a_crash_is_explained_one_key_from_the_row(crashing, argotop, terminal):
    screen = terminal([*as_alice(crashing), argotop], size=(80, 24))
    screen.wait_for("help")
    screen.send("4")
    screen.wait_for(re.compile(r"till .*degraded"))
    screen.send("o")
    for text in (LAST_WORDS, "main: CrashLoopBackOff, 3 restarts", "through context alice@second"):
        screen.wait_for(text)
    screen.send("Esc", "t")
    screen.wait_for(re.compile("(?s)Resource tree.*Pod default/till +Synced"))
    screen.send("Enter")
    screen.wait_for("# Pod default/till in second, through context alice@second")
    assert "another cluster" not in screen.text()
    assert {entry["user"]["username"] for entry in our_requests(crashing)} == {"alice"}
