"""Looking into a managed cluster: the choice of a context, logs, events, live YAML and autoscalers."""
import gzip
import json
import re
import subprocess

import pytest

from support import manifests
from support.answers import answer
from support.dashboard import show
from support.fake_cluster.cluster import TOKEN
from support.fake_cluster.installation import CLUSTER_TOKEN
from support.kubernetes import timestamp
from support.managed import APP, CLUSTER, CONTEXT, DEPLOYMENT, NAMESPACE, ManagedApp, reference
from support.pod_log import stamp
from support.waiting import wait_until

POD, OTHER_POD = "web-5997-aaaaa", "web-5997-bbbbb"
CRASHED = {"ready": False, "restartCount": 3, "state": {"waiting": {"reason": "CrashLoopBackOff"}},
           "lastState": {"terminated": {"exitCode": 1, "reason": "Error"}}}
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQChunter2hunter"


@pytest.fixture
def contexts(monkeypatch, cluster):
    """contexts(file, ...) makes those kubeconfigs the user's, after that of Argo CD's cluster."""
    return lambda *files: monkeypatch.setenv("KUBECONFIG", ":".join(map(str, (cluster.kubeconfig, *files))))


@pytest.fixture
def edge(start_cluster, contexts):
    """The managed cluster. It would take Argo CD's token, which no test may send."""
    edge = start_cluster(name=CONTEXT, namespace="default")
    edge.tokens.add(CLUSTER_TOKEN)
    contexts(edge.kubeconfig)
    yield edge
    assert not [asked for asked in edge.requests() if CLUSTER_TOKEN in str(asked.headers)]
    assert not edge.requests("^(?!GET)")


@pytest.fixture
def app(argocd, redis, edge):
    app = ManagedApp(argocd, redis.cli, edge)
    app.add_pod(POD, ("main", "proxy"))
    app.log(POD, "hello")
    return app


@pytest.fixture
def logs(run):
    return lambda *options: run("logs", APP, "--container", "main", *options)


@pytest.fixture
def follow(argotop, cleanup, tmp_path):
    """follow() starts the command. What it returns waits for a text, and gives the lines so far."""
    def start():
        output = tmp_path / "followed"
        process = cleanup.enter_context(subprocess.Popen(
            [argotop, "logs", APP, "--follow", "--container=main", "--interval=100ms"],
            stdin=subprocess.DEVNULL, stdout=cleanup.enter_context(output.open("w"))))
        cleanup.callback(process.terminate)

        def lines_until(text):
            wait_until(lambda: f"{text}\n" in output.read_text(), explain=output.read_text)
            return output.read_text().splitlines()
        return lines_until
    return start


@pytest.fixture
def on_row(argotop, terminal):
    def start():
        screen = terminal([argotop], size=(160, 40))
        show(screen, "4")
        screen.send("/", APP, "Enter")
        screen.wait_for("1 of 13")
        return screen
    return start


def other_user(edge, name):
    edge.tokens.add(name)
    edge.name = name
    return edge.write_kubeconfig(name, {"token": name})


def tokens_sent(edge):
    return {asked.headers["Authorization"].removeprefix("Bearer ") for asked in edge.requests()}


def test_without_a_context_the_line_to_add_is_shown_and_works(app, edge, contexts, configure, logs):
    proxied = edge.write_kubeconfig("proxied", server=edge.url.replace("127.0.0.1", "localhost"))
    contexts(proxied)
    result = logs()
    assert result.returncode == 2 and f"no context of yours has the server of {CLUSTER}" in result.stderr
    assert not edge.requests()
    configure(result.stderr.partition("config.yaml: ")[2].replace("CONTEXT", CONTEXT))
    assert logs().stdout == "hello\n"


def test_contexts_that_differ_are_not_chosen_between(app, edge, contexts, configure, logs):
    contexts(edge.kubeconfig, other_user(edge, "viewer"))
    result = logs()
    assert result.returncode == 2 and f"the contexts {CONTEXT}, viewer all have" in result.stderr
    assert not edge.requests()
    configure(f"cluster-contexts:\n  {CLUSTER}: viewer\n")
    assert logs().stdout == "hello\n" and tokens_sent(edge) == {"viewer"}


def test_a_named_context_that_is_missing_has_no_stand_in(app, edge, configure, logs):
    configure(f"cluster-contexts: {{{CLUSTER}: gone}}")
    result = logs()
    assert result.returncode == 2 and f"cluster-contexts names gone for {CLUSTER}" in result.stderr
    assert not edge.requests()


def test_a_name_of_two_clusters_chooses_no_context(app, argocd, edge, contexts, configure, logs):
    twin = manifests.cluster_secret(CLUSTER, "https://twin.test", {})
    twin["metadata"]["name"] = "twin"
    argocd.put(twin)
    contexts(edge.kubeconfig, other_user(edge, "viewer"))
    configure(f"cluster-contexts: {{{CLUSTER}: viewer}}")
    assert logs().returncode == 2 and not edge.requests()


def test_impersonation_holds_there_too(app, edge, logs):
    assert logs("--as", "dev").returncode == 0
    assert {asked.headers["Impersonate-User"] for asked in edge.requests()} == {"dev"}


def test_a_pod_of_the_same_name_is_not_passed_off_as_the_right_one(app, edge, logs):
    edge.patch("pods", POD, {"metadata": {"uid": "another"}}, NAMESPACE)
    result = logs()
    assert result.returncode == 2 and f"context {CONTEXT} leads to another cluster" in result.stderr


def test_a_cluster_is_connected_to_only_while_something_is_open(app, edge, on_row):
    screen = on_row()
    screen.send("t")
    screen.wait_for(POD)
    assert not edge.requests() and not edge.connections()
    screen.send("o")
    screen.wait_for("hello")
    assert tokens_sent(edge) == {TOKEN}
    show(screen, "1")
    wait_until(lambda: not edge.connections())


@pytest.mark.parametrize("command", [("logs", APP), ("events", APP), ("scalers", "--cluster", CLUSTER),
                                     ("doctor", "--cluster", CLUSTER)])
def test_a_dead_cluster_is_an_error(app, edge, run, command):
    edge.stop()
    result = run(*command)
    assert result.returncode == 2 and edge.url in result.stderr


def test_logs_name_their_pod_and_container_in_the_order_of_time(app, run):
    app.add_pod(OTHER_POD)
    app.log(OTHER_POD, "first", age=20)
    app.log(f"{POD}/proxy", "second", age=10)
    assert run("logs", APP).stdout.splitlines() == \
        [f"{OTHER_POD} main first", f"{POD} proxy second", f"{POD} main hello"]
    lines = answer(run("logs", APP, "-o", "json"))["lines"]
    assert [(line["pod"], line["text"]) for line in lines][0] == (OTHER_POD, "first")


def test_the_run_before_and_the_last_lines(app, run, logs):
    result = logs("--previous")
    assert result.returncode == 2 and "previous terminated container" in result.stderr
    app.change_container(POD, **CRASHED)
    app.log(POD, "starting\nout of luck", previous=True)
    result = run("logs", APP, "--previous", "--tail", 1)
    assert (result.returncode, result.stdout) == (0, "out of luck\n")


@pytest.mark.parametrize("name, message", [("nope", "it has no container nope"), ("a\nb", "line break")])
def test_a_container_that_is_not_there(app, run, name, message):
    result = run("logs", APP, "--container", name)
    assert result.returncode == 2 and message in result.stderr


@pytest.mark.parametrize("options", [(), ("--follow", "--for", "1s")])
def test_a_log_that_may_not_be_read_is_an_error(app, edge, logs, options):
    edge.deny("pods")
    result = logs(*options)
    assert result.returncode == 2 and "forbidden" in result.stderr


def test_without_redis_the_pods_are_owned_up_to(app, cluster, run, logs):
    cluster.deny("pods/portforward")
    assert logs().returncode == 2
    result = run("events", APP)
    assert result.returncode == 2 and "those of its pods are missing" in result.stderr


def test_an_app_that_cannot_be_compared_is_not_said_to_have_no_pods(argocd, cluster, redis, edge, logs):
    ManagedApp(argocd, redis.cli, edge)
    result = logs()
    assert result.returncode == 2 and "knows of no pod" in result.stdout + result.stderr
    cluster.patch("applications", APP, {"status": {"sync": {"status": "Unknown"}}})
    result = logs()
    assert result.returncode == 2 and "are not known" in result.stdout + result.stderr


def test_logs_are_masked_and_cleaned(app, edge, logs):
    edge.set_log(POD, "\n".join([
        KEY_LINE, "hunter2A==", "-----END PRIVATE KEY-----", "dial https://me:hunter2@db/x",
        "\x1b[31mpassword\x1b[0m=hunter2 \x1b]0;title\x07 \udcff", "app: -----BEGIN RSA PRIVATE KEY-----",
        "app: hunter2", "app: hunter2-----END RSA PRIVATE KEY-----",
        "." * 16320 + " https://me:hunter2" + "x" * 100 + "@db", "e5" * 32]), namespace=NAMESPACE)
    result = logs()
    assert result.returncode == 0 and "hunter2" not in result.stdout and "\x1b" not in result.stdout
    assert "dial https://***@db/x" in result.stdout and result.stdout.endswith("e5" * 32 + "\n")


def test_long_lines_are_all_printed(app, logs):
    app.log(POD, "\n".join(f"{index} " + "word " * 160 for index in range(1000)))
    assert [line.split()[0] for line in logs().stdout.splitlines()] == list(map(str, range(1000)))


@pytest.mark.parametrize("tail", [0, 10])
def test_a_server_that_sends_more_than_was_asked_for_is_not_kept(app, edge, logs, tail):
    edge.faults.stream("/log", lambda: [b"line\n" * 5000, b"last\n"])
    lines = logs("--tail", tail).stdout.splitlines()
    assert lines == ([] if not tail else
                     ["── 4991 lines were dropped, to keep memory bounded", *["line"] * 9, "last"])


def test_a_broken_stream_goes_on_with_no_line_lost_or_repeated(app, edge, follow):
    """It breaks between two lines of the same time, and the container has ended by then."""
    app.log(POD, "one\ntwo\nthree")
    lines = edge.pod_log(POD, namespace=NAMESPACE)

    def break_off(exchange, _):
        def part():
            yield b"".join(stamp(at) + line for at, line in lines[:3]) + stamp(lines[3][0]) + b"thr"
            app.change_container(POD, state={"terminated": {"exitCode": 1}})
            exchange.cut()
        exchange.stream(part())

    edge.faults.add("/log", break_off, times=1)
    assert follow()("three") == ["hello", "one", "two", "three"]


def test_a_first_request_that_fails_loses_nothing(app, edge, follow):
    with edge.faults.drop("/log") as fault:
        lines_until = follow()
        wait_until(lambda: len(edge.requests(f"pods/{POD}$")) > 1 and fault.hits)
    assert lines_until("hello") == ["hello"]


def test_a_restart_is_marked(app, edge, follow):
    lines_until = follow()
    lines_until("hello")
    app.change_container(POD, restartCount=1)
    edge.set_log(POD, "reborn", namespace=NAMESPACE)
    assert lines_until("reborn") == ["hello", "── the container was started again", "reborn"]


def test_a_rollout_neither_drops_nor_repeats_lines(app, follow):
    lines_until = follow()
    lines_until("hello")
    app.add_pod(OTHER_POD)
    app.log(OTHER_POD, "new pod")
    lines_until("new pod")
    app.log(POD, "old pod")
    assert lines_until("old pod") == ["hello", f"{OTHER_POD} new pod", f"{POD} old pod"]


def test_the_dashboard_goes_to_the_container_that_fails(app, on_row):
    app.add_pod(OTHER_POD, ("main", "worker"), health="Degraded")
    app.change_container(OTHER_POD, 1, **CRASHED)
    app.log(f"{OTHER_POD}/worker", "last words")
    app.log(f"{OTHER_POD}/worker", "earlier words", previous=True)
    app.log(OTHER_POD, "all is well")
    screen = on_row()
    screen.send("o")
    for text in ("last words", "worker: CrashLoopBackOff, 3 restarts", "only the unhealthy of 2"):
        screen.wait_for(text)
    screen.send("p")
    screen.wait_for("earlier words")
    screen.send("p")
    screen.wait_for("last words")
    screen.send("m")
    screen.wait_for("all is well")
    screen.send("w")
    screen.wait_for("hello")


def test_the_dashboard_keeps_only_the_last_lines_of_a_flood(app, on_row):
    screen = on_row()
    screen.send("o")
    screen.wait_for("hello")
    app.log(POD, "\n".join(f"line {index}." for index in range(12000)))
    screen.wait_for("line 11999.")
    screen.send("g")
    screen.wait_for("line 7000.")
    assert "line 6999." not in screen.text()


def event(kind, name, message, age, namespace=NAMESPACE):
    return {"apiVersion": "v1", "kind": "Event",
            "metadata": {"name": f"{name}.{age}", "namespace": namespace},
            "involvedObject": {"kind": kind, "name": name, "namespace": namespace}, "type": "Warning",
            "reason": "Odd", "message": message, "lastTimestamp": timestamp(age)}


def test_events_are_those_of_the_app_and_its_resources(app, cluster, edge, run):
    cluster.put(event("Application", APP, "own", 200, "argocd"))
    cluster.put(event("Application", f"{APP}-2", "another app", 1, "argocd"))
    cluster.put(event("Pod", POD, "another cluster", 2))
    for item in (event("Pod", POD, "pull https://me:hunter2@registry", 100),
                 event("Pod", "web-5997-gone1", "a pod that has gone", 300),
                 event("Deployment", "web-shop", "a neighbour", 3), event("Service", "web", "no part", 4)):
        edge.put(item)
    assert [each["message"] for each in answer(run("events", APP, "-o", "json"))["events"]] == \
        ["pull https://***@registry", "own", "a pod that has gone"]
    edge.deny("events")
    result = run("events", APP, "-o", "json")
    assert [each["message"] for each in answer(result, 2)["events"]] == ["own"]
    assert "those of its resources cannot be read" in result.stderr


def test_the_live_yaml_of_a_secret_is_masked(app, edge, on_row):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "creds"},
              "stringData": {"x": "hunter2"}}
    applied = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(secret)}
    edge.put({**secret, "metadata": {"name": "creds", "annotations": applied}}, NAMESPACE)
    app.add_resource(reference("Secret", "creds"))
    screen = on_row()
    screen.send("t")
    screen.wait_for("Secret shop/creds")
    screen.send("/creds", "Enter")
    screen.wait_for("1 of 4")
    screen.send("Enter")
    screen.wait_for(f"through context {CONTEXT}, masked")
    screen.wait_for("resourceVersion")
    assert b"hunter2" not in screen.output() and b"aHVudGVyMg" not in screen.output()


@pytest.fixture
def scaled(app, edge, redis):
    """Its Deployment has an HPA and a VPA, and replicas in Git."""
    for item in manifests.autoscalers():
        if item["kind"] == "HorizontalPodAutoscaler":
            item["metadata"]["name"] = "edge-web"
        edge.put(item)
    app.add_resource(reference("HorizontalPodAutoscaler", "edge-web", "autoscaling"))
    resources = [{**DEPLOYMENT, "targetState": json.dumps({"kind": "Deployment", "spec": {"replicas": 2}})}]
    redis.cli.load({f"app|managed-resources|{APP}|1.8.3.gz": gzip.compress(json.dumps(resources).encode())})


def test_the_autoscalers_of_a_managed_cluster_and_their_findings(scaled, edge, run):
    found = answer(run("scalers", "--cluster", CLUSTER, "-o", "json"))
    assert [hpa["name"] for hpa in found["hpas"]] == ["edge-web"]
    rules = {"hpa-vpa-conflict", "hpa-replicas-fight"}
    assert {finding["rule"] for finding in found["findings"]} == rules
    verdict = answer(run("doctor", "--cluster", edge.url, "--fail-on", "warning", "-o", "json"), 1)
    assert {finding["rule"] for finding in verdict["findings"]} == rules
    assert not edge.requests("secrets|applications")
    result = run("scalers", "--cluster", "nowhere")
    assert result.returncode == 2 and "Argo CD has no cluster nowhere" in result.stderr


def test_who_may_read_one_namespace_sees_that_and_gets_no_clean_bill(scaled, edge, run):
    edge.deny("*", except_in=[NAMESPACE])
    result = run("scalers", "--cluster", CLUSTER)
    assert "edge-web" in result.stdout and f"only those in {NAMESPACE} are shown" in result.stderr
    assert run("doctor", "--cluster", CLUSTER, "--fail-on", "critical").returncode == 3


def test_an_app_shows_its_own_autoscalers_after_its_log(scaled, edge, on_row):
    """The connection for the log has no namespace to make do with."""
    edge.deny("*", except_in=[NAMESPACE])
    screen = on_row()
    screen.send("o")
    screen.wait_for("hello")
    screen.send("Esc", "Enter")
    screen.wait_for(re.compile("HPA +shop/edge-web"))


def test_the_demo_has_managed_clusters(run):
    app = "search-prod-eu-1"
    assert run("logs", app, "--previous", "--demo").returncode == 0
    events = answer(run("events", app, "--demo", "-o", "json"))["events"]
    assert "BackOff" in [each["reason"] for each in events]
    assert answer(run("scalers", "--cluster", "prod-eu-1", "--demo", "-o", "json"))["hpas"]
