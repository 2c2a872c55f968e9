"""Our writes beside those of a real argocd-server, and the question beside what the controller then does."""
import json

import pytest

from support.writes import (VERSIONS, add_app, argocd_server, config_map, is_new, live_config_maps,
                            operation_written_by, source)

LAB_OPTIONS = {"replicas": 1, "clusters": 0, "apps": 1}
pytestmark = VERSIONS

VALUES = {"settings": {"limit": None, "empty": ""}, "big": 9007199254740993, "ratio": 0.1 + 0.2, "zero": 0,
          "off": False, "none": {}, "list": [None, {"a": None}]}


@pytest.fixture(scope="module")
def server(lab, tmp_path_factory):
    """server("app", "sync", ...) runs Argo CD's CLI against an argocd-server that forbids Replace=true."""
    lab.kubectl("patch", "configmap", "argocd-cmd-params-cm", "-p",
                '{"data": {"server.sync.replace.allowed": "false"}}')
    home = tmp_path_factory.mktemp("argocd")
    with argocd_server(lab, home, ARGOCD_SYNC_WITH_REPLACE_ALLOWED="false") as cli:
        yield cli


@pytest.fixture
def argo(lab, run):
    return lambda *args: run(*args, "--yes", via=lab.laptop)


def assert_same_sync(lab, argo, server, name, *flags):
    theirs = operation_written_by(lab, name, lambda: server("app", "sync", name, "--async", *flags))
    assert operation_written_by(lab, name, lambda: argo("sync", name, *flags)) == theirs


def test_helm_values_arrive_as_they_are(lab, argo, server):
    lab.commit({"chart/Chart.yaml": "{apiVersion: v2, name: nulled, version: 1.0.0}",
                "chart/values.yaml": "settings: {limit: 500m, keep: it}",
                "chart/templates/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: nulled}, "
                                          "data: {{ toJson .Values.settings }} }"})
    policy = {"syncOptions": ["Validate=false"], "retry": {"limit": 2, "backoff": {"duration": "1s"}}}
    add_app(lab, "nulled", source=source(lab, "chart", helm={"valuesObject": VALUES}), syncPolicy=policy)
    assert_same_sync(lab, argo, server, "nulled", "--prune")
    assert live_config_maps(lab)["nulled"]["data"] == {"keep": "it", "empty": ""}

    first = json.loads(config_map("first"))
    first["metadata"]["annotations"] = {"argocd.argoproj.io/sync-wave": "-1"}
    lab.commit({"chart/templates/first.yaml": json.dumps(first)})
    warned = "loses the nulls" in argo("sync", "nulled").stderr
    assert warned == ("limit" in live_config_maps(lab)["nulled"]["data"]) == is_new(lab)


def test_several_sources_and_a_hydrator(lab, argo, server):
    lab.commit({"one/a.json": config_map("one"), "two/a.json": config_map("two")})
    add_app(lab, "several", sources=[source(lab, "one"), source(lab, "two")])
    assert_same_sync(lab, argo, server, "several", "--dry-run")
    if is_new(lab):
        hydrator = {"drySource": source(lab, "one"), "syncSource": {"targetBranch": "main", "path": "two"}}
        add_app(lab, "hydrated", sourceHydrator=hydrator)
        assert_same_sync(lab, argo, server, "hydrated")


def test_a_lost_operation_is_cleared_by_a_sync_and_cannot_be_terminated(lab, argo, server):
    lab.commit({"lost/a.json": config_map("lost")})
    add_app(lab, "lost", source=source(lab, "lost"))
    state = {"phase": "Running", "startedAt": "2020-01-01T00:00:00Z", "operation": {"sync": {}}}
    lab.kubectl("patch", "application", "lost", "--type=merge", "-p",
                json.dumps({"status": {"operationState": state}}))
    assert "No operation is in progress" in server("app", "terminate-op", "lost").stderr
    assert "a sync clears that" in argo("terminate", "lost").stdout
    assert lab.get("application", "lost")["status"]["operationState"]["phase"] == "Running"
    assert argo("sync", "lost").returncode == 0 and "lost" in live_config_maps(lab)


def test_replace_is_refused_where_the_server_refuses_it(lab, argo, server):
    lab.commit({"replaced/a.json": config_map("replaced")})
    add_app(lab, "replaced", source=source(lab, "replaced"), syncPolicy={"syncOptions": ["Replace=true"]})
    ours = argo("sync", "replaced")
    refused = "replace was disabled" in server("app", "sync", "replaced", "--async").stderr
    assert ("server.sync.replace.allowed" in ours.stdout, ours.returncode != 0) == (refused, refused)
    assert refused == is_new(lab)


def test_a_refresh_fails_under_an_invalid_spec_and_leaves_nothing_behind(lab, argo):
    add_app(lab, "nowhere", source=source(lab, "app-0000"), destination={"name": "gone", "namespace": "a"})
    result = argo("refresh", "nowhere")
    assert result.returncode == 1 and "no clusters with this name" in result.stdout
    assert not lab.get("application", "nowhere")["metadata"].get("annotations")


def test_what_the_question_says_is_deleted_is_deleted(lab, argo):
    options = {"plain": "", "guarded": "Validate=false, Prune=false", "doomed": "Prune=true"}
    files = {f"fates/{name}.json": config_map(name, option) for name, option in options.items()}
    lab.commit({**files, "fates/stays.json": config_map("stays", "Replace=true,Force=true")})
    add_app(lab, "fates", source=source(lab, "fates"), syncPolicy={"syncOptions": ["Prune=false"]})
    assert argo("sync", "fates").returncode == 0
    lab.commit(dict.fromkeys(files))
    before = live_config_maps(lab)
    question = argo("sync", "fates", "--prune").stderr
    left = {item["metadata"]["uid"] for item in live_config_maps(lab).values()}
    deleted = {name for name, item in before.items() if item["metadata"]["uid"] not in left}
    assert {line.rpartition("/")[2] for line in question.splitlines() if "DELETES" in line} == deleted
    assert deleted == {"doomed", "stays"} | (set() if is_new(lab) else {"plain"})


def test_a_sync_waits_for_approval_where_the_question_says_so(argotop, lab, argo, terminal):
    lab.commit({"asks/a.json": config_map("kept"), "asks/b.json": config_map("asks", "Prune=confirm")})
    add_app(lab, "asks", source=source(lab, "asks"))
    assert argo("sync", "asks").returncode == 0
    lab.commit({"asks/b.json": None})
    if not is_new(lab):
        question = argo("sync", "asks", "--prune").stderr
        assert "✖ DELETES ConfigMap default/asks" in question and "asks" not in live_config_maps(lab)
        return
    screen = terminal([*lab.laptop, argotop], size=(160, 40))
    screen.send("4", "/", "app:asks", "Enter")
    screen.wait_for("1 of")
    screen.send("s")
    screen.wait_for("waits for approval (Prune=confirm), then keeps ConfigMap default/asks")
    screen.send("y")
    screen.wait_for("pruning confirmation")
    assert argo("terminate", "asks").returncode == 0

    screen.send("s")
    screen.wait_for("Prune is off")
    screen.send("p")
    screen.wait_for("then DELETES ConfigMap default/asks")
    assert "argotop approve asks" in screen.text()
    screen.send("y")
    screen.wait_for("pruning confirmation")
    assert "asks" in live_config_maps(lab)
    approval = argo("approve", "asks")
    assert approval.returncode == 0 and "DELETES ConfigMap default/asks" in approval.stderr
    assert "no prune waits" in argo("approve", "asks").stdout
    lab.wait_until(lambda: "asks" not in live_config_maps(lab))
