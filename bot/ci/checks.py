"""What other services, such as GitHub Actions, report about a commit."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class CheckState(StrEnum):
    PASSED = "passed"
    PENDING = "pending"
    NEEDS_APPROVAL = "needs-approval"  # A maintainer must allow it to run, as for a new contributor's workflows.
    FAILED = "failed"

    @classmethod
    def of(cls, result: str | None) -> "CheckState":
        """From a status's state, or from the conclusion of a check run, a check suite or a workflow run."""
        if result in ("success", "neutral", "skipped"):
            return cls.PASSED
        if result in (None, "pending", "stale"):
            return cls.PENDING
        return cls.NEEDS_APPROVAL if result == "action_required" else cls.FAILED

    @property
    def finished(self) -> bool:
        return self in (CheckState.PASSED, CheckState.FAILED)


@dataclass(frozen=True)
class CommitCheck:
    """A commit status, a check run, or a workflow that has no job to stand for it. Its texts are untrusted."""

    name: str
    state: CheckState
    url: str = ""
    workflow: str = ""  # The workflow of GitHub Actions that it belongs to.
    began: float = 0  # By GitHub's clock. For a workflow and its jobs, when an event set the workflow off.
    suite: int = 0  # The id of its check suite, which is one run of a workflow. A commit status has none.
    whole_workflow: bool = False


def overall(states: Iterable[CheckState]) -> CheckState:
    """FAILED if any has failed, else PENDING if any is unfinished, else PASSED."""
    found = set(states)
    if CheckState.FAILED in found:
        return CheckState.FAILED
    return CheckState.PASSED if found <= {CheckState.PASSED} else CheckState.PENDING


@dataclass(frozen=True)
class CheckReport:
    """What one webhook said of one check. The end of a check suite is reported as a passed check with no name."""

    check: CommitCheck
    id: int = 0  # It grows with each new status or check run, which shows the order when webhooks overtake each other.
