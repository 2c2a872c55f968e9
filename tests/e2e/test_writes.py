"""Refusals, and the question before a sync, on the fake cluster."""
import gzip
import json

import pytest

from support.answers import answer

APP = "app-0003"
LEFTOVER = {"kind": "ConfigMap", "namespace": "shop", "name": "old"}


def outcome(run, *args, status=1):
    request = answer(run(*args, "--yes", "-o", "json"), status)["requests"][0]
    return f"{request['state']}: {request['message']}"


def operations_sent(cluster):
    return [request for request in cluster.requests("^PATCH") if b'"/operation"' in request.body]


def cache_leftover(redis, options):
    live = {"metadata": {"annotations": {"argocd.argoproj.io/sync-options": options}}}
    value = json.dumps([{**LEFTOVER, "liveState": json.dumps(live), "targetState": "null"}])
    redis.cli.load({f"app|managed-resources|{APP}|1.8.3.gz": gzip.compress(value.encode())})


@pytest.fixture
def leftover(cluster, controller):
    cluster.patch("applications", APP, {"status": {"resources": [{**LEFTOVER, "requiresPruning": True}]}})


@pytest.mark.parametrize("options, flags, total, fate", [
    ("", ["--prune"], "ON: 1 resource would be deleted.", "DELETES"),
    ("", ["--prune", "--dry-run"], "nothing would be deleted (1 without dry run)", "as this is a dry run:"),
    ("Prune=false", ["--prune"], "ON: nothing would be deleted.", "keeps, as it has Prune=false:"),
    ("Prune=confirm", ["--prune"], "1 resource would", "waits for approval (Prune=confirm), then DELETES"),
    ("Prune=confirm", [], "nothing would be deleted (1 with it)", "approval (Prune=confirm), then keeps"),
])
def test_the_question_goes_by_the_resources_options(run, redis, leftover, options, flags, total, fate):
    cache_leftover(redis, options)
    question = run("sync", APP, "--yes", *flags).stderr
    assert total in question and f"{fate} ConfigMap shop/old" in question and "cannot tell" not in question


def test_without_redis_the_question_owns_up_and_the_sync_goes_on(run, cluster, leftover):
    cluster.deny("pods/portforward")
    result = run("sync", APP, "--yes", "--prune")
    assert result.returncode == 0 and "DELETES" not in result.stderr
    for words in "up to 1 resource would be deleted", "may delete ConfigMap shop/old", "cannot tell which":
        assert words in result.stderr


def test_a_protection_that_goes_meanwhile_stops_the_sync(argotop, terminal, cluster, redis, leftover):
    cache_leftover(redis, "Prune=false")
    screen = terminal([argotop], size=(160, 40))
    screen.send("4", "/", APP, "Enter")
    screen.wait_for("1 of")
    screen.send("s")
    screen.wait_for("keeps, as it has Prune=false: ConfigMap shop/old")
    screen.send("p")
    screen.wait_for("Prune is ON: nothing would be deleted")
    cache_leftover(redis, "")
    screen.send("y")
    screen.wait_for("has changed since it was shown")
    assert not operations_sent(cluster)


def test_a_null_that_appears_during_the_refresh_stops_the_sync(run, cluster, controller):
    act = cluster.after_patch
    cluster.patch("applications", APP, {"spec": {"source": {"helm": {"valuesObject": {"a": 1}}}}})

    def compare_then_edit(app):
        with cluster.lock:
            act(app)
            cluster.patch("applications", APP,
                          [{"op": "add", "path": "/spec/source/helm/valuesObject/limit", "value": None}])

    cluster.after_patch = compare_then_edit
    assert "refused: its spec has changed" in outcome(run, "sync", APP) and not operations_sent(cluster)


def test_a_refresh_that_was_under_way_does_not_choose_the_revision(run, cluster, controller):
    act, revisions = cluster.after_patch, ["before-the-commit", "newest"]

    def compare(app):
        if revisions:
            cluster.patch("applications", APP, {"status": {"sync": {"revision": revisions.pop(0)}}})
        act(app)

    cluster.patch("applications", APP, {"metadata": {"annotations": {"argocd.argoproj.io/refresh": "hard"}}})
    cluster.after_patch = compare
    assert answer(run("sync", APP, "--yes", "-o", "json"))["requests"][0]["revision"] == "newest"


def test_an_operation_that_is_lost_under_way_ends_the_wait(run, cluster, controller):
    act = cluster.after_patch

    def lose(app):
        if "operation" not in app:
            return act(app)
        state = {"phase": "Running", "operation": app["operation"]}
        cluster.patch("applications", APP, {"operation": None, "status": {"operationState": state}})

    cluster.after_patch = lose
    assert "failed: its status says that an operation runs" in outcome(run, "sync", APP)


def test_a_refresh_that_leaves_the_status_unknown_fails(run, cluster, controller):
    cluster.patch("applications", APP, {"status": {"sync": {"status": "Unknown"}}})
    assert outcome(run, "refresh", APP) == "failed: its sync status is unknown"


@pytest.mark.parametrize("action, enabled, owner, reason", [
    ("refresh", "", None, "namespace team is not among application.namespaces"),
    ("refresh", "team", "other", "it belongs to the Argo CD in namespace other"),
    ("sync", "team", None, "project default does not allow apps in namespace team"),
    ("terminate", "team", None, "project default does not allow apps in namespace team"),
])
def test_an_app_in_a_wrong_namespace_is_left_alone(run, cluster, argocd, action, enabled, owner, reason):
    cluster.patch("configmaps", "argocd-cmd-params-cm", {"data": {"application.namespaces": enabled}})
    argocd.add_app("guest", patch={"metadata": {"namespace": "team"},
                                   "status": {"controllerNamespace": owner}})
    assert outcome(run, action, "team/guest") == f"refused: {reason}" and not cluster.requests("^PATCH")


def test_the_servers_flag_decides_on_replace_before_the_configmap(run, cluster, argocd, controller):
    cluster.patch("applications", APP, {"spec": {"syncPolicy": {"syncOptions": ["Replace=true"]}}})
    cluster.patch("configmaps", "argocd-cmd-params-cm", {"data": {"server.sync.replace.allowed": "false"}})
    assert "server.sync.replace.allowed is false" in outcome(run, "sync", APP)
    container = {"name": "argocd-server", "args": ["argocd-server", "--sync-with-replace-allowed=true"]}
    argocd.put({"apiVersion": "apps/v1", "kind": "Deployment",
                "metadata": {"name": "argocd-server", "labels": {"app.kubernetes.io/name": "argocd-server"}},
                "spec": {"replicas": 1, "template": {"spec": {"containers": [container]}}}})
    allowed = run("sync", APP, "--yes")
    assert allowed.returncode == 0 and "replaces its resources whole (Replace=true)" in allowed.stderr
