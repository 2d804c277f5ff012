"""What `status` and `why` say of a job that has no build of the head commit, or needs another."""

from dataclasses import replace

from bot.ci import FAILURES, BuildStatus, Cause, Job, State
from bot.context.turn import Turn
from bot.features.builds import trust
from bot.replies import builds


def why_not_started(turn: Turn, job: Job) -> BuildStatus | None:
    """The notice that a push has left, or else the wait for approval, if there is either."""
    if (notice := turn.record.notices.get(job.name)) and not notice.outdated(turn.revision()):
        return notice
    if not _author_must_wait(turn, job):
        return None
    return BuildStatus(job.name, job.path, State.WAITING, cause=Cause.AWAITING_APPROVAL)


def with_wait_for_approval(turn: Turn, status: BuildStatus) -> BuildStatus:
    """Marks a failed or cancelled build that its author may not repeat, as after a push back to an earlier commit."""
    job, worth_repeating = turn.ci.job(status.job), status.state in (*FAILURES, State.CANCELLED)
    if worth_repeating and trust.head_lacks_approval(job, turn.record) and _author_must_wait(turn, job):
        return replace(status, cause=Cause.AWAITING_APPROVAL)
    return status


def advice_to_start(turn: Turn, name: str) -> str:
    """The next step where every job waits to be asked for. The named one stands as the example."""
    if _author_must_wait(turn, turn.ci.job(name)):
        return builds.needs_approval(turn.services.handle)
    return builds.to_start(turn.services.handle, turn.ci.settings, name)


def _author_must_wait(turn: Turn, job: Job) -> bool:
    """Whether the author may start the job only once this head is approved, and it is not."""
    if job.options.allow != "approved" or not trust.is_gated(job):
        return False
    return turn.record.vouched.get(job.name) != turn.info().head and not trust.is_cleared(turn, turn.info())
