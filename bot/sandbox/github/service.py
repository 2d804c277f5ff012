"""The simulated GitHub: its accounts, its repositories and its switches."""

import secrets
from collections.abc import Iterable, Mapping
from typing import Literal

from bot.sandbox.github import apps, rest, shapes
from bot.sandbox.github.accounts import Team, Token, User
from bot.sandbox.github.apps import App
from bot.sandbox.github.clock import Clock
from bot.sandbox.github.comments import Comment, Review
from bot.sandbox.github.issues import Issue
from bot.sandbox.github.limits import Limits
from bot.sandbox.github.quirks import Quirks
from bot.sandbox.github.repos import Repo
from bot.sandbox.github.rest.manifests import Manifests
from bot.sandbox.github.webhooks import Delivery, Hook, Webhooks
from bot.sandbox.server import Request, Response, Service

# Ids of comments and reviews overlap, as each kind has its own sequence, and do not fit in 32 bits.
_FIRST_IDS = dict.fromkeys(("issue_comment", "pull_request_review_comment", "review"), 3_000_000_000) | {
    "user": 20_000,
    "repository": 500_000,
    "issue": 2_500_000_000,
    "pull": 2_200_000_000,
}


class GitHub(Service):
    def __init__(self, *, enterprise: bool = False) -> None:
        super().__init__()
        self.enterprise = enterprise
        self.version = "3.21.0" if enterprise else None
        self.prefix = "/api/v3" if enterprise else ""
        self.graphql_path: str | None = "/api/graphql" if enterprise else "/graphql"  # None: it offers only REST.
        self.clock = Clock()
        self.quirks, self.limits = Quirks(), Limits(self.clock, on=not enterprise)
        self.graphql_limits = Limits(self.clock, on=not enterprise)  # A quota of its own, with one point for a query.
        self.texts: dict[str, Comment | Review | Issue] = {}  # By `node_id`.
        self.webhooks, self.manifests = Webhooks(self), Manifests(self)
        self.users: dict[str, User] = {}
        self.teams: dict[str, Team] = {}
        self.tokens: dict[str, Token] = {}
        self.apps: dict[str, App] = {}  # By slug.
        self.repos: dict[str, Repo] = {}  # By every name that each has had, in lower case.
        self.repos_by_id: dict[int, Repo] = {}
        self._ids = dict(_FIRST_IDS)
        self.operator = self.user("site-operator")  # Does whatever the driver names no one for.
        self.ghost = self.users["ghost"] = User(10137, "ghost")  # Stands for every deleted account.

    @property
    def url(self) -> str:
        """The REST base URL. Web pages are under `origin`."""
        return self.origin + self.prefix

    @property
    def site(self) -> shapes.Site:
        origin = self.origin or "http://127.0.0.1"
        return shapes.Site(origin + self.prefix, origin)

    def handle(self, request: Request) -> Response:
        with self.webhooks.action(self.webhooks.echo, background=True):
            return self.manifests.page(request) or rest.answer(self, request)

    def date(self) -> float:
        return self.clock.exact()

    def add_text(self, prefix: str, number: int, text: Comment | Review | Issue) -> None:
        self.texts[shapes.identity(prefix, number)["node_id"]] = text

    def stop(self) -> None:
        super().stop()
        self.webhooks.close()

    def next_id(self, kind: str) -> int:
        self._ids[kind] = number = self._ids.get(kind, 1000) + 1
        return number

    def user(self, login: str, type: str | None = None) -> User:
        """The account with this login. If it is new, it is of this `type`: by default a person, or a `name[bot]`."""
        with self.lock:
            if not (user := self.users.get(login.lower())):
                kind = type or ("Bot" if login.endswith("[bot]") else "User")
                user = self.users[login.lower()] = User(self.next_id("user"), login, kind, created_at=self.clock.now())
            return user

    def rename_user(self, old: str, new: str) -> None:
        """Keeps the id, and frees the old login for someone else."""
        with self.lock:
            user = self.users[new.lower()] = self.users.pop(old.lower())
            user.login = new
            self.repos |= {repo.full_name.lower(): repo for repo in self.repos_by_id.values() if repo.owner is user}

    def delete_user(self, login: str) -> None:
        """Frees the login, and deletes their forks. What they wrote stays."""
        with self.lock:
            user = self.users.pop(login.lower())
            user.deleted = True
            for repo in self.repos_by_id.values():
                for pr in repo.pulls:
                    if pr.fork and pr.user is user:
                        pr.head_repo = None

    def token(
        self, login: str, *, scopes: Iterable[str] = ("repo", "read:org"), permissions: Mapping[str, str] | None = None
    ) -> str:
        """A new classic token, or with `permissions` (such as {"issues": "write"}) a fine-grained one."""
        with self.lock:
            if permissions is None:
                token = Token(f"ghp_{secrets.token_hex(18)}", self.user(login), scopes=tuple(scopes))
            else:
                granted = {"metadata": "read", **permissions}
                token = Token(f"github_pat_{secrets.token_hex(41)}", self.user(login), permissions=granted)
            self.tokens[token.value] = token
            return token.value

    def revoke(self, token: str) -> None:
        with self.lock:
            del self.tokens[token]

    def add_repo(
        self, full_name: str, *, labels: Iterable[str] = (), private: bool = False, default_branch: str = "main"
    ) -> Repo:
        """Its owner is an organization, unless someone already has that login."""
        owner, name = full_name.split("/")
        with self.webhooks.action(deliver=False):
            repo = Repo(self, self.user(owner, "Organization"), name, private=private, default_branch=default_branch)
            self.repos[full_name.lower()] = self.repos_by_id[repo.id] = repo
            for label in labels:
                repo.add_label(label)
            return repo

    def add_team(
        self,
        full_name: str,
        members: Iterable[str] = (),
        *,
        pending: Iterable[str] = (),
        parent: Team | None = None,
        secret: bool = False,
    ) -> Team:
        org, slug = full_name.split("/")
        with self.webhooks.action(deliver=False):
            team = self.teams[full_name.lower()] = Team(self, self.user(org, "Organization"), slug, secret=secret)
            for login in members:
                team.add(login)
            for login in pending:
                team.invite(login)
            if parent:
                parent.children.append(team)
            return team

    def add_app(
        self,
        name: str,
        *,
        owner: str | None = None,
        permissions: Mapping[str, str] = apps.PERMISSIONS,
        events: Iterable[str] = tuple(apps.EVENTS),
    ) -> App:
        with self.lock:
            app = App(self, name, self.user(owner, "Organization") if owner else self.operator, permissions, events)
            self.apps[app.slug] = app
            return app

    def hook(
        self,
        url: str,
        secret: str | None,
        *,
        content_type: Literal["json", "form"] = "json",
        events: Iterable[str] = ("*",),
        scope: Literal["repository", "organization"] = "repository",
        app: App | None = None,
    ) -> Hook:
        """Sets the one hook that every repository delivers to. Only an organization's or an App's hears of teams."""
        with self.lock:
            kind = "integration" if app else scope
            hook = self.webhooks.hook = Hook(self.next_id("hook"), url, secret, content_type, tuple(events), kind, app)
            hook.created_at = self.clock.now()
            if app:
                app.hook = hook
            return hook

    def ping(self, repo: Repo | None = None, *, deliver: bool = True) -> Delivery:
        with self.webhooks.action(deliver):
            hook = self.webhooks.require_hook()
            fields = {"zen": "Small steps land.", "hook_id": hook.id, "hook": shapes.hook(self.site, self, hook, repo)}
            if repo and hook.scope == "repository":
                return repo.emit("ping", self.operator, **fields)
            return self.webhooks.emit("ping", fields, None)
