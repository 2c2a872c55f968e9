"""Run a command in a real pseudo-terminal, type at it and read its screen."""
import contextlib
import os
import re
import select
import signal
import subprocess
import termios
import threading
import time
from fcntl import ioctl
from struct import pack

from . import processes, xterm
from .waiting import PATIENCE_SECONDS, wait_until

CURSOR_KEYS = {"Up": "A", "Down": "B", "Right": "C", "Left": "D", "Home": "H", "End": "F"}
KEYS = {"Enter": "\r", "Esc": "\x1b", "Tab": "\t", "Shift-Tab": "\x1b[Z", "Space": " ", "Backspace": "\x7f",
        "Delete": "\x1b[3~", "PgUp": "\x1b[5~", "PgDn": "\x1b[6~", "F1": "\x1bOP"}
KEYS.update({f"Ctrl-{chr(64 + code)}": chr(code) for code in range(1, 32)})
MOUSE_BUTTONS = {"left": 0, "middle": 1, "right": 2, "wheel-up": 64, "wheel-down": 65}
# A key that follows Esc sooner would be read as the rest of an escape sequence.
ESCAPE_SECONDS = 0.2
# Output with shorter pauses is one frame, and reaches the screen at once.
FRAME_GAP_SECONDS = 0.005
FRAME_BYTES = 1 << 17
# On a busy machine a program may wait this long for the CPU in the middle of a frame.
PREEMPTED_SECONDS = 0.25
# The dashboard puts off the analysis of a change by less than this.
ANALYSIS_DELAY_SECONDS = 0.8


class Terminal:
    """An xterm with one command in it. In env, None removes a variable.

    The command leads its session, where the kernel discards Ctrl-Z: to test suspending, run an
    interactive shell and type the command.
    """

    def __init__(self, argv, size=(120, 40), env=None, cwd=None):
        self._master, self._slave = os.openpty()
        self._lock = threading.RLock()
        self._output = bytearray()
        self._last_activity = time.monotonic()
        self.screen = xterm.Screen(80, 24)
        self._stream = xterm.Stream(self.screen)
        self.resize(*size)
        self.initial_termios = self.termios()
        env = {**os.environ, "TERM": "xterm-256color", "LANG": "C.UTF-8",
               **dict.fromkeys(("LC_ALL", "LC_CTYPE", "COLUMNS", "LINES", "NO_COLOR", "COLORTERM", "TMUX")),
               **(env or {})}
        self.process = subprocess.Popen(
            ["/usr/bin/setsid", "--ctty", "/usr/bin/env", "--default-signal", *map(str, argv)], cwd=cwd,
            env={name: str(value) for name, value in env.items() if value is not None},
            stdin=self._slave, stdout=self._slave, stderr=self._slave)
        self._connected = True
        self._reader = threading.Thread(target=self._keep_reading, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _keep_reading(self):
        while self._connected:
            if select.select([self._master], [], [], 0.05)[0]:
                self._read_frame()

    def _has_output(self):
        return bool(select.select([self._master], [], [], FRAME_GAP_SECONDS)[0])

    def _frame_goes_on(self, deadline):
        while not self._has_output():
            if time.monotonic() > deadline or not processes.any_is_running(self.process.pid):
                return bool(select.select([self._master], [], [], 0)[0])
        return True

    def _read_frame(self):
        with self._lock:
            frame, deadline = b"", time.monotonic() + PREEMPTED_SECONDS
            while len(frame) < FRAME_BYTES and self._frame_goes_on(deadline):
                frame += os.read(self._master, FRAME_BYTES)
            self._output += frame
            self._stream.feed(frame)
            self._last_activity = time.monotonic()
            return frame

    def write(self, data):
        """Send text or bytes as they are."""
        self._last_activity = time.monotonic()
        os.write(self._master, data if isinstance(data, bytes) else data.encode())

    def send(self, *keys):
        """Press named keys (Enter, Esc, Up, PgDn, Ctrl-R, ...); any other word is typed as it stands."""
        for key in keys:
            if key in CURSOR_KEYS:
                prefix = "\x1bO" if self.screen.has_mode(xterm.APPLICATION_CURSOR_KEYS) else "\x1b["
                self.write(prefix + CURSOR_KEYS[key])
            else:
                self.write(KEYS.get(key, key))
            if key == "Esc":
                time.sleep(ESCAPE_SECONDS)

    def paste(self, text):
        self.write(f"\x1b[200~{text}\x1b[201~" if self.screen.has_mode(xterm.BRACKETED_PASTE) else text)

    def click(self, x, y, button="left"):
        """Press and release a mouse button over a cell, counted from 0."""
        assert self.screen.has_mode(xterm.SGR_MOUSE), "the program has not asked for the mouse"
        event = f"\x1b[<{MOUSE_BUTTONS[button]};{x + 1};{y + 1}"
        self.write(f"{event}M" if button.startswith("wheel") else f"{event}M{event}m")

    def resize(self, columns, lines):
        """With 0 by 0 the program is told no size, and the screen keeps the one it has."""
        with self._lock:
            self.screen.resize(lines, columns)
            ioctl(self._master, termios.TIOCSWINSZ, pack("HHHH", lines, columns, 0, 0))
            self._last_activity = time.monotonic()

    def rows(self):
        """The screen as rows of xterm.Cell, with colours and attributes."""
        with self._lock:
            return self.screen.rows()

    def lines(self):
        return ["".join(cell.data for cell in row).rstrip() for row in self.rows()]

    def text(self):
        return "\n".join(self.lines())

    def find(self, text):
        """The column and line at which text first starts."""
        for y, row in enumerate(self.rows()):
            columns = [x for x, cell in enumerate(row) for _ in cell.data]
            if (offset := "".join(cell.data for cell in row).find(text)) >= 0:
                return columns[offset], y
        raise AssertionError(f"no {text!r} {self._describe()}")

    def line_with(self, text):
        with self._lock:
            return self.lines()[self.find(text)[1]]

    def cell_at(self, text):
        """The first cell of text, to check how it looks."""
        with self._lock:
            x, y = self.find(text)
            return self.screen.buffer[y][x]

    def output(self):
        """Every byte that the program has written."""
        with self._lock:
            return bytes(self._output)

    def clipboard(self):
        """What was last copied, or None."""
        return ([None] + xterm.copied_texts(self.output()))[-1]

    def _describe(self):
        status = self.process.poll()
        state = "still running" if status is None else f"exited with {status}"
        return f"on this screen ({state}):\n{self.text()}"

    def wait_for(self, wanted, timeout=PATIENCE_SECONDS):
        """Wait for a text, a compiled pattern or a predicate of the screen's text, and return that screen.

        A failed assertion inside a predicate means "not yet".
        """
        pattern = re.escape(wanted) if isinstance(wanted, str) else wanted
        matches = wanted if callable(wanted) else re.compile(pattern).search
        deadline = time.monotonic() + timeout
        while True:
            ended = self.process.poll() is not None
            if ended:
                self.wait()
            with contextlib.suppress(AssertionError), self._lock:
                if matches(text := self.text()):
                    return text
            assert not ended and time.monotonic() < deadline, f"no {wanted!r} {self._describe()}"
            time.sleep(0.02)

    def wait_gone(self, text, timeout=PATIENCE_SECONDS):
        wait_until(lambda: text not in self.text(), timeout, 0.02,
                   lambda: f"{text!r} stays {self._describe()}")

    def settle(self, quiet=0.2, limit=2):
        """Give the program time to finish drawing. Prefer wait_for, which needs no luck."""
        deadline = time.monotonic() + limit
        while time.monotonic() < min(deadline, self._last_activity + quiet):
            time.sleep(0.02)

    def wait_until_idle(self):
        """Wait until the dashboard has no work left, such as a demo's warm-up, however busy the machine."""
        def rests():
            # With output that is still unread, it may only be waiting to write more.
            with self._lock:
                return processes.is_asleep(self.process.pid) and not self._has_output()

        wait_until(rests, interval=0.02)
        time.sleep(ANALYSIS_DELAY_SECONDS)
        wait_until(rests, interval=0.02)

    def signal(self, number):
        self.process.send_signal(number)

    def wait(self, timeout=PATIENCE_SECONDS):
        """Wait for the program to end. Returns its exit status, or minus the signal that killed it."""
        wait_until(lambda: self.process.poll() is not None, timeout, 0.02,
                   lambda: f"no exit {self._describe()}")
        while self._connected and self._read_frame():
            pass
        return self.process.returncode

    def termios(self):
        return termios.tcgetattr(self._slave)

    def left_behind(self):
        """Names of what a shell would find changed: empty once the terminal is restored."""
        has_mode = self.screen.has_mode
        changes = {"termios": self.termios() != self.initial_termios,
                   "alternate screen": has_mode(xterm.ALTERNATE_SCREEN),
                   "application cursor keys": has_mode(xterm.APPLICATION_CURSOR_KEYS),
                   "bracketed paste": has_mode(xterm.BRACKETED_PASTE),
                   "mouse": any(map(has_mode, xterm.MOUSE_MODES)),
                   "hidden cursor": self.screen.cursor.hidden,
                   "colours": self.screen.cursor.attrs != xterm.Cell()}
        return [name for name, changed in changes.items() if changed]

    def hang_up(self):
        """Take the terminal away, as when a window is closed or a connection drops."""
        if self._connected:
            self._connected = False
            self._reader.join()
            os.close(self._master)
            os.close(self._slave)

    def close(self):
        """End the program, gently first so that a leak checker gets its turn."""
        self.process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(5)
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        self.hang_up()
