"""Measures the log reader on made-up logs: `python tests/triage/speed.py [MEGABYTES]`.

Prints the speed in CPU time, the longest that another thread had to wait, and the process's peak memory so far.
"""

import resource
import sys
import threading
import time

from bot.triage import read_log

STAMP = "[2026-08-20T10:15:30.123Z] "
LINES = {
    "compiling": STAMP + "g++ -O2 -Wall -Werror -Iinclude -c src/operator/op_{n}.cc -o build/op_{n}.o\r\n",
    "coloured downloads": STAMP + "\x1b[32mDownloaded\x1b[0m https://repo.example/lib/{n}/lib-{n}.jar (12 kB)\n",
    "progress bars": "Receiving objects: 10% ({n}/9)\rReceiving objects: 100% ({n}/9), done.\r\n",
    "warnings": STAMP + "src/operator/op_{n}.cc:{n}:5: warning: unused variable 'x' [-Wunused-variable]\n",
    "passing tests": STAMP + "tests/unit/test_operator.py::test_convolution[{n}] PASSED          [ 41%]\n",
    "failing tests": STAMP + "FAILED tests/unit/test_operator.py::test_convolution[{n}] - assert 1 == 2\n",
    "compiler errors": STAMP + "src/operator/op_{n}.cc:{n}:5: error: 'x' was not declared in this scope\n",
    "shell trace": STAMP + "+ cp build/operator/op_{n}.o /var/lib/jenkins/workspace/app/out\n",
    "one endless line": "error: failed {n} ",
}


def chunks(line, megabytes):
    chunk = "".join(line.format(n=n) for n in range(1_000_000 // len(line))).encode()
    for turn in range(megabytes * 1_000_000 // len(chunk)):
        yield chunk.replace(b"convolution", b"convol%05d" % turn)


def measure(line, megabytes):
    spent = []

    def work():
        read_log(chunks(line, megabytes))
        spent.append(time.thread_time())

    worker = threading.Thread(target=work)
    worker.start()
    longest = 0.0
    while worker.is_alive():
        start = time.process_time()
        time.sleep(0.001)
        longest = max(longest, time.process_time() - start)
    return megabytes / spent[0], longest


if __name__ == "__main__":
    size = int(sys.argv[1]) if len(sys.argv) > 1 else 50
    for name, line in LINES.items():
        speed, wait = measure(line, size)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        print(f"{name:20} {speed:6.0f} MB/s   longest wait {wait * 1000:3.0f} ms   peak memory {peak:3.0f} MB")
