"""Who the bot is to GitHub: a personal token, or an App with a token for each installation."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Any, TypeVar

from bot.cache import Cache
from bot.config import Secrets
from bot.github.library import Library
from bot.github.pacing import APP_ACCOUNT, Pacer
from bot.github.transport import Answer, GitHubTransport, understood
from bot.model import DAY, MINUTE, Refused, Unavailable, User

T = TypeVar("T")


@dataclass(frozen=True)
class Token:
    account: str  # What GitHub counts its rate limits against.
    value: str = field(repr=False)

    @property
    def header(self) -> str:
        return f"token {self.value}"


class PersonalToken:
    """One token for every repository. `App` documents the methods."""

    def __init__(self, transport: GitHubTransport, pacer: Pacer, token: str) -> None:
        self._transport, self._pacer = transport, pacer
        self._token = Token("token", token)

    def account(self, repo: str) -> str | None:
        return self._token.account

    def quota_owner(self, repo: str) -> str:
        return ""

    def token(self, repo: str) -> Token:
        return self._token

    def renew(self, repo: str, used: Token, answer: Answer) -> bool:
        return False

    def identity(self) -> User:
        answer = self._pacer.send(self._token.account, lambda: self._transport.send("GET", "/user", self._token.header))
        return _read(answer, lambda data: User(data["id"], data["login"]))


@dataclass(frozen=True)
class _Installation:
    id: int
    permissions: frozenset[tuple[str, str]]  # A token keeps those that it was made with.

    @property
    def account(self) -> str:
        return f"installation-{self.id}"


class App:
    def __init__(
        self, transport: GitHubTransport, pacer: Pacer, library: Library, app_id: str, private_key: str
    ) -> None:
        self._transport, self._pacer, self._library = transport, pacer, library
        self._auth = library.app_auth(app_id, private_key)
        self._jwt: Cache[str] = Cache(4 * MINUTE)  # It lasts five, and is slow to sign.
        self._installations: Cache[_Installation] = Cache(DAY)
        self._tokens: Cache[Token] = Cache(50 * MINUTE)  # A token lasts an hour.

    def ask(self, verb: str, path: str) -> Answer:
        """A request in the App's own name."""
        return self._signed(
            lambda: self._transport.send(verb, path, f"Bearer {self._jwt.get('', self._auth.create_jwt)}")
        )

    def account(self, repo: str) -> str | None:
        """Whose limits a request about the repository would count against, if that is known without asking."""
        installation = self._installations.peek(repo)
        return installation.account if installation else None

    def quota_owner(self, repo: str) -> str:
        """The same for repositories that share a token and its quota. An App has one installation for each owner."""
        return repo.partition("/")[0].lower()

    def token(self, repo: str) -> Token:
        """The token for requests about a repository."""

        def make() -> Token:
            answer = self._signed(lambda: self._library.installation_token(self._auth, installation.id))
            if answer.status == 404:  # Removed, and perhaps installed again under a new id.
                self._installations.drop(repo)
            return _read(answer, lambda data: Token(installation.account, data["token"]))

        installation = self._installation(repo)
        return self._tokens.get(installation, make)

    def renew(self, repo: str, used: Token, answer: Answer) -> bool:
        """Whether a new token may fare better than the one that got this answer. If so, `token` gives one next."""
        if answer.status == 401:
            self._tokens.drop(self._installations.peek(repo))
            return True
        if answer.status != 403 or "not accessible" not in answer.message:
            return False
        self._installation(repo, fresh=True)
        return self.token(repo) != used

    def identity(self) -> User:
        """The bot's own account. An installation cannot ask for its user, so only the login is known."""
        return _read(self.ask("GET", "/app"), lambda data: User(0, f"{data['slug']}[bot]", bot=True))

    def _signed(self, request: Callable[[], Answer]) -> Answer:
        """Makes a request that bears a JWT. If the JWT is refused, signs anew: the refusal showed GitHub's time."""
        if (answer := self._pacer.send(APP_ACCOUNT, request)).status != 401:
            return answer
        self._jwt.drop("")
        return self._pacer.send(APP_ACCOUNT, request)

    def _installation(self, repo: str, *, fresh: bool = False) -> _Installation:
        def find() -> _Installation:
            answer = self.ask("GET", f"/repos/{repo}/installation")
            if answer.status == 404:
                raise Refused("GitHub", "says that the App is not installed on this repository", 404)
            return _read(answer, lambda data: _Installation(data["id"], frozenset(data["permissions"].items())))

        def find_by_owner() -> _Installation:
            owner = repo.removesuffix("/*")
            for page in count(1):
                if not (found := _read(self.ask("GET", f"/app/installations?per_page=100&page={page}"), _by_owner)):
                    break
                if owner in found:
                    return found[owner]
            raise Refused("GitHub", "says that the App is not installed on this account", 404)

        # `owner/*` stands for an account, in a request that is about none of its repositories in particular.
        return self._installations.get(repo, find_by_owner if repo.endswith("/*") else find, fresh=fresh)


def _by_owner(data: Any) -> dict[str, _Installation]:
    """An installation on an enterprise has no login."""
    return {
        one["account"].get("login", "").lower(): _Installation(one["id"], frozenset(one["permissions"].items()))
        for one in data
    }


def credentials(transport: GitHubTransport, pacer: Pacer, library: Library, secrets: Secrets) -> PersonalToken | App:
    if secrets.github_token:
        return PersonalToken(transport, pacer, secrets.github_token)
    return App(transport, pacer, library, secrets.github_app_id, secrets.github_private_key)


def _read(answer: Answer, read: Callable[[Any], T]) -> T:
    if answer.status >= 300:
        raise Unavailable("GitHub", f"did not accept my credentials (status {answer.status})")
    return understood(answer, read)
