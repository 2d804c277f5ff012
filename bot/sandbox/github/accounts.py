"""People, organizations, teams, roles and tokens."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from bot.sandbox.github import shapes

if TYPE_CHECKING:
    from bot.sandbox.github.apps import Installation
    from bot.sandbox.github.repos import Repo
    from bot.sandbox.github.service import GitHub
    from bot.sandbox.github.webhooks import Delivery

LEVELS = ("none", "read", "triage", "write", "maintain", "admin")


@dataclass(eq=False)
class User:
    id: int
    login: str
    type: str = "User"  # Or "Bot", or "Organization".
    deleted: bool = False
    created_at: int = 0
    members: set[User] = field(default_factory=set, repr=False)  # Of an organization.


@dataclass(frozen=True)
class Role:
    name: str
    base: str  # The built-in role that it extends, or is.

    @property
    def rank(self) -> int:
        return LEVELS.index(self.base)

    def covers(self, level: str) -> bool:
        return self.rank >= LEVELS.index(level)

    @property
    def permission(self) -> str:
        """The older four-step scale, which has neither triage nor maintain."""
        return {"triage": "read", "maintain": "write"}.get(self.base, self.base)


NO_ROLE = Role("", "none")


@dataclass(eq=False)
class Token:
    """A classic token has `scopes`. A fine-grained or installation token has `permissions`."""

    value: str
    user: User
    scopes: tuple[str, ...] = ()
    permissions: dict[str, str] | None = None
    installation: Installation | None = None
    expires_at: float = math.inf

    def reaches(self, repo: Repo) -> bool:
        """Elsewhere it can only read what is public. A fine-grained token is no use to an outside collaborator."""
        if self.installation:
            return self.installation.covers(repo)
        if self.permissions is not None:
            return self.user is repo.owner or self.user in repo.owner.members
        return "repo" in self.scopes or ("public_repo" in self.scopes and not repo.private)


class Team:
    def __init__(self, gh: GitHub, org: User, slug: str, *, secret: bool) -> None:
        self.gh, self.org, self.slug = gh, org, slug
        self.id = gh.next_id("team")
        self.secret = secret  # Only its members can see it.
        self.created_at = gh.clock.now()
        self.states: dict[User, str] = {}
        self.children: list[Team] = []

    def state_of(self, user: User) -> str | None:
        """Gives "active", "pending" or None. Members of child teams are members."""
        if any(child.state_of(user) == "active" for child in self.children):
            return "active"
        return self.states.get(user)

    def invite(self, login: str) -> None:
        with self.gh.lock:
            self.states[self.gh.user(login)] = "pending"

    def add(self, login: str, *, deliver: bool = True) -> Delivery:
        with self.gh.webhooks.action(deliver):
            user = self.gh.user(login)
            self.states[user] = "active"
            self.org.members.add(user)
            return self._emit("added", user)

    def remove(self, login: str, *, deliver: bool = True) -> Delivery:
        with self.gh.webhooks.action(deliver):
            user = self.gh.user(login)
            del self.states[user]
            return self._emit("removed", user)

    def _emit(self, action: str, member: User) -> Delivery:
        site = self.gh.site
        payload = {
            "action": action,
            "scope": "team",
            "member": shapes.user(site, member),
            "team": shapes.team(site, self),
            "organization": shapes.organization(site, self.org),
            "sender": shapes.user(site, self.gh.operator),
        }
        return self.gh.webhooks.emit("membership", payload, self.org)
