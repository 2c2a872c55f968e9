"""Browsing and acting on the dashboard, on the fake cluster."""
import json

import pytest

REFRESH = "argocd.argoproj.io/refresh"


@pytest.fixture
def apps(argotop, terminal, argocd):
    screen = terminal([argotop], size=(140, 40))
    screen.send("4")
    screen.wait_for("12 apps")
    screen.wait_for("metrics ●")
    screen.wait_gone("reading")
    screen.settle()
    return screen


def names(screen):
    return [line.strip("│* ").split()[0] for line in screen.lines() if line.lstrip("│* ").startswith("app-")]


def patched(cluster):
    return [request.path.split("/")[-1] for request in cluster.requests("^PATCH")]


@pytest.mark.parametrize("pane, title", list(enumerate(
    ["Needs attention", "Clusters", "Queues", "Apps", "Entries", "HPAs", "Findings"], 1)))
def test_every_pane_filters_sorts_opens_and_resizes(argotop, terminal, pane, title):
    scenario = ["--demo=bad-commit", "--demo-steps=2"] if title == "Findings" else ["--demo"]
    screen = terminal([argotop, *scenario, "--demo-apps=200"], env={"ARGOTOP_DEMO_CLOCK": "pinned"})
    screen.wait_for("api ● live")
    screen.wait_until_idle()
    # A map has no order to change, so on to the table below it.
    screen.send(str(pane), *(["G", "Down"] if pane == 2 else []), "/", "no-such-row", "Enter")
    screen.wait_for("Nothing matches")
    screen.send("Esc", ">")
    screen.wait_for(lambda _: any("╭" in line and ("▲ " in line or "▼ " in line) for line in screen.lines()))
    screen.send("Enter")
    screen.wait_for("Esc back")
    screen.send("Esc", "?")
    screen.wait_for("what it does")
    screen.send("?")
    screen.resize(90, 30)
    screen.wait_for(lambda _: title in screen.text() and screen.lines()[28].endswith("╯"))


def test_the_cursor_stays_on_its_app_when_rows_move(apps, cluster):
    apps.send("G")
    last = names(apps)[-1]
    cluster.patch("applications", last, {"status": {"health": {"status": "Degraded"}}})
    apps.wait_for(lambda _: names(apps)[0] == last)
    apps.send("r")
    apps.wait_for(lambda _: patched(cluster) == [last])
    assert cluster.get("applications", last)["metadata"]["annotations"][REFRESH] == "normal"


def test_a_bulk_action_asks_first_and_no_is_the_default(apps, cluster):
    marked = names(apps)[:2]
    apps.send("Space", "Space", "R")
    apps.wait_for("Hard refresh 2 apps in context")
    apps.write("yy")
    apps.paste("y")
    apps.send("Enter")
    apps.wait_for("2 stopped")
    assert patched(cluster) == []
    apps.send("R")
    apps.wait_for("Confirm")
    apps.send("y")
    apps.wait_for(lambda _: patched(cluster) == marked)


def test_a_shards_apps_are_refreshed_as_one_and_that_can_be_stopped(argotop, terminal, cluster, argocd):
    for index in range(100):
        argocd.add_app(f"extra-{index}")
    owned = sum(pods == [argocd.controllers[0]] for pods in argocd.owners().values())
    screen = terminal([argotop], size=(140, 40))
    screen.send("2")
    screen.wait_for("5 ok")
    screen.wait_for("of 112 apps")
    screen.send("r")
    screen.wait_for(f"Refresh {owned} apps")
    screen.send("y")
    screen.wait_for(lambda text: "sent" in text and patched(cluster))
    screen.send("S")
    screen.wait_for("stopped")
    assert 0 < len(patched(cluster)) <= 20


def test_apps_with_one_cause_are_one_group(apps, cluster):
    messages = ["dial tcp 10.0.0.1:8081: i/o timeout", "dial tcp 10.0.0.27:8081: i/o timeout",
                "app-0002: app path does not exist"]
    for index, message in enumerate(messages):
        condition = {"type": "ComparisonError", "message": f"rpc error: code = Unknown desc = {message}"}
        status = {"sync": {"status": "Unknown", "revision": "main"}, "conditions": [condition]}
        cluster.patch("applications", f"app-{index:04d}", {"status": status})
    apps.wait_for("app path does not exist")
    assert "Healthy" not in apps.line_with("app-0002  "), "its health means nothing"
    apps.send("e", "r")
    apps.wait_for("Refresh 2 apps")


def test_a_filter_that_is_no_regular_expression_says_so(apps):
    apps.send("/", "/app-(")
    apps.wait_for("missing")
    apps.send("0|x)")
    apps.wait_for("12 of 12")


def test_the_mouse_switches_panes_selects_and_opens(apps):
    name = names(apps)[2]
    apps.click(*apps.find(name))
    apps.click(*apps.find(name))
    apps.wait_for(f"App · argocd/{name}")
    apps.click(*apps.find("Queues"))
    apps.wait_for("How work flows")


def test_c_copies_and_an_unknown_key_sequence_does_nothing(apps, cluster):
    apps.write("\x1b[1;5R\x1b[27;5;114~")
    apps.send("c")
    apps.wait_for("Copied")
    assert apps.clipboard() == f"argocd/{names(apps)[0]}" and patched(cluster) == []


def test_pause_holds_the_screen_and_misses_nothing(apps, cluster):
    apps.send("Z")
    apps.wait_for("PAUSED")
    cluster.delete("applications", "app-0003")
    apps.settle(quiet=0.5)
    assert "app-0003" in names(apps)
    apps.send("Z")
    apps.wait_gone("app-0003")


def test_w_saves_the_plan_and_changes_nothing(argotop, terminal, cluster, argocd, run, tmp_path):
    screen = terminal([argotop], cwd=tmp_path)
    screen.send("2")
    screen.wait_for(lambda text: "5 ok" in text and "legacy · 3" in text)
    screen.send("+")
    screen.wait_for("3 → 4")
    screen.send("w")
    screen.wait_for("Saved as")
    saved = next(tmp_path.glob("argotop-plan-*.sh"))
    assert saved.read_text() == run("simulate", "--replicas=4", "--plan").stdout
    assert not cluster.requests("^(PATCH|POST|PUT|DELETE)")

    cluster.patch("statefulsets", "argocd-application-controller", {"spec": {"replicas": 5}})
    screen.wait_for("5 pods, but")
    screen.send("c")
    screen.wait_for(lambda _: (screen.clipboard() or "").strip() == saved.read_text().strip())


def test_a_missing_tree_offers_a_refresh_and_shows_all_its_parts(apps, redis):
    name = names(apps)[0]
    apps.send("t")
    apps.wait_for("A refresh (r)")
    parent = {"kind": "Deployment", "namespace": "shop", "name": "web"}
    child = {"kind": "Pod", "namespace": "shop", "name": "web-1", "parentRefs": [parent]}
    redis.cli.load({f"app|resources-tree|{name}|1|1.8.3": json.dumps({"nodes": [child]}),
                    f"app|resources-tree|{name}|1.8.3": json.dumps({"nodes": [parent], "shardsCount": 2})})
    apps.wait_for("└─ Pod web-1")


def test_an_entry_can_be_searched(argotop, terminal):
    screen = terminal([argotop, "--demo"], size=(80, 24), env={"ARGOTOP_DEMO_CLOCK": "pinned"})
    screen.wait_for("of 1000 apps")
    screen.wait_until_idle()
    screen.send("5", "/", "mfst |checkout-prod-eu-1|", "Enter", "Enter")
    screen.wait_for("ConfigMap")
    assert "kind: Deployment" not in screen.text()
    screen.send("/", "KIND: deploy", "Enter")
    screen.wait_for("kind: Deployment")


def test_a_question_is_not_replaced_and_a_doubled_yes_answers_only_one(apps, cluster, controller):
    act, held = cluster.after_patch, []
    slow, quick = names(apps)[:2]
    cluster.after_patch = lambda app: held.append(app) if app["metadata"]["name"] == slow else act(app)
    apps.send("s")
    apps.wait_for("refreshing first")
    apps.send("j", "s")
    apps.wait_for(f"{quick} on https")
    act(held[0])
    asked = len(cluster.requests(f"^GET .*/applications/{slow}"))
    apps.wait_for(lambda _: len(cluster.requests(f"^GET .*/applications/{slow}")) > asked)
    apps.settle()
    assert f"{quick} on https" in apps.text()
    apps.send("y")
    apps.send("y")
    apps.settle()
    assert patched(cluster).count(slow) == 1, "its refresh, and no sync"


def test_a_window_that_opens_during_a_pause_still_blocks(apps, cluster, controller):
    apps.send("Z")
    apps.wait_for("PAUSED")
    window = {"kind": "deny", "schedule": "* * * * *", "duration": "1h", "applications": ["*"]}
    cluster.patch("appprojects", "default", {"spec": {"syncWindows": [window]}})
    apps.send("s")
    apps.wait_for("deny sync window")
