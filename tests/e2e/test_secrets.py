"""No command and no screen shows a secret, and a diff stays useful."""
import base64
import gzip
import json
import re
import resource
import time
from pathlib import Path

import pytest

from support.dashboard import show

OLD, NEW, FAILED = (f"mfst|label|app-0003|{digit * 40}|shop|1|1.8.3.gz" for digit in "abc")
RESOURCES = "app|managed-resources|app-0003|1.8.3.gz"
HELM_ERROR = ("rpc error: code = Unknown desc = `helm template . --set db.password=PLANTED-parameter "
              "--include-crds` failed exit status 1: Error: image.tag is required")


def secret(name, **fields):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, **fields}


def manifests(version):
    def planted(place):
        return f"PLANTED-{place}-{version}"

    def named(kind, name, **fields):
        return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **fields}

    copy = json.dumps(secret("copied", stringData={"p": planted("copy")}))
    return [
        named("SecretList", "list", items=[{"stringData": {"p": planted("list")}}]),
        secret("annotated") | {"metadata": {"name": "annotated", "annotations": {
            "kapp.k14s.io/original": copy, "example.com/listed": planted("annotation")}}},
        named("ConfigMap", "nested", data={"s.yaml": f"kind: Secret\ndata:\n  p: {planted('string')}"}),
        named("ConfigMap", "urls", data={"a": f"https://h/x?private_token={planted('query')}",
                                         "b": f"https://u:123/{planted('slash')}@h/x"}),
        named("Application", "child", spec={"source": {"helm": {"values": f"token: {planted('values')}"}}}),
        named("Deployment", "web", spec={"secretName": f"tls-{version}", "env": [
            {"name": "DB_PASSWORD", "value": f"in-git-{version}"},
            {"name": "API_TOKEN", "value": "in-git"}]}),
    ]


def packed(value):
    return gzip.compress(json.dumps(value).encode())


@pytest.fixture(autouse=True)
def plant(argocd, cluster, redis):
    def entry(version):
        return packed({"manifestResponse": {"manifests": [json.dumps(item) for item in manifests(version)]}})

    redis.cli.load({
        OLD: entry(1), NEW: entry(2),
        FAILED: packed({"mostRecentError": HELM_ERROR, "firstFailureTimestamp": int(time.time())}),
        RESOURCES: packed([{"kind": live["kind"], "name": live["metadata"]["name"],
                            "normalizedLiveState": json.dumps(live), "targetState": json.dumps(desired),
                            "predictedLiveState": json.dumps(desired)}
                           for live, desired in zip(manifests(1), manifests(2))])})
    cluster.patch("configmaps", "argocd-cm",
                  {"data": {"resource.sensitive.mask.annotations": "example.com/other, example.com/listed"}})
    cluster.patch("applications", "app-0001",
                  {"status": {"conditions": [{"type": "ComparisonError", "message": HELM_ERROR}]}})
    quoted = json.dumps(secret("db", data={"p": "PLANTED-quoted"}))
    cluster.patch("applications", "app-0002", {
        "metadata": {"labels": {"token": "PLANTED-label"}},
        "status": {"conditions": [{"type": "SyncError", "message": f"error when patching: {quoted}"}],
                   "operationState": {"phase": "Failed", "message": f"error when patching: {quoted}"}}})


@pytest.mark.parametrize("words, shown", [
    (["apps"], "image.tag is required"), (["errors"], "error when patching"), (["doctor"], "sources|rules"),
    (["app", "app-0001"], "db.password=\\*\\*\\*"), (["app", "app-0002"], "error when patching"),
    (["apps", "--group-by", "label:token"], "\\*\\*\\*"),
    (["diff", "app-0003"], "tls-2"), (["cache", "diff", OLD, NEW], "tls-2"),
    (["cache", "show", NEW], "tls-2"),
    (["cache", "show", FAILED], "image.tag is required"), (["cache", "show", RESOURCES], "tls-2"),
], ids=lambda value: " ".join(value)[:40] if isinstance(value, list) else "")
def test_no_command_shows_a_secret(run, words, shown):
    for output in "table", "json":
        result = run(*words, "-o", output)
        assert re.search(shown, result.stdout + result.stderr)
        assert "PLANTED" not in result.stdout + result.stderr


def test_no_screen_shows_a_secret(argotop, terminal):
    screen = terminal([argotop], size=(200, 150))
    show(screen, "4")
    assert "PLANTED" not in screen.wait_for("image.tag is required")
    screen.send("/", "app-0003", "Enter", "d")
    text = screen.wait_for("tls-2")
    assert "PLANTED" not in text and "in-git" not in text


def test_a_diff_hides_a_password_and_shows_that_it_changed(run):
    lines = run("diff", "app-0003").stdout.partition("=== Deployment web")[2].splitlines()
    changed = [" ".join(line.split()) for line in lines if line.startswith(("+", "-"))]
    assert changed == ["- secretName: tls-1", "+ secretName: tls-2", '- value: "++++++++"',
                       "+ value: ++++++++ (changed)"]


def test_the_export_keeps_what_git_has_and_leaves_secrets_out(run):
    yaml = run("cache", "show", NEW).stdout
    assert "value: in-git-2" in yaml and "+++" not in yaml and "***" not in yaml
    assert len(re.findall("# Left out: .*, which holds secrets", yaml)) == len(manifests(2)) - 1
    assert "PLANTED-list-2" in run("cache", "show", NEW, "--show-secrets").stdout


def test_a_cluster_password_is_not_shown(run, cluster):
    server = base64.b64encode(b"https://admin:PLANTED@cluster.example.com").decode()
    cluster.patch("secrets", "cluster-000", {"data": {"server": server}})
    assert "https://***@cluster.example.com" in run("shards").stdout


def test_no_core_is_dumped(argotop, terminal):
    most = resource.getrlimit(resource.RLIMIT_CORE)[1]
    screen = terminal(["prlimit", f"--core={most}:{most}", argotop])
    screen.wait_for("Needs attention")
    assert re.search(r"core file size +0 +0 ", Path(f"/proc/{screen.process.pid}/limits").read_text())
