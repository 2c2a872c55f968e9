"""Reading the Table first: what is shown at once, and that a command which reads less says the same."""
import random

import pytest

from support.dashboard import report, show
from support.fake_cluster import Installation
from support.kubernetes import timestamp

LIST = r"^GET /apis/argoproj.io/v1alpha1/namespaces/argocd/applications\?resourceVersion=0$"
TABLE = "includeObject=None"
COLUMNS = ["name", "namespace", "project", "cluster", "server", "state", "reason", "sync", "health",
           "revision", "error", "owners", "ownership", "repo", "labels", "deployedRevision", "autoSync",
           "images", "releases", "appSet", "parent", "pausedBy"]
FILTERS = ["name:-", "health:Degraded", "sync:Unknown", "!sync:Synced health:Healthy", "project:rare",
           "name:odd-1", "ownership:unowned", "cluster:cluster-001 health:Degraded", "revision:bbb",
           "state:broken", "degraded", "appSet:shop", "policy:paused", "!deployed:36c", "parent:app-0001",
           "images:web", "target:36c"]
BROKEN = {"type": "ComparisonError", "message": "no such chart", "lastTransitionTime": timestamp(60)}
ODDITIES = [
    {"status": {"health": {"status": "Degraded"}}},
    {"status": {"sync": {"status": "Unknown"}, "conditions": [BROKEN]}},
    {"status": {"conditions": [BROKEN]}},
    {"status": {"sync": {"revision": None, "revisions": ["a" * 40, "b" * 40]}}},
    {"status": None},
    {"status": {"sync": {"status": "OutOfSync", "revision": "b" * 40},
                "summary": {"images": ["web:1", "db:2"]}}},
    {"metadata": {"ownerReferences": [{"kind": "ApplicationSet", "name": "shop"}]}},
    {"metadata": {"annotations": {
        "argocd.argoproj.io/tracking-id": "app-0001:argoproj.io/Application:argocd/odd-1",
        "argotop/paused": "by ann at 2027-01-02T12:00:00Z; it was {}"}}, "spec": {"syncPolicy": None}},
    {"spec": {"project": "rare"}},
    {"spec": {"destination": {"server": "https://nowhere.test"}}},
    {"metadata": {"annotations": {"argocd.argoproj.io/skip-reconcile": "true"}},
     "spec": {"destination": {"server": None, "name": "cluster-001"}}},
]


def scatter(argocd, seed):
    chance = random.Random(seed)
    servers = sorted(set().union(*argocd.servers.values()))
    for number in range(14):
        argocd.add_app(f"odd-{number}", chance.choice(servers), patch=chance.choice(ODDITIES))
    if seed % 2:
        lost = chance.choice(servers)
        for owned in argocd.servers.values():
            owned.discard(lost)
    return chance


def by_name(apps):
    return sorted(apps, key=lambda app: app["name"])


def read_in_full(run, cluster, *args):
    with cluster.faults.reply(TABLE, 406):
        return report(run, *args)


@pytest.mark.parametrize("seed", range(4))
def test_any_columns_and_filter_give_what_the_list_gives(run, cluster, argocd, seed):
    chance = scatter(argocd, seed)
    for terms in chance.sample(FILTERS, 6):
        whole = read_in_full(run, cluster, "apps", "--filter", terms)["apps"]
        assert report(run, "apps", "--filter", terms)["apps"] == whole, terms
        columns = chance.sample(COLUMNS, chance.randint(1, 3))
        chosen = report(run, "apps", "--filter", terms, "--columns", ",".join(columns))["apps"]
        assert chosen == [{name: app[name] for name in columns} for app in by_name(whole)], (terms, columns)


@pytest.mark.parametrize("algorithm", ["legacy", "consistent-hashing"])
@pytest.mark.parametrize("seed", range(2))
def test_shards_are_those_of_the_list(run, cluster, redis, algorithm, seed):
    scatter(Installation(cluster, algorithm=algorithm, redis=redis).add_fleet(), seed)
    lean, whole = report(run, "shards"), read_in_full(run, cluster, "shards")
    assert {**lean, "sources": None} == {**whole, "sources": None}


@pytest.mark.parametrize("algorithm", ["legacy", "consistent-hashing"])
@pytest.mark.parametrize("seed", range(2))
def test_a_plan_is_that_of_the_list(run, cluster, redis, algorithm, seed):
    scatter(Installation(cluster, algorithm=algorithm, redis=redis).add_fleet(), seed)
    for change in ["--replicas=4"], ["--balance"], ["--replicas=2", "--algorithm=consistent-hashing"]:
        command = "simulate", "--plan", *change
        assert report(run, *command)["plan"] == read_in_full(run, cluster, *command)["plan"], change


@pytest.mark.parametrize("command", [["apps", "--columns", "app,sync,health"], ["shards"],
                                     ["simulate", "--replicas=4", "--plan"],
                                     ["apps", "--filter", "name:app-0003"]])
def test_the_list_is_not_read_without_need(run, cluster, argocd, command):
    assert run(*command).returncode == 0
    assert cluster.requests(TABLE) and not cluster.requests(LIST)


def test_the_tables_columns_need_no_metrics(run, cluster, argocd):
    lines = run("apps", "--columns", "app,sync").stdout.splitlines()
    assert [line.split() for line in lines[:2]] == [["APP", "SYNC"], ["app-0000", "Synced"]]
    assert not cluster.requests("proxy|portforward|secrets")


def test_without_the_right_to_get_an_app_the_list_is_read(run, cluster, argocd):
    cluster.deny("applications", ["get"])
    assert [app["state"] for app in report(run, "apps", "--filter", "name:app-0000")["apps"]] == ["ok"]


def test_columns_of_another_command_and_a_wrong_name(run, cluster, argocd):
    assert run("shards", "--columns", "server,apps").stdout.split()[:2] == ["SERVER", "APPS"]
    asked = len(cluster.requests())
    result = run("apps", "--columns", "app,helth")
    assert result.returncode == 2 and 'no column "helth"' in result.stderr
    assert len(cluster.requests()) == asked


def test_the_screen_has_every_app_before_the_list_and_claims_nothing(argotop, terminal, cluster, argocd):
    with cluster.faults.hang(LIST):
        screen = terminal([argotop], size=(160, 40))
        show(screen, "4")
        screen.wait_for("the details of 0 of 12 are there")
        screen.wait_for("details are loading")
        assert "app-0011" in screen.text() and "run their target" not in screen.text()
        cluster.delete("applications", "app-0011")
    screen.wait_for("11 apps")
    assert "details are loading" not in screen.text()


def test_a_shard_takes_no_action_until_all_its_apps_are_known(argotop, terminal, cluster, argocd):
    with cluster.faults.hang(LIST):
        screen = terminal([argotop], size=(160, 40))
        show(screen, "2")
        screen.wait_for("5 ok")
        screen.send("r")
        screen.wait_for("some would be left out")
