"""The bot's comments and reactions."""

from dataclasses import dataclass
from typing import Any

from bot.github import values
from bot.github.pacing import Priority
from bot.github.people import People
from bot.github.rest import WHOLE_PAGES, Rest, may_lag
from bot.model import Thread, User


@dataclass(frozen=True)
class Place:
    """Where a comment goes: a thread's conversation, or under the diff comment that began a discussion."""

    thread: Thread
    under: int | None = None

    @property
    def area(self) -> str:
        return f"/repos/{self.thread.repo.name}/{'pulls' if self.under else 'issues'}"


class Comments:
    def __init__(self, rest: Rest, people: People) -> None:
        self._rest = rest
        self._people = people

    def post(self, place: Place, body: str, priority: Priority) -> int:
        """Returns the comment's id, or 0 in a dry run. Not safe to repeat."""
        path = f"{place.area}/{place.thread.number}/comments" + (f"/{place.under}/replies" if place.under else "")
        with may_lag(place.thread):
            data = self._rest.write(place.thread.repo.name, "POST", path, priority, {"body": body})
        return int(data["id"]) if data else 0

    def edit(self, place: Place, comment_id: int, body: str) -> None:
        path = f"{place.area}/comments/{comment_id}"
        with may_lag(place.thread):
            self._rest.write(place.thread.repo.name, "PATCH", path, Priority.LOW, {"body": body})

    def find(self, place: Place, marker: str, since: float) -> tuple[int, str] | None:
        """The id and text of the bot's own comment that ends in the marker. `since` is by GitHub's clock."""

        def marked(data: Any) -> list[tuple[tuple[int, str], User]]:
            return [
                ((one["id"], one["body"]), values.user(one["user"]))
                for one in data
                if (one.get("body") or "").rstrip().endswith(marker)
            ]

        path = f"{place.area}/{place.thread.number}/comments"
        start = values.timestamp(since)
        pages = self._rest.pages(
            place.thread.repo.name, path, marked, keep=False, query={**WHOLE_PAGES, "since": start}
        )
        with may_lag(place.thread):
            return next((found for page in pages for found, user in page if self._people.is_me(user)), None)

    def thumbs_up(self, place: Place, comment_id: int | None) -> None:
        """Reacts to a comment, or to the thread's description. Safe to repeat."""
        target = f"comments/{comment_id}" if comment_id else place.thread.number
        path = f"{place.area}/{target}/reactions"
        with may_lag(place.thread):
            self._rest.write(place.thread.repo.name, "POST", path, Priority.REPLY, {"content": "+1"})
