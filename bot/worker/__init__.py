"""Runs the inbox's tasks with the handlers that it is given."""

from bot.worker.pool import Worker
from bot.worker.retries import HOLD
from bot.worker.task import Attempts, Handler, Task

__all__ = ["HOLD", "Attempts", "Handler", "Task", "Worker"]
