"""Argo CD's own server and ApplicationSet controller in a lab, and apps to hold our writes against theirs."""
import contextlib
import json
import os
import signal
import subprocess

import pytest

from .manifests import IN_CLUSTER, REDIS, REDIS_PASSWORD

NEW, OLD = {"argocd": "3.4.3"}, {"argocd": "2.12.3"}
VERSIONS = pytest.mark.parametrize("lab", [NEW, OLD], ids=lambda options: options["argocd"], indirect=True)
APPS = "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications"
SERVER_PORT = 18080  # in the lab's own network


@contextlib.contextmanager
def component(lab, home, name, *flags, **env):
    env = {"HOME": home, "REDIS_PASSWORD": REDIS_PASSWORD, "ARGOCD_GPG_ENABLED": "false",
           "ARGOCD_BINARY_NAME": name, **env}
    with open(home / f"{name}.log", "w") as log:
        process = subprocess.Popen([*lab.exec, "env", *(f"{key}={value}" for key, value in env.items()),
                                    "argocd", *flags], start_new_session=True, stdout=log, stderr=log)
    try:
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextlib.contextmanager
def argocd_server(lab, home, **env):
    """Gives cli("app", "sync", ...), which runs Argo CD's command against it."""
    def cli(*args):
        return subprocess.run([*lab.exec, "env", f"HOME={home}", "argocd", "--plaintext",
                               f"--server=127.0.0.1:{SERVER_PORT}", *args], capture_output=True, text=True)

    with component(lab, home, "argocd-server", "--insecure", "--disable-auth", f"--redis={REDIS}:6379",
                   "--repo-server=argocd-repo-server:8081", "--address=127.0.0.1", f"--port={SERVER_PORT}",
                   **env):
        lab.wait_until(lambda: cli("proj", "list").returncode == 0)
        yield cli


def set_controller(lab, home):
    return component(lab, home, "argocd-applicationset-controller", "--enable-progressive-syncs",
                     "--metrics-addr=127.0.0.1:18081", "--probe-addr=127.0.0.1:18082",
                     "--webhook-addr=127.0.0.1:18084")


def is_new(lab):
    controller = lab.get("statefulset", "argocd-application-controller")
    return controller["spec"]["template"]["spec"]["containers"][0]["image"].endswith(NEW["argocd"])


def config_map(name, options=""):
    return json.dumps({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {
        "name": name, "annotations": {"argocd.argoproj.io/sync-options": options}}})


def source(lab, path, **more):
    return {"repoURL": f"file://{lab.state}/repo", "path": path, "targetRevision": "main", **more}


def add_app(lab, name, **spec):
    """Created, as applying it would drop its nulls."""
    spec = {"project": "default", "destination": {"server": IN_CLUSTER, "namespace": "default"}, **spec}
    metadata = {"name": name, "annotations": {"argocd.argoproj.io/refresh": "normal"}}
    lab.kubectl("create", "-f", "-", stdin=json.dumps(
        {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": metadata, "spec": spec}))
    lab.wait_until(lambda: lab.get("application", name).get("status", {}).get("sync"))


def wait_idle(lab, name):
    lab.wait_until(lambda: "operation" not in lab.get("application", name))


def operation_written_by(lab, name, command):
    """As it was stored, before the controller touched it, and without who asked."""
    version = lab.get("application", name)["metadata"]["resourceVersion"]
    result = command()
    assert result.returncode == 0, result.stderr + result.stdout
    wait_idle(lab, name)
    watch = f"{APPS}?watch=true&timeoutSeconds=1&resourceVersion={version}&fieldSelector=metadata.name={name}"

    def first_with_an_operation():
        apps = [json.loads(line)["object"] for line in lab.kubectl("get", "--raw", watch).splitlines()]
        return next((app for app in apps if "operation" in app), None)

    app = lab.wait_until(first_with_an_operation)
    assert "operationState" not in app["status"]
    return {key: value for key, value in app["operation"].items() if key not in ("initiatedBy", "info")}


def live_config_maps(lab):
    # The lab has no garbage collector to finish a deletion.
    return {item["metadata"]["name"]: item for item in lab.get("configmaps", "-n", "default")
            if "deletionTimestamp" not in item["metadata"]}
