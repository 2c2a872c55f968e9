"""Sync, diff and the manifest cache against real Argo CD."""
import base64
import gzip
import json
import subprocess

import pytest
import yaml

from support.answers import answer

LAB_OPTIONS = {"replicas": 1, "clusters": 2, "apps": 16}
SECRET = "hunter2-planted"
SECRET_FORMS = (SECRET, base64.b64encode(SECRET.encode()).decode())
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
IN_CLUSTER = "https://kubernetes.default.svc"


def config_map(name, data, **metadata):
    return json.dumps({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, **metadata},
                       "data": data})


def add_app(lab, name, files, namespace="default", **spec):
    """An app in this cluster that follows a new folder, once it has been compared."""
    lab.commit({f"{name}/{path}": text for path, text in files.items()})
    source = {"repoURL": f"file://{lab.state}/repo", "path": name, "targetRevision": "main"}
    spec = {"project": "default", "destination": {"server": IN_CLUSTER, "namespace": namespace},
            **({} if "sources" in spec else {"source": source}), **spec}
    lab.apply({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": name},
               "spec": spec})
    lab.wait_until(lambda: status(lab, name).get("reconciledAt"))


def status(lab, name):
    return lab.get("application", name).get("status", {})


def wait_synced(lab, name):
    lab.wait_until(lambda: status(lab, name)["sync"]["status"] == "Synced")


def manifest_key(lab, name):
    revision = status(lab, name)["sync"]["revision"]
    return next(key for key in lab.redis.keys() if key.startswith("mfst|") and f"|{name}|{revision}|" in key)


@pytest.fixture
def argo(lab, run):
    return lambda *args: run(*args, via=lab.laptop)


def open_app(terminal, lab, argotop, name):
    screen = terminal([*lab.laptop, argotop], size=(160, 60))
    screen.send("4", "/", f"app:/^{name}$", "Enter")
    screen.wait_for("1 of")
    return screen


def test_s_syncs_to_the_newest_commit_and_only_after_a_typed_yes(argotop, lab, terminal):
    screen = open_app(terminal, lab, argotop, "app-0003")
    revision = lab.commit({"app-0003/late.json": config_map("late", {"a": "b"})})
    screen.send("s")
    screen.wait_for(f"to revision {revision}")
    assert "Sync 1 app in context  lab" in screen.text()
    screen.paste("y")
    screen.send("Enter")
    screen.wait_for("sync app-0003: stopped")
    assert "operationState" not in status(lab, "app-0003")

    screen.send("s")
    screen.wait_for("Confirm")
    screen.send("y")
    screen.wait_for("sync app-0003: succeeded")
    wait_synced(lab, "app-0003")
    operation = status(lab, "app-0003")["operationState"]["operation"]
    assert operation["sync"]["revision"] == revision and not operation["sync"].get("prune")
    assert operation["initiatedBy"] == {"username": "admin"}


def test_what_was_shown_is_what_is_synced(argotop, lab, terminal, argo):
    screen = open_app(terminal, lab, argotop, "app-0011")
    screen.send("s")
    screen.wait_for("Confirm")
    lab.commit({"app-0011/later.json": config_map("later", {"a": "b"})})
    assert argo("refresh", "app-0011").returncode == 0
    screen.send("y")
    screen.wait_for("has changed since it was shown")
    assert "operationState" not in status(lab, "app-0011")


def test_the_apps_own_options_and_retry_policy_go_along(lab, argo):
    lab.kubectl("patch", "appproject", "default", "--type=merge", "-p",
                '{"spec": {"clusterResourceWhitelist": [{"group": "", "kind": "Namespace"}]}}')
    policy = {"syncOptions": ["CreateNamespace=true"], "retry": {"limit": 2, "refresh": True}}
    add_app(lab, "needs-ns", {"a.json": config_map("a", {"a": "b"})}, "brand-new", syncPolicy=policy)
    assert answer(argo("sync", "needs-ns", "--yes", "-o", "json"))["requests"][0]["state"] == "succeeded"
    assert lab.get("configmap", "a", "-n", "brand-new")["data"] == {"a": "b"}
    assert status(lab, "needs-ns")["operationState"]["operation"]["retry"] == {"limit": 2}


def test_prune_and_dry_run_are_off_unless_asked_for(lab, argo):
    def names():
        # The lab has no garbage collector to finish a deletion.
        return {item["metadata"]["name"] for item in lab.get("configmaps", "-n", "default")
                if "deletionTimestamp" not in item["metadata"]}

    add_app(lab, "pruned", {"a.json": config_map("keep", {}), "b.json": config_map("extra", {})})
    assert argo("sync", "pruned", "--yes", "--dry-run").returncode == 0 and "keep" not in names()
    assert argo("sync", "pruned", "--yes").returncode == 0
    lab.commit({"pruned/b.json": None})
    kept = argo("sync", "pruned", "--yes")
    assert "keeps, as prune is off: ConfigMap default/extra" in kept.stderr and "extra" in names()
    diff = argo("diff", "pruned")
    assert diff.returncode == 1 and "ConfigMap default/extra (to be removed)" in diff.stdout
    assert "DELETES ConfigMap default/extra" in argo("sync", "pruned", "--yes", "--prune").stderr
    assert names() >= {"keep"} and "extra" not in names()


def test_a_multi_source_app_is_pinned_in_every_source(lab, argo):
    revision = lab.commit({"second/b.json": config_map("second", {})})
    sources = [{"repoURL": f"file://{lab.state}/repo", "path": path, "targetRevision": target}
               for path, target in (("several", "main"), ("second", revision))]
    add_app(lab, "several", {"a.json": config_map("first", {})}, sources=sources)
    head = lab.commit({"several/c.json": config_map("third", {})})
    assert argo("sync", "several", "--yes").returncode == 0
    assert status(lab, "several")["operationState"]["operation"]["sync"]["revisions"] == [head, revision]
    assert argo("app", "several").stdout.count("file://") == 2


def test_a_deny_window_refuses_and_leaves_the_app_untouched(lab, argo):
    def set_windows(windows):
        lab.kubectl("patch", "appproject", "default", "--type=merge", "-p",
                    json.dumps({"spec": {"syncWindows": windows}}))

    def managers():
        app = lab.get("application", "app-0007", "--show-managed-fields")
        return {entry["manager"] for entry in app["metadata"]["managedFields"]}

    set_windows([{"kind": "deny", "schedule": "* * * * *", "duration": "1h",
                  "applications": ["app-000{7,9}"]}])
    try:
        refused = argo("sync", "app-0007", "--yes")
    finally:
        set_windows(None)
    assert refused.returncode == 1 and "deny sync window of project default is active" in refused.stdout
    assert "argotop" not in managers() and "operationState" not in status(lab, "app-0007")


def test_an_app_that_cannot_be_compared_is_not_synced(lab, argo):
    refused = argo("sync", "app-0001", "--yes")
    assert refused.returncode == 1 and "cannot be compared" in refused.stdout
    assert argo("diff", "app-0001").returncode == 2
    assert answer(argo("errors", "-o", "json"))["errors"][0]["apps"] == ["app-0001"]


def test_terminate_ends_a_sync_that_waits(lab, argo):
    waiting = config_map("slow", {}, namespace="no-such-namespace")
    add_app(lab, "stuck", {"a.json": waiting},
            syncPolicy={"automated": {}, "retry": {"limit": 99, "backoff": {"duration": "1h"}}})
    lab.wait_until(lambda: "Retrying" in status(lab, "stuck").get("operationState", {}).get("message", ""))
    assert "another operation is running" in argo("sync", "stuck", "--yes").stdout
    assert argo("terminate", "stuck", "--yes").returncode == 0
    assert status(lab, "stuck")["operationState"]["phase"] == "Failed"
    assert "no operation is running" in argo("terminate", "app-0002", "--yes").stdout


def test_the_diff_of_a_changed_configmap_is_exactly_that_change(argotop, lab, argo, terminal):
    add_app(lab, "painted", {"a.json": config_map("paint", {"colour": "blue", "shade": "dark"})})
    assert argo("sync", "painted", "--yes").returncode == 0
    lab.wait_until(lambda: argo("diff", "painted").returncode == 0)
    old_key = manifest_key(lab, "painted")
    lab.commit({"painted/a.json": config_map("paint", {"colour": "green", "shade": "dark"})})
    assert argo("refresh", "painted").returncode == 0
    for diff in argo("diff", "painted"), argo("cache", "diff", old_key, manifest_key(lab, "painted")):
        assert diff.returncode == 1
        assert [line for line in diff.stdout.splitlines() if line[:2] in ("+ ", "- ")] == \
            ["-   colour: blue", "+   colour: green"]
    states = {entry["key"]: entry["state"] for entry in answer(argo("cache", "-o", "json"))["entries"]}
    assert (states[old_key], states[manifest_key(lab, "painted")]) == ("current", "newer than synced")

    screen = open_app(terminal, lab, argotop, "painted")
    screen.send("d")
    screen.wait_for("+   colour: green")
    screen.send("t")
    screen.wait_for("ConfigMap default/paint  OutOfSync")


def test_cache_show_changes_nothing_under_kubectl_diff(lab, argo):
    awkward = {"yes": "no", "octal": "0755", "date": "2027-01-02", "empty": "", "tab": "a\tb\n\tc\n",
               "lines": " a \n\n# b\n\n", "wide": "漢字 \u202e é", "escape": "\x1b[2J", "float": "1e3"}
    hook = config_map("hook", {}, annotations={"argocd.argoproj.io/hook": "PostSync"})
    add_app(lab, "awkward", {"a.json": config_map("awkward", awkward), "hook.json": hook}, "shop")
    assert argo("sync", "awkward", "--yes").returncode == 0
    for name in "awkward", "app-0002":
        shown = argo("cache", "show", manifest_key(lab, name))
        diff = subprocess.run([*lab.exec, "kubectl", "diff", "-f", "-"], input=shown.stdout,
                              capture_output=True, text=True)
        assert (shown.returncode, diff.returncode) == (0, 0), shown.stderr + diff.stdout + diff.stderr
    shown = argo("cache", "show", manifest_key(lab, "awkward")).stdout
    assert f"# Destination: cluster {IN_CLUSTER}, namespace shop" in shown and "\x1b" not in shown
    assert [item["data"] for item in yaml.safe_load_all(shown)] == [awkward]


def test_a_planted_secret_is_in_no_screen_and_no_output(argotop, lab, argo, terminal):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "planted"},
              "stringData": {"plain": SECRET}, "data": {"encoded": SECRET_FORMS[1]}}
    secret["metadata"]["annotations"] = {LAST_APPLIED: json.dumps(secret)}
    link = config_map("link", {"url": f"postgres://app:{SECRET}@db.example.com/shop"})
    add_app(lab, "planted", {"secret.json": json.dumps(secret), "link.json": link})
    lab.kubectl("patch", "application", "app-0015", "--type=merge", "-p",
                json.dumps({"spec": {"source": {"repoURL": f"https://user:{SECRET}@127.0.0.1:1/apps.git"}}}))
    lab.redis.load({f"git-refs|https://user:{SECRET}@git.example.com/a.git|1.8.3": b"[]\n"})
    lab.wait_until(lambda: status(lab, "app-0015").get("conditions"))
    key = manifest_key(lab, "planted")
    assert SECRET in gzip.decompress(lab.redis.get(key)).decode(), "Redis has it in clear text"

    commands = [["apps"], ["errors"], ["cache"], ["doctor"], ["app", "app-0015"], ["app", "planted"],
                ["diff", "planted"], ["tree", "planted"], ["cache", "show", key], ["refresh", "app-0015"],
                ["cache", "show", "app|managed-resources|planted|1.8.3.gz"]]
    results = [argo(*command, *form) for command in commands for form in ([], ["-o", "json"])]
    screen = open_app(terminal, lab, argotop, "planted")
    screen.send("d")
    screen.wait_for("postgres://***@db.example.com")
    screen.send("5", "/", "mfst planted", "Enter")
    screen.wait_for("1 of")
    screen.send("Enter")
    screen.wait_for("Secret planted, masked")
    screen.send("c")
    screen.wait_for("Copied")
    seen = screen.output().decode() + screen.clipboard() + "".join(r.stdout + r.stderr for r in results)
    assert not [form for form in SECRET_FORMS if form in seen]

    shown = argo("cache", "show", key).stdout
    assert "Left out: Secret planted" in shown and not any(yaml.safe_load_all(shown))
    assert SECRET in argo("cache", "show", key, "--show-secrets").stdout


def test_a_changed_value_is_corrupt(lab, argo):
    key = manifest_key(lab, "app-0004")
    assert argo("cache", "show", key).returncode == 0
    lab.redis.load({key: gzip.compress(gzip.decompress(lab.redis.get(key)).replace(b"blue", b"pink"))})
    shown = argo("cache", "show", key)
    assert (shown.returncode, shown.stdout) == (2, "") and "corrupt" in shown.stderr


def test_without_a_controller_nothing_is_picked_up_and_no_sync_is_sent(lab, argo):
    lab.kubectl("scale", "statefulset", "argocd-application-controller", "--replicas=0")
    lab.wait_until(lambda: not lab.truth())
    assert "not picked up" in argo("refresh", "app-0002", "--for=2s").stdout
    refused = argo("sync", "app-0011", "--yes", "--for=2s")
    assert refused.returncode == 1 and "no controller picked up the refresh" in refused.stdout
    assert "operation" not in lab.get("application", "app-0011")
