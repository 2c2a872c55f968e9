"""The doctor in a gate or under cron: --fail-on, ignore rules, and -o prometheus."""
import re
from datetime import datetime

import pytest

from support.dashboard import report, show
from support.manifests import CONTROLLER
from support.sound import make_sound

SAMPLE = re.compile(r'(argotop_\w+)\{((?:\w+="(?:[^"\\\n]|\\["\\n])*",?)+)\} (\d+)')


@pytest.fixture(autouse=True)
def sound(cluster, argocd, redis):
    make_sound(cluster, redis)


@pytest.fixture
def orphans(cluster, argocd):
    """Nobody works on cluster-003, whose apps are app-0004 and app-0009."""
    server = next(app["spec"]["destination"]["server"] for app in cluster.items("applications")
                  if app["metadata"]["name"] == "app-0004")
    for servers in argocd.servers.values():
        servers.discard(server)


def alarms(document, key="findings"):
    return [finding["rule"] for finding in document[key] if finding["severity"] != "info"]


def samples(text):
    """{(name, labels): value}, of a text that a collector would accept."""
    found, typed = {}, []
    assert text.endswith("\n")
    for line in text.splitlines():
        if line.startswith("# TYPE "):
            typed.append(line.split()[2])
        elif not line.startswith("# HELP "):
            name, labels, value = SAMPLE.fullmatch(line).groups()
            key = name, re.sub('^context="fake",namespace="[a-z]*",?', "", labels)
            assert name == typed[-1] and key not in found
            found[key] = int(value)
    assert len(typed) == len(set(typed))
    return found


@pytest.mark.parametrize("severity, status", [("info", 1), ("warning", 1), ("critical", 0)])
def test_fail_on_decides_only_the_status(run, argocd, severity, status):
    argocd.add_cluster("spare", "https://spare.test", shard="two")
    assert alarms(report(run, "doctor", "--fail-on", severity, status=status)) == ["shard-pin-invalid"]


def test_a_finding_names_its_apps_and_its_start(run, orphans):
    finding = report(run, "doctor", "--fail-on", "critical", status=1)["findings"][0]
    assert finding["appNames"] == ["app-0004", "app-0009"]
    assert abs(datetime.fromisoformat(finding["since"]).timestamp() - datetime.now().timestamp()) < 300


def test_an_ignored_finding_is_still_listed(run, orphans):
    options = "doctor", "--ignore", "cluster-unowned", "--ignore", "shard-down"
    document = report(run, *options)
    assert (alarms(document), alarms(document, "ignored")) == ([], ["cluster-unowned"])
    text = run(*options).stdout
    assert "1 ignored" in text and "2 apps on cluster-003 have no controller" in text


def test_the_symptoms_of_an_ignored_cause_stay(run, cluster, argocd):
    status = dict.fromkeys(("replicas", "readyReplicas", "availableReplicas", "updatedReplicas"), 2)
    cluster.patch("statefulsets", CONTROLLER, {"spec": {"replicas": 2}, "status": status})
    cluster.delete("pods", argocd.controllers[2])
    document = report(run, "doctor", "--ignore", "replicas-env-mismatch", status=1)
    assert alarms(document, "ignored") == ["replicas-env-mismatch"] and "cluster-unowned" in alarms(document)
    assert "replicas-env-mismatch" not in {finding["cause"] for finding in document["findings"]}


@pytest.mark.parametrize("scopes, status", [
    (["cluster: cluster-00*"], 0), (["cluster: prod-*"], 1), (["context: fake"], 0), (["context: other"], 1),
    (["app: app-0004"], 1), (["app: app-0004", "app: argocd/app-0009"], 0), (['app: "app-000{4,9}"'], 0),
    (["project: default"], 0), (["project: default, cluster: prod"], 1), (["subject: cluster-003"], 0),
    (["subject: cluster-002"], 1)])
def test_a_scope_must_cover_every_app_of_a_finding(run, configure, orphans, scopes, status):
    configure("ignore:\n" + "".join(f"  - {{rule: cluster-unowned, {scope}}}\n" for scope in scopes))
    document = report(run, "doctor", status=status)
    assert alarms(document, "findings" if status else "ignored") == ["cluster-unowned"]


def test_the_dashboard_counts_what_is_ignored(argotop, terminal, configure, orphans):
    configure("ignore:\n  - rule: cluster-unowned\n")
    screen = terminal([argotop], size=(160, 40))
    screen.wait_for(lambda _: "ignored" in screen.lines()[1])
    assert "no problem" not in screen.lines()[1]
    show(screen, "7")
    screen.wait_for("2 apps on cluster-003 have no controller")


@pytest.mark.parametrize("text, message", [
    ("ignore: cluster-unowned\n", "line 1: ignore takes a list"),
    ("ignore:\n  - cluster-unowned\n", 'line 2: expected "key: value" lines with the keys rule, '),
    ("ignore:\n  - app: web\n", "line 2: each entry of ignore needs one rule"),
    ("ignore:\n  -\n", "line 2: each entry of ignore needs one rule"),
    ("ignore:\n  - rule: shard-dwon\n", 'line 2: there is no rule "shard-dwon"; the nearest is shard-down'),
    ("ignore:\n  - rule: shard-down\n    apps: web\n", 'line 3: unknown key "apps"'),
    ("ignore:\n  - rule: shard-down\n    app:\n", "line 3: app takes one name or glob"),
    ("ignore:\n  - rule: shard-down\n    app: [a, b]\n", "line 3: app takes one name or glob")])
def test_a_mistake_in_an_ignore_rule_is_refused(run, configure, text, message):
    configure(text)
    result = run("doctor")
    assert result.returncode == 2 and f"config.yaml: {message}" in result.stderr


@pytest.mark.parametrize("words, message", [
    ("doctor --ignore imbalance", 'there is no rule "imbalance"; the nearest is shard-imbalance'),
    ("doctor --fail-on error", '--fail-on takes info, warning or critical, not "error"'),
    ("apps -o prometheus", "--output prometheus goes with doctor")])
def test_bad_usage(run, words, message):
    result = run(*words.split())
    assert (result.returncode, result.stdout) == (2, "") and message in result.stderr


def test_prometheus_has_each_finding_with_its_labels_escaped(run, argocd, orphans):
    argocd.add_cluster('a "b"\\c', "https://spare.test", shard="two")
    result = run("doctor", "-o", "prometheus", "--ignore", "cluster-unowned")
    found = samples(result.stdout)
    assert result.returncode == 1 and found["argotop_doctor_conclusive", ""] == 1
    assert found["argotop_finding", r'rule="shard-pin-invalid",severity="warning",subject="a \"b\"\\c"'] == 1
    assert found["argotop_findings", 'severity="critical"'] == 0
    assert found["argotop_ignored_findings", 'severity="critical"'] == 1


@pytest.mark.parametrize("resource, status", [("pods", 3), ("applications", 2)])
def test_prometheus_says_when_too_little_was_seen(run, cluster, resource, status):
    cluster.deny(resource)
    result = run("doctor", "-o", "prometheus")
    found = samples(result.stdout)
    assert result.returncode == status
    assert found["argotop_doctor_conclusive", ""] == found["argotop_source_up", f'source="{resource}"'] == 0
