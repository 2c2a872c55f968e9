"""Following a release and taking it back, on the fake cluster. test_release_lab.py has the real server."""
import json
import subprocess

import pytest

from support.answers import answer, by
from support.dashboard import report, show
from support.fake_cluster import Installation
from support.fake_cluster.metrics import controller_metrics
from support.kubernetes import timestamp
from support.waiting import wait_until

GREEN, RED, BLUE, LATER = (digit * 40 for digit in "1234")
REPO = "https://git.lab.test/apps.git"
SOURCE = {"repoURL": REPO, "path": "web", "targetRevision": "main"}
OF_SET = {"ownerReferences": [{"kind": "ApplicationSet", "name": "shop"}]}
OF_PARENT = {"annotations": {"argocd.argoproj.io/tracking-id": "root:argoproj.io/Application:argocd/web"}}
HEALING = {"prune": True, "selfHeal": True}
ROLLBACK = {"syncStrategy": {"apply": {}}}
SOME = {"resources": [{"kind": "ConfigMap", "name": "web-0"}]}
DENY = {"spec": {"syncWindows": [{"kind": "deny", "schedule": "* * * * *", "duration": "1h",
                                  "applications": ["*"]}]}}
ASKING = "waiting for pruning confirmation of /ConfigMap/old"


def history(*revisions):
    return [{"id": number, "revision": revision, "source": SOURCE, "deployedAt": timestamp(600)}
            for number, revision in enumerate(revisions)]


def operation(revision, phase="Succeeded", automated=False, source=SOURCE, **sync):
    return {"phase": phase, "message": "one or more objects failed to apply",
            "syncResult": {"revision": revision, "source": source},
            "operation": {"initiatedBy": {"automated": automated}, "sync": {"revision": revision, **sync}}}


@pytest.fixture
def add(argocd):
    """add("web") is a manual app that has deployed GREEN, RED and BLUE. The rest goes into its status."""
    def add_app(name="web", sync="Synced", target=BLUE, automated=None, metadata=(), **status):
        policy = None if automated is None else {"automated": automated}
        return argocd.add_app(name, sync=sync, patch={
            "metadata": dict(metadata), "spec": {"source": SOURCE, "syncPolicy": policy},
            "status": {"sync": {"revision": target, "comparedTo": {"source": SOURCE}},
                       "history": history(GREEN, RED, BLUE), "operationState": operation(BLUE), **status}})

    return add_app


@pytest.fixture
def act(run, controller):
    """act("rollback", "web") is "STATE: MESSAGE" of its only request."""
    def ask(*args):
        result = run(*args, "--yes", "-o", "json")
        request, = json.loads(result.stdout)["requests"]
        assert result.returncode == (request["state"] != "succeeded")
        return f"{request['state']}: {request['message']}"

    return ask


def add_set(argocd, **spec):
    argocd.put({"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": {"name": "shop"},
                "spec": spec})


def written(cluster):
    """The sync of each operation that was sent."""
    patches = [json.loads(request.body) for request in cluster.requests("^PATCH")]
    return [change["value"]["sync"] for patch in patches if isinstance(patch, list)
            for change in patch if change["path"] == "/operation"]


def policy(cluster):
    return cluster.get("applications", "web")["spec"].get("syncPolicy")


def await_approval(cluster):
    old = {"kind": "ConfigMap", "name": "old", "requiresPruning": True, "requiresDeletionConfirmation": True}
    cluster.patch("applications", "web", {"operation": {"sync": {"prune": True}}, "status": {
        "sync": {"status": "OutOfSync"}, "resources": [old],
        "operationState": {**operation(BLUE, "Running", prune=True), "message": ASKING}}})


@pytest.mark.parametrize("status, revision", [
    ({}, RED),
    ({"target": LATER, "operationState": operation(LATER, automated=True, **SOME)}, RED),
    ({"operationState": operation(BLUE, "Failed")}, RED),
    ({"operationState": operation(RED, dryRun=True, **ROLLBACK)}, RED),
    ({"sync": "OutOfSync", "operationState": operation(RED, "Failed", **ROLLBACK)}, RED),
    ({"sync": "OutOfSync", "target": LATER, "operationState": operation(LATER, "Failed")}, BLUE),
    ({"target": LATER, "operationState": operation(LATER, "Failed")}, BLUE),
    ({"sync": "OutOfSync", "target": LATER, "operationState": operation(LATER, **SOME)}, BLUE),
    ({"sync": "OutOfSync", "operationState": operation(BLUE, "Failed", source={**SOURCE, "path": "x"})},
     BLUE),
    ({"sync": "OutOfSync", "target": LATER, "operationState": operation(BLUE, dryRun=True, **ROLLBACK)},
     BLUE),
], ids=["plain", "self-healed", "failed again", "tried out", "failed rollback", "failed sync", "failed hook",
        "synced in part", "failed with another source", "failed and tried out"])
def test_a_rollback_goes_to_what_ran_before(add, act, cluster, status, revision):
    add(**status)
    assert act("rollback", "web").startswith("succeeded")
    assert written(cluster) == [{"revision": revision, "source": SOURCE, **ROLLBACK}]


@pytest.mark.parametrize("status, args, reason", [
    ({"history": history(BLUE)}, ["web"], "its history has no earlier deployment"),
    ({}, ["web", "7"], "its history has no deployment 7"),
    ({"history": [{"id": 0, "revision": RED}]}, ["web", "0"], "names no source"),
    ({"automated": {}}, ["web"], "--pause turns it off first"),
    ({"automated": {}}, ["web", "--dry-run"], "--pause turns it off first"),
    ({"metadata": {"deletionTimestamp": timestamp()}}, ["web"], "it is being deleted"),
    ({"history": history(RED, BLUE, RED), "operationState": operation(RED, **ROLLBACK)}, ["web"],
     "it was rolled back already"),
    ({"sync": "OutOfSync", "target": LATER}, ["--filter", "name:web"], "no part of this release"),
    ({}, ["web", "--from", RED], f"its last sync was to 3333333, and not to {RED}"),
    ({}, ["web", "0", "--from", "main"], "and not to main"),
    ({"history": history(BLUE, BLUE)}, ["web", "--from", BLUE], "its history has no earlier deployment"),
    # The commit changed another app's files.
    ({"target": LATER}, ["--filter", "name:web"], "no part of this release"),
])
def test_a_rollback_is_refused(add, act, cluster, status, args, reason):
    add(**status)
    assert reason in act("rollback", *args) and not cluster.requests("^PATCH")


@pytest.mark.parametrize("status, revision", [
    ({}, RED),
    ({"history": history(GREEN, BLUE, BLUE)}, GREEN),
    ({"history": history(GREEN, RED), "operationState": operation(BLUE, "Failed")}, RED),
], ids=["deployed", "deployed twice", "failed"])
def test_a_selection_is_rolled_back_from_a_revision(add, act, cluster, status, revision):
    add(sync="OutOfSync", target=LATER, **status)
    assert act("rollback", "--filter", "name:web", "--from", BLUE[:7]).startswith("succeeded")
    assert [sync["revision"] for sync in written(cluster)] == [revision]


def test_an_id_after_several_apps_is_bad_usage(add, run, cluster):
    add()
    assert run("rollback", "web", "app-0000", "1", "--yes").returncode == 2 and not cluster.requests("^PATCH")


@pytest.fixture
def namesakes(add):
    """The app web of the set shop, and web-api of shop-api, which is broken."""
    add(metadata=OF_SET, summary={"images": ["web:1", "proxy:2"]})
    add("web-api", sync="Unknown", summary={"images": ["web:10"]},
        metadata={"ownerReferences": [{"kind": "ApplicationSet", "name": "shop-api"}]})


@pytest.mark.parametrize("terms, names", [
    ("appSet:shop", ["web", "web-api"]), ("appSet:=SHOP", ["web"]), ("web !appSet:=shop", ["web-api"]),
    ("images:=web:1", ["web"]), ("images:=web", []), ("name:=/web/", []),
    ("web appSet:=", ["web", "web-api"]),
    ("web state:ok", ["web"]), ("web !state:ok", ["web-api"]), ("web state:brok", ["web-api"]),
    ("web autoSync:=false", ["web", "web-api"])])
def test_a_filter_that_reads_takes_parts_unless_told(namesakes, run, terms, names):
    assert sorted(app["name"] for app in report(run, "apps", "--filter", terms)["apps"]) == names


@pytest.mark.parametrize("command", ["refresh", "sync", "terminate", "rollback", "approve", "autosync off",
                                     "autosync on", "wait"])
def test_a_part_of_a_name_selects_nothing_to_write_to_or_wait_for(namesakes, run, cluster, command):
    result = run(*command.split(), "--filter", "appSet:shop", *([] if command == "wait" else ["--yes"]))
    assert result.returncode == 2 and not cluster.requests("^PATCH")
    assert result.stderr == ('argotop: appSet:shop matches only a part of "shop-api", the appSet of '
                             "argocd/web-api; write appSet:=shop for the whole value, or appSet:/shop/ for "
                             "any that has this in it\n")


@pytest.mark.parametrize("terms, words", [
    ("web", "write app:=web for the whole value, or /web/ for"),
    ("!name:Web !appSet:shop", "write !name:=Web for the whole value, or !name:/Web/ for"),
    ("!name:Web", "write !name:=Web for"),
    ("images:web:1", '"web:10", the images of'),
    # As from a variable that is not set.
    ("appSet:", "has no value"), ("name:=web appSet:=", "has no value"), ("appSet://", "has no value"),
    ("!", "has no value")])
def test_a_filter_that_may_mean_something_else_is_refused(namesakes, run, cluster, terms, words):
    result = run("refresh", "--filter", terms, "--yes")
    assert result.returncode == 2 and words in result.stderr and not cluster.requests("^PATCH")


@pytest.mark.parametrize("terms", ["appSet:=shop", "appSet:/^shop$/", "appSet:shop  state:ok", "web Synced",
                                   f"deployed:{BLUE[:7]} target:{BLUE[:7]} !note:unknown"])
def test_a_filter_that_leaves_no_doubt_is_taken(namesakes, run, terms):
    assert [app["name"] for app in report(run, "wait", "--filter", terms)["apps"]] == ["web"]


@pytest.mark.parametrize("terms", ["appSet:sho", "name:we repo:git.lab", "eb"])
def test_a_part_that_is_nobodys_name_selects_what_apps_shows(namesakes, run, cluster, terms):
    run("refresh", "--filter", terms, "--yes")
    assert {asked.path.rpartition("/")[2].partition("?")[0] for asked in cluster.requests("^PATCH")} == \
        {"web", "web-api"}


def test_the_question_of_a_rollback(add, run, controller):
    add(history=history(BLUE, BLUE))
    question = run("rollback", "web", "--yes", "--prune").stderr
    for words in "deployment 0 of", "nothing is taken back", "DELETES whichever":
        assert words in question


@pytest.mark.parametrize("args", [["rollback"], ["approve"], ["sync", "--revision", RED],
                                  ["sync", "--resource", ":ConfigMap:web-0"]], ids=" ".join)
def test_a_deny_window_refuses(add, act, cluster, args):
    add()
    if args == ["approve"]:
        await_approval(cluster)
    cluster.patch("appprojects", "default", DENY)
    assert "refused: a deny sync window" in act(*args, "web") and not cluster.requests("^PATCH")


@pytest.mark.parametrize("command", ["rollback", "approve", "autosync off", "autosync on"])
def test_nothing_is_written_read_only_or_without_a_yes(add, run, cluster, command):
    add()
    assert "--read-only" in run(*command.split(), "web", "--yes", "--read-only").stderr
    assert run(*command.split(), "web").returncode == 2 and not cluster.requests("^PATCH")


def test_a_sync_off_target_pauses_only_when_told_to_and_not_in_a_dry_run(add, act, cluster):
    add(automated=HEALING)
    assert "--pause turns it off first" in act("sync", "web", "--revision", RED)
    for args in [BLUE[:7], "--pause"], [RED, "--pause", "--dry-run"]:
        assert act("sync", "web", "--revision", *args).startswith("succeeded")
        assert policy(cluster) == {"automated": HEALING}
    assert act("sync", "web", "--revision", RED, "--pause").startswith("succeeded")
    assert policy(cluster) == {"automated": {**HEALING, "enabled": False}}
    assert [sync["revision"] for sync in written(cluster)] == [BLUE[:7], RED, RED]


def test_chosen_resources(add, act, cluster):
    add()
    assert "it has no resource :Service:web" in act("sync", "web", "--resource", ":Service:web")
    assert "no resource is left" in act("sync", "web", "--resource", "!*:*:*")
    assert act("sync", "web", "--resource", "apps:Deployment:*").startswith("succeeded")
    assert [sync["resources"] for sync in written(cluster)] == [
        [{"group": "apps", "kind": "Deployment", "name": "web", "namespace": "cluster-006"}]]


@pytest.mark.parametrize("version, paused", [("3.1.0", {"automated": {**HEALING, "enabled": False}}),
                                             ("3.0.6", None)])
def test_a_pause_keeps_the_settings(run, cluster, version, paused):
    argocd = Installation(cluster, version=version).add_fleet(apps=0)
    argocd.add_app("web", patch={"spec": {"syncPolicy": {"automated": HEALING}}})
    assert run("autosync", "off", "web", "--yes").returncode == 0 and policy(cluster) == paused
    app, = report(run, "apps", "--filter", "policy:paused")["apps"]
    assert app["pausedBy"] and app["autoSync"] is False
    assert run("autosync", "on", "--filter", "name:web", "--yes").returncode == 0
    assert policy(cluster) == {"automated": HEALING} and report(run, "app", "web")["pausedBy"] is None


def noted(age):
    note = f"by kim at {timestamp(age)}; it was {json.dumps(HEALING)}"
    return {"annotations": {"argotop/paused": note}}


def test_a_pause_that_somebody_else_has_ended(add, act, run, cluster):
    add(automated={"enabled": True}, metadata=noted(600))
    assert report(run, "app", "web")["pausedBy"] is None
    assert act("autosync", "on", "--filter", "name:web") == "succeeded: auto-sync is on"
    assert policy(cluster) == {"automated": {"enabled": True}}
    assert not cluster.get("applications", "web")["metadata"].get("annotations")


@pytest.mark.parametrize("age, by_whom, paused", [(3000, {"automated": True}, False),
                                                  (3599, {"automated": True}, True),
                                                  (3000, {"username": "kim"}, True)])
def test_a_pause_is_over_once_auto_sync_has_deployed(add, act, run, cluster, age, by_whom, paused):
    add(metadata=noted(3600),
        history=[{**history(BLUE)[0], "deployStartedAt": timestamp(age), "initiatedBy": by_whom}])
    assert report(run, "app", "web")["pausedBy"] == ("kim" if paused else None)
    assert act("autosync", "on", "--filter", "name:web").startswith("succeeded" if paused else "refused")
    act("autosync", "on", "web")
    assert policy(cluster) == {"automated": HEALING if paused else {}}


def test_a_selection_leaves_manual_apps_manual(add, act, cluster):
    add()
    assert "argotop has not paused it" in act("autosync", "on", "--filter", "name:web")
    assert act("autosync", "on", "web") == "succeeded: auto-sync is on"
    assert policy(cluster) == {"automated": {}}


@pytest.mark.parametrize("spec, undoes", [
    ({}, True),
    ({"ignoreApplicationDifferences": [{"jsonPointers": ["/spec/sync"]}]}, True),
    ({"ignoreApplicationDifferences": [{"name": "other", "jsonPointers": ["/spec/syncPolicy"]}]}, True),
    ({"ignoreApplicationDifferences": [{"jqPathExpressions": [".spec.syncPolicy.automated"]}]}, False),
    ({"syncPolicy": {"applicationsSync": "create-only"}}, False),
])
def test_a_set_that_would_undo_a_pause_refuses_it(add, act, argocd, cluster, spec, undoes):
    add_set(argocd, **spec)
    add(automated={}, metadata=OF_SET)
    assert ("the ApplicationSet shop would undo" in act("rollback", "web", "--pause")) == undoes
    assert bool(cluster.requests("^PATCH")) != undoes


def test_a_set_that_cannot_be_read_refuses_a_pause(add, act, cluster):
    add(automated={}, metadata=OF_SET)
    cluster.deny("applicationsets")
    assert "cannot be read to tell" in act("autosync", "off", "web")


@pytest.mark.parametrize("in_git, options, words", [
    ({"enabled": True}, [], "its parent app root heals itself"),
    ({}, ["Replace=true"], "the next sync of its parent app root may undo"),
    ({}, [], None),
])
def test_a_parent_undoes_only_what_git_says(add, run, cluster, controller, in_git, options, words):
    add("root", automated=HEALING, resources=[{"kind": "Application", "namespace": "argocd", "name": "web"}])
    cluster.patch("applications", "root", {"spec": {"syncPolicy": {"syncOptions": options}}})
    add(automated=in_git, metadata=OF_PARENT)
    result = run("rollback", "web", "--pause", "--yes")
    said = result.stdout + result.stderr
    assert result.returncode == bool(in_git) and (words in said if words else "parent" not in said)


def test_an_approval_is_not_older_than_the_operation(add, act, cluster):
    add()
    assert act("approve", "web") == "refused: no prune waits for an approval"
    await_approval(cluster)
    ahead = timestamp(-3600)
    cluster.patch("applications", "web", {"status": {"operationState": {"startedAt": ahead}}})
    assert act("approve", "web").startswith("succeeded")
    assert cluster.get("applications", "web")["metadata"]["annotations"] == {
        "argocd.argoproj.io/deletion-approved": ahead}


def test_wait_passes_apps_that_are_ok_on_the_revision(add, run):
    for number in range(25):
        add(f"web-{number}")
    apps = report(run, "wait", "--filter", "name:/web-/", "--revision", BLUE[:7])["apps"]
    assert [app["state"] for app in apps] == ["ok"] * 25


@pytest.mark.parametrize("status, flags, reason", [
    ({}, ["--revision", LATER], "its target is still 3333333"),
    ({"conditions": [{"type": "ComparisonError", "message": "no route"}]},
     ["--revision", LATER], "its target is still 3333333, and it is broken: no route"),
    ({"metadata": {"annotations": {"argocd.argoproj.io/refresh": "normal"}}}, [], "it is being refreshed"),
    ({"health": {"status": "Progressing", "lastTransitionTime": None}}, [], "deploying"),
    ({"health": {"status": "Degraded"}}, [], "degraded"),
    ({"sync": "OutOfSync"}, [], "manual"),
    ({"sync": "Unknown"}, [], "broken"),
])
def test_wait_fails_at_its_deadline(add, run, status, flags, reason):
    add(**status, reconciledAt=timestamp(60))
    result = run("wait", "web", "--for", "1s", *flags)
    assert result.returncode == 1 and f"argotop: web: {reason}" in result.stderr


@pytest.mark.parametrize("status, reason", [
    ({"name": "other"}, "there is no such app"),
    ({"metadata": {"deletionTimestamp": timestamp()}}, "deleting"),
    ({"metadata": {"annotations": {"argocd.argoproj.io/skip-reconcile": "true"}}}, "frozen: skip-reconcile"),
    ({"sync": "OutOfSync", "automated": {}, "operationState": operation(BLUE, "Failed"),
      "conditions": [{"type": "SyncError", "message": "Failed last sync attempt"}]},
     "failing: auto-sync has given up"),
    ({"sync": "OutOfSync"}, "manual"),
])
def test_wait_gives_up_early(add, run, argocd, status, reason):
    # A real controller's metrics leave out the apps that it skips.
    works_on = argocd.works_on
    argocd.works_on = lambda pod, app: works_on(pod, app) and "annotations" not in app["metadata"]
    add(**status)
    result = run("wait", "web", "app-0000")
    assert result.returncode == 1 and f"1 app of 2 cannot get there\nargotop: web: {reason}" in result.stderr


def test_wait_gives_up_on_a_window_that_outlasts_it(add, run, cluster):
    add(sync="OutOfSync", target=LATER, automated={})
    cluster.patch("appprojects", "default", DENY)
    result = run("wait", "web")
    assert result.returncode == 1 and "cannot get there\nargotop: web: held: deny window" in result.stderr


def fail_set(cluster):
    cluster.patch("applicationsets", "shop", {"status": {"conditions": [
        {"type": "ErrorOccurred", "status": "True", "message": "map has no entry for key env"}]}})


@pytest.mark.parametrize("fault", ["the repo-server is down", "the ApplicationSet controller is down",
                                   "its ApplicationSet shop cannot update it"])
def test_wait_passes_an_app_that_no_change_reaches_only_on_its_commit(add, run, argocd, cluster, fault):
    add_set(argocd)
    add(metadata=OF_SET)
    if "repo-server" in fault:
        cluster.patch("deployments", "argocd-repo-server", {"status": {"readyReplicas": None}})
    elif "controller" in fault:
        name = "argocd-applicationset-controller"
        argocd.put({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name},
                    "spec": {"replicas": 0, "template": {"spec": {"containers": [{"name": name}]}}}})
    else:
        fail_set(cluster)
    for flags in [], ["--revision", "main"]:
        result = run("wait", "web", "--for", "1s", *flags)
        assert result.returncode == 1 and f"web: it looks ok, but {fault}" in result.stderr
    assert run("wait", "web", "--revision", BLUE).returncode == 0


def test_wait_does_not_pass_an_app_whose_cluster_is_not_connected(add, run, argocd, cluster):
    add()
    app = cluster.get("applications", "web")
    status = f'argocd_cluster_connection_status{{server="{app["spec"]["destination"]["server"]}"}} 0\n'
    cluster.serve_metrics(argocd.owners()["web"][0], controller_metrics([app]) + status)
    result = run("wait", "web", "--for", "1s")
    assert result.returncode == 1 and "its controller is not connected to its cluster" in result.stderr


def test_an_app_names_what_it_overrides_and_keeps_the_values(add, run, cluster):
    add()
    helm = {"parameters": [{"name": "image.tag", "value": "hotfix-7"}], "values": "a: hotfix-8"}
    cluster.patch("applications", "web", {"spec": {"source": {"helm": helm}}})
    page, fields = run("app", "web").stdout, run("app", "web", "-o", "json").stdout
    assert "the Application overrides: parameter image.tag, inline values" in page
    assert json.loads(fields)["appSources"][0]["overrides"] == ["parameter image.tag", "inline values"]
    assert "hotfix" not in page + fields


def test_wait_says_what_it_could_not_read(add, run, cluster):
    add()
    cluster.deny("deployments")
    result = run("wait", "web")
    assert result.returncode == 0 and "deployments" in result.stderr


def test_wait_does_not_trust_the_status_of_an_older_spec(add, run, cluster):
    add()
    cluster.patch("applications", "web", {"spec": {"source": {"targetRevision": "v2"}}})
    result = run("wait", "web", "--revision", "v2", "--for", "1s")
    assert result.returncode == 1 and "get there in time\nargotop: web: its spec has changed" in result.stderr
    assert report(run, "app", "web")["appSources"][0]["revision"] is None


def test_wait_does_not_pass_an_app_that_it_cannot_read(add, run, cluster):
    add()
    cluster.deny("applications", ["get"])
    result = run("wait", "web", "--for", "1s")
    assert result.returncode == 1 and "cannot be read" in result.stderr
    cluster.deny("applications")
    assert run("wait", "web").returncode == 2


@pytest.mark.parametrize("sync, status, words", [({"status": "Synced"}, 0, ""),
                                                 ({"revision": LATER}, 1, "has moved on to 4444444")])
def test_wait_follows_the_app(add, argotop, cluster, cleanup, tmp_path, sync, status, words):
    add(sync="OutOfSync", operationState=operation(BLUE, "Running"))
    cluster.patch("applications", "web", {"operation": {"sync": {}}})
    log = tmp_path / "log"
    gate = subprocess.Popen([argotop, "wait", "web", "--revision", BLUE], stdout=subprocess.DEVNULL,
                            stderr=cleanup.enter_context(log.open("w")))
    cleanup.callback(gate.kill)
    wait_until(lambda: "0 of 1 ok" in log.read_text())
    cluster.patch("applications", "web", {"operation": None, "status": {
        "sync": sync, "operationState": {"phase": "Succeeded"}}})
    assert gate.wait() == status and words in log.read_text()


@pytest.fixture
def shop(add, argocd):
    """A set in the middle of a release, of which one app has not heard yet."""
    add_set(argocd)
    metadata = {**OF_SET, "labels": {"team": "web"}}
    add("shop-a", target=RED, metadata=metadata, reconciledAt=timestamp(30))
    add("shop-b", metadata=metadata)
    add("shop-c", sync="OutOfSync", history=history(GREEN, RED), metadata=metadata,
        summary={"images": ["web:1", "proxy:2"]})


@pytest.mark.parametrize("grouping, name, deployed", [
    ("release", f"{REPO}@main", 1), ("appSet", "shop", 2), ("project", "default", 2),
    ("cluster", "in-cluster", 2), ("label:team", "web", 2), ("parent", None, 2)])
def test_a_group_tells_of_apps_that_have_not_seen_the_commit(run, shop, grouping, name, deployed):
    group, = report(run, "apps", "--group-by", grouping, "--filter", "name:shop-")["groups"]
    assert [group[field] for field in ("name", "apps", "deployed", "notRefreshed", "states")] == [
        name, 3, deployed, 1, {"ok": 2, "manual": 1}]


def test_who_runs_what(run, shop):
    apps = report(run, "apps", "--filter", f"appSet:shop !deployed:{BLUE}")["apps"]
    assert {app["name"]: (app["deployedRevision"], app["revision"], app["images"]) for app in apps} == {
        "shop-a": (RED, RED, []), "shop-c": (RED, BLUE, ["web:1", "proxy:2"])}
    assert "2 of 3 on their target · 1 manual · 1 not refreshed" in run("appsets").stdout


def test_an_app_is_in_a_group_for_each_of_its_sources(add, run, cluster):
    add()
    chart = {"repoURL": "https://charts.lab.test", "chart": "web", "targetRevision": ">=1.0, <2"}
    cluster.patch("applications", "web", {"spec": {"source": None, "sources": [chart, SOURCE, SOURCE]},
                                          "status": {"sync": {"revisions": ["1.4.0", BLUE, BLUE]}}})
    groups = report(run, "apps", "--group-by", "release", "--filter", "name:web")["groups"]
    assert sorted((group["revision"], group["apps"], group["deployed"]) for group in groups) == [
        ("1.4.0", 1, 1), (BLUE, 1, 1)]


def test_apps_that_cannot_be_compared_are_on_no_revision_and_in_no_sound_step(add, run, argocd, cluster):
    add_set(argocd, strategy={"type": "RollingSync", "rollingSync": {"steps": [{}]}})
    add(sync="Unknown", target="main", metadata=OF_SET)
    assert "none is reported" in run("appsets").stdout
    cluster.patch("applicationsets", "shop", {"status": {"applicationStatus": [
        {"application": "web", "status": "Healthy", "step": "1"}]}})
    shown = run("appsets").stdout
    assert "0 of 1 on their target · 1 broken" in shown and "1 Healthy (1 not ok)" in shown
    cluster.deny("applications")
    assert "the apps have not been read" in run("appsets").stdout


def test_a_sets_error(run, argocd, cluster):
    add_set(argocd)
    fail_set(cluster)
    shown = by("name", answer(run("appsets", "-o", "json"))["appSets"])["shop"]
    assert (shown["apps"], shown["error"]) == (0, "map has no entry for key env")


@pytest.mark.parametrize("name", ["app-0000", "team/guest"])
def test_an_apps_status_is_shown_with_apps_in_other_namespaces(run, argocd, cluster, name):
    cluster.patch("configmaps", "argocd-cmd-params-cm", {"data": {"application.namespaces": "team"}})
    argocd.app_namespaces.add("team")
    argocd.add_app("guest", patch={"metadata": {"namespace": "team"}})
    assert report(run, "app", name)["state"] == "ok" and "state         ok" in run("app", name).stdout
    assert run("wait", name).returncode == 0


@pytest.fixture
def dashboard(argotop, terminal, cluster, controller):
    """dashboard("shop-", 3) is the Apps pane, with the three apps that have that in their names."""
    def start(name, count):
        cluster.faults.reply("includeObject=None", 406)  # so that no row is a mere outline
        screen = terminal([argotop], size=(140, 50))
        show(screen, "4")
        screen.send("/", f"name:{name}", "Enter")
        screen.wait_for(f"· {count} of ")
        screen.wait_for("metrics ●")
        screen.wait_gone("reading")
        return screen

    return start


def test_a_group_opens_to_its_apps_and_takes_actions(shop, dashboard, cluster):
    screen = dashboard("shop-", 3)
    screen.send("b")
    screen.wait_for("1 of 3 on 3333333 · 1 manual · 1 not refreshed")
    screen.send("Enter")
    screen.wait_for("shop-c")
    screen.send("Esc")
    screen.wait_for("3 apps in 1 group")
    screen.send("u")
    screen.wait_for("Roll back 1 app")
    screen.send("y")
    screen.wait_for("1 succeeded")
    assert [sync["revision"] for sync in written(cluster)] == [RED]


def test_the_page_of_a_frozen_app_is_not_green(add, dashboard, argocd, cluster):
    add()
    screen = dashboard("web", 1)
    screen.send("Enter")
    screen.wait_for("1111111")
    green = screen.cell_at("Synced · manual").fg

    def in_green():
        rows = ["".join(cell.data for cell in row if cell.fg == green) for row in screen.rows()]
        return {word for word in ("Synced", "Healthy") if any(word in row for row in rows)}

    screen.wait_for(lambda _: len(in_green()) == 2)
    for pod in argocd.controllers:
        cluster.delete("pods", pod)
    screen.wait_for("frozen for")
    screen.wait_for(lambda _: not in_green())


def test_a_history_row_is_rolled_back_to_after_a_pause(add, dashboard, cluster):
    add(automated={})
    cluster.patch("configmaps", "argocd-cm", {"data": {"url": "https://argo.lab.test/"}})
    screen = dashboard("web", 1)
    screen.send("Enter")
    screen.wait_for("1111111")
    screen.send("C")
    screen.wait_for(lambda _: screen.clipboard() == "https://argo.lab.test/applications/argocd/web")
    screen.click(*screen.find("1111111"))
    screen.send("u")
    screen.wait_for("it is turned OFF first")
    screen.send("y")
    screen.wait_for("paused by")
    assert [sync["revision"] for sync in written(cluster)] == [GREEN]


@pytest.mark.parametrize("key, question, change", [
    ("u", "to revision 2222", {"status": {"history": history(GREEN, RED, BLUE, LATER)}}),
    ("P", "Turn auto-sync off", {"spec": {"syncPolicy": {"automated": HEALING}}}),
    ("A", "DELETES ConfigMap old", {"status": {"resources": [{"kind": "Secret", "requiresPruning": True}]}}),
])
def test_what_changes_under_the_question_stops_the_write(add, dashboard, cluster, key, question, change):
    add(automated={})
    if key == "A":
        await_approval(cluster)
    screen = dashboard("web", 1)
    screen.send(key)
    screen.wait_for(question)
    cluster.patch("applications", "web", change)
    screen.send("y")
    screen.wait_for("has changed since it was shown")
    assert not cluster.requests("^PATCH")


def test_the_demos_set_in_error(run):
    worst = report(run, "--demo", "--context", "demo-staging", "appsets")["appSets"][0]
    assert (worst["name"], worst["apps"]) == ("tenants", 0) and "unable to resolve 'master'" in worst["error"]


def test_the_demos_release(run):
    def ask(*args, status=0):
        return report(run, "--demo=release", "--demo-steps", 4, *args, status=status)

    group, = ask("apps", "--group-by", "release", "--filter", "appSet:webshop")["groups"]
    assert (group["apps"], group["deployed"], group["states"]["failing"]) == (64, 47, 2)
    assert len(ask("wait", "--filter", "name:/webshop-dev-/", "--revision", group["revision"])["apps"]) == 14
    ask("wait", "webshop-prod-us-1", status=1)
    last = ask("app", "webshop-prod-ap-1")["history"][0]["id"]
    assert "image:" in ask("diff", "webshop-prod-ap-1", "--history", last, status=1)["diff"]
    ask("approve", "webshop-stage-eu-1", "--yes")
    ask("rollback", "--filter", "appSet:webshop state:/failing|degraded/", "--pause", "--yes")
