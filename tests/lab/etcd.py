"""Installs etcd 3.5, which conda-forge lacks, from Debian 13 and without touching the machine's packages.

Only from 3.5.13 on can the API server answer a consistent list from its cache, as it does in real clusters.
"""
import subprocess
import tempfile
from pathlib import Path

SUITE, PACKAGE = "trixie", "etcd-server"
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
PUBLIC_MIRROR = "http://deb.debian.org/debian"


def mirror():
    """The machine's own, if it runs Debian."""
    listing = subprocess.check_output(["apt-get", "indextargets", "--format", "$(LABEL)|$(REPO_URI)"],
                                      text=True)
    mirrors = dict(line.split("|", 1) for line in listing.splitlines())
    return mirrors.get("Debian", PUBLIC_MIRROR)


def install(program):
    with tempfile.TemporaryDirectory(dir=program.parent) as name:
        root = Path(name)
        for folder in ("lists/partial", "no-parts"):
            (root / folder).mkdir(parents=True)
        (root / "debian.list").write_text(f"deb [signed-by={KEYRING}] {mirror()} {SUITE} main\n")
        settings = {"Dir::Etc::SourceList": root / "debian.list", "Dir::Etc::SourceParts": root / "no-parts",
                    "Dir::State::Lists": root / "lists", "Dir::Cache": root, "APT::Sandbox::User": "root"}
        apt = ["apt-get", "-qq", *(f"-o{setting}={value}" for setting, value in settings.items())]
        for verb in (["update"], ["download", f"{PACKAGE}/{SUITE}"]):
            subprocess.run([*apt, *verb], cwd=root, check=True)
        subprocess.run(["dpkg-deb", "--extract", next(root.glob("*.deb")), root / "files"], check=True)
        (root / "files/usr/bin/etcd").rename(program)
