"""Runs the real program of a controller, repo-server or Redis pod, as a container runtime would."""
import base64
import os
import re
import shlex
import shutil
import subprocess

from support.manifests import NAME_LABEL, REDIS

from . import network
from .layout import HELM_BIN, IN_POD_ENV, KUBE_BIN, LOGS, NAMESPACE, PKI, SERVICES, STATE

SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"


def spawn(name, argv, env=None, cwd=None):
    with open(LOGS / f"{name}.log", "ab") as log:
        return subprocess.Popen(argv, env=env, cwd=cwd, stdin=subprocess.DEVNULL, stdout=log, stderr=log)


def mount_service_account(api, account):
    """Shell commands that give a mount namespace a service account's files."""
    return f"""mount -t tmpfs tmpfs /run; mkdir -p {SERVICE_ACCOUNT}
        printf %s {api.token(account)} > {SERVICE_ACCOUNT}/token
        printf %s {NAMESPACE} > {SERVICE_ACCOUNT}/namespace
        cp {shlex.quote(str(PKI))}/ca.crt {SERVICE_ACCOUNT}"""


def environment(api, pod):
    """The container's variables, resolved once, at its start."""
    def data(resource, ref):
        path = f"/api/v1/namespaces/{pod['metadata']['namespace']}/{resource}/{ref['name']}"
        values = (api.get(path) or {}).get("data", {})
        if resource == "secrets":
            return {key: base64.b64decode(value).decode() for key, value in values.items()}
        return values

    container, env = pod["spec"]["containers"][0], {}
    for source in container.get("envFrom", []):
        for field, resource in (("configMapRef", "configmaps"), ("secretRef", "secrets")):
            if ref := source.get(field):
                prefix = source.get("prefix", "")
                env.update({prefix + key: value for key, value in data(resource, ref).items()})
    for entry in container.get("env", []):
        source, value = entry.get("valueFrom", {}), entry.get("value")
        for field, resource in (("configMapKeyRef", "configmaps"), ("secretKeyRef", "secrets")):
            if ref := source.get(field):
                value = data(resource, ref).get(ref["key"])
        if ref := source.get("fieldRef"):
            value = pod["metadata"].get(ref["fieldPath"].removeprefix("metadata."))
        if value is not None:
            env[entry["name"]] = value
    return env


def command_line(pod, env, argocd):
    container = pod["spec"]["containers"][0]
    words = [re.sub(r"\$\((\w+)\)", lambda match: env.get(match[1], match[0]), word)
             for word in container.get("command", []) + container.get("args", [])]
    if pod["metadata"]["labels"][NAME_LABEL] == REDIS:
        return ["redis-server", *(part for word in words for part in word.split(" "))]
    return [str(argocd), *words[1:]]


def launch(api, pod, argocd, address, link):
    """Start the pod's program with its own address, host name, home and service account."""
    name, role = pod["metadata"]["name"], pod["metadata"]["labels"][NAME_LABEL]
    home = STATE / "pods" / name
    shutil.rmtree(home, ignore_errors=True)
    (home / "tmp").mkdir(parents=True)
    env = environment(api, pod)
    env.update(IN_POD_ENV, PATH=f"{KUBE_BIN}:{HELM_BIN}:{os.environ['PATH']}", HOME=home,
               TMPDIR=home / "tmp", ARGOCD_BINARY_NAME=role, ARGOCD_GPG_ENABLED="false",
               ARGOCD_APP_CONF_PATH=home, ARGOCD_PLUGINSOCKFILEPATH=home / "tmp", KUBECACHEDIR=home / "tmp")
    # By default it is in /tmp, where the repo-servers of two labs would race for it. /run is the pod's own.
    env["ARGOCD_ASK_PASS_SOCK"] = "/run/ask-pass.sock"
    addresses = [address, SERVICES[role]] if role in SERVICES else [address]
    script = f"""hostname {name}
        {mount_service_account(api, pod["spec"]["serviceAccountName"])}
        {network.plug_in(link, *(f"{each}/15" for each in addresses))}
        exec {shlex.join(command_line(pod, env, argocd))}"""
    return spawn(name, ["unshare", "--net", "--uts", "--mount", "sh", "-ec", script], env, home)
