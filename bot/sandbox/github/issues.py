"""An issue, and all that a pull request has in common with one."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bot.sandbox.github import shapes, thread_shapes
from bot.sandbox.github.comments import Comment, Edit, Reactable
from bot.sandbox.github.errors import invalid

if TYPE_CHECKING:
    from bot.sandbox.github.accounts import User
    from bot.sandbox.github.repos import Label, Repo
    from bot.sandbox.github.webhooks import Delivery


@dataclass(frozen=True)
class LabelWrite:
    login: str
    action: str  # "add" or "remove".
    names: tuple[str, ...]  # As they were asked for.
    changed: tuple[str, ...]  # Those that came or went, in the repository's spelling.
    at: float


@dataclass(frozen=True)
class ThreadEvent:
    id: int
    what: str  # "labeled", "unlabeled", "review_requested" or "review_request_removed".
    subject: Label | str  # The label, or the reviewer's login or org/team.
    user: User
    at: int


class Issue(Reactable):
    is_pull = False
    delivery: Delivery  # Of `opened`.

    def __init__(self, repo: Repo, user: User, title: str, body: str | None, at: int) -> None:
        super().__init__(repo.gh, user, at)
        self.repo, self.title, self.body = repo, title, body
        self.id = self.issue_id = repo.gh.next_id("issue")
        self.number = len(repo.threads) + 1
        self.state = "open"
        self.closed_at: int | None = None
        self.locked = False
        self.deleted = False  # REST answers 410 for it.
        self.visible_at = time.time() + repo.gh.quirks.lag if repo.gh.quirks.lag else 0.0
        self.applied: list[Label] = []
        self.label_log: list[LabelWrite] = []  # Every write, whether or not it changed anything.
        self.events: list[ThreadEvent] = []
        self.conversation: dict[int, Comment] = {}
        self.edits: list[Edit] = []  # Of the description.
        repo.gh.add_text("I", self.id, self)
        repo.threads[self.number] = self
        repo.open_count += 1

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.repo.full_name}#{self.number}>"

    @property
    def lagging(self) -> bool:
        """Whether the API does not know it yet: see `Quirks.lag`."""
        return self.visible_at > time.time()

    @property
    def labels(self) -> list[str]:
        with self.gh.lock:
            return [label.name for label in self.applied]

    @property
    def comments(self) -> list[Comment]:
        """The conversation, oldest first, without what was deleted."""
        with self.gh.lock:
            return list(self.conversation.values())

    def comments_by(self, login: str) -> list[Comment]:
        return [comment for comment in self.comments if comment.author.lower() == login.lower()]

    def emit(self, action: str, sender: User, **extra: object) -> Delivery:
        return self.repo.emit("issues", sender, action=action, issue=thread_shapes.issue(self.gh.site, self), **extra)

    def comment(self, login: str, body: str, *, at: float | None = None, deliver: bool = True) -> Comment:
        with self.gh.webhooks.action(deliver):
            comment = Comment(self, self.gh.user(login), body, self.gh.clock.now(at))
            comment.publish()
            return comment

    def edit(
        self,
        login: str | None = None,
        *,
        title: str | None = None,
        body: str | None = None,
        at: float | None = None,
        deliver: bool = True,
    ) -> Delivery:
        with self.gh.webhooks.action(deliver):
            changes, editor = {}, self._act(login, at)
            if title is not None:
                changes["title"], self.title = {"from": self.title}, title
            if body is not None:
                self.edits.append(Edit(editor, self.body or "", body, self.gh.clock.now(at)))
                changes["body"], self.body = {"from": self.body or ""}, body
            return self.emit("edited", editor, changes=changes)

    def close(self, login: str | None = None, *, at: float | None = None, deliver: bool = True) -> Delivery:
        with self.gh.webhooks.action(deliver):
            self._set_state("closed", self.gh.clock.now(at))
            return self.emit("closed", self._act(login, at))

    def reopen(self, login: str | None = None, *, at: float | None = None, deliver: bool = True) -> Delivery:
        with self.gh.webhooks.action(deliver):
            self._set_state("open", None)
            return self.emit("reopened", self._act(login, at))

    def add_labels(self, login: str, *names: str, deliver: bool = True) -> list[Delivery]:
        """Creates any that the repository lacks. Gives a delivery for each label that came."""
        with self.gh.webhooks.action(deliver):
            return self._relabel(login, "add", names, [*self.labels, *names])

    def remove_labels(self, login: str, *names: str, deliver: bool = True) -> list[Delivery]:
        with self.gh.webhooks.action(deliver):
            going = [self.repo.find_label(name) for name in names]
            return self._relabel(login, "remove", names, [label.name for label in self.applied if label not in going])

    def _relabel(self, login: str, action: str, asked: tuple[str, ...], wanted: Iterable[str]) -> list[Delivery]:
        user = self.gh.user(login)
        before, self.applied = self.applied, self._resolve(wanted, user)
        changes = [("unlabeled", label) for label in before if label not in self.applied]
        changes += [("labeled", label) for label in self.applied if label not in before]
        self.events += [
            ThreadEvent(self.gh.next_id("event"), what, label, user, self.gh.clock.now()) for what, label in changes
        ]
        changed = tuple(label.name for _, label in changes)
        self.label_log.append(LabelWrite(user.login, action, asked, changed, time.time()))
        if changes:
            self.touch(self.gh.clock.now())
        return [self.emit(what, user, label=shapes.label(self.gh.site, self.repo, label)) for what, label in changes]

    def _resolve(self, names: Iterable[str], user: User) -> list[Label]:
        """Checks the whole list before it creates anything."""
        distinct = {name.casefold(): name for name in names}
        if len(distinct) > 100:
            raise invalid("Issue", "labels", message="Issues cannot have more than 100 labels")
        for name in distinct.values():
            self.repo.check_label_name(name)
            if (label := self.repo.find_label(name)) and label.archived_at and label not in self.applied:
                raise invalid("Label", "name", message=f"{label.name} is archived")
        for name in distinct.values():
            if not self.repo.find_label(name):
                self.repo.add_label(name, by=user)
        return [self.repo.label_index[key] for key in distinct]

    def _act(self, login: str | None, at: float | None) -> User:
        self.touch(self.gh.clock.now(at))
        return self.gh.user(login) if login else self.user

    def _set_state(self, state: str, closed_at: int | None) -> None:
        if state == self.state:
            raise ValueError(f"{self} is already {state}.")
        self.state, self.closed_at = state, closed_at
        self.repo.open_count += 1 if state == "open" else -1
