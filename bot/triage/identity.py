"""Names a failure apart from the build that had it, so that it can be recognised in any job and pull request."""

from dataclasses import dataclass
from typing import Self

from bot.model import digest
from bot.triage.summaries import BuildFailure


@dataclass(frozen=True)
class FailureIdentity:
    """Two failures are the same if these fields are. It is stored, so a new field needs a default."""

    test: str | None = None
    signature: str | None = None
    machine: str | None = None  # The kind of machine's fault. Its wording varies, so it has no signature here.

    @classmethod
    def of(cls, failure: BuildFailure) -> Self:
        if not failure.test and (machine := failure.build.infrastructure):
            return cls(machine=machine)
        return cls(failure.test_name, failure.signature)

    @property
    def key(self) -> str:
        return digest(ascii((self.test, self.signature, self.machine)), 24)

    @property
    def recognisable(self) -> bool:
        """A bare exit code is not: nothing tells it from any other."""
        return bool(self.test or self.signature or self.machine)
