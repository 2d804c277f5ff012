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
    ids: frozenset[int] = frozenset()


@dataclass(frozen=True)
class _Label:
    id: int
    name: str
    archived: bool
    bare: bool  # It is grey and has no description, as is one that GitHub creates because it was added to a thread.


@dataclass(frozen=True)
class HistoryEntry:
    kind: str  # "labeled", "unlabeled", "review_requested" or "review_request_removed".
    subject: str  # The label's name at the time, or the reviewer's as in `Pull.requested`.
    user: User | None  # Who did it. None if the account is gone.
    at: float


class Labels:
    def __init__(self, rest: Rest) -> None:
        self._rest = rest
        self._catalogues: Cache[RepoLabels] = Cache(2 * MINUTE)

    def catalogue(self, repo: Repo, edition: str | None, *, fresh: bool = False) -> RepoLabels:
        """All the repository's labels, from a cache. Passing another `edition` bypasses the cached list."""

        def fetch() -> RepoLabels:
            pages = self._rest.pages(repo.name, f"/repos/{repo.name}/labels", _labels, query=WHOLE_PAGES)
            labels = {one.name: one for one in chain(*pages)}
            archived = frozenset(name for name, one in labels.items() if one.archived)
            return RepoLabels(tuple(labels), archived, frozenset(one.id for one in labels.values()))

        return self._catalogues.get((repo.id, edition), fetch, fresh=fresh)

    def on(self, thread: Thread) -> tuple[str, ...]:
        """The names of the labels that the thread has now."""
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

    def add(self, thread: Thread, names: Sequence[str], priority: Priority = Priority.EFFECT) -> None:
        """GitHub creates any name that the repository lacks."""
        self._add(thread, names, priority)

    def add_known(self, thread: Thread, names: Sequence[str], known: RepoLabels) -> list[str]:
        """Adds labels from a list that may be out of date. Returns those that GitHub had to create for it.

        Such a label has a new id, no colour or description of its own, and no other thread.
        """
        applied = self._add(thread, names, Priority.EFFECT)
        new = {one.name for one in applied if one.bare and one.id not in known.ids}
        return [name for name in names if name in new and not self._used_elsewhere(thread, name)]

    def take_back(self, thread: Thread, name: str) -> None:
        """Takes a label that was created by mistake off the thread, and out of the repository. Safe to repeat."""
        self.remove(thread, name)
        repo = thread.repo.name
        if (answer := self._rest.ask(repo, "DELETE", f"/repos/{repo}/labels/{quote(name, safe='')}")).status != 404:
            accepted(answer)

    def _used_elsewhere(self, thread: Thread, name: str) -> bool:
        def read(data: Any) -> bool:
            return any(one["number"] != thread.number and name in values.label_names(one["labels"]) for one in data)

        # The filter would split a name at its comma, so then the latest threads are read instead.
        query = {"state": "all", "sort": "updated", "labels": "" if "," in name else name, **WHOLE_PAGES}
        repo = thread.repo.name
        return next(self._rest.pages(repo, f"/repos/{repo}/issues", read, keep=False, whole=False, query=query))

    def _add(self, thread: Thread, names: Sequence[str], priority: Priority) -> tuple[_Label, ...]:
        """Returns the thread's labels."""
        with may_lag(thread):
            return _labels(self._rest.write(thread.repo.name, "POST", _path(thread), priority, {"labels": list(names)}))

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


def _labels(data: Any) -> tuple[_Label, ...]:
    def label(item: Any) -> _Label:
        bare = item.get("color") == "ededed" and not item.get("description")
        return _Label(item.get("id", 0), item["name"], bool(item.get("archived_at")), bare)

    return tuple(map(label, data or ()))


def _history(data: Any) -> tuple[HistoryEntry, ...]:
    def subject(event: Any) -> str:
        if event.get("label"):
            return str(event["label"]["name"])
        reviewer = event.get("requested_reviewer") or event.get("requested_team")
        return values.reviewer(reviewer) if reviewer else ""

    def entry(event: Any) -> HistoryEntry:
        user = values.user(event["actor"])
        known = None if user == values.DELETED else user
        return HistoryEntry(event["event"], subject(event), known, values.moment(event["created_at"]))

    kinds = "labeled", "unlabeled", "review_requested", "review_request_removed"
    return tuple(entry(event) for event in data if event["event"] in kinds)
