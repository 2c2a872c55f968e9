"""The lab as seen from the machine: installing, starting and stopping it, and getting inside."""
import fcntl
import os
import select
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from support.certificates import Authority
from support.kubeconfig import embedded, write_kubeconfig
from support.manifests import TESTS

from . import etcd, network
from .api import wait_for
from .layout import (API_PORT, ETCD, HELM_BIN, HOST_IP, KUBE_BIN, KUBECONFIG, LAPTOP_NETWORK, LOGS,
                     NAMESPACE, PKI, STATE, TOOLS, argocd_bin)

KUBE_PACKAGES = ["kubernetes-server=1.34.3", "kubernetes-client=1.34.3", "k9s=0.50.18"]
SYSTEM_PROGRAMS = ("git", "hostname", "ip", "nsenter", "openssl", "redis-server", "unshare")
ISOLATED = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
INIT = "lab.init"


def missing_tools(version):
    """The conda-forge packages that are still to be installed, by folder."""
    wanted = {KUBE_BIN: KUBE_PACKAGES, HELM_BIN: ["kubernetes-helm=3", "kustomize"],
              argocd_bin(version): [f"argocd-cli={version}"]}
    return {folder.parent: packages for folder, packages in wanted.items() if not folder.exists()}


def obstacle(version):
    """Why this machine cannot run the lab, or None."""
    if os.geteuid() != 0:
        return "the lab needs root, for its private network"
    if missing := [program for program in SYSTEM_PROGRAMS if not shutil.which(program)]:
        return f"the lab needs {', '.join(missing)}: run scripts/install-deps test"
    if missing_tools(version) and not shutil.which("micromamba"):
        return "the lab needs micromamba, to install Kubernetes and Argo CD from conda-forge"
    if not ETCD.exists() and not shutil.which("apt-get"):
        return f"the lab needs etcd 3.5.13 or later as {ETCD}, or apt-get to fetch it"
    trial = [*ISOLATED, "ip", "link", "add", "br0", "type", "bridge"]
    if subprocess.run(trial, capture_output=True).returncode:
        return "the lab needs network, mount and process namespaces, which this machine does not allow"
    return None


def install(version):
    TOOLS.mkdir(parents=True, exist_ok=True)
    with open(TOOLS / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for folder, packages in missing_tools(version).items():
            subprocess.run(["micromamba", "create", "-y", "-q", "-p", folder, "-c", "conda-forge", *packages],
                           check=True)
        if not ETCD.exists():
            etcd.install(ETCD)


def write_credentials():
    authority = Authority(PKI)
    authority.issue("server", hosts=f"IP:{HOST_IP},IP:127.0.0.1,DNS:kubernetes.default.svc,DNS:*.lab.test")
    authority.issue("tokens")
    certificate, key = authority.issue("admin", "/O=system:masters/CN=admin")
    cluster = {"server": f"https://{HOST_IP}:{API_PORT}",
               "certificate-authority-data": embedded(authority.certificate)}
    user = {"client-certificate-data": embedded(certificate), "client-key-data": embedded(key)}
    write_kubeconfig(KUBECONFIG, "lab", cluster, user, NAMESPACE)


def init_pid():
    """The lab's process 1 as this machine numbers it, or None while the lab is down."""
    try:
        holder = int((STATE / "pid").read_text())
        if INIT in Path(f"/proc/{holder}/cmdline").read_text() and \
                f"LAB_STATE={STATE}\0" in Path(f"/proc/{holder}/environ").read_text():
            return int(Path(f"/proc/{holder}/task/{holder}/children").read_text())
    except (OSError, ValueError):
        pass
    return None


def start(version, owner):
    """Start an empty cluster, which ends with the process owner if there is one."""
    stop()
    install(version)
    if STATE.exists() and any(STATE.iterdir()):
        sys.exit(f"lab: {STATE} holds other files; set LAB_STATE to a new folder")
    LOGS.mkdir(parents=True)
    write_credentials()
    (STATE / "version").write_text(version)
    descriptors = [os.pidfd_open(owner)] if owner else []
    with open(LOGS / "init.log", "wb") as log:
        holder = subprocess.Popen(
            [*ISOLATED, sys.executable, "-m", INIT, version, *map(str, descriptors)], cwd=TESTS,
            env={"PATH": os.environ["PATH"], "LAB_STATE": STATE, "LAB_TOOLS": TOOLS}, pass_fds=descriptors,
            stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
    (STATE / "pid").write_text(str(holder.pid))
    wait_for("the lab's network", lambda: init_pid() and (LOGS / "etcd.log").exists(), 60)


def stop():
    if pid := init_pid():
        descriptor = os.pidfd_open(pid)
        signal.pidfd_send_signal(descriptor, signal.SIGKILL)
        select.select([descriptor], [], [])
    if PKI.exists() and LOGS.exists():
        shutil.rmtree(STATE)


def become(argv, env):
    """Replace this process, without handing on the signals that Python ignores."""
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execvpe(argv[0], argv, env)


def enter(argv, laptop=False):
    """Become argv on the lab's network or on the laptop's, in a mount namespace of its own."""
    pid = init_pid() or sys.exit("lab: not running; start it with: lab up")
    env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    env.update(KUBECONFIG=KUBECONFIG,
               PATH=f"{KUBE_BIN}:{argocd_bin((STATE / 'version').read_text())}:{env['PATH']}")
    namespace = f"/proc/{pid}/root{LAPTOP_NETWORK}" if laptop else f"/proc/{pid}/ns/net"
    script = network.use_hosts("laptop-hosts" if laptop else "hosts") + '; exec "$@"'
    become(["nsenter", f"--net={namespace}", "unshare", "--mount", "sh", "-ec", script, "sh", *argv], env)
