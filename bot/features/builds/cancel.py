"""`cancel ci`."""

from contextlib import suppress
from dataclasses import dataclass

from bot.ci import Build, Job, JobState, Queued
from bot.comments import Command
from bot.context.request import Request
from bot.features.builds.stop import stop_all
from bot.model import Role, Unavailable
from bot.replies import builds, refusals
from bot.replies.refusals import Denial
from bot.state.progress import Outcome


@dataclass(frozen=True)
class LaterPush:
    """A head that came after the comment. Its builds are not the ones that the writer meant."""

    commit: str
    unless_built_by: float = 0  # GitHub's time of the last push covers every branch, so an older build disproves it.

    def owns(self, job: Job, states: list[JobState], run: Build | Queued) -> bool:
        """A build that has not said what it fetched will fetch this head."""
        built = [build.started for state in states for build in state.builds if build.commit == self.commit]
        return run.commit in (self.commit, None) and all(started >= self.unless_built_by for started in built)


def cancel_ci(request: Request, command: Command) -> Outcome:
    """Stops the builds of the named jobs, or of all, but none that a later command or push has started."""
    named = request.named_jobs(command)
    if not named and command.unknown:
        return "mistake"
    permitted = _permitted(request, named)
    if named and not permitted:
        return "refused"
    names = [name for name in permitted if not request.stamp.older_than(request.record.ran.get(name))]
    if permitted and not names:
        request.step.answer = refusals.OVERTAKEN
        return "overtaken"
    for name in names:
        request.stamp.mark(request.record.cancelled, name)
    push = _later_push(request)
    stop_all(request, names, request.step.stops, push.owns if push else lambda *_: False)
    request.step.answer = _answer(request, names, overtaken=names != permitted)
    return "done"


def _permitted(request: Request, names: list[str]) -> list[str]:
    """The jobs that the writer may stop. The reply names the others."""
    barred = [name for name in names if request.ci.jobs[name].options.allow == "committer"]
    if not barred or request.has(Role.COMMITTER):
        return names
    request.step.complain(refusals.denied(request.services.handle, Denial.COMMITTERS_ONLY, barred))
    return [name for name in names if name not in barred]


def _answer(request: Request, names: list[str], *, overtaken: bool) -> str:
    """`overtaken`: some jobs were left alone, because a later command has started them."""
    stops = request.step.stops
    statuses = [status for name in names for status in stops[name].statuses]
    revision = request.revision() if any(status.commit for status in statuses) else None
    spared = overtaken or any(stop.spared for stop in stops.values())
    parts = [builds.table(statuses, request.ci.link, revision), refusals.SPARED if spared else ""]
    return "\n\n".join(filter(None, parts)) or builds.NOTHING_TO_CANCEL


def _later_push(request: Request) -> LaterPush | None:
    """Whatever delayed the comment may have lost the push's webhook too, so a late one asks GitHub."""
    head, after = request.record.head, request.said.written + 1
    if request.late:
        with suppress(Unavailable):  # Stopping does not wait for GitHub.
            pull = request.pull()
            if (not head or head.late or head.commit != pull.head) and (pull.pushed_at or 0) > after:
                return LaterPush(pull.head, after)
    return LaterPush(head.commit) if head and not head.late and min(head.at, head.seen) > after else None
