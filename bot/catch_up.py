"""Finds what GitHub failed to deliver. It needs only a write-access token, and costs no quota while nothing changes."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import structlog

from bot import intake, parallel
from bot.events import Event, Said, shapes
from bot.events.values import Kind
from bot.features.memory import recall
from bot.features.services import Services
from bot.model import DAY, MINUTE, Later, Refused, Repo, Thread
from bot.store import Job, Write
from bot.worker import Task

T = TypeVar("T", bound=shapes.Text)

EVERY = MINUTE
OVERLAP = 5 * MINUTE  # GitHub's lists can lag, and its clock is not ours.

log = structlog.get_logger()


@dataclass(frozen=True)
class Served:
    since: float  # Nothing from before this is acted on.
    cursor: float = 0
    repo_id: int | None = None


def begin_serving(services: Services) -> list[Write]:
    """Notes, for each repository that is new in the configuration, that it is served from now."""
    known = services.store.facts.get_many([f"served:{key}" for key in services.settings.repos], Served)
    new = [key for key in services.settings.repos if f"served:{key}" not in known]
    return [_note(services, key, Served(int(time.time()))) for key in new]


def catch_up(services: Services, task: Task) -> None:
    key, began = task.payload(str), time.time()
    served = services.store.facts.get(f"served:{key}", Served)
    if key not in services.settings.repos or served is None or services.dry_run:
        return
    repo = services.github.repo(key)
    if served.repo_id not in (None, repo.id):
        if repo.id not in services.directory.heard_from:  # Anyone can take a name that was given up.
            raise Refused("GitHub", f"has another repository under the name {key}; if yours was renamed, change it")
        served = Served(int(began))
    horizon = max(served.since, began - intake.MAX_AGE)
    search = _Search(services, repo, horizon, max(horizon, served.cursor - OVERLAP), served.cursor)
    looks = [search.pulls, search.descriptions, search.conversation, search.diffs]
    events = [event for found in parallel.each(lambda look: look(), looks) for event in found]
    events.sort(key=lambda event: (event.at, event.id) if isinstance(event, Said) else (getattr(event, "at", 0), 0))
    work = [one for event in events for one in intake.work_for(services, event)]
    if missed := [one.key for one in work if isinstance(one, Job) and one.kind == "comment"]:
        log.warning("found comments whose webhooks have not arrived", repo=key, comments=missed[:20])
    task.stage(*work, _note(services, key, Served(served.since, began, repo.id)))
    raise Later(max(1, began + EVERY - time.time()), hold=False)


def _note(services: Services, key: str, served: Served) -> Write:
    return services.store.facts.put(f"served:{key}", served, keep=30 * DAY)


@dataclass(frozen=True)
class _Search:
    services: Services
    repo: Repo
    horizon: float  # Nothing written before this is acted on.
    start: float  # Whatever has not changed since this was looked at before.
    last_look: float

    def pulls(self) -> list[Event]:
        events: list[Event] = []
        for pull in self._newest("pulls", shapes.Pull, "updated", state="all"):
            if pull.state == "closed":
                head = recall(self.services.store, pull.thread(self.repo)).head
                if pull.closed_at and pull.closed_at.timestamp() >= self.start and (not head or head.open):
                    events.append(pull.change(self.repo, "closed", late=True))
            elif pull.changed >= self.last_look - EVERY / 2:
                new = pull.created_at.timestamp() >= self.horizon
                events.append(pull.change(self.repo, "opened" if new else "edited", late=True))
        return events

    def descriptions(self) -> list[Event]:
        issues = [one for one in self._newest("issues", shapes.Issue, "created", state="all") if one.body]
        return self._missed([(one, one.said(one.thread(self.repo), "description", one.number)) for one in issues])

    def conversation(self) -> list[Event]:
        return self._comments("issues/comments", "comment")

    def diffs(self) -> list[Event]:
        return self._comments("pulls/comments", "diff")

    def _comments(self, what: str, kind: Kind) -> list[Event]:
        def said(comment: shapes.Comment) -> list[Said]:
            url = comment.issue_url or comment.pull_request_url or ""
            return comment.said_in(Thread(self.repo, int(url.rpartition("/")[2])), kind)

        def thread(number: int) -> Thread | None:
            try:
                return self.services.github.issue(self.repo, number, shapes.Issue.model_validate).thread(self.repo)
            except Refused:  # Deleted or moved.
                return None

        missed = self._missed([(one, said(one)) for one in self._newest(what, shapes.Comment, "updated") if one.body])
        numbers = list({one.thread.number for one in missed})
        threads = dict(zip(numbers, parallel.each(thread, numbers), strict=True))
        return [replace(one, thread=whole) for one in missed if (whole := threads[one.thread.number])]

    def _missed(self, found: Sequence[tuple[shapes.Text, list[Said]]]) -> list[Any]:
        """A list does not say who edited a text, so one that may have been edited is never run."""
        candidates = [
            said if text.changed == said.at else replace(said, editor="unknown")
            for text, saids in found
            for said in saids
            if said.at >= self.horizon and intake.work_for(self.services, said)
        ]
        known = self.services.store.inbox.known([key for said in candidates for key in (said.source, said.key)])
        return [said for said in candidates if not known & {said.source, said.key}]

    def _newest(self, what: str, shape: type[T], sort: str, **query: str) -> Iterator[T]:
        when: Callable[[T], float] = (lambda one: one.changed) if sort == "updated" else _created

        def read(data: Any) -> list[T]:
            """Pages are cached, so text that is not for the bot is left out."""
            items = [shape.model_validate(one) for one in data]
            for item in items:
                item.body = item.body if intake.concerns_the_bot(self.services, item.body or "") else None
            return items

        for page in self.services.github.newest(self.repo, what, read, sort=sort, **query):
            yield from (one for one in page if when(one) >= self.start)
            if not page or when(page[-1]) < self.start:
                return


def _created(text: shapes.Text) -> float:
    return text.created_at.timestamp()
