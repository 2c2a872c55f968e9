"""Figures against their targets, as a Markdown table."""
import math
import os
import re
import sys
import time
from pathlib import Path
from typing import NamedTuple

FORMATS = {"time": lambda seconds: f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms",
           "memory": lambda size: f"{size / 1e6:,.1f} MB", "share": "{:.2%}".format,
           "rate": "{:.0f} B/s".format, "count": "{:.0f}".format}


class Row(NamedTuple):
    what: str
    figure: str = ""
    peer: str = ""
    target: str = ""
    verdict: str = ""


def row(what, unit, value, limit=None):
    show = FORMATS[unit]
    if limit is None:
        return Row(what, show(value))
    return Row(what, show(value), "", f"≤ {show(limit)}", "met" if value <= limit else "**missed**")


def row_beside(what, unit, value, peer, peer_value, factor):
    """The target is factor times the peer's figure, which is None if it has not been measured."""
    ratio = f"{factor:g}x" if factor >= 1 else f"1/{1 / factor:g}"
    if peer_value is None:
        return row(what, unit, value)._replace(peer=f"{peer}: not measured", target=ratio)
    judged = row(what, unit, value, factor * peer_value)
    return judged._replace(peer=f"{peer}: {FORMATS[unit](peer_value)}", target=f"{judged.target} ({ratio})")


def percentile(values, rank):
    return sorted(values)[math.ceil(len(values) * rank / 100) - 1]


def progress(text):
    print(f"{time.strftime('%T')} {text}", file=sys.stderr, flush=True)


def hardware():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return (f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine}, "
            f"{memory / 2**30:.0f} GiB, Linux {os.uname().release}")


def print_table(rows, apps):
    print(f"{hardware()}. Servers and clients share these cores. Size: {apps:,} apps.\n")
    for cells in (Row("Measure", "argotop", "Peer", "Target", "Result"), ["---"] * len(Row._fields), *rows):
        print(f"| {' | '.join(cells)} |")
