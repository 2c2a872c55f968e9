"""Serves a pod's log from the file that its program writes to."""
import contextlib
import re
import select
from datetime import datetime

from support import pod_log

from .layout import LOGS

TIME = re.compile(rb'time(?:=|":)"([^"]+)"')
LONG_AGO = 1e9
# Pods of a StatefulSet have the same name, and so the same file: where in it each run began.
starts = {}


def rotate(pod):
    """Note that the pod's program is about to start again."""
    path = LOGS / f"{pod}.log"
    starts.setdefault(pod, []).append(path.stat().st_size if path.exists() else 0)


def reader(file, end):
    """A function that gives the whole lines that are new. One without a time has that of the one before."""
    at, rest = LONG_AGO, b""

    def read():
        nonlocal at, rest
        *lines, rest = (rest + file.read(-1 if end is None else end - file.tell())).split(b"\n")
        timed = []
        for line in lines:
            with contextlib.suppress(TypeError, ValueError):
                at = datetime.fromisoformat(TIME.search(line)[1].decode()).timestamp()
            timed.append((at, line + b"\n"))
        return timed
    return read


def serve(handler, pod, query):
    # A test may write the log of a pod that runs no program.
    if (LOGS / f"{pod}.log").exists():
        starts.setdefault(pod, [0])
    runs, previous = list(starts.get(pod, [])), query.get("previous") == "true"
    if previous and len(runs) < 2:
        handler.send_error(400, "previous terminated container not found")
        return
    handler.send_response(200)
    handler.send_header("Connection", "close")
    handler.end_headers()
    if not runs:
        return

    def is_over():
        return previous or starts[pod] != runs or select.select([handler.connection], [], [], 0.1)[0]

    with contextlib.suppress(OSError), open(LOGS / f"{pod}.log", "rb") as file:
        file.seek(runs[-2] if previous else runs[-1])
        for chunk in pod_log.chunks(reader(file, runs[-1] if previous else None), query, is_over):
            handler.wfile.write(chunk)
