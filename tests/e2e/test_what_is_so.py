"""Pages and filters say what is so, and a limit that leaves something out says that."""
import functools
import gzip
import json

import pytest

from support.answers import by
from support.dashboard import report, source
from support.manifests import IN_CLUSTER

TREE = "app|resources-tree|{}|1.8.3.gz"
RESOURCES = "app|managed-resources|{}|1.8.3.gz"


def packed(value):
    return gzip.compress(json.dumps(value).encode(), 1)


def fail(cluster, app, message, kind="ComparisonError"):
    cluster.patch("applications", app, {"status": {"conditions": [{"type": kind, "message": message}]}})


def test_helm_errors_are_grouped_by_their_cause(run, argocd, cluster):
    def helm(app, parameters, cause):
        settings = "".join(f" --set global.option{number}=some-value" for number in range(parameters))
        fail(cluster, app, "rpc error: code = Unknown desc = failed to execute helm template command: "
             f"`helm template . --name-template {app}{settings}` failed exit status 1: Error: {cause}")

    helm("app-0001", 0, "image.tag is required")
    helm("app-0002", 200, "image.tag is required")
    helm("app-0003", 0, 'function "nope" not defined')
    assert [(row["error"], row["apps"]) for row in report(run, "errors")["errors"]] == [
        ("image.tag is required", ["app-0001", "app-0002"]), ('function "nope" not defined', ["app-0003"])]
    page = run("app", "app-0002").stdout
    assert page.index("image.tag is required") < page.index("helm template") and page.count("--set") == 200


def test_the_tree_keeps_kinds_of_different_groups_apart(run, argocd, redis):
    knative = {"group": "serving.knative.dev", "kind": "Service", "namespace": "shop", "name": "web"}
    redis.cli.load({TREE.format("app-0003"): packed({"nodes": [
        {"kind": "Service", "namespace": "shop", "name": "web", "parentRefs": [knative]},
        {**knative, "health": {"status": "Degraded"}}]})})
    assert [" ".join(line.split()) for line in run("tree", "app-0003").stdout.splitlines()[1:]] == [
        "Service shop/web (serving.knative.dev) Degraded -", "└─ Service shop/web -"]


@pytest.mark.parametrize("condition, hook, left", [
    (None, False, True), (None, True, False), ("ComparisonError", False, False),
    ("InvalidSpecError", False, False)])
def test_only_what_left_git_is_said_to_have(run, argocd, cluster, condition, hook, left):
    cluster.patch("applications", "app-0003", {"status": {"resources": [
        {"kind": "Job", "namespace": "shop", "name": "migrate", "requiresPruning": True, "hook": hook}]}})
    if condition:
        fail(cluster, "app-0003", "no manifests", condition)
    page = run("app", "app-0003").stdout
    assert "Job shop/migrate" in page and ("no longer in Git" in page) == left


@pytest.mark.parametrize("terms, message", [
    ("helth:Missing", 'no field "helth"; the nearest is "health"'), ("!snyc:Synced", 'nearest is "sync"'),
    ("shrad:100", 'nearest is "shard"'), ("shard:>many", "no number"), ("sync:>3", "no number")])
def test_a_filter_that_can_match_nothing_is_an_error(run, argocd, terms, message):
    result = run("apps", "--filter", terms)
    assert (result.returncode, result.stdout) == (2, "") and message in result.stderr


@pytest.mark.parametrize("word", ["https://git.example.com/a",
                                  "arn:aws:eks:eu-west-1:1:cluster/a", "vault:8200"])
def test_an_address_is_a_plain_word(run, argocd, cluster, word):
    fail(cluster, "app-0001", f"cannot reach {word}")
    assert [app["name"] for app in report(run, "apps", "--filter", word)["apps"]] == ["app-0001"]


def test_an_app_without_a_controller_is_found_and_its_diff_says_so(run, argocd, cluster, redis):
    cluster.patch("applications", "app-0000", {"metadata": {"creationTimestamp": "2020-01-01T00:00:00Z"}})
    for servers in argocd.servers.values():
        servers.discard(IN_CLUSTER)
    redis.cli.load({RESOURCES.format("app-0000"): packed([]), TREE.format("app-0000"): packed({})})
    assert "app-0000" in by("name", report(run, "apps", "--filter", "frozen")["apps"])
    for command in "diff", "tree":
        assert "no controller keeps that current" in run(command, "app-0000").stderr


@pytest.mark.parametrize("controller, message", [
    (None, "team-a is not among its application.namespaces"),
    ("other", "belongs to the Argo CD in namespace other")])
def test_an_app_of_another_installation_has_no_page(run, argocd, controller, message):
    argocd.add_app("stray", patch={"metadata": {"namespace": "team-a"},
                                   "status": {"controllerNamespace": controller}})
    for command in "app", "diff", "tree":
        result = run(command, "team-a/stray")
        assert (result.returncode, result.stdout) == (2, "") and message in result.stderr


def test_a_hydrated_app_shows_each_commit_with_its_own_branch(run, argocd, cluster):
    cluster.patch("applications", "app-0003", {
        "spec": {"source": None, "sourceHydrator": {
            "drySource": {"repoURL": "https://git.example.com/a", "path": "dry", "targetRevision": "main"},
            "syncSource": {"targetBranch": "env/dev", "path": "rendered"}}},
        "status": {"sync": {"revision": "wet1", "comparedTo": {"source": {
                       "repoURL": "https://git.example.com/a", "path": "rendered",
                       "targetRevision": "env/dev"}}},
                   "sourceHydrator": {"lastSuccessfulOperation": {"drySHA": "dry1"}}}})
    page = run("app", "app-0003").stdout
    assert "path rendered\n  env/dev → wet1\n" in page and "path dry\n  main → dry1\n" in page


def test_past_the_namespaces_that_are_read_one_by_one_the_source_says_so(run, argocd, cluster):
    names = [f"team-{number:03d}" for number in range(501)]
    cluster.patch("configmaps", "argocd-cmd-params-cm", {"data": {"application.namespaces": ",".join(names)}})
    argocd.add_app("web", patch={"metadata": {"namespace": names[499]}})
    cluster.deny("applications", ["list", "watch"], except_in=["argocd", *names])
    document = report(run, "apps", "--request-timeout", "100s")
    assert "web" in by("name", document["apps"])
    assert "first 500 of 501 namespaces" in source(document, "applications in other namespaces")["error"]


def test_a_value_past_the_limit_is_not_called_absent(run, argocd, cluster, redis):
    cluster.patch("applications", "app-0003",
                  {"status": {"resources": [{"kind": "HorizontalPodAutoscaler"}]}})
    redis.cli.load({RESOURCES.format("app-0003"): packed([" " * (65 << 20)])})
    unchecked = by("rule", json.loads(run("doctor", "-o", "json").stdout)["unchecked"])
    assert "app-0003: the value inflates to more than 64 MiB" in unchecked["hpa-replicas-fight"]["reason"]


def test_a_tree_in_too_many_parts_is_refused(run, argocd, redis):
    redis.cli.load({TREE.format("app-0003"): packed({"nodes": [], "shardsCount": 1001})})
    assert "more than 1,000 parts" in run("tree", "app-0003").stderr


def test_a_diff_that_is_not_the_shortest_says_so(run, argocd, redis):
    live, desired = (json.dumps({f"k{number}": value for number in range(600)}) for value in "ab")
    redis.cli.load({RESOURCES.format("app-0003"): packed(
        [{"normalizedLiveState": live, "targetState": desired, "predictedLiveState": desired}])})
    assert "Over 1,000 lines differ" in run("diff", "app-0003").stdout


def fnv32(text):
    return functools.reduce(lambda hash, byte: (hash ^ byte) * 16777619 % 2**32, text.encode(), 2166136261)


def test_of_the_entries_of_one_revision_only_that_in_use_is_current(run, argocd, cluster, redis):
    app = cluster.get("applications", "app-0000")
    path, namespace = app["spec"]["source"]["path"], app["spec"]["destination"]["namespace"]
    revision = app["status"]["sync"]["revision"]

    def key(helm, apis):
        rendered = fnv32('{"appSrc":{"repoURL":"","path":"%s"%s},"srcRefs":{}}' % (path, helm)) + fnv32(apis)
        return f"mfst|label|app-0000|{revision}|{namespace}|{rendered % 2**32}|1.8.3.gz"

    def states():
        return {row["key"]: row["state"] for row in report(run, "cache")["entries"] if row["app"]}

    in_use, other_values = key("", "1.34|a/v1,v1"), key(',"helm":{}', "1.34|a/v1,v1")
    other_apis = key("", "1.33|v1")
    redis.cli.load(dict.fromkeys([in_use, other_values, other_apis], "{}"))
    assert set(states().values()) == {"one of several"}
    redis.cli.load({f"cluster|info|{IN_CLUSTER}|1.8.3.gz":
                    packed({"serverVersion": "1.34", "apiVersions": ["v1", "a/v1"]})})
    assert states() == {in_use: "current", other_values: "other inputs", other_apis: "other inputs"}
