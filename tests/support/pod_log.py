"""How a kubelet chooses the bytes of a container's log that a request asks for."""
import functools
import time
from datetime import datetime, timezone


@functools.lru_cache(maxsize=16)
def stamp(at):
    return datetime.fromtimestamp(at, timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%f000Z ").encode()


def chunks(read, query, is_over):
    """read() gives the (time, bytes) lines that it has not given yet. is_over() waits a moment for more."""
    lines, room = read(), int(query.get("limitBytes", 2 ** 62))
    if "tailLines" in query:
        lines = lines[max(0, len(lines) - int(query["tailLines"])):]
    since = time.time() - float(query.get("sinceSeconds", "inf"))
    if "sinceTime" in query:
        since = datetime.fromisoformat(query["sinceTime"].replace("Z", "+00:00")).timestamp()
    stamped = query.get("timestamps") in ("true", "1")
    while True:
        chunk = b"".join(stamp(at) + line if stamped else line for at, line in lines if at >= since)[:room]
        room -= len(chunk)
        yield chunk
        if not room or query.get("follow") not in ("true", "1") or is_over():
            return
        lines = read()
