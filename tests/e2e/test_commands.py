"""The one-shot commands, on the fake cluster."""
import base64
import json
import re
import time
from pathlib import Path

import pytest

from support.answers import answer, by
from support.fake_cluster import Installation

DOCS = Path(__file__).parent.parent.parent / "docs"

CONTRACT = {
    "shards": {"pods": "name shard ready apps", "clusters": "name server apps predictedShard owners state"},
    "queues": {"queues": "pod name depth workers waitSeconds longestRunningSeconds",
               "repoServers": "pod ready pending"},
    "apps": {"apps": "namespace name server sync health reconciledAt error owners"},
    "cache": {"entries": "key family app revision bytes ttlSeconds"},
    "scalers": {"hpas": "namespace name currentReplicas desiredReplicas", "vpas": "namespace name mode",
                "nodeGroups": "name minSize maxSize scaleUp"},
    "costs": {"costs": "name reconciles seconds share", "pods": "pod cpuCores memoryBytes"},
    "simulate": {"clusters": "server apps from to", "shards": "shard clusters apps"},
    "appsets": {"appSets": "namespace name apps error"},
    "timeline": {"timeline": "at kind subject text endedAt"},
    "overview": {"pods": "name shard", "scalers": "name status"},
    "doctor": {"findings": "rule severity suspected subject evidence fix", "unchecked": "rule reason"},
}


@pytest.mark.parametrize("command", CONTRACT)
def test_json_has_the_promised_fields_and_the_manual_names_them_all(run, command):
    demo = ["--demo=bad-commit", "--demo-steps=2"] if command == "doctor" else ["--demo"]
    document = json.loads(run(*demo, command, "-o", "json").stdout)
    for table, fields in {**CONTRACT[command], "sources": "name state error"}.items():
        assert document[table] and all(set(fields.split()) <= set(row) for row in document[table])
    names = set(document) | {field for rows in document.values() if isinstance(rows, list)
                             for row in rows for field in row}
    assert names <= set(re.findall(r"\w+", (DOCS / "commands.md").read_text()))


def test_the_manual_lists_every_key(run):
    manual = (DOCS / "panes-and-keys.md").read_text()
    rows = [f"| {' '.join(f'`{key}`' for key in row['keys'].split())} | {row['help']} | `{row['name']}` |"
            for row in answer(run("keys", "-o", "json"))["keys"]]
    assert "\n".join(rows) in manual


@pytest.mark.parametrize("words, message", [
    ("simulate --replicas 0", "from 1 to 1000"), ("simulate --replicas -1", "from 1 to 1000"),
    ("simulate --replicas 1e9", "whole number"), ("simulate --algorithm random", 'no algorithm "random"'),
    ("simulate --balance=cpu", "apps, resources or reconcile"), ("simulate --load 2", "--hpa"),
    ("simulate --remove-cluster nowhere", 'no cluster "nowhere"'),
    ("simulate --add-cluster 5:9", "from 0 to 2"),
    ("simulate --hpa shop/none --load 2", "no HPA shop/none"), ("simulate --hpa a/b --load nan", "a number"),
    ("apps -o yaml", "table or json"), ("apps --prune", "does not go with apps"), ("aps", 'no command "aps"'),
    ("apps --sort size", 'no column "size"'), ("apps --nope", "no option --nope"), ("diff", "usage"),
    ("sync app-0003", "needs --yes"), ("refresh --shard 0", "needs --yes"), ("diff ../secrets", "not an app"),
    ("costs --by shard", "app, cluster or repo"), ("simulate --fill 0", "from 1 to 100"),
    ("apps --w", "no option --w"), ("apps --name x", "no option --name"),
    ("apps --interval 0", "from 0.1"), ("cache --redis redis://:pw@host", "HOST:PORT"),
])
def test_nonsense_gets_a_clear_error(run, argocd, cluster, words, message):
    result = run(*words.split())
    assert (result.returncode, result.stdout) == (2, "") and message in result.stderr
    assert not cluster.requests("^PATCH")


def test_with_no_cluster_the_message_says_what_was_tried(run):
    result = run("apps")
    assert result.returncode == 2
    assert all(word in result.stderr for word in (".kube/config", "service account", "--demo"))


@pytest.mark.parametrize("terms, numbers", [
    ("sync:OutOfSync", [3, 7, 11]), ("outofsync !0007", [3, 11]), ("/app-000[12]$/", [1, 2]),
    ("cluster:in-cluster", [0, 5, 10]), ("label:team=web", [1]), ("label:team", [1, 2]),
    ("shard:0 0005", [5]),
    ("project:other", []), ("reconciled:>1h", [4]), ("reconciled:>400d", [4]),
    ("reconciled:>99999d", []),
])
def test_filters(run, argocd, cluster, terms, numbers):
    cluster.patch("applications", "app-0001", {"metadata": {"labels": {"team": "web"}}})
    cluster.patch("applications", "app-0002", {"metadata": {"labels": {"team": "web-2"}}})
    cluster.patch("applications", "app-0004", {"status": {"reconciledAt": "2020-01-01T00:00:00Z"}})
    apps = answer(run("-o=json", "--filter", terms, "apps", "--sort", "app"))["apps"]
    assert [app["name"] for app in apps] == [f"app-{number:04d}" for number in numbers]


def states(run):
    return {cluster["name"]: cluster["state"] for cluster in answer(run("shards", "-o", "json"))["clusters"]}


def test_each_state_of_a_cluster(run, argocd, cluster):
    servers = {f"cluster-{index:03d}": f"https://cluster-{index:03d}.lab.test:6443" for index in range(4)}
    home = {name: next(pod for pod in argocd.controllers if server in argocd.servers[pod])
            for name, server in servers.items()}
    other = {name: next(pod for pod in argocd.controllers if pod != home[name]) for name in servers}
    for name in "cluster-000", "cluster-002", "cluster-003":
        argocd.servers[home[name]].remove(servers[name])
    for name in "cluster-001", "cluster-002":
        argocd.servers[other[name]].add(servers[name])
    cluster.patch("secrets", "cluster-003",
                  {"metadata": {"annotations": {"argocd.argoproj.io/skip-reconcile": "true"}}})
    argocd.add_cluster("empty", "https://empty.example.com")
    time.sleep(3)  # A controller may not have heard of an app that is younger.
    assert states(run) == {"cluster-000": "unowned", "cluster-001": "shared", "cluster-002": "misplaced",
                           "cluster-003": "skipped", "in-cluster": "ok", "empty": "idle"}

    silent = next(pod for pod in argocd.controllers if pod not in (home["cluster-001"], other["cluster-001"]))
    cluster.faults.reply(f"pods/{silent}", 503)
    assert states(run) == {"cluster-000": "unknown", "cluster-001": "shared", "cluster-002": "unknown",
                           "cluster-003": "skipped", "in-cluster": "unknown", "empty": "idle"}


def test_without_metrics_the_map_says_that_it_is_a_prediction(run, argocd, cluster):
    cluster.faults.reply("/(proxy|portforward)", 403)
    assert "This map is a prediction" in run("shards").stdout
    assert {app["owners"] for app in answer(run("apps", "-o", "json"))["apps"]} == {None}


def test_pods_that_disagree_in_a_rollout_show_their_own_settings(run, argocd, cluster):
    pod = cluster.get("pods", argocd.controllers[2])
    pod["spec"]["containers"][0]["args"] += ["--sharding-method", "round-robin"]
    cluster.put(pod)
    assert [pod["algorithm"] for pod in answer(run("shards", "-o", "json"))["pods"]] == \
        ["legacy", "legacy", "round-robin"]


def test_the_simulator_names_pins_that_break_and_a_cluster_too_big_to_help(run, argocd, cluster):
    cluster.patch("secrets", "cluster-000", {"data": {"shard": base64.b64encode(b"2").decode()}})
    simulation = answer(run("simulate", "--replicas=2", "-o", "json"))
    pinned = by("name", simulation["clusters"])["cluster-000"]
    assert (pinned["to"], pinned["pinInvalid"]) == (0, True) and "cluster-000 (2)" in simulation["summary"]
    assert "no layout can be even" in run("simulate", "--replicas=8", "--balance").stdout
    assert "without a cluster" in run("simulate", "--replicas=8").stdout
    assert "may land on 3 shards" in run("simulate", "--add-cluster=10").stdout
    assert "is pinned to shard 1" in run("simulate", "--add-cluster=10:1").stdout
    failed = answer(run("simulate", "--fail-pod", argocd.controllers[0], "-o", "json"))
    assert failed["strandedApps"] == failed["shards"][0]["apps"] > 0


def syncs_sent(cluster):
    return len(cluster.requests("^PATCH")) - 1


@pytest.mark.parametrize("change, reason", [
    ({"operation": {"sync": {}}}, "another operation is running"),
    ({"metadata": {"deletionTimestamp": "2027-01-01T00:00:00Z"}}, "being deleted"),
    ({"spec": {"project": "gone"}}, "there is no project gone"),
    ({"status": {"sync": {"revision": "HEAD"}}}, "one revision for each source"),
])
def test_a_sync_is_refused_with_the_reason(run, cluster, controller, change, reason):
    cluster.patch("applications", "app-0003", change)
    request = answer(run("sync", "app-0003", "--yes", "-o", "json"), status=1)["requests"][0]
    assert request["state"] == "refused" and reason in request["message"] and syncs_sent(cluster) <= 0


def test_a_sync_is_refused_when_the_windows_cannot_be_read(run, cluster, controller):
    cluster.deny("appprojects")
    result = run("sync", "app-0003", "--yes")
    assert result.returncode == 1 and "sync windows cannot be read" in result.stdout
    assert not cluster.requests("^PATCH")


def test_a_write_that_gets_no_answer_is_not_repeated(run, cluster, controller):
    act = cluster.after_patch
    cluster.after_patch = lambda app: (act(app), cluster.faults.hang("^PATCH"))
    result = run("sync", "app-0003", "--yes", "--request-timeout=4s")
    assert result.returncode == 1 and "was not repeated" in result.stdout and syncs_sent(cluster) == 1


def test_a_conflict_is_checked_again_and_never_overwritten(run, cluster, controller):
    act = cluster.after_patch

    def conflict_after_the_refresh(app):
        act(app)
        if "operation" not in app:
            cluster.faults.reply("^PATCH", 409, times=1)

    cluster.after_patch = conflict_after_the_refresh
    assert run("sync", "app-0003", "--yes").returncode == 0 and syncs_sent(cluster) == 2


def test_read_only_makes_every_write_impossible(run, argotop, terminal, cluster, controller, tmp_path):
    (tmp_path / "argotop").mkdir()
    (tmp_path / "argotop/config.yaml").write_text("read-only-contexts: ['*']\n")
    for command in ["refresh"], ["sync", "--yes"], ["terminate", "--yes"]:
        assert "--read-only" in run(*command, "app-0003", "--read-only").stderr
        assert "config file" in run(*command, "app-0003", env={"XDG_CONFIG_HOME": str(tmp_path)}).stderr
    screen = terminal([argotop, "--read-only"])
    screen.wait_for("app-0003")
    screen.send("r", "R", "X", "s")
    screen.wait_for("Refused")
    assert not cluster.requests("^(PATCH|POST)")


def test_only_reading_commands_reach_redis_and_logins_stay_unread(run, argocd, redis):
    redis.cli.load({"oidc|someone|1.8.3": '{"token": "planted"}', "stray": "x",
                    "mfst|a|web|abc|ns|1|1.8.3": "{"})
    redis.cli("CONFIG", "RESETSTAT")
    entries = answer(run("cache", "-o", "json"))["entries"]
    assert {entry["family"] for entry in entries} == {"oidc", "other", "mfst"}
    assert "does not read them" in run("cache", "show", "oidc|someone|1.8.3").stderr
    assert "not JSON" in run("cache", "show", "mfst|a|web|abc|ns|1|1.8.3").stderr
    used = set(re.findall(r"cmdstat_(\w+)", redis.cli("INFO", "commandstats")))
    assert used <= {"auth", "select", "role", "info", "scan", "strlen", "pttl", "mget", "ping", "config"}


def test_an_algorithm_that_cannot_be_read_or_inferred_is_not_guessed(run, argocd, cluster):
    cluster.deny("configmaps")
    assert answer(run("shards", "-o", "json"))["algorithm"] == "legacy", "it explains what the pods own"
    assert "SHARDING_ALGORITHM" not in run("simulate", "--replicas=4", "--plan").stdout
    for pod in argocd.controllers:
        argocd.servers[pod] = {f"https://cluster-{index:03d}.lab.test:6443" for index in range(4)}
    time.sleep(3)
    shards = answer(run("shards", "-o", "json"))
    assert shards["algorithm"] is None and {row["predictedShard"] for row in shards["clusters"]} == {None}


def test_a_cluster_is_not_idle_while_some_apps_cannot_be_listed(run, argocd, cluster):
    argocd.add_cluster("team", "https://team.example.com")
    cluster.patch("configmaps", "argocd-cmd-params-cm", {"data": {"application.namespaces": "team-*"}})
    cluster.deny("applications", except_in=["argocd"])
    team = by("name", answer(run("shards", "-o", "json"))["clusters"])["team"]
    assert (team["state"], team["apps"], team["owners"]) == ("unknown", None, None)


def test_what_a_new_cluster_moves_is_a_range(run, cluster):
    Installation(cluster, algorithm="round-robin").add_fleet()
    simulation = answer(run("simulate", "--add-cluster=10", "-o", "json"))
    assert simulation["movedApps"] is None and simulation["mostMovedApps"] > 0


def test_entries_without_manifests_are_not_the_same_manifests(run, argocd, redis):
    keys = [f"mfst|a|web|{revision}|ns|1|1.8.3" for revision in "ab"]
    redis.cli.load(dict.fromkeys(keys, '{"manifestResponse": null}'))
    result = run("cache", "diff", *keys)
    assert result.returncode == 2 and "holds no manifests" in result.stderr


@pytest.mark.parametrize("command", ["shards", "queues", "apps", "cache", "scalers", "doctor", "simulate",
                                     "app a", "diff a", "cache show k", "refresh a"])
def test_json_names_the_sources_when_nothing_can_be_read(run, argocd, cluster, command):
    cluster.stop()
    sources = answer(run(*command.split(), "-o", "json"), status=2)["sources"]
    assert sources and {source["state"] for source in sources} == {"failed"}
