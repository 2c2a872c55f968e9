"""The doctor and the top line on a fleet in which much is wrong at once."""
import base64
import itertools
import json

import pytest

from support.dashboard import report, show
from support.kubernetes import running_pod_status, timestamp
from support.manifests import REPO_SERVER
from support.sound import make_sound

WORDS = ["".join(letters) for letters in itertools.product("bcdfg", "aeiou", "lmnrs")]


def condition(kind, message):
    return {"conditions": [{"type": kind, "message": message, "lastTransitionTime": timestamp(600)}]}


def syncing(message, **more):
    state = {"phase": "Running", "message": message, "startedAt": timestamp(900), **more}
    return {"operation": {"sync": {}}, "status": {"operationState": state}}


def trouble(number):
    word = WORDS[number]
    return [
        {"status": {"sync": {"status": "Unknown"}, **condition("ComparisonError", f"no chart {word}")}},
        syncing(f"{word} is invalid. Retrying attempt #3 at 1:00PM.", retryCount=3),
        syncing(f"waiting for completion of hook batch/Job/{word}"),
        {"status": condition("SharedResourceWarning", f"ConfigMap/{word} is part of applications x and y")},
        {"status": {"sync": {"status": "OutOfSync"}, **condition("SyncError", f"skipping {word}")}},
    ][number % 5]


def test_an_outage_stands_above_assorted_troubles(argotop, terminal, run, cluster, argocd, redis):
    servers = sorted(set().union(*argocd.servers.values()))
    for number in range(4000):
        patch = trouble(number) if number < 80 else None
        argocd.add_app(f"many-{number}", servers[number % len(servers)], patch=patch)
    for number in range(6):
        argocd.add_app(f"lost-{number}", servers[0], "Unknown", patch={
            "spec": {"project": "lost"}, "status": condition("ComparisonError", "something new")})
    make_sound(cluster, redis)
    findings = report(run, "doctor", status=1)["findings"]
    first, *others = [each for each in findings if each["severity"] != "info"]
    assert first["severity"] == "critical" and first["evidence"].startswith("all 6 apps of project lost")
    assert {each["severity"] for each in others} == {"warning"} and len(others) < 14
    assert sum(each["apps"] for each in others) == 80

    screen = terminal([argotop], size=(80, 24))
    screen.wait_for("✖ all 6 apps of project lost", 60)
    show(screen, "7")


def test_the_top_line_is_green_only_while_all_is_seen(argotop, terminal, cluster, argocd, redis):
    make_sound(cluster, redis)
    screen = terminal([argotop], size=(160, 40))
    screen.wait_for("● 9 of 12 apps run their target and are healthy · 3 held back")
    cluster.faults.reply("proxy|portforward", 503)
    screen.wait_for("nothing found, but not all was seen")


def test_a_status_that_says_nothing_is_explained_by_the_log(run, cluster, argocd):
    argocd.add_app("mute", sync="Unknown")
    cluster.append_log(argocd.controllers[0],
                       'level=warning msg="no such plugin: password=hunter22" application=mute\n')
    [app] = report(run, "apps", "--filter", "name:mute")["apps"]
    assert app["state"] == "broken" and "no such plugin" in app["reason"] and "hunter22" not in app["reason"]


def refusal_of_3_4(app, error, time):
    return json.dumps({"app-namespace": "argocd", "application": app, "error": error, "level": "warning",
                       "msg": "Error updating application", "time": time})


def refusal_of_2_12(app, error, time):
    message = json.dumps(f"Error updating application: {error}")
    return f'time="{time}" level=warning msg={message} app-namespace=argocd application={app}'


@pytest.mark.parametrize("refusal", [refusal_of_3_4, refusal_of_2_12])
def test_a_status_that_cannot_be_written_is_not_trusted(run, cluster, argocd, redis, refusal):
    # The first has missed two comparisons, and is not stale yet. The last was written after its refusal.
    for app, reconciled in {"late": 400, "recent": 120, "recovered": 30}.items():
        argocd.add_app(app, patch={"metadata": {"creationTimestamp": timestamp(3600)},
                                   "status": {"reconciledAt": timestamp(reconciled)}})
        error = f'applications.argoproj.io "{app}" is forbidden: ValidatingAdmissionPolicy denied request'
        cluster.append_log(argocd.controllers[-1], refusal(app, error, timestamp(60)) + "\n")
    argocd.add_app("unlucky", patch={"metadata": {"creationTimestamp": timestamp(3600)},
                                     "status": {"reconciledAt": timestamp(120)}})
    cluster.append_log(argocd.controllers[0], refusal("unlucky", "i/o timeout", timestamp(60)) + "\n")
    make_sound(cluster, redis)
    frozen = report(run, "apps", "--filter", "state:frozen")["apps"]
    assert [app["name"] for app in frozen] == ["late", "recent"]
    finding = report(run, "doctor", status=1)["findings"][0]
    assert finding["rule"] == "status-unwritable" and "denied request" in finding["evidence"]
    assert "webhook or policy" in finding["fix"]
    assert run("wait", "late", "--for", "1s").returncode == 1


def test_a_refusal_stands_after_the_log_has_moved_on(argotop, terminal, cluster, argocd):
    pod = argocd.controllers[0]
    argocd.add_app("late", patch={"metadata": {"creationTimestamp": timestamp(3600)},
                                  "status": {"reconciledAt": timestamp(400)}})
    argocd.add_app("mute", sync="Unknown")
    cluster.set_log(pod, refusal_of_3_4("late", "late is forbidden", timestamp(60)) + "\n")
    screen = terminal([argotop], size=(200, 40))
    screen.send("4")
    screen.wait_for("the status cannot be written")
    cluster.set_log(pod, 'level=warning msg="a later word" application=mute\n')
    assert "the status cannot be written" in screen.wait_for("a later word")
    cluster.patch("applications", "late", {"status": {"reconciledAt": timestamp()}})
    screen.wait_gone("the status cannot be written")


def test_no_log_is_read_while_every_app_is_on_time(run, cluster, argocd, redis):
    make_sound(cluster, redis)
    report(run, "doctor")
    assert not cluster.requests("/log")


def test_an_app_that_nobody_watches_is_named(run, cluster, argocd, redis):
    make_sound(cluster, redis)
    argocd.add_app("theirs", patch={"metadata": {"namespace": "other"},
                                    "status": {"controllerNamespace": "other"}})
    report(run, "doctor")
    argocd.add_app("stray", patch={"metadata": {"namespace": "team-a"}, "status": None})
    assert "team-a/stray" in report(run, "doctor", status=1)["findings"][0]["evidence"]


def test_a_rotated_password_shows_once_a_client_has_restarted(argotop, terminal, cluster, argocd, redis):
    make_sound(cluster, redis)
    screen = terminal([argotop], size=(160, 40))
    screen.wait_for("● 9 of 12 apps")
    cluster.patch("secrets", "argocd-redis", {"data": {"auth": base64.b64encode(b"rotated").decode()},
                                              "metadata": {"managedFields": [{"time": timestamp()}]}})
    pod = cluster.get("pods", argocd.pods[REPO_SERVER][0])
    cluster.put({**pod, "status": running_pod_status(pod, pod["status"]["podIP"], timestamp())})
    screen.wait_for("Redis still has the old password")
