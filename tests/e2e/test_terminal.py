"""Any terminal: its type, its size, its colours, and leaving it as it was found."""
import os
import re
import select
import signal
import subprocess

import pytest

from support import processes, sanitizers, xterm
from support.dashboard import PANES, show
from support.waiting import PATIENCE_SECONDS, wait_until

PROMPT = "ready>"
BLACK, WHITE, BRIGHT_WHITE = 0, 7, 15
# Every pane, what its first row opens, and the pages that keys lead to.
TOUR = "1 Enter 2 Enter Enter 2 + a b 3 Enter 4 Enter d t 4 5 Enter Enter 6 Enter + 7 Enter e i L ? / x"
NO_LOCALE = {"TERM": "xterm", "LANG": None, "HOME": None}


@pytest.fixture
def demo(argotop, terminal):
    def start(*options, **settings):
        screen = terminal([argotop, "--demo", *options], **settings)
        screen.wait_for("386 apps")
        return screen

    return start


def assert_quits_cleanly(screen, key="q"):
    screen.send(key)
    assert (screen.wait(), screen.left_behind()) == (0, [])


def colours(screen):
    return {colour for row in screen.rows() for cell in row for colour in (cell.fg, cell.bg)} - {None}


@pytest.mark.parametrize("env", [
    NO_LOCALE, {**NO_LOCALE, "HOME": "/nonexistent"}, {"TERM": "no-such-terminal"},
    {"TERM": None}, {"LANG": "xx_XX.UTF-8"}, {"COLUMNS": 20, "LINES": 5}], ids=str)
def test_it_draws_in_a_bare_environment(demo, env):
    screen = demo(env=env, size=(100, 30))
    text = show(screen, "4")
    assert screen.line_with("╭ Apps").endswith("─╮") and len(screen.line_with("╭ Apps")) == 100, text
    assert "? help" in screen.lines()[29] and colours(screen)
    assert_quits_cleanly(screen)


def test_a_dumb_terminal_is_told_what_works(argotop, terminal):
    screen = terminal([argotop, "--demo"], env={"TERM": "dumb"})
    assert screen.wait() == 2
    assert "argotop overview" in screen.text() and b"\x1b" not in screen.output()


def test_a_size_of_zero_that_changes_later(demo):
    screen = demo(size=(0, 0))
    screen.resize(132, 43)
    wait_until(lambda: "? help" in screen.lines()[42] and len(screen.line_with("╭ Needs attention")) == 132)


def press(screen, key):
    """Each page is painted before the next key, unless the machine is very busy."""
    screen.send(key)
    screen.settle(quiet=0.03)


@pytest.mark.parametrize("size", [(1, 1), (2, 3), (9, 5), (30, 8), (200, 2), (3, 60), (60, 16)], ids=str)
def test_every_page_survives_a_tiny_size(argotop, terminal, size):
    screen = terminal([argotop, "--demo"], size=size)
    wait_until(lambda: screen.screen.has_mode(xterm.SGR_MOUSE))
    screen.resize(120, 40)
    screen.wait_for("386 apps")
    # A question comes when the refresh before it has ended, so it is waited for while it can be read.
    # The demo never syncs this app by itself.
    screen.send("4", "/", "checkout-prod-eu-1", "Enter", "s")
    screen.wait_for("╭ Confirm")
    screen.resize(*size)
    screen.settle(quiet=0.03)
    for key in ["n", *TOUR.split(), "Enter", "G", "PgUp"]:
        press(screen, key)
    screen.click(0, 0)
    screen.resize(120, 40)
    show(screen, "2")
    assert_quits_cleanly(screen)


def test_every_pane_fills_a_huge_size(demo):
    screen = demo(size=(500, 130))
    for key in PANES:
        lines = show(screen, key).split("\n")
        assert max(map(len, lines)) == 500
        wait_until(lambda: "? help" in screen.lines()[129])
    assert_quits_cleanly(screen)


def test_a_size_past_the_limit(argotop):
    """Too large for the emulator, so only the bytes are read."""
    master, slave = os.openpty()
    subprocess.run(["stty", "rows", "65535", "cols", "65535"], stdin=slave, check=True)
    with subprocess.Popen([argotop, "--demo"], stdin=slave, stdout=slave, start_new_session=True,
                          env={**os.environ, "TERM": "xterm", "LANG": "C.UTF-8"}) as process:
        os.close(slave)
        with open(master, "r+b", buffering=0) as line:
            for key, title in ((b"", b"Needs attention"), (b"3", b"How work flows"), (b"6", b"VPAs")):
                line.write(key)
                seen = b""
                while title not in seen:
                    seen = seen[-100:] + line.read(1 << 16)
    assert process.returncode == 128 + signal.SIGHUP


def test_wide_characters_keep_the_columns_in_line(argotop, terminal, argocd):
    projects = {"app-wide": "日本語のプロジェクト" * 6, "app-emoji": "🚀🚀", "app-accent": "cafe\u0301"}
    for name, project in projects.items():
        argocd.add_app(name, patch={"spec": {"project": project}})
    screen = terminal([argotop], size=(171, 30))
    screen.send("4")
    for width in (171, 150, 151):
        def in_line():
            rows = [[cell.data for cell in screen.rows()[screen.find(name)[1]]]
                    for name in (*projects, "app-0000")]
            assert len({row.index("S") for row in rows}) == 1
            return {row[width - 1] for row in rows} == {"│"}

        screen.resize(width, 30)
        wait_until(in_line, explain=screen.text)
        assert "日本語" in screen.text()


def test_no_color(demo):
    screen = demo(env={"NO_COLOR": "1"})
    for key in PANES:
        show(screen, key)
        assert not colours(screen)


def test_the_default_theme_leaves_a_light_background_alone(demo):
    cells = [cell for row in demo().rows() for cell in row if cell.bg is None and cell.data.strip()]
    assert cells and not {cell.fg for cell in cells} & {BLACK, WHITE, BRIGHT_WHITE}


@pytest.mark.parametrize("options, env", [(["--ascii"], {}), ([], {"LC_ALL": "C"})])
def test_ascii(demo, options, env):
    screen = demo(*options, env=env)
    for key in [*TOUR.split(), "Enter"]:
        press(screen, key)
    screen.send("3")
    screen.wait_for(PANES["3"])
    assert screen.output().isascii()


@pytest.mark.parametrize("sequence", ["\x1bOP", "\x1b[11~", "\x1b[[A"], ids=["xterm", "rxvt", "linux"])
def test_f1_on_each_terminal(demo, sequence):
    screen = demo()
    screen.write(sequence)
    screen.wait_for("╭ Keys")


def test_pasted_text_and_unknown_sequences_are_no_commands(demo):
    screen = demo()
    screen.paste("q" * 5000)
    screen.write(b"\x1b[1;2q\x1bOq\x1b[?62;4q\xff\xc3")
    show(screen, "3")


@pytest.fixture
def shell(argotop, terminal):
    """An interactive shell, in which the dashboard has just been suspended."""
    screen = terminal(["bash", "--norc", "--noediting", "-b"], env={"PS1": PROMPT})
    screen.wait_for(PROMPT)
    screen.send(f"{argotop} --demo", "Enter")
    screen.wait_for("386 apps")
    screen.job, = processes.children(screen.process.pid)
    screen.send("Ctrl-Z")
    screen.wait_for("Stopped")
    yield screen
    if screen.job in processes.children(screen.process.pid):
        os.kill(screen.job, signal.SIGKILL)
    screen.signal(signal.SIGHUP)


def test_suspend_and_resume(shell):
    assert shell.left_behind() == []
    shell.resize(100, 30)
    shell.send("fg", "Enter")
    wait_until(lambda: "? help" in shell.lines()[29] and len(shell.line_with("╭ Needs attention")) == 100)
    show(shell, "4")
    os.kill(shell.job, signal.SIGTSTP)
    wait_until(lambda: processes.is_stopped(shell.job) and not shell.left_behind())
    shell.send("fg; echo status $?", "Enter")
    wait_until(lambda: shell.screen.has_mode(xterm.ALTERNATE_SCREEN))
    shell.send("q")
    shell.wait_for("status 0")
    assert shell.left_behind() == []


def test_in_the_background_it_leaves_the_terminal_to_the_shell(shell):
    shell.send("bg; sleep 0.5; jobs", "Enter")
    shell.wait_for("Running")
    assert shell.left_behind() == []
    shell.send("fg", "Enter")
    shell.wait_for("Needs attention")
    show(shell, "4")


def test_a_suspended_dashboard_can_be_killed(shell):
    shell.send("kill %1", "Enter")
    wait_until(lambda: shell.job not in processes.children(shell.process.pid))
    # The shell may put its notice off until the next prompt.
    shell.send("Enter")
    shell.wait_for("Exit 143")
    assert shell.left_behind() == []


@pytest.mark.parametrize("key", ["q", "Ctrl-C", ":quit\r"])
def test_the_terminal_is_restored_on_quitting(demo, key):
    assert_quits_cleanly(demo(), key)


@pytest.mark.parametrize("name", "INT TERM HUP QUIT ABRT SEGV BUS FPE ILL USR1 ALRM XCPU PROF".split())
def test_the_terminal_is_restored_on_a_signal(argotop, terminal, tmp_path, name):
    number, crash = signal.Signals[f"SIG{name}"], name in ("ABRT", "SEGV", "BUS", "FPE")
    # A sanitizer takes these for crashes, and ends with a report and a status of its own.
    screen = terminal(["prlimit", "--core=0", argotop, "--demo"],
                      env=sanitizers.environment(tmp_path) if crash else {})
    screen.wait_for("386 apps")
    screen.signal(number)
    assert screen.wait() in (128 + number, -number, *[1] * crash)
    assert screen.left_behind() == []


def test_a_bad_setting_is_reported_before_the_terminal_is_touched(argotop, terminal):
    screen = terminal([argotop, "--demo", "--theme", "no-such-theme"])
    assert (screen.wait(), screen.left_behind()) == (2, [])
    assert "no-such-theme" in screen.text()


@pytest.mark.parametrize("via", [[], ["setsid", "--fork", "--wait"]], ids=["with SIGHUP", "without"])
def test_it_exits_when_the_terminal_goes_away(argotop, terminal, via):
    screen = terminal([*via, argotop, "--demo"])
    screen.wait_for("386 apps")
    pid = processes.children(screen.process.pid)[0] if via else screen.process.pid
    with open(os.pidfd_open(pid)) as ended:
        screen.hang_up()
        assert select.select([ended], [], [], PATIENCE_SECONDS)[0]


def test_without_a_terminal_the_overview_is_printed_once(run, argocd):
    result = run(env={"TERM": "xterm-256color"})
    assert result.returncode == 0 and "\x1b" not in result.stdout
    assert result.stdout.count("Needs attention") == 1 and re.search("app-0003 .* OutOfSync", result.stdout)


@pytest.mark.parametrize("redirection", ["| cat", "</dev/null"])
def test_half_a_terminal_is_none(argotop, terminal, redirection):
    screen = terminal(["sh", "-c", f'"$0" --demo {redirection}', argotop], size=(200, 100))
    assert (screen.wait(), screen.left_behind()) == (0, [])
    assert "Needs attention" in screen.text()
