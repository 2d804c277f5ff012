"""The calls that go through PyGithub: an App's tokens, and GraphQL queries.

They are harmless to repeat or to abandon. docs/architecture.md says why the other calls do not use PyGithub.
"""

import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any

from github import Auth, Github, GithubException, GithubIntegration

from bot import metrics
from bot.config import GitHubSettings
from bot.github.clock import Clock
from bot.github.transport import USER_AGENT, Answer
from bot.model import SetupError, Unavailable
from bot.network import CALL_DEADLINE, READ_TIMEOUT, trusted


def client_options(settings: GitHubSettings) -> dict[str, Any]:
    """The arguments that every PyGithub client is made with."""
    return {
        "base_url": settings.api_url,
        "user_agent": USER_AGENT,
        "verify": trusted(settings.ca_file),
        "timeout": int(READ_TIMEOUT),
        "retry": None,  # Its retries sleep in the caller's thread, even through a rate limit.
    }


class Library:
    """Each call gets a PyGithub client of its own, since threads cannot share one."""

    def __init__(self, settings: GitHubSettings, clock: Clock) -> None:
        self._clock = clock
        self._options = client_options(settings)

    def app_auth(self, app_id: str, private_key: str) -> Auth.AppAuth:
        """Makes the signer of the App's JWTs, or raises `SetupError` if the key cannot sign.

        The JWTs are dated by GitHub's clock, since GitHub refuses one that seems to come from the future.
        """
        # A hosting console may take the key on one line, with `\n` for each break.
        sign = Auth.AppAuth.create_jwt_sign(private_key.replace("\\n", "\n"), "RS256")

        def sign_in_githubs_time(claims: dict[str, Any]) -> str | bytes:
            ahead = round(self._clock.now() - time.time())
            return sign(claims | {"iat": claims["iat"] + ahead, "exp": claims["exp"] + ahead})

        auth = Auth.AppAuth(app_id, sign_func=sign_in_githubs_time)
        try:
            auth.create_jwt()
        except Exception:
            raise SetupError("PRBOT_GITHUB_PRIVATE_KEY is not the whole text of the App's .pem file.") from None
        return auth

    def installation_token(self, auth: Auth.AppAuth, installation_id: int) -> Answer:
        def call() -> tuple[Mapping[str, Any], Any]:
            with GithubIntegration(auth=auth, **self._options) as app:
                token = app.get_access_token(installation_id)
                return token.raw_headers, token.raw_data

        return self._answer(call)

    def graphql(self, token: str, query: str, variables: dict[str, Any]) -> Answer:
        """A result with `errors` gets the status 400 or 404 from PyGithub, and may still hold data."""

        def call() -> tuple[Mapping[str, Any], Any]:
            with Github(auth=Auth.Token(token), **self._options) as client:
                return client.requester.graphql_query(query, variables)

        return self._answer(call)

    def _answer(self, call: Callable[[], tuple[Mapping[str, Any], Any]]) -> Answer:
        """Runs the call on a thread that can be left behind, since PyGithub has no deadline for a whole answer."""
        outcome: Future[tuple[int, Mapping[str, Any], Any]] = Future()

        def run() -> None:
            try:
                outcome.set_result((200, *call()))
            except GithubException as error:
                outcome.set_result((error.status, error.headers or {}, error.data))
            except Exception as error:  # It passes on the errors of `requests` and `json`, and asserts on redirects.
                outcome.set_exception(error)

        metrics.CALLS.labels("github").inc()
        with self._clock.timing() as learn:
            threading.Thread(target=run, name="pygithub", daemon=True).start()
            try:
                status, headers, data = outcome.result(CALL_DEADLINE)
            except Exception:
                metrics.ERRORS.labels("github").inc()
                raise Unavailable("GitHub", "did not answer") from None
            if status < 500:
                learn(headers.get("date", ""))
        if status in (401, 403, 429) or status >= 500:
            metrics.ERRORS.labels("github").inc()
        return Answer(status, headers, data, self._clock.now())
