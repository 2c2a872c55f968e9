"""What the timeline says of changes in the fake cluster, and of the time before it was watched."""
import re

import pytest

from support.answers import answer
from support.kubernetes import running_pod_status, timestamp
from support.manifests import CONTROLLER
from support.recorder import Recorder
from support.sound import make_sound
from support.waiting import wait_until

COMMIT = "fc21b69" + 33 * "0"


@pytest.fixture
def recorder(argotop, argocd, cluster, redis, cleanup, tmp_path):
    make_sound(cluster, redis)
    recorder = cleanup.enter_context(Recorder(argotop, tmp_path / "night.rec"))
    recorder.wait_until_watching()
    return recorder


def restart(cluster, name, seconds_ago):
    pod = cluster.get("pods", name)
    pod["status"] = running_pod_status(pod, pod["status"]["podIP"], timestamp(seconds_ago), restarts=1)
    pod["status"]["containerStatuses"][0]["lastState"] = {
        "terminated": {"reason": "OOMKilled", "exitCode": 137, "finishedAt": timestamp(seconds_ago)}}
    cluster.put(pod)


def add_event(argocd, message, seconds_ago=60):
    argocd.put({"apiVersion": "v1", "kind": "Event", "metadata": {"name": "app-0001.1"}, "type": "Warning",
                "involvedObject": {"kind": "Application", "name": "app-0001", "namespace": "argocd"},
                "reason": "OperationCompleted", "message": message, "lastTimestamp": timestamp(seconds_ago)})


def test_the_past_is_pieced_together_with_nothing_recorded(run, argocd, cluster):
    def deployed(number, seconds_ago, who):
        return {"id": number, "revision": COMMIT, "deployedAt": timestamp(seconds_ago), "initiatedBy": who}

    for app in cluster.items("applications"):
        cluster.patch("applications", app["metadata"]["name"], {"status": {"history": []}})
    for name in "app-0001", "app-0002":
        cluster.patch("applications", name, {"status": {"history": [
            deployed(1, 7200, {"automated": True}), deployed(2, 600, {"username": "dana"})]}})
    restart(cluster, argocd.controllers[1], 300)
    add_event(argocd, "Sync operation failed: quota exceeded")

    def told(*options):
        entries = answer(run("timeline", *options, "--filter", "!created", "-o", "json"))["timeline"]
        return [entry["text"] for entry in entries if entry["inferred"]]

    assert told() == ["dana deployed fc21b69 to 2 apps",
                      f"{CONTROLLER}-1 restarted: OOMKilled, exit code 137; 1 restart so far",
                      "app-0001: Sync operation failed: quota exceeded"]
    assert told("--since", "3h")[0] == "auto-sync deployed fc21b69 to 2 apps"
    assert told("--app", "app-0002") == ["dana deployed fc21b69 to 2 apps"]
    assert told("--app", "app-0004") == []


def test_markdown_keeps_a_message_in_its_cell(run, argocd):
    add_event(argocd, "a | b <img src=x> [link](https://example.com)\n# title --set db.password=hunter2")
    row, = [line for line in run("timeline", "-o", "markdown").stdout.splitlines() if "img" in line]
    assert len(re.findall(r"(?<!\\)\|", row)) == 5 and "title" in row
    assert not re.search(r"(?<!\\)[<\[]", row) and "hunter2" not in row


def test_one_commit_to_many_apps_is_one_entry(recorder, cluster):
    names = [f"app-{number:04d}" for number in range(6)]
    for name in names:
        cluster.patch("applications", name, {"status": {"sync": {"revision": COMMIT}, "operationState": {
            "phase": "Succeeded", "startedAt": timestamp(-1), "finishedAt": timestamp(-1),
            "operation": {"initiatedBy": {"automated": None, "username": "dana"},
                          "sync": {"revision": COMMIT}},
            "syncResult": {"revision": COMMIT}}}})
    commit = recorder.wait_for("fc21b69 became the target of 6 apps")
    assert (commit["kind"], sorted(commit["members"]), commit["inferred"]) == ("commit", names, False)
    recorder.wait_for("dana started a sync of 6 apps to fc21b69")
    assert len(recorder.entries("--filter", "kind:commit")) == 1
    assert recorder.entries("--filter", "kind:commit", "--app", "app-0009") == []


def test_changes_to_the_control_plane_are_told_without_their_secrets(recorder, argocd, cluster):
    restart(cluster, argocd.controllers[0], -1)
    cluster.patch("configmaps", "argocd-cm", {"data": {"timeout.reconciliation": "600s",
                                                       "oidc.config": "clientSecret: hunter2"}})
    cluster.patch("horizontalpodautoscalers", "web", {"status": {"desiredReplicas": 4}}, "shop")
    argocd.add_cluster("newcomer", "https://newcomer.example.com")
    for words in "controller-0 restarted: OOMKilled", "HPA shop/web 2 → 4", "newcomer joined Argo CD":
        recorder.wait_for(words)
    setting = recorder.wait_for("timeout.reconciliation")["text"]
    assert "→ 600s" in setting and "oidc.config" in setting and "hunter2" not in setting


def test_a_finding_that_ends_keeps_its_evidence_and_its_times(recorder, argocd):
    pod = argocd.controllers[0]
    servers, argocd.servers[pod] = argocd.servers[pod], set()
    moved = recorder.wait_for("went from shard 0 to no controller")
    assert set(moved["members"]) <= servers
    assert recorder.wait_for("have no controller")["endedAt"] is None
    argocd.servers[pod] = servers
    recorder.wait_for("went from frozen to ok")
    ended_at = wait_until(lambda: recorder.wait_for("have no controller")["endedAt"])
    assert moved["at"] <= ended_at
    assert "have no controller" not in str(recorder.replay("doctor")["findings"])
    assert recorder.entries("--filter", "kind:owner", "--shard", "0") != []


def test_a_time_in_which_the_apps_could_not_be_read_is_told(recorder, cluster):
    cluster.stop()
    assert recorder.wait_for("the apps cannot be read")["severity"] == "warning"
    assert recorder.run("doctor").returncode != 0
    cluster.start()


def test_your_own_requests_are_on_the_timeline(argotop, terminal, controller):
    screen = terminal([argotop])
    screen.send("4", "/", "app-0002", "Enter")
    screen.wait_for("app-0002")
    screen.wait_until_idle()
    screen.send("r", "W")
    screen.wait_for(re.compile(r"request +.*refresh.*app-0002"))


def test_a_finding_that_cannot_be_checked_is_not_called_over(argotop, terminal, argocd, cluster):
    screen = terminal([argotop], size=(160, 40))
    screen.send("7", "/", "vpa", "Enter")
    screen.wait_for("shop/web")
    screen.send("Enter")
    screen.wait_for("c copies the fix")
    cluster.stop()
    screen.wait_for("It cannot be told whether this is over")
    cluster.start()


def test_syncs_do_not_crowd_a_setting_out_of_what_came_before(argotop, terminal, recorder, argocd, cluster):
    cluster.patch("configmaps", "argocd-cm", {"data": {"exec.enabled": "true"}})
    recorder.wait_for("exec.enabled")
    recorder.wait_for_a_later_moment()
    for digit in "0123456":
        cluster.patch("applications", f"app-000{digit}", {"status": {"sync": {"revision": 40 * digit}}})
    recorder.wait_for("became the target", times=7)
    argocd.servers[argocd.controllers[0]] = set()
    recorder.wait_for("have no controller")
    recorder.stop()
    screen = terminal([argotop, "--replay", recorder.path], size=(160, 50))
    screen.send("9", "/", "kind:finding controller", "Enter")
    screen.wait_gone("became the target")
    screen.wait_for("goes on")
    screen.send("Enter")
    screen.wait_for("Just before it began")
    screen.wait_for("exec.enabled")


def test_an_entry_that_cannot_name_all_its_apps_is_only_perhaps_about_one(run):
    told = run("--demo=scale-down", "--demo-apps=7000", "timeline", "--for", "25s", "--app", "none").stdout
    assert re.search(r"finding +perhaps: \d{4} apps on .* have no controller", told)
