"""Finds what GitHub failed to deliver. One task does it for all repositories, in a round each minute.

A round first asks which quiet repositories have woken. It then reads the busy ones' lists, most overdue first, for as
long as the background's share of the quota lasts. It needs only a token with write access.
"""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field

import structlog

from bot import parallel
from bot.context.repositories import RELIST
from bot.context.services import Services
from bot.context.share import PLENTY, QuotaShare
from bot.events import PullChanged, Said
from bot.intake import routing, serving
from bot.intake.activity import BusyRepositories
from bot.intake.quiet import QuietRepositories
from bot.intake.search import LISTS, OVERLAP, THREADS, Found, Search
from bot.model import DAY, MINUTE, Later, Refused, Repo, Unavailable
from bot.state.intake import SERVED, FoundText, Served
from bot.store import NewTask, Write
from bot.worker import Task

EVERY = MINUTE
SETTLE = 2  # Seconds for which a new comment is left to its webhook, which may tell of an edit.
RETRY = 10  # Seconds before a list that failed is read again.
BUSY_FOR = 30 * MINUTE  # A repository is quiet once its lists have shown no change for this long.
MOST_SEARCHES = 160  # In one round, including those that cost no quota.
MOST_RETRIES = 20  # Between two rounds.
SIDE_BY_SIDE = 4
LEFT_FOR_OTHERS = 0.15  # Searches leave this part of the allowance for quiet repositories and for warming.
RENEW_AFTER = 7 * DAY  # A quiet repository's position is stored this often, so that it is not pruned.

log = structlog.get_logger()


@dataclass(frozen=True)
class _List:
    """One list of one repository."""

    key: str
    name: str


@dataclass
class _Round:
    task: Task
    share: QuotaShare
    served: dict[str, Served]
    again: dict[_List, float] = field(default_factory=dict)  # Lists to read before the next round, and how soon.


class CatchUp:
    """`run` is the handler of the `catch-up` task.

    The attributes only decide what is read first. Each list's position is stored, so any replica can take over.
    """

    def __init__(self, services: Services, activity: BusyRepositories) -> None:
        self._services, self._activity = services, activity
        self._quiet = QuietRepositories(services)
        self._tried: dict[_List, float] = {}  # When each list was last asked for, with or without success.
        self._refused: dict[_List, float] = {}  # When GitHub last refused it.
        self._again: list[_List] = []
        self._made, self._round_began = time.time(), 0.0  # By our own clock.
        self._listed = False  # Whether the repositories have been listed with this configuration.

    def run(self, task: Task) -> None:
        services = self._services
        if task.payload(str) or services.dry_run:  # An earlier release stored one such task for each repository.
            return
        with QuotaShare(services) as share:
            if self._again and 0 <= time.time() - self._round_began < EVERY - 1:
                this = _Round(task, share, serving.load(services, list({one.key for one in self._again})))
                self._search(this, self._again)
            else:
                self._round_began = time.time()
                # A pattern's new repository is listed some time after it appears, and may have had commands by then.
                unlisted_for = min(max(0, time.time() - self._made), RELIST + EVERY) if self._listed else 0
                served = serving.load(services, self._keys(share), appeared_within=unlisted_for)
                this = _Round(task, share, served)
                self._whole_round(this)
        self._again = sorted(this.again, key=this.again.__getitem__)[:MOST_RETRIES]
        raise Later(max(1, min([self._round_began + EVERY - time.time(), *this.again.values()])), hold=False)

    def _keys(self, share: QuotaShare) -> list[str]:
        """The repositories that are served now. After a start, this also learns GitHub's time."""
        try:
            with share.spending(next(iter(self._services.settings.patterns), "")):
                self._services.github.people.me()
                keys, self._listed = self._services.repositories.listed(), True
                return keys
        except (Later, Refused, Unavailable) as error:
            log.warning("a routine read failed", reason=str(error))
            return self._services.repositories.keys

    def _whole_round(self, this: _Round) -> None:
        now, busy = self._services.github.now(), self._activity.busy(this.served)
        quiet = {key: _unchanged_until(one) for key, one in this.served.items() if key not in busy}
        for key, changed in self._quiet.changed(quiet, this.share).items():
            if changed:
                self._activity.note(key)
            elif quiet[key] < now - RENEW_AFTER:
                this.served[key].looked = dict.fromkeys(LISTS, now)
                this.task.stage(SERVED.put(self._services.store, key, this.served[key]))
        busy = self._activity.busy(this.served)

        def overdue(one: _List) -> float:
            return min(now - self._last_try(this, one), BUSY_FOR) * LISTS[one.name].weight

        def has_gone_quiet(key: str) -> bool:
            read_until = min(self._last_read(this, _List(key, name)) for name in LISTS)
            return read_until > busy[key] + BUSY_FOR and not this.served[key].unread_reviews

        self._search(this, sorted((_List(key, name) for key in busy for name in LISTS), key=overdue, reverse=True))
        self._activity.forget({key: busy[key] for key in busy if has_gone_quiet(key)})

    def _last_try(self, this: _Round, one: _List) -> float:
        return max(this.served[one.key].looked.get(one.name, 0), self._tried.get(one, 0))

    def _last_read(self, this: _Round, one: _List) -> float:
        """A list that GitHub refuses counts as read, or its repository would stay busy for good."""
        return max(this.served[one.key].looked.get(one.name, 0), self._refused.get(one, 0))

    def _search(self, this: _Round, lists: list[_List]) -> None:
        """Reads the lists in order while time and the allowance last, and stages the work for what they show."""
        deadline = time.monotonic() + EVERY / 2

        def search(one: _List) -> Found | None:
            if time.monotonic() > deadline or not this.share.has(one.key, keep=LEFT_FOR_OTHERS):
                return None
            self._tried[one] = self._services.github.now()
            try:
                with this.share.spending(one.key):
                    return self._read(this, one)
            except Refused as error:
                self._refused[one] = self._tried[one]
                log.error("a list cannot be searched", repo=one.key, list=one.name, reason=str(error))
            except Unavailable as error:
                log.warning("a list could not be searched", repo=one.key, list=one.name, reason=str(error))
                this.again[one] = max(RETRY, error.retry_after)
            except Later as wait:
                this.again[one] = wait.seconds
            return None

        lists = lists[:MOST_SEARCHES]
        results = parallel.in_turns(search, lists, width=SIDE_BY_SIDE)
        read = {one.key for one, found in zip(lists, results, strict=True) if found is not None}
        this.task.stage(*self._work_for(event for found in results for event in found or ()))
        this.task.stage(*(SERVED.put(self._services.store, key, this.served[key]) for key in read))

    def _read(self, this: _Round, one: _List) -> Found | None:
        """What one list shows. Its position moves only once it has been read to its end."""
        services, served, github = self._services, this.served[one.key], self._services.github
        # Any push changes the repository's own record, so that is read afresh only while there is plenty to spend.
        fresh = one.name == THREADS and this.share.has(one.key, keep=PLENTY)
        began, repo = github.now(), self._repo(one.key, served, fresh=fresh)
        search = Search(
            services,
            repo,
            horizon=services.horizon(one.key),
            last_look=served.looked.get(one.name, 0),
            affordable=lambda: this.share.has(one.key, keep=LEFT_FOR_OTHERS),
            unread_reviews=served.unread_reviews,
        )
        found = LISTS[one.name].search(search)
        if any(not isinstance(event, PullChanged) or event.action == "closed" for event in found) and (
            github.repo(one.key) != repo  # It was renamed, replaced or made public since it was last read.
        ):
            this.again[one] = SETTLE
            return None
        now = github.now()
        served.looked[one.name] = min(began, now)  # `began` is too late if our clock had just jumped.
        if one.name == "pulls":
            served.unread_reviews = search.unread_reviews
        if search.saw_change:
            self._activity.note(one.key)
        ripe = [event for event in found if not isinstance(event, Said) or event.at < now - SETTLE]
        if len(ripe) < len(found):
            this.again[one] = SETTLE
        return ripe

    def _repo(self, key: str, served: Served, *, fresh: bool) -> Repo:
        """The repository that the name leads to, if it is the one that has been served under that name."""
        repositories, repo = self._services.repositories, self._services.github.repo(key, fresh=fresh)
        if served.repo_id not in (None, repo.id):
            if repo.id not in repositories.heard_from:  # Anyone can take a name that was given up.
                raise Refused("GitHub", f"has another repository under the name {key}; if yours was renamed, change it")
            repositories.since[key] = served.since = int(self._services.github.now())
        served.repo_id = repo.id
        return repo

    def _work_for(self, found: Iterable[Said | FoundText | PullChanged]) -> list[NewTask | Write]:
        everything = list(found)
        events = [one for one in everything if not isinstance(one, FoundText)]
        events.sort(key=lambda event: (event.at, event.id if isinstance(event, Said) else 0))
        work = [one for event in events for one in routing.work_for(self._services, event)]
        if missed := [one.key for one in work if isinstance(one, NewTask) and one.kind == "comment"]:
            log.warning("found comments whose webhooks have not arrived", comments=missed[:20])
        return [*work, *(one.task() for one in everything if isinstance(one, FoundText))]


def _unchanged_until(served: Served) -> float:
    """The time up to which catch-up has seen every change to the repository's threads."""
    return max(served.since, served.looked.get(THREADS, 0) - OVERLAP)
