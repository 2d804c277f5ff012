"""Calls a task's handler once, and turns the way that it ended into what happens to the task next."""

import structlog

from bot import metrics
from bot.model import DAY, Later, LeaseLost, Refused, Unavailable
from bot.store import Retry, StoreDown
from bot.worker import retries
from bot.worker.task import Handler, Task

log = structlog.get_logger()


def attempt(task: Task, handler: Handler | None) -> Retry | None:
    """Returns when the task should run again, or None if it is over. Raises only `LeaseLost` and `StoreDown`."""
    row = task.row
    if handler is None:  # The task is for a newer release, or for a server with the other setting of --dry-run.
        return Retry(retries.LONGEST_PAUSE / 2, True, 0, row.cut) if task.age < DAY else None
    if row.crashes >= retries.MAX_DEATHS:
        return _give_up(task, handler, "I kept being interrupted while working on it")
    try:
        handler.run(task)
    except (LeaseLost, StoreDown):
        raise
    except Refused as error:
        return _give_up(task, handler, str(error))
    except Exception as error:
        if isinstance(error, Unavailable):
            log.warning("a service is unavailable", reason=str(error))
        elif not isinstance(error, Later):
            log.exception("the task crashed")
        reason = f"{error} for an hour" if isinstance(error, Unavailable) else "it ran into a fault of mine"
        return retries.after(error, row, task.now, handler.patience) or _give_up(task, handler, reason)
    return None


def _give_up(task: Task, handler: Handler, reason: str) -> Retry | None:
    log.error("the task is given up", reason=reason)
    metrics.ABANDONED.labels(task.row.kind).inc()
    if handler.endless:
        return Retry(retries.LONGEST_PAUSE, True, 0, task.row.cut)
    # Telling the commenter gets tries of its own, because the next kill can cut that short too.
    if handler.give_up and task.row.crashes < retries.MAX_DEATHS + retries.MAX_CRASHES:
        try:
            handler.give_up(task, reason)
        except (LeaseLost, StoreDown):
            raise
        except Exception:
            log.exception("nobody could be told")
    return None
