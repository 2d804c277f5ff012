"""Stops a build that has fetched a commit other than the approved one."""

from dataclasses import replace

from bot.ci import Build, BuildStatus, Cause, Job, PullRef, State
from bot.model import Refused
from bot.state.thread import Memory


def unverified(status: BuildStatus) -> bool:
    """Whether the build may yet turn out to have fetched a commit that nobody approved."""
    return status.live and status.approved is not None and status.commit != status.approved


def check(job: Job, pull: PullRef, memory: Memory, status: BuildStatus, build: Build) -> BuildStatus | None:
    """The status of a build that broke its approval, or None if it has not.

    A script can catch a polite stop, and this script is not trusted. So the status stays live until the build has
    ended, and the second check kills it.
    """
    if not status.approved or build.commit in (None, status.approved):
        return None
    if memory.vouched.get(job.name) == build.commit:  # A later command has approved that commit, and taken it over.
        return replace(status, state=State.SUPERSEDED, seconds=0)
    stopped_before = status.cause is Cause.STOPPED_UNAPPROVED
    if build.result:
        return status if stopped_before else replace(status, cause=Cause.BUILT_UNAPPROVED)
    try:
        job.driver.stop(status.ticket, pull, force=stopped_before)
    except Refused as error:
        return replace(status, state=State.UNKNOWN, cause=Cause.UNAPPROVED_RUNS_ON, detail=str(error))
    return replace(status, cause=Cause.STOPPED_UNAPPROVED)
