"""What a build leaves behind, whatever kind of job it belongs to: its log, its tests and its stages."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Protocol


class TooLarge(Exception):
    """A log or a test report is past its size limit, so asking for it again will not help."""


@dataclass(slots=True)  # Not frozen, which is slower to create: a report can have hundreds of thousands.
class CaseResult:
    """One run of one test. A skipped test has none."""

    name: str
    passed: bool
    seconds: float
    message: str
    trace: str


@dataclass(frozen=True)
class SuiteEnd:
    """Says where the results since the previous `SuiteEnd` ran. It comes last because Jenkins sends it last."""

    place: str  # The stages and matrix axes. One test can run in several places.


@dataclass(frozen=True)
class ChildLink:
    """A downstream build or a matrix configuration's build, as its parent's log names it. It may not exist."""

    path: str
    number: int
    configuration: str = ""  # For a matrix configuration, whose path and number are its parent's.


@dataclass(frozen=True)
class ChildBuild:
    """A finished build that is known to have been started by its parent."""

    result: str
    started: float
    seconds: float
    records: "Records"


class Records(Protocol):
    """One build's records. Each call downloads afresh, and raises `Unavailable`, `Refused` or `TooLarge`.

    Close a generator that you do not read to its end: until then it holds a connection, and holds up other readers.
    """

    def log(self) -> Generator[bytes, None, None]:
        """The console log, in chunks."""

    def tests(self) -> Generator[CaseResult | SuiteEnd, None, None]:
        """The test report, which is empty if there is none. For a running build, the results so far."""

    def exists(self) -> bool:
        """False once the server has discarded the build."""

    def failed_stages(self) -> dict[str, str]:
        """Each failed stage's name and error. Empty if the server cannot tell."""

    def locate_child(self, name: str, number: int | None) -> ChildLink:
        """Where a build that the log names would be. A matrix configuration has no number. It makes no request."""

    def path_of(self, title: str, folders: Sequence[str]) -> str | None:
        """The job in these folders that a log calls so. A log uses display names, which can differ from real ones."""

    def open_child(self, link: ChildLink, folders: Sequence[str]) -> ChildBuild | None:
        """None unless the build lies in one of the folders, has ended, and names this build as its cause.

        A pull request's script can print any line, and must not get the bot to quote another job's log.
        """
