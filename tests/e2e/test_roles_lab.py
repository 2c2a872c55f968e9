"""The manifests of data/kubernetes, under the real API server's RBAC."""
import json
import re

import pytest
import yaml

from support.manifests import TESTS

LAB_OPTIONS = {"replicas": 1, "clusters": 2, "apps": 8}
MANIFESTS = TESTS.parent / "data/kubernetes"
ACCOUNT = "system:serviceaccount:argocd:argotop"
MANUAL_APPS = {"pod": "app-0003", "laptop": "app-0007"}
UNTRIED = {("Role", "pods"), ("Role", "applications"), ("Role", "applicationsets"),  # covered cluster-wide
           ("ClusterRole", "daemonsets"), ("ClusterRole", "statefulsets")}  # no VPA of the lab aims at one


def load(name):
    return list(yaml.safe_load_all((MANIFESTS / name).read_text()))


def may(lab, verb, resource):
    """The API server's authoriser follows a change a moment later."""
    review = {"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview", "spec": {
        "user": ACCOUNT, "resourceAttributes": {"namespace": "argocd", "verb": verb, **resource}}}
    answer = lab.kubectl("create", "-f", "-", "-o", "json", stdin=json.dumps(review))
    return json.loads(answer)["status"]["allowed"]


def may_act(lab):
    return may(lab, "patch", {"group": "argoproj.io", "resource": "applications"})


@pytest.fixture(scope="module")
def installed(lab):
    lab.kubectl("label", "namespace", "argocd", "pod-security.kubernetes.io/enforce=restricted")
    lab.kubectl("apply", "-k", MANIFESTS)
    lab.wait_until(lambda: may(lab, "list", {"group": "karpenter.sh", "resource": "nodepools"}))
    return lab


@pytest.fixture(params=MANUAL_APPS)
def place(request):
    return request.param


@pytest.fixture
def argo(installed, run, place):
    if place == "pod":
        return lambda *args: run(*args, via=installed.pod_as("argotop"))
    return lambda *args: run(*args, "--as", ACCOUNT, via=installed.laptop)


@pytest.fixture
def operator(installed):
    installed.kubectl("apply", "-f", MANIFESTS / "operator.yaml")
    installed.wait_until(lambda: may_act(installed))
    yield
    installed.kubectl("delete", "-f", MANIFESTS / "operator.yaml")
    installed.wait_until(lambda: not may_act(installed))


def unread(result):
    return [source for source in json.loads(result.stdout)["sources"]
            if source["state"] not in ("ok", "absent")]


def test_the_pod_is_admitted_under_the_restricted_standard(installed):
    pod, = installed.wait_until(lambda: installed.get("pods", "-l", "app.kubernetes.io/name=argotop"))
    assert pod["spec"]["serviceAccountName"] == "argotop"


def test_the_viewer_reads_every_pane(installed, argo):
    panes = {name: argo(name, "-o", "json")
             for name in ("overview", "shards", "queues", "apps", "cache", "scalers", "doctor", "costs")}
    assert {name: unread(result) for name, result in panes.items()} == dict.fromkeys(panes, [])
    found = {name: json.loads(result.stdout) for name, result in panes.items()}
    assert {app["name"]: app["owners"] for app in found["apps"]["apps"]} == installed.owners()
    assert "app|managed-resources|app-0002|1.8.3.gz" in [entry["key"] for entry in found["cache"]["entries"]]
    assert all(found["scalers"][kind] for kind in ("hpas", "vpas", "nodeGroups"))
    assert "+ kind: ConfigMap" in argo("diff", "app-0003").stdout
    assert "Deployment" in argo("tree", "app-0002").stdout


def test_the_viewer_reads_the_events_of_an_app_and_the_log_of_a_controller(installed, argotop, terminal):
    screen = terminal([*installed.pod_as("argotop"), argotop], size=(160, 40))
    screen.wait_for("help")
    screen.send("4/app-0002", "Enter")
    screen.wait_for("1 of ")
    screen.send("E")
    screen.wait_for("OperationCompleted")
    screen.send(":logs argocd-application-controller-0", "Enter")
    screen.wait_for(re.compile("level.*info"))


def stick(lab, name):
    """Leave an app in an operation that only a termination ends."""
    lost = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": "nowhere"}}
    revision = lab.commit({f"{name}/lost.json": json.dumps(lost)})
    spec = {
        "project": "default", "destination": {"name": "in-cluster", "namespace": "default"},
        "source": {"repoURL": f"file://{lab.state}/repo", "path": name, "targetRevision": revision},
        "syncPolicy": {"automated": {}, "retry": {"limit": 99, "backoff": {"duration": "1h"}}}}
    lab.apply({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": name},
               "spec": spec})
    lab.wait_until(lambda: "Retrying" in operation(lab, name).get("message", ""))


def operation(lab, name):
    return lab.get("application", name).get("status", {}).get("operationState", {})


def test_the_viewer_cannot_act(installed, argo, place):
    app, stuck = MANUAL_APPS[place], f"viewed-from-{place}"
    stick(installed, stuck)
    for action in (("refresh", app), ("sync", app, "--yes"), ("terminate", stuck, "--yes")):
        refused = argo(*action)
        assert refused.returncode == 1 and "cannot patch" in refused.stdout + refused.stderr
    assert not operation(installed, app) and operation(installed, stuck)["phase"] == "Running"


def test_the_operator_can(installed, operator, argo, place):
    app, stuck = MANUAL_APPS[place], f"operated-from-{place}"
    stick(installed, stuck)
    for action in (("refresh", app), ("sync", app, "--yes"), ("terminate", stuck, "--yes")):
        assert argo(*action).returncode == 0
    assert operation(installed, app)["phase"] == "Succeeded"
    assert operation(installed, app)["operation"]["initiatedBy"]["username"] == ACCOUNT
    assert operation(installed, stuck)["phase"] == "Failed"


def test_the_viewer_needs_each_resource_that_it_is_granted(installed, run):
    """Each trial is a user of its own."""
    roles = [load(name)[0] for name in ("viewer.yaml", "all-namespaces.yaml", "autoscalers.yaml")]
    grants = [(role["kind"], {**rule, "resources": [resource]})
              for role in roles for rule in role["rules"] for resource in rule["resources"]]
    trials = {}
    for index, (kind, rule) in enumerate(grants):
        resource = rule["resources"][0]
        if (kind, resource) not in UNTRIED:
            trials[f"without-{index}-{resource.replace('/', '-')}"] = grants[:index] + grants[index + 1:]
    trials["with-all"] = grants
    installed.apply(*(item for user, kept in trials.items() for item in granting(user, kept)))

    def is_whole(user):
        return not any(unread(run(pane, "-o", "json", "--as", user, via=installed.laptop))
                       for pane in ("scalers", "doctor", "costs"))

    installed.wait_until(lambda: is_whole("with-all"))
    assert list(filter(is_whole, trials)) == ["with-all"]


def test_a_role_without_credentials_still_shows_apps_and_their_owners(installed, run):
    kept = [rule for rule in load("viewer.yaml")[0]["rules"]
            if rule["resources"] not in (["secrets"], ["pods/log"], ["pods/portforward"])]
    proxy = {"apiGroups": [""], "resources": ["pods/proxy"], "verbs": ["get"]}
    installed.apply(*granting("modest", [("Role", rule) for rule in (*kept, proxy)]))

    def ask(pane):
        return json.loads(run(pane, "-o", "json", "--as", "modest", via=installed.laptop).stdout)

    installed.wait_until(lambda: ask("queues")["queues"])
    assert {app["name"]: app["owners"] for app in ask("apps")["apps"]} == installed.owners()
    assert not ask("cache")["entries"]


def granting(user, grants):
    common = {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": user}}
    for kind in ("Role", "ClusterRole"):
        yield {**common, "kind": kind, "rules": [rule for scope, rule in grants if scope == kind]}
        yield {**common, "kind": f"{kind}Binding", "subjects": [{"kind": "User", "name": user}],
               "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": kind, "name": user}}


def test_the_network_policies_name_real_pods_and_ports(installed):
    """The lab does not enforce them."""
    installed.kubectl("apply", "-f", MANIFESTS / "network-policy.yaml")
    own_labels = load("deployment.yaml")[1]["spec"]["template"]["metadata"]["labels"]
    for policy in load("network-policy.yaml"):
        (term,), (rule,) = policy["spec"]["podSelector"]["matchExpressions"], policy["spec"]["ingress"]
        pod, = installed.get("pods", "-l", f"{term['key']} in ({','.join(term['values'])})")
        ports = [port["containerPort"] for port in pod["spec"]["containers"][0]["ports"]]
        assert rule["ports"][0]["port"] in ports
        assert rule["from"] == [{"podSelector": {"matchLabels": own_labels}}]
