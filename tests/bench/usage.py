"""What a server's processes use, as Linux reports it."""

import ctypes
import os
import re
import time
from contextlib import suppress
from pathlib import Path

_libc = ctypes.CDLL(None)


def processes(server):
    """Its whole tree, which is a session of its own."""
    found = []
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with suppress(ProcessLookupError):
            if os.getsid(pid) == server.process.pid:
                found.append(pid)
    return found


def confine_to_one_core(pids):
    """As `taskset --all-tasks` does. The threads that they start later inherit it."""
    core = {max(os.sched_getaffinity(0))}
    for thread in (int(name) for pid in pids for name in os.listdir(f"/proc/{pid}/task")):
        with suppress(ProcessLookupError):
            os.sched_setaffinity(thread, core)


def cpu_seconds(pids):
    """From each process's own clock, since /proc counts in steps of 10 ms."""
    total, clock = 0, ctypes.c_int()
    for pid in pids:
        assert _libc.clock_getcpuclockid(pid, ctypes.byref(clock)) == 0, f"process {pid} has ended"
        total += time.clock_gettime(clock.value)
    return total


def megabytes(pids, kind):
    """`kind` is "Pss", which divides each shared page among its users, or "Rss", which counts it for each."""
    reports = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids)
    return sum(int(re.search(rf"^{kind}: +(\d+)", report, re.MULTILINE)[1]) for report in reports) * 1024 / 1e6


def peak_megabytes(pids):
    """The sum of each process's highest RSS so far. Shared pages count for each, so it errs on the high side."""
    reports = (Path(f"/proc/{pid}/status").read_text() for pid in pids)
    return sum(int(re.search(r"^VmHWM:\s+(\d+)", report, re.MULTILINE)[1]) for report in reports) * 1024 / 1e6
