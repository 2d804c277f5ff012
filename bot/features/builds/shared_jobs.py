"""The watcher's part for plain jobs: it reads each one once for all its pull requests, and hints at those that changed.

That is also how a build is found which the bot did not start, such as a rebuild in Jenkins.
"""

import time
from contextlib import suppress

from bot import parallel
from bot.ci import Job
from bot.context.services import Services
from bot.features.builds import pace, watch
from bot.model import Later, Refused, Repo, Thread, Unavailable
from bot.state.thread import load_record
from bot.state.watch import Sweep
from bot.worker import Task


def sweep(services: Services, task: Task) -> None:
    """The handler of a `watch-jobs` task."""
    repo, progress, now = task.payload(Repo), task.progress(Sweep), time.time()
    if not (jobs := [job for job in services.open(repo).ci.jobs.values() if job.options.plain]):
        return
    since = now - pace.SHARED_FOR  # Repositories that share a job share its reading too.
    changed: dict[int, list[str]] = {}
    busy = False

    def look(job: Job) -> None:
        nonlocal busy
        with suppress(Refused, Unavailable):  # The next look is not far off.
            activity = job.driver.activity(since)
            before = progress.seen.get(job.name, {})
            progress.seen[job.name] = seen = {number: one.digest for number, one in activity.items()}
            for number in {*seen, *before}:
                if seen.get(number) != before.get(number):
                    changed.setdefault(number, []).append(job.name)
            busy |= any(one.unfinished for one in activity.values())

    parallel.each(look, jobs)
    for number, names in changed.items():
        if load_record(services.store, thread := Thread(repo, number)).head:  # Or it is another repository's number.
            task.stage(*watch.hint(services, thread, names, ended=True, at=since))
    progress.quiet_since = now if changed else min(progress.quiet_since, now)
    raise Later(pace.for_shared_jobs(now - progress.quiet_since, busy=busy, jobs=len(jobs)), hold=False)
