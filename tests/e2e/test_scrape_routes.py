"""A pod's metrics are read by whichever route works."""
import json

import pytest

from support.waiting import wait_until

PROXY, TUNNEL = "/proxy/metrics", r"portforward\?ports=808"
PADDING = "# enough of this is sent with gzip\n" * 10000


@pytest.fixture
def queues(run, argocd):
    """Returns the pods whose queues were read, and all that the sources complained of."""
    def read(*options):
        document = json.loads(run("queues", "-o", "json", *options).stdout)
        return ({queue["pod"] for queue in document["queues"] if queue["depth"] is not None},
                " ".join(source["error"] or "" for source in document["sources"]))

    return read


@pytest.mark.parametrize("obstacle", [
    lambda cluster: cluster.deny("pods/proxy"),
    lambda cluster: cluster.faults.reply(PROXY, 503),
    lambda cluster: cluster.faults.hang(PROXY)], ids=["denied", "unreachable", "hanging"])
def test_the_tunnel_stands_in_for_the_proxy(cluster, argocd, queues, obstacle):
    metrics = cluster.listener("argocd", argocd.controllers[0], "8082")
    metrics.text = PADDING + metrics.text()
    obstacle(cluster)
    assert queues("--request-timeout", "4s")[0] == set(argocd.controllers)


def test_the_route_that_worked_is_remembered(cluster, argocd, argotop, terminal):
    cluster.deny("pods/proxy")
    terminal([argotop, "--interval", "1s"])
    pod = argocd.controllers[0]
    wait_until(lambda: len(cluster.requests(f"{pod}/{TUNNEL}")) >= 3)
    assert len(cluster.requests(f"{pod}:8082{PROXY}")) == 1


def test_with_both_denied_the_rights_are_named(cluster, queues):
    cluster.deny("pods/proxy")
    cluster.deny("pods/portforward")
    pods, complaints = queues()
    assert not pods and "get on pods/proxy, or get and create on pods/portforward" in complaints


def test_a_body_that_was_cut_off_is_not_used(cluster, argocd, queues):
    cluster.deny("pods/portforward")
    cluster.faults.cut(f"{argocd.controllers[0]}:8082{PROXY}")
    assert queues()[0] == set(argocd.controllers[1:])


def test_a_pod_that_never_answers_does_not_hold_up_the_rest(cluster, argocd, queues):
    cluster.faults.hang(f"{argocd.controllers[0]}(:8082{PROXY}|/{TUNNEL})")
    assert queues("--request-timeout", "5s")[0] == set(argocd.controllers[1:])
