"""A legacy oidc token is renewed as kubectl renews it, and kubectl can go on afterwards."""
import json
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from subprocess import DEVNULL

import pytest
import yaml

from lab.layout import KUBE_BIN
from support.fake_cluster import Installation
from support.lab import SHARED_LAB
from support.oidc_issuer import Issuer, id_token
from support.waiting import PATIENCE_SECONDS, wait_until

LAB_OPTIONS = SHARED_LAB
CA_DATA = "idp-certificate-authority-data"


@pytest.fixture
def issuer(cluster, cleanup, tmp_path_factory):
    Installation(cluster).add_fleet(apps=2)
    return cleanup.enter_context(Issuer(tmp_path_factory.mktemp("issuer"), cluster.tokens))


@pytest.fixture
def configure(cluster, issuer):
    """configure(**changes) writes the kubeconfig, and returns its path."""
    return lambda **changes: cluster.write_kubeconfig(
        user={"auth-provider": {"name": "oidc", "config": issuer.settings(**changes)}})


@pytest.fixture
def kubectl(lab):
    """Says whether a request of kubectl's was served. The lab only brings the program."""
    return lambda: subprocess.run([KUBE_BIN / "kubectl", "get", "--raw", "/version"], stdin=DEVNULL,
                                  capture_output=True).returncode == 0


@pytest.fixture
def complaint(run):
    """None if the apps were listed."""
    def list_apps(*options, **how):
        result = run("apps", "--request-timeout", "120s", *options, **how)
        assert "hunter2" not in result.stdout + result.stderr
        return None if result.returncode == 0 and "app-0001" in result.stdout else result.stderr

    return list_apps


def saved(path):
    return yaml.safe_load(path.read_text())["users"][0]["user"]["auth-provider"]["config"]


def leftovers(path):
    return list(path.parent.glob(f"{path.name}.*"))


@pytest.mark.parametrize("wants_form, changes", [
    (False, {}), (True, {}), (True, {"client-secret": None}), (False, {"id-token": None})])
def test_the_issuer_is_asked_what_kubectl_asks(issuer, configure, kubectl, complaint, wants_form, changes):
    issuer.wants_form = wants_form
    configure(**changes)
    assert kubectl()
    expected, issuer.asked, issuer.grants = issuer.asked, [], 0
    issuer.accepted.clear()
    path = configure(**changes)
    assert complaint() is None
    assert issuer.asked == expected

    assert kubectl() and complaint() is None and issuer.grants == 1
    path.write_text(path.read_text().replace(saved(path)["id-token"], id_token(0, -60)))
    assert kubectl() and complaint() is None and issuer.grants == 2


def test_a_refused_token_is_renewed(issuer, configure, complaint):
    configure(**{"id-token": id_token(0, 3600), CA_DATA: None,
                 "idp-certificate-authority": str(issuer.authority.certificate)})
    assert complaint() is None and issuer.grants == 1


@pytest.mark.parametrize("dump", [lambda config: f"# Zoë's\n{yaml.safe_dump(config)}# the end\n",
                                  lambda config: json.dumps(config, indent="\t")], ids=["yaml", "json"])
def test_only_the_tokens_change_in_the_file_that_has_the_user(issuer, configure, complaint, tmp_path, dump):
    first = configure()
    config = yaml.safe_load(first.read_text())
    old, text = saved(first), dump({"users": config.pop("users")})
    first.write_text(yaml.safe_dump(config))
    real, link, shadowed = tmp_path / "real", tmp_path / "link", tmp_path / "shadowed"
    real.write_text(text)
    real.chmod(0o640)
    link.symlink_to("real")
    shadowed.write_text("users: [{name: fake, user: {token: loses}}]")
    others = first.read_text(), shadowed.read_text()

    assert complaint(env={"KUBECONFIG": f"{first}:{link}:{shadowed}"}) is None
    new = yaml.safe_load(real.read_text().replace("\t", " "))["users"][0]["user"]["auth-provider"]["config"]
    assert new["refresh-token"] == issuer.refresh_token and new["id-token"] in issuer.accepted
    for name in "id-token", "refresh-token":
        text = text.replace(json.dumps(old[name]), old[name]).replace(old[name], json.dumps(new[name]))
    assert real.read_text() == text and real.stat().st_mode & 0o777 == 0o640 and link.is_symlink()
    assert (first.read_text(), shadowed.read_text()) == others
    assert sorted(tmp_path.iterdir()) == [link, real, shadowed]


@pytest.mark.parametrize("hinder, cause", [
    (lambda path: path.chmod(0o400), "read-only"),
    (lambda path: os.link(path, path.with_name("twin")), "hard link"),
    (lambda path: path.with_name("kubeconfig.lock").touch(), "kubeconfig.lock is in the way")],
    ids=["read-only", "hard link", "locked"])
def test_no_refresh_token_is_spent_that_could_not_be_saved(issuer, configure, complaint, hinder, cause):
    path = configure()
    hinder(path)
    before = path.read_text(), leftovers(path)
    assert cause in complaint()
    wait_until(lambda: (path.read_text(), leftovers(path)) == before)
    assert issuer.grants == 0


def test_a_kubeconfig_from_a_pipe_spends_none(issuer, configure, complaint):
    assert "not a file" in complaint("--kubeconfig", "/dev/stdin", stdin=configure().read_text())
    assert issuer.asked == []


def test_programs_that_start_together_renew_once(issuer, configure, complaint):
    configure()

    def discoveries():
        return [asked for asked in issuer.asked if asked[0] == "GET"]

    issuer.before_answer = lambda answer: wait_until(lambda: len(discoveries()) >= 3)
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: complaint(), range(3))) == [None] * 3
    assert len(issuer.asked) - len(discoveries()) == 1


def test_the_answer_is_saved_even_if_argotop_is_killed(issuer, configure, argotop):
    path, killed = configure(), threading.Event()
    issuer.before_answer = lambda answer: killed.wait(PATIENCE_SECONDS)
    with subprocess.Popen([argotop, "apps"], stdin=DEVNULL, start_new_session=True) as process:
        wait_until(lambda: issuer.grants)
        os.killpg(process.pid, signal.SIGKILL)
    killed.set()
    wait_until(lambda: saved(path)["refresh-token"] == issuer.refresh_token and not leftovers(path))


def test_what_is_written_meanwhile_is_kept(issuer, configure, complaint):
    path = configure()
    issuer.before_answer = lambda answer: path.write_text(f"# new\n{path.read_text()}")
    assert complaint() is None
    assert path.read_text().startswith("# new\n") and saved(path)["refresh-token"] == issuer.refresh_token

    configure()
    issuer.before_answer = lambda answer: configure(**{"refresh-token": "of-a-new-login"})
    assert complaint() is None and saved(path)["refresh-token"] == "of-a-new-login"


def test_a_new_refresh_token_is_saved_without_an_id_token_too(issuer, configure, complaint):
    path = configure()
    issuer.before_answer = lambda answer: answer.pop("id_token")
    assert "no id_token" in complaint()
    wait_until(lambda: saved(path)["refresh-token"] == issuer.refresh_token)


def test_an_answer_without_a_refresh_token_leaves_the_old_one(issuer, configure, complaint):
    path = configure()
    old = saved(path)["refresh-token"]
    issuer.before_answer = lambda answer: answer.pop("refresh_token")
    assert complaint() is None and saved(path)["refresh-token"] == old


@pytest.mark.parametrize("changes, status, cause", [
    ({"refresh-token": "hunter2"}, None, "needs a login, as the issuer refused the refresh-token (invalid_g"),
    ({"refresh-token": None}, None, "needs a login"),
    ({}, 400, "(HTTP 400)"),
    ({}, 307, "answered HTTP 307"),
    ({CA_DATA: None}, None, "not trusted")])
def test_a_failure_names_its_cause_and_changes_nothing(issuer, configure, complaint, changes, status, cause):
    issuer.status, path = status, configure(**changes)
    before = path.read_text()
    assert cause in complaint()
    assert path.read_text() == before and not [asked for asked in issuer.asked if "elsewhere" in asked[1]]


def test_the_refresh_token_goes_only_over_https(issuer, configure, complaint):
    configure(**{"idp-issuer-url": issuer.url.replace("https", "http")})
    assert "idp-issuer-url is not an https URL" in complaint()
    configure()
    issuer.endpoint = issuer.endpoint.replace("https", "http")
    assert "token_endpoint is not an https URL" in complaint()
