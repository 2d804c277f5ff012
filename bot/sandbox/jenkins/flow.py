"""A Pipeline's graph of nodes, as every Jenkins exports it and as the optional Stage View plugin sums it up."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from .stages import Stage, Step, throws
from .tree import Bean

if TYPE_CHECKING:
    from .builds import Build

STEPS_SHOWN = 100
_WORKFLOW = "org.jenkinsci.plugins.workflow"
_START, _STEP, _END = (f"{_WORKFLOW}.cps.nodes.Step{kind}Node" for kind in ("Start", "Atom", "End"))
_UNFINISHED = ("IN_PROGRESS", "PAUSED_PENDING_INPUT")
_COLORS = {"FAILED": "red", "UNSTABLE": "yellow", "ABORTED": "aborted"}
_RUN_STATUSES = {"FAILURE": "FAILED", "NOT_BUILT": "NOT_EXECUTED"}


@dataclass(eq=False)
class Node:
    id: str
    kind: str
    name: str
    parents: list[Node]  # The nodes that ran just before it, and not the blocks around it.
    color: str = "blue"
    part: Stage | Step | None = None  # The step that it is, or the stage whose body it opens.
    steps: list[Node] = field(default_factory=list)  # A stage's own.


class Graph:
    """Lays a build's stages out as nodes. A block has two starts and two ends: its step's and its body's."""

    def __init__(self, build: Build) -> None:
        self.nodes: dict[str, Node] = {}
        self._running = build.ended is None
        if not (build.has_jenkinsfile or build.stages):
            return
        last = self._add(f"{_WORKFLOW}.graph.FlowStartNode", "Start of Pipeline", [])
        last = self._add(_START, "Allocate node : Start", [last])
        last = self._add(_START, "Allocate node : Body : Start", [last])
        end = self._sequence(build.stages, last, [])
        if end and not self._running:
            end = self._close("Allocate node", end, _end_color(build.stages[-1:]))
            self._add(f"{_WORKFLOW}.graph.FlowEndNode", "End of Pipeline", [end], end.color)

    def view(self) -> list[Bean]:
        """In the reverse of a depth-first walk back from the newest nodes, so parallel branches are out of order."""
        passed = {parent for node in self.nodes.values() for parent in node.parents}
        todo = [node for node in self.nodes.values() if node not in passed]
        walked: dict[Node, Bean] = {}
        while todo:
            if (node := todo.pop()) not in walked:
                running = self._running and node not in passed
                fields = {"displayName": node.name, "iconColor": node.color + ("_anime" if running else "")}
                parents = [parent.id for parent in node.parents]
                walked[node] = Bean(node.kind, {**fields, "id": node.id, "parents": parents, "running": running})
                todo += reversed(node.parents)
        return list(reversed(walked.values()))

    def _add(self, kind: str, name: str, parents: list[Node], color: str = "blue") -> Node:
        node = Node(str(len(self.nodes) + 2), kind, name, parents, color)
        self.nodes[node.id] = node
        return node

    def _close(self, block: str, last: Node, color: str) -> Node:
        return self._add(_END, f"{block} : End", [self._add(_END, f"{block} : Body : End", [last], color)], color)

    def _sequence(self, parts: Iterable[Stage | Step], last: Node, steps: list[Node]) -> Node | None:
        """Adds the parts after `last`, and their steps to `steps`. Returns the last node, or None if one still runs."""
        for part in parts:
            if isinstance(part, Step):
                last = self._add(_STEP, part.name, [last], _COLORS.get(part.status, "blue"))
                last.part = part
                steps.append(last)
                if self._still_runs(part):
                    return None
            elif end := self._stage(part, last):
                last = end
            else:
                return None
        return last

    def _stage(self, stage: Stage, last: Node) -> Node | None:
        body = self._add(_START, stage.name, [self._add(_START, "Stage : Start", [last])])
        body.part = stage
        end = self._sequence([*stage.steps, *stage.stages], body, body.steps)
        if end and stage.branches:
            end = self._parallel(stage, end, body.steps)
        return None if end is None or self._still_runs(stage) else self._close("Stage", end, _end_color([stage]))

    def _parallel(self, stage: Stage, last: Node, steps: list[Node]) -> Node | None:
        fork = self._add(_START, "Execute in parallel : Start", [last])
        starts = [self._add(_START, f"Branch: {name}", [fork]) for name in stage.branches]
        ends = []
        for start, parts in zip(starts, stage.branches.values(), strict=True):
            if end := self._sequence(parts, start, steps):
                ends.append(self._add(_END, "Execute in parallel : Body : End", [end], _end_color(parts[-1:])))
        if len(ends) < len(starts):
            return None
        color = next((end.color for end in ends if end.color != "blue"), "blue")
        return self._add(_END, "Execute in parallel : End", ends, color)

    def _still_runs(self, part: Stage | Step) -> bool:
        return self._running and part.status in _UNFINISHED


def _end_color(last_parts: Iterable[Stage | Step]) -> str:
    """The end of a block is coloured only by an error that leaves the block."""
    return next((_COLORS[part.status] for part in last_parts if throws(part)), "blue")


def describe(build: Build, *, with_steps: bool) -> dict[str, Any]:
    """The answer at `wfapi/describe`. Its list of stages is flat, and holds no parallel branches."""
    explains = build.job.jenkins.version.explains_interruptions
    stages = []
    for node in Graph(build).nodes.values():
        if isinstance(node.part, Stage):
            stages.append(stage := _summary(node, explains))
            if with_steps:
                stage["stageFlowNodes"] = [_summary(step, explains) for step in node.steps[:STEPS_SHOWN]]
    return {
        "id": str(build.number),
        "name": build.display_name,
        "status": "IN_PROGRESS" if build.building else _RUN_STATUSES.get(build.result or "", build.result),
        "stages": stages,
    }


def _summary(node: Node, explains_interruptions: bool) -> dict[str, Any]:
    part = node.part
    assert part
    summary: dict[str, Any] = {"id": node.id, "name": node.name, "status": part.status}
    if isinstance(part, Step):
        summary["parameterDescription"] = part.command
    if throws(part):
        kind = f"{_WORKFLOW}.steps.FlowInterruptedException" if part.interrupted else "hudson.AbortException"
        message = None if part.interrupted and not explains_interruptions else part.error
        summary["error"] = {"message": message, "type": kind}
    return summary
