"""How other tasks use the watcher (`watcher.py`): they `hint` that it should look, ask it to `follow` a build, and
read what it has `watched`.
"""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from bot.ci import BuildStatus, Revision, counted
from bot.config import RepoSettings
from bot.context.services import Services
from bot.features.builds import pace
from bot.model import Thread
from bot.state import tasks
from bot.state.thread import EVERY, load_record
from bot.state.watch import REQUESTS, SNAPSHOT, Followed, Hint, Requests
from bot.store import NewTask, Write
from bot.worker import Task


def hint(
    services: Services, thread: Thread, jobs: Iterable[str] = (EVERY,), *, ended: bool = False, at: float | None = None
) -> list[Write | NewTask]:
    """Has these jobs read now. With no list all are read, and the listeners are woken even if no build has changed."""
    hints = dict.fromkeys(jobs, Hint(at or time.time(), ended))
    return _ask(services, thread, Requests(hints), 0 if ended or EVERY in hints else pace.GATHER)


def status_posted(services: Services, thread: Thread, job: str, *, ended: bool) -> list[Write | NewTask]:
    """A hint from a commit status that links to one of the job's builds."""
    return _ask(services, thread, Requests({job: Hint(time.time(), ended, status=True)}), 0 if ended else pace.GATHER)


def follow(services: Services, thread: Thread, statuses: Sequence[BuildStatus]) -> list[Write | NewTask]:
    """Has these builds followed to their end. Safe to repeat."""
    settings = services.open(thread.repo).settings
    urgent = is_listened_to(settings) or any(one.approved for one in statuses)
    wanted = {status.request: Followed(replace(status), time.time()) for status in statuses if status.live}
    return _ask(services, thread, Requests(follow=wanted), 0 if urgent else pace.FIRST_LOOK)


def watched(services: Services, task: Task, thread: Thread, revision: Revision) -> list[BuildStatus] | None:
    """For listeners: every job's newest builds. None if the watcher has yet to look; it then wakes the listener."""
    if not (ci := services.open(thread.repo).settings.ci):
        return []
    if (snapshot := SNAPSHOT.get(services.store, thread.key)) is None:
        task.stage(*hint(services, thread))
        return None
    if snapshot.jobs is None:
        return snapshot.statuses(revision)
    notices = load_record(services.store, thread).notices
    return [
        status
        for name, view in snapshot.jobs.items()
        for status in counted(
            ci.options(name, plain=view.plain), snapshot.of_job(name, revision), revision, notices.get(name)
        )
    ]


def is_listened_to(settings: RepoSettings) -> bool:
    """Whether anything but a live reply may need the snapshot: a status label, an explanation or a commit status."""
    return tasks.has_listeners(settings) or bool(settings.ci and settings.ci.may_have_plain_jobs)


def _ask(services: Services, thread: Thread, more: Requests, delay: float) -> list[Write | NewTask]:
    def merged(waiting: Requests | None) -> Requests:
        waiting = waiting or Requests()
        return Requests(waiting.hints | more.hints, more.follow | waiting.follow)  # A repeat keeps the first `since`.

    if not more.hints and not more.follow:
        return []
    return [REQUESTS.update(services.store, thread.key, merged), tasks.watch(thread, delay)]
