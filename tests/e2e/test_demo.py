"""Each scenario tells the story that its captions promise, and the actions work in the demo."""
import base64
import json
import re
from collections import Counter
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
SCENARIOS = sorted(path.stem for path in (ROOT / "data/scenarios").glob("*.yaml"))
CONTROLLER = "argocd-application-controller"


@pytest.fixture
def demo(run):
    """demo("shards", scenario="dynamic", steps=2) is that command's JSON after those steps."""
    def ask(*args, scenario="healthy", steps=0, status=(0, 1)):
        result = run(f"--demo={scenario}", "--demo-steps", steps, *args, "-o", "json")
        assert result.returncode in status, result.stderr
        return json.loads(result.stdout)

    return ask


def states(shards):
    return Counter(cluster["state"] for cluster in shards["clusters"])


def owners(shards):
    return {cluster["name"]: cluster["owners"] for cluster in shards["clusters"]}


def moved(before, after):
    return sum(owners(before).get(name, pods) != pods for name, pods in owners(after).items())


def alarms(doctor):
    return {finding["rule"] for finding in doctor["findings"] if finding["severity"] != "info"}


def by_name(rows):
    return {row["name"]: row for row in rows}


def refresh_depths(queues):
    return [queue["depth"] for queue in queues["queues"] if queue["name"] == "app_reconciliation_queue"]


def families(cache):
    return Counter(entry["family"] for entry in cache["entries"])


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_default_fleet_is_sound(demo, seed):
    assert alarms(demo("doctor", "--for", "7m", "--seed", seed)) == set()


@pytest.mark.parametrize("scenario", [name for name in SCENARIOS if name != "healthy"])
def test_a_story_starts_and_ends_well(demo, scenario):
    steps = len(yaml.safe_load((ROOT / f"data/scenarios/{scenario}.yaml").read_text())["steps"])
    assert alarms(demo("doctor", scenario=scenario, steps=1)) == set()
    assert alarms(demo("doctor", scenario=scenario, steps=steps)) == set()


def test_the_fleet_has_the_apps_that_the_manual_names(demo):
    apps = by_name(demo("apps")["apps"])
    assert len(apps) == 1000
    assert {app["namespace"] for app in apps.values()} == {"argocd", "team-data"}
    assert all(len(app["owners"]) == 1 for app in apps.values())
    for service in "checkout", "catalog", "billing", "ledger":
        assert apps[f"{service}-prod-eu-1"]["sync"] == "OutOfSync"
    assert apps["search-prod-eu-1"]["health"] == "Degraded"


def test_a_scenario_may_start_with_a_broken_app(demo, tmp_path):
    (scenario := tmp_path / "broken.yaml").write_text("fleet: {broken-app: true}")
    assert alarms(demo("doctor", scenario=scenario)) == {"manifest-error-cached", "appset-failing"}
    [request] = demo("refresh", "reports-prod-eu-1", scenario=scenario)["requests"]
    assert request["state"] == "failed" and "Manifest generation error (cached)" in request["message"]


@pytest.mark.parametrize("scenario, steps, rule, words", [
    ("bad-commit", 2, "apps-broken", r"coupons.git cannot be compared: commit \w{7}: .*cronjob.yaml"),
    ("bad-commit", 4, "release-degraded", r"since commit \w{7}; .*CrashLoopBackOff"),
    ("stuck-release", 2, "operation-stuck", r"after 4m: .*Job/shipping-migrate"),
    ("stuck-release", 3, "operation-stuck", "Job/shipping-migrate"),
])
def test_a_bad_release_is_one_finding(demo, scenario, steps, rule, words):
    [finding] = [each for each in demo("doctor", scenario=scenario, steps=steps)["findings"]
                 if each["severity"] != "info"]
    assert finding["rule"] == rule and re.search(words, finding["evidence"])


def test_a_release_leaves_some_apps_behind_and_is_taken_back(demo):
    def webshop(steps):
        apps = demo("apps", scenario="release", steps=steps)["apps"]
        assert len(apps) == 1000
        return Counter(app["state"] for app in apps if app["name"].startswith("webshop-"))

    assert webshop(1) == {"ok": 64}
    assert webshop(4) == {"ok": 44, "manual": 14, "degraded": 3, "failing": 2, "waiting": 1}
    assert webshop(8) == {"ok": 45, "manual": 19}


@pytest.mark.parametrize("size", [1, 37, 5000])
def test_the_fleet_has_the_size_asked_for(demo, size):
    assert len(demo("apps", "--demo-apps", size)["apps"]) == size


def test_a_seed_repeats_a_run(demo):
    first, again, other = (demo("cache", "--seed", seed, steps=2) for seed in (5, 5, 6))
    assert first == again
    assert first != other


def test_the_algorithms_differ_in_what_they_move(demo):
    maps = {step: demo("shards", scenario="algorithms", steps=step) for step in range(1, 8)}
    assert [(shards["algorithm"], shards["replicas"]) for shards in maps.values()] == [
        ("legacy", 3), ("legacy", 4), ("round-robin", 4), ("round-robin", 4),
        ("consistent-hashing", 4), ("consistent-hashing", 5), ("consistent-hashing", 5)]
    assert all(set(states(shards)) == {"ok"} for shards in maps.values())
    assert Counter(pods[0] for pods in owners(maps[3]).values()) == {f"{CONTROLLER}-{i}": 9 for i in range(4)}
    steps = yaml.safe_load((ROOT / "data/scenarios/algorithms.yaml").read_text())["steps"]
    for step in 2, 4, 6:
        assert f" {moved(maps[step - 1], maps[step])} " in steps[step - 1]["caption"].partition(":")[2]
    assert len(maps[7]["clusters"]) == 36 and moved(maps[6], maps[7]) == 0


def test_a_bare_scale_down_freezes_the_last_shard(demo):
    shards = demo("shards", scenario="scale-down", steps=2)
    assert len(shards["pods"]) == 2
    for cluster in shards["clusters"]:
        assert cluster["state"] == ("unowned" if cluster["predictedShard"] == 2 else "ok")

    early, late = (by_name(demo("apps", scenario="scale-down", steps=step)["apps"]) for step in (2, 3))
    orphans = {name for name, app in late.items() if not app["owners"]}
    assert orphans == {name for name in late if late[name]["reconciledAt"] == early[name]["reconciledAt"]}
    assert sum(late[name]["sync"] == "Synced" for name in orphans) > 300
    assert alarms(demo("doctor", scenario="scale-down", steps=4)) >= {
        "replicas-env-mismatch", "cluster-unowned", "reconcile-stale"}
    assert states(demo("shards", scenario="scale-down", steps=5)) == {"ok": 36}


def test_dynamic_pods_keep_the_count_that_they_started_with(demo):
    maps = {step: demo("shards", scenario="dynamic", steps=step) for step in range(2, 6)}
    assert {shards["mode"] for shards in maps.values()} == {"dynamic"}
    assert states(maps[2])["shared"] == states(maps[4])["unowned"] == 36 / 3
    assert states(maps[3]) == states(maps[5]) == {"ok": 36}
    assert "dynamic-replicas-stale" in alarms(demo("doctor", scenario="dynamic", steps=2))


def test_a_storm_fills_one_queue_and_then_all(demo):
    depths = [refresh_depths(demo("queues", scenario="refresh-storm", steps=step)) for step in (2, 3, 5)]
    assert [sum(depth > 50 for depth in three) for three in depths] == [1, 3, 0]
    doctor = demo("doctor", "--for", "7m", scenario="refresh-storm", steps=3)
    assert alarms(doctor) == {"reconcile-storm", "queue-saturated"}
    assert "ExternalSecret" in json.dumps(doctor["findings"])


def test_a_lost_redis_comes_back_empty(demo):
    assert "component-down" in alarms(demo("doctor", scenario="lost-redis", steps=2))
    assert demo("cache", scenario="lost-redis", steps=2, status=[2])["entries"] in ([], None)
    partly = families(demo("cache", scenario="lost-redis", steps=3))
    assert 0 < partly["resources-tree"] < partly["mfst"] < 1000
    assert "redis-cache-lost" in alarms(demo("doctor", scenario="lost-redis", steps=4))
    assert families(demo("cache", scenario="lost-redis", steps=5))["resources-tree"] == 1000


def test_apps_stay_unknown_after_the_repo_server_is_back(demo):
    looks = [demo("apps", scenario="repo-server-down", steps=step)["apps"] for step in (2, 3, 4)]
    unknown = [sum(app["sync"] == "Unknown" for app in apps) for apps in looks]
    assert min(unknown[:2]) > 100 and unknown[2] == 0
    assert "component-down" in alarms(demo("doctor", scenario="repo-server-down", steps=2))


def test_a_spike_moves_pods_then_nodes_then_requests(demo, run):
    looks = {step: demo("scalers", scenario="traffic-spike", steps=step) for step in range(1, 7)}
    web = {step: by_name(look["hpas"])["web"]["currentReplicas"] for step, look in looks.items()}
    growing = [step for step, look in looks.items()
               if by_name(look["nodeGroups"])["general-b"]["scaleUp"] == "InProgress"]
    assert web[2] > 3 * web[1] and web[6] <= web[1] + 1
    assert growing == [3]

    def table(step):
        return run("--demo=traffic-spike", "--demo-steps", step, "scalers").stdout

    assert ["Insufficient cpu" in table(step) for step in (1, 2, 3, 4)] == [False, True, True, False]
    assert re.search(r"recommender +Recreate +400m .* eligible", table(4))
    assert re.search(r"recommender +Recreate +1\d\d\dm .* no", table(5))


@pytest.mark.parametrize("args, state, message", [
    (["refresh", "checkout-prod-eu-1"], "succeeded", "OutOfSync"),
    (["refresh", "team-data/pipeline-prod-eu-1", "--hard"], "succeeded", "Synced"),
    (["sync", "checkout-prod-eu-1", "--prune"], "succeeded", "all tasks run"),
    (["sync", "checkout-prod-eu-1", "--dry-run"], "succeeded", "no more tasks"),
    (["sync", "gateway-prod-eu-1"], "succeeded", "all tasks run"),
    (["sync", "billing-prod-eu-1"], "refused", "sync window"),
    (["sync", "ledger-prod-eu-1"], "refused", "another operation"),
    (["terminate", "ledger-prod-eu-1"], "succeeded", "Operation terminated"),
])
def test_actions(demo, args, state, message):
    [request] = demo(*args, "--yes")["requests"]
    assert request["state"] == state
    assert message in request["message"]


def test_an_app_without_a_controller_ignores_requests(demo):
    orphan = next(app for app in demo("apps", scenario="scale-down", steps=2)["apps"] if not app["owners"])
    [request] = demo("refresh", orphan["name"], scenario="scale-down", steps=2, status=[1])["requests"]
    assert "no controller picked up" in request["message"]


def test_a_diff_shows_the_drift_and_nothing_else(run):
    result = run("--demo", "diff", "catalog-prod-eu-1")
    changes = [line.split() for line in result.stdout.splitlines() if line.startswith(("+", "-"))]
    assert (result.returncode, changes) == (1, [["-", "replicas:", "5"], ["+", "replicas:", "2"]])


def test_cached_manifests_hold_a_secret_and_a_hook_that_are_left_out(demo, run):
    key = next(entry["key"] for entry in demo("cache")["entries"]
               if entry["family"] == "mfst" and entry["app"] == "checkout-prod-eu-1")

    def kinds(*options):
        documents = yaml.safe_load_all(run("--demo", "cache", "show", key, *options).stdout)
        return {item["kind"]: item for item in documents if item}

    assert set(kinds()) == {"ConfigMap", "Service", "Deployment"}
    assert base64.b64decode(kinds("--show-secrets")["Secret"]["data"]["password"]) == b"demo-secret-password"


def test_the_manuals_example_plays(demo, tmp_path):
    path = tmp_path / "pin.yaml"
    path.write_text(re.search(r"```yaml\n(.*?)```", (ROOT / "docs/demo.md").read_text(), re.S)[1])
    pinned, freed = (demo("shards", scenario=path, steps=step) for step in (1, 2))
    assert owners(pinned)["prod-eu-1"] == [] and len(owners(freed)["prod-eu-1"]) == 1


def test_the_manual_and_an_unknown_name_list_every_scenario(run):
    result = run("--demo=nonsense", "shards")
    assert result.returncode == 2
    for name in SCENARIOS:
        assert name in result.stderr
        assert f"| `{name}` |" in (ROOT / "docs/demo.md").read_text()


def test_a_bad_file_gets_its_line_and_the_cause(run, tmp_path):
    path = tmp_path / "bad.yaml"
    path.write_text("steps:\n  - caption: fine\n    replicas: many\n")
    result = run(f"--demo={path}", "shards")
    assert (result.returncode, result.stdout) == (2, "")
    assert f'{path}: line 3: replicas must be a whole number from 1 to 50, not "many"' in result.stderr


@pytest.mark.parametrize("option, value, cause",
                         [("--demo-steps", 99, "has 4"), ("--demo-apps", 200001, "200000")])
def test_a_number_past_its_limit_is_refused(run, option, value, cause):
    result = run("--demo", option, value, "shards")
    assert result.returncode == 2 and cause in result.stderr
