"""What people write on a thread: conversation comments, diff comments, reviews and reactions."""

from __future__ import annotations

import time
from bisect import bisect_left, insort
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from bot.sandbox.github import shapes, thread_shapes

if TYPE_CHECKING:
    from bot.sandbox.github.accounts import User
    from bot.sandbox.github.issues import Issue
    from bot.sandbox.github.pulls import PullRequest
    from bot.sandbox.github.service import GitHub
    from bot.sandbox.github.webhooks import Delivery


@dataclass(frozen=True)
class Reaction:
    id: int
    user: User
    content: str
    at: float


@dataclass(frozen=True)
class Edit:
    user: User
    before: str
    after: str
    at: float

    @property
    def login(self) -> str:
        return self.user.login


class Reactable:
    def __init__(self, gh: GitHub, user: User, at: int) -> None:
        self.gh, self.user = gh, user
        self.created_at = self.updated_at = at
        self.reaction_log: list[Reaction] = []

    @property
    def author(self) -> str:
        return self.user.login

    @property
    def reactions(self) -> list[str]:
        """Such as ["+1"], oldest first. `reaction_log` says whose they are."""
        return [reaction.content for reaction in self.reaction_log]

    def react(self, login: str, content: str = "+1") -> Reaction:
        with self.gh.lock:
            user = self.gh.user(login)
            for reaction in self.reaction_log:
                if reaction.user is user and reaction.content == content:
                    return reaction
            self.reaction_log.append(reaction := Reaction(self.gh.next_id("reaction"), user, content, time.time()))
            if self.gh.quirks.reactions_touch:
                self.touch(self.gh.clock.now())
            return reaction

    def touch(self, at: int) -> None:
        self.updated_at = max(self.updated_at, at)


class Comment(Reactable):
    """A comment in the conversation."""

    kind, node_prefix = "issue_comment", "IC"
    delivery: Delivery  # Of `created`.

    def __init__(self, thread: Issue, user: User, body: str, at: int) -> None:
        super().__init__(thread.gh, user, at)
        self.thread, self.body = thread, body
        self.id = self.gh.next_id(self.kind)
        self.edits: list[Edit] = []

    def __repr__(self) -> str:
        return f"<{type(self).__name__} by {self.author}: {self.body!r}>"

    def publish(self) -> None:
        self._list()
        self.gh.add_text(self.node_prefix, self.id, self)
        self.thread.touch(self.updated_at)
        self.delivery = self._emit("created", self.user)

    def edit(self, login: str, body: str, *, at: float | None = None, deliver: bool = True) -> Delivery:
        with self.gh.webhooks.action(deliver):
            editor, before, self.body = self.gh.user(login), self.body, body
            self.edits.append(Edit(editor, before, body, self.gh.clock.exact() if at is None else at))
            self.touch(self.gh.clock.now(at))
            self.thread.touch(self.gh.clock.now(at))
            return self._emit("edited", editor, changes={"body": {"from": before}})

    def delete(self, login: str | None = None, *, deliver: bool = True) -> Delivery:
        with self.gh.webhooks.action(deliver):
            self._unlist()
            del self.gh.texts[shapes.identity(self.node_prefix, self.id)["node_id"]]
            return self._emit("deleted", self.gh.user(login) if login else self.user)

    def touch(self, at: int) -> None:
        self._timeline().touch(self, max(self.updated_at, at))

    def _timeline(self) -> Timeline[Any]:
        return self.thread.repo.comments

    def _siblings(self) -> dict[int, Any]:
        return self.thread.conversation

    def _list(self) -> None:
        self._siblings()[self.id] = self
        self._timeline().add(self)

    def _unlist(self) -> None:
        del self._siblings()[self.id]
        self._timeline().remove(self)

    def _emit(self, action: str, sender: User, **extra: object) -> Delivery:
        issue, comment = thread_shapes.issue(self.gh.site, self.thread), thread_shapes.comment(self.gh.site, self)
        return self.thread.repo.emit(self.kind, sender, action=action, issue=issue, comment=comment, **extra)


class DiffComment(Comment):
    kind, node_prefix = "pull_request_review_comment", "PRRC"
    thread: PullRequest

    def __init__(self, review: Review, body: str, at: int, reply_to: DiffComment | None) -> None:
        super().__init__(review.pr, review.user, body, at)
        self.review, self.reply_to = review, reply_to

    def _timeline(self) -> Timeline[Any]:
        return self.thread.repo.diff_comments

    def _siblings(self) -> dict[int, Any]:
        return self.thread.diff_conversation

    def _emit(self, action: str, sender: User, **extra: object) -> Delivery:
        pull, comment = thread_shapes.pull(self.gh.site, self.thread), thread_shapes.diff_comment(self.gh.site, self)
        return self.thread.repo.emit(self.kind, sender, action=action, pull_request=pull, comment=comment, **extra)


class Review:
    delivery: Delivery  # Of `submitted`.

    def __init__(self, pr: PullRequest, user: User, body: str | None) -> None:
        self.gh, self.pr, self.user, self.body = pr.gh, pr, user, body
        self.id, self.sha, self.state = self.gh.next_id("review"), pr.sha, "pending"
        self.submitted_at: int | None = None
        self._drafts: list[DiffComment] = []
        self.edits: list[Edit] = []
        pr.reviews.append(self)
        self.gh.add_text("PRR", self.id, self)

    def draft(self, body: str, *, reply_to: DiffComment | None = None, at: float | None = None) -> DiffComment:
        """A comment on the diff, which nobody else sees until the review is submitted."""
        with self.gh.lock:
            self._drafts.append(
                comment := DiffComment(self, body, self.gh.clock.now(at), reply_to and (reply_to.reply_to or reply_to))
            )
            return comment

    def submit(self, state: str, *, at: float | None = None, deliver: bool = True) -> Delivery:
        with self.gh.webhooks.action(deliver):
            self.state, self.submitted_at = state.lower(), self.gh.clock.now(at)
            self.pr.touch(self.submitted_at)
            self.pr.requested = [name for name in self.pr.requested if name != self.user.login]
            # With a summary's `submitted`, GitHub sends an `edited` that changes nothing.
            if self.body and self.gh.quirks.review_edited_first:
                self._emit("edited", self.user, changes={})
            self.delivery = self._emit("submitted", self.user)
            if self.body and not self.gh.quirks.review_edited_first:
                self._emit("edited", self.user, changes={})
            for comment in self._drafts:
                if self.gh.quirks.submitting_touches:
                    comment.updated_at = self.submitted_at
                comment.publish()
            return self.delivery

    def edit(self, login: str, body: str, *, deliver: bool = True) -> Delivery:
        with self.gh.webhooks.action(deliver):
            before, self.body = self.body, body
            self.edits.append(Edit(self.gh.user(login), before or "", body, self.gh.clock.exact()))
            return self._emit("edited", self.gh.user(login), changes={"body": {"from": before or ""}})

    def dismiss(self, login: str, *, deliver: bool = True) -> Delivery:
        with self.gh.webhooks.action(deliver):
            self.state = "dismissed"
            self.pr.touch(self.gh.clock.now())
            return self._emit("dismissed", self.gh.user(login))

    def _emit(self, action: str, sender: User, **extra: object) -> Delivery:
        pull, review = thread_shapes.pull(self.gh.site, self.pr), thread_shapes.review(self.gh.site, self)
        extra |= {"action": action, "pull_request": pull, "review": review}
        return self.pr.repo.emit("pull_request_review", sender, **extra)


C = TypeVar("C", bound=Comment)


class Timeline(Generic[C]):
    """A repository's comments of one kind, kept in order of update so that `since` reads only what it returns."""

    def __init__(self) -> None:
        self.by_id: dict[int, C] = {}
        self._by_update: list[C] = []

    def add(self, comment: C) -> None:
        self.by_id[comment.id] = comment
        insort(self._by_update, comment, key=_position)

    def remove(self, comment: C) -> None:
        del self.by_id[comment.id]
        del self._by_update[bisect_left(self._by_update, _position(comment), key=_position)]

    def touch(self, comment: C, at: int) -> None:
        self.remove(comment)
        comment.updated_at = at
        self.add(comment)

    def since(self, at: float) -> list[C]:
        return self._by_update[bisect_left(self._by_update, (at, 0), key=_position) :]


def _position(comment: Comment) -> tuple[float, int]:
    return comment.updated_at, comment.id
