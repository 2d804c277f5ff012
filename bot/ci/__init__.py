"""Jobs and builds in our own words, and what a driver for one kind of job must do. No I/O happens here."""

from bot.ci.status import FAILURES, RESULTS, BuildStatus, State

__all__ = ["FAILURES", "RESULTS", "BuildStatus", "State"]
