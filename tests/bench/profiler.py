"""Where prbot's CPU time goes, by py-spy's samples of whichever thread holds the interpreter's lock."""

import re
import shutil
import signal
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from tests.bench.report import table
from tests.bench.sides import ROOT

_FRAME = re.compile(r"(.*) \((.*?)(?::\d+)?\)")
_STANDARD = "(standard library alone)"


def program():
    return shutil.which("py-spy", path=Path(sys.executable).parent) or shutil.which("py-spy")


@contextmanager
def watching(side, stacks):
    """Adds (frames, samples) to `stacks`. A frame is a function and its file, and the innermost comes last."""
    output = side.stage.folder / "profile.txt"
    line = [program(), "record", "--pid", str(side.servers[0].process.pid), "--output", str(output), "--format=raw"]
    line += ["--subprocesses", "--gil", "--nonblocking", "--full-filenames", "--rate=1000"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as spy:
        try:
            said = spy.stdout.readline()  # It speaks once it has attached.
            yield
        finally:
            spy.send_signal(signal.SIGINT)
            said += spy.communicate()[0]
    assert output.exists(), f"py-spy failed: {said}"
    for row in output.read_text().splitlines():
        frames, _, count = row.rpartition(" ")
        stacks.append(([found.groups() for found in map(_FRAME.fullmatch, frames.split(";")) if found], int(count)))


def summary(stacks):
    """Time in the standard library is charged to the library that called it."""
    libraries, callers, functions = Counter(), Counter(), Counter()
    for frames, count in stacks:
        owned = [(library, name, file) for name, file in frames if (library := _library(file))]
        libraries[owned[-1][0] if owned else _STANDARD] += count
        ours = [f"{Path(file).relative_to(ROOT)}: {name}" for library, name, file in owned if library == "prbot"]
        callers[ours[-1] if ours else "(none)"] += count
        functions.update(dict.fromkeys(ours, count))
    total = libraries.total()

    def shares(title, counts, most):
        return table([title, "Share"], [[f"`{name}`", f"{n / total:.1%}"] for name, n in counts.most_common(most)])

    return "\n\n".join(
        [
            f"{total:,} samples.",
            shares("Library", libraries, 15),
            shares("Innermost function of prbot, with the libraries that it calls", callers, 15),
            shares("Function of prbot, with all that it calls", functions, 25),
        ]
    )


def _library(file):
    if "site-packages/" in file:
        return file.rpartition("site-packages/")[2].split("/")[0].removesuffix(".py")
    return "prbot" if file.startswith(str(ROOT / "bot")) else None
