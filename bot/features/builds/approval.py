"""Whose code may be built: for each job of a command, whether its writer may start it, and for which commit."""

from contextlib import suppress

from bot import parallel
from bot.cache import Once
from bot.ci import Job, JobState, Origin
from bot.context.request import PROMPTLY, Request
from bot.events import Said
from bot.features.builds import heads, trust
from bot.github import Pull
from bot.model import Later, Refused, Role, Unavailable
from bot.replies.refusals import Denial
from bot.state.thread import Head


class Denied(Exception):
    def __init__(self, denial: Denial) -> None:
        self.denial = denial


def could_see(said: Said, received: float, pull: Pull, head: Head | None) -> bool:
    """Whether the pull request's head and base were there before the comment. A commit's own date proves nothing."""
    # GitHub's times are whole seconds. Only a prompt webhook shows what came first within the comment's second.
    written_by = min(said.written + 1, received) if received <= said.written + PROMPTLY else said.written
    if head and (head.branch not in (None, pull.base) or head.retargeted >= written_by):
        return False
    if said.commit:
        return said.commit == pull.head
    if head and head.commit == pull.head and not head.late:
        # It may have left this commit and come back. `pushed_at` is for any branch, but only ours changes `updated`.
        pushed_since = said.written < (pull.pushed_at or 0) <= pull.updated
        return head.seen < written_by and not pushed_since
    return pull.pushed_at is not None and pull.pushed_at < said.written


class Gate:
    """Answers for one command. Each question is asked of GitHub or Jenkins once, however many jobs share it."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self.is_committer = Once(lambda: request.has(Role.COMMITTER))
        self._built_by_server = Once(self._any_job_built_by_server)
        self._cleared = Once(lambda: trust.is_cleared(request, request.pull().info))
        self._held_back: list[str] = []

    def commit_for(self, job: Job, state: JobState) -> str | None:
        """The only commit that a new build may fetch, or None for any. Raises `Denied`."""
        if job.options.allow == "author":
            return self._within_servers_rule(job, state)
        request = self._request
        if self.is_committer():
            request.record.vouched[job.name] = commit = self.seen_commit()
            return commit
        if job.options.allow == "committer":
            raise Denied(Denial.COMMITTERS_ONLY)
        pull, known = self._current_pull(), request.record.head
        same_base = not known or known.branch in (None, pull.base)
        if not (same_base and request.record.vouched.get(job.name) == pull.head) and not self._cleared():
            raise Denied(Denial.NEEDS_APPROVAL)
        return pull.head

    def seen_commit(self) -> str:
        """The head, if the command's writer could see it, and neither it nor the base has changed since."""
        request, step, pull = self._request, self._request.step, self._current_pull()
        received = request.services.github.from_local(request.task.row.created)
        if not step.approved and could_see(request.said, received, pull, request.record.head):
            step.approved, step.approved_base = pull.head, pull.base
        if (step.approved, step.approved_base or pull.base) != (pull.head, pull.base):
            raise Denied(Denial.HEAD_MOVED)
        return pull.head

    def note_vouching(self) -> None:
        """Records the commit on which a committer has started jobs that Jenkins held back.

        Call it after the builds are started, so that they do not wait for GitHub.
        """
        with suppress(Denied, Later, Refused, Unavailable):
            if self._held_back and self.is_committer():
                self._request.record.vouched |= dict.fromkeys(self._held_back, self.seen_commit())

    def _current_pull(self) -> Pull:
        """Waits while GitHub's API shows an older head than a webhook has told of. Raises `Denied` if that lasts."""
        pull, known = self._request.pull(), self._request.record.head
        if known and known.commit != pull.head and known.at > pull.updated:
            raise Later(2) if self._request.task.age < heads.API_LAG else Denied(Denial.HEAD_MOVED)
        return pull

    def _within_servers_rule(self, job: Job, state: JobState) -> str | None:
        """Jenkins may have its own rule against building strangers' code, which the bot's request would bypass."""
        request, record = self._request, self._request.record
        record.built_by_server |= any(run.origin is Origin.SERVER for run in (*state.queued, *state.builds))
        if job.options.start != "jenkins" or record.built_by_server:
            return None
        if not request.by_author and self.is_committer():
            self._held_back.append(job.name)
            return None
        if self._built_by_server() or self.is_committer():
            return None
        head = request.pull().head
        if record.vouched.get(job.name) != head:
            raise Denied(Denial.HELD_BACK)
        return head

    def _any_job_built_by_server(self) -> bool:
        request = self._request

        def built(job: Job) -> bool:
            with suppress(Refused):
                return any(map(job.driver.started_by_server, job.driver.read(request.ref)))
            return False

        jobs = [job for job in request.ci.jobs.values() if job.options.start == "jenkins"]
        request.record.built_by_server |= any(parallel.each(built, jobs))
        return request.record.built_by_server
