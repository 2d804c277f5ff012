"""`@bot why`."""

import time
from collections.abc import Sequence
from dataclasses import replace

from bot import parallel
from bot.ci.checks import CommitCheck
from bot.comments import Command
from bot.context.checks import open_checks
from bot.context.request import Request
from bot.features.builds.unstarted import advice_to_start, why_not_started, with_wait_for_approval
from bot.features.tracking.citations import with_issues
from bot.features.why import posted
from bot.features.why.archive import Archive
from bot.features.why.evidence import explain
from bot.replies import builds, why
from bot.replies.why_tests import shows_logs
from bot.state.progress import Outcome
from bot.triage.explanation import Explanation, JobFindings

PATIENCE = 45  # Seconds for reading builds. The thread's later commands wait meanwhile.
STRICT_FOR = 30  # Seconds for which a build that Jenkins fails to send is asked for again, and not left out.


def show_why(request: Request, command: Command) -> Outcome:
    if not (names := request.jobs(command)) and command.unknown:
        return "mistake"
    if not names:
        request.step.answer = builds.NO_JOB_MEANT if request.ci.jobs else builds.NO_JOBS
        return "done"
    services, ci, thread = request.services, request.ci, request.thread
    checks = parallel.start(_checks, request)
    explanation = replace(with_issues(services, thread.repo, explain_now(request, names)), checks=checks())
    explanation = replace(explanation, jobs=[_with_notice(request, job) for job in explanation.jobs])
    logs = shows_logs(request.settings, thread.repo)
    request.step.answer = why.reply(explanation, services.handle, ci.settings, ci.link, logs=logs)
    if not explanation.jobs:  # Each waits to be asked for.
        request.step.answer += f"\n\n{advice_to_start(request, names[0])}"
    request.task.stage(*posted.record(services, thread, explanation))
    return "done"


def _with_notice(request: Request, job: JobFindings) -> JobFindings:
    """Adds what Jenkins cannot show: why the bot has not started the job, or why its commit status is an error."""
    unbuilt = request.lacks_head(job.status)
    notice = why_not_started(request, request.ci.job(job.status.job)) if unbuilt else None
    return replace(job, status=notice or with_wait_for_approval(request, request.as_posted(job.status)))


def _checks(request: Request) -> list[CommitCheck] | None:
    """Other services' checks that have not passed on the head commit.

    To save a round trip, it first reads those of the head that webhooks told of, and reads again if that was wrong.
    """
    services, thread, heard = request.services, request.thread, request.record.head
    found = open_checks(services, thread, heard.commit) if heard else None
    head = request.pull().head
    return found if heard and heard.commit == head else open_checks(services, thread, head)


def explain_now(request: Request, names: Sequence[str]) -> Explanation:
    """Judges the named jobs for a command, whose writer is waiting."""
    archive = Archive(request.services, request.ci, time.monotonic() + PATIENCE, strict=request.task.age < STRICT_FOR)
    return explain(archive, request.thread, request.revision, names)
