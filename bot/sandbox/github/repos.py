"""A repository: who may use it, its labels, its threads and its commits' results."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bot.sandbox.github import actions, commits, shapes
from bot.sandbox.github.accounts import LEVELS, NO_ROLE, Role, Team, User
from bot.sandbox.github.comments import Comment, DiffComment, Timeline
from bot.sandbox.github.errors import invalid
from bot.sandbox.github.issues import Issue
from bot.sandbox.github.pulls import PullRequest

if TYPE_CHECKING:
    from bot.sandbox.github.service import GitHub
    from bot.sandbox.github.webhooks import Delivery


@dataclass(eq=False)
class Label:
    id: int
    name: str
    color: str
    description: str | None
    archived_at: int | None = None
    archived_by: User | None = None


class Repo:
    def __init__(self, gh: GitHub, owner: User, name: str, *, private: bool, default_branch: str) -> None:
        self.gh, self.owner, self.name = gh, owner, name
        self.id = gh.next_id("repository")
        self.private, self.archived, self.is_fork = private, False, False
        self.has_issues = True
        self.default_branch = default_branch
        self.branches = {default_branch: secrets.token_hex(20)}
        self.pushes: list[tuple[str, str, str, int]] = []  # To pull requests' branches: name, before, after and time.
        self.created_at = self.pushed_at = self.gh.clock.now()
        self.listeners: list[Callable[[str, PullRequest], object]] = []
        self.grants: dict[User, Role] = {}
        self.team_grants: dict[Team, Role] = {}
        self.contributors: set[User] = set()
        self.associations: dict[str, str] = {}  # By login: an `author_association` to show instead of the usual one.
        self.label_index: dict[str, Label] = {}
        self.threads: dict[int, Issue] = {}
        self.open_count = 0
        self.pulls_at: dict[str, list[PullRequest]] = {}  # By each commit that has been their head.
        self.comments: Timeline[Comment] = Timeline()
        self.diff_comments: Timeline[DiffComment] = Timeline()
        self.statuses: dict[str, dict[str, commits.Status]] = {}
        self.workflow_runs: dict[str, list[actions.WorkflowRun]] = {}  # By commit.
        self.label_workflows: list[str] = []  # These run whenever a pull request gains or loses a label.

    def __repr__(self) -> str:
        return f"<Repo {self.full_name}>"

    @property
    def full_name(self) -> str:
        return f"{self.owner.login}/{self.name}"

    @property
    def pulls(self) -> list[PullRequest]:
        return [thread for thread in self.threads.values() if isinstance(thread, PullRequest)]

    def emit(self, event: str, sender: User, **payload: object) -> Delivery:
        site = self.gh.site
        payload |= {"repository": shapes.repo(site, self), "sender": shapes.user(site, sender)}
        if self.owner.type == "Organization":
            payload["organization"] = shapes.organization(site, self.owner)
        return self.gh.webhooks.emit(event, payload, self.owner, self)

    def rename(self, name: str, *, deliver: bool = True) -> Delivery:
        """The old name redirects, until another repository takes it."""
        with self.gh.webhooks.action(deliver):
            changes = {"repository": {"name": {"from": self.name}}}
            self.name = name.rpartition("/")[2]
            self.gh.repos[self.full_name.lower()] = self
            return self.emit("repository", self.gh.operator, action="renamed", changes=changes)

    def grant(
        self, login: str, role: str = "write", *, base: str | None = None, outside: bool = False, deliver: bool = True
    ) -> Delivery:
        """Gives a built-in role, or a custom one on a `base`. They join the organization too, unless `outside`."""
        with self.gh.webhooks.action(deliver):
            user, granted = self.gh.user(login), _role(role, base)
            before, self.grants[user] = self.grants.get(user), granted
            if not outside and self.owner.type == "Organization":
                self.owner.members.add(user)
            if not before:
                return self._emit_member("added", user, changes={"role_name": {"to": role}})
            change = {"from": before.permission, "to": granted.permission}
            return self._emit_member("edited", user, changes={"permission": change})

    def revoke(self, login: str, *, deliver: bool = True) -> Delivery:
        with self.gh.webhooks.action(deliver):
            del self.grants[user := self.gh.user(login)]
            return self._emit_member("removed", user)

    def grant_team(self, team: Team, role: str = "write", *, base: str | None = None) -> None:
        with self.gh.lock:
            self.team_grants[team] = _role(role, base)

    def role_of(self, user: User | None) -> Role:
        """The highest of all that they were granted."""
        if user is self.owner:
            return Role("admin", "admin")
        roles = [role for team, role in self.team_grants.items() if user and team.state_of(user) == "active"]
        roles += [self.grants[user]] if user in self.grants else []
        roles.append(NO_ROLE if self.private else Role("read", "read"))
        return max(roles, key=lambda role: role.rank)

    def association(self, user: User, stranger: str = "NONE") -> str:
        if user.login in self.associations:
            return self.associations[user.login]
        if user is self.owner:
            return "OWNER"
        if user in self.owner.members:
            return "MEMBER"
        if user in self.grants:
            return "COLLABORATOR"
        return "CONTRIBUTOR" if user in self.contributors else stranger

    @property
    def labels(self) -> list[str]:
        with self.gh.lock:
            return [label.name for label in self.label_index.values()]

    def find_label(self, name: str) -> Label | None:
        return self.label_index.get(name.casefold())

    def add_label(self, name: str, *, archived: bool = False, by: User | None = None, deliver: bool = True) -> Delivery:
        with self.gh.webhooks.action(deliver):
            self.check_label_name(name)
            if self.find_label(name):
                raise invalid("Label", "name", "already_exists")
            label = Label(self.gh.next_id("label"), name, "ededed", None if by else "")
            self.label_index[name.casefold()] = label
            if archived:
                self.archive_label(name)
            return self._emit_label("created", label, by)

    def archive_label(self, name: str) -> None:
        with self.gh.lock:
            label = self.label_index[name.casefold()]
            label.archived_at, label.archived_by = self.gh.clock.now(), self.gh.operator

    def rename_label(self, old: str, new: str, *, deliver: bool = True) -> Delivery:
        with self.gh.webhooks.action(deliver):
            label = self.label_index[new.casefold()] = self.label_index.pop(old.casefold())
            old, label.name = label.name, new
            return self._emit_label("edited", label, changes={"name": {"from": old}})

    def delete_label(self, name: str, *, deliver: bool = True) -> Delivery:
        with self.gh.webhooks.action(deliver):
            label = self.label_index.pop(name.casefold())
            for thread in self.threads.values():
                if label in thread.applied:
                    thread.applied.remove(label)
            return self._emit_label("deleted", label)

    @staticmethod
    def check_label_name(name: str) -> None:
        if not name.strip() or len(name) > 50:
            raise invalid("Label", "name")

    def open_issue(
        self,
        author: str,
        *,
        title: str = "Something is wrong",
        body: str | None = None,
        at: float | None = None,
        deliver: bool = True,
    ) -> Issue:
        with self.gh.webhooks.action(deliver):
            issue = Issue(self, self.gh.user(author), title, body, self.gh.clock.now(at))
            issue.delivery = issue.emit("opened", issue.user)
            return issue

    def open_pr(
        self,
        author: str,
        *,
        title: str = "Improve something",
        body: str | None = None,
        fork: bool | None = None,
        draft: bool = False,
        base: str | None = None,
        at: float | None = None,
        deliver: bool = True,
    ) -> PullRequest:
        """Unless `fork` says otherwise, it comes from a fork if its author cannot push here."""
        with self.gh.webhooks.action(deliver):
            user = self.gh.user(author)
            forked = not self.role_of(user).covers("write") if fork is None else fork
            pr = PullRequest(
                self, user, title, body, self.gh.clock.now(at), self._fork(user) if forked else self, base, draft
            )
            pr.tell("opened")
            pr.delivery = pr.emit("opened", user)
            return pr

    set_status = commits.set_status
    check_run = actions.check_run
    workflow_run = actions.workflow_run

    def _fork(self, user: User) -> Repo:
        name = f"{user.login}/{self.name}"
        if not (fork := self.gh.repos.get(name.lower())):
            fork = self.gh.add_repo(name, private=self.private, default_branch=self.default_branch)
            fork.is_fork = True
        return fork

    def _emit_member(self, action: str, user: User, **extra: object) -> Delivery:
        return self.emit("member", self.gh.operator, action=action, member=shapes.user(self.gh.site, user), **extra)

    def _emit_label(self, action: str, label: Label, by: User | None = None, **extra: object) -> Delivery:
        shape = shapes.label(self.gh.site, self, label)
        return self.emit("label", by or self.gh.operator, action=action, label=shape, **extra)


def _role(name: str, base: str | None) -> Role:
    if (base or name) not in LEVELS[1:]:
        raise ValueError(f"{base or name!r} is none of {', '.join(LEVELS[1:])}. A custom role needs one as its base.")
    return Role(name, base or name)
