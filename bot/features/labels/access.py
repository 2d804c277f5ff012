"""Which labels the writer of a command may add and remove."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from bot.comments import Command, Verb
from bot.context.request import Request
from bot.model import Role
from bot.protected_labels import is_protected
from bot.replies import mistakes, refusals


class LabelAccess:
    """Answers questions about one label command, and asks GitHub only when an answer needs it."""

    def __init__(self, request: Request) -> None:
        self.request = request

    @cached_property
    def current(self) -> tuple[str, ...]:
        """The thread's labels before this command."""
        return self.request.services.github.labels.on(self.request.thread)

    def may_touch(self, label: str) -> bool:
        return not is_protected(label, self.request.settings.labels.protected) or self.request.has(Role.COMMITTER)

    def is_status(self, label: str) -> bool:
        status = self.request.settings.status_labels
        return bool(status and self.request.thread.is_pull and status.has(label))

    def last_status(self, labels: Sequence[str]) -> str | None:
        """Of several status labels in a command, only this one is added."""
        return next(filter(self.is_status, reversed(labels)), None)

    def permitted(self, command: Command) -> Command | None:
        """The part of the command that may go ahead, if any. The reply gets the reason for the rest."""
        request = self.request
        barred = [name for name in command.names if not self.may_touch(name)]
        if barred and command.verb is Verb.UPDATE:  # Naming a protected label that is there already changes nothing.
            barred = [name for name in barred if name not in self.current]
        if not (guarded := barred + (held := self._held_status(command, barred))):
            return command
        unseen = request.services.github.people.unseen(request.repository.committers)
        request.step.complain(
            refusals.protected(list(dict.fromkeys(guarded))), *[refusals.unseen_teams(unseen)] * bool(unseen)
        )
        barred += filter(self.is_status, command.names if held else ())
        if command.verb in (Verb.UPDATE, Verb.REPLACE):
            request.step.complain(mistakes.all_or_nothing(command.verb))
            return None
        names = tuple(name for name in command.names if name not in barred)
        if plan := request.step.labels:  # Access was taken away while the command waited.
            plan.add, plan.remove = ([name for name in left if name not in barred] for left in (plan.add, plan.remove))
        return replace(command, names=names) if names else None

    def _held_status(self, command: Command, barred: list[str]) -> list[str]:
        """A new status label takes the place of the current one, which may be protected."""
        new = self.last_status([name for name in command.names if name not in barred])
        if command.verb is Verb.REMOVE or not new:
            return []
        return [name for name in self.current if self.is_status(name) and name != new and not self.may_touch(name)]
