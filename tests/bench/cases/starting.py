"""Starting up, and standing idle."""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from tests.bench import commands, usage
from tests.bench.figures import Figure, wait
from tests.process import environment


def show_help(bench):
    times = [_timed(bench, "--help", "serve") for _ in range(bench.samples)]
    yield Figure(f"`prbot --help`, {bench.samples} samples", "s", median(times))


def demo(bench):
    yield Figure("`prbot demo`", "s", median(_timed(bench, "demo", "run ci") for _ in range(bench.few)))


def _timed(bench, argument, word):
    line, began = [Path(sys.executable).with_name("prbot"), argument], time.time()
    result = subprocess.run(line, cwd=bench.folder, env=environment({}), capture_output=True, text=True, timeout=60)
    seconds = time.time() - began
    assert result.returncode == 0, f"`prbot {argument}` failed: {result.stderr[-300:]}"
    assert word in result.stdout, f"`prbot {argument}` did not print {word!r}"
    return seconds


def start(bench):
    """Each start has a new database, and its command is sent as soon as `/ready` says yes."""
    ready = {}
    for name, command in (("label", commands.label), ("`run ci` of 11 jobs", _first_run)):
        firsts = {}
        for _ in range(bench.few):
            with bench.sides(start=False) as sides:
                for side in sides:
                    side.stage.open_pr(side.stage.someone(), result=None)
                    side.start()
                    firsts.setdefault(type(side), []).append(command(side))
                    ready.setdefault(type(side), []).append(side.ready_after)
        yield Figure.of(f"The first {name} after a start", "ms", firsts.values(), lambda one: one.seconds)
    yield Figure.of("`serve` until ready", "s", ready.values(), float)


def _first_run(side):
    return commands.run_ci(side, pr=side.stage.repo.threads[1])


def idle(bench):
    with bench.sides() as sides:
        committers = {side: side.stage.committer() for side in sides}
        pulls = {side: commands.new_pull(side) for side in sides}
        for side in sides:
            commands.label(side, by=committers[side])
            commands.run_ci(side)
        began, before = time.time(), [usage.cpu_seconds(side.pids) for side in sides]
        yield None
        time.sleep(max(0, began + bench.idle - time.time()))
        spell = time.time() - began
        shares = [(usage.cpu_seconds(side.pids) - cpu) / spell for side, cpu in zip(sides, before, strict=True)]
        asked = [len(side.stage.requests(side.stage.github, began)) / spell * 60 for side in sides]
        yield Figure(f"CPU over {spell:.0f} idle seconds, of one core", "%", *shares)
        yield Figure("GitHub requests a minute meanwhile", "", *asked)
        runs = [[commands.run_ci(side, pr=pulls[side])] for side in sides]
        yield wait("Then `run ci` of 11 jobs, one sample", runs)
        labels = [[commands.label(side, by=committers[side])] for side in sides]
        yield wait("Then a committer's label, one sample", labels)
