"""Releases on real Argo CD: who runs what, the ways back, and what an owner would undo."""
import json
import subprocess

import pytest

from support.answers import answer, by
from support.manifests import IN_CLUSTER
from support.writes import (VERSIONS, add_app, argocd_server, config_map, is_new, live_config_maps,
                            operation_written_by, set_controller, source, wait_idle)

LAB_OPTIONS = {"replicas": 1, "clusters": 0, "apps": 1}
pytestmark = VERSIONS

AUTOMATED = {"prune": True, "selfHeal": True}


@pytest.fixture(scope="module")
def server(lab, tmp_path_factory):
    home = tmp_path_factory.mktemp("argocd")
    with argocd_server(lab, home) as cli, set_controller(lab, home):
        yield cli


@pytest.fixture
def argo(lab, run):
    return lambda *args: run(*args, "--yes", via=lab.laptop)


@pytest.fixture
def read(lab, run):
    return lambda *args, status=0: answer(run(*args, "-o", "json", via=lab.laptop), status)


def coloured(name, colour):
    return json.dumps({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name},
                       "data": {"c": colour}})


def colour_of(lab, name):
    return live_config_maps(lab).get(name, {}).get("data", {}).get("c")


def succeeds(result):
    assert result.returncode == 0, result.stdout + result.stderr


def release(lab, argo, name, colour):
    revision = lab.commit({f"{name}/a.json": coloured(name, colour)})
    succeeds(argo("sync", name))
    return revision


def same_write(lab, name, theirs, ours):
    assert operation_written_by(lab, name, ours) == operation_written_by(lab, name, theirs)


def policy_of(lab, name):
    return lab.get("application", name)["spec"].get("syncPolicy")


def test_a_rollback_and_a_sync_to_a_revision_equal_the_servers(lab, argo, read, run, server):
    lab.commit({"back/a.json": coloured("back", "none"), "back/b.json": config_map("beside")})
    add_app(lab, "back", source=source(lab, "back"),
            syncPolicy={"syncOptions": ["Validate=false"], "retry": {"limit": 1}})
    red = release(lab, argo, "back", "red")
    subprocess.run(["git", "-C", lab.state / "repo", "tag", "first"], check=True)
    subprocess.run(["git", "-C", lab.state / "repo", "-c", "user.name=lab", "-c", "user.email=lab@lab.test",
                    "tag", "-m", "With a message", "annotated"], check=True)
    blue = release(lab, argo, "back", "blue")
    change = run("diff", "back", "--history", "1", via=lab.laptop)
    assert change.returncode == 1 and "-   c: red\n+   c: blue" in change.stdout, change.stderr

    succeeds(argo("rollback", "back"))
    assert colour_of(lab, "back") == "red"
    lab.wait_until(lambda: read("app", "back")["sync"] == "OutOfSync")
    app = read("app", "back")
    assert (app["deployedRevision"], app["revision"], app["state"]) == (red, blue, "manual")
    assert [entry["revision"] for entry in app["history"]] == [red, blue, red]
    assert "it was rolled back already" in argo("rollback", "back").stdout

    same_write(lab, "back", lambda: server("app", "rollback", "back", "1", "--prune"),
               lambda: argo("rollback", "back", "1", "--prune"))
    for revision in red, red[:8], "HEAD", "first", "annotated":
        theirs = operation_written_by(lab, "back", lambda: server("app", "sync", "back", "--async",
                                                                  "--revision", revision))
        # While the repo-server lists the references anew, the cache has none, and the name is written.
        assert theirs in (operation_written_by(lab, "back", lambda: argo("sync", "back", "--revision",
                                                                         revision)) for _ in range(3))
    assert colour_of(lab, "back") == "red"
    for selector in ":ConfigMap:beside", "*:*:default/beside", "!:ConfigMap:back":
        same_write(lab, "back", lambda: server("app", "sync", "back", "--async", "--resource", selector),
                   lambda: argo("sync", "back", "--resource", selector))
    assert colour_of(lab, "back") == "red"
    assert "no resource :ConfigMap:typo" in argo("sync", "back", "--resource", ":ConfigMap:typo").stdout


def test_a_chart_with_values_from_another_source(lab, argo, read, run, server):
    lab.commit({"tinted/Chart.yaml": "{apiVersion: v2, name: tinted, version: 1.0.0}",
                "tinted/templates/a.yaml": coloured("tinted", "{{ .Values.c }}"), "tint.yaml": "c: red"})
    values = {"repoURL": f"file://{lab.state}/repo", "targetRevision": "main", "ref": "values"}
    chart = source(lab, "tinted", helm={"valueFiles": ["$values/tint.yaml"]})
    add_app(lab, "tinted", sources=[chart, values])
    succeeds(argo("sync", "tinted"))
    red = read("app", "tinted")["deployedRevision"].split(",")[0]
    blue = lab.commit({"tint.yaml": "c: blue"})
    succeeds(argo("sync", "tinted"))
    assert read("app", "tinted")["deployedRevision"] == f"{blue},{blue}"
    change = run("diff", "tinted", "--history", "1", via=lab.laptop)
    assert "-   c: red\n+   c: blue" in change.stdout, change.stderr

    same_write(lab, "tinted", lambda: server("app", "rollback", "tinted", "0"),
               lambda: argo("rollback", "tinted", "0"))
    assert colour_of(lab, "tinted") == "red"
    positions = ["--revisions", red, "--source-positions", "1", "--revisions", red, "--source-positions", "2"]
    same_write(lab, "tinted", lambda: server("app", "sync", "tinted", "--async", *positions),
               lambda: argo("sync", "tinted", "--revision", f"{red},{red}"))
    assert "one revision for each" in argo("sync", "tinted", "--revision", red).stdout


def test_auto_sync_comes_back_as_it_was(lab, argo, read, server):
    lab.commit({"auto/a.json": coloured("auto", "red")})
    add_app(lab, "auto", source=source(lab, "auto"), syncPolicy={"automated": AUTOMATED})
    lab.wait_until(lambda: colour_of(lab, "auto") == "red")
    wait_idle(lab, "auto")
    blue = lab.commit({"auto/a.json": coloured("auto", "blue")})
    succeeds(argo("refresh", "auto"))
    assert [app["state"] for app in read("wait", "auto", "--revision", blue[:7])["apps"]] == ["ok"]
    assert "auto-sync is enabled" in server("app", "rollback", "auto").stderr
    assert "--pause turns it off" in argo("rollback", "auto").stdout

    succeeds(argo("rollback", "auto", "--pause"))
    app = read("app", "auto")
    assert (app["autoSync"], colour_of(lab, "auto")) == (False, "red") and app["pausedBy"]
    assert policy_of(lab, "auto") == ({"automated": {**AUTOMATED, "enabled": False}} if is_new(lab) else None)
    # The server agrees that it is off.
    succeeds(server("app", "rollback", "auto", "0"))
    wait_idle(lab, "auto")

    succeeds(argo("autosync", "on", "auto"))
    assert policy_of(lab, "auto") == {"automated": AUTOMATED}
    assert not lab.get("application", "auto")["metadata"].get("annotations")
    lab.wait_until(lambda: colour_of(lab, "auto") == "blue")


def test_a_pause_beside_the_servers(lab, argo, read, server):
    lab.commit({"halt/a.json": config_map("halt")})
    add_app(lab, "halt", source=source(lab, "halt"), syncPolicy={"automated": AUTOMATED})
    lab.wait_until(lambda: "halt" in live_config_maps(lab))
    succeeds(argo("autosync", "off", "halt"))
    ours = policy_of(lab, "halt")

    # To validate, the server would have to run in a pod.
    set_policy = ["app", "set", "halt", "--validate=false", "--sync-policy"]
    succeeds(server(*set_policy, "automated", "--auto-prune", "--self-heal"))
    resumed = policy_of(lab, "halt")
    app = read("app", "halt")
    assert (app["autoSync"], app["pausedBy"]) == (True, None)
    succeeds(argo("autosync", "on", "halt"))
    assert policy_of(lab, "halt") == resumed
    assert not lab.get("application", "halt")["metadata"].get("annotations")

    succeeds(server(*set_policy, "manual"))
    assert policy_of(lab, "halt") is None
    # Where the spec has a switch, we use that, and so lose no setting.
    assert ours == ({"automated": {**AUTOMATED, "enabled": False}} if is_new(lab) else None)


def argo_object(kind, name, spec):
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def child(lab, name, automated):
    return json.dumps(argo_object("Application", name, {
        "project": "default", "destination": {"server": IN_CLUSTER, "namespace": "default"},
        "source": source(lab, name), "syncPolicy": {"automated": automated}}))


def include_applications(lab):
    """The lab's controller watches only a few kinds."""
    kinds = lab.get("configmap", "argocd-cm")["data"]["resource.inclusions"]
    kinds += '- {apiGroups: [argoproj.io], kinds: [Application], clusters: ["*"]}\n'
    lab.kubectl("patch", "configmap", "argocd-cm", "-p", json.dumps({"data": {"resource.inclusions": kinds}}))


def test_a_parent_that_heals_itself_undoes_only_what_git_says(lab, argo, read):
    include_applications(lab)
    lab.commit({"root/strict.json": child(lab, "strict", {"enabled": True} if is_new(lab) else {}),
                "root/lax.json": child(lab, "lax", {}),
                "strict/a.json": config_map("strict"), "lax/a.json": config_map("lax")})
    add_app(lab, "root", source=source(lab, "root"), syncPolicy={"automated": AUTOMATED},
            destination={"server": IN_CLUSTER, "namespace": "argocd"})

    def has_children():
        argo("refresh", "root")
        return {"strict", "lax"} <= set(live_config_maps(lab))

    lab.wait_until(has_children)
    wait_idle(lab, "root")
    assert read("app", "strict")["parent"] == "root"
    assert by("name", read("apps", "--group-by", "parent")["groups"])["root"]["apps"] == 2
    assert "its parent app root heals itself" in argo("autosync", "off", "strict").stdout
    if is_new(lab):
        succeeds(argo("autosync", "off", "lax"))
        succeeds(argo("sync", "root"))
        assert policy_of(lab, "lax") == {"automated": {"enabled": False}}
    succeeds(argo("autosync", "off", "root"))
    result = argo("autosync", "off", "strict")
    assert result.returncode == 0 and "the next sync of its parent app root may undo" in result.stderr
    succeeds(argo("sync", "root"))
    assert read("app", "strict")["autoSync"]


def add_set(lab, name, members, **spec):
    lab.apply(argo_object("ApplicationSet", name, {
        "generators": [{"list": {"elements": [{"env": env} for env in members]}}], **spec,
        "template": {"metadata": {"name": name + "-{{env}}", "labels": {"env": "{{env}}"}}, "spec": {
            "project": "default", "destination": {"server": IN_CLUSTER, "namespace": "default"},
            "source": source(lab, name + "/{{env}}"),
            "syncPolicy": {"automated": AUTOMATED, "retry": {"limit": 1, "backoff": {"duration": "1s"}}}}}}))
    lab.wait_until(lambda: all(colour_of(lab, f"{name}-{env}") == "red" for env in members))


def paint(lab, name, **colours):
    return lab.commit({f"{name}/{env}/a.json": coloured(f"{name}-{env}", colour)
                       for env, colour in colours.items()})


def test_a_release_to_a_set_is_watched_and_taken_back(lab, argo, read, run, server):
    red = paint(lab, "shop", dev="red", qa="red", prod="red")
    succeeds(argo("refresh", "app-0000"))  # so that Argo CD knows of the commit
    add_set(lab, "shop", ["dev", "qa", "prod"])
    read("wait", "--filter", "appSet:=shop")
    # A ConfigMap takes no number.
    blue = paint(lab, "shop", dev="blue", qa="blue", prod=7)
    succeeds(argo("refresh", "--filter", "appSet:=shop"))
    gate = run("wait", "--filter", "appSet:=shop", "--revision", blue, via=lab.laptop)
    assert gate.returncode == 1 and "cannot get there" in gate.stderr and "shop-prod: failing" in gate.stderr
    read("wait", "shop-dev", "shop-qa")
    wait_idle(lab, "shop-prod")
    shop = by("name", read("appsets")["appSets"])["shop"]
    assert (shop["apps"], shop["deployed"], shop["states"]) == (3, 2, {"ok": 2, "failing": 1})
    lagging = read("apps", "--filter", f"appSet:=shop !deployed:{blue}")["apps"]
    assert [(app["name"], app["deployedRevision"]) for app in lagging] == [("shop-prod", red)]

    assert "the ApplicationSet shop would undo" in argo("rollback", "shop-dev", "--pause").stdout
    lab.kubectl("patch", "applicationset", "shop", "--type=merge", "-p", json.dumps(
        {"spec": {"ignoreApplicationDifferences": [{"jsonPointers": ["/spec/syncPolicy"]}]}}))
    for flags in ["--dry-run"], []:
        rollback = argo("rollback", "--filter", "appSet:=shop", "--pause", "-o", "json", *flags)
        assert [request["revision"] for request in answer(rollback)["requests"]] == [red] * 3
    # The set takes the annotation away, and the app still knows.
    lab.wait_until(lambda: not lab.get("application", "shop-dev")["metadata"].get("annotations"))
    apps = read("apps", "--filter", "appSet:=shop")["apps"]
    assert all(app["pausedBy"] and not app["autoSync"] for app in apps)
    assert colour_of(lab, "shop-dev") == colour_of(lab, "shop-qa") == "red"

    green = paint(lab, "shop", dev="green", qa="green", prod="green")
    succeeds(argo("refresh", "--filter", "appSet:=shop"))
    succeeds(argo("autosync", "on", "--filter", "policy:paused appSet:=shop"))
    read("wait", "--filter", "appSet:=shop", "--revision", green)
    assert policy_of(lab, "shop-prod")["automated"] == AUTOMATED
    assert not lab.get("application", "shop-dev")["status"].get("conditions")


def test_a_progressive_sync_holds_the_later_steps(lab, argo, read, server):
    steps = [{"matchExpressions": [{"key": "env", "operator": "In", "values": [env]}]}
             for env in ("dev", "prod")]
    paint(lab, "waves", dev="red", prod="red")
    succeeds(argo("refresh", "app-0000"))
    add_set(lab, "waves", ["dev", "prod"], strategy={"type": "RollingSync", "rollingSync": {"steps": steps}})
    lab.wait_until(lambda: by("name", read("appsets")["appSets"])["waves"]["step"] is None)
    paint(lab, "waves", dev=7, prod="blue")
    succeeds(argo("refresh", "waves-dev"))
    lab.wait_until(lambda: by("name", read("appsets")["appSets"])["waves"]["step"] == 1)
    succeeds(argo("refresh", "waves-prod"))
    reason = "step 2 of the ApplicationSet waves waits for step 1"
    lab.wait_until(lambda: read("app", "waves-prod")["reason"] == reason)
    assert [(step["selects"], step["apps"]) for step in read("appsets")["steps"]] == [
        ("env in (dev)", 1), ("env in (prod)", 1)]
