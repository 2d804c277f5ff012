"""GitHub Apps, their installations and their tokens."""

from __future__ import annotations

import re
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from bot.sandbox.github.accounts import Token, User

if TYPE_CHECKING:
    from bot.sandbox.github.repos import Repo
    from bot.sandbox.github.service import GitHub
    from bot.sandbox.github.webhooks import Hook

PERMISSIONS = {"issues": "write", "pull_requests": "write", "statuses": "read", "checks": "read", "members": "read"}

# The permission that an App needs in order to hear each event.
EVENTS = {
    "issue_comment": "issues",
    "issues": "issues",
    "pull_request": "pull_requests",
    "pull_request_review": "pull_requests",
    "pull_request_review_comment": "pull_requests",
    "status": "statuses",
    "check_run": "checks",
    "check_suite": "checks",
    "label": "metadata",
    "repository": "metadata",
    "member": "members",
    "membership": "members",
    "team": "members",
}


def slug_of(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")


class App:
    def __init__(
        self, gh: GitHub, name: str, owner: User, permissions: Mapping[str, str], events: Iterable[str]
    ) -> None:
        self.gh, self.name, self.owner = gh, name, owner
        self.id = gh.next_id("app")
        self.client_id = f"Iv23{secrets.token_hex(8)}"
        self.slug = slug_of(name)
        self.user = gh.user(f"{self.slug}[bot]")
        self.permissions = {"metadata": "read", **permissions}
        self.events = list(events)
        self.created_at = gh.clock.now()
        self.hook: Hook | None = None
        self.installations: dict[User, Installation] = {}
        key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
        self.public_key = key.public_key()
        self.pem = key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        ).decode()

    def install(self, account: str, repos: Iterable[Repo] | None = None) -> Installation:
        """Installs it on all of an account's repositories, or on those given. Its hook, if any, gets the events."""
        with self.gh.lock:
            owner = self.gh.user(account, "Organization")
            chosen = None if repos is None else set(repos)
            installation = Installation(self.gh.next_id("installation"), self, owner, dict(self.permissions), chosen)
            installation.created_at = self.gh.clock.now()
            self.installations[owner] = installation
            if self.hook:
                self.gh.webhooks.hook = self.hook
            return installation

    def installation_for(self, owner: User, repo: Repo | None = None) -> Installation | None:
        installation = self.installations.get(owner)
        return installation if installation and (repo is None or installation.covers(repo)) else None


@dataclass(eq=False)
class Installation:
    id: int
    app: App
    account: User
    permissions: dict[str, str]  # Those that the owner accepted, which may be fewer than the App now asks for.
    repos: set[Repo] | None  # None is all of them.
    suspended: bool = False
    created_at: int = 0

    @property
    def selection(self) -> str:
        return "all" if self.repos is None else "selected"

    def covers(self, repo: Repo) -> bool:
        return repo.owner is self.account and (self.repos is None or repo in self.repos)

    def hears(self, event: str) -> bool:
        return not self.suspended and event in self.app.events and EVENTS.get(event) in self.permissions

    def mint(self) -> Token:
        """A token keeps the permissions that it was made with."""
        value = f"ghs_{self.app.id}_" + ".".join(secrets.token_urlsafe(size) for size in (24, 120, 64))
        granted = dict(self.permissions)
        token = Token(
            value, self.app.user, permissions=granted, installation=self, expires_at=self.app.gh.clock.now() + 3600
        )
        self.app.gh.tokens[value] = token
        return token
