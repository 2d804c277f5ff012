"""Requests through PyGithub for `prbot init` and `prbot doctor`, which need no pacing and no database."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from queue import LifoQueue
from typing import Any, TypeVar

import requests
from github import Auth, Github, GithubException, RateLimitExceededException

from bot.config import GitHubSettings
from bot.github.clock import Clock
from bot.github.library import client_options
from bot.obstacles import Obstacle, ReadFailed, no_answer

T = TypeVar("T")

CONNECTIONS = 8


@dataclass(frozen=True)
class SetupAnswer:
    """A success, or a refusal such as 403 or 404."""

    status: int
    headers: Mapping[str, Any]
    data: Any

    def read(self, make: Callable[[Any], T]) -> T | None:
        try:
            return make(self.data) if self.status < 400 else None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise ReadFailed("GitHub", Obstacle.NO_API) from None


class Connections:
    """A few PyGithub clients that threads take in turn, since one is not safe to share."""

    def __init__(self, settings: GitHubSettings) -> None:
        self.clock = Clock()
        self._limited = False
        self._idle: LifoQueue[Github] = LifoQueue()
        for _ in range(CONNECTIONS):
            self._idle.put(Github(**client_options(settings), seconds_between_requests=None))

    def send(self, verb: str, path: str, auth: Auth.Auth | None) -> SetupAnswer:
        with self.clock.timing() as learn:
            answer = self._send(verb, path, auth)
            learn(answer.headers.get("date", ""))
        return answer

    def _send(self, verb: str, path: str, auth: Auth.Auth | None) -> SetupAnswer:
        headers: dict[str, str] = {}
        if auth:
            auth.authentication(headers)
        try:
            with self._client() as client:
                return SetupAnswer(200, *client.requester.requestJsonAndCheck(verb, path, None, headers))
        except GithubException as error:
            if isinstance(error, RateLimitExceededException) or error.status == 429:
                self._limited = True
                raise ReadFailed("GitHub", Obstacle.RATE_LIMIT) from None
            if error.status >= 500:
                raise ReadFailed("GitHub", Obstacle.OUTAGE, error.status) from None
            return SetupAnswer(error.status, error.headers or {}, None)
        except requests.RequestException as error:
            raise no_answer("GitHub", error) from None
        except RuntimeError:  # PyGithub's way to refuse a redirect to another host or scheme.
            raise ReadFailed("GitHub", Obstacle.REDIRECT) from None
        except ValueError:
            raise ReadFailed("GitHub", Obstacle.NO_API) from None

    @contextmanager
    def _client(self) -> Iterator[Github]:
        client = self._idle.get()
        try:
            if self._limited:  # Asking on would only prolong the limit.
                raise ReadFailed("GitHub", Obstacle.RATE_LIMIT)
            yield client
        finally:
            self._idle.put(client)
