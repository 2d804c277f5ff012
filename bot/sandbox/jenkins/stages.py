"""Pipeline stages and steps, as the optional Stage View plugin serves them at `wfapi/describe`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .builds import Build

STEPS_SHOWN = 100
_FIRST_ID = 6
_SCRIPT_FAILED = "script returned exit code 1"
_RUN_STATUSES = {"FAILURE": "FAILED", "NOT_BUILT": "NOT_EXECUTED"}


@dataclass(frozen=True)
class Step:
    command: str
    status: str = "SUCCESS"  # Or FAILED, UNSTABLE, ABORTED, IN_PROGRESS, PAUSED_PENDING_INPUT, NOT_EXECUTED.
    error: str = _SCRIPT_FAILED  # Shown where the status is FAILED.


@dataclass(frozen=True)
class Stage:
    """A declarative Pipeline reports the stages that it skips after a failure as FAILED too, with no steps."""

    name: str
    status: str = "SUCCESS"
    steps: Sequence[Step] = ()
    error: str | None = _SCRIPT_FAILED  # Shown where the status is FAILED. None if `catchError` caught it.


Stages = Sequence[Stage] | Mapping[str, str]


def as_stages(stages: Stages) -> list[Stage]:
    return [Stage(*pair) for pair in stages.items()] if isinstance(stages, Mapping) else list(stages)


def describe(build: Build, *, with_steps: bool) -> dict[str, Any]:
    """Each stage is a node of the build's graph, and its steps are the nodes that follow."""
    stages, number = [], _FIRST_ID
    for stage in build.stages:
        stages.append(node := _node(number, stage.name, stage))
        if with_steps:
            node["stageFlowNodes"] = [
                _node(at, "Shell Script", step) | {"parameterDescription": step.command}
                for at, step in enumerate(stage.steps[:STEPS_SHOWN], number + 1)
            ]
        number += 1 + len(stage.steps)
    return {
        "id": str(build.number),
        "name": build.display_name,
        "status": "IN_PROGRESS" if build.building else _RUN_STATUSES.get(build.result or "", build.result),
        "stages": stages,
    }


def _node(number: int, name: str, subject: Stage | Step) -> dict[str, Any]:
    node: dict[str, Any] = {"id": str(number), "name": name, "status": subject.status}
    if subject.status == "FAILED" and subject.error:
        node["error"] = {"message": subject.error, "type": "hudson.AbortException"}
    return node
