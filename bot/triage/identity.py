"""Names a failure apart from the build that had it, so that it can be recognised in any job and pull request."""

from dataclasses import dataclass
from typing import Self

from bot.model import digest
from bot.triage.summaries import BuildFailure

CONFLICT = "conflict"


@dataclass(frozen=True)
class FailureIdentity:
    """Two failures are the same if these fields are. It is stored, so a new field needs a default."""

    test: str | None = None
    signature: str | None = None
    machine: str | None = None  # The value of a `Fault`, or `CONFLICT`. The log's own words vary too much to compare.

    @classmethod
    def of(cls, failure: BuildFailure) -> Self:
        build = failure.build
        fault = None if build.tests.failed else CONFLICT if build.merge_conflict else build.infrastructure
        test = failure.test_name and failure.test_name.replace("\0", "").encode(errors="replace").decode()
        return cls.of_row(test, failure.signature, fault)

    @classmethod
    def of_row(cls, test: str | None, signature: str | None, fault: str | None) -> Self:
        """From the columns of the table of failures."""
        return cls(machine=str(fault)) if fault else cls(test, signature)

    @property
    def key(self) -> str:
        return digest(ascii((self.test, self.signature, self.machine)), 24)

    @property
    def recognisable(self) -> bool:
        """A bare exit code is not: nothing tells it from any other."""
        return bool(self.test or self.signature or self.machine)
