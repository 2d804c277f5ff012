"""Finds the stages in which a Pipeline failed, from the Stage View plugin's description or from the bare flow graph."""

from collections import Counter
from itertools import pairwise
from typing import Any

GRAPH_TREE = "actions[nodes[id,displayName,iconColor,parents]]"

_STEPS_SHOWN = 100  # The plugin lists no more of a stage's steps.
_STAGE_STEP = "Stage : Start"  # The node after it is the stage's body, which has the stage's name.


def in_graph(build: Any) -> list[str]:
    """The innermost stage of each failed step. The graph needs no plugin, and holds no error messages.

    A step may have been caught or retried, so stages that ended in an error themselves are preferred.
    """
    open_after: dict[str, tuple[Any, ...]] = {}  # By node: the blocks that are open after it, outermost first.
    failed: dict[str, str] = {}  # Stages' names, by the id of their body's first node.
    ended_badly: set[str] = set()
    for node in _nodes_in_order(build):
        parents = node.get("parents")
        blocks = open_after.get(parents[0], ()) if parents else ()
        kind, bad = node.get("_class", ""), node.get("iconColor") in ("red", "yellow")
        if kind.endswith("StepStartNode"):
            blocks += (node,)
        elif kind.endswith("StepEndNode") and blocks:
            if bad:
                ended_badly.add(blocks[-1]["id"])
            blocks = blocks[:-1]
        elif bad and (stage := _innermost_stage(blocks)):
            failed[stage["id"]] = stage.get("displayName") or ""
        open_after[node["id"]] = blocks
    return [name for key, name in failed.items() if key in ended_badly] or list(failed.values())


def _nodes_in_order(build: Any) -> list[Any]:
    nodes = [node for action in build.get("actions") or () for node in (action or {}).get("nodes") or ()]
    return sorted(nodes, key=lambda node: int(node["id"]))


def _innermost_stage(blocks: tuple[Any, ...]) -> Any:
    """The last of these open blocks that is a stage's body, or None."""
    bodies = [body for step, body in pairwise(blocks) if step.get("displayName") == _STAGE_STEP]
    return bodies[-1] if bodies else None


def in_description(every: list[Any]) -> dict[str, str]:
    """Each failed stage's name and error.

    Stages that only passed an error on are left out: those around its own, and those that were then skipped.
    They stay if only they tell which stage of that name failed, as in a matrix.
    """
    failed = [stage for stage in every if stage.get("status") in ("FAILED", "UNSTABLE")]
    sources = list(filter(_failed_steps, failed))
    # A failed child build or a timeout interrupts a stage, and may leave no failed step. It began in the first one.
    interrupted = [stage for stage in failed if _error_type(stage).endswith("FlowInterruptedException")]
    if not any(map(_failed_steps, interrupted)):
        sources += (list(filter(_steps, interrupted)) or interrupted)[:1]
    uses = Counter(stage.get("name") for stage in every)

    def only_passed_on(index: int, stage: Any) -> bool:
        error = _error(stage)
        if not error or stage in sources or len(_steps(stage)) >= _STEPS_SHOWN:
            return False
        origins = [source for source in sources if _error(source) == error]
        inside = [origin for origin in origins if origin in failed[index:]]  # A stage is listed before those in it.
        return bool(origins) and all(uses[origin.get("name")] == 1 for origin in inside)

    return {one.get("name") or "": _error(one) for index, one in enumerate(failed) if not only_passed_on(index, one)}


def _steps(stage: Any) -> list[Any]:
    return stage.get("stageFlowNodes") or []


def _failed_steps(stage: Any) -> list[Any]:
    return [step for step in _steps(stage) if step.get("status") == "FAILED"]


def _error_type(node: Any) -> str:
    return (node.get("error") or {}).get("type") or ""


def _error(stage: Any) -> str:
    """The error's message, or its type if it has none. After `catchError`, only the failed step has the error."""
    nodes = [stage, *reversed(_failed_steps(stage))] if stage["status"] == "FAILED" else [stage]
    return next((node["error"].get("message") or _error_type(node) for node in nodes if node.get("error")), "")
