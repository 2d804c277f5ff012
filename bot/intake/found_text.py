"""Decides about a text that catch-up found and that may have been edited.

Anyone with write access can edit anyone's comment, and REST does not say who did. So GraphQL is asked, and the commands
run only if nobody but their writer has touched the text. Otherwise the writer is asked to post them again.
"""

from dataclasses import replace

from bot.context.services import Services
from bot.events import Said
from bot.github.graphql import EditHistory
from bot.intake import routing, versions
from bot.model import DAY
from bot.state.comment import TAKEN
from bot.state.intake import FoundText
from bot.worker import Task

REMEMBERED_FOR = 7 * DAY  # For this long the inbox is sure to know whether a comment has been run.


def check(services: Services, task: Task) -> None:
    """The handler of a `found-text` task."""
    found = task.payload(FoundText)
    if not versions.nothing_missed(services, found.said):
        repo = found.said.thread.repo
        history = services.github.graphql.edit_history(repo, found.node_id) if found.node_id else None
        _hand_on(services, task, _judged(services, found.said, history))


def give_up(services: Services, task: Task, reason: str) -> None:
    """Passes the text on with an unknown editor, since GitHub never said who edited it."""
    _hand_on(services, task, _judged(services, task.payload(FoundText).said, None))


def _judged(services: Services, said: Said, history: EditHistory | None) -> Said:
    """The event that the lost webhook would have brought, or one with an unknown editor."""
    if history is None:
        return replace(said, editor="unknown")
    said, typed = replace(said, body=history.body), said.at
    published = max(typed, history.submitted or 0)  # A diff comment can wait in a draft review.
    if not history.only_by_writer:
        return replace(said, at=history.last_edited or published, editor="unknown")
    if history.last_edited is None or history.last_edited < published:
        return replace(said, at=published, drafted=typed)
    since = services.repositories.since.get(said.thread.repo.key, 0)
    recent = published >= max(since, services.github.now() - REMEMBERED_FOR)
    if not recent and TAKEN.get(services.store, said.source) is None:  # Nothing tells which of its commands are new.
        return replace(said, at=history.last_edited, editor="unknown")
    # It may have held these commands from the start, so it approves only what could be seen then.
    return replace(said, at=history.last_edited, before="", drafted=typed)


def _hand_on(services: Services, task: Task, said: Said) -> None:
    if said.at >= services.horizon(said.thread.repo.key):
        task.stage(*routing.work_for(services, said))
