"""Jobs and builds in our own words, and what a driver for one kind of job must do. No I/O happens here."""

from bot.ci.driver import Activity, Driver, Job, Order, PullRef, Server, SharedBuilds
from bot.ci.status import BuildStatus, Cause, Outdated, PastHead, Revision, all_runs, counted, latest
from bot.ci.values import (
    FAILURES,
    RESULTS,
    Arguments,
    Build,
    Gone,
    JobState,
    Origin,
    Parameter,
    Queued,
    State,
    Ticket,
)

__all__ = [
    "FAILURES",
    "RESULTS",
    "Activity",
    "Arguments",
    "Build",
    "BuildStatus",
    "Cause",
    "Driver",
    "Gone",
    "Job",
    "JobState",
    "Order",
    "Origin",
    "Outdated",
    "Parameter",
    "PastHead",
    "PullRef",
    "Queued",
    "Revision",
    "Server",
    "SharedBuilds",
    "State",
    "Ticket",
    "all_runs",
    "counted",
    "latest",
]
