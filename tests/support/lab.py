"""Driving the lab of tests/lab from a test."""
import json
import os
import subprocess

import pytest

from . import git
from .manifests import REDIS, REDIS_PASSWORD, TESTS
from .redis_cli import RedisCli
from .waiting import wait_until

# Real controllers take their time on a busy machine.
PATIENCE_SECONDS = 180
COMMAND_SECONDS = 600
# Taken before the tests replace the home and the proxies, which installing the lab's tools may need.
DEVELOPER_ENV = dict(os.environ)
# The modules that say LAB_OPTIONS = SHARED_LAB take turns in one lab.
SHARED_LAB = {"replicas": 2, "clusters": 4, "apps": 8}


class Lab:
    """The lists exec, laptop and pod go before a command: Terminal([*lab.laptop, argotop])."""

    def __init__(self, state):
        self.state = state
        self.command = ["env", f"LAB_STATE={state}", str(TESTS / "lab/lab")]
        self.exec, self.laptop, self.pod = ([*self.command, verb, "--"] for verb in ("exec", "laptop", "pod"))
        self.redis = RedisCli([*self.exec, "redis-cli", "-h", REDIS, "-a", REDIS_PASSWORD])

    def up(self, **options):
        """Start afresh, with the options of `lab up`. Skips the test where the lab cannot run."""
        flags = [f"--{name}" if value is True else f"--{name}={value}"
                 for name, value in options.items() if value is not False]
        result = subprocess.run([*self.command, "up", f"--owner={os.getpid()}", *flags],
                                env=DEVELOPER_ENV, stderr=subprocess.PIPE, text=True)
        if result.returncode == os.EX_UNAVAILABLE:
            pytest.skip(result.stderr.strip())
        assert result.returncode == 0, result.stderr
        return self

    def down(self):
        output_of([*self.command, "down"])

    def pod_as(self, account):
        """Like pod, under another service account of Argo CD's namespace."""
        return [*self.command, "pod", "--account", account, "--"]

    def kubectl(self, *args, stdin=None):
        return output_of([*self.exec, "kubectl", *args], stdin)

    def get(self, *args):
        """What `kubectl get` finds: one object, or a list of them."""
        found = json.loads(self.kubectl("get", *args, "-o", "json"))
        return found.get("items", found)

    def app_names(self):
        return sorted(app["metadata"]["name"] for app in self.get("applications"))

    def apply(self, *objects):
        listing = {"apiVersion": "v1", "kind": "List", "items": objects}
        self.kubectl("apply", "-f", "-", stdin=json.dumps(listing))

    def replace_pods(self, selector):
        """kubectl's own wait can hang when a pod comes back under its name."""
        def uids():
            return {pod["metadata"]["uid"] for pod in self.get("pods", "-l", selector)}

        old = uids()
        self.kubectl("delete", "pods", "-l", selector, "--wait=false")
        self.wait_until(lambda: not old & uids())

    def truth(self):
        """{pod: {"map", "clusters", "apps"}}, in the controllers' own words. "clusters" lags by 30 s."""
        return json.loads(output_of([*self.command, "truth"]))

    def owners(self):
        """{app: [pod, ...]} for the apps that have a controller."""
        owners = {}
        for pod, claims in self.truth().items():
            for app in claims["apps"]:
                owners.setdefault(app, []).append(pod)
        return owners

    def bulk(self, count, start=0):
        output_of([*self.command, "bulk", count, "--start", start])

    def commit(self, files):
        """Commit {path: text, or None to delete} to the repository of the apps. Returns the revision."""
        return git.commit(self.state / "repo", files)

    @staticmethod
    def wait_until(check, timeout=PATIENCE_SECONDS):
        return wait_until(check, timeout, interval=0.5)


def output_of(argv, stdin=None):
    result = subprocess.run(list(map(str, argv)), input=stdin, capture_output=True, text=True,
                            timeout=COMMAND_SECONDS)
    assert result.returncode == 0, f"{argv} exited with {result.returncode}: {result.stderr}"
    return result.stdout
