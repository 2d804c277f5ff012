"""`prbot report` on a large memory."""

import resource
import subprocess
import sys
import time
from contextlib import closing

from bot.features.report import past_builds
from bot.model import Repo
from bot.store import Store
from bot.store.verdicts import VerdictRow
from tests.bench import memory
from tests.bench.figures import Figure
from tests.process import environment
from tests.world import REPO


def report(bench):
    """The whole command, with its page. Every failure of a pull request has had a verdict posted."""
    with bench.sides(peer=False, start=False) as (side,):
        stage = side.stage
        with closing((store := Store(stage.secrets["database_url"])).database):
            store.migrate()
            filled = memory.fill(store, stage.repo.id, 100_000)
            store.write(store.verdicts.add(stage.repo.id, _verdicts(store, Repo(stage.repo.id, REPO, REPO))))
        for since in ("7d", "90d"):
            seconds, cpu = _run(stage, since)
            name = f"`report --since {since} --html` with {filled:,} builds remembered, one sample"
            yield Figure(name, "s", seconds, cost=f"CPU {cpu:.1f} s")


def _verdicts(store, repo):
    return [
        VerdictRow(
            *(build.pull, build.job, build.path, build.number, build.started),
            *(failure.key, failure.test, failure.signature, failure.machine),
            *("flaky", False, build.number, build.started),
        )
        for build in past_builds(store, repo)
        for failure in build.failures
        if build.pull
    ]


def _run(stage, since):
    options = ["--since", since, "--html", stage.folder / "report.html", "--config", stage.write_config()]
    began, cpu = time.time(), _cpu_of_children()
    line = [sys.executable, "-m", "bot", "report", REPO, *options]
    printed = subprocess.check_output(line, env=environment(stage.env), encoding="utf-8")
    assert memory.KNOWN_FLAKE[0] in printed, printed
    return time.time() - began, _cpu_of_children() - cpu


def _cpu_of_children():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
