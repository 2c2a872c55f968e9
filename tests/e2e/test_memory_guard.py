"""Under a container's memory limit, argotop reads less and then quits. Its cgroup is a folder of the test."""
import os
import subprocess

import pytest

from support.dashboard import report, show, source

MIB = 1 << 20
FILES = {2: ("", "memory.max", "memory.current", "inactive_file", "0::/"),
         1: ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file",
             "4:memory:/kubepods/pod1/container1")}
MOUNT = 'mount --bind "$0" /sys/fs/cgroup; mount --bind "$0/self" /proc/$$/cgroup; exec "$@"'


class Container:
    """With a limit of 2 GiB. `via` runs a command in a mount namespace that has it as its cgroup."""

    def __init__(self, folder, version):
        subfolder, limit, self.usage, self.reclaimable, membership = FILES[version]
        self.folder = folder / subfolder
        self.folder.mkdir(parents=True)
        (folder / "self").write_text(membership + "\n")
        (self.folder / limit).write_text(f"{2048 * MIB}\n")
        self.via = ["unshare", "--mount", "sh", "-ec", MOUNT, str(folder)]

    def leave(self, free, reclaimable=0):
        for name, text in (("memory.stat", f"anon 1\n{self.reclaimable} {reclaimable * MIB}\n"),
                           (self.usage, f"{(2048 - free) * MIB}\n")):
            (self.folder / "next").write_text(text)
            os.replace(self.folder / "next", self.folder / name)


@pytest.fixture(params=FILES)
def container(request, tmp_path, argocd, redis):
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("mount namespaces need root")
    redis.cli.load({"git-refs|repo|1.8.3": "[]"})
    return Container(tmp_path / "cgroup", request.param)


def test_the_page_cache_counts_as_free(run, container):
    container.leave(10, reclaimable=1000)
    assert "git-refs" in run("cache", via=container.via).stdout


def test_with_little_left_the_keys_are_not_read(run, container):
    container.leave(200)
    document = report(lambda *words: run(*words, via=container.via), "overview")
    assert document["apps"] and "to spare the memory" in source(document, "cache keys")["error"]


def test_a_command_quits_before_the_memory_is_gone(run, container):
    container.leave(100)
    result = run("apps", via=container.via)
    assert (result.returncode, result.stdout) == (2, "") and "only 100 MiB" in result.stderr


def test_the_dashboard_quits_when_its_neighbour_grows(argotop, terminal, container):
    container.leave(1000)
    screen = terminal([*container.via, argotop], size=(200, 24))
    show(screen, "4")
    container.leave(100)
    assert screen.process.wait(30) == 2
    screen.wait_for("only 100 MiB of this container's memory limit of 2.0 GiB is left")
