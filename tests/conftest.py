"""Fixtures for the tests of the real binary. tests/README.md shows them in use."""
import contextlib
import os
import subprocess
from pathlib import Path

import pytest

from support import ports, sanitizers, scheduling
from support.fake_cluster import FakeCluster, Installation
from support.lab import SHARED_LAB, Lab
from support.manifests import REDIS_PASSWORD, TESTS
from support.redis_server import RedisServer
from support.terminal import Terminal

RUN_SECONDS = 300
MOST_WORKERS = 8
REFRESH = "argocd.argoproj.io/refresh"


class RestartableCluster(FakeCluster):
    """Keeps its port while it is stopped."""

    def start(self):
        if not self.port:
            self.reservation = ports.reserve(self.host)
            self.port = self.reservation.getsockname()[1]
        super().start()


def pytest_xdist_auto_num_workers():
    """More than there are cores, as a test mostly waits. Each may run a lab, which takes up to 2 GB."""
    return min(2 * len(os.sched_getaffinity(0)) + 1, MOST_WORKERS)


@pytest.hookimpl(tryfirst=True)  # -m and xdist read the markers in this same hook
def pytest_collection_modifyitems(items):
    for item in items:
        if name := scheduling.lab_name(item):
            item.add_marker("lab")
            item.add_marker(pytest.mark.xdist_group(name))
    items.sort(key=scheduling.rank)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"nothing may be skipped in CI. {report.longrepr[2]}"


pytest_make_collect_report = pytest_runtest_makereport  # for a module that skips itself


@pytest.fixture(scope="session", autouse=True)
def sanitizer_folder(tmp_path_factory):
    """Also keeps every process away from the developer's own clusters, settings and proxies."""
    folder, home = tmp_path_factory.mktemp("sanitizers"), tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("KUBE", "XDG_", "REDIS")) or name.lower().endswith("_proxy"):
                patch.delenv(name)
        for name, value in {"HOME": str(home), **sanitizers.environment(folder)}.items():
            patch.setenv(name, value)
        yield folder


@pytest.fixture(autouse=True)
def no_sanitizer_report(sanitizer_folder):
    yield
    if reports := sanitizers.take_reports(sanitizer_folder):
        pytest.fail("\n".join(reports), pytrace=False)


@pytest.fixture(scope="session")
def argotop():
    """The path of the binary under test."""
    path = Path(os.environ.get("ARGOTOP", TESTS.parent / "build/test/argotop")).resolve()
    if not path.is_file():
        pytest.fail(f"no {path}: run scripts/test, or set ARGOTOP", pytrace=False)
    return str(path)


@pytest.fixture
def run(argotop):
    """run("apps", "-o", "json", via=lab.laptop, env={...}) runs argotop with no terminal."""
    def run_argotop(*args, via=(), env=None, stdin=""):
        return subprocess.run([*via, argotop, *map(str, args)], env={**os.environ, **(env or {})},
                              input=stdin, capture_output=True, encoding="utf-8", timeout=RUN_SECONDS)

    return run_argotop


@pytest.fixture
def configure(tmp_path, monkeypatch):
    """configure(text) writes the user's config file."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    (tmp_path / "argotop").mkdir()
    return (tmp_path / "argotop/config.yaml").write_text


@pytest.fixture
def cleanup():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def terminal(cleanup):
    """terminal(argv, size=(80, 24), env={...}) starts a Terminal that ends with the test."""
    return lambda *args, **options: cleanup.enter_context(Terminal(*args, **options))


@pytest.fixture
def start_redis(cleanup, tmp_path_factory):
    """start_redis(**options) starts a RedisServer that ends with the test."""
    def start(**options):
        server = RedisServer(tmp_path_factory.mktemp("redis"), **options)
        cleanup.callback(server.close)
        return server

    return start


@pytest.fixture
def start_cluster(cleanup, tmp_path_factory):
    """start_cluster(**options) starts an empty FakeCluster that ends with the test."""
    def finish(cluster):
        cluster.stop()
        cluster.reservation.close()
        assert not cluster.crashes, "\n".join(cluster.crashes)

    def start(**options):
        cluster = RestartableCluster(tmp_path_factory.mktemp("cluster"), **options)
        cleanup.callback(finish, cluster)
        return cluster

    return start


@pytest.fixture
def cluster(start_cluster, monkeypatch):
    """An empty FakeCluster, which KUBECONFIG names."""
    cluster = start_cluster()
    monkeypatch.setenv("KUBECONFIG", str(cluster.kubeconfig))
    return cluster


@pytest.fixture
def redis(start_redis):
    return start_redis(password=REDIS_PASSWORD)


@pytest.fixture
def argocd(cluster, redis):
    """A sound Installation in cluster: 3 shards, 5 clusters, 12 apps, autoscalers and an empty redis."""
    return Installation(cluster, redis=redis).add_fleet().add_autoscalers()


@pytest.fixture(scope="module")
def start_lab(tmp_path_factory):
    """start_lab(**options) starts a Lab in place of the module's last one."""
    lab = Lab(tmp_path_factory.mktemp("lab"))
    yield lab.up
    lab.down()


@pytest.fixture(scope="session")
def shared_lab(tmp_path_factory):
    """Tests get it as lab, which also keeps them in one worker."""
    lab = Lab(tmp_path_factory.mktemp("lab"))
    yield lab.up(**SHARED_LAB)
    lab.down()


@pytest.fixture(scope="module")
def lab(start_lab, request):
    """One Lab for a module, with the options in its LAB_OPTIONS and those of an indirect parameter."""
    options, parameter = getattr(request.module, "LAB_OPTIONS", {}), getattr(request, "param", {})
    if options is not SHARED_LAB or parameter:
        yield start_lab(**{**options, **parameter})
        return
    lab = request.getfixturevalue("shared_lab")
    apps = lab.app_names()
    yield lab
    assert lab.app_names() == apps, "a module must leave the shared lab with the apps that it found"


@pytest.fixture
def controller(argocd, cluster):
    """Answers refreshes and syncs of the fake cluster's apps at once."""
    def act(app):
        spec, change = app["spec"], {}
        if REFRESH in app["metadata"].get("annotations", {}):
            change = {"metadata": {"annotations": {REFRESH: None}}, "status": {"sync": {"comparedTo": {
                "source": spec["source"], "destination": spec["destination"]}}}}
        elif "operation" in app:
            change = {"operation": None,
                      "status": {"operationState": {"phase": "Succeeded", "operation": app["operation"]}}}
        cluster.patch("applications", app["metadata"]["name"], change)

    cluster.after_patch = act
