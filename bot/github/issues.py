"""The issues in which failures are tracked."""

from dataclasses import dataclass
from typing import Any

from bot.github import values
from bot.github.pacing import Priority
from bot.github.people import People
from bot.github.rest import WHOLE_PAGES, Rest
from bot.model import Refused, Repo, User


@dataclass(frozen=True)
class IssueState:
    open: bool
    is_pull: bool


class Issues:
    def __init__(self, rest: Rest, people: People) -> None:
        self._rest = rest
        self._people = people

    def state(self, repo: Repo, number: int, priority: Priority = Priority.EFFECT) -> IssueState | None:
        """None if the repository has no such thread, as after a deletion. Asking again is free until it changes."""

        def read(data: Any) -> IssueState | None:
            here = data["number"] == number and data["repository_url"].lower().endswith(f"/{repo.name.lower()}")
            return IssueState(data["state"] == "open", "pull_request" in data) if here else None

        try:
            return self._rest.get(repo.name, f"/repos/{repo.name}/issues/{number}", read, priority)
        except Refused as error:
            if error.status in (404, 410):
                return None
            raise

    def create(self, repo: Repo, title: str, body: str) -> int:
        """Returns the issue's number, or 0 in a dry run. Not safe to repeat."""
        path = f"/repos/{repo.name}/issues"
        data = self._rest.write(repo.name, "POST", path, Priority.EFFECT, {"title": title, "body": body})
        return int(data["number"]) if data else 0

    def reopen(self, repo: Repo, number: int) -> None:
        """Safe to repeat."""
        self._rest.write(repo.name, "PATCH", f"/repos/{repo.name}/issues/{number}", Priority.EFFECT, {"state": "open"})

    def find(self, repo: Repo, marker: str, since: float) -> int | None:
        """The number of the bot's own issue whose description holds the marker. `since` is by GitHub's clock."""

        def marked(data: Any) -> list[tuple[int, User]]:
            return [(one["number"], values.user(one["user"])) for one in data if marker in (one.get("body") or "")]

        query = {**WHOLE_PAGES, "state": "all", "since": values.timestamp(since)}
        pages = self._rest.pages(repo.name, f"/repos/{repo.name}/issues", marked, keep=False, query=query)
        return next((number for page in pages for number, user in page if self._people.is_me(user)), None)
