"""The man page and the completions, which the build leaves beside the binary, in the real man and shells."""
import os
import re
import subprocess
from pathlib import Path

import pytest

from support.manifests import TESTS

# Each loads the completion, and puts in argotop's place a function that shows its arguments.
SHELLS = {
    "bash": (["bash", "--norc"], ". /usr/share/bash-completion/bash_completion; . {}/argotop; "
             "argotop() {{ echo \"got <$*>\"; }}"),
    "zsh": (["zsh", "-f"], "fpath=({} $fpath); autoload compinit; compinit -uD; "
            "argotop() {{ echo \"got <$*>\"; }}"),
    "fish": (["fish", "--no-config"], "set fish_autosuggestion_enabled 0; source {}/argotop.fish; "
             "function argotop; echo \"got <$argv>\"; end"),
}
COMPLETIONS = {
    "sha": "shards", "-n argocd doc": "-n argocd doctor", "--demo sim": "--demo simulate",
    "cache sh": "cache show", "cache show KEY --show-s": "cache show KEY --show-secrets",
    "--read-o": "--read-only", "sync web --pru": "sync web --prune", "apps -o j": "apps -o json",
    "simulate --algorithm cons": "simulate --algorithm consistent-hashing",
    "simulate --balance=reso": "simulate --balance=resources", "--demo=lost-r": "--demo=lost-redis",
    "--theme gru": "--theme gruvbox", "--kubeconfig my-k": "--kubeconfig my-kubeconfig",
    "--context prod-": "--context prod-eu", "costs --by cl": "costs --by cluster",
    "autos": "autosync", "autosync of": "autosync off", "autosync on --y": "autosync on --yes",
    "--replay my-k": "--replay my-kubeconfig", "record my-k": "record my-kubeconfig", "--reco": "--record",
    # What does not go with the command is not offered.
    "apps --pru": "apps --pru", "apps sha": "apps sha", "-n sha": "-n sha",
}


@pytest.fixture
def built(argotop):
    return Path(argotop).parent


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes(shell, built, terminal, tmp_path):
    (tmp_path / "my-kubeconfig").touch()
    (tmp_path / "kubectl").write_text("#!/bin/sh\necho prod-eu; echo staging\n")
    (tmp_path / "kubectl").chmod(0o755)
    argv, setup = SHELLS[shell]
    screen = terminal(argv, size=(200, 100), cwd=tmp_path, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    screen.send(setup.format(built / "completions") + "; argotop ready", "Enter")
    screen.wait_for("got <ready>")
    for typed, completed in COMPLETIONS.items():
        screen.send(f"argotop {typed}", "Tab", "Enter")
        screen.wait_for(f"got <{completed}>")
    screen.hang_up()  # an interactive shell ignores SIGTERM


@pytest.mark.parametrize("file", ["argotop", "_argotop", "argotop.fish"])
def test_every_option_is_completed(file, built, run):
    text = (built / "completions" / file).read_text().replace(" -l ", " --")
    assert set(re.findall(r"--[a-z-]+", run("--help").stdout)) <= set(re.findall(r"--[a-z-]+", text))


def test_the_man_page_has_every_command_option_and_key(built, run):
    shown = subprocess.run(["man", "--warnings", "-l", built / "argotop.1"], capture_output=True, text=True,
                           env={**os.environ, "MANWIDTH": "400", "LC_ALL": "C.UTF-8"}, check=True)
    assert shown.stderr == ""
    page = " ".join(shown.stdout.split())
    entries = [line.split() for line in run("--help").stdout.splitlines() if re.match(r"  \S", line)]
    keys = [line.split() for line in run("keys").stdout.splitlines()[2:]]
    assert ["--prune", *"delete what is no longer in Git".split()] in entries and len(keys) > 30
    for words in entries + [[*key[:-1], f"({key[-1]})"] for key in keys]:
        assert " ".join(words) in page


@pytest.mark.parametrize("file, pattern", [("debian/changelog", r"argotop \((.*?)\)"),
                                           ("data/kubernetes/kustomization.yaml", r"newTag: ([\d.]+)")])
def test_versions_agree(file, pattern, run):
    version = re.search(pattern, (TESTS.parent / file).read_text())[1]
    assert run("--version").stdout == f"argotop {version}\n"
