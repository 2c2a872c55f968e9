"""Where the lab keeps its files, and its addresses."""
import os
from pathlib import Path

from support.manifests import REDIS, REPO_SERVER

TOOLS = Path(os.environ.get("LAB_TOOLS", "/var/tmp/argocd-lab-tools")).resolve()
STATE = Path(os.environ.get("LAB_STATE", "/var/tmp/argotop-lab")).resolve()
KUBE_BIN, HELM_BIN = TOOLS / "kube/bin", TOOLS / "helm/bin"
ETCD = TOOLS / "etcd-trixie"
PKI, LOGS, REPO = STATE / "pki", STATE / "logs", STATE / "repo"
KUBECONFIG = STATE / "kubeconfig"
SECOND = STATE / "second"
LAPTOP_NETWORK = STATE / "laptop-network"

# These addresses exist only inside the lab's own network namespaces, which have no route out.
HOST_IP = "198.18.0.1"
LAPTOP_IP = "198.18.200.1"
SERVICE_CIDR = "198.19.0.0/24"
SERVICES = {REDIS: "198.19.0.10", REPO_SERVER: "198.19.0.11"}
API_PORT, SECOND_PORT, KUBELET_PORT = 6443, 6444, 10250
IN_POD_ENV = {"KUBERNETES_SERVICE_HOST": HOST_IP, "KUBERNETES_SERVICE_PORT": str(API_PORT)}

NAMESPACE = "argocd"
MAX_CLUSTERS = 1000


def argocd_bin(version):
    return TOOLS / f"argocd-{version}/bin"
