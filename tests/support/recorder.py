"""Running `argotop record` beside a test, and reading what it has written."""
import json
import re
import signal
import subprocess

from .kubernetes import timestamp
from .waiting import wait_until


class Recording:
    def __init__(self, argotop, path):
        self.argotop, self.path = argotop, path

    def run(self, *args):
        return subprocess.run([self.argotop, "--replay", self.path, *args], capture_output=True, text=True)

    def replay(self, *args):
        """The JSON of a command; {} while the file has no moment yet."""
        return json.loads(self.run(*args, "-o", "json").stdout or "{}")

    def end(self):
        return "".join(re.findall(r"as of (\S+)", self.run("shards").stderr))

    def entries(self, *args):
        return self.replay("timeline", *args).get("timeline", [])

    def wait_for(self, words, times=1):
        """Until so many entries of the timeline have these words. Returns the last."""
        def found():
            entries = [entry for entry in self.entries() if words in entry["text"]]
            return entries[-1] if len(entries) >= times else None

        return wait_until(found, interval=0.3, explain=lambda: f"no {words!r} in {self.entries()}")

    def wait_until_watching(self):
        """Until its writer has read everything, so that the next change is seen as one."""
        def has_read_all():
            sources = self.replay("timeline").get("sources")
            return sources and all(source["state"] != "loading" for source in sources)

        wait_until(has_read_all, interval=0.3)
        self.wait_for_a_later_moment()

    def wait_for_a_later_moment(self):
        """Returns its time."""
        now = timestamp(-1)
        return wait_until(lambda: (end := self.end()) > now and end, interval=0.3)


class Recorder(Recording):
    def __init__(self, argotop, path, *options, via=()):
        super().__init__(argotop, path)
        self.process = subprocess.Popen([*via, argotop, "record", path, "--interval=0.5", *options],
                                        stderr=subprocess.PIPE, text=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.returncode is None:
            self.stop()

    def stop(self, how=signal.SIGTERM):
        """Returns its exit status, and what it has said."""
        self.process.send_signal(how)
        said = self.process.communicate()[1]
        return self.process.returncode, said
