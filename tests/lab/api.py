"""A small client for the lab's API server."""
import http.client
import json
import ssl

from support.certificates import Authority
from support.kubernetes import CLUSTER_SCOPED, plural
from support.manifests import CONTROLLER, NAME_LABEL
from support.waiting import wait_until

from .layout import API_PORT, HOST_IP, LOGS, NAMESPACE, PKI

CORE = f"/api/v1/namespaces/{NAMESPACE}"
APPS = f"/apis/argoproj.io/v1alpha1/namespaces/{NAMESPACE}/applications"
CONTROLLER_PODS = f"{CORE}/pods?labelSelector={NAME_LABEL}%3D{CONTROLLER}"


class ApiError(Exception):
    pass


def wait_for(what, check, seconds=180):
    """Poll, through the errors of a server that is still starting."""
    def attempt():
        try:
            return check()
        except ApiError:
            return None

    return wait_until(attempt, seconds, 0.25, lambda: f"waiting for {what}; see {LOGS}")


class Api:
    """One keep-alive connection as the administrator. Use one per thread."""

    def __init__(self, pki=PKI, port=API_PORT):
        context = Authority(pki).context(ssl.PROTOCOL_TLS_CLIENT, "admin")
        self.connection = http.client.HTTPSConnection(HOST_IP, port, context=context, timeout=300)

    def call(self, method, path, body=None, tolerate=()):
        """The decoded answer, or None for a status in tolerate."""
        media_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        try:
            self.connection.request(method, path, body and json.dumps(body), {"Content-Type": media_type})
            response = self.connection.getresponse()
            text = response.read()
        except (OSError, http.client.HTTPException) as error:
            self.connection.close()
            raise ApiError(f"{method} {path}: {error}") from error
        if response.status in tolerate:
            return None
        if response.status >= 300:
            raise ApiError(f"{method} {path}: {response.status} {text[:400]!r}")
        return json.loads(text) if text.startswith(b"{") else text.decode()

    def get(self, path):
        return self.call("GET", path, tolerate=(404,))

    def items(self, path):
        return (self.get(path) or {}).get("items", [])

    def post(self, path, body):
        return self.call("POST", path, body, tolerate=(409,))

    def patch(self, path, body):
        return self.call("PATCH", path, body, tolerate=(404, 409))

    def create(self, *objects):
        """Create objects with their status, in Argo CD's namespace unless they name another."""
        for item in objects:
            resource, meta = plural(item["kind"]), item["metadata"]
            group = "/api/v1" if item["apiVersion"] == "v1" else f"/apis/{item['apiVersion']}"
            scope = "" if resource in CLUSTER_SCOPED else f"/namespaces/{meta.get('namespace', NAMESPACE)}"
            created = self.post(f"{group}{scope}/{resource}", item)
            if created and "status" in item and "status" not in created:
                self.patch(f"{group}{scope}/{resource}/{meta['name']}/status", {"status": item["status"]})

    def token(self, account):
        request = {"spec": {"expirationSeconds": 86400}}
        return self.call("POST", f"{CORE}/serviceaccounts/{account}/token", request)["status"]["token"]
