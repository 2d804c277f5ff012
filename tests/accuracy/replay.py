"""Puts a month's builds into the simulated Jenkins as the clock moves on, and asks `prbot why` as they fail.

No server runs, and Jenkins holds no build before its time, so a verdict cannot rest on what happened later.
"""

import json
import random
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

import time_machine

from tests.accuracy.causes import Failure
from tests.accuracy.month import Build
from tests.accuracy.output import finished
from tests.why.staging import prbot
from tests.world import REPO, World

START = datetime(2026, 1, 5, tzinfo=UTC).timestamp()  # A Monday.
JOB = "tests"
NO_ANSWER = "no answer"


@dataclass(frozen=True)
class Answer:
    """What `why` said of one failure."""

    failure: Failure
    build: Build
    verdict: str
    tentative: bool
    number: int | None  # The build's, in Jenkins.
    asked: float


@contextmanager
def staged(folder):
    """A world whose bot is not started, and whose Jenkins builds only what it is given."""
    with (
        time_machine.travel(START) as clock,
        closing(
            World(folder, clock, ci={"remember_days": 90}, jobs=(JOB,), project={"auto_build": False}, private=True)
        ) as world,
    ):
        yield world


def replay(month, world):
    """Yields an answer for each failure of the pull requests' builds that are asked about, once the month has begun."""
    rng, project = random.Random(month.seed), world.projects[JOB]
    picking = random.Random(f"asking {month.seed}")
    pulls, running, caught_up = {}, {}, not month.begins
    for event in month.events:
        world.clock.move_to(START + event.at)
        if event.at >= month.begins and not caught_up:
            caught_up = True
            run(world, "flaky", REPO)  # It reads the history that Jenkins holds, as a new server would.
        build, pull = event.build, event.build.pull
        if event.kind == "merge":
            pulls[pull.number].merge("carla")
        elif event.kind == "start":
            if pull and not pull.number:
                opened = world.repo.open_pr(pull.author)
                pull.number, pulls[opened.number] = opened.number, opened
            if pull and pulls[pull.number].sha != build.commit:
                pulls[pull.number].push(sha=build.commit)
            job = project.add_job(f"PR-{pull.number}" if pull else "master")
            running[build] = job.add_build(None, commit=build.commit, base=build.base, duration=0)
        else:
            running.pop(build).finish(**finished(build, rng, report=month.has_reports))
            if pull and build.failures and caught_up and picking.random() < month.plan.asked:
                yield from _ask(world, build)


def _ask(world, build):
    world.clock.shift(5)
    said = {dotted(one["test"]): one for one in run(world, "why", f"{REPO}#{build.pull.number}")["failures"]}
    for failure in build.failures:
        one = said.get(failure.test, {"verdict": NO_ANSWER, "tentative": False})
        yield Answer(failure, build, one["verdict"], one["tentative"], one.get("build"), time.time())


def run(world, *arguments):
    result = prbot(world, *arguments, "--json")
    assert (result.exit_code, result.stderr) == (0, ""), (result.stderr, result.exception)
    for service in (world.github, world.jenkins):
        service.requests.clear()
    return json.loads(result.stdout)


def dotted(test):
    """A test's name as a report spells it, even if it came from a log."""
    return test and test.replace(".py::", ".").replace("/", ".")
