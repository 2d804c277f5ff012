"""A Pipeline's stages and steps, as a test describes them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from .logs import Text

_SCRIPT_FAILED = "script returned exit code 1"


@dataclass(frozen=True)
class Step:
    command: str
    status: str = "SUCCESS"  # Or FAILED, UNSTABLE, ABORTED, IN_PROGRESS, PAUSED_PENDING_INPUT, NOT_EXECUTED.
    error: str | None = _SCRIPT_FAILED  # The message, where the status is FAILED.
    log: Text = b""  # What it printed, which also goes to the console.
    name: str = "Shell Script"
    interrupted: bool = False  # A child build, a timeout or a stop ended it. Older versions show no message then.


@dataclass(frozen=True)
class Stage:
    """Runs its `steps`, then its nested `stages`, and then its `branches` side by side.

    A declarative Pipeline reports the stages that it skips after a failure as FAILED too, with no steps.
    """

    name: str
    status: str = "SUCCESS"
    steps: Sequence[Step] = ()
    error: str | None = _SCRIPT_FAILED  # The message, where the status is FAILED. None if `catchError` caught it.
    interrupted: bool = False  # As for a step. With `error=None` the message is null in every version.
    stages: Sequence[Stage] = ()
    branches: Mapping[str, Sequence[Stage | Step]] = field(default_factory=dict)


Stages = Sequence[Stage] | Mapping[str, str]


def as_stages(stages: Stages) -> list[Stage]:
    return [Stage(*pair) for pair in stages.items()] if isinstance(stages, Mapping) else list(stages)


def throws(part: Stage | Step) -> bool:
    """Whether it ended in an error that it passed on to the block around it."""
    if part.interrupted:
        return part.status in ("FAILED", "UNSTABLE", "ABORTED")
    return part.status == "FAILED" and part.error is not None


def every_step(parts: Iterable[Stage | Step]) -> Iterator[Step]:
    for part in parts:
        if isinstance(part, Step):
            yield part
        else:
            yield from every_step(
                [*part.steps, *part.stages, *(one for each in part.branches.values() for one in each)]
            )
