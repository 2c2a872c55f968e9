"""A second real API server, which Argo CD manages. It shares no objects, authority or users with the first.

It has no controllers and no scheduler, so a pod there must name the node, and gets no status by itself.
"""
import json

import yaml

from support import manifests
from support.certificates import Authority
from support.kubeconfig import embedded, write_kubeconfig

from .api import CORE, Api, wait_for
from .kubelet import add_node
from .layout import HOST_IP, SECOND, SECOND_PORT

NAME, SERVER = "second", f"https://{HOST_IP}:{SECOND_PORT}"
SETTINGS = f"{CORE}/configmaps/argocd-cm"
POLICY = SECOND / "audit-policy.json"
FLAGS = [
    "--etcd-servers=http://127.0.0.1:2379", "--etcd-prefix=/second", f"--advertise-address={HOST_IP}",
    f"--secure-port={SECOND_PORT}", "--service-cluster-ip-range=198.19.1.0/24", "--authorization-mode=RBAC",
    f"--tls-cert-file={SECOND}/server.crt", f"--tls-private-key-file={SECOND}/server.key",
    f"--client-ca-file={SECOND}/ca.crt", f"--service-account-key-file={SECOND}/server.crt",
    f"--service-account-signing-key-file={SECOND}/server.key", f"--service-account-issuer={SERVER}",
    "--kubelet-preferred-address-types=InternalIP", "--disable-admission-plugins=ServiceAccount",
    f"--audit-policy-file={POLICY}", f"--audit-log-path={SECOND}/audit.log", "--audit-log-mode=blocking"]


def is_wanted():
    return POLICY.exists()


def start():
    """Has process 1 start it. The user alice has no rights."""
    authority = Authority(SECOND)
    authority.issue("server", hosts=f"IP:{HOST_IP}")
    authority.issue("argocd", "/O=system:masters/CN=argocd")
    cluster = {"server": SERVER, "certificate-authority-data": embedded(authority.certificate)}
    for name, subject in (("admin", "/O=system:masters/CN=admin"), ("alice", "/CN=alice")):
        certificate, key = authority.issue(name, subject)
        user = {"client-certificate-data": embedded(certificate), "client-key-data": embedded(key)}
        write_kubeconfig(SECOND / f"kubeconfig-{name}", f"{name}@{NAME}", cluster, user, "default")
    rules = [{"level": "None", "users": ["system:apiserver"]}, {"level": "Metadata"}]
    draft = SECOND / "draft"
    draft.write_text(json.dumps({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": rules}))
    draft.rename(POLICY)


def register(api):
    """With Argo CD, under credentials that nobody else has."""
    own = Api(SECOND, SECOND_PORT)
    wait_for("the second API server", lambda: own.get("/readyz"))
    add_node(own)
    # Elsewhere Argo CD is kept from watching pods, to spare the machine.
    kinds = [{"apiGroups": [""], "kinds": ["Pod"], "clusters": [SERVER]}]
    included = api.get(SETTINGS)["data"]["resource.inclusions"]
    api.patch(SETTINGS, {"data": {"resource.inclusions": json.dumps(yaml.safe_load(included) + kinds)}})
    files = {"caData": "ca.crt", "certData": "argocd.crt", "keyData": "argocd.key"}
    tls = {field: embedded(SECOND / file) for field, file in files.items()}
    api.create(manifests.cluster_secret(NAME, SERVER, {"tlsClientConfig": tls}))
