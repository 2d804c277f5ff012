"""Which labels the writer of a command may add and remove."""

from collections.abc import Sequence
from dataclasses import replace

from bot.cache import lazy_property
from bot.comments import VERBS, Command, Verb
from bot.context.request import Request
from bot.features.labels import setters
from bot.github.labels import HistoryEntry
from bot.model import Role, User
from bot.protected_labels import is_protected
from bot.replies import labels as wording
from bot.replies import mistakes, refusals
from bot.state.labels import COMMANDED, CommandedLabels
from bot.state.progress import LabelPlan


class LabelAccess:
    """Answers questions about one label command, and asks GitHub only when an answer needs it."""

    def __init__(self, request: Request) -> None:
        self.request = request

    @lazy_property
    def current(self) -> tuple[str, ...]:
        """The thread's labels before this command."""
        return self.request.services.github.labels.on(self.request.thread)

    @lazy_property
    def history(self) -> list[HistoryEntry]:
        return self.request.services.github.labels.history(self.request.thread)

    def is_protected(self, label: str) -> bool:
        return is_protected(label, self.request.settings.protected_labels)

    def may_touch(self, label: str) -> bool:
        return not self.is_protected(label) or self.request.has(Role.COMMITTER)

    def is_status(self, label: str) -> bool:
        status = self.request.settings.status_labels
        return bool(status and self.request.thread.is_pull and status.has(label))

    def last_status(self, labels: Sequence[str]) -> str | None:
        """Of several status labels in a command, only this one is added."""
        return next(filter(self.is_status, reversed(labels)), None)

    def permitted(self, command: Command) -> Command | None:
        """The part of the command that may go ahead, if any. The reply gets the reason for the rest."""
        barred = [name for name in command.names if not self.may_touch(name)]
        if command.verb is Verb.UPDATE:  # Naming a protected label that is there already changes nothing.
            barred = [name for name in barred if name not in self.current]
        held = self._protected_status_in_the_way(command, barred)
        self._refuse_protected([*barred, *held])
        if held:
            barred += filter(self.is_status, command.names)
        barred += self._refuse_others([name for name in named_for_removal(command) if name not in barred])
        if not barred:
            return command
        if VERBS[command.verb].all_or_nothing:
            self.request.step.complain(mistakes.all_or_nothing(command.verb))
            return None
        names = tuple(name for name in command.names if name not in barred)
        return replace(command, names=names) if names else None

    def restrict(self, plan: LabelPlan, adding: Sequence[str]) -> None:
        """Takes out of a plan whatever its writer may not do now, and says so. `adding` is what they may still add.

        This covers the labels that `update` would remove without naming them, and access that was taken away while
        the plan waited.
        """
        if any(self.is_status(name) and name not in adding for name in plan.add):  # The old one is not replaced.
            plan.remove = [name for name in plan.remove if not self.is_status(name)]
        barred = [name for name in (*plan.add, *plan.remove) if not self.may_touch(name)]
        self._refuse_protected(barred)
        barred += self._refuse_others([name for name in plan.remove if name not in barred])
        plan.add = [name for name in plan.add if name in adding and name not in barred]
        plan.remove = [name for name in plan.remove if name not in barred]

    def _protected_status_in_the_way(self, command: Command, barred: list[str]) -> list[str]:
        """A new status label takes the place of the current one, which may be protected."""
        new = self.last_status([name for name in command.names if name not in barred])
        if command.verb is Verb.REMOVE or not new:
            return []
        return [name for name in self.current if self.is_status(name) and name != new and not self.may_touch(name)]

    def _refuse_protected(self, labels: list[str]) -> None:
        if labels:
            self.request.step.complain(wording.protected(list(dict.fromkeys(labels))))
            if unseen := self.request.services.github.people.unseen(self.request.repository.committers):
                self.request.step.complain(refusals.unseen_teams(unseen))

    def _refuse_others(self, labels: list[str]) -> list[str]:
        """Refuses and returns those that the writer, having no role, may not remove because someone else set them."""
        request, writer = self.request, self.request.said.user
        if not labels or request.settings.labels.allow == "anyone":
            return []
        # The role of anyone but the author was just looked up, so asking now costs nothing and spares the history.
        if not request.by_author and request.has(Role.TRIAGE):
            return []
        ordinary = [name for name in dict.fromkeys(labels) if not self.is_status(name)]
        others = [name for name in ordinary if any(user.id != writer.id for user in self._setters(name))]
        if not others or request.has(Role.TRIAGE):
            return []
        request.step.complain(wording.set_by_others(others))
        return others

    def _setters(self, label: str) -> list[User]:
        """Who may have set a label: nobody if the thread does not have it, or its setter is not on record."""
        services = self.request.services
        record = COMMANDED.get(services.store, self.request.thread.key) or CommandedLabels()
        existing = {name.casefold() for name in self.request.repository.labels().names}
        users: list[User | None] = []
        for entry in self._entries_that_added(label, existing):
            if not entry.user or not services.github.people.is_me(entry.user):
                users.append(entry.user)
            elif writer := setters.commanded_by(entry.subject, self.history, record):
                users.append(writer)
            else:  # The bot added it, perhaps for a command that used a former name.
                users += [setters.commanded_by(name, self.history, record) for name in record.added.keys() - existing]
        return [user for user in users if user]

    def _entries_that_added(self, label: str, existing: set[str]) -> list[HistoryEntry]:
        """The entries of the history that may have put this label on the thread.

        An entry names a label as it was called then. So a label with no entry may have been renamed, and may be any
        of those that were added under a name that is not in `existing`, the repository's names of today.
        """
        entries = setters.standing(self.history)
        if own := entries.get(label.casefold()):
            return [own]
        under_former_names = [entry for name, entry in entries.items() if name not in existing]
        return under_former_names if under_former_names and label in self.current else []


def named_for_removal(command: Command) -> list[str]:
    if command.verb is Verb.REPLACE:  # With a misspelt name it does nothing, and the known one may be either.
        return [name for name in command.names[:1] if name not in command.names[1:] and not command.unknown]
    return list(command.names) if command.verb is Verb.REMOVE else []
