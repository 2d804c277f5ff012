"""`status`."""

import time
from collections.abc import Sequence
from dataclasses import replace

from bot import parallel
from bot.ci import BuildStatus, Cause, State, latest
from bot.comments import Command
from bot.context.request import Request
from bot.model import Refused
from bot.replies import builds
from bot.state.progress import Outcome


def show_status(request: Request, command: Command) -> Outcome:
    if not (names := request.jobs(command)) and command.unknown:
        return "mistake"
    request.step.answer = report(request, names)
    return "done"


def report(request: Request, names: Sequence[str]) -> str:
    """Each job's newest builds. It takes one request to Jenkins for each job, side by side with one to GitHub."""
    parallel.start(request.pull)

    def read(name: str) -> list[BuildStatus]:
        job = request.ci.jobs[name]
        try:
            states = job.driver.read(request.ref)
        except Refused as error:
            return [BuildStatus(name, job.path, State.UNKNOWN, cause=Cause.REFUSED, detail=str(error))]
        found = [status for state in states for status in latest(name, state, request.revision())]
        return found or [BuildStatus(name, job.path, State.NO_JOB)]

    statuses = [
        replace(status, seconds=time.time() - status.started) if status.state is State.RUNNING else status
        for found in parallel.each(read, names)
        for status in found
    ]
    revision = request.revision()
    about = (request.services.handle, request.ci.settings, statuses, revision)
    advice = builds.next_step(*about) or builds.to_build_head(*about)
    return "\n\n".join(filter(None, [builds.table(statuses, request.ci.link, revision), advice])) or builds.NO_JOBS
