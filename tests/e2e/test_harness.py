"""The harness itself, where a silent fault would let other tests pass for the wrong reason."""
import base64
import http.client
import json
import re
import ssl
import urllib.error
import urllib.request

import pytest

from support import port_forward
from support.fake_cluster import Installation
from support.fake_cluster.cluster import TOKEN
from support.manifests import REDIS, REDIS_PASSWORD
from support.waiting import wait_until

APPS = "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications"
PODS = "/api/v1/namespaces/argocd/pods"


def tls_context(cluster):
    return ssl.create_default_context(cafile=cluster.authority.certificate)


def call(cluster, path, method="GET", body=None, token=TOKEN):
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/merge-patch+json"}
    data = body and json.dumps(body).encode()
    request = urllib.request.Request(cluster.url + path, data, headers, method=method)
    try:
        return urllib.request.urlopen(request, context=tls_context(cluster), timeout=30)
    except urllib.error.HTTPError as error:
        return error


def names(cluster, path):
    return [item["metadata"]["name"] for item in json.load(call(cluster, path))["items"]]


def through_tunnel(cluster, pod, port, data):
    """Send data, and return what each channel carried until the tunnel closed."""
    connection = http.client.HTTPSConnection(cluster.host, cluster.port, context=tls_context(cluster))
    connection.request("GET", f"{PODS}/{pod}/portforward?ports={port}", headers={
        "Authorization": f"Bearer {TOKEN}", "Connection": "Upgrade", "Upgrade": "websocket",
        "Sec-WebSocket-Key": base64.b64encode(b"the sample nonce"),
        "Sec-WebSocket-Protocol": port_forward.PROTOCOL})
    stream = connection.sock.makefile("rb")
    assert b" 101 " in stream.readline()
    accept = http.client.parse_headers(stream)["Sec-WebSocket-Accept"]
    assert accept == "s3pPLMBiTxaQ9kYGzzhZRbK+xOo="  # the example in RFC 6455
    if data:
        connection.sock.sendall(bytes([0x82, 0x81 + len(data), 0, 0, 0, 0, 0]) + data)
    channels = [b"", b""]
    while (head := stream.read(2))[0] == 0x82:
        payload = stream.read(int.from_bytes(stream.read(2), "big") if head[1] == 126 else head[1])
        channels[payload[0]] += payload[1:]
    assert [int.from_bytes(channel[:2], "little") for channel in channels] == [port, port]
    return [channel[2:] for channel in channels]


def test_terminal_follows_xterm_and_sees_what_is_left_behind(terminal):
    screen = terminal(["sh", "-c", r"""printf 'shell\033[?1049h\033[Hone\r\n=\033[3b\033[2mdim\033[m\033[S'
        stty -echo; read -r line; printf '\033[?1049l %s' "$line" """], size=(20, 3))
    screen.wait_for(lambda text: text.startswith("====dim") and "termios" in screen.left_behind())
    assert screen.cell_at("dim").dim and "alternate screen" in screen.left_behind()
    screen.send("typed", "Enter")
    assert (screen.wait(), screen.lines()[0], screen.left_behind()) == (0, "shell typed", ["termios"])
    with pytest.raises(AssertionError, match="shell typed"):
        screen.wait_for("something else")


def test_fake_cluster_selects_and_refuses(cluster, argocd):
    assert names(cluster, f"{PODS}?labelSelector=app.kubernetes.io/name+in+(x,{REDIS})") == argocd.pods[REDIS]
    assert names(cluster, "/api/v1/pods?fieldSelector=metadata.namespace!=argocd") == argocd.pods["web"]
    assert names(cluster, "/api/v1/pods?fieldSelector=status.phase=Pending") == []
    assert list(json.load(call(cluster, APPS))) == ["apiVersion", "items", "kind", "metadata"]
    assert call(cluster, "/apis/karpenter.sh/v1/nodepools").status == 404
    assert call(cluster, APPS, token="wrong").status == 401
    cluster.deny("pods", except_in=["argocd"])
    assert (call(cluster, PODS).status, call(cluster, "/api/v1/pods").status) == (200, 403)


def test_fake_cluster_patches_and_watches(cluster, argocd):
    since = cluster.version
    version = cluster.get("applications", "app-0000")["metadata"]["resourceVersion"]
    patch = {"metadata": {"resourceVersion": version}, "spec": {"project": "other"}}
    assert [call(cluster, f"{APPS}/app-0000", "PATCH", patch).status for _ in range(2)] == [200, 409]
    watch = call(cluster, f"{APPS}?watch=true&resourceVersion={since}")
    cluster.delete("applications", "app-0001")
    cluster.expire_watches()
    assert [json.loads(line)["type"] for line in watch] == ["MODIFIED", "DELETED", "ERROR"]
    cluster.compact()
    assert json.load(call(cluster, f"{APPS}?watch=true&resourceVersion={since}"))["object"]["code"] == 410
    assert len(cluster.requests("^PATCH")) == 2


def test_fake_cluster_injects_faults_and_restarts(cluster):
    Installation(cluster, dynamic=True, version="2.12.3").add_fleet()
    cluster.faults.reply("applications", 429, "<html>", retry_after=3, times=1)
    assert [call(cluster, APPS).headers["Retry-After"] for _ in range(2)] == ["3", None]
    with cluster.faults.cut("applications"), pytest.raises(http.client.IncompleteRead):
        call(cluster, APPS).read()
    for interrupt in (cluster.cut_watches, cluster.stop):
        watch = call(cluster, f"{APPS}?watch=true")
        interrupt()
        with pytest.raises(http.client.IncompleteRead):
            watch.read()
    cluster.start()
    assert len(names(cluster, APPS)) == 12


def test_fake_pods_answer_through_proxy_and_tunnel(cluster, argocd):
    pod = argocd.controllers[2]
    argocd.depths[pod]["app_reconciliation_queue"] = 7
    text = call(cluster, f"{PODS}/{pod}:8082/proxy/metrics").read().decode()
    assert re.findall(r'argocd_app_info.*,name="(.*?)"', text) == ["app-0001", "app-0006", "app-0011"]
    assert re.search(r'workqueue_depth.*name="app_reconciliation_queue".* 7\n', text)
    assert through_tunnel(cluster, pod, 8082, b"GET /metrics HTTP/1.0\r\n\r\n")[0].endswith(text.encode())
    commands = f"AUTH {REDIS_PASSWORD}\r\nPING\r\nQUIT\r\n".encode()
    assert through_tunnel(cluster, argocd.pods[REDIS][0], 6379, commands) == [b"+OK\r\n+PONG\r\n+OK\r\n", b""]
    assert b"connection refused" in through_tunnel(cluster, pod, 1, b"")[1]


def test_redis_servers_replicate_and_speak_tls(start_redis):
    master = start_redis(user="argocd", password="secret")
    replica, sentinel = start_redis(replica_of=master), start_redis(sentinel_of=master, password="other")
    master.cli.load({"key": b"\x1f\x8b\0\n"}, ttl=600)
    wait_until(lambda: replica.cli.get("key") == b"\x1f\x8b\0\n")
    assert sentinel.cli("SENTINEL", "get-master-addr-by-name", "argocd") == f"127.0.0.1\n{master.port}"
    master.stop()
    master.start()
    assert master.cli.keys() == start_redis(tls=True).cli.keys() == []
