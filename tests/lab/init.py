"""Process 1 of the lab: starts the control plane and keeps it running. When it ends, everything does.

Arguments: the Argo CD version, and optionally a descriptor on which to wait for the time to end.
"""
import select
import sys

from . import network, second
from .api import Api, ApiError, wait_for
from .containers import spawn
from .kubelet import Kubelet
from .layout import API_PORT, ETCD, HOST_IP, KUBE_BIN, KUBECONFIG, PKI, SERVICE_CIDR, STATE, argocd_bin

FLAGS = {
    "etcd": [f"--data-dir={STATE}/etcd", "--unsafe-no-fsync", "--quota-backend-bytes=8000000000"],
    "kube-apiserver": [
        "--etcd-servers=http://127.0.0.1:2379", f"--advertise-address={HOST_IP}", f"--secure-port={API_PORT}",
        f"--service-cluster-ip-range={SERVICE_CIDR}", "--authorization-mode=RBAC",
        f"--tls-cert-file={PKI}/server.crt", f"--tls-private-key-file={PKI}/server.key",
        f"--client-ca-file={PKI}/ca.crt", f"--service-account-key-file={PKI}/tokens.crt",
        f"--service-account-signing-key-file={PKI}/tokens.key",
        "--service-account-issuer=https://kubernetes.default.svc",
        "--kubelet-preferred-address-types=InternalIP"],
    "kube-controller-manager": [
        f"--kubeconfig={KUBECONFIG}", "--leader-elect=false", "--secure-port=0",
        "--horizontal-pod-autoscaler-sync-period=5s", "--kube-api-qps=100", "--kube-api-burst=200",
        "--controllers=statefulset,deployment,replicaset,horizontalpodautoscaling,serviceaccount"],
}
processes = {}


def keep_alive(name, argv):
    if name not in processes or processes[name].poll() is not None:
        processes[name] = spawn(name, argv)


def keep_running(*names):
    for name in names:
        keep_alive(name, [ETCD if name == "etcd" else KUBE_BIN / name, *FLAGS[name]])


def main(version, *end_descriptors):
    network.start()
    keep_running("etcd", "kube-apiserver")
    api = Api()
    wait_for("the API server", lambda: api.get("/readyz"))
    kubelet = Kubelet(api, argocd_bin(version) / "argocd")
    while not select.select(list(map(int, end_descriptors)), [], [], 0.5)[0]:
        keep_running(*FLAGS)
        if second.is_wanted():
            keep_alive("second-apiserver", [KUBE_BIN / "kube-apiserver", *second.FLAGS])
        try:
            kubelet.step()
        except ApiError as error:
            print(error, file=sys.stderr, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
