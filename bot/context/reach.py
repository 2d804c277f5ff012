"""Skips the tasks of a repository that is "out of reach": a pattern covers its name, but the bot cannot write to it."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.context.services import Services
from bot.model import Repo, Thread
from bot.worker import Task


@dataclass(frozen=True)
class _Subject:
    """The part of any event's payload that says which repository it is about."""

    thread: Thread | None = None
    repo: Repo | None = None


def if_in_reach(handle: Callable[[Services, Task], None], services: Services) -> Callable[[Task], None]:
    """Wraps the handler of a task that an event sets off. The check is made here so that no webhook waits for it."""

    def run(task: Task) -> None:
        if services.settings.patterns:
            subject = task.payload(_Subject)
            repo = subject.thread.repo if subject.thread else subject.repo
            if repo and services.repositories.is_out_of_reach(repo):
                return
        handle(services, task)

    return run
