"""Who the bot is to GitHub: a personal token, or an App with a token for each installation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from github import Auth

from bot.cache import Cache
from bot.config import Secrets
from bot.github.channel import Channel, Grant, understood
from bot.github.transport import Answer
from bot.model import DAY, MINUTE, Refused, SetupError, Unavailable, User

T = TypeVar("T")


class PersonalToken:
    def __init__(self, channel: Channel, token: str) -> None:
        self._channel = channel
        self._grant = Grant("token", f"token {token}")

    def account(self, repo: str) -> str | None:
        return self._grant.account

    def grant(self, repo: str) -> Grant:
        return self._grant

    def renew(self, repo: str, used: Grant, answer: Answer) -> bool:
        return False

    def identity(self) -> User:
        return _read(self._channel.send(self._grant, "GET", "/user"), lambda data: User(data["id"], data["login"]))


@dataclass(frozen=True)
class _Installation:
    id: int
    permissions: frozenset[tuple[str, str]]  # A token keeps those that it was made with.


class App:
    def __init__(self, channel: Channel, app_id: str, private_key: str) -> None:
        self._channel = channel
        self._auth = Auth.AppAuth(app_id, private_key.replace("\\n", "\n"))  # A key on one line, as consoles take it.
        self._jwt: Cache[str] = Cache(4 * MINUTE)
        self._installations: Cache[_Installation] = Cache(DAY)
        self._grants: Cache[Grant] = Cache(50 * MINUTE)  # A token lasts an hour.
        try:
            self._jwt.get("", self._auth.create_jwt)
        except Exception:
            raise SetupError("PRBOT_GITHUB_PRIVATE_KEY is not the whole text of the App's .pem file.") from None

    def ask(self, verb: str, path: str) -> Answer:
        """A request in the App's own name."""
        return self._channel.send(Grant("app", f"Bearer {self._jwt.get('', self._auth.create_jwt)}"), verb, path)

    def account(self, repo: str) -> str | None:
        """Whose limits a request about the repository would count against, if that is known without asking."""
        installation = self._installations.peek(repo)
        return f"installation-{installation.id}" if installation else None

    def grant(self, repo: str) -> Grant:
        def mint() -> Grant:
            answer = self.ask("POST", f"/app/installations/{installation.id}/access_tokens")
            if answer.status == 404:  # Removed, and perhaps installed again under a new id.
                self._installations.drop(repo)
            return _read(answer, lambda data: Grant(f"installation-{installation.id}", f"token {data['token']}"))

        installation = self._installation(repo)
        return self._grants.get(installation, mint)

    def renew(self, repo: str, used: Grant, answer: Answer) -> bool:
        """Whether a new token may fare better than the one that got this answer. If so, `grant` gives one next."""
        if answer.status == 401:
            self._grants.drop(self._installations.peek(repo))
            return True
        if answer.status != 403 or "not accessible" not in answer.message:
            return False
        self._installation(repo, fresh=True)
        return self.grant(repo) != used

    def identity(self) -> User:
        """An installation cannot ask for its user, so the id is unknown. The login is the App's alone."""
        return _read(self.ask("GET", "/app"), lambda data: User(0, f"{data['slug']}[bot]", bot=True))

    def _installation(self, repo: str, *, fresh: bool = False) -> _Installation:
        def find() -> _Installation:
            answer = self.ask("GET", f"/repos/{repo}/installation")
            if answer.status == 404:
                raise Refused("GitHub", "says that the App is not installed on this repository", 404)
            return _read(answer, lambda data: _Installation(data["id"], frozenset(data["permissions"].items())))

        return self._installations.get(repo, find, fresh=fresh)


def credentials(channel: Channel, secrets: Secrets) -> PersonalToken | App:
    if secrets.github_token:
        return PersonalToken(channel, secrets.github_token)
    return App(channel, secrets.github_app_id, secrets.github_private_key)


def _read(answer: Answer, read: Callable[[Any], T]) -> T:
    if answer.status >= 300:
        raise Unavailable("GitHub", f"did not accept my credentials (status {answer.status})")
    return understood(answer, read)
