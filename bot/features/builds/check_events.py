"""What a commit status or a check run that someone else posted means for the watcher and its listeners."""

from dataclasses import replace

from bot.context.services import Services
from bot.events import CommitChecked
from bot.features.builds import watch
from bot.model import MINUTE, Thread
from bot.state import tasks
from bot.state.thread import PULLS_OF
from bot.worker import Task


def note_check(services: Services, task: Task) -> None:
    """Passes a status or a check run on to the pull requests of its commit.

    One that links to a build of ours is a hint to the watcher. Any other is news for its listeners.
    """
    checked = task.payload(CommitChecked)
    repository, store = services.open(checked.repo), services.store
    jobs = repository.ci.jobs.values() if repository.settings.ci and checked.url else ()
    if checked.report and any(job.options.status == checked.report.check.name for job in jobs):
        return  # The bot hears its own statuses.
    linked = [
        (job.name, number)
        for job in jobs
        if (number := job.driver.pull_linked(checked.url)) and repository.ci.server.links_to(checked.url, job.path)
    ]
    for name, number in linked:
        task.stage(*watch.status_posted(services, Thread(checked.repo, number), name, ended=checked.ended))
        if checked.ended and (reader := tasks.remember(repository.settings, checked.repo.key, delay=5)):
            task.stage(store.listings.hint(checked.repo.id, name, number), *reader)
    if not linked and tasks.has_listeners(repository.settings):
        for number in _pulls_of(services, task, checked):
            task.stage(*tasks.listeners(repository.settings, Thread(checked.repo, number)))


def _pulls_of(services: Services, task: Task, checked: CommitChecked) -> list[int]:
    """The pull requests that have had this head. GitHub names none for a fork's commit, so the open ones are listed."""
    commit = f"{checked.repo.id}:{checked.commit}"
    if (numbers := PULLS_OF.get(services.store, commit)) is None:
        numbers = [pull.number for pull in services.github.open_pulls(checked.repo) if pull.head == checked.commit]
        task.stage(replace(PULLS_OF, keep=10 * MINUTE).put(services.store, commit, numbers))
    return numbers
