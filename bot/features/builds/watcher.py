"""The watcher: the one place that learns what a pull request's builds do.

It reads Jenkins, stores a `Snapshot`, and wakes its listeners, which read that and never poll. Each pull request has
one `watch` task while there is reason to look.
"""

import time
from collections.abc import Mapping
from dataclasses import replace

from bot import parallel
from bot.ci import BuildStatus, Job, State
from bot.context.services import Services
from bot.context.turn import pull_ref
from bot.features.builds import following, guard, pace, watch
from bot.model import HOUR, MINUTE, Later, Refused, Thread, Unavailable
from bot.state import tasks
from bot.state.thread import EVERY, load_record
from bot.state.watch import REQUESTS, SNAPSHOT, Followed, JobView, Look, Requests, Schedule, Snapshot
from bot.store import Write
from bot.worker import Task

BUILDS = 4  # Of each job, in a snapshot.
KEEP_ENDED = HOUR  # After `following.MAX_AGE`, so that a reply can still read how the build ended.


def keep_watch(services: Services, task: Task) -> None:
    """The handler of a `watch` task."""
    watcher = _Watcher(services, task)
    watcher.look()
    if watcher.looks:
        raise Later(max(0, min(look.due for look in watcher.looks.values()) - time.time()), hold=False)


class _Watcher:
    def __init__(self, services: Services, task: Task) -> None:
        self._services, self._task, self._now = services, task, time.time()
        self._thread = thread = task.payload(Thread)
        self._repository = services.open(thread.repo)
        # The requests are read first, so that the record is at least as new as whatever they were made for.
        self._asked = REQUESTS.get(services.store, thread.key) or Requests()
        self._record = load_record(services.store, thread)
        self._snapshot = SNAPSHOT.get(services.store, thread.key) or Snapshot()
        self._revision = self._record.revision()
        self._open = self._record.head.open if self._record.head else True
        self._listened_to = self._open and tasks.has_listeners(self._repository.settings)
        self.looks = task.progress(Schedule).looks
        if self._snapshot.jobs and any(view.read_at > self._now for view in self._snapshot.jobs.values()):
            self.looks |= dict.fromkeys(self.looks, Look(self._now, self._now))  # The clock has been put back.

    def look(self) -> None:
        """Reads the jobs that are due, stores the snapshot, and wakes whatever its changes concern."""
        self._forget_old_builds()
        snapshot = self._snapshot
        old_results, old_followed, old_by_commit = self._results(), self._followed(), self._by_commit()
        snapshot.followed = self._asked.follow | snapshot.followed
        for one in snapshot.followed.values():
            if one.status.live:
                following.give_up_if_old(one)
        try:
            jobs = self._repository.ci.jobs
        except (Refused, Unavailable):
            self._retry_listing()
        else:
            self._read_what_is_due(jobs)
        self._task.stage(SNAPSHOT.put(self._services.store, self._thread.key, snapshot), *self._done_with_requests())
        if self._followed() != old_followed:
            self._task.stage(self._services.store.inbox.nudge(tasks.reply_lane(self._thread)))
        if EVERY in self._asked.hints or self._results() != old_results:
            self._task.stage(*tasks.listeners(self._repository.settings, replace(self._thread, open=self._open)))
        if self._results() != old_results:
            self._task.stage(*tasks.note_builds(self._repository.settings, self._thread))
        changed = {commit for commit, *_ in old_by_commit ^ self._by_commit()}
        self._task.stage(*(tasks.commit_status(self._thread.repo, commit) for commit in changed))

    def _forget_old_builds(self) -> None:
        """A plain job's builds of the head are kept, since one that Jenkins has lost may still be the newest."""
        followed, jobs = self._snapshot.followed, self._snapshot.jobs or {}
        for request, one in list(followed.items()):
            kept = jobs.get(one.status.job, JobView()).plain and one.status.commit == self._record.newest_commit
            if not kept and not one.status.live and self._now > one.since + following.MAX_AGE + KEEP_ENDED:
                del followed[request]

    def _by_commit(self) -> set[tuple[str, str, State, int | None, float]]:
        """What commit statuses care about."""
        plain = [name for name, view in (self._snapshot.jobs or {}).items() if view.plain]
        runs = [status for name in plain for status in self._snapshot.runs(name)]
        return {(one.commit, one.job, one.state, one.number, one.started) for one in runs if one.commit}

    def _results(self) -> list[object]:
        """What listeners care about. To them, queued and running are alike."""
        statuses = self._snapshot.statuses(self._revision)
        return [(one.job, one.variant, one.arguments, one.live or (one.state, one.number)) for one in statuses]

    def _followed(self) -> list[BuildStatus]:
        return [one.status for one in self._snapshot.followed.values()]

    def _live(self, job: str) -> list[Followed]:
        return [one for one in self._snapshot.followed.values() if one.status.job == job and one.status.live]

    def _retry_listing(self) -> None:
        """With no list of jobs nothing can be read. `EVERY` stands in the schedule for them all until there is one."""
        since = self.looks[EVERY].quiet_since if EVERY in self.looks else self._now
        self.looks.clear()
        wanted = watch.is_listened_to(self._repository.settings) or any(status.live for status in self._followed())
        if wanted and self._now < since + following.MAX_AGE:
            self.looks[EVERY] = Look(self._now + min(1 + self._now - since, pace.LONGEST_WHILE_LIVE), since)

    def _views_of(self, jobs: Mapping[str, Job]) -> dict[str, JobView]:
        """A view for each of today's jobs. The builds of a job that has left the list are given up."""
        following.follow_renames(self._snapshot, jobs)
        old, hints = self._snapshot.jobs or {}, self._asked.hints
        for name in {one.status.job for one in self._snapshot.followed.values()} - set(jobs):
            following.lose_job(old.get(name) or JobView(), self._live(name))
        views = {name: old.get(name) or JobView() for name in jobs}
        for name, view in views.items():
            view.plain = jobs[name].options.plain
            view.posts_statuses |= name in hints and hints[name].status
        return views

    def _read_what_is_due(self, jobs: Mapping[str, Job]) -> None:
        """Brings the schedule up to date with the requests, and reads the jobs whose time has come."""
        self._snapshot.jobs = views = self._views_of(jobs)
        hints = self._asked.hints
        all_hinted = self.looks.pop(EVERY, None) is not None or EVERY in hints
        wanted = [name for name, job in jobs.items() if self._is_wanted(job) or self._live(name)]
        hinted = [name for name in wanted if all_hinted or name in hints]
        self._schedule_new_builds(views)
        unread = [name for name in wanted if not views[name].read_at and name not in self.looks]
        self._schedule_for_now([*hinted, *unread], views)
        for name in set(self.looks) - set(wanted):
            del self.looks[name]
        parallel.each(self._read, self._due(jobs, hinted))
        # The task that reads the plain jobs for all pull requests may have slowed down, or not have begun.
        plain = {name for name, view in views.items() if view.plain}
        if plain and (all_hinted or self._asked.follow or plain.intersection(unread)):
            self._task.stage(tasks.watch_jobs(self._thread.repo, pace.FIRST_LOOK))

    def _is_wanted(self, job: Job) -> bool:
        """Whether anything needs all of the job's results, and not only those of the builds that are followed."""
        return self._listened_to or job.options.plain

    def _schedule_new_builds(self, views: Mapping[str, JobView]) -> None:
        """Plans a first look at each build that is newly to be followed. One that needed approval is read sooner."""
        for followed in self._asked.follow.values():
            name = followed.status.job
            first = followed.since + (pace.GATHER if followed.status.approved else pace.FIRST_LOOK)
            self.looks[name] = Look(first, first - pace.head_start(views.get(name) or JobView()))

    def _schedule_for_now(self, names: list[str], views: Mapping[str, JobView]) -> None:
        """Makes the jobs due. After word that a build has ended, the next looks follow quickly."""
        for name in names:
            ended = name in self._asked.hints and self._asked.hints[name].ended
            self.looks[name] = Look(self._now, self._now - (0 if ended else pace.head_start(views[name])))

    def _due(self, jobs: Mapping[str, Job], hinted: list[str]) -> list[Job]:
        """The jobs to read now. A routine look must first get a turn in the timetable."""

        def needs_turn(job: Job) -> bool:
            urgent = job.name in hinted or job.options.plain or self._guarding(job)
            return not urgent and not self.looks[job.name].booked

        due = [jobs[name] for name, look in self.looks.items() if look.due <= self._now + pace.slack(look, self._now)]
        put_off = self._book([job.name for job in due if needs_turn(job)])
        return [job for job in due if job.name not in put_off]

    def _guarding(self, job: Job) -> bool:
        return any(guard.needs_close_watch(job, self._record, one.status) for one in self._live(job.name))

    def _book(self, names: list[str]) -> list[str]:
        """Takes a turn in the timetable that keeps Jenkins' load even. Returns the jobs that must wait for it."""
        wait = self._services.store.budget.book("follow", len(names) / pace.REQUESTS_A_SECOND) if names else 0
        if wait <= 0.1:
            return []
        for name in names:
            self.looks[name] = replace(self.looks[name], due=self._now + wait, booked=True)
        return names

    def _read(self, job: Job) -> None:
        """Reads one job into the snapshot, and plans the next look at it."""
        name, view = job.name, (self._snapshot.jobs or {})[job.name]
        results_before, ended_before = self._ended(name), view.ended_builds()
        read = self._update(job, view)
        if view.ended_builds() - ended_before:
            view.last_end = self._now
        # An end that has been seen needs no hurry. It may be that of an older build, which a rerun has stopped.
        saw_an_end = results_before != self._ended(name) or 0 <= self._now - view.last_end < pace.SAME_END
        quiet_since = self._now - pace.head_start(view) if saw_an_end else self.looks[name].quiet_since
        if (pause := self._pause(job, self._now - quiet_since, read=read)) is None:
            del self.looks[name]
        else:
            self.looks[name] = Look(self._now + pause, quiet_since)

    def _update(self, job: Job, view: JobView) -> bool:
        """Updates the job's view and its followed builds from Jenkins. Returns whether the job could be read."""
        name, since, read = job.name, self._since(job, view), False
        pull = pull_ref(self._services, self._thread, since, self._record)
        pull = replace(pull, first_arguments=self._snapshot.first_arguments, awaiting_end=not self._guarding(job))
        try:
            states = job.driver.read(pull, builds=BUILDS)
            if job.options.plain and self._revision:
                states = [following.with_base_asked(one, self._live(name), self._revision.branch) for one in states]
            view.show(states, since)
            read = True
            for one in self._live(name):
                following.update(job, pull, self._record, one, states)
                one.status = following.with_wait_for_agent(self._repository.ci.server, one.status, self._now - MINUTE)
            if job.options.plain:
                self._snapshot.followed |= following.started_by_others(job, states, self._live(name))
        except (Refused, Unavailable) as error:  # Credentials can be mended too, and the next look is not far off.
            if isinstance(error, Refused) and error.status == 404:
                following.lose_job(view, self._live(name))
        return read

    def _ended(self, job: str) -> list[tuple[State, int | None]]:
        return [(one.state, one.number) for one in self._snapshot.of_job(job, self._revision) if not one.live]

    def _since(self, job: Job, view: JobView) -> float:
        """How old a shared reading may be. A plain job is read for all its pull requests by `shared_jobs`."""
        if not job.options.plain or self._guarding(job):
            return self._now
        hints = [one.at for name, one in self._asked.hints.items() if name in (job.name, EVERY)]
        starts = [one.since for one in self._live(job.name)]
        return min(self._now, max(self._now - pace.LONGEST_WHILE_LIVE, view.read_at, *hints, *starts))

    def _pause(self, job: Job, quiet: float, *, read: bool) -> float | None:
        """The seconds until the job's next look, or None if it needs none."""
        statuses, followed = self._snapshot.of_job(job.name, self._revision), bool(self._live(job.name))
        if self._guarding(job):
            return pace.GUARDING
        may_be_live = not read or any(status.live for status in self._snapshot.runs(job.name))
        if followed or (self._is_wanted(job) and may_be_live):
            return pace.while_live(quiet, followed=followed, shared=job.options.plain)
        if not self._listened_to or job.options.plain:
            return None
        unbuilt = any(not one.number or (self._revision and one.outdated(self._revision)) for one in statuses)
        return pace.while_idle(
            quiet, unbuilt=unbuilt, keep_checking=self._repository.settings.status_labels is not None
        )

    def _done_with_requests(self) -> list[Write]:
        """Removes the requests that this look has dealt with, and keeps any that came meanwhile."""
        asked = self._asked

        def rest(waiting: Requests | None) -> Requests:
            waiting = waiting or Requests()
            hints = {job: one for job, one in waiting.hints.items() if one != asked.hints.get(job)}
            return Requests(hints, {key: one for key, one in waiting.follow.items() if key not in asked.follow})

        return [REQUESTS.update(self._services.store, self._thread.key, rest)] if asked.hints or asked.follow else []
