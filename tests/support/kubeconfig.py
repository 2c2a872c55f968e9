"""Kubeconfig files with one context."""
import base64

import yaml


def embedded(path):
    """A file as the value of a field such as certificate-authority-data."""
    return base64.b64encode(path.read_bytes()).decode()


def write_kubeconfig(path, name, cluster, user, namespace):
    path.write_text(yaml.safe_dump({
        "apiVersion": "v1", "kind": "Config", "current-context": name,
        "clusters": [{"name": name, "cluster": cluster}],
        "users": [{"name": name, "user": user}],
        "contexts": [{"name": name, "context": {"cluster": name, "user": name, "namespace": namespace}}]}))
    return path
