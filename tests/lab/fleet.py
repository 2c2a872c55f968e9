"""What the lab holds: Argo CD, a Git repository, clusters, applications and autoscalers."""
import json
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor

from support import manifests
from support.git import commit
from support.manifests import CLUSTER_LABEL, CONTROLLER, IN_CLUSTER, cluster_server

from . import second
from .api import APPS, CONTROLLER_PODS, CORE, Api, wait_for
from .layout import LOGS, NAMESPACE, REPO, SERVICES

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
BROKEN_APP = "app-0001"
REFRESH = "argocd.argoproj.io/refresh"
BULK_THREADS = 4


def namespace(name):
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}


def is_established(crd):
    return any(condition["type"] == "Established" and condition["status"] == "True"
               for condition in crd["status"].get("conditions") or [])


def install_argocd(api, options):
    api.create(namespace(NAMESPACE), *manifests.load("crds.yaml"))
    wait_for("the custom resources", lambda: all(map(is_established, api.items(CRDS))))
    for item in manifests.argocd(NAMESPACE, options.argocd, options.algorithm, options.compression):
        if item["kind"] == "Service":
            item["spec"]["clusterIP"] = SERVICES.get(item["metadata"]["name"])
        api.create(item)


def add_clusters(api, count):
    """Every managed cluster is this API server under another host name, limited to one namespace."""
    config = {"bearerToken": api.token(CONTROLLER), "tlsClientConfig": {"insecure": True}}
    for index in range(count):
        name = f"cluster-{index:03d}"
        api.create(namespace(name),
                   manifests.cluster_secret(name, cluster_server(index), config, namespaces=name))


def pick_destination(rng, clusters, by_name=False):
    """Skewed, as fleets are: a few clusters hold most applications."""
    if not clusters:
        return {"server": IN_CLUSTER, "namespace": "default"}
    index, = rng.choices(range(clusters), [1 / (rank + 1) for rank in range(clusters)])
    name = f"cluster-{index:03d}"
    return {"namespace": name, **({"name": name} if by_name else {"server": cluster_server(index)})}


def app_files(name, config_maps):
    labels = {"app": name}
    container = {"name": "main", "image": "registry.lab.test/web:1.0",
                 "resources": {"requests": {"cpu": "200m"}}}
    objects = [{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": {
        "replicas": 0, "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}}}}]
    objects += [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": f"{name}-{index}"},
                 "data": {"color": "blue"}} for index in range(config_maps)]
    files = {f"{name}/{item['kind']}-{item['metadata']['name']}.json": json.dumps(item) for item in objects}
    if name == BROKEN_APP:
        files[f"{name}/broken.yaml"] = "apiVersion: v1\nkind: ConfigMap\nmetadata: [unclosed\n"
    return files


def add_apps(api, options):
    """The first is in-cluster, every fourth is manual, and every seventh goes by its cluster's name."""
    rng = random.Random(options.seed)
    names = [f"app-{index:04d}" for index in range(options.apps)]
    commit(REPO, {path: text for name in names for path, text in app_files(name, rng.randint(1, 6)).items()})
    for index, name in enumerate(names):
        spec = {"project": "default",
                "destination": pick_destination(rng, options.clusters if index else 0, index % 7 == 0),
                "source": {"repoURL": f"file://{REPO}", "path": name, "targetRevision": "main"}}
        if index % 4 != 3:
            spec["syncPolicy"] = {"automated": {}}
        api.create({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application",
                    "metadata": {"name": name}, "spec": spec})


def sync_status(app):
    return app.get("status", {}).get("sync", {}).get("status")


def is_settled(app):
    expected = "Synced" if "syncPolicy" in app["spec"] else "OutOfSync"
    if app["metadata"]["name"] == BROKEN_APP:
        expected = "Unknown"
    return sync_status(app) == expected and "reconciledAt" in app["status"] and "operation" not in app and \
        REFRESH not in app["metadata"].get("annotations", {})


def settle(api):
    """Argo CD 2.12 mishandles the apps that it sees before its shard map exists, so those get a refresh."""
    laggards = [app for app in api.items(APPS) if not is_settled(app)]
    annotations = {REFRESH: "normal", "lab.test/nudged": str(int(time.time()) // 5)}
    for app in laggards:
        if sync_status(app) in (None, "Unknown"):
            api.patch(f"{APPS}/{app['metadata']['name']}", {"metadata": {"annotations": annotations}})
    return not laggards


def wait_for_pods(api, workload, replicas):
    path = f"/apis/apps/v1/namespaces/{NAMESPACE}/{workload}"
    wait_for(workload, lambda: api.get(path)["status"].get("readyReplicas", 0) == replicas)


def populate(options):
    api = Api()
    if options.second:
        second.start()
    wait_for("the node", lambda: api.items("/api/v1/nodes"))
    install_argocd(api, options)
    if options.second:
        second.register(api)
    add_clusters(api, options.clusters)
    add_apps(api, options)
    api.create(*manifests.autoscalers())
    for name in SERVICES:
        wait_for_pods(api, f"deployments/{name}", 1)
    api.create(*manifests.controller(options.argocd, options.replicas, options.dynamic))
    if options.replicas:
        kind = "deployments" if options.dynamic else "statefulsets"
        wait_for_pods(api, f"{kind}/{CONTROLLER}", options.replicas)
        wait_for("every application to reconcile", lambda: settle(api), 240 + options.apps)


def bulk_application(index, clusters, seed):
    rng, name = random.Random(f"{seed}/{index}"), f"svc-{index:05d}"
    destination = pick_destination(rng, clusters)
    text = json.dumps(manifests.sample_application(name, destination["server"]))
    text = re.sub("[0-9a-f]{40}", f"{rng.getrandbits(160):040x}", text)
    app = json.loads(text.replace('"cluster-006"', json.dumps(destination["namespace"])))
    app["metadata"] = {"name": name, "labels": {"team": f"team-{index % 40}"}}
    status, luck, resources = app["status"], rng.random(), rng.randint(4, 60)
    status["sync"]["status"] = "OutOfSync" if luck < 0.08 else "Synced"
    status["health"]["status"] = "Degraded" if luck > 0.97 else "Healthy"
    for holder in (status, status["operationState"]["syncResult"]):
        holder["resources"] = [dict(holder["resources"][0], name=f"{name}-{n}") for n in range(resources)]
    status["history"] = [dict(status["history"][0], id=n) for n in range(10)]
    return app


def bulk(options):
    """load applications of a production size (about 15 kB each) into a lab with no controller"""
    api = Api()
    if api.items(CONTROLLER_PODS):
        raise SystemExit("lab: bulk needs a lab started with --replicas 0")
    clusters = len(api.items(f"{CORE}/secrets?labelSelector={CLUSTER_LABEL}%3Dcluster"))
    indexes = range(options.start, options.start + options.count)

    def load(part):
        connection = Api()
        for index in indexes[part::BULK_THREADS]:
            connection.create(bulk_application(index, clusters, options.seed))

    with ThreadPoolExecutor(BULK_THREADS) as pool:
        list(pool.map(load, range(BULK_THREADS)))


def pod_truth(api, name):
    path = LOGS / f"{name}.log"
    log = path.read_text().rpartition("Application Controller is starting")[2] if path.exists() else ""
    moves = re.findall(r"Cluster (\S+) has (?:been assigned to shard|changed shard from \S+ to) (-?\d+)", log)
    metrics = api.call("GET", f"{CORE}/pods/{name}:8082/proxy/metrics", tolerate=range(400, 600)) or ""
    return {"map": {server: int(shard) for server, shard in moves},
            "clusters": sorted(re.findall(r'^argocd_cluster_info\{.*server="([^"]*)"', metrics, re.M)),
            "apps": sorted(re.findall(r'^argocd_app_info\{.*[{,]name="([^"]*)"', metrics, re.M))}


def truth(_):
    """per controller pod: the map that it logged, and the apps and clusters that its metrics claim"""
    api = Api()
    names = [pod["metadata"]["name"] for pod in api.items(CONTROLLER_PODS)]
    print(json.dumps({name: pod_truth(api, name) for name in names}, indent=1, sort_keys=True))
