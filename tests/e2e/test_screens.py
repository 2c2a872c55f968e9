"""Keys in, screens out, on the demo with its clock pinned.

The expected screens are in tests/screens. UPDATE_SCREENS=1 writes them anew, for review in the diff.
"""
import os
import re
from pathlib import Path

import pytest

SCREENS = Path(__file__).parent.parent / "screens"
CHECKOUT = ["4", "/", "checkout-prod-eu-1", "Enter"]

# Its name, the options, the keys, and a text that shows when the screen is complete.
CASES = [
    ("overview", [], [], "Needs attention"),
    ("overview-ascii", ["--ascii"], [], "Needs attention"),
    ("shards", [], ["2"], "Clusters"),
    ("shard", [], ["2", "Down", "Enter"], "works by"),
    ("cluster", [], ["2", "Enter", "Enter"], "FNV-1a"),
    ("queues", [], ["3"], "How work flows"),
    ("apps-filtered-sorted", [], ["4", "/", "sync:OutOfSync cluster:prod-", "Enter", ">", "I"], "▼ app"),
    ("app", [], [*CHECKOUT, "Enter"], "Resources"),
    ("diff", [], [*CHECKOUT, "d"], "UPSTREAM_TIMEOUT"),
    ("tree", [], [*CHECKOUT, "t"], "ReplicaSet"),
    ("sync-question", [], [*CHECKOUT, "s"], "Prune is off"),
    ("cache", [], ["5"], "Entries"),
    ("cached-error", ["--demo=bad-commit", "--demo-steps=2"], ["5", "Enter"], "cronjob.yaml"),
    ("bad-commit", ["--demo=bad-commit", "--demo-steps=2"], ["4"], "broken"),
    ("scalers", [], ["6"], "Node groups"),
    ("hpa-what-if", [], ["6", "/", "shop/web", "Enter", "+", "+", "+"], "load × 2"),
    ("doctor", [], ["7"], "Findings"),
    ("help", [], ["?"], "what it does"),
    ("simulation", [], ["2", "+", "a", "a", "b"], "Balanced"),
    ("simulation-losses", [], ["2", "x", "n"], "A new cluster"),
    ("plan", [], ["2", "-", "w"], "Resharding plan"),
    ("scale-down", ["--demo=scale-down", "--demo-steps=2"], ["1"], "no controller"),
    ("scale-down-finding", ["--demo=scale-down", "--demo-steps=2"], ["7", "Enter"], "Apps concerned"),
    ("release", ["--demo=release", "--demo-steps=4"], ["4", ":", "group release", "Enter"], "47 of 64"),
    ("dynamic", ["--demo=dynamic", "--demo-steps=2"], ["2"], "Slots"),
]


def steady(text):
    """When a change is noticed goes by the pace of the analysis, and so by the machine."""
    return re.sub(r"(╭ Just before it began[^\n]*\n)[^╰]*", r"\1", text) + "\n"


@pytest.mark.parametrize("size", [(80, 24), (160, 48)], ids=["80x24", "160x48"])
@pytest.mark.parametrize("name, options, keys, complete", CASES, ids=[case[0] for case in CASES])
def test_screen(argotop, terminal, size, name, options, keys, complete):
    path = SCREENS / f"{name}-{size[0]}x{size[1]}.txt"
    screen = terminal([argotop, "--demo", *options], size=size, env={"ARGOTOP_DEMO_CLOCK": "pinned"})
    screen.wait_for("DEMO")
    screen.wait_until_idle()
    screen.send(*keys)
    screen.wait_for(complete)
    if os.environ.get("UPDATE_SCREENS"):
        screen.wait_until_idle()
        screen.wait_gone("▶ arrived")
        screen.settle(quiet=1.5, limit=10)
        path.write_text(steady(screen.text()))
    try:
        screen.wait_for(lambda _: steady(screen.text()) == path.read_text())
    except AssertionError:
        assert steady(screen.text()) == path.read_text()
