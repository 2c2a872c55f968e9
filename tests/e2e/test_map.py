"""The shard map, the charts and the demo's choice of pane, on the demo with its clock pinned."""
import re

import pytest


@pytest.fixture
def demo(argotop, terminal):
    def start(*options, size=(120, 35)):
        screen = terminal([argotop, "--demo", *options], size=size, env={"ARGOTOP_DEMO_CLOCK": "pinned"})
        screen.wait_for("DEMO")
        screen.wait_until_idle()
        return screen

    return start


@pytest.fixture
def scenario(tmp_path):
    def write(text):
        (tmp_path / "scenario.yaml").write_text(text)
        return f"--demo={tmp_path}/scenario.yaml"

    return write


def test_the_keys_walk_the_map_and_open_a_block(demo):
    screen = demo(size=(80, 24))
    screen.send("2", "Right")
    screen.wait_for("prod-ap-1 · 64 apps · ok")
    screen.send("Down")
    screen.wait_for("prod-eu-1 · 98 apps · ok")
    screen.send("Left")
    screen.wait_for("╰ controller-1")
    screen.send("Right", "Enter")
    screen.wait_for("prod-eu-1 · https://")


def test_the_mouse_selects_a_block_and_x_simulates_its_loss(demo):
    screen = demo()
    screen.send("2")
    screen.wait_for("╭ Clusters")
    screen.click(*screen.find("prod-us-1"))
    screen.wait_for("prod-us-1 · 65 apps · ok")
    screen.send("x")
    screen.wait_for("prod-us-1 is removed")


def test_m_changes_what_a_blocks_width_stands_for(demo):
    screen = demo()
    screen.send("2", "m")
    screen.wait_for("by resources")
    lane = next(line for line in screen.lines() if line.startswith("│ 1 ●"))
    resources = re.search(r"(\d+) +\d+ MiB", lane)[1]
    assert int(resources) > 269 and resources in screen.line_with("● controller-1").split()


def test_a_filter_finds_one_cluster_in_a_thousand(demo, scenario):
    screen = demo(scenario("fleet: {apps: 3000, clusters: 1000, replicas: 50}"), size=(80, 24))
    screen.send("2")
    screen.wait_for("/50 ")
    screen.send("/", "edge-ap-77", "Enter")
    screen.wait_for("»")
    screen.wait_for("╰ edge-ap-77 · ")


def test_arrivals_and_departures_differ_without_colour(demo):
    screen = demo(size=(200, 50))
    screen.send("2")
    screen.wait_for("╭ Clusters")
    screen.send("+")
    screen.wait_for(lambda text: re.search("│ 3 ○ .*▶prod-ap-1", text))
    screen.wait_for(lambda text: re.search("│ 0 ○ .*◁prod-ap-1", text))


def test_clusters_without_a_controller_have_their_own_lane(demo):
    screen = demo("--demo=scale-down", "--demo-steps=2")
    screen.wait_for(lambda text: re.search(r"✖ unowned .*prod-us-1.* 345 apps", text))


def test_a_rollout_reads_as_progress_and_the_charts_span_it(demo, scenario):
    steps = "steps: [{caption: rolling, pane: shards, replicas: 4, hold: 9s}, {caption: over, pane: queues}]"
    screen = demo(scenario(steps), "--demo-steps=1")
    screen.wait_for(lambda text: re.search(r"rolling: 1 of 4 pods done, \d+ apps to move", text))
    assert "✖" not in screen.text() and "unowned" not in screen.text()
    screen.send(".")
    screen.wait_for("How work flows")
    screen.wait_for(lambda text: re.search(r"-4m .* restart ▲", text))


def test_a_step_without_a_pane_leaves_the_screen_where_it_is(demo, scenario):
    screen = demo(scenario("steps: [{caption: first, pane: doctor}, {caption: second}]"))
    screen.send(".")
    screen.wait_for("╭ Findings")
    screen.send(".")
    screen.wait_for("second")
    assert "╭ Findings" in screen.text()


def test_an_unknown_pane_is_refused(run, scenario):
    result = run(scenario("steps: [{caption: first, pane: map}]"), "shards")
    assert result.returncode == 2 and "line 1: pane must be overview, shards" in result.stderr


def test_idle_queues_fold_until_they_are_asked_for(demo):
    screen = demo()
    screen.send("3")
    screen.wait_for("idle queues: ")
    assert " 0 controller-0 project" not in " ".join(screen.text().split())
    screen.send("/", "project", "Enter")
    screen.wait_for("3 of 15")


def test_the_help_starts_with_the_keys_of_the_page(demo):
    screen = demo(size=(80, 24))
    screen.send("2", "?")
    screen.wait_for("On this page")
    assert "simulate one more replica" in screen.text() and "down a page" not in screen.text()
