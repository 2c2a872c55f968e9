"""A kubeconfig means to argotop what it means to kubectl."""
import json
import os
import shutil
import subprocess
from subprocess import DEVNULL, PIPE

import pytest

from lab.layout import KUBE_BIN
from support.certificates import Authority
from support.fake_cluster import Installation
from support.fake_cluster.cluster import TOKEN
from support.kubeconfig import embedded, write_kubeconfig
from support.kubernetes import timestamp
from support.lab import SHARED_LAB
from support.proxy import Proxy
from support.waiting import wait_until

LAB_OPTIONS = SHARED_LAB
V1, V1BETA1 = "client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"
SERVER = "https://198.18.0.1:6443"
NO_PROXY_HERE = "http://127.0.0.1:1"  # on the lab's laptop, where nothing listens
NAME = "api.localhost"  # resolves to loopback, yet proxies apply to it


def credential(api_version=V1, **status):
    return json.dumps({"kind": "ExecCredential", "apiVersion": api_version, "status": status})


def plugin(script, mode="Never", **more):
    return {"exec": {"apiVersion": V1, "interactiveMode": mode, "command": "sh", "args": ["-ec", script],
                     **more}}


def prints(token="$token", **status):
    """Shell code for a plugin's last line."""
    return f"cat <<END\n{credential(token=token, **status)}\nEND"


def app_names(result):
    return sorted(app["name"] for app in json.loads(result.stdout)["apps"])


@pytest.fixture(scope="module")
def files(lab, tmp_path_factory):
    """Credentials for the lab, in the folder that kubeconfigs are written to."""
    folder = tmp_path_factory.mktemp("kube")
    for name in ("ca.crt", "admin.crt", "admin.key"):
        shutil.copy(lab.state / "pki" / name, folder)
    token = lab.kubectl("create", "token", "argocd-application-controller")
    (folder / "token").write_text(f"{token}\r\n")
    (folder / "token.json").write_text(credential(token=token.strip()))
    (folder / "beta.json").write_text(credential(V1BETA1, token=token.strip()))
    (folder / "certificate.json").write_text(credential(
        clientCertificateData=(folder / "admin.crt").read_text(),
        clientKeyData=(folder / "admin.key").read_text()))
    (folder / "plugin").write_text('#!/bin/sh\ncat "$(dirname "$0")/$FILE"\n')
    (folder / "plugin").chmod(0o755)
    stranger = Authority(folder / "stranger").certificate
    (folder / "bundle.crt").write_text(stranger.read_text() + (folder / "ca.crt").read_text())
    return folder


@pytest.fixture
def compare(lab, run):
    """Lists Applications with both programs. Returns None if both can, else argotop's complaint."""
    def list_with_both(*options, **env):
        via = [*lab.laptop, "env", *(f"{name}={value}" for name, value in env.items())]
        kubectl = subprocess.Popen([*via, "kubectl", *options, "get", "applications", "-o", "json"],
                                   stdin=DEVNULL, stdout=PIPE, stderr=PIPE, text=True)
        ours = run("apps", "-o", "json", *options, via=via)
        listing, complaint = kubectl.communicate()
        assert ours.returncode == (2 if kubectl.returncode else 0), f"{complaint}\n{ours.stderr}"
        if kubectl.returncode:
            return ours.stderr
        names = sorted(item["metadata"]["name"] for item in json.loads(listing)["items"])
        assert app_names(ours) == names == [f"app-{index:04d}" for index in range(SHARED_LAB["apps"])]
        return None

    return list_with_both


def from_file(name, **more):
    return {"exec": {"apiVersion": V1, "interactiveMode": "Never", "command": "./plugin",
                     "env": [{"name": "FILE", "value": name}], **more}}


ADMIN = {"client-certificate": "admin.crt", "client-key": "admin.key"}
NO_CA = {"certificate-authority": None}
# Changes to the cluster, the user, and a part of the complaint if it cannot work.
FORMS = {
    "relative paths": ({}, ADMIN, None),
    "token file": ({}, {"tokenFile": "token"}, None),
    "token file beats token": ({}, {"tokenFile": "token", "token": "stale"}, None),
    "bundle": ({"certificate-authority": "bundle.crt"}, ADMIN, None),
    "insecure": ({**NO_CA, "insecure-skip-tls-verify": True}, ADMIN, None),
    "server name": ({"tls-server-name": "kubernetes.default.svc"}, ADMIN, None),
    "impersonated group": ({}, {**ADMIN, "as": "jane", "as-groups": ["system:masters"]}, None),
    "plugin token": ({}, from_file("token.json"), None),
    "plugin certificate": ({}, from_file("certificate.json"), None),
    "beta plugin": ({}, from_file("beta.json", apiVersion=V1BETA1, interactiveMode=None), None),
    "certificate beats plugin": ({}, {**ADMIN, **plugin("exit 1")}, None),
    "bare address is http": ({"server": SERVER.removeprefix("https://")}, ADMIN, "HTTP request to an HTTPS"),
    "wrong CA": ({"certificate-authority": "stranger/ca.crt"}, ADMIN, "not trusted"),
    "system roots": (NO_CA, ADMIN, "not trusted"),
    "wrong server name": ({"tls-server-name": "other.test"}, ADMIN, "not trusted"),
    "insecure with a CA": ({"insecure-skip-tls-verify": True}, ADMIN, "exclude each other"),
    "no key": ({}, {"client-certificate": "admin.crt"}, "needs client-key"),
    "wrong key": ({}, {**ADMIN, "client-key": "stranger/ca.key"}, "key is unusable"),
    "wrong token": ({}, {"token": "hunter2"}, "401"),
    "no token file": ({}, {"tokenFile": "gone"}, "gone: No such file"),
    "impersonated stranger": ({}, {**ADMIN, "as": "jane"}, 'User "jane" cannot list resource "applications"'),
    "group without user": ({}, {**ADMIN, "as-groups": ["system:masters"]}, "needs a user"),
    "failing plugin": ({}, plugin("echo log in again >&2; exit 3"), "status 3: log in again"),
    "missing plugin": ({}, from_file("", command="no-such", installHint="Ask Ops."), "found. Ask Ops."),
    "plugin of another version": ({}, from_file("beta.json"), "apiVersion"),
    "plugin without a terminal": ({}, from_file("token.json", interactiveMode="Always"), "needs a terminal"),
}


def lab_kubeconfig(files, cluster=(), user=ADMIN):
    fields = {"server": SERVER, "certificate-authority": "ca.crt", **dict(cluster)}
    return write_kubeconfig(files / "config", "lab", fields, user, "argocd")


@pytest.mark.parametrize("form", FORMS)
def test_a_form_works_or_fails_as_with_kubectl(files, compare, form):
    cluster, user, expected = FORMS[form]
    complaint = compare("--kubeconfig", lab_kubeconfig(files, cluster, user))
    assert (expected in complaint and "hunter2" not in complaint) if expected else complaint is None


def test_files_are_merged_and_the_first_entry_wins(files, compare, tmp_path):
    first, empty = tmp_path / "first.json", tmp_path / "empty"
    later = lab_kubeconfig(files, user={"token": "loses"})
    user = {f"{name}-data": embedded(files / file) for name, file in ADMIN.items()}
    first.write_text(json.dumps({"users": [{"name": "lab", "user": user}]}, indent="\t"))
    empty.touch()
    assert compare(KUBECONFIG=f"{tmp_path}/missing::{empty}:{first}:{later}:{first}") is None
    assert '"other"' in compare("--context", "other", KUBECONFIG=later)


def test_the_home_file_is_the_default_however_it_was_saved(files, compare, tmp_path):
    folder = shutil.copytree(files, tmp_path / ".kube")
    text = lab_kubeconfig(folder).read_text()
    (folder / "config").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert compare(KUBECONFIG="", HOME=tmp_path) is None
    assert "argotop --demo" in compare(KUBECONFIG=tmp_path / "missing", HOME=tmp_path)


def test_in_a_pod_a_missing_context_is_not_the_service_account(lab, run, files):
    assert app_names(run("apps", "-o", "json", "--context", "in-cluster", via=lab.pod))
    assert 'no context is named "gone"' in run("apps", "--context", "gone", via=lab.pod).stderr
    for name in "gone", "in-cluster":
        result = run("apps", "--kubeconfig", lab_kubeconfig(files), "--context", name, via=lab.pod)
        assert f'no context is named "{name}"' in result.stderr


def test_no_proxy_is_matched_against_the_real_host(files, compare):
    env = {"KUBECONFIG": lab_kubeconfig(files, {"tls-server-name": "kubernetes.default.svc"}),
           "HTTPS_PROXY": NO_PROXY_HERE.replace("//", "//me:hunter2@")}
    assert compare(**env, NO_PROXY="198.18.0.0/15") is None
    complaint = compare(**env, NO_PROXY=".svc")
    assert "through the proxy" in complaint and "hunter2" not in complaint


@pytest.fixture
def kubectl(lab):
    """Has kubectl make one request, outside the lab."""
    return lambda env: subprocess.run([KUBE_BIN / "kubectl", "version"], env={**os.environ, **env},
                                      stdin=DEVNULL, capture_output=True)


def installed(cluster, redis=None):
    Installation(cluster, redis=redis).add_fleet(apps=2)
    return cluster


def who_and_where(request):
    return sorted((name.lower(), value) for name, value in request.headers.items()
                  if name.lower().startswith(("host", "authorization", "impersonate-", "accept-encoding")))


IMPERSONATOR = {"token": TOKEN, "as": "jane", "as-uid": "7", "as-groups": ["a", "b c"],
                "as-user-extra": {"scopes": ["read", "write"]}}
OIDC = {"id-token": "e30.eyJleHAiOjQxMDI0NDQ4MDB9.c2ln", "client-id": "k8s",
        "idp-issuer-url": "https://localhost"}
# Options of the server, the user, and changes to the cluster.
WIRE_FORMS = {
    "basic": ({}, {"username": "jane", "password": "pä:ss"}, {}),
    "oidc": ({}, {"auth-provider": {"name": "oidc", "config": OIDC}}, {}),
    "impersonation": ({}, IMPERSONATOR, {}),
    "plain http": ({"tls": False}, IMPERSONATOR, {}),
    "prefix": ({"prefix": "/k8s/clusters/c-1"}, None, {}),
    "ipv6": ({"ipv6": True}, None, {}),
    "ipv6 and server name": ({"ipv6": True, "hosts": f"DNS:{NAME}"}, None, {"tls-server-name": NAME}),
    "no compression": ({}, None, {"disable-compression": True}),
}


@pytest.mark.parametrize("form", WIRE_FORMS)
def test_the_server_gets_the_headers_that_kubectl_sends(start_cluster, run, kubectl, form):
    options, user, fields = WIRE_FORMS[form]
    cluster = installed(start_cluster(**options))
    cluster.write_kubeconfig(user=user, **fields)
    kubectl(cluster.env)
    expected = who_and_where(cluster.requests(f"{cluster.prefix}/version")[0])
    result = run("apps", "-o", "json", env=cluster.env)
    assert who_and_where(cluster.requests("^(?!.*(/version|watch=|/proxy/))")[0]) == expected
    if form not in ("basic", "oidc"):  # which the fake server does not accept
        assert app_names(result) == ["app-0000", "app-0001"]


@pytest.mark.parametrize("url, variable", [("http://me:p%40ss@{}", None), ("socks5://{}", None),
                                           ("{}", "https_proxy")])
def test_a_proxy_carries_requests_and_tunnels(start_cluster, redis, run, kubectl, cleanup, url, variable):
    cluster = installed(start_cluster(hosts=f"DNS:{NAME}", prefix="/gateway"), redis)
    proxy = cleanup.enter_context(Proxy(cluster.port))
    url = url.format(proxy.address)
    cluster.write_kubeconfig(server=f"https://{NAME}:{cluster.port}/gateway/",
                             **{"proxy-url": None if variable else url})
    env = {**cluster.env, **({variable: url} if variable else {"NO_PROXY": "*"})}
    assert kubectl(env).returncode == 0
    expected, proxy.asked = proxy.asked, set()
    redis.cli("SET", "key", "value")
    assert json.loads(run("cache", "-o", "json", env=env).stdout)["entries"][0]["key"] == "key"
    assert proxy.asked == expected != set()


def test_a_plugin_is_told_what_kubectl_tells_it(cluster, run, kubectl, tmp_path):
    told = tmp_path / "told"
    script = f'printf "%s" "$KUBERNETES_EXEC_INFO" >{told}; token=$GIVEN; {prints()}'
    user = plugin(script, provideClusterInfo=True, env=[{"name": "GIVEN", "value": TOKEN}])
    extensions = [{"name": "client.authentication.k8s.io/exec", "extension": {"a": ["b", True]}}]
    installed(cluster).write_kubeconfig(user=user, extensions=extensions, **{"tls-server-name": "localhost"})
    assert kubectl({}).returncode == 0
    expected = json.loads(told.read_text())
    assert run("apps", env={"GIVEN": "inherited"}).returncode == 0
    assert json.loads(told.read_text()) == expected


def test_a_given_ca_is_trusted_alone(cluster, run, tmp_path):
    roots = {"SSL_CERT_FILE": str(cluster.authority.certificate)}
    installed(cluster).write_kubeconfig(**{"certificate-authority-data": None})
    assert run("apps", env=roots).returncode == 0
    cluster.write_kubeconfig(**{"certificate-authority-data": embedded(Authority(tmp_path).certificate)})
    assert "not trusted" in run("apps", env=roots).stderr


@pytest.mark.parametrize("user", [{"token": "a\r\nX: hunter2"}, {"token": TOKEN, "as": "a\nX: hunter2"}])
def test_a_line_break_never_reaches_a_header(cluster, run, user):
    cluster.write_kubeconfig(user=user)
    result = run("apps")
    assert result.returncode == 2 and "control character" in result.stderr and "hunter2" not in result.stderr
    assert cluster.requests() == []


def test_a_repeated_name_is_refused_with_its_line(cluster, run):
    cluster.kubeconfig.write_text("users:\n- name: a\n- name: a\n")
    assert f'{cluster.kubeconfig}: line 3: a second user is named "a"' in run("apps").stderr


def test_a_refused_patch_is_sent_once_more_with_a_new_token(cluster, run, tmp_path):
    runs = tmp_path / "runs"
    installed(cluster).write_kubeconfig(user=plugin(f"echo >>{runs}; {prints(TOKEN)}"))
    cluster.faults.reply("^PATCH", 401)
    assert run("refresh", "app-0001").returncode == 1
    assert len(cluster.requests("^PATCH")) == len(runs.read_text()) == 2


@pytest.fixture
def dashboard(cluster, argotop, terminal):
    """dashboard(user) opens the Apps pane, and returns its terminal."""
    def start(user):
        installed(cluster).write_kubeconfig(user=user)
        screen = terminal([argotop])
        screen.wait_for("Overview")
        screen.send("4")
        screen.wait_for("app-0001")
        return screen

    return start


def revoke(cluster, new_token):
    """An app named after the new token can be seen only with it."""
    cluster.tokens = {new_token}
    cluster.silence_watches()
    app = cluster.get("applications", "app-0001")
    cluster.put({**app, "metadata": {"name": new_token, "namespace": cluster.namespace}})
    cluster.stop()
    cluster.start()


def has_left_the_screen(screen):
    return b"\x1b[?1049l" in screen.output()


def test_a_rotated_token_file_is_read_again(cluster, dashboard, tmp_path):
    (tmp_path / "token").write_text(TOKEN)
    screen = dashboard({"tokenFile": str(tmp_path / "token")})
    (tmp_path / "token").write_text("rotated")
    revoke(cluster, "rotated")
    screen.wait_for("rotated")


def test_an_expired_credential_is_renewed_unseen(cluster, dashboard, tmp_path):
    (tmp_path / "token").write_text(TOKEN)
    script = f"echo a warning >&2; token=$(cat {tmp_path}/token); {prints(expirationTimestamp=timestamp(1))}"
    screen = dashboard(plugin(script, "IfAvailable"))
    cluster.tokens.add("renewed")
    (tmp_path / "token").write_text("renewed")
    wait_until(lambda: cluster.requests()[-1].headers["Authorization"] == "Bearer renewed")
    assert not has_left_the_screen(screen) and b"a warning" not in screen.output()


def on_second_run(folder, script):
    return f"token={TOKEN}; if [ -e {folder}/ran ]; then {script}; fi; touch {folder}/ran; {prints()}"


@pytest.mark.parametrize("mode, prompt", [
    ("IfAvailable", "printf 'Password: ' >&2; read -r token"),
    ("Never", "exec </dev/tty; stty -echo; printf 'Password: ' >/dev/tty; read -r token; stty echo")],
    ids=["stdin", "tty"])
def test_a_plugin_can_ask_in_the_middle_of_a_run(cluster, dashboard, tmp_path, mode, prompt):
    screen = dashboard(plugin(on_second_run(tmp_path, prompt), mode))
    revoke(cluster, "typed-in")
    screen.wait_for(lambda text: "Password:" in text and "Overview" not in text)
    screen.send("typed-in", "Enter")
    screen.wait_for(lambda text: "typed-in" in text and "Overview" in text)
    screen.send("q")
    assert screen.wait() == 0 and not screen.left_behind()


def test_a_device_code_reaches_the_user(cluster, dashboard, tmp_path):
    script = f"echo Enter the code WXYZ >&2; until [ -e {tmp_path}/entered ]; do sleep 0.1; done"
    screen = dashboard(plugin(on_second_run(tmp_path, f"{script}; token=approved")))
    revoke(cluster, "approved")
    screen.wait_for("Enter the code WXYZ")
    (tmp_path / "entered").touch()
    screen.wait_for("approved")
