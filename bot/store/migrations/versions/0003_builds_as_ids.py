"""Stores a build's state and cause as ids, and starting a job as phases. Format 0001 held their display text."""

import json
import re
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_STATES = {
    "no job in Jenkins yet": "no_job",
    "not built yet": "never",
    "not built": "skipped",
    "not started": "not_started",
}
# By how each note began. Any other note was a refusal in Jenkins' words.
_CAUSES = {
    "Jenkins has not created this pull request's job yet": "awaiting_job",
    "the job is disabled, as after closing": "awaiting_revival",
    "Jenkins created no job for this pull request": "no_job_came",
    "already running for this commit": "already_running",
    "already in the queue": "already_queued",
    "withdrawn by a later": "withdrawn",
    "before it started": "unqueued",
    "Jenkins says that the job is disabled": "disabled",
    "Jenkins no longer has this build": "discarded",
    "Jenkins lost it from its queue": "forgotten",
    "I stopped following it": "too_long",
    "I stopped it, because it fetched": "stopped_unapproved",
    "it built a commit other than the approved one;": "unapproved_runs_on",
    "it built a commit other than the approved one": "built_unapproved",
    "I could not stop build": "old_build_runs_on",
    "I could not cancel it": "not_cancelled",
}


def upgrade() -> None:
    connection = op.get_bind()
    for row in connection.execute(sa.text("SELECT id, kind, payload, progress FROM tasks")).all():
        payload, progress = json.loads(row.payload), json.loads(row.progress or "null")
        if _convert_task(row.kind.removeprefix("dry:"), payload, progress):
            connection.execute(
                sa.text("UPDATE tasks SET payload = :payload, progress = :progress WHERE id = :id"),
                {"id": row.id, "payload": _json(payload), "progress": progress and _json(progress)},
            )
    # A thread's replies had two lanes. One that was running counts as cut short, since a lane runs one task at a time.
    op.execute("UPDATE tasks SET cut = attempts, owner = NULL WHERE lane LIKE 'watching:%' AND owner IS NOT NULL")
    op.execute("UPDATE tasks SET lane = replace(lane, 'watching:', 'replies:') WHERE lane LIKE 'watching:%'")
    for row in connection.execute(sa.text("SELECT key, value FROM facts WHERE key LIKE 'thread:%'")).all():
        value = _json(_memory(json.loads(row.value)))
        connection.execute(
            sa.text("UPDATE facts SET value = :value WHERE key = :key"), {"key": row.key, "value": value}
        )


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _convert_task(kind: str, payload: Any, progress: Any) -> bool:
    """Changes both in place, and says whether this kind of task needs it."""
    if kind == "reply":
        _reply(payload, progress)
    elif kind == "reaction":
        _reply(payload["instead"], None)
    elif kind == "commit":  # With no link, the task finds its pull requests by their commit.
        del payload["number"]
    elif kind == "comment" and progress:
        for step in progress["steps"] or ():
            step["stops"] = {name: _stop(stop) for name, stop in step["stops"].items()}
            step["runs"] = step["runs"] and {name: _run(run, step["approved"]) for name, run in step["runs"].items()}
    elif kind == "pull" and progress:
        progress["stops"] = {name: _stop(stop) for name, stop in progress["stops"].items()}
    elif kind == "base-build" and progress:
        progress["runs"] = {
            name: {"only_if_needed": True, "phase": "planned", "starts": [_start(start, None)]}
            for name, start in progress.pop("starts").items()
        }
    else:
        return False
    return True


def _status(line: Any, approved: str | None = None) -> Any:
    status, note = dict(line), line["note"]
    del status["note"]
    cause = next((cause for start, cause in _CAUSES.items() if note.startswith(start)), "refused" if note else None)
    variant = re.search(r"/PR-\d+-(head|merge)$", line["path"])
    status["waiting_for"] = status.pop("why")
    return status | {
        "state": _STATES.get(line["state"], line["state"]),
        "cause": cause,
        "detail": note if cause == "refused" else note.partition(": ")[2],
        "variant": variant[1] if variant else "",
        "request": f"{line['path']}@{line['floor']}",
        "approved": approved,
    }


def _reply(payload: Any, progress: Any) -> None:
    approved = payload.pop("approved")
    payload["builds"] = [_status(line, approved) for line in payload.pop("lines")]
    if progress:  # The watcher has its own schedule, so the reply's pauses are dropped.
        followed = [_status(line, approved) for line in progress.pop("following")["lines"].values()]
        progress["builds"] = {status["request"]: status for status in followed}
        del progress["wake"]


def _start(old: Any, approved: str | None) -> Any:
    status = _status(old["line"], approved) | {"stopped": old["stopped"]}
    path, floor = status["path"], status["floor"]
    replaces = [{"path": path, "floor": number, "number": number} for number in old["stop"]]
    replaces += [{"path": path, "floor": floor, "queue_id": queue_id} for queue_id in old["unqueue"]]
    return {
        "status": status,
        "phase": "queued" if old["queued_at"] else "planned" if status["state"] == "waiting" else "done",
        "attempts": old["attempts"],
        "replaces": replaces,
        "before": old["unqueue"],
        "queued_at": old["queued_at"],
    }


def _run(old: Any, approved: str | None) -> Any:
    starts = [_start(start, approved) for start in old["starts"].values()]
    others = [_status(line, approved) for path, line in old["lines"].items() if path not in old["starts"]]
    waiting = next((status for status in others if status["state"] == "waiting"), None)
    starts += [{"status": status, "phase": "done"} for status in others if status["state"] != "waiting"]
    kept = {name: old[name] for name in ("missing_since", "appeared", "was_disabled", "scanned", "failed_on")}
    unfinished = "planned" if starts else "awaiting_job" if old["missing_since"] else "unread"
    return kept | {
        "only_if_needed": old["only_if_failed"],
        "phase": "done" if old["done"] else unfinished,
        "starts": starts,
        "notice": waiting,
        "stopped": [number for start in old["starts"].values() for number in start["stopped"]],
    }


def _stop(old: Any) -> Any:
    tickets = [{"path": path, "floor": number, "number": number} for path, number in old["builds"]]
    tickets += [{"path": path, "floor": floor, "queue_id": queue_id} for path, queue_id, floor in old["items"]]
    statuses = [_status(line) for line in old["lines"]]
    return {"statuses": statuses, "tickets": tickets, "tries": old["tries"], "spared": old["spared"]}


def _memory(memory: Any) -> Any:
    for stamps in (memory["labels"], memory["ran"], memory["cancelled"]):
        for stamp in stamps.values():
            stamp["task"] = stamp.pop("job")
    approved = memory.pop("approved")
    return memory | {"vouched": dict.fromkeys(memory["ran"], approved) if approved else {}}
