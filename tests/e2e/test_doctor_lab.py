"""The doctor and the HPA what-if, against what real controllers do. Each test leaves the lab sound."""
import contextlib
import json
import re
import time

import pytest

from support.lab import output_of

# Each cluster has apps, so under round-robin each shard has too, whatever IDs the clusters get.
LAB_OPTIONS = {"replicas": 3, "clusters": 3, "apps": 12, "algorithm": "round-robin"}
CONTROLLER = "argocd-application-controller"
NAMED_WITHIN_SECONDS = 90
MENDED_WITHIN_SECONDS = 240
ROLLING = "a rollout is in progress"


class Dashboard:
    """The Doctor pane, open on a laptop."""

    def __init__(self, lab, screen):
        self.lab, self.screen = lab, screen
        screen.wait_for("Doctor")
        screen.send("7")
        screen.wait_for("hpa-vpa-conflict", NAMED_WITHIN_SECONDS)
        self.wait_until_sound()

    def critical_lines(self):
        return [line for line in self.screen.lines() if "critical" in line]

    def wait_for_story(self, headline, rule):
        """Wait until that one rule leads all that is critical, and the top line says so."""
        def told(_):
            causes = [line for line in self.critical_lines() if "└" not in line]
            return len(causes) == 1 and rule in causes[0] and re.search(headline, self.screen.lines()[1])

        self.screen.wait_for(told, NAMED_WITHIN_SECONDS)

    @contextlib.contextmanager
    def never_critical(self):
        """Goes by all that is drawn, so that an alarm of a single frame counts too."""
        start = len(self.screen.output())
        yield
        time.sleep(4)  # two more scrapes
        drawn = self.screen.output()[start:]
        assert b"crit" not in drawn, drawn[drawn.find(b"crit"):][:600]

    def run_the_fix(self):
        self.screen.send("g", "c")
        output_of([*self.lab.exec, "sh", "-c", self.lab.wait_until(self.screen.clipboard)])

    def wait_until_sound(self):
        self.lab.wait_until(lambda: is_settled(self.lab), MENDED_WITHIN_SECONDS)
        self.screen.wait_for(lambda text: "critical" not in text and ROLLING not in text,
                             MENDED_WITHIN_SECONDS)


@pytest.fixture
def dashboard(lab, argotop, terminal):
    return Dashboard(lab, terminal([*lab.laptop, argotop, "--interval", "2s"], size=(160, 48)))


@pytest.fixture
def doctor(lab, run):
    def ask(*args):
        result = run("doctor", "-n", "argocd", "-o", "json", *args, via=lab.laptop)
        return result, json.loads(result.stdout)

    return ask


def is_settled(lab):
    """All controller pods are new and ready, and by their own word each app has one of them."""
    workload = max(lab.get("statefulsets,deployments", "-l", f"app.kubernetes.io/name={CONTROLLER}"),
                   key=lambda item: item["spec"]["replicas"])
    status, wanted = workload["status"], workload["spec"]["replicas"]
    assert status["observedGeneration"] == workload["metadata"]["generation"]
    assert [status.get(count) for count in ("replicas", "updatedReplicas", "readyReplicas")] == [wanted] * 3
    return [len(pods) for pods in lab.owners().values()] == [1] * LAB_OPTIONS["apps"]


def reshard(lab, replicas):
    container = {"name": CONTROLLER, "env": [{"name": "ARGOCD_CONTROLLER_REPLICAS", "value": str(replicas)}]}
    patch = {"spec": {"replicas": replicas, "template": {"spec": {"containers": [container]}}}}
    lab.kubectl("patch", "statefulset", CONTROLLER, "-p", json.dumps(patch))


def rules_of(report, severity):
    return {finding["rule"] for finding in report["findings"] if finding["severity"] == severity}


def test_a_settled_lab_has_only_its_known_warning_and_the_exit_status_follows_it(lab, run, doctor):
    lab.wait_until(lambda: is_settled(lab))
    assert all(claims["apps"] for claims in lab.truth().values())
    result, report = doctor()
    assert (result.returncode, rules_of(report, "critical")) == (1, set())
    # The error of the app that cannot be rendered is cached from its third failure on.
    assert rules_of(report, "warning") in ({"hpa-vpa-conflict", "apps-broken"},
                                           {"hpa-vpa-conflict", "manifest-error-cached"})
    assert "reconcile-storm" in {entry["rule"] for entry in report["unchecked"]}

    def set_vpa_mode(mode):
        patch = {"spec": {"updatePolicy": {"updateMode": mode}}}
        lab.kubectl("-n", "shop", "patch", "verticalpodautoscaler", "web", "--type=merge", "-p",
                    json.dumps(patch))

    set_vpa_mode("Off")
    lab.kubectl("patch", "application", "app-0001", "--type=merge", "-p",
                json.dumps({"spec": {"source": {"path": "app-0003"}, "syncPolicy": None}}))
    try:
        lab.wait_until(lambda: not lab.get("application", "app-0001")["status"].get("conditions"))
        result, report = doctor("--for", "3s")
        assert result.returncode == 0, report["findings"]
        assert "watched for" in result.stderr
    finally:
        set_vpa_mode("Recreate")
    assert run("doctor", "--context", "nowhere", via=lab.laptop).returncode == 2


def test_the_apps_of_a_second_installation_are_not_called_unowned(lab, doctor):
    app, controller = lab.get("application", "app-0002"), lab.get("statefulset", CONTROLLER)
    lab.kubectl("create", "namespace", "other")
    lab.apply(*({"apiVersion": item["apiVersion"], "kind": item["kind"], "spec": {**item["spec"], **spec},
                 "metadata": {"name": item["metadata"]["name"], "namespace": "other"}}
                for item, spec in ((app, {}), (controller, {"replicas": 0}))))
    try:
        result, report = doctor("--for", "4s")
        assert rules_of(report, "critical") == set()
        assert "cluster-unowned" not in result.stdout
    finally:
        lab.kubectl("-n", "other", "delete", "applications,statefulsets", "--all")


def test_the_what_if_predicts_the_real_hpa(lab, run):
    def settled_at(replicas):
        status = lab.get("-n", "shop", "hpa", "web").get("status", {})
        assert status.get("currentReplicas") == status.get("desiredReplicas") == replicas
        current = (status.get("currentMetrics") or [{}])[0].get("resource", {}).get("current", {})
        return current.get("averageUtilization") == 50

    for replicas, load, millis, expected in ((2, 3, 600, 6), (6, 0.5, 300, 3)):
        lab.wait_until(lambda: settled_at(replicas))
        result = run("simulate", "--hpa", "shop/web", "--load", load, "-o", "json", via=lab.laptop)
        forecast = json.loads(result.stdout)
        assert [forecast[step] for step in ("proposal", "next", "settled")] == [expected] * 3
        lab.kubectl("-n", "shop", "annotate", "deploy", "web", "--overwrite", f"lab.test/cpu-millis={millis}")
    lab.wait_until(lambda: settled_at(3))


def test_a_bad_pin_is_named_and_its_fix_mends_it(lab, dashboard):
    secret = lab.get("secrets", "-l", "argocd.argoproj.io/secret-type=cluster")[0]["metadata"]["name"]
    lab.kubectl("patch", "secret", secret, "-p", '{"stringData": {"shard": "-1"}}')
    dashboard.wait_for_story('is pinned to "-1"', "shard-pin-invalid")
    dashboard.screen.wait_for("└ cluster-unowned", NAMED_WITHIN_SECONDS)
    dashboard.run_the_fix()
    dashboard.wait_until_sound()


def test_a_stopped_repo_server_is_named_and_its_fix_mends_it(lab, dashboard):
    lab.kubectl("scale", "deployment", "argocd-repo-server", "--replicas", 0)
    dashboard.wait_for_story("the repo-server is down", "component-down")
    dashboard.screen.send("3")
    dashboard.screen.wait_for("The bottleneck is the repo-server", NAMED_WITHIN_SECONDS)
    dashboard.screen.send("7")
    dashboard.run_the_fix()
    dashboard.wait_until_sound()


def test_a_bare_scale_down_is_one_story_and_its_fix_mends_it(lab, dashboard, doctor):
    orphans = lab.truth()[f"{CONTROLLER}-2"]["apps"]
    lab.kubectl("scale", "statefulset", CONTROLLER, "--replicas", 2)
    dashboard.wait_for_story(f"{len(orphans)} apps? on .* no controller: 2 pods, but .*REPLICAS=3",
                             "replicas-env-mismatch")

    result, report = doctor()
    unowned = [finding for finding in report["findings"] if finding["rule"] == "cluster-unowned"]
    assert result.returncode == 1
    assert sum(finding["apps"] for finding in unowned) == len(orphans)
    assert {(finding["cause"], finding["suspected"]) for finding in unowned} == {
        ("replicas-env-mismatch", False)}

    dashboard.screen.send("g", "Enter")
    dashboard.screen.wait_for(lambda text: set(re.findall(r"app-\d{4}", text)) == set(orphans))
    dashboard.screen.send("Esc")
    survivor = lab.get("pod", f"{CONTROLLER}-1")["metadata"]["uid"]
    dashboard.run_the_fix()
    dashboard.wait_until_sound()
    assert lab.get("pod", f"{CONTROLLER}-1")["metadata"]["uid"] == survivor
    assert lab.truth()[f"{CONTROLLER}-2"]["apps"] == orphans


def test_a_proper_rollout_raises_nothing_critical(lab, dashboard):
    replicas = lab.get("statefulset", CONTROLLER)["spec"]["replicas"]
    with dashboard.never_critical():
        reshard(lab, 2 if replicas == 3 else 3)
        dashboard.screen.wait_for(ROLLING, NAMED_WITHIN_SECONDS)
        dashboard.wait_until_sound()


def test_a_dynamic_scale_up_is_named_and_its_fix_mends_it(start_lab, argotop, terminal, run):
    """Comes last, as it replaces the module's lab."""
    lab = start_lab(**{**LAB_OPTIONS, "replicas": 2, "dynamic": True})
    dashboard = Dashboard(lab, terminal([*lab.laptop, argotop, "--interval", "2s"], size=(160, 48)))
    lab.kubectl("scale", "deployment", CONTROLLER, "--replicas", 3)
    dashboard.wait_for_story("several controllers: scaled to 3, but .* by 2", "dynamic-replicas-stale")
    # A command that did not see the scale has to work the old count out.
    assert "still divide" in run("doctor", via=lab.laptop).stdout
    dashboard.run_the_fix()
    dashboard.screen.wait_for(lambda text: ROLLING in text and "critical" not in text, NAMED_WITHIN_SECONDS)
    with dashboard.never_critical():
        dashboard.wait_until_sound()
