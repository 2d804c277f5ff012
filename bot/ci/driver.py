"""What the bot needs of a CI server, and of each kind of job on it.

Drivers hold the mechanics: queue items, job names, parameters and scans. Who may start what, and what a new build
replaces, is decided in `bot.features`. Every call raises `Unavailable` where a retry may help, and `Refused` where it
will not.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeVar

from bot.ci.records import Records
from bot.ci.values import Arguments, Build, Gone, JobState, Queued, Ticket
from bot.config import CI, JobOptions
from bot.model import PullInfo, Repo

RECENT_BUILDS = 8
AnyRun = TypeVar("AnyRun", Build, Queued)


@dataclass(frozen=True)
class PullRef:
    """The pull request whose builds are wanted."""

    number: int
    since: float  # A reading that is shared with other callers may serve, if it began at this time or later.
    had_head: Callable[[str], bool] = lambda commit: False  # Whether a commit is or was its head.
    earlier: Callable[[str], Sequence[Build]] = lambda path: ()  # Its builds in a job, as they were last seen.
    # The arguments that a build had when it was asked for or first seen. None for one that is new.
    first_arguments: Callable[[Build | Queued], Arguments | None] = lambda run: None
    thorough: bool = True  # If false, it is looked for only under the names that the job is known to use.
    awaiting_end: bool = False  # Only results matter, so a build that still runs may be given as it was last seen.

    def as_first_seen(self, state: JobState) -> JobState:
        """Gives each build its first arguments. A server shows only today's defaults, which may have changed since.

        A new build with the same values as one that had no arguments, as a rebuild of it has, has none either.
        """
        if not state.parameters:
            return state
        former_defaults = {(run.commit, run.arguments) for run in state.runs if self.first_arguments(run) == ()}

        def corrected(run: AnyRun) -> AnyRun:
            if (first := self.first_arguments(run)) is not None:
                return replace(run, arguments=first)
            return replace(run, arguments=()) if (run.commit, run.arguments) in former_defaults else run

        return replace(state, queued=tuple(map(corrected, state.queued)), builds=tuple(map(corrected, state.builds)))


@dataclass(frozen=True)
class Order:
    """What one build is asked for with."""

    id: str
    approved: str | None = None  # The only commit that it may build.
    arguments: Arguments = ()
    hurry: bool = True  # Skips the server's quiet period.
    pull: PullInfo | None = None  # For a plain job, which has to be told what to build.
    asked_by: str = ""


@dataclass(frozen=True)
class Activity:
    """One pull request's builds in a shared job, in just enough detail to tell when they change."""

    digest: str
    unfinished: bool  # One of them is queued or running.


@dataclass(frozen=True)
class SharedBuilds:
    """Some builds of a job that pull requests share."""

    numbers: Sequence[int] = ()  # Of all that were found, whoever's they are.
    oldest: float = 0  # When the first of those started.
    by_pull: Mapping[int, Sequence[Build]] = field(default_factory=dict)
    may_have_older: bool = False


class Driver(Protocol):
    """Reads, starts and stops the builds of one job."""

    def read(self, pull: PullRef, *, builds: int = RECENT_BUILDS) -> list[JobState]:
        """The pull request's builds: one state for each way in which the job builds it, or none."""

    def activity(self, since: float) -> Mapping[int, Activity]:
        """For a job that pull requests share: how the builds of each stand, by its number."""

    def read_shared(self, pull: Callable[[int], PullRef], numbers: range | None = None) -> SharedBuilds:
        """For a job that pull requests share: its newest builds or, at a request each, those with these numbers."""

    def read_branch(self, branch: str, *, builds: int) -> JobState | None:
        """The builds of a base branch, or None if the job does not build it."""

    def branch_path(self, branch: str) -> str:
        """The `path` that the branch's builds have, or would have."""

    def takes_builds(self, since: float) -> bool | None:
        """False if the job is switched off in a way that its state does not show. None if the server does not say."""

    def expect_pull(self, *, scan: bool) -> None:
        """Call when `read` finds nothing. Raises if waiting is in vain; with `scan`, has the server look now."""

    def commit_asked(self, state: JobState, order: Order) -> str | None:
        """The commit that `start` would name to the job, if any. Raises `Refused` if the order cannot be given."""

    def start(self, state: JobState, order: Order) -> int | None:
        """Queues a build, and returns its queue id. Not safe to repeat."""

    def find(self, ticket: Ticket, pull: PullRef, fits: Callable[[Build | Queued], bool]) -> Build | Queued | Gone:
        """What became of a ticket. If the request got no answer, that is the first run since then that `fits`."""

    def stop(self, ticket: Ticket, pull: PullRef, *, force: bool = False) -> bool:
        """Stops or unqueues. Safe to repeat. False if the build is just leaving the queue: try again in a moment."""

    def started_by_server(self, state: JobState) -> bool:
        """Whether the server, and no user, has ever queued this. A downstream build counts as its first cause."""

    def pull_linked(self, url: str) -> int | None:
        """The pull request whose build in this job a link leads to, whatever host it names."""


@dataclass(frozen=True)
class Job:
    """One name in `run ci [...]`."""

    name: str
    path: str
    options: JobOptions
    driver: Driver = field(repr=False)


class Server(Protocol):
    def check(self, ci: CI) -> None:
        """Raises `Refused` if the section names something that cannot be served."""

    def jobs(self, repo: Repo, ci: CI, *, fresh: bool = False) -> Mapping[str, Job]:
        """A repository's jobs, by name."""

    def jobs_at_hand(self, repo: Repo, ci: CI) -> Mapping[str, Job]:
        """The same, as far as it is known without a request."""

    def link(self, path: str, number: int | None = None) -> str:
        """The page of a job or a build."""

    def links_to(self, url: str, path: str) -> bool:
        """Whether the URL leads to this job or to something inside it, on this server and not on another."""

    def waiting_for(self, path: str, number: int, since: float) -> str:
        """Why a build that has started has no agent yet, in the server's words. Empty if it waits for none."""

    def paced(self, wait: Callable[[], None]) -> "Server":
        """The same server through a client of its own, which calls `wait` before each request.

        It shares no connection and no reading with this one, so nobody who uses this one waits with it.
        """

    def check_up(self) -> None:
        """Raises unless the server answers."""

    def records(self, path: str, number: int) -> Records:
        """A build's log, tests and stages."""
