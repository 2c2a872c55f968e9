"""Metrics text in the shape of the captured samples."""
import re

from ..manifests import SAMPLES
from .store import lookup

GENERAL_SERIES = re.compile(r"^(?:# \w+ )?(?:go_|process_|workqueue_|argocd_redis_).*\n", re.M)


def gauge(name, label_sets):
    def escaped(value):
        return str(value).replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n")

    lines = [",".join(f'{key}="{escaped(value)}"' for key, value in sorted(labels.items()))
             for labels in label_sets]
    return f"# TYPE {name} gauge\n" * bool(lines) + "".join(f"{name}{{{line}}} 1\n" for line in lines)


def app_labels(app):
    paths = {"name": "metadata.name", "namespace": "metadata.namespace", "project": "spec.project",
             "dest_server": "spec.destination.server", "dest_namespace": "spec.destination.namespace",
             "repo": "spec.source.repoURL", "sync_status": "status.sync.status",
             "health_status": "status.health.status"}
    automated = lookup(app, "spec", "syncPolicy", "automated") is not None
    return {"autosync_enabled": str(automated).lower(), "operation": "",
            **{label: lookup(app, *path.split(".")) or "" for label, path in paths.items()}}


def controller_metrics(apps, depths=None, version="3.4.3"):
    """A controller that works on these Applications. depths is {queue name: depth}."""
    text = "".join(GENERAL_SERIES.findall((SAMPLES / f"controller-metrics-{version}.txt").read_text()))
    for queue, depth in (depths or {}).items():
        text, found = re.subn(rf'^(workqueue_depth\{{.*name="{queue}".*\}}) .*', rf"\1 {depth}", text,
                              flags=re.M)
        assert found, f"Argo CD {version} has no {queue}"
    labels = list(map(app_labels, apps))
    servers = sorted({str(app["dest_server"]) for app in labels} - {""})
    clusters = [{"k8s_version": "v1.34.3", "server": server} for server in servers]
    return gauge("argocd_app_info", labels) + gauge("argocd_cluster_info", clusters) + text


def repo_server_metrics():
    return (SAMPLES / "repo-server-metrics-3.4.3.txt").read_text()
