"""Starts builds exactly once, by moving each through the phases of `state.builds.Phase`.

Jenkins has no idempotency key. So the job's next build number is stored before the request is sent, and a request
whose answer was lost is looked for from that number on. If it is not found, the job is read and planned anew.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from bot import parallel, permissions
from bot.cache import Once
from bot.ci import Build, BuildStatus, Cause, Gone, Job, JobState, Order, Queued, State, Ticket
from bot.context.turn import Turn
from bot.features.builds import watch
from bot.features.builds.stop import try_again
from bot.model import Later, Refused, Unavailable
from bot.state.builds import JobRun, Phase, Start
from bot.state.thread import EVERY, QueuedItem, Started, run_key

Wait = Later | Unavailable


@dataclass(frozen=True)
class Plan:
    """One build that is wanted. Only `start` is stored: the rest is worked out again before any later request."""

    start: Start
    state: JobState
    order: Order


Planner = Callable[[Job, JobRun], Sequence[Plan]]  # Reads a job, and returns each build that is wanted of it.


class OverCap(Exception):
    """The builds would pass the hourly cap, so none was started."""

    def __init__(self, wanted: int, most: int) -> None:
        self.wanted, self.most = wanted, most


class Starter:
    """One attempt at starting some jobs, side by side. One job's trouble stops no other."""

    def __init__(self, turn: Turn, runs: dict[str, JobRun], plan: Planner, *, follow: bool = True) -> None:
        self._turn, self._runs, self._plan, self._follow = turn, runs, plan, follow
        self._plans: dict[str, Plan] = {}  # By `BuildStatus.request`.
        self._takes_builds: dict[str, Once[bool | None]] = {}
        self._waits: dict[str, Wait] = {}
        self._counted = 0  # The builds that this attempt has counted towards the cap.

    def advance(self) -> None:
        """Takes every job as far as it goes now. Raises what the most urgent of the rest waits for, or `OverCap`."""
        pending = [name for name, run in self._runs.items() if run.phase is not Phase.DONE]
        try:
            parallel.each(partial(self._guarded, self._prepare), pending)
            self._store_plans()
            parallel.each(partial(self._guarded, self._carry_out), pending)
            self._refund()
        finally:
            if self._follow and not self._turn.services.dry_run:
                self._remember()
        if self._waits:
            raise min(self._waits.values(), key=lambda wait: wait.seconds if isinstance(wait, Later) else 0)

    def _guarded(self, step: Callable[[Job, JobRun], None], name: str) -> None:
        run = self._runs[name]
        if name in self._waits or run.phase is Phase.DONE:
            return
        try:
            step(self._turn.ci.job(name), run)
        except (Later, Unavailable) as wait:
            self._waits[name] = wait
            if not run.statuses and not run.only_if_needed:
                run.notice = self._notice(name, State.WAITING)
        except Refused as error:
            self._end(name, run, State.NOT_STARTED, Cause.REFUSED, str(error))

    def _notice(self, name: str, state: State) -> BuildStatus:
        job = self._turn.ci.at_hand.get(name)
        return BuildStatus(name, job.path if job else name, state)

    def _end(self, name: str, run: JobRun, state: State, cause: Cause, detail: str = "") -> None:
        """Gives up whatever of the job has not been queued."""
        run.phase, run.notice = Phase.DONE, self._notice(name, state)
        unsent = [start for start in run.starts if start.phase is Phase.PLANNED]
        for status in (run.notice, *(start.status for start in unsent)):
            status.state, status.cause, status.detail = state, cause, detail
        for start in unsent:
            start.phase = Phase.DONE

    def _prepare(self, job: Job, run: JobRun) -> None:
        """UNREAD or AWAITING_JOB to PLANNED."""
        turn = self._turn
        if any(turn.stamp.older_than(turn.record.cancelled.get(key)) for key in (job.name, EVERY)):
            wanted = run.statuses or not run.only_if_needed or job.name in turn.record.notices
            self._end(job.name, run, State.CANCELLED, Cause.WITHDRAWN)
            run.notice = run.notice if wanted else None
            return
        for start in [one for one in run.starts if one.phase is Phase.PLANNED]:
            if not self._was_sent(job, start):
                run.starts.remove(start)
                run.phase = Phase.UNREAD
        if run.phase is Phase.PLANNED:
            return
        self._takes_builds[job.name] = Once(partial(job.driver.takes_builds, turn.began))
        if not run.only_if_needed:
            parallel.start(self._takes_builds[job.name])
        handled = {(start.status.path, start.status.arguments) for start in run.starts}
        for plan in self._plan(job, run):
            if (plan.state.path, plan.order.arguments) not in handled:
                run.starts.append(plan.start)
                self._plans[plan.order.id] = plan
        run.phase = Phase.PLANNED

    def _was_sent(self, job: Job, start: Start) -> bool:
        """Looks for the build that an earlier attempt may have asked for. Raises `Later` between its two looks."""

        def fits(run: Build | Queued) -> bool:
            other_commit = job.options.plain and run.commit != start.status.commit
            return run.queue_id not in start.before and run.arguments == start.status.arguments and not other_commit

        def find() -> Build | Queued | None:
            found = job.driver.find(start.status.ticket, self._turn.ref, fits)
            return None if isinstance(found, Gone) else found

        if found := self._turn.task.once(start.attempts, lambda: None, find):
            start.sent = True
            adopt(start, found)
        return found is not None

    def _store_plans(self) -> None:
        """Puts every intent on disk, in the commit that counts it towards the cap.

        A job that is still waited for counts too, or the cap could end a command halfway.
        """
        starts = [start for run in self._runs.values() for start in run.starts]
        new = [start for start in starts if start.status.request in self._plans]
        if not any(start.phase is Phase.PLANNED or start.replaces for start in new):
            return
        wanted = sum(start.sent or start.phase is Phase.PLANNED for start in starts)
        wanted += sum(not (run.starts or run.only_if_needed) for run in map(self._runs.__getitem__, self._waits))
        self._counted, most = wanted, permissions.most_builds(len(self._turn.ci.jobs))
        if not self._follow:
            self._turn.task.save()
        elif not self._turn.spend("builds", wanted, most, save=True):
            for run in self._runs.values():
                run.starts = [start for start in run.starts if start.status.request not in self._plans]
                run.phase, run.notice = Phase.DONE, None
            raise OverCap(wanted, most)

    def _refund(self) -> None:
        """At the end, takes off the cap what was counted and never started, as when Jenkins refused it."""
        sent = sum(start.sent for run in self._runs.values() for start in run.starts)
        if self._follow and not self._waits and (sent < self._counted or self._turn.task.row.attempts > 1):
            self._turn.spend("builds", sent, permissions.most_builds(len(self._turn.ci.jobs)), save=True)

    def _carry_out(self, job: Job, run: JobRun) -> None:
        """PLANNED to DONE, for the job and for each of its builds."""
        parallel.each(partial(self._replace, job, run), [one for one in run.starts if one.phase is not Phase.DONE])
        run.phase = Phase.DONE

    def _replace(self, job: Job, run: JobRun, start: Start) -> None:
        """Queues the build and stops those that it replaces.

        Both go at once where Jenkins has said that it takes builds. Otherwise the old ones run on until the new is
        queued. A queued one always does: the new request may merge into it.
        """
        if start.phase is Phase.PLANNED:
            running = [ticket for ticket in start.replaces if ticket.number]
            at_once = running if running and self._takes_builds[job.name]() else []
            calls = [partial(self._send, job, start), *(partial(self._stop, job, run, start, one) for one in at_once)]
            parallel.each(lambda call: call(), calls)
        if start.phase is Phase.QUEUED:
            start.replaces = [one for one in start.replaces if one.number or one.queue_id != start.status.queue_id]
            parallel.each(partial(self._stop, job, run, start), list(start.replaces))
            start.phase = Phase.DONE

    def _send(self, job: Job, start: Start) -> None:
        """PLANNED to QUEUED, or to DONE if Jenkins refuses."""
        status, plan = start.status, self._plans[start.status.request]
        send = partial(job.driver.start, plan.state, plan.order)
        try:
            status.queue_id = self._turn.task.once(start.attempts, send, lambda: None)
        except Refused as error:
            status.state, status.cause, status.detail = State.NOT_STARTED, Cause.REFUSED, str(error)
            start.phase = Phase.DONE
        else:
            status.state, start.phase, start.sent, start.queued_at = State.QUEUED, Phase.QUEUED, True, time.time()

    def _stop(self, job: Job, run: JobRun, start: Start, ticket: Ticket) -> None:
        try:
            if not job.driver.stop(ticket, self._turn.ref):
                try_again(start)
            if ticket.number:
                run.stopped.append(ticket.number)
                start.status.stopped += (ticket.number,)
        except Refused as error:
            if start.status.cause is not Cause.REFUSED:
                start.status.cause, start.status.detail = Cause.OLD_BUILD_RUNS_ON, str(error)
        start.replaces.remove(ticket)

    def _remember(self) -> None:
        """Notes each new build in the thread's record, and has the watcher follow it."""
        turn, new = self._turn, []
        for name, run in self._runs.items():
            for start in (one for one in run.starts if one.queued_at):
                status = start.status
                key = run_key(status.path, status.arguments)
                new += [] if start.followed else [status]
                start.followed = True
                if start.status.cause is Cause.ALREADY_RUNNING:
                    continue
                if status.queue_id and not status.number:
                    turn.record.queued[status.request] = QueuedItem(status.ticket, status.arguments)
                if not (known := turn.record.started.get(key)) or known.at <= start.queued_at:
                    turn.stamp.mark(turn.record.ran, name)
                    replaced = (*run.stopped, *(one.number for one in start.replaces if one.number))
                    turn.record.started[key] = Started(start.queued_at, status.queue_id, status.floor, replaced)
        revision = turn.record.revision()
        for status in new:
            if revision and status.commit and not status.arguments and not status.outdated(revision):
                turn.record.stop_waiting(status.job)
        turn.task.stage(*watch.follow(turn.services, turn.thread, new))


def adopt(start: Start, found: Build | Queued) -> None:
    """Takes a build that Jenkins already has as the one that was wanted. The watcher then finds out how it stands."""
    status = start.status
    status.state, status.queue_id, status.commit = State.QUEUED, found.queue_id, found.commit
    if isinstance(found, Build):
        status.state, status.number, status.floor = State.RUNNING, found.number, found.number
    start.phase, start.queued_at = Phase.QUEUED, time.time()
