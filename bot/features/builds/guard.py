"""Stops a build that has fetched, or might fetch, a commit other than the approved one."""

from contextlib import suppress
from dataclasses import replace

from bot.ci import Build, BuildStatus, Cause, Job, PullRef, State
from bot.features.builds import trust
from bot.model import Refused
from bot.state.thread import ThreadRecord


def needs_close_watch(job: Job, record: ThreadRecord, status: BuildStatus) -> bool:
    """Whether the build needs close watching: it may yet fetch an unapproved commit, or is being stopped."""
    if not status.live or status.approved is None:
        return False
    # A plain job is told its commit, so it is in no danger until an unapproved push.
    may_move = not job.options.plain or trust.head_lacks_approval(job, record)
    return status.cause is Cause.STOPPED_UNAPPROVED or (may_move and status.approved not in status.fetched)


def _breaks_approval(job: Job, record: ThreadRecord, status: BuildStatus) -> bool:
    if job.options.plain:  # It may check out a moving ref, whatever it was asked for.
        head = record.newest_commit or ""
        at_risk = status.live and head != status.approved and trust.head_lacks_approval(job, record)
        return status.cause is Cause.STOPPED_UNAPPROVED or (at_risk and not trust.is_safe_from(status, head))
    accepts_cleared_head = job.options.allow == "approved" or job.options.start == "push"
    return status.commit not in (None, status.approved, record.cleared if accepts_cleared_head else None)


def check_queued(job: Job, pull: PullRef, record: ThreadRecord, status: BuildStatus) -> None:
    """Takes a plain job's build out of the queue. The push's own task does too, but may be waiting for GitHub."""
    if status.approved and job.options.plain and _breaks_approval(job, record, status):
        with suppress(Refused):  # `check` says so, once it has started.
            job.driver.stop(status.ticket, pull)


def check(job: Job, pull: PullRef, record: ThreadRecord, status: BuildStatus, build: Build) -> BuildStatus | None:
    """The status of a build that broke its approval, or None if it has not.

    A script can catch a polite stop, and this script is not trusted. So the status stays live until the build has
    ended, and the second check kills it.
    """
    if not status.approved or not _breaks_approval(job, record, status):
        return None
    if status.approved != build.commit == record.vouched.get(job.name):  # A later command has taken the build over.
        return replace(status, state=State.SUPERSEDED, seconds=0)
    stopped_before = status.cause is Cause.STOPPED_UNAPPROVED
    if build.result:
        return status if stopped_before else replace(status, cause=Cause.BUILT_UNAPPROVED)
    try:
        job.driver.stop(status.ticket, pull, force=stopped_before)
    except Refused as error:
        return replace(status, state=State.UNKNOWN, cause=Cause.UNAPPROVED_RUNS_ON, detail=str(error))
    return replace(status, cause=Cause.STOPPED_UNAPPROVED)
