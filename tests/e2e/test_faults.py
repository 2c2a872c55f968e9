"""When the API server, Redis, a pod or DNS fails: keys answer, old data shows its age, retries back off,
and afterwards the screen is that of a fresh start."""
import os
import re
import signal
import subprocess
import sys
import time

import pytest

from support import processes
from support.dashboard import ALL_WELL, owners, report, show, source
from support.fake_cluster import wire
from support.manifests import REDIS
from support.waiting import wait_until

LAB_OPTIONS = {"replicas": 1, "clusters": 1, "apps": 4}
LISTS, WATCHES = r"argocd/applications\?resourceVersion=\d*$", r"argocd/applications\?.*watch=true"
APPS_ARE_OLD = re.compile(r"applications (stale|denied), last read \d+s ago")
AGE = re.compile(r"\d+[smh] ago")
TREE_KEY = "app|resources-tree|{}|1.8.3.gz".format
HTML = "<html><head><title>Oops</title></head><body><h1>Sign in to continue</h1></body></html>"


@pytest.fixture
def dashboard(argotop, terminal, cluster):
    """dashboard(*options) shows the apps. Its watches last 4 s."""
    def start(*options, via=()):
        screen = terminal([*via, argotop, "--interval", "500ms", *options], size=(150, 30))
        screen.wait_for(ALL_WELL)
        show(screen, "4")
        return screen

    return start


@pytest.fixture
def screen(dashboard, cluster, argocd):
    screen = dashboard()
    wait_until(lambda: cluster.open_watches("applications"))
    return screen


def app_rows(screen):
    return [AGE.sub("", line).split() for line in screen.lines() if re.match("│ +app-", line)]


def change_apps(cluster, argocd):
    cluster.delete("applications", "app-0003")
    cluster.patch("applications", "app-0004", {"status": {"health": {"status": "Degraded"}}})
    argocd.add_app("app-new")


def assert_like_a_fresh_start(screen, fresh):
    def same():
        assert app_rows(screen) == app_rows(fresh) != []
        return ALL_WELL.search(screen.text()) and not APPS_ARE_OLD.search(screen.text())

    wait_until(same, 90)


def assert_changes_arrive(screen, dashboard):
    assert_like_a_fresh_start(screen, dashboard())
    assert "app-new" in screen.text() and "app-0003" not in screen.text()
    assert "Degraded" in screen.line_with("app-0004")


def assert_keys_answer(screen):
    show(screen, "2")
    show(screen, "4")


def record_arrivals(cluster, pattern, answer):
    """The times at which requests come, which a busy machine can only move further apart."""
    times = []
    cluster.faults.add(pattern, lambda exchange, _: (times.append(time.monotonic()), answer(exchange)))
    return times


def gaps(times, count):
    wait_until(lambda: len(times) > count)
    return [later - earlier for earlier, later in zip(times, times[1:count + 1])]


def test_api_server_stops_and_comes_back_without_its_history(screen, dashboard, cluster, argocd):
    cluster.stop()
    assert "app-0003" in screen.wait_for(lambda text: APPS_ARE_OLD.search(text) and "refused" in text)
    assert_keys_answer(screen)
    change_apps(cluster, argocd)
    cluster.compact()
    cluster.start()
    assert_changes_arrive(screen, dashboard)


def test_api_server_is_down_at_the_start(argotop, terminal, run, cluster, argocd):
    cluster.stop()
    result = run("apps")
    assert (result.returncode, result.stdout) == (2, "") and "Connection refused" in result.stderr
    screen = terminal([argotop])
    screen.wait_for("Connection refused")
    show(screen, "4")
    cluster.start()
    screen.wait_for("app-0011")


def test_real_api_server_is_killed(lab, dashboard):
    screen = dashboard(via=lab.laptop)
    screen.wait_for("app-0003")
    os.kill(processes.lab_process(lab, "kube-apiserver"), signal.SIGKILL)
    screen.wait_for(APPS_ARE_OLD)
    assert_keys_answer(screen)
    # Stopped, it cannot see the deletion as it happens.
    screen.signal(signal.SIGSTOP)
    lab.wait_until(lambda: lab.kubectl("delete", "application", "app-0003", "--ignore-not-found") is not None)
    screen.signal(signal.SIGCONT)
    screen.wait_gone("app-0003", 90)
    assert_like_a_fresh_start(screen, dashboard(via=lab.laptop))


def test_healthy_watches_are_renewed_without_a_list(screen, cluster):
    cluster.patch("configmaps", "argocd-cm", {"data": {"moves": "the version on"}})
    cluster.bookmark("applications")
    wait_until(lambda: len(cluster.requests(WATCHES)) >= 3)
    assert cluster.requests(WATCHES)[-1].query["resourceVersion"] == str(cluster.version)
    listed = [request.target for request in cluster.requests(r"resourceVersion=\d*$")
              if "nodepools" not in request.path]
    assert len(listed) == len({target.partition("resourceVersion")[0] for target in listed}) > 10


@pytest.mark.parametrize("form", ["event", "status"])
def test_an_expired_watch_is_followed_by_one_list(screen, dashboard, cluster, argocd, form):
    with cluster.lock:
        cluster.silence_watches("applications")
        change_apps(cluster, argocd)
        if form == "event":
            cluster.compact()
        else:
            cluster.faults.reply(WATCHES, 410, times=1)
        for watch in cluster.open_watches("applications"):
            watch.outbox.put(watch.END)
    screen.wait_for("app-new")
    assert len(cluster.requests(LISTS)) == 2
    assert_changes_arrive(screen, dashboard)


def test_a_silent_watch_is_noticed(screen, dashboard, cluster, argocd):
    with cluster.faults.hang(WATCHES):
        cluster.silence_watches("applications")
        change_apps(cluster, argocd)
        screen.wait_for("the watch has gone silent")
        assert APPS_ARE_OLD.search(screen.text())
    screen.wait_for("app-new")
    assert len(cluster.requests(LISTS)) == 1
    assert_changes_arrive(screen, dashboard)


def test_watches_cut_in_mid_line_go_on_without_a_list(screen, dashboard, cluster, argocd):
    cluster.faults.cut(WATCHES, times=1)
    cluster.cut_watches()
    change_apps(cluster, argocd)
    screen.wait_for("app-new")
    assert len(cluster.requests(LISTS)) == 1
    assert_changes_arrive(screen, dashboard)


def test_a_list_that_is_cut_removes_no_app(screen, cluster):
    with cluster.faults.cut(LISTS):
        screen.send("Ctrl-R")
        screen.wait_for(APPS_ARE_OLD)
        assert len(app_rows(screen)) == 12
    screen.wait_for(ALL_WELL)


@pytest.mark.parametrize("code, body, words", [
    (401, None, "credentials were not accepted"), (403, None, "Forbidden"), (429, None, "Too Many Requests"),
    (500, None, "Internal Server Error"), (502, HTML, "HTTP 502"), (404, HTML, "HTTP 404"),
    (200, HTML, "not JSON")], ids=lambda value: str(value)[:6])
def test_every_request_is_refused_for_a_while(screen, dashboard, cluster, argocd, code, body, words):
    with cluster.faults.reply("", code, body):
        cluster.end_watches()
        screen.wait_for(lambda text: APPS_ARE_OLD.search(text) and words in text)
        assert len(app_rows(screen)) == 12 and "<html>" not in screen.text()
        assert_keys_answer(screen)
        change_apps(cluster, argocd)
    assert_changes_arrive(screen, dashboard)


def test_retries_back_off(argotop, terminal, start_cluster, cluster, argocd):
    def refusals(cluster, pattern, code):
        return record_arrivals(cluster, pattern, lambda exchange: exchange.reply(code, wire.status(code)))

    codes = {LISTS: 403, r"/appprojects\?resourceVersion=\d*$": 410, "/secrets.*watch=true": 410,
             "/horizontalpodautoscalers.*watch=true": 500, "controller-0:8082/proxy": 500,
             "redis.*/portforward": 503}
    cluster.faults.reply("controller-0/portforward", 500)
    arrivals = {pattern: refusals(cluster, pattern, code) for pattern, code in codes.items()}
    terminal([argotop, "--interval", "500ms"])
    undiscovered = start_cluster()
    undiscovered.faults.reply("", 503)
    arrivals["discovery"] = refusals(undiscovered, "/statefulsets", 503)
    terminal([argotop], env=undiscovered.env)
    for pattern, times in arrivals.items():
        # The first retry may come at once.
        first, second = gaps(times, 3)[1:]
        assert first > 0.7 and second > 1.5, pattern


def test_a_watch_that_ends_after_each_event_is_paced(screen, cluster):
    marker = wire.event("BOOKMARK", {"metadata": {"resourceVersion": str(cluster.version)}})
    times = record_arrivals(cluster, WATCHES, lambda exchange: exchange.stream([marker]))
    cluster.end_watches("applications")
    assert sum(gaps(times, 3)) > 1.5


def test_a_command_waits_as_long_as_a_busy_server_asks(run, cluster, argocd):
    def refuse_at_first(exchange, proceed):
        times.append(time.monotonic())
        return proceed() if len(times) > 1 else exchange.reply(429, wire.status(429), {"Retry-After": 2})

    times = []
    cluster.faults.add(LISTS, refuse_at_first)
    assert len(report(run, "apps")["apps"]) == 12
    assert times[1] - times[0] > 1.9


def test_an_outage_is_no_busy_loop(screen, cluster):
    """A loop that never sleeps would take far more than a tenth of the time, however busy the machine."""
    cluster.stop()
    screen.wait_for(APPS_ARE_OLD)
    before, start = processes.cpu_seconds(screen.process.pid), time.monotonic()
    screen.wait_for(re.compile(r"metrics ▲ stale ([4-9]|\d\d)s"))
    assert processes.cpu_seconds(screen.process.pid) - before < 0.2 + (time.monotonic() - start) / 10


def test_an_open_app_comes_back_soon_after_a_time_out(dashboard, cluster, argocd):
    screen = dashboard("--request-timeout", "3s")
    screen.wait_for("app-0003")
    with cluster.faults.hang("/applications/app-"):
        screen.send("Enter")
        screen.wait_for("no answer within 3s")
    screen.wait_for("History")


def test_a_pod_that_never_answers(dashboard, run, cluster, argocd):
    silent, unknown = argocd.controllers[2], argocd.servers[argocd.controllers[2]]
    screen = dashboard("--request-timeout", "4s")
    with cluster.faults.hang(f"/pods/{silent}"):
        shards = report(run, "shards", "--request-timeout", "4s")
        assert re.search(f"{silent}: .*no answer", source(shards, "metrics")["error"])
        assert {row["state"] for row in shards["clusters"] if row["server"] in unknown} == {"unknown"}
        assert [pod["apps"] is None for pod in shards["pods"]] == [False, False, True]
        screen.wait_for("metrics ▲ partial")
        assert_keys_answer(screen)
    screen.wait_for(ALL_WELL)
    assert owners(report(run, "apps")) == argocd.owners()


@pytest.fixture
def cache_screen(dashboard, argocd, redis):
    redis.cli.load({TREE_KEY("before"): "{}"})
    screen = dashboard("--request-timeout", "3s")
    show(screen, "5")
    screen.wait_for("before")
    return screen


def assert_cache_is_read_again(screen, redis):
    redis.cli.load({TREE_KEY("after"): "{}"})
    screen.wait_for(lambda text: "after" in text and "before" not in text and ALL_WELL.search(text), 90)


def test_redis_restarts(cache_screen, redis):
    redis.stop()
    cache_screen.wait_for(re.compile(r"redis ▲ stale \d+s"))
    assert "before" in cache_screen.text()
    redis.start()
    assert_cache_is_read_again(cache_screen, redis)


def test_redis_is_flushed(cache_screen, redis):
    redis.cli("FLUSHALL")
    cache_screen.wait_for("The cache is empty", 90)
    assert_cache_is_read_again(cache_screen, redis)


def test_redis_is_too_slow(cache_screen, redis):
    redis.process.send_signal(signal.SIGSTOP)
    cache_screen.wait_for(re.compile(r"redis ▲ stale \d+s"), 90)
    assert_keys_answer(cache_screen)
    show(cache_screen, "5")
    redis.process.send_signal(signal.SIGCONT)
    redis.cli("FLUSHALL")
    assert_cache_is_read_again(cache_screen, redis)


def test_redis_password_is_wrong_until_its_secret_is_mended(cache_screen, run, argocd, redis):
    redis.cli("FLUSHALL")
    redis.cli("CONFIG", "SET", "requirepass", "rotated")
    redis.cli.argv[redis.cli.argv.index(redis.password)] = "rotated"
    redis.cli("CLIENT", "KILL", "TYPE", "normal")
    cache_screen.wait_for("redis ▲ denied", 90)
    refusal = source(report(run, "cache", status=2), "redis")
    assert refusal["state"] == "denied" and "WRONGPASS" in refusal["error"]
    assert redis.password not in refusal["error"] + cache_screen.text()
    argocd.put({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": REDIS},
                "stringData": {"auth": "rotated"}})
    assert_cache_is_read_again(cache_screen, redis)


# Runs its arguments in a network that has loopback alone, and there a resolver that never answers.
DEAF_RESOLVER = """
import os, socket, subprocess, sys
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
subprocess.run(["mount", "--bind", sys.argv[1], "/etc/resolv.conf"], check=True)
resolver = socket.socket(type=socket.SOCK_DGRAM)
resolver.bind(("127.0.0.1", 53))
resolver.set_inheritable(True)
os.execvp(sys.argv[2], sys.argv[2:])
"""


@pytest.fixture
def hanging_dns(cluster, tmp_path):
    isolated = ["unshare", "--map-root-user", "--net", "--mount"]
    if subprocess.run([*isolated, "true"], capture_output=True).returncode:
        pytest.skip("this machine allows no network namespace")
    (tmp_path / "resolv.conf").write_text("nameserver 127.0.0.1\noptions timeout:30 attempts:5\n")
    cluster.write_kubeconfig(server="https://api.example.test")
    return [*isolated, sys.executable, "-c", DEAF_RESOLVER, tmp_path / "resolv.conf"]


def test_dns_hangs_under_the_dashboard(argotop, terminal, hanging_dns):
    screen = terminal([*hanging_dns, argotop, "--request-timeout", "1s"], size=(150, 30))
    screen.wait_for("api.example.test")
    assert_keys_answer(screen)
    screen.send(":", "ns other", "Enter")
    screen.wait_for("fake · other")
    screen.send("q")
    assert screen.wait() == 0


def test_dns_hangs_under_a_command(run, hanging_dns):
    result = run("apps", "--request-timeout", "1s", via=hanging_dns)
    assert result.returncode == 2 and "api.example.test" in result.stderr
