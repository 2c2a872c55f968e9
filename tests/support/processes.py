"""What /proc says about a process that a test has started."""
import os
import re
from pathlib import Path


def children(pid):
    threads = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for thread in threads for child in thread.read_text().split()]


def lab_process(lab, name):
    """One of this lab's own servers, such as kube-apiserver. The lab starts it again when it ends."""
    init, = children(int((lab.state / "pid").read_text()))
    pid, = (child for child in children(init) if Path(f"/proc/{child}/comm").read_text().strip() == name)
    return pid


def memory_mib(pid, field="VmRSS"):
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def descriptors(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))


def _stat(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def is_stopped(pid):
    return _stat(pid)[0] == "T"


def is_asleep(pid):
    """A process that waits for a busy CPU is not."""
    return _stat(pid)[0] == "S"


def any_is_running(pid):
    """Whether it or a descendant has the CPU, or waits for it."""
    try:
        return _stat(pid)[0] == "R" or any(map(any_is_running, children(pid)))
    except (FileNotFoundError, ProcessLookupError):
        return False


def cpu_seconds(pid):
    return sum(map(int, _stat(pid)[11:13])) / os.sysconf("SC_CLK_TCK")
