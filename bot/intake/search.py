"""Reads one of a repository's lists, from its newest end, for events whose webhooks never came."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from bot import parallel
from bot.context.services import Services
from bot.events import PullChanged, Said, shapes
from bot.events.values import TextKind
from bot.intake import routing, versions
from bot.model import MINUTE, Later, Refused, Repo, Thread, Unavailable
from bot.state.intake import FoundText
from bot.state.thread import load_record

T = TypeVar("T", bound=shapes.Text)
Found = Sequence[Said | FoundText | PullChanged]

OVERLAP = 2 * MINUTE  # Each search begins this long before the last one, since GitHub's lists can lag.
LAG = 30  # Seconds by which a pull request's change may show late.
MOST_REVIEW_READS = 100  # In one search. The other pull requests wait for the next.


@dataclass
class Search:
    """One reading of one list. Times are by GitHub's clock."""

    services: Services
    repo: Repo
    horizon: float  # Nothing written before this is acted on.
    last_look: float  # When this list was last read to its end.
    affordable: Callable[[], bool]  # Whether the allowance covers a further read.
    unread_reviews: list[Thread] = field(default_factory=list)  # `pulls` adds to these, and reads what it can afford.
    saw_change: bool = False  # Anything in the list is newer than the last look, whether or not it concerns the bot.

    @property
    def start(self) -> float:
        return max(self.horizon, self.last_look - OVERLAP)

    def pulls(self) -> Found:
        """Pull requests that were opened, changed or closed, and their reviews."""
        closed, changed = [], []
        for pull in self._newest("pulls", shapes.PullShape, state="all"):
            if pull.state == "closed":
                change = pull.change(self.repo, "closed", late=True)
                head = load_record(self.services.store, change.thread).head
                if change.at >= self.start and (not head or head.open or change.at > head.at):
                    closed.append(change)
            elif pull.changed >= self.last_look - LAG:
                new = pull.created >= self.horizon
                changed.append(pull.change(self.repo, "opened" if new else "edited", late=True))
        threads = {one.number: one for one in (*self.unread_reviews, *(change.thread for change in changed))}
        self.unread_reviews = [replace(one, repo=self.repo) for one in threads.values()]
        return [*closed, *changed, *self._reviews()]

    def descriptions(self) -> Found:
        issues = [one for one in self._newest("issues", shapes.Issue, state="all") if one.body]
        return self._missed([(one, one.said(one.thread(self.repo), "description", one.number)) for one in issues])

    def conversation(self) -> Found:
        return self._comments("issues/comments", "comment")

    def diffs(self) -> Found:
        return self._comments("pulls/comments", "diff")

    def _reviews(self) -> Found:
        """GitHub has no list of a whole repository's reviews, so each pull request that changed costs a request."""

        def submitted(data: Any) -> tuple[shapes.ReviewShape, ...]:
            reviews = self._parse(shapes.ReviewShape, [one for one in data if one.get("submitted_at")])
            return tuple(one for one in reviews if one.body)

        def read(thread: Thread) -> list[shapes.ReviewShape] | None:
            try:
                return self.services.github.reviews_as(thread, submitted) if self.affordable() else None
            except Refused:
                return []
            except (Later, Unavailable):
                return None

        threads = self.unread_reviews[:MOST_REVIEW_READS]
        answers = dict(zip(threads, parallel.in_turns(read, threads, width=4), strict=True))
        self.unread_reviews = [one for one in self.unread_reviews if answers.get(one) is None]
        return self._missed([(one, one.said_in(thread)) for thread, found in answers.items() for one in found or ()])

    def _comments(self, what: str, kind: TextKind) -> Found:
        def said(comment: shapes.Comment) -> list[Said]:
            url = comment.issue_url or comment.pull_request_url or ""
            return comment.said_in(Thread(self.repo, int(url.rpartition("/")[2])), kind)

        def whole_thread(number: int) -> Thread | None:
            """A comment names only its thread's number."""
            try:
                return self.services.github.issue(self.repo, number, shapes.Issue.model_validate).thread(self.repo)
            except Refused as error:
                if error.status in (404, 410):  # Deleted or moved.
                    return None
                raise

        missed = self._missed([(one, said(one)) for one in self._newest(what, shapes.Comment) if one.body])
        numbers = list({_said(one).thread.number for one in missed})
        threads = dict(zip(numbers, parallel.in_turns(whole_thread, numbers), strict=True))
        return [_moved(one, whole) for one in missed if (whole := threads[_said(one).thread.number])]

    def _missed(self, found: Sequence[tuple[shapes.Text, list[Said]]]) -> list[Said | FoundText]:
        """The texts with commands that have not been handled. One that may have been edited is a `FoundText`."""
        services = self.services
        texts = {
            said: text
            for text, saids in found
            for said in saids
            if routing.is_for_the_bot(services, said) and not versions.nothing_missed(services, said)
        }
        handled = services.store.inbox.known([said.source for said in texts])

        def judged(said: Said, text: shapes.Text) -> Said | FoundText:
            untouched = said.kind != "review" and text.changed == said.at  # A review has no time of its last change.
            if untouched and said.source not in handled and not versions.was_edited(services, said):
                return said
            return FoundText(said, text.node_id)

        new = [judged(said, text) for said, text in texts.items()]
        noticed = services.store.inbox.known([one.key for one in new])
        return [one for one in new if one.key not in noticed]

    def _parse(self, shape: type[T], data: Any) -> list[T]:
        """Drops the text that is not for the bot, since pages are kept in memory."""
        items = [shape.model_validate(one) for one in data]
        for item in items:
            item.body = item.body if routing.concerns_the_bot(self.services, self.repo, item.body or "") else None
        return items

    def _newest(self, what: str, shape: type[T], **query: str) -> Iterator[T]:
        """The items that have changed since `start`."""

        def read(data: Any) -> list[T]:
            return self._parse(shape, data)

        for page in self.services.github.newest(self.repo, what, read, sort="updated", **query):
            self.saw_change |= any(one.changed >= max(self.horizon, self.last_look) for one in page)
            yield from (one for one in page if one.changed >= self.start)
            if not page or page[-1].changed < self.start:
                return


@dataclass(frozen=True)
class SearchedList:
    search: Callable[[Search], Found]
    weight: int  # When the allowance is short, a list is read about this often compared with the others.


THREADS = "descriptions"  # The list in which a change to any issue or pull request shows.

# The names are stored.
LISTS = {
    "conversation": SearchedList(Search.conversation, 6),
    "diffs": SearchedList(Search.diffs, 3),
    "pulls": SearchedList(Search.pulls, 1),
    THREADS: SearchedList(Search.descriptions, 1),
}


def _said(found: Said | FoundText) -> Said:
    return found.said if isinstance(found, FoundText) else found


def _moved(found: Said | FoundText, thread: Thread) -> Said | FoundText:
    said = replace(_said(found), thread=thread)
    return replace(found, said=said) if isinstance(found, FoundText) else said
