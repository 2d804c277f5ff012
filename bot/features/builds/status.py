"""`status`."""

import time
from collections.abc import Sequence
from dataclasses import replace

from bot import parallel
from bot.ci import BuildStatus, Cause, State, counted
from bot.comments import Command
from bot.context.checks import open_checks
from bot.context.request import Request
from bot.features.builds.following import with_wait_for_agent
from bot.features.builds.reading import read_job
from bot.features.builds.unstarted import advice_to_start, why_not_started, with_wait_for_approval
from bot.features.why.running import failed_so_far
from bot.model import Refused
from bot.replies import builds
from bot.replies.checks import NOT_READ, list_other_checks
from bot.replies.why_tests import already_failed, shows_logs
from bot.state.progress import Outcome


def show_status(request: Request, command: Command) -> Outcome:
    if not (names := request.jobs(command)) and command.unknown:
        return "mistake"
    request.step.answer = report(request, names) if names or not request.ci.jobs else builds.NO_JOB_MEANT
    return "done"


def report(request: Request, names: Sequence[str]) -> str:
    """Each job's newest builds. It takes one request to Jenkins for each job, side by side with GitHub's."""
    checks = parallel.start(lambda: open_checks(request.services, request.thread, request.pull().head))
    optional: set[str] = set()  # Jobs that count for nothing until someone starts them.

    def read(name: str) -> list[BuildStatus]:
        job = request.ci.jobs[name]
        try:
            states = read_job(request, job)
        except Refused as error:
            return [BuildStatus(name, job.path, State.UNKNOWN, cause=Cause.REFUSED, detail=str(error))]
        found = [status for state in states for status in request.newest_builds(name, state)]
        found = found or [BuildStatus(name, job.path, State.NO_JOB)]
        notice = why_not_started(request, job) if any(map(request.lacks_head, found)) else None
        if counting := counted(job.options, found, request.revision(), notice or request.record.notices.get(name)):
            return [with_wait_for_approval(request, status) for status in counting]
        optional.add(name)
        return [replace(one, detail=builds.when_it_starts(job.options)) for one in found]

    statuses = [_with_progress(request, status) for found in parallel.each(read, names) for status in found]
    revision = request.revision()
    if counting := [status for status in statuses if status.job not in optional]:
        advice = builds.what_to_do(request.services.handle, request.ci.settings, counting, revision)
    else:
        advice = advice_to_start(request, names[0]) if names else ""
    table = builds.table(statuses, request.ci.link, revision) or builds.NO_JOBS
    others = NOT_READ if (found := checks()) is None else list_other_checks(found)
    return "\n\n".join(filter(None, [advice, table, others]))


def _with_progress(request: Request, status: BuildStatus) -> BuildStatus:
    """Adds how long a running build has taken, what it waits for, and the tests that have already failed in it."""
    if status.state is not State.RUNNING:
        return status
    status = replace(
        with_wait_for_agent(request.ci.server, status, request.began), seconds=time.time() - status.started
    )
    if not (status.failed_tests and status.number):
        return status
    names = failed_so_far(request.ci.server.records(status.path, status.number), request.services.secrets)
    logs = shows_logs(request.settings, request.thread.repo)
    return replace(status, detail=already_failed(names, status.failed_tests, logs=logs))
