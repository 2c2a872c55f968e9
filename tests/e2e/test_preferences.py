"""The config file and themes."""
from pathlib import Path

import pytest

from support.answers import answer, by

THEMES = sorted(path.stem for path in (Path(__file__).parent.parent.parent / "themes").glob("*.yaml"))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("ARGOTOP_DEMO_CLOCK", "pinned")
    (tmp_path / "argotop/themes").mkdir(parents=True)
    return tmp_path / "argotop"


@pytest.mark.parametrize("text, message", [
    ("theme: dark\nintervall: 5s\n", 'line 2: unknown key "intervall"'),
    ("interval: soon\n", "line 1: interval takes a time"),
    ("\nread-only-contexts: prod, stage\n", "line 2: read-only-contexts takes a list"),
    ("keys:\n\trefresh: x\n", "line 2: found character that cannot start any token (a tab"),
    ("theme:\u00a0dark\ninterval: 5s\n",
     "line 2: mapping values are not allowed in this context (line 1 has a no-break space)"),
    ("keys:\n  refrsh: x\n", 'line 2: there is no action "refrsh"'),
    ("keys:\n  refresh: Hyper-X\n", 'line 2: "Hyper-X" cannot be bound'),
    ("keys:\n  refresh: u\n  sync: u\n", "line 3: sync has a key that refresh has too"),
    ("read-only-contexts: [a]\nread-only-contexts: [b]\n",
     'line 2: the key "read-only-contexts" is there twice'),
    ("contexts: prod, stage\n", "line 1: contexts takes a list"),
    ("cluster-contexts: [prod]\n", "line 1: cluster-contexts takes lines such as"),
    ("cluster-contexts:\n  a: b\n  prod:\n", "line 3: cluster-contexts takes lines such as"),
    ("version: 2\n", "line 1: this argotop reads only version 1"),
])
def test_a_mistake_in_the_config_gets_its_line_and_cause(run, folder, text, message):
    (folder / "config.yaml").write_text(text)
    result = run("keys")
    assert result.returncode == 2 and f"config.yaml: {message}" in result.stderr


def test_a_no_break_space_in_a_value_is_named(run, folder):
    (folder / "config.yaml").write_text("keys:\n  sync: F5\u00a0\n")
    assert "(it has a no-break space)" in run("keys").stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_own_keys_take_over_from_the_defaults(run, folder, encoding):
    text = "keys:\r\n  refresh: [F5, s]\r\n  tree: y\r\n  quit: []"
    (folder / "config.yaml").write_bytes(text.encode(encoding))
    keys = by("name", answer(run("keys", "-o", "json"))["keys"])
    assert [keys[name]["keys"] for name in ("refresh", "sync", "tree", "quit", "diff")] == \
        ["F5 s", "", "y", "", "d"]


@pytest.mark.parametrize("text, message", [
    ("good: green\nbad: #ff0000\n", "line 2: bad has no value; a colour that starts with # needs quotes"),
    ("selected: white on #333333\n", 'line 1: no colour follows "on"'),
    ("good: grene\n", 'line 1: "grene" is no colour'),
    ("\nerror: red\n", 'line 2: unknown key "error"'),
])
def test_a_mistake_in_a_theme_gets_its_line_and_cause(argotop, terminal, folder, text, message):
    (folder / "themes/mine.yaml").write_text(text)
    screen = terminal([argotop, "--demo", "--theme=mine"], size=(300, 24))
    assert screen.wait() == 2
    screen.wait_for(f"mine.yaml: {message}")


def test_themes_switch_live(argotop, terminal, folder):
    (folder / "themes/mine.yaml").write_text("bad: blue\n")
    (folder / "config.yaml").write_text("theme: mine\n")
    screen = terminal([argotop, "--demo"])
    screen.wait_for("Pod search/")
    # The cursor must leave the first row for good, and rows come and go while the demo warms up.
    screen.wait_until_idle()
    screen.send("Down")
    screen.wait_for(lambda _: (screen.cell_at("Degraded").fg, screen.cell_at("Degraded").bg) == (4, None))
    looks = set()
    for theme in THEMES:
        screen.send(":", f"theme {theme}", "Enter")
        screen.wait_for(lambda _: tuple(screen.cell_at("Degraded")) not in looks
                        and screen.cell_at("Degraded").bold)
        screen.settle()
        looks.add(tuple(screen.cell_at("Degraded")))
    screen.send(":", "theme none", "Enter")
    screen.wait_for('there is no theme "none"')
