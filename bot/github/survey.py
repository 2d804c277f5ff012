"""What only `prbot init` and `prbot doctor` read. None stands for "GitHub does not show it to these credentials"."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar
from urllib.parse import quote

from bot.config import GitHubSettings, Secrets
from bot.github.client import GitHub
from bot.github.credentials import App
from bot.github.transport import Answer, Transport, check_outage, understood
from bot.model import Refused, Repo

T = TypeVar("T")

# For each permission, a read that needs it. `{branch}` is the default branch.
_READS = {
    "issues": "issues",
    "pull_requests": "pulls",
    "statuses": "commits/{branch}/status",
    "checks": "commits/{branch}/check-runs",
}


@dataclass(frozen=True)
class Account:
    login: str
    organization: bool
    scopes: frozenset[str] | None = None  # Of a classic token, on its own account.


@dataclass(frozen=True)
class Repository:
    repo: Repo
    owner: Account
    branch: str
    archived: bool
    push: bool | None  # Whether the token's account may.
    admin: bool


@dataclass(frozen=True)
class Installation:
    permissions: Mapping[str, str]
    events: frozenset[str] | None
    suspended: bool


@dataclass(frozen=True)
class Hook:
    url: str
    signed: bool
    active: bool = True
    events: frozenset[str] | None = None  # An App's are its installation's.
    last_status: int | None = None  # Of the latest delivery. It may be 0 if nothing answered.


class Survey:
    """It reads only. An App's installation token is the one thing that it asks GitHub to make."""

    def __init__(self, settings: GitHubSettings, secrets: Secrets) -> None:
        self.github = GitHub(settings, secrets, None, dry_run=True)
        credentials = self.github.rest.credentials
        self._app = credentials if isinstance(credentials, App) else None
        self.is_app = self._app is not None

    def account(self) -> Account:
        """Whose credentials these are. An App is `slug[bot]`."""
        if self._app:
            answer = self._app.ask("GET", "/app")
            found = read(answer, lambda data: Account(f"{data['slug']}[bot]", False))
        else:
            found = read(answer := self._ask("", "/user"), _account)
        if found is None:
            raise Refused("GitHub", f"did not accept my credentials (status {answer.status})", answer.status)
        if (scopes := answer.headers.get("x-oauth-scopes")) is None:
            return found
        return replace(found, scopes=frozenset(scopes.replace(",", " ").split()))

    def repository(self, key: str, *, through: str = "") -> Repository | None:
        """`through` is the repository whose installation asks, if it is not this one."""
        return read(self._ask(through or key, f"/repos/{key}"), partial(_repository, key))

    def profile(self, repo: str, login: str) -> Account | None:
        return read(self._ask(repo, f"/users/{quote(login, safe='')}"), _account)

    def may_read(self, repository: Repository, permission: str) -> bool:
        """False only where GitHub says that the token lacks the permission."""
        if permission not in _READS:
            return True
        name, what = repository.repo.name, _READS[permission].format(branch=quote(repository.branch, safe=""))
        return self._ask(name, f"/repos/{name}/{what}", per_page=1).status != 403

    def may_ask_about(self, repo: str, login: str) -> bool:
        """Whether the token may ask who has access, as it must for any command by a committer."""
        return self._ask(repo, f"/repos/{repo}/collaborators/{quote(login, safe='')}/permission").status != 403

    def installation(self, repo: str) -> Installation | None:
        return read(self._app.ask("GET", f"/repos/{repo}/installation"), _installation) if self._app else None

    def hooks(self, repo: str) -> list[Hook] | None:
        """The repository's own, which only its admins may read. Its organization's are not among them."""
        return read(self._ask(repo, f"/repos/{repo}/hooks", per_page=100), lambda data: list(map(_hook, data)))

    def app_hook(self) -> Hook | None:
        if not self._app or not (hook := read(self._app.ask("GET", "/app/hook/config"), _hook_config)):
            return None
        answer = self._app.ask("GET", "/app/hook/deliveries?per_page=1")
        return replace(hook, last_status=read(answer, lambda data: data[0]["status_code"] if data else None))

    def _ask(self, repo: str, path: str, **query: object) -> Answer:
        return self.github.rest.ask(repo, "GET", path, query=query)


class Visitor:
    """What anyone may see, for the time before an App exists."""

    def __init__(self, settings: GitHubSettings) -> None:
        self._transport = Transport(settings)

    def repository(self, key: str) -> Repository | None:
        return read(self._transport.send("GET", f"/repos/{key}", None), partial(_repository, key))

    def profile(self, login: str) -> Account | None:
        return read(self._transport.send("GET", f"/users/{login}", None), _account)


def read(answer: Answer, make: Callable[[Any], T]) -> T | None:
    check_outage(answer)
    return understood(answer, make) if answer.status < 300 else None


def _account(data: Any) -> Account:
    return Account(data["login"], data.get("type") == "Organization")


def _repository(key: str, data: Any) -> Repository:
    may = data.get("permissions") or {}
    return Repository(
        repo=Repo(data["id"], data["full_name"], key, data["private"]),
        owner=_account(
            {"login": data["full_name"].partition("/")[0]} | (data.get("owner") or {"type": "Organization"})
        ),
        branch=data.get("default_branch") or "HEAD",
        archived=bool(data.get("archived")),
        push=may.get("push"),
        admin=bool(may.get("admin")),
    )


def _installation(data: Any) -> Installation:
    events = frozenset(data["events"]) if "events" in data else None
    return Installation(data.get("permissions") or {}, events, bool(data.get("suspended_at")))


def _hook_config(data: Any) -> Hook:
    return Hook(data.get("url") or "", bool(data.get("secret")))


def _hook(data: Any) -> Hook:
    response = data.get("last_response") or {}
    last = None if response.get("status") in (None, "unused") else response.get("code") or 0
    return replace(
        _hook_config(data["config"]), active=data["active"], events=frozenset(data["events"]), last_status=last
    )
