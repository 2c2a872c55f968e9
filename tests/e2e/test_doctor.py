"""The doctor's manual, and what its panes make of add-ons and findings."""
import json
import re

from support.fake_cluster import Installation
from support.manifests import TESTS


def test_the_manual_lists_every_rule(run):
    rules = [entry["rule"] for entry in json.loads(run("rules", "-o", "json").stdout)["rules"]]
    manual = (TESTS.parent / "docs/doctor.md").read_text()
    assert len(rules) > 40
    assert sorted(re.findall(r"^\| `([a-z-]+)` \|", manual, re.MULTILINE)) == sorted(rules)


def test_a_finding_opens_on_its_own_row(argotop, terminal):
    screen = terminal([argotop, "--demo=refresh-storm", "--demo-steps", "3"], size=(120, 40))
    screen.wait_for("reconciles a second")
    screen.send("7")
    screen.wait_for(re.compile("└ queue-saturated.* refresh queue of controller-1"))
    screen.send("/", "refresh queue of controller-1", "Enter", "Enter")
    text = screen.wait_for("caused by")
    assert set(re.findall(r"controller-\d", text)) == {"controller-1"}


def test_add_ons_that_are_not_installed_are_no_error(run, cluster):
    Installation(cluster).add_fleet()
    result = run("scalers")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.count("not installed") >= 2
