"""Finding Argo CD however and wherever it was installed, and running with whatever may be read.

The names, labels and flags are those of the argo-cd Helm chart and of argocd-operator, on which OpenShift
GitOps is built.
"""
import json
import re

import pytest

from support import manifests
from support.dashboard import ALL_WELL, owners, report, show, source
from support.fake_cluster import Installation
from support.lab import SHARED_LAB
from support.manifests import CONTROLLER, IN_CLUSTER, NAME_LABEL, REDIS, REPO_SERVER
from support.waiting import wait_until

LAB_OPTIONS = SHARED_LAB
COMMANDS = ("overview", "shards", "queues", "apps", "cache", "scalers", "doctor", "simulate", "errors")
KUBERNETES = "app.kubernetes.io/"


def container_of(workload):
    return workload["spec"]["template"]["spec"]["containers"][0]


class Restyled(Installation):
    """The stock objects, each passed through restyle()."""

    def add(self, item):
        stock_name = item["metadata"]["name"]
        self.restyle(item, stock_name.removeprefix("argocd-"))
        super().add(item)
        if item["kind"] in ("StatefulSet", "Deployment"):
            self.pods[stock_name] = self.pods[item["metadata"]["name"]]

    def rename(self, item, name, labels, pod_labels):
        item["metadata"].update(name=name, labels=labels)
        if item["kind"] == "Service":
            item["spec"]["selector"] = pod_labels
        else:
            item["spec"]["selector"] = {"matchLabels": pod_labels}
            item["spec"]["template"]["metadata"]["labels"] = pod_labels


class Helm(Restyled):
    def __init__(self, cluster, release, **options):
        self.release, self.prefix = release, release if "argocd" in release else f"{release}-argocd"
        super().__init__(cluster, **options)

    def restyle(self, item, component):
        if component == "cmd-params-cm":
            item["data"]["redis.server"] = f"{self.prefix}-redis:6379"
        if item["kind"] not in ("StatefulSet", "Deployment", "Service"):
            return
        labels = {NAME_LABEL: f"argocd-{component}", KUBERNETES + "instance": self.release,
                  KUBERNETES + "component": component}
        self.rename(item, f"{self.prefix}-{component}", labels, labels)
        item["metadata"]["annotations"] = {"meta.helm.sh/release-name": self.release}
        if item["kind"] != "Service":
            container_of(item)["name"] = component
        if component == "application-controller":
            container_of(item)["args"].append("--metrics-port=8082")


class Operator(Restyled):
    """Settings are flags, a pod has one label, and Redis' password is a file."""

    def __init__(self, cluster, instance, image="quay.io/argoproj/argocd", **options):
        self.instance, self.image = instance, image
        super().__init__(cluster, **options)

    def restyle(self, item, component):
        if item["kind"] not in ("StatefulSet", "Deployment", "Service"):
            return
        name = f"{self.instance}-{component}"
        if item["kind"] == "StatefulSet" and len(name) > 52:
            name = f"{self.instance}-app-controller"
        labels = {NAME_LABEL: name, KUBERNETES + "component": component, KUBERNETES + "part-of": "argocd",
                  KUBERNETES + "managed-by": self.instance}
        self.rename(item, name, labels, {NAME_LABEL: name})
        item["metadata"]["ownerReferences"] = [{"kind": "ArgoCD", "name": self.instance, "controller": True}]
        if component == "application-controller":
            self.restyle_controller(item)

    def restyle_controller(self, workload):
        container = container_of(workload)
        del container["args"]
        container.update(
            image=f"{self.image}@sha256:{'5e' * 32}",
            command=[CONTROLLER, "--operation-processors", "7", "--redis",
                     f"{self.instance}-redis.{self.namespace}.svc.cluster.local:6379",
                     "--status-processors", "33", "--loglevel", "info", "--persist-resource-health"],
            env=[{"name": "ARGOCD_CONTROLLER_REPLICAS", "value": str(workload["spec"]["replicas"])},
                 {"name": "REDIS_CREDS_DIR_PATH", "value": "/app/config/redis-auth/"}],
            volumeMounts=[{"name": "redis-initial-pass", "mountPath": "/app/config/redis-auth/"}])
        workload["spec"]["template"]["spec"]["volumes"] = [{"name": "redis-initial-pass", "secret": {
            "secretName": f"{self.instance}-redis-initial-password",
            "items": [{"key": key, "path": key} for key in ("auth", "auth_username")]}}]

    def use_redis(self, server):
        self.put({"apiVersion": "v1", "kind": "Secret",
                  "metadata": {"name": f"{self.instance}-redis-initial-password"},
                  "stringData": {"auth": server.password, "auth_username": "default"}})
        self.cluster.relay(self.pods[REDIS][0], 6379, server.port, self.namespace)


STYLES = {
    "plain": (Installation, {"namespace": "argocd"}),
    "plain, elsewhere": (Installation, {"namespace": "delivery-7", "version": "2.12.3"}),
    "plain, dynamic": (Installation, {"namespace": "cd", "dynamic": True}),
    "helm": (Helm, {"namespace": "argo-cd", "release": "argocd"}),
    "helm, any release": (Helm, {"namespace": "platform", "release": "redis"}),
    "operator": (Operator, {"namespace": "team-a", "instance": "example"}),
    "operator, long name": (Operator, {"namespace": "team-b",
                                       "instance": "payments-platform-production-gitops"}),
    "openshift": (Operator, {"namespace": "openshift-gitops", "instance": "openshift-gitops",
                             "image": "registry.redhat.io/openshift-gitops-1/argocd-rhel8"}),
}


@pytest.fixture
def cluster(start_cluster, monkeypatch):
    """Its context names a namespace that has no Argo CD."""
    cluster = start_cluster()
    cluster.namespace = "default"
    monkeypatch.setenv("KUBECONFIG", str(cluster.write_kubeconfig()))
    cluster.namespace = "argocd"
    return cluster


def names(document):
    return sorted(f"{app['namespace']}/{app['name']}" for app in document["apps"])


@pytest.mark.parametrize("style", STYLES)
def test_every_source_of_an_installation_is_found(run, cluster, redis, style):
    kind, options = STYLES[style]
    argocd = kind(cluster, redis=redis, **options).add_fleet(clusters=3)
    redis.cli.load({"app|resources-tree|app-0001|1.8.3.gz": "{}"})
    assert owners(report(run, "apps")) == argocd.owners()
    shards = report(run, "shards")
    assert [(pod["shard"], pod["name"]) for pod in shards["pods"]] == list(enumerate(argocd.controllers))
    assert (shards["replicas"], {row["state"] for row in shards["clusters"]}) == (3, {"ok"})
    queues = report(run, "queues")
    assert [server["pod"] for server in queues["repoServers"]] == argocd.pods[REPO_SERVER]
    workers = {queue["workers"] for queue in queues["queues"] if queue["name"] == "app_reconciliation_queue"}
    assert workers == {33 if kind is Operator else 20}
    assert [entry["app"] for entry in report(run, "cache")["entries"]] == ["app-0001"]


def test_a_cluster_without_argocd(run, cluster):
    result = run("apps")
    assert result.returncode == 2 and "found no Argo CD" in result.stderr and "-n" in result.stderr


def test_argocd_is_installed_while_the_dashboard_runs(argotop, terminal, cluster):
    screen = terminal([argotop], size=(200, 40))
    screen.wait_for("found no Argo CD")
    Installation(cluster, namespace="late").add_fleet()
    screen.wait_for("app-0003")


@pytest.fixture
def two_teams(cluster, start_redis):
    for team in ("blue", "green"):
        argocd = Operator(cluster, team, namespace=team, replicas=1, redis=start_redis(password=team))
        argocd.servers[argocd.controllers[0]].add(IN_CLUSTER)
        argocd.add_app("shared-name")
        argocd.add_app(f"only-{team}")


def test_several_installations_stay_apart(run, cluster, two_teams):
    assert names(report(run, "apps")) == ["blue/only-blue", "blue/shared-name"]
    assert owners(report(run, "apps", "-n", "green")) == \
        dict.fromkeys(("only-green", "shared-name"), ["green-application-controller-0"])
    cluster.namespace = "green"
    cluster.write_kubeconfig()
    assert names(report(run, "apps")) == ["green/only-green", "green/shared-name"]


def refresh(screen, cluster, name):
    """Returns the paths that were patched."""
    screen.send("/", name, "Enter")
    screen.wait_gone("only-")
    screen.send("r")
    return [request.path for request in wait_until(lambda: cluster.requests("^PATCH"))]


def test_ns_switches_between_installations(argotop, terminal, cluster, two_teams):
    screen = terminal([argotop])
    show(screen, "4")
    screen.wait_for("only-blue")
    screen.send("Ctrl-A", ":", "ns", "Enter")
    screen.wait_for("Installations: blue, green")
    screen.send(":", "ns green", "Enter")
    assert "blue" not in screen.wait_for(lambda text: "only-green" in text and ALL_WELL.search(text))
    screen.send(":", "ns", "Enter")
    screen.wait_for("Installations: blue, green")
    assert refresh(screen, cluster, "shared") == \
        ["/apis/argoproj.io/v1alpha1/namespaces/green/applications/shared-name"]


@pytest.fixture
def other(start_cluster, cluster, monkeypatch):
    """A second context, whose installation has an app of the same name as the first's."""
    other = start_cluster(name="second", namespace="cd")
    argocd = Installation(other, replicas=1)
    argocd.servers[argocd.controllers[0]].add(IN_CLUSTER)
    argocd.add_app("app-0003")
    argocd.add_app("only-second")
    monkeypatch.setenv("KUBECONFIG", f"{cluster.kubeconfig}:{other.kubeconfig}")
    return other


def test_ctx_leaves_nothing_of_the_old_cluster(argotop, terminal, cluster, argocd, other):
    screen = terminal([argotop, "-n", "argocd", "--interval", "500ms"])
    show(screen, "4")
    screen.wait_for("app-0011")
    screen.send("Ctrl-A", "Enter")
    screen.wait_for("History")
    with other.faults.hang(""):
        screen.send(":", "ctx second", "Enter")
        screen.wait_for("argotop  second")
        for key in "1234567":
            assert not re.search("app-00|cluster-00|controller-|shop", show(screen, key))
        show(screen, "4")
        screen.send("r")
    screen.wait_for("only-second")
    assert refresh(screen, other, "app-0003") == \
        ["/apis/argoproj.io/v1alpha1/namespaces/cd/applications/app-0003"]
    wait_until(lambda: not cluster.open_watches())
    assert not cluster.requests("^PATCH")


def test_ctx_with_a_wrong_name_changes_nothing(argotop, terminal, argocd, other):
    screen = terminal([argotop])
    screen.wait_for("app-0003")
    screen.send(":", "ctx third", "Enter")
    assert "app-0003" in screen.wait_for('there is no context "third"')
    assert not other.requests()


def add_tenants(cluster, argocd, patterns):
    cluster.patch("configmaps", "argocd-cmd-params-cm", {"data": {"application.namespaces": patterns}})
    argocd.app_namespaces |= {"team-a", "team-b"}
    for namespace in ("team-a", "team-b", "stranger"):
        argocd.add_app("app-0000", patch={"metadata": {"namespace": namespace}})
    argocd.add_app("theirs", patch={"metadata": {"namespace": "team-a"},
                                    "status": {"controllerNamespace": "another-argocd"}})


@pytest.mark.parametrize("patterns", ["team-*", "team-a, team-b", "/^team-[ab]$/"])
def test_apps_in_other_namespaces(run, cluster, argocd, patterns):
    add_tenants(cluster, argocd, patterns)
    apps = [app for app in report(run, "apps")["apps"] if app["name"] in ("app-0000", "theirs")]
    assert sorted(app["namespace"] for app in apps) == ["argocd", "team-a", "team-b"]
    assert all(app["owners"] == [argocd.controllers[0]] for app in apps)


@pytest.mark.parametrize("patterns, state, seen", [
    ("team-a,team-b", "denied", ["team-a"]), ("team-a", "ok", ["team-a"]), ("team-*", "denied", [])])
def test_apps_in_other_namespaces_without_cluster_wide_rights(run, cluster, argocd, patterns, state, seen):
    add_tenants(cluster, argocd, patterns)
    cluster.deny("applications", except_in=["argocd", "team-a"])
    document = report(run, "apps")
    assert sorted({app["namespace"] for app in document["apps"]}) == ["argocd", *seen]
    assert source(document, "applications in other namespaces")["state"] == state


def allow_applications_only(cluster, namespace):
    cluster.allows = lambda verb, resource, where: (resource, where) == ("applications", namespace)


@pytest.mark.parametrize("command", COMMANDS)
def test_applications_in_one_namespace_are_enough(run, cluster, argocd, command):
    allow_applications_only(cluster, "argocd")
    result = run(command, "-o", "json")
    document = json.loads(result.stdout)
    refused = [entry for entry in document["sources"] if entry["state"] not in ("ok", "absent")]
    assert refused and all(entry["state"] == "denied" for entry in refused)
    assert all(re.search(r'cannot list resource "\w+"', entry["error"]) for entry in refused)
    if command == "apps":
        assert (result.returncode, len(document["apps"])) == (0, 12)
        assert {app["owners"] for app in document["apps"]} == {None}
    if command == "doctor":
        assert not document["findings"] and document["unchecked"]


def test_each_pane_names_the_right_that_it_lacks(argotop, terminal, cluster, redis):
    Installation(cluster, namespace="unusual", redis=redis).add_fleet()
    allow_applications_only(cluster, "unusual")
    screen = terminal([argotop, "-n", "unusual"], size=(240, 50))
    screen.wait_for("app-0003")
    for key, resource in {"2": "secrets", "3": "pods", "5": "pods", "6": "horizontalpodautoscalers"}.items():
        show(screen, key)
        screen.wait_for(f'cannot list resource "{resource}"')


@pytest.mark.parametrize("denied, command, name, words", [
    (["applications"], "apps", "applications", 'cannot list resource "applications"'),
    (["pods/proxy", "pods/portforward"], "queues", "metrics", "get on pods/proxy"),
    (["pods/portforward"], "cache", "redis", "create on pods/portforward"),
    (["secrets"], "cache", "redis", 'cannot get resource "secrets"')])
def test_the_missing_verb_and_resource_are_named(run, cluster, argocd, denied, command, name, words):
    for resource in denied:
        cluster.deny(resource)
    refusal = source(json.loads(run(command, "-o", "json").stdout), name)
    assert refusal["state"] == "denied" and words in refusal["error"]


@pytest.mark.parametrize("denied", ["pods/proxy", "pods/portforward", "statefulsets", "configmaps"])
def test_owners_need_only_one_way_to_the_pods(run, cluster, argocd, denied):
    cluster.deny(denied)
    assert owners(report(run, "apps")) == argocd.owners()


def test_without_the_right_to_watch_lists_keep_it_current(argotop, terminal, cluster, argocd):
    cluster.deny("applications", ["watch"])
    screen = terminal([argotop], size=(240, 40))
    screen.wait_for('cannot watch resource "applications"')
    argocd.add_app("app-new", sync="OutOfSync")
    screen.wait_for("app-new")


def test_autoscalers_of_the_own_namespace_show_without_cluster_wide_rights(run, cluster, argocd):
    hpa = next(item for item in manifests.autoscalers() if item["kind"] == "HorizontalPodAutoscaler")
    argocd.put({**hpa, "metadata": {"name": "repo-server"}})
    cluster.deny("*", except_in=["argocd"])
    document = report(run, "scalers")
    assert [(row["namespace"], row["name"]) for row in document["hpas"]] == [("argocd", "repo-server")]
    assert "only those in argocd" in source(document, "hpas")["error"]


def assert_observed_but_not_predicted(shards, apps_by_pod):
    assert {pod["name"]: pod["apps"] for pod in shards["pods"]} == apps_by_pod
    assert all(len(row["owners"]) == 1 for row in shards["clusters"] if row["apps"])
    assert {row["predictedShard"] for row in shards["clusters"]} == {None}
    assert 'cannot list resource "secrets"' in source(shards, "cluster secrets")["error"]


def test_the_observed_map_needs_no_cluster_secrets(run, cluster, argocd):
    cluster.deny("secrets")
    assert_observed_but_not_predicted(report(run, "shards"), dict(zip(argocd.controllers, (7, 2, 3))))


def grant(lab, user, *rules):
    rbac = "rbac.authorization.k8s.io"
    common = {"apiVersion": f"{rbac}/v1", "metadata": {"name": user}}
    lab.apply({**common, "kind": "Role", "rules": [
        {"apiGroups": [group], "resources": resources, "verbs": verbs} for group, resources, verbs in rules]},
        {**common, "kind": "RoleBinding", "roleRef": {"apiGroup": rbac, "kind": "Role", "name": user},
         "subjects": [{"apiGroup": rbac, "kind": "User", "name": user}]})


def test_real_rbac(lab, run):
    def report_as(user, command):
        return report(lambda *args: run(*args, "--as", user, via=lab.laptop), command)

    applications = ("argoproj.io", ["applications"], ["list", "watch"])
    grant(lab, "developer", applications)
    grant(lab, "observer", applications, ("", ["pods"], ["list", "watch"]), ("", ["pods/proxy"], ["get"]))
    document = lab.wait_until(lambda: report_as("developer", "apps"))
    assert len(document["apps"]) == SHARED_LAB["apps"]
    assert 'cannot list resource "pods"' in source(document, "pods")["error"]

    def observed():
        truth = {pod: len(claims["apps"]) for pod, claims in lab.truth().items()}
        assert_observed_but_not_predicted(report_as("observer", "shards"), truth)
        return owners(report_as("observer", "apps")) == lab.owners()

    lab.wait_until(observed)
