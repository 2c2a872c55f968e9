"""Slow or old data gives neither a false all-clear nor a false alarm."""
import json
import re
import socket
import threading
import time

import pytest

from support.dashboard import report, show, source
from support.sound import make_sound
from support.waiting import wait_until

PROXY = "/proxy/metrics"
OWN_HPA = {"group": "autoscaling", "version": "v2", "kind": "HorizontalPodAutoscaler", "namespace": "shop",
           "name": "api"}


@pytest.fixture(autouse=True)
def sound(cluster, argocd, redis):
    make_sound(cluster, redis)


def busy_pods(argocd):
    return [pod for pod in argocd.controllers if argocd.servers[pod]]


def rules(document):
    return {finding["rule"] for finding in document["findings"] if finding["severity"] != "info"}


def scrapes(cluster, pod):
    return len(cluster.requests(f"{pod}:8082{PROXY}"))


@pytest.fixture
def watch_redis(cluster, argocd, redis, cleanup):
    """watch_redis(allow) has allow(bytes) see all that is sent to Redis; False cuts the connection."""
    listener = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))

    def pipe(origin, target, allow):
        try:
            while (sent := origin.recv(1 << 20)) and allow(sent):
                target.sendall(sent)
            target.shutdown(socket.SHUT_RDWR)
        except OSError:
            pass

    def serve(allow):
        try:
            while True:
                near = cleanup.enter_context(listener.accept()[0])
                far = cleanup.enter_context(socket.create_connection(("127.0.0.1", redis.port)))
                threading.Thread(target=pipe, args=(near, far, allow), daemon=True).start()
                threading.Thread(target=pipe, args=(far, near, bool), daemon=True).start()
        except OSError:
            pass

    def start(allow):
        threading.Thread(target=serve, args=(allow,), daemon=True).start()
        cluster.relay(argocd.pods["argocd-redis"][0], 6379, listener.getsockname()[1])

    return start


def test_a_sound_installation_without_add_ons_is_all_clear(run):
    document = report(run, "doctor")
    assert document["blindSpot"] is None and document["unchecked"]
    assert source(document, "karpenter")["state"] == "absent"


def test_a_slow_controller_is_waited_for_on_the_route_that_it_answers_by(run, cluster, argocd):
    slow, victim = busy_pods(argocd)[:2]
    argocd.servers[victim].clear()
    cluster.deny("pods/portforward")
    cluster.faults.delay(f"{slow}:8082{PROXY}", 9, times=1)
    assert rules(report(run, "doctor", status=1)) == {"cluster-unowned"}


def test_a_list_that_trickles_in_is_waited_for(run, cluster):
    def chunks():
        yield b'{"metadata": {"resourceVersion": "1"}, "items": ['
        for _ in range(10):
            time.sleep(1)
            yield b" "
        yield b"]}"

    cluster.faults.stream(r"horizontalpodautoscalers\?(?!.*watch)", chunks, times=1)
    assert source(report(run, "doctor", "--request-timeout", "5s"), "hpas")["state"] == "ok"


@pytest.mark.parametrize("obstacle, words", [
    (lambda cluster, redis: cluster.faults.hang("controller-0(:8082|/portforward)"),
     "ownership was not observed"),
    (lambda cluster, redis: cluster.deny("pods"), "ownership was not observed"),
    (lambda cluster, redis: cluster.faults.reply("horizontalpodautoscalers", 500), "hpas: "),
    (lambda cluster, redis: redis.stop(), "redis: ")],
    ids=["silent pod", "no pods", "failing list", "no redis"])
def test_what_was_not_seen_is_no_all_clear(run, cluster, redis, obstacle, words):
    obstacle(cluster, redis)
    text, as_json = (run("doctor", "--request-timeout", "5s", "-o", form) for form in ("table", "json"))
    assert (text.returncode, as_json.returncode) == (3, 3)
    assert f"not all was seen: {words}" in text.stdout
    assert json.loads(as_json.stdout)["blindSpot"].startswith(words)
    assert all(f"cannot say that all is well: {words}" in result.stderr for result in (text, as_json))


def test_a_finding_outranks_a_blind_spot_unless_it_is_ignored(run, argocd, redis):
    argocd.servers[busy_pods(argocd)[0]].clear()
    redis.stop()
    assert report(run, "doctor", status=1)["blindSpot"].startswith("redis: ")
    assert report(run, "doctor", "--ignore", "cluster-unowned", status=3)["ignored"]


def test_a_move_between_two_scrapes_is_looked_at_again(run, cluster, argocd):
    loser, gainer = busy_pods(argocd)[:2]
    metrics = cluster.listener("argocd", gainer, "8082")
    before, after = metrics.text(), metrics.text
    argocd.servers[gainer].add(argocd.servers[loser].copy().pop())

    def lose(_, proceed):
        if scrapes(cluster, loser) > 1:
            argocd.servers[loser] -= argocd.servers[gainer]
        proceed()

    # At the second look the old owner has let go, and the new one does not show it yet.
    metrics.text = lambda: before if len(metrics.paths) <= 2 else after()
    cluster.faults.add(f"{loser}:8082{PROXY}", lose)
    document = report(run, "doctor", "--interval", "1h")
    assert not rules(document) and len(metrics.paths) >= 3


def test_a_loss_has_the_other_pods_scraped_out_of_turn(argotop, terminal, cluster, argocd):
    victim, other = busy_pods(argocd)[:2]
    screen = terminal([argotop, "--interval", "1h"], size=(160, 40))
    screen.wait_for(re.compile(r"metrics ● \d"))
    argocd.servers[victim].clear()
    # A change of readiness has this one pod scraped.
    cluster.patch("pods", victim, {"status": {"conditions": [{"type": "Ready", "status": "False"}]}})
    wait_until(lambda: scrapes(cluster, other) == 2)


def test_the_footer_has_the_age_of_the_oldest_scrape(argotop, terminal, cluster, argocd):
    screen = terminal([argotop, "--interval", "1s", "--request-timeout", "5m"], size=(160, 40))
    screen.wait_for(re.compile(r"metrics ● \d"))
    cluster.faults.hang(f"{argocd.controllers[0]}:8082{PROXY}")
    screen.wait_for(re.compile(r"metrics ● ([6-9]|\d\d)s"))


def test_reads_from_redis_travel_together(run, argocd, watch_redis):
    for index in range(100):
        argocd.add_app(f"scaled-{index}", patch={"status": {"resources": [OWN_HPA]}})
    batches = []
    watch_redis(lambda sent: batches.append(sent.count(b"MGET")) or True)
    assert source(json.loads(run("doctor", "-o", "json").stdout), "autoscaled manifests")["state"] == "ok"
    assert max(batches) >= 32


def test_a_scan_that_was_cut_is_made_again_without_its_long_rest(argotop, terminal, redis, watch_redis):
    redis.cli.load({f"key-{index}": "x" for index in range(50000)})
    keys, cuts = [], []

    def allow(sent):
        keys.extend(re.findall(b"STRLEN", sent))
        cut = len(keys) >= 30000 and b"SCAN" in sent and len(cuts) < 2
        cuts.extend([len(keys)] * cut)
        return not cut

    # A link that was idle is dialled again unnoticed, so it takes two cuts.
    # By then 30,000 keys have been seen, for which a whole scan would rest 120 s.
    watch_redis(allow)
    screen = terminal([argotop, "--interval", "1h"], size=(160, 40))
    show(screen, "5")
    wait_until(lambda: len(cuts) == 2 and len(keys) >= cuts[1] + 45000)
