"""Who the bot is to GitHub: a personal token, or an App with a token for each installation."""

from dataclasses import dataclass, field

from github import Auth

from bot.cache import Cache
from bot.config import Secrets
from bot.github.transport import Answer, Transport
from bot.model import DAY, MINUTE, Refused, SetupError, Unavailable, User


@dataclass(frozen=True)
class Grant:
    account: str  # What GitHub counts the rate limit against.
    authorization: str = field(repr=False)
    permissions: dict[str, str] = field(default_factory=dict)  # An installation's.


class PersonalToken:
    def __init__(self, transport: Transport, token: str) -> None:
        self._transport = transport
        self._grant = Grant("token", f"token {token}")

    def grant(self, repo: str) -> Grant:
        return self._grant

    def expire(self, repo: str) -> bool:
        return False

    def identity(self) -> User:
        data = _data(self._transport.send("GET", "/user", self._grant.authorization))
        return User(data["id"], data["login"])


class App:
    def __init__(self, transport: Transport, app_id: str, private_key: str) -> None:
        self._transport = transport
        self._auth = Auth.AppAuth(app_id, private_key.replace("\\n", "\n"))  # A key on one line, as consoles take it.
        self._jwt: Cache[str] = Cache(4 * MINUTE)
        self._installations: Cache[int] = Cache(DAY)
        self._grants: Cache[Grant] = Cache(50 * MINUTE)  # A token lasts an hour.
        try:
            self._jwt.get("", self._auth.create_jwt)
        except Exception:
            raise SetupError("PRBOT_GITHUB_PRIVATE_KEY is not the whole text of the App's .pem file.") from None

    def ask(self, verb: str, path: str) -> Answer:
        """A request in the App's own name."""
        return self._transport.send(verb, path, f"Bearer {self._jwt.get('', self._auth.create_jwt)}")

    def grant(self, repo: str) -> Grant:
        def find() -> int:
            answer = self.ask("GET", f"/repos/{repo}/installation")
            if answer.status == 404:
                raise Refused("GitHub", "says that the App is not installed on this repository", 404)
            return int(_data(answer)["id"])

        def mint() -> Grant:
            answer = self.ask("POST", f"/app/installations/{installation}/access_tokens")
            if answer.status == 404:  # Removed, and perhaps installed again under a new id.
                self._installations.drop(repo)
            data = _data(answer)
            return Grant(f"installation-{installation}", f"token {data['token']}", data.get("permissions", {}))

        installation = self._installations.get(repo, find)
        return self._grants.get(installation, mint)

    def expire(self, repo: str) -> bool:
        """Forgets a token that GitHub rejected. True: another can be had."""
        self._grants.drop(self._installations.peek(repo))
        return True

    def identity(self) -> User:
        """An installation cannot ask for its user, so the id is unknown. The login is the App's alone."""
        return User(0, f"{_data(self.ask('GET', '/app'))['slug']}[bot]", bot=True)


def credentials(transport: Transport, secrets: Secrets) -> PersonalToken | App:
    if secrets.github_token:
        return PersonalToken(transport, secrets.github_token)
    return App(transport, secrets.github_app_id, secrets.github_private_key)


def _data(answer: Answer) -> dict:  # type: ignore[type-arg]
    if answer.status >= 300 or not isinstance(answer.data, dict):
        raise Unavailable("GitHub", f"did not accept my credentials (status {answer.status})")
    return answer.data
