"""A pull request: pushes, drafts, merging and reviews."""

from __future__ import annotations

import secrets
import time
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from bot.sandbox.github import thread_shapes
from bot.sandbox.github.comments import DiffComment, Review
from bot.sandbox.github.issues import Issue, ThreadEvent

if TYPE_CHECKING:
    from bot.sandbox.github.accounts import User
    from bot.sandbox.github.repos import Repo
    from bot.sandbox.github.webhooks import Delivery


class PullRequest(Issue):
    is_pull = True

    def __init__(
        self, repo: Repo, user: User, title: str, body: str | None, at: int, head: Repo, base: str | None, draft: bool
    ) -> None:
        super().__init__(repo, user, title, body, at)
        self.id = repo.gh.next_id("pull")  # Not the id that it has as an issue.
        self.gh.add_text("PR", self.id, self)
        self.head_repo: Repo | None = head  # None is a deleted fork.
        self.fork, self.draft = head is not repo, draft
        self.branch, self.base = f"change-{self.number}", base or repo.default_branch
        self.base_sha = repo.branches.setdefault(self.base, secrets.token_hex(20))
        self.shas: list[str] = []  # Every head that it has had, oldest first.
        self.merged_by: User | None = None
        self.merge_sha: str | None = None
        self.reviews: list[Review] = []
        self.diff_conversation: dict[int, DiffComment] = {}
        self.conflicts = False  # With the base branch. No webhook tells when this changes.
        self.requested: list[str] = []  # The logins, and teams as org/team, whose review is awaited.
        self._first_read: dict[tuple[str, str], float] = {}  # By head and base.
        self._move_head(None, at)

    @property
    def sha(self) -> str:
        return self.shas[-1]

    @property
    def merged(self) -> bool:
        return self.merged_by is not None

    @property
    def diff_comments(self) -> list[DiffComment]:
        with self.gh.lock:
            return list(self.diff_conversation.values())

    def mergeable(self) -> bool | None:
        """GitHub begins to work this out when it is asked, and says null until it knows."""
        asked = self._first_read.setdefault((self.sha, self.base_sha), time.time())
        return (
            None if self.state != "open" or time.time() < asked + self.gh.quirks.mergeable_lag else not self.conflicts
        )

    def emit(self, action: str, sender: User, **extra: object) -> Delivery:
        shape = thread_shapes.full_pull(self.gh.site, self)
        return self.repo.emit("pull_request", sender, action=action, number=self.number, pull_request=shape, **extra)

    def tell(self, what: str) -> None:
        """Calls the repository's listeners once the lock is released, and before the webhook is sent."""
        with self.gh.webhooks.action() as action:
            action.callbacks += [partial(listener, what, self) for listener in self.repo.listeners]

    def push(
        self, login: str | None = None, *, sha: str | None = None, at: float | None = None, deliver: bool = True
    ) -> Delivery:
        with self.gh.webhooks.action(deliver):
            before = self.sha
            self._move_head(sha, self.gh.clock.now(at))
            self.base_sha = self.repo.branches[self.base]
            self.tell("pushed")
            return self.emit("synchronize", self._act(login, at), before=before, after=self.sha)

    def merge(self, login: str | None = None, *, at: float | None = None, deliver: bool = True) -> Delivery:
        with self.gh.webhooks.action(deliver):
            super()._set_state("closed", self.gh.clock.now(at))
            self.merged_by = self._act(login or self.gh.operator.login, at)
            self.merge_sha = self.repo.branches[self.base] = secrets.token_hex(20)
            self.repo.pushed_at = self.gh.clock.now(at)
            self.repo.contributors.add(self.user)
            self.tell("merged")
            return self.emit("closed", self.merged_by)

    def set_draft(self, draft: bool = True, *, at: float | None = None, deliver: bool = True) -> Delivery:
        with self.gh.webhooks.action(deliver):
            self.draft = draft
            return self.emit("converted_to_draft" if draft else "ready_for_review", self._act(None, at))

    def retarget(self, base: str, *, at: float | None = None, deliver: bool = True) -> Delivery:
        with self.gh.webhooks.action(deliver):
            changes = {"base": {"ref": {"from": self.base}, "sha": {"from": self.base_sha}}}
            self.base, self.base_sha = base, self.repo.branches.setdefault(base, secrets.token_hex(20))
            self.tell("retargeted")
            return self.emit("edited", self._act(None, at), changes=changes)

    def request_review(
        self, reviewer: str, *, by: str | None = None, withdraw: bool = False, deliver: bool = True
    ) -> Delivery:
        """Asks a login or an org/team for a review, or takes that back. A person's review ends their request."""
        with self.gh.webhooks.action(deliver):
            self.requested = [name for name in self.requested if name != reviewer] + [reviewer] * (not withdraw)
            what, user = "review_request_removed" if withdraw else "review_requested", self._act(by, None)
            self.events.append(ThreadEvent(self.gh.next_id("event"), what, reviewer, user, self.updated_at))
            return self.emit(what, user, **thread_shapes.requested(self.gh.site, self.repo, reviewer))

    def review(
        self,
        login: str,
        state: str = "commented",
        body: str | None = None,
        *,
        at: float | None = None,
        deliver: bool = True,
    ) -> Review:
        """`state` is approved, changes_requested, commented, or pending for a draft, which sends nothing."""
        if state.lower() not in ("approved", "changes_requested", "commented", "pending"):
            raise ValueError(f"{state!r} is no state of a new review.")
        with self.gh.webhooks.action(deliver):
            review = Review(self, self.gh.user(login), body)
            if state.lower() != "pending":
                review.submit(state, at=at)
            return review

    def diff_comment(
        self,
        login: str,
        body: str,
        *,
        reply_to: DiffComment | None = None,
        at: float | None = None,
        deliver: bool = True,
    ) -> DiffComment:
        """A lone comment on the diff, which GitHub wraps in a review with no summary."""
        with self.gh.webhooks.action(deliver):
            review = self.review(login, "pending")
            comment = review.draft(body, reply_to=reply_to, at=at)
            review.submit("commented", at=at)
            return comment

    def _relabel(self, login: str, action: str, asked: tuple[str, ...], wanted: Iterable[str]) -> list[Delivery]:
        """Each change sets off the repository's `label_workflows`, and cancels their runs that are under way."""
        deliveries = super()._relabel(login, action, asked, wanted)
        for name in self.repo.label_workflows * len(deliveries):
            earlier = [run for run in self.repo.workflow_runs.get(self.sha, ()) if run.name == name]
            new = self.repo.workflow_run(self.sha, name, [name])
            for run in earlier:
                run.finish("cancelled")
            new.start()
        return deliveries

    def _move_head(self, sha: str | None, at: int) -> None:
        self.shas.append(sha or secrets.token_hex(20))
        if self not in (pulls := self.repo.pulls_at.setdefault(self.sha, [])):
            pulls.append(self)
        if self.head_repo:
            self.head_repo.pushes.append(
                (self.branch, self.head_repo.branches.get(self.branch, "0" * 40), self.sha, at)
            )
            self.head_repo.branches[self.branch], self.head_repo.pushed_at = self.sha, at

    def _set_state(self, state: str, closed_at: int | None) -> None:
        if self.merged:
            raise ValueError(f"{self} is merged.")
        super()._set_state(state, closed_at)
        self.tell("closed" if closed_at else "reopened")
