"""Searches a repository's lists for events whose webhooks never came."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from bot import parallel
from bot.context.services import Services
from bot.events import PullChanged, Said, shapes
from bot.events.values import Kind
from bot.intake import routing, versions
from bot.model import MINUTE, Refused, Repo, Thread, Unavailable
from bot.state.thread import recall

T = TypeVar("T", bound=shapes.Text)
Found = Sequence[Said | PullChanged]

OVERLAP = 2 * MINUTE  # GitHub's lists can lag, and its clock is not ours.
LAG = 30  # Seconds by which a pull request's change may show late.


@dataclass(frozen=True)
class Search:
    services: Services
    repo: Repo
    horizon: float  # Nothing written before this is acted on.
    last_look: float  # When this list was last read to its end.

    @property
    def start(self) -> float:
        return max(self.horizon, self.last_look - OVERLAP)

    def pulls(self) -> Found:
        closed, changed = [], []
        for pull in self._newest("pulls", shapes.Pull, "updated", state="all"):
            if pull.state == "closed":
                change = pull.change(self.repo, "closed", late=True)
                head = recall(self.services.store, change.thread).head
                if change.at >= self.start and (not head or head.open or change.at > head.at):
                    closed.append(change)
            elif pull.changed >= self.last_look - LAG:
                new = pull.created_at.timestamp() >= self.horizon
                changed.append(pull.change(self.repo, "opened" if new else "edited", late=True))
        reviews = parallel.in_turns(self._reviews, [change.thread for change in changed])
        return [*closed, *changed, *self._missed([one for found in reviews for one in found])]

    def _reviews(self, thread: Thread) -> list[tuple[shapes.Text, list[Said]]]:
        def read(data: Any) -> tuple[shapes.Review, ...]:
            submitted = [one for one in data if one.get("submitted_at")]
            return tuple(one for one in self._read(shapes.Review, submitted) if one.body)

        try:
            return [(one, one.said_in(thread)) for one in self.services.github.reviews_as(thread, read)]
        except (Refused, Unavailable):  # A missed review only gets a notice, which is not worth the whole search.
            return []

    def descriptions(self) -> Found:
        issues = [one for one in self._newest("issues", shapes.Issue, "created", state="all") if one.body]
        return self._missed([(one, one.said(one.thread(self.repo), "description", one.number)) for one in issues])

    def conversation(self) -> Found:
        return self._comments("issues/comments", "comment")

    def diffs(self) -> Found:
        return self._comments("pulls/comments", "diff")

    def _comments(self, what: str, kind: Kind) -> Found:
        def said(comment: shapes.Comment) -> list[Said]:
            url = comment.issue_url or comment.pull_request_url or ""
            return comment.said_in(Thread(self.repo, int(url.rpartition("/")[2])), kind)

        def thread(number: int) -> Thread | None:
            try:
                return self.services.github.issue(self.repo, number, shapes.Issue.model_validate).thread(self.repo)
            except Refused as error:
                if error.status in (404, 410):  # Deleted or moved.
                    return None
                raise

        missed = self._missed([(one, said(one)) for one in self._newest(what, shapes.Comment, "updated") if one.body])
        numbers = list({one.thread.number for one in missed})
        threads = dict(zip(numbers, parallel.in_turns(thread, numbers), strict=True))
        return [replace(one, thread=whole) for one in missed if (whole := threads[one.thread.number])]

    def _missed(self, found: Sequence[tuple[shapes.Text, list[Said]]]) -> list[Said]:
        """A list does not say who edited a text, so one that may have been edited is never run."""
        store = self.services.store
        texts = {
            said: text
            for text, saids in found
            for said in saids
            if said.at >= self.horizon and routing.needs_work(self.services, said)
        }
        known = store.inbox.known([said.source for said in texts])

        def judged(said: Said) -> Said:
            untouched = said.kind != "review" and texts[said].changed == said.at and said.source not in known
            return (
                said if untouched and not versions.was_edited(self.services, said) else replace(said, editor="unknown")
            )

        new = [judged(said) for said in texts if not versions.nothing_missed(self.services, said)]
        noticed = store.inbox.known([said.key for said in new])
        return [said for said in new if said.key not in noticed]

    def _read(self, shape: type[T], data: Any) -> list[T]:
        """Pages are cached, so text that is not for the bot is left out."""
        items = [shape.model_validate(one) for one in data]
        for item in items:
            item.body = item.body if routing.concerns_the_bot(self.services, item.body or "") else None
        return items

    def _newest(self, what: str, shape: type[T], sort: str, **query: str) -> Iterator[T]:
        when: Callable[[T], float] = (lambda one: one.changed) if sort == "updated" else _created

        def read(data: Any) -> list[T]:
            return self._read(shape, data)

        for page in self.services.github.newest(self.repo, what, read, sort=sort, **query):
            yield from (one for one in page if when(one) >= self.start)
            if not page or when(page[-1]) < self.start:
                return


LISTS = (Search.pulls, Search.descriptions, Search.conversation, Search.diffs)


def _created(text: shapes.Text) -> float:
    return text.created_at.timestamp()
