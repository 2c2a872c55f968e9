"""A program on a pseudo-terminal. Its bytes are timed as they come, and only later read as a screen."""
import collections
import contextlib
import os
import re
import select
import signal
import subprocess
import termios
import time
from pathlib import Path

from support import xterm

COLUMNS, LINES = 160, 48
POLL_SECONDS, FRAME_GAP_SECONDS = 0.0001, 0.002
QUIET_SECONDS, QUIET_SHARE, LONGEST_WAIT = 1, 0.15, 10
PATIENCE_SECONDS = 120
NO_KEY = "\x1b[99~"


@contextlib.contextmanager
def promptly():
    """A busy machine must delay the program, and not the stopwatch."""
    with contextlib.suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
    try:
        yield
    finally:
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))


class Screen:
    def __init__(self, argv, env):
        self._master, self._slave = os.openpty()
        termios.tcsetwinsize(self._master, (LINES, COLUMNS))
        self._screen = xterm.Screen(COLUMNS, LINES)
        self._stream = xterm.Stream(self._screen)
        self._unread = collections.deque()
        self._shown_at = self.written = 0
        self.started = time.monotonic()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *argv], env={**env, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8"},
            stdin=self._slave, stdout=self._slave, stderr=self._slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._master)
        os.close(self._slave)

    def cpu(self):
        """Seconds used by all its threads, from the clock that clock_getcpuclockid(3) names."""
        return time.clock_gettime(~self.process.pid << 3 | 2)

    def peak_memory(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024

    def _receive(self, timeout):
        """When output came, or None."""
        if not select.select([self._master], [], [], timeout)[0]:
            return None
        now, data = time.monotonic(), os.read(self._master, 1 << 16)
        self._unread.append((now, data))
        self.written += len(data)
        return now

    def record(self, seconds):
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._receive(left)
        assert self.process.poll() is None, f"{self.process.args} has ended:\n{self.text()}"

    def settle(self):
        """Record until it is nearly idle, or for LONGEST_WAIT."""
        for _ in range(LONGEST_WAIT // QUIET_SECONDS):
            before = self.cpu()
            self.record(QUIET_SECONDS)
            if self.cpu() - before < QUIET_SHARE * QUIET_SECONDS:
                return

    def _replay(self, pattern):
        while not (found := re.search(pattern, "\n".join(self._screen.display))) and self._unread:
            self._shown_at, data = self._unread.popleft()
            self._stream.feed(data)
        return found

    def text(self):
        self._stream.feed(b"".join(data for _, data in self._unread))
        self._unread.clear()
        return "\n".join(filter(lambda line: line.strip("│ "), self._screen.display))

    def forget(self):
        """Drop what was recorded, which is quicker than reading it. A redraw of everything follows."""
        self._unread.clear()
        self.process.send_signal(signal.SIGWINCH)

    def seconds_until(self, pattern):
        """From the start until the screen first matched."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self._replay(pattern):
            assert time.monotonic() < deadline, f"no {pattern!r} on this screen:\n{self.text()}"
            self.settle()
        return self._shown_at - self.started

    def wait_for_output(self, text):
        """Returns at once when the raw bytes hold it."""
        while text not in b"".join(data for _, data in self._unread):
            assert self._receive(PATIENCE_SECONDS), f"no {text!r} on this screen:\n{self.text()}"
        return self._unread[-1][0] - self.started

    def _key_waits(self):
        return bool(select.select([self._slave], [], [], 0)[0])

    def _hand_over(self, text):
        """Writes it, and gives the times of the output until the program has read it."""
        deadline, times = time.monotonic() + PATIENCE_SECONDS, []
        os.write(self._master, text.encode())
        while self._key_waits():
            times.append(self._receive(POLL_SECONDS))
            assert time.monotonic() < deadline, f"{text!r} is not read:\n{self.text()}"
        return list(filter(None, times))

    def press(self, key):
        """Seconds until the last byte of the first frame that was painted after the key was read.

        The program paints before it reads again. So it has answered by the time that it takes a key without a
        meaning, also if the screen stayed as it was, or if frames followed one another with no gap.
        """
        with promptly():
            pressed = time.monotonic()
            self._hand_over(key)
            times = self._hand_over(NO_KEY)
            answered = time.monotonic()
            self.record(FRAME_GAP_SECONDS)
        ends = (at for at, later in zip(times, [*times[1:], answered]) if later - at > FRAME_GAP_SECONDS)
        return next(ends, answered) - pressed
