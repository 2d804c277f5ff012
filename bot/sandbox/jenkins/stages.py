"""Pipeline stages and steps, as the optional Stage View plugin serves them under `wfapi`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

from ..server import Request, Response
from .clock import millis
from .logs import Log, Text, progressive_text
from .pages import not_found

if TYPE_CHECKING:
    from .builds import Build

STEPS_SHOWN = 100
LOG_BYTES = 10_240
_FIRST_ID = 6
_RUN_STATUSES = {"FAILURE": "FAILED", "NOT_BUILT": "NOT_EXECUTED"}


@dataclass(frozen=True)
class Step:
    command: str
    status: str = "SUCCESS"  # Or FAILED, UNSTABLE, ABORTED, IN_PROGRESS, PAUSED_PENDING_INPUT, NOT_EXECUTED.
    log: Text = b""
    name: str = "Shell Script"


@dataclass(frozen=True)
class Stage:
    name: str
    status: str = "SUCCESS"
    steps: Sequence[Step] = ()
    duration: float = 1
    error: str = "script returned exit code 1"  # Shown where the status is FAILED.


Stages = Sequence[Stage] | Mapping[str, str]


def as_stages(stages: Stages) -> list[Stage]:
    return [Stage(*pair) for pair in stages.items()] if isinstance(stages, Mapping) else list(stages)


@dataclass(frozen=True)
class _Node:
    id: int
    stage: Stage
    step: Step | None
    started: float


class Flow:
    """One build's graph. Each stage is a node, and its steps are the nodes that follow."""

    def __init__(self, build: Build) -> None:
        self._build = build
        self._href = f"{build.job.jenkins.context_path}/{build.path}"
        self._nodes: dict[str, _Node] = {}
        started = build.started
        for stage in build.stages:
            for step in (None, *stage.steps):
                number = _FIRST_ID + len(self._nodes)
                self._nodes[str(number)] = _Node(number, stage, step, started)
            started += stage.duration

    def answer(self, request: Request, path: list[str]) -> Response:
        jenkins = self._build.job.jenkins
        match path:
            case ["wfapi"] | ["wfapi", "describe"] if jenkins.stage_view:
                return Response.json(self._run(with_steps=request.arg("fullStages") == "true"))
            case ["execution", "node", number, *rest] if node := self._nodes.get(number):
                if rest in (["wfapi"], ["wfapi", "describe"]) and jenkins.stage_view:
                    return Response.json(self._node(node, with_steps=True))
                if rest == ["wfapi", "log"] and jenkins.stage_view:
                    return Response.json(self._log(node))
                if rest == ["log", "logText", "progressiveText"] and node.step:
                    log = Log(node.step.log)
                    log.complete = node.step.status != "IN_PROGRESS"
                    return progressive_text(log, request, jenkins.version)
        raise not_found()

    def _run(self, *, with_steps: bool) -> dict[str, Any]:
        build = self._build
        start, end = millis(build.started), millis(build.ended or build.clock.now)
        return {
            "_links": {"self": {"href": f"{self._href}wfapi/describe"}},
            "id": str(build.number),
            "name": build.display_name,
            "status": "IN_PROGRESS" if build.building else _RUN_STATUSES.get(build.result or "", build.result),
            "startTimeMillis": start,
            "endTimeMillis": end,
            "durationMillis": end - start,
            "queueDurationMillis": 5,
            "pauseDurationMillis": 0,
            "stages": [self._node(node, with_steps=with_steps) for node in self._nodes.values() if not node.step],
        }

    def _node(self, node: _Node, *, with_steps: bool = False) -> dict[str, Any]:
        stage, subject = node.stage, node.step or node.stage
        href = f"{self._href}execution/node/{node.id}/wfapi/"
        data: dict[str, Any] = {
            "_links": {"self": {"href": f"{href}describe"}},
            "id": str(node.id),
            "name": subject.name,
            "execNode": "",
            "status": subject.status,
            "startTimeMillis": millis(node.started),
            "durationMillis": millis(stage.duration / (len(stage.steps) if node.step else 1)),
            "pauseDurationMillis": 0,
        }
        if subject.status == "FAILED":
            data["error"] = {"message": stage.error, "type": "hudson.AbortException"}
        if node.step:
            data["_links"]["log"] = {"href": f"{href}log"}
            data |= {"parameterDescription": node.step.command, "parentNodes": [str(node.id - 1)]}
        elif with_steps:
            shown = range(node.id + 1, node.id + 1 + min(len(stage.steps), STEPS_SHOWN))
            data["stageFlowNodes"] = [self._node(self._nodes[str(number)]) for number in shown]
        return data

    def _log(self, node: _Node) -> dict[str, Any]:
        log = Log(node.step.log if node.step else b"")
        data = {
            "nodeId": str(node.id),
            "nodeStatus": (node.step or node.stage).status,
            "length": min(log.size, LOG_BYTES),
            "hasMore": log.size > LOG_BYTES,
            "consoleUrl": f"{self._href}execution/node/{node.id}/log",
        }
        return data | ({"text": escape(log.tail(LOG_BYTES).decode(errors="replace"), quote=False)} if log.size else {})
