"""Writes the first inputs of a fuzz target. Usage: seeds.py TARGET FOLDER"""
import gzip
import json
import sqlite3
import sys
import tempfile
import zlib
from pathlib import Path

sys.path[0] = str(Path(__file__).resolve().parent.parent)
from support import manifests  # noqa: E402


def samples(pattern):
    return [path.read_text() for path in sorted(manifests.SAMPLES.glob(pattern))]


def objects():
    items = [*manifests.argocd("argocd", "3.4.3", "legacy", "gzip"), *manifests.controller("3.4.3", 2, True),
             *manifests.autoscalers(), *map(json.loads, samples("application.json"))]
    items += [{**item["spec"]["template"], "metadata": item["metadata"]}
              for item in items if "template" in item.get("spec", {})]
    return [json.dumps(seed) for item in items for seed in (item, {"metadata": {}, "items": [item, item]})]


def metrics():
    """One line of each metric."""
    lines = "".join(samples("*-metrics-*.txt")).splitlines(keepends=True)
    return list({line.replace("{", " ").split()[0]: line for line in lines if line.strip()}.values())


def cache_value():
    manifest = json.dumps({"kind": "Deployment", "spec": {"replicas": 2, "scaleTargetRef": {"name": "web"}}})
    values = [{"cacheEntryHash": "AAAAAAAAAAA=", "manifestResponse": {"manifests": [manifest]},
               "mostRecentError": "no", "firstFailureTimestamp": 1, "numberOfConsecutiveFailures": 3},
              [{"kind": "Deployment", "name": "web", "targetState": manifest}],
              {"connectionState": {"status": "Failed", "message": "no"}}]
    return [pack(json.dumps(value).encode()) for value in values for pack in (bytes, gzip.compress)]


def tunnel():
    chunked = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n"
    frames = [b"\x82%c%s" % (len(message), message)
              for message in (b"\x00\x92\x1f", b"\x01\x92\x1f", b"\x00" + chunked, b"\x01refused")]
    return [chunked, b"".join(frames), b"\x89\x00\x88\x00",
            'HTTP/1.1 403 Forbidden\r\nContent-Length: 16\r\nRetry-After: 1\r\n\r\n{"message":"no"}',
            "HTTP/1.1 502 Bad Gateway\r\nDate: Sat, 02 Jan 2027 09:00:00 GMT\r\n\r\n<html><title>no</title>",
            "HTTP/1.1 101 Switching Protocols\r\nSec-WebSocket-Accept: AAAA\r\n\r\n"]


def recording_file():
    tables = {"chunks": "id INTEGER PRIMARY KEY, at REAL, closes INT, packed BLOB",
              "segments": "first INTEGER PRIMARY KEY, last INT, began REAL, ended REAL, joined INT",
              "subject": "id INTEGER PRIMARY KEY, context TEXT, namespace TEXT"}
    with tempfile.NamedTemporaryFile() as file:
        database = sqlite3.connect(file.name, isolation_level=None)
        database.executescript("PRAGMA page_size=512; PRAGMA application_id=0x41544F50;"
                               "PRAGMA user_version=1")
        for name, columns in tables.items():
            database.execute(f"CREATE TABLE {name}({columns})")
        for moment in (1, 2):
            database.execute("INSERT INTO chunks VALUES (?, ?, 1, ?)",
                             (moment, moment, zlib.compress(b"\x04\x04\0\0")))
        database.execute("INSERT INTO segments VALUES (1, 2, 1, 2, 0)")
        database.close()
        return file.read()


def recording():
    """Frames that give all fields of one record, or of its lists' first items, the same odd value."""
    def number(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)

    def fields(wire, value, count):
        return b"".join(number(field << 2 | wire) + value for field in range(1, count)) + b"\0"

    def frame(kind, steps):
        return b"\0" + number(kind) + b"\0" + steps + b"\0\0"

    patch, new, kinds = b"\x03", b"\x04", range(1, 39)
    items = [b"\0", fields(0, b"\x02", 12), fields(0, number(2 ** 32 - 2), 12), fields(1, b"\x02x", 12)]
    changes = [*items, *(number(field << 2 | 1) + b"\0\0" for field in range(2, 24)),
               *(fields(3, new + item + b"\0", 16) for item in items)]
    return [recording_file(), b"\x11\0\0\0",
            *(frame(kind, patch + change) for kind in kinds for change in changes),
            *(frame(kind, new + b"\x07argocd\x02x" + item) for kind in kinds for item in items)]


SEEDS = {
    "recording": recording,
    "objects": objects, "metrics": metrics, "cache_value": cache_value, "tunnel": tunnel,
    "autoscaler_status": lambda: samples("ca-status-*.txt"),
    "cache_key": lambda: [*"".join(samples("redis-keys-*.txt")).splitlines()[::10],
                          "# Server\r\nredis_version:7.0.15\r\nused_memory:1024\r\n"],
    "cron": lambda: ["* * * * *", "*/15 9-17 1,15 jan-jun MON-FRI", "0 22 ? * 0", "5/10 0 29 2 *"],
    "filter": lambda: ["check !out /^c.*t$/", "app:check depth:>5 size:<1Mi busy:=50", "label:team=web",
                       "reconciled:>5m"],
    "keyboard": lambda: ["q\x1b[A\x1bOP\x1b[5~", "\x1b[<0;10;5M\x1b[<64;1;1M\x1b[M !!",
                         "\x1b[200~s日\x1b[201~"],
    "log_line": lambda: [*"".join(samples("controller-log-*.txt")).splitlines(),
                         r'level=info msg="a \"b\" \x1b \u00e9" dest-name= time_ms=12'],
    "secrets": lambda: ["https://me:p/w@host/a?token=x `helm --set a=b` failed password: |\n  a\nb: c",
                        'Kind=Secret "{\\"data\\":{\\"a\\":\\"b\\"}}" data:map[a:b] ...|a|... <pw>a</pw>',
                        '{"kind":"Secret","metadata":{"annotations":{"a":"b"}}}',
                        '{"helm":{"values":"a: b"}}'],
    "quantities": lambda: ["1.5Gi", "-250m", "12e-3", "1h30m0.5s", "2027-01-02T09:00:00Z",
                           "2027-01-02 09:00:00.123 +0000 UTC"],
}

if __name__ == "__main__":
    target, folder = sys.argv[1:]
    for number, seed in enumerate(SEEDS[target]()):
        Path(folder, f"seed-{number}").write_bytes(seed if isinstance(seed, bytes) else seed.encode())
