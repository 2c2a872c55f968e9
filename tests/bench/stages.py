"""What the parts run against: the lab, or a generator. Each has a server that can outlive a run."""
import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import yaml

from support.manifests import TESTS
from support.waiting import wait_until

from .report import progress

STATE = Path(os.environ.get("BENCH_STATE", "/var/tmp/argotop-bench")).resolve()
FULL_SIZE, CONTROLLERS = 10000, 10
NAMES = ("lab", "generator", "huge", "small", "wide", "shards", "hpas", "values", "million", "alike",
         "unalike", "logs", "contexts", "flood")


class Size(NamedTuple):
    apps: int
    clusters: int
    controllers: int = CONTROLLERS


class Generator:
    """Its server's folder holds the switches of switched_on, and what the server writes."""
    server, kind = "bench.generator", "the generator"

    def __init__(self, name, size):
        self.name, self.size, self.folder = name, size, STATE / name
        self.via = ["env", f"KUBECONFIG={self.folder}/kubeconfig", "no_proxy=127.0.0.1", "NO_PROXY=127.0.0.1"]

    def __str__(self):
        return f"{self.size.apps:,} apps on {self.size.clusters:,} clusters, in {self.kind}"

    def server_pid(self):
        with contextlib.suppress(OSError):
            pid = int((self.folder / "pid").read_text())
            if f"\0{self.folder}\0" in Path(f"/proc/{pid}/cmdline").read_text():
                return pid
        return None

    def is_up(self):
        ready = self.folder / "ready"
        return self.server_pid() and ready.exists() and ready.read_text() == json.dumps(self.size)

    def up(self):
        if not self.is_up():
            self.down()
            progress(f"starting {self}")
            self.folder.mkdir(parents=True)
            self.start()

    def start(self):
        log = self.folder / "log"
        with open(log, "wb") as output:
            server = subprocess.Popen(
                [*self.via, sys.executable, "-m", self.server, self.folder, *map(str, self.size)], cwd=TESTS,
                stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True)
        (self.folder / "pid").write_text(str(server.pid))
        wait_until(lambda: server.poll() is not None or self.is_up(), 900)
        assert server.poll() is None, log.read_text()

    def down(self):
        if pid := self.server_pid():
            os.killpg(pid, signal.SIGKILL)
        shutil.rmtree(self.folder, ignore_errors=True)

    @contextlib.contextmanager
    def switched_on(self, switch):
        (self.folder / switch).touch()
        try:
            yield
        finally:
            (self.folder / switch).unlink()


class Lab(Generator):
    server, kind = "bench.stand_ins", "the lab"

    def __init__(self, name, size):
        super().__init__(name, size)
        self.command = ["env", f"LAB_STATE={STATE}/cluster", str(TESTS / "lab/lab")]
        self.via = [*self.command, "exec", "--"]

    def start(self):
        subprocess.run([*self.command, "up", "--replicas=0", "--apps=0", f"--clusters={self.size.clusters}"],
                       stdout=sys.stderr, check=True)
        subprocess.run([*self.command, "bulk", str(self.size.apps)], check=True)
        super().start()

    def down(self):
        super().down()
        subprocess.run([*self.command, "down"], check=True)


class Contexts(Generator):
    server, kind = "bench.contexts", "each of ten generators"


class Flood(Generator):
    server, kind = "bench.flood", "the fake cluster"


def named(name, apps):
    sizes = {"huge": Size(apps * 10, apps // 5), "small": Size(50, 5, 3), "wide": Size(apps, apps // 10),
             "shards": Size(apps, apps // 10, max(CONTROLLERS, apps // 25)), "hpas": Size(apps // 2, 1),
             "contexts": Size(apps // 5, max(1, apps // 250), 3), "flood": Size(50, 5, 3)}
    kinds = {"lab": Lab, "contexts": Contexts, "flood": Flood}
    return kinds.get(name, Generator)(name, sizes.get(name, Size(apps, apps // 50)))


def merge_kubeconfigs(folder, files):
    """Into the one file that a stage has."""
    configs = [yaml.safe_load(file.read_text()) for file in files]
    lists = {key: [entry for config in configs for entry in config[key]]
             for key in ("clusters", "users", "contexts")}
    (folder / "kubeconfig").write_text(yaml.safe_dump({**configs[0], **lists}))


def serve_forever(start):
    """The main function of a stage's server. start(folder, size) leaves its threads running."""
    folder, size = Path(sys.argv[1]), Size(*map(int, sys.argv[2:]))
    start(folder, size)
    (folder / "ready").write_text(json.dumps(size))
    signal.pause()
