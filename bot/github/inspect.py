"""What `prbot init` and `prbot doctor` read from GitHub, through PyGithub.

A method returns None for whatever GitHub does not show to these credentials, and raises `ReadFailed` if GitHub gave
no usable answer.
"""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, TypeVar
from urllib.parse import quote

from github import Auth

from bot.cache import Cache
from bot.config import GitHubSettings, Secrets
from bot.github.connections import Connections, SetupAnswer
from bot.github.library import Library
from bot.github.rest import PAGE
from bot.model import HOUR
from bot.obstacles import Obstacle, ReadFailed

T = TypeVar("T")

# For each permission, a read that needs it. `{branch}` is the default branch.
_READS = {
    "issues": "issues",
    "pull_requests": "pulls",
    "statuses": "commits/{branch}/status",
    "checks": "commits/{branch}/check-runs",
    "actions": "actions/runs",
}


@dataclass(frozen=True)
class Profile:
    login: str
    organization: bool
    scopes: frozenset[str] | None = None  # Those of a classic token, on the token's own profile.


@dataclass(frozen=True)
class RepoInfo:
    id: int
    name: str  # Today's owner/name.
    private: bool
    owner: Profile
    branch: str  # The default one.
    archived: bool
    push: bool | None  # Whether the token's account has write access. It means nothing for an App.
    admin: bool


@dataclass(frozen=True)
class InstallationInfo:
    id: int
    owner: str  # In lower case.
    permissions: Mapping[str, str]
    events: frozenset[str] | None
    suspended: bool


@dataclass(frozen=True)
class HookInfo:
    url: str
    signed: bool
    active: bool = True
    events: frozenset[str] | None = None  # None for an App's webhook, whose events are in its installation.
    last_status: int | None = None  # Of the latest delivery. It may be 0 if nothing answered.


class GitHubInspector:
    """It only reads, apart from asking for an App's installation tokens, and it asks nothing twice.

    With no credentials in `secrets` it sees what is public.
    """

    def __init__(self, settings: GitHubSettings, secrets: Secrets) -> None:
        self._connections = Connections(settings)
        self.is_app = bool(secrets.github_app_id)
        self._auth = _own_auth(Library(settings, self._connections.clock), secrets)
        self._answers: Cache[SetupAnswer] = Cache(HOUR)
        self._readable: Cache[bool] = Cache(HOUR)
        self._listed: dict[str, tuple[RepoInfo, InstallationInfo | None]] = {}

    @property
    def clock_lead(self) -> float | None:
        """The seconds by which this machine's clock is ahead of GitHub's, once GitHub has answered."""
        clock = self._connections.clock
        return time.time() - clock.now() if clock.known else None

    def me(self) -> Profile:
        """Whose credentials these are. An App is `slug[bot]`."""
        answer = self._ask("/app" if self.is_app else "/user")
        if self.is_app and answer.status == 401:  # Our clock may be wrong. The next JWT is dated by GitHub's.
            answer = self._connections.send("GET", "/app", self._auth)
        found = answer.read((lambda data: Profile(f"{data['slug']}[bot]", False)) if self.is_app else _profile)
        if found is None:
            obstacle = Obstacle.NO_API if answer.status == 404 else Obstacle.CREDENTIALS
            raise ReadFailed("GitHub", obstacle, answer.status)
        scopes = answer.headers.get("x-oauth-scopes")
        return found if scopes is None else replace(found, scopes=frozenset(scopes.replace(",", " ").split()))

    def repositories(self, owner: str) -> list[RepoInfo]:
        """The account's repositories that the credentials see. `repository` then needs no request for them."""
        installation = None
        if self.is_app:
            installations = self._all("/app/installations", _installation) or ()
            installation = next((one for one in installations if one.owner == owner and not one.suspended), None)
            found = installation and self._all("/installation/repositories", _repo, installation, "repositories")
        elif (found := self._all(f"/orgs/{owner}/repos", _repo)) is None:
            found = self._all("/user/repos", _repo)
        owned = [repo for repo in found or () if repo.owner.login.lower() == owner]
        self._listed |= {repo.name.lower(): (repo, installation) for repo in owned}
        return owned

    def is_listed(self, key: str) -> bool:
        return key in self._listed

    def repository(self, key: str, *, through: str = "") -> RepoInfo | None:
        """`through` is the repository whose installation asks, if it is not this one."""
        if key in self._listed:
            return self._listed[key][0]
        return self._ask(f"/repos/{key}", self.installation(through or key)).read(_repo)

    def installation(self, repo: str) -> InstallationInfo | None:
        if (key := repo.lower()) in self._listed:
            return self._listed[key][1]
        return self._ask(f"/repos/{key}/installation").read(_installation) if self.is_app else None

    def profile(self, repo: str, login: str) -> Profile | None:
        return self._ask(f"/users/{quote(login, safe='')}", self.installation(repo)).read(_profile)

    def sees_team(self, repo: str, team: str) -> bool:
        return self._ask("/orgs/{}/teams/{}".format(*team.split("/")), self.installation(repo)).status == 200

    def labels(self, repo: str) -> dict[str, bool]:
        """Each label's name, and whether it is archived."""
        found = self._all(
            f"/repos/{repo}/labels", lambda one: (one["name"], bool(one.get("archived_at"))), self.installation(repo)
        )
        if found is None:
            raise ReadFailed("GitHub", Obstacle.PERMISSION)
        return dict(found)

    def may_read(self, repo: RepoInfo, permission: str) -> bool:
        """False only where GitHub says that the token lacks the permission, which is the same in each repository."""
        if permission not in _READS:
            return True
        path = f"/repos/{repo.name}/{_READS[permission].format(branch=quote(repo.branch, safe=''))}?per_page=1"
        return self._readable.get((repo.owner, repo.private, permission), lambda: self._ask(path).status != 403)

    def may_ask_about(self, repo: str, login: str) -> bool:
        """Whether the token may ask who has access, as it must for any command by a committer."""
        return self._ask(f"/repos/{repo}/collaborators/{quote(login, safe='')}/permission").status != 403

    def hooks(self, repo: RepoInfo) -> list[HookInfo] | None:
        """The repository's own webhooks, which only its admins may read. Its organization's are not among them."""
        return self._all(f"/repos/{repo.name}/hooks", _hook) if repo.admin else None

    def app_hook(self) -> HookInfo | None:
        if not (hook := self._ask("/app/hook/config").read(_hook_config)):
            return None
        latest = self._ask("/app/hook/deliveries?per_page=1")
        return replace(hook, last_status=latest.read(lambda data: data[0]["status_code"] if data else None))

    def _all(
        self, path: str, make: Callable[[Any], T], installation: InstallationInfo | None = None, key: str = ""
    ) -> list[T] | None:
        """Every page of a list. `key` is where the list is, if the answer is an object."""
        items: list[T] = []
        for number in count(1):
            answer = self._ask(f"{path}?per_page={PAGE}&page={number}", installation)
            if (page := answer.read(lambda data: list(map(make, data[key] if key else data)))) is None:
                return None
            items += page
            if 'rel="next"' not in answer.headers.get("link", ""):
                break
        return items

    def _ask(self, path: str, installation: InstallationInfo | None = None) -> SetupAnswer:
        def get() -> SetupAnswer:
            return self._connections.send("GET", path, self._token(installation) if installation else self._auth)

        return self._answers.get((path, installation and installation.id), get)

    def _token(self, installation: InstallationInfo) -> Auth.Token:
        path = f"/app/installations/{installation.id}/access_tokens"
        answer = self._answers.get(path, lambda: self._connections.send("POST", path, self._auth))
        if not (token := answer.read(lambda data: Auth.Token(data["token"]))):
            raise ReadFailed("GitHub", Obstacle.CREDENTIALS, answer.status)
        return token


def _own_auth(library: Library, secrets: Secrets) -> Auth.Auth | None:
    if not secrets.github_app_id:
        return Auth.Token(secrets.github_token) if secrets.github_token else None
    return library.app_auth(secrets.github_app_id, secrets.github_private_key)


def _profile(data: Any) -> Profile:
    return Profile(data["login"], data.get("type") == "Organization")


def _repo(data: Any) -> RepoInfo:
    may = data.get("permissions") or {}
    owner = {"login": data["full_name"].partition("/")[0]} | (data.get("owner") or {"type": "Organization"})
    return RepoInfo(
        id=data["id"],
        name=data["full_name"],
        private=data["private"],
        owner=_profile(owner),
        branch=data.get("default_branch") or "HEAD",
        archived=bool(data.get("archived")),
        push=may.get("push"),
        admin=bool(may.get("admin")),
    )


def _installation(data: Any) -> InstallationInfo:
    return InstallationInfo(
        id=data["id"],
        owner=(data.get("account") or {}).get("login", "").lower(),
        permissions=data.get("permissions") or {},
        events=frozenset(data["events"]) if "events" in data else None,
        suspended=bool(data.get("suspended_at")),
    )


def _hook_config(data: Any) -> HookInfo:
    return HookInfo(data.get("url") or "", bool(data.get("secret")))


def _hook(data: Any) -> HookInfo:
    response = data.get("last_response") or {}
    last = None if response.get("status") in (None, "unused") else response.get("code") or 0
    return replace(
        _hook_config(data["config"]), active=data["active"], events=frozenset(data["events"]), last_status=last
    )
