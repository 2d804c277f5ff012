"""What a plain job's commit status should say. Pure, and strict, since a status can unlock a merge."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

from bot.ci.status import CLOCKS_DIFFER, BuildStatus, Cause, Outdated, Revision
from bot.ci.values import State
from bot.model import Push

Colour = Literal["pending", "success", "failure", "error"]

_WORST_FIRST = ("failure", "error", "pending", "success")


def colour(status: BuildStatus) -> Colour:
    if status.live or status.state is State.WAITING:
        return "pending"
    if status.state is State.PASSED:
        return "success"
    return "failure" if status.state in (State.FAILED, State.UNSTABLE) else "error"


def of_pull(commit: str, newest_first: Iterable[BuildStatus], revision: Revision) -> BuildStatus | None:
    """The newest build of the commit in one pull request, if it has any. One with arguments sets no status."""
    builds = [one for one in newest_first if one.commit == commit and not one.arguments]
    as_it_was = revision if revision.commit == commit else Revision(commit, None, heads=revision.heads)
    newest = next((one for one in builds if one.outdated(as_it_was) is not Outdated.FORMER_BASE), None)
    if newest is None:
        return BuildStatus(builds[0].job, builds[0].path, State.WAITING, cause=Cause.BASE_CHANGED) if builds else None
    if newest.state is State.PASSED and newest.outdated(as_it_was):
        return replace(newest, state=State.UNKNOWN, cause=Cause.COMMIT_UNSURE)
    return newest


def was_head_throughout(build: BuildStatus, pushes: Sequence[Push]) -> bool:
    """Whether a branch stood at the build's commit from its start to its end. `pushes` has the newest first."""
    last = next((one for one in pushes if one.at + 1 < build.started + build.seconds), None)
    fetched_another = any(one.commit in build.fetched for one in pushes if one.commit != build.commit)
    return (
        bool(last and last.commit == build.commit and last.at <= build.started + CLOCKS_DIFFER) and not fetched_another
    )


def worst(statuses: Sequence[BuildStatus]) -> BuildStatus | None:
    """Decides among pull requests that share a commit, and among jobs that share a status."""
    return min(statuses, key=lambda status: _WORST_FIRST.index(colour(status)), default=None)
