"""Every way to install argotop, built afresh from the last commit. scripts/check-release runs this file."""
import json
import os
import shutil
import subprocess

import pytest

from lab.containers import SERVICE_ACCOUNT
from support.lab import output_of
from support.manifests import TESTS

LAB_OPTIONS = {"replicas": 1, "clusters": 2, "apps": 8}
MAKE = f"make -s -j{os.cpu_count()}"
# The package is built as it ships; the others only have to work.
QUICKLY = "CFLAGS=-O0"
INSTALLED = ("bin/kubectl-argotop", "share/man/man1/argotop.1*", "share/bash-completion/completions/argotop",
             "share/zsh/*/_argotop", "share/fish/vendor_completions.d/argotop.fish",
             "share/doc/argotop/docs/install.md", "share/argotop/kubernetes/viewer.yaml")


def shell(script, folder):
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    output_of(["git", "clone", "-q", TESTS.parent.as_uri(), folder])
    shell(f"autoreconf -i; ./configure -q {QUICKLY}; {MAKE}", folder)
    return folder


@pytest.fixture(scope="module")
def tarball(clone):
    shell(f"{MAKE} distcheck DISTCHECK_CONFIGURE_FLAGS={QUICKLY}", clone)
    return next(clone.glob("argotop-*[0-9].tar.gz"))


@pytest.fixture
def from_clone(clone, tmp_path):
    shell(f"{MAKE} install DESTDIR={tmp_path}", clone)
    return tmp_path / "usr/local"


@pytest.fixture
def from_tarball(tarball, tmp_path):
    shell(f"tar -xzf {tarball}; cd argotop-*; ./configure -q --prefix={tmp_path}/prefix {QUICKLY}\n"
          f"{MAKE} install; cd ..; rm -r argotop-*", tmp_path)
    return tmp_path / "prefix"


@pytest.fixture
def from_package(clone, tmp_path):
    """dpkg checks the dependencies against a copy of this machine's database, and installs elsewhere."""
    shell(f"DEB_BUILD_OPTIONS='nocheck noautodbgsym' {MAKE} deb", clone)
    shell(f"mkdir -p root database/updates database/info; cp /var/lib/dpkg/status database\n"
          "cp /var/lib/dpkg/info/*.list /var/lib/dpkg/info/format database/info\n"
          f"dpkg --instdir=root --admindir=database --log=log --install {clone}/package/argotop_*.deb",
          tmp_path)
    return tmp_path / "root/usr"


def assert_reads_the_lab(lab, argv):
    apps = json.loads(output_of([*argv, "apps", "-o", "json"]))["apps"]
    assert {app["name"]: app["owners"] for app in apps} == lab.owners()


def assert_draws(screen, text):
    screen.wait_for(text)
    screen.wait_for("╭ Shards · legacy")
    screen.send("q")
    assert screen.wait() == 0 and not screen.left_behind() and b"WARNING" not in screen.output()


def test_the_tarball_holds_the_repository_and_no_build_products(clone, tarball):
    packed = {name.partition("/")[2] for name in output_of(["tar", "-tzf", tarball]).split("\n")
              if name and not name.endswith("/")}
    generated = {name for name in packed if name.startswith("build-aux/")}
    generated |= {"configure", "Makefile.in", "aclocal.m4"}
    assert packed - generated == set(output_of(["git", "-C", clone, "ls-files"]).splitlines())


@pytest.mark.parametrize("way", ["from_clone", "from_tarball", "from_package"])
def test_an_installation_runs_the_demo_and_reads_the_lab(way, request, lab, terminal, monkeypatch):
    prefix = request.getfixturevalue(way)
    assert [pattern for pattern in INSTALLED if not list(prefix.glob(pattern))] == []
    monkeypatch.chdir("/")
    monkeypatch.setenv("PATH", f"{prefix}/bin:{os.environ['PATH']}")
    assert_draws(terminal([prefix / "bin/argotop", "--demo", "--theme", "nord"]), "DEMO")
    assert_reads_the_lab(lab, [*lab.laptop, prefix / "bin/argotop"])
    assert_reads_the_lab(lab, [*lab.laptop, "kubectl", "argotop"])


@pytest.fixture(scope="module")
def root(clone, tmp_path_factory):
    """A root that holds the unpacked bundle, and the empty places of what Kubernetes mounts into a pod."""
    folder = tmp_path_factory.mktemp("root")
    shell(f"{MAKE} bundle; tar -xzf argotop-*-linux-*.tar.gz -C {folder}", clone)
    shell(f"chmod 755 .; mkdir -p etc .{SERVICE_ACCOUNT}; touch etc/hosts", folder)
    return folder


def jailed(root, as_pod=False):
    """Read-only, as a user with no name, and with no /proc, /dev, shell or environment to speak of."""
    script = 'mount --bind -o ro "$0" "$0"; '
    if as_pod:
        script += f'for path in /etc/hosts {SERVICE_ACCOUNT}; do mount --bind -o ro $path "$0$path"; done; '
    kept = "TERM=$TERM ${KUBERNETES_SERVICE_PORT:+KUBERNETES_SERVICE_HOST=kubernetes.default.svc " \
           "KUBERNETES_SERVICE_PORT=$KUBERNETES_SERVICE_PORT}"
    script += f'exec env -i {kept} {shutil.which("chroot")} --userspec=4321:4321 "$0" /argotop/argotop "$@"'
    return ["unshare", "--mount", "sh", "-ec", script, root]


@pytest.mark.parametrize("term", ["xterm", "tmux-256color", "unheard-of"])
def test_the_bundle_draws_in_an_empty_root(term, root, terminal):
    assert_draws(terminal([*jailed(root), "--demo"], env={"TERM": term}), "DEMO")


def test_the_bundle_finds_the_api_server_and_redis_by_name(root, lab, terminal):
    lab.kubectl("apply", "-k", TESTS.parent / "data/kubernetes")
    # With no tunnel to fall back on.
    rules = [rule for rule in lab.get("role", "argotop-viewer")["rules"]
             if "pods/portforward" not in rule["resources"]]
    lab.kubectl("patch", "role", "argotop-viewer", "-p", json.dumps({"rules": rules}))
    argv = [*lab.pod_as("argotop"), *jailed(root, as_pod=True)]
    assert_reads_the_lab(lab, argv)
    assert "app|managed-resources|app-0002|" in output_of([*argv, "cache", "-o", "json"])
    assert_draws(terminal([*lab.pod, *jailed(root, as_pod=True)]), "read-only")


def test_the_bundle_knows_time_zones(root, lab):
    """Kiritimati is 14 hours ahead of UTC, so only in that zone is this window open now."""
    hour = (int(output_of(["date", "-u", "+%H"])) + 14) % 24
    window = {"kind": "deny", "schedule": f"0 {hour} * * *", "duration": "2h", "applications": ["*"],
              "timeZone": "Pacific/Kiritimati"}
    lab.kubectl("patch", "appproject", "default", "--type=merge", "-p",
                json.dumps({"spec": {"syncWindows": [window]}}))
    refused = subprocess.run([*lab.pod, *jailed(root, as_pod=True), "sync", "app-0003", "--yes", "--write"],
                             capture_output=True, text=True)
    assert refused.returncode == 1 and "deny sync window of project default is active" in refused.stdout


def test_the_bundle_runs_through_a_link(root, lab, tmp_path, monkeypatch):
    (tmp_path / "kubectl-argotop").symlink_to(root / "argotop/argotop")
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert_reads_the_lab(lab, [*lab.laptop, "kubectl", "argotop"])
