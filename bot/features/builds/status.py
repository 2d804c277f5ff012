"""`status`, and the reading of a pull request's jobs that other features share."""

import time
from collections.abc import Sequence
from dataclasses import replace

from bot import parallel
from bot.ci import RESULTS, BuildStatus, State
from bot.comments import Command
from bot.context.repository import Builds
from bot.context.request import Request
from bot.jenkins import Build, JobState
from bot.model import Refused
from bot.replies import builds
from bot.state.progress import Outcome


def show_status(request: Request, command: Command) -> Outcome:
    if not (names := request.jobs(command)) and command.unknown:
        return "mistake"
    request.step.answer = report(request, names)
    return "done"


def report(request: Request, names: Sequence[str]) -> str:
    pull = parallel.start(request.pull)
    lines = survey(request.ci, request.thread.number, names)
    lines = [
        replace(line, seconds=time.time() - line.started) if line.state is State.RUNNING else line for line in lines
    ]
    advice = builds.next_step(request.services.handle, request.ci.settings, lines)
    return builds.status_table(lines, request.ci.jenkins.link, pull().head, advice)


def survey(ci: Builds, number: int, names: Sequence[str]) -> list[BuildStatus]:
    """Each job's latest state: one request to Jenkins for each, side by side."""
    queue = ci.jenkins.queue()

    def look(name: str) -> list[BuildStatus]:
        project = ci.projects[name]
        try:
            found = ci.jenkins.pull_jobs(project, number, queue, builds=1)
        except Refused as error:
            return [BuildStatus(name, project, State.UNKNOWN, note=str(error))]
        return [latest(name, job) for job in found] or [BuildStatus(name, project, State.NO_JOB)]

    return [line for lines in parallel.each(look, names) for line in lines]


def latest(name: str, job: JobState) -> BuildStatus:
    if job.queued:
        return BuildStatus(name, job.path, State.QUEUED, why=job.queued[0].why)
    line = BuildStatus(name, job.path, State.NEVER)
    return with_build(line, job.builds[0]) if job.builds else line


def with_build(line: BuildStatus, build: Build) -> BuildStatus:
    state = RESULTS.get(build.result, State.UNKNOWN)
    seconds = build.seconds if build.result else 0
    return replace(line, state=state, number=build.number, started=build.started, seconds=seconds, commit=build.commit)
