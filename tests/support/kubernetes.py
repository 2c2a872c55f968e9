"""Conventions of the Kubernetes API that the lab and the fake cluster both follow."""
from datetime import datetime, timedelta, timezone

CLUSTER_SCOPED = {"namespaces", "nodes", "clusterroles", "clusterrolebindings", "customresourcedefinitions",
                  "nodepools", "nodeclaims"}


def plural(kind):
    word = kind.lower()
    return word[:-1] + "ies" if word.endswith("y") else word.removesuffix("s") + "s"


def timestamp(seconds_ago=0):
    return (datetime.now(timezone.utc) - timedelta(seconds=seconds_ago)).strftime("%Y-%m-%dT%H:%M:%SZ")


def running_pod_status(pod, address, since, ready=True, restarts=0):
    """What a kubelet reports for a pod with one container."""
    container = pod["spec"]["containers"][0]
    return {"phase": "Running", "podIP": address, "podIPs": [{"ip": address}],
            "startTime": pod.get("status", {}).get("startTime", since),
            "conditions": [{"type": kind, "status": str(ready), "lastTransitionTime": since}
                           for kind in ("Ready", "ContainersReady")],
            "containerStatuses": [{"name": container["name"], "image": container["image"], "imageID": "",
                                   "ready": ready, "restartCount": restarts, "started": True,
                                   "state": {"running": {"startedAt": since}}}]}
