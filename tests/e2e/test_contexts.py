"""Several installations at once. None may hide or hold up another, or pass for fine without being seen."""
import re

import pytest

from support.answers import answer, by
from support.dashboard import show
from support.fake_cluster import Installation
from support.manifests import REDIS_PASSWORD
from support.sound import make_sound

NO_LOGIN = {"exec": {"apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Always",
                     "command": "false"}}
APP_LIST = r"^GET \S+/namespaces/argocd/applications\?(?!.*(watch=|limit=1\b))"


@pytest.fixture
def add(start_cluster, redis, monkeypatch):
    """add(context) starts a sound installation, and adds it to the user's kubeconfigs."""
    files = []

    def add_installation(context, apps=5):
        argocd = Installation(start_cluster(name=context), redis=redis).add_fleet(apps=apps).add_autoscalers()
        make_sound(argocd.cluster, redis)
        files.append(str(argocd.cluster.kubeconfig))
        monkeypatch.setenv("KUBECONFIG", ":".join(files))
        return argocd

    return add_installation


def installations(run, *options, status=0):
    return by("context", answer(run("installations", "-o", "json", *options), status)["installations"])


def test_apps_and_findings_name_their_context(add, run):
    add("prod-eu")
    argocd = add("prod-us")
    argocd.add_app("checkout", health="Degraded")
    argocd.add_autoscalers()
    other = add("staging").cluster
    apps = answer(run("apps", "--contexts", "prod-*", "--filter", "health:Degraded", "-o", "json"))["apps"]
    assert [(app["context"], app["name"]) for app in apps] == [("prod-us", "checkout")]
    result = run("doctor", "--contexts", "prod-eu,prod-us", "-o", "json")
    findings = answer(result, 1)["findings"]
    assert [each["context"] for each in findings if each["rule"] == "hpa-vpa-conflict"] == ["prod-us"]
    assert not other.requests()


def test_those_that_cannot_be_read_are_named_and_are_not_fine(add, run):
    add("sound")
    add("dead").cluster.stop()
    add("locked").cluster.write_kubeconfig(user=NO_LOGIN)
    add("broken").cluster.write_kubeconfig(server=None)
    rows = installations(run, "--contexts", "*", status=3)
    sound = rows.pop("sound")
    assert (sound["apps"], sound["error"]) == (5, None) and sound["severity"]
    assert sorted(rows) == ["broken", "dead", "locked"] and "needs a login" in rows["locked"]["error"]
    assert all(row["error"] and row["severity"] is None and row["apps"] is None for row in rows.values())

    result = run("apps", "--contexts", "*", "-o", "json")
    assert {app["context"] for app in answer(result, 3)["apps"]} == {"sound"}
    assert all(f"context {name}" in result.stderr for name in rows)
    result = run("doctor", "--contexts", "*", "-o", "prometheus")
    assert result.returncode == 3
    assert dict(re.findall(r'^argotop_doctor_conclusive\{context="(\w+)".* (\d)$', result.stdout, re.M)) == \
        {"sound": "1", **dict.fromkeys(rows, "0")}
    assert run("doctor", "--contexts", "dead,locked").returncode == 2


def test_one_that_hangs_is_given_up(add, run):
    add("hanging").cluster.faults.hang("")
    result = run("installations", "--contexts", "*", "--request-timeout", "200ms", "-o", "json")
    row, = answer(result, 2)["installations"]
    assert row["error"] and row["severity"] is None


def test_one_whose_controllers_cannot_be_seen_is_not_fine(add, run):
    cluster = add("half").cluster
    cluster.deny("pods")
    row = installations(run, "--contexts", "half", status=3)["half"]
    assert row["apps"] == 5 and row["error"] and row["severity"] != "ok"


def test_apps_that_were_not_all_seen_are_not_passed_off_as_all(add, run):
    tenants = add("tenants").cluster
    tenants.patch("configmaps", "argocd-cmd-params-cm", {"data": {"application.namespaces": "team"}})
    tenants.deny("applications", except_in=["argocd"])
    result = run("apps", "--contexts", "tenants")
    assert result.returncode == 3 and "app-0000" in result.stdout
    assert re.search("context tenants.*applications in other namespaces", result.stderr)

    add("unowned").cluster.deny("pods")
    result = run("apps", "--contexts", "unowned")
    assert "app-0000" in result.stdout and re.search("context unowned: pods", result.stderr)


def test_one_whose_apps_cannot_be_compared_is_in_trouble(add, run):
    argocd = add("stuck", apps=6)
    for number in range(6):
        argocd.cluster.patch("applications", f"app-{number:04d}", {"status": {"sync": {"status": "Unknown"}}})
    assert installations(run, "--contexts", "stuck")["stuck"]["severity"] == "critical"
    assert run("doctor", "--contexts", "stuck").returncode == 1


def test_a_glob_that_matches_nothing_is_refused(add, run):
    add("prod")
    result = run("doctor", "--contexts", "prod,stage-*")
    assert result.returncode == 2 and 'no context matches "stage-*"' in result.stderr


def test_the_list_in_the_config_is_not_for_other_commands(add, run, configure):
    add("one", apps=3)
    add("two")
    configure("contexts: [one, two]\n")
    assert list(installations(run)) == ["one", "two"]
    assert list(installations(run, "--context", "two")) == ["two"]
    assert len(answer(run("apps", "-o", "json"))["apps"]) == 3


def test_a_password_for_one_redis_goes_to_no_other(add, run, redis):
    add("one")
    env = {"ARGOTOP_REDIS_PASSWORD": f"not-{REDIS_PASSWORD}"}
    assert run("installations", "--contexts", "*", env=env).returncode == 0
    assert "WRONGPASS" not in redis.cli("INFO", "errorstats")


def test_the_list_shows_each_as_it_comes_and_enter_loads_nothing_again(add, argotop, terminal):
    add("a-dead").cluster.stop()
    hang = add("b-hanging", apps=7).cluster.faults.hang("")
    add("c-locked").cluster.write_kubeconfig(user=NO_LOGIN)
    sound = add("d-sound").cluster
    screen = terminal([argotop, "--contexts", "*", "--request-timeout", "0"], size=(160, 30))
    for row in (r"d-sound .* 5 .*\b(ok|info)\b", "a-dead .*unread", "c-locked .*needs a login",
                "b-hanging .*reading", "2 not seen in full · 1 being read · 1 with no warning"):
        screen.wait_for(re.compile(row))
    lists = sound.requests(APP_LIST)
    screen.send("G", "Enter")
    show(screen, "4")
    screen.wait_for("app-0004")
    screen.send("0")
    hang.clear()
    screen.wait_for(re.compile("b-hanging .* 7 "))
    assert lists and sound.requests(APP_LIST) == lists


def test_one_that_dies_is_no_longer_fine_though_it_was_left_paused(add, argotop, terminal):
    cluster = add("prod").cluster
    screen = terminal([argotop, "--contexts", "*"], size=(160, 30))
    screen.wait_for("1 with no warning")
    screen.send("Enter", "Z")
    screen.wait_for("PAUSED")
    screen.send("0")
    screen.wait_for("╭ Installations")
    cluster.stop()
    screen.wait_for("0 with no warning")


def test_read_only_holds_for_each_and_a_question_names_its_context(add, argotop, terminal, configure, cluster,
                                                                   controller):
    prod = add("prod").cluster
    configure("contexts: [prod, fake]\nread-only-contexts: [prod]\n")
    both = {"KUBECONFIG": f"{prod.kubeconfig}:{cluster.kubeconfig}"}
    screen = terminal([argotop], size=(160, 30), env=both)
    screen.wait_for(re.compile("prod .* 5 .*read-only.*\n.*fake .* 12 (?!.*read-only)"))
    screen.send("Enter", "4")
    screen.wait_for("app-0003")
    screen.send("r")
    screen.wait_for("the config file makes this context read-only")
    screen.send("0", "G", "Enter", "4")
    screen.wait_for("app-0011")
    screen.send("s")
    screen.wait_for(re.compile("in context +fake"))
    assert cluster.requests("^PATCH") and not prod.requests("^PATCH")


def test_the_demo_has_several_installations(run):
    result = run("installations", "--demo", "-o", "json")
    assert len(answer(result, result.returncode)["installations"]) > 1 and result.returncode in (0, 3)
