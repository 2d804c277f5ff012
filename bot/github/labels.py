"""A repository's labels, and those on a thread."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any
from urllib.parse import quote

from bot.cache import Cache
from bot.github import values
from bot.github.pacing import Priority
from bot.github.rest import WHOLE_PAGES, Rest, accepted, may_lag
from bot.model import MINUTE, Refused, Repo, Thread, User


@dataclass(frozen=True)
class RepoLabels:
    names: tuple[str, ...]
    archived: frozenset[str]  # These can be removed, but not added.


@dataclass(frozen=True)
class HistoryEntry:
    kind: str  # "labeled", "unlabeled" or "review_requested".
    subject: str  # The label's name at the time, or the reviewer's as in `Pull.requested`.
    user: User | None  # Who did it. None if the account is gone.
    at: float


class Labels:
    def __init__(self, rest: Rest) -> None:
        self._rest = rest
        self._catalogues: Cache[RepoLabels] = Cache(2 * MINUTE)

    def catalogue(self, repo: Repo, edition: str | None, *, fresh: bool = False) -> RepoLabels:
        """A new `edition` says that the list is known to have changed."""

        def fetch() -> RepoLabels:
            pages = self._rest.pages(repo.name, f"/repos/{repo.name}/labels", values.archived_or_not, query=WHOLE_PAGES)
            labels = {name: archived for page in pages for name, archived in page.items()}
            return RepoLabels(tuple(labels), frozenset(filter(labels.get, labels)))

        return self._catalogues.get((repo.id, edition), fetch, fresh=fresh)

    def on(self, thread: Thread) -> tuple[str, ...]:
        pages = self._rest.pages(thread.repo.name, _path(thread), values.label_names, keep=False, query=WHOLE_PAGES)
        with may_lag(thread):
            return tuple(chain(*pages))

    def history(self, thread: Thread) -> list[HistoryEntry]:
        """Who changed the thread's labels and asked for reviews, oldest first. Empty where the server has no record."""
        path = f"/repos/{thread.repo.name}/issues/{thread.number}/events"
        try:
            return list(chain(*self._rest.pages(thread.repo.name, path, _history, query=WHOLE_PAGES)))
        except Refused as error:
            if error.status != 404:
                raise
            return []

    def add(self, thread: Thread, names: Sequence[str], priority: Priority = Priority.EFFECT) -> tuple[str, ...]:
        """Returns the thread's labels. GitHub creates any name that the repository lacks."""
        body = {"labels": list(names)}
        with may_lag(thread):
            return values.label_names(self._rest.write(thread.repo.name, "POST", _path(thread), priority, body))

    def remove(self, thread: Thread, name: str, priority: Priority = Priority.EFFECT) -> None:
        """A label that the thread does not have is no error."""
        if name in ("", ".", ".."):  # Such a URL can collapse into the one that removes every label.
            raise Refused("GitHub", "has no safe way to remove a label whose name is only dots")
        answer = self._rest.ask(thread.repo.name, "DELETE", f"{_path(thread)}/{quote(name, safe='')}", priority)
        if answer.status != 404 or answer.message == "Not Found":
            with may_lag(thread):
                accepted(answer)


def _path(thread: Thread) -> str:
    return f"/repos/{thread.repo.name}/issues/{thread.number}/labels"


def _history(data: Any) -> tuple[HistoryEntry, ...]:
    def entry(one: Any) -> HistoryEntry:
        user, reviewer = values.user(one["actor"]), one.get("requested_reviewer") or one.get("requested_team")
        subject = one["label"]["name"] if one.get("label") else values.reviewer(reviewer) if reviewer else ""
        known = None if user == values.DELETED else user
        return HistoryEntry(one["event"], subject, known, values.moment(one["created_at"]))

    return tuple(entry(one) for one in data if one["event"] in ("labeled", "unlabeled", "review_requested"))
