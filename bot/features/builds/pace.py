"""How long the watcher waits between two looks at a job. Pure.

Each pause grows with `quiet`, the seconds since anything happened in the job. None means that it stops looking.
"""

from bot.model import DAY, HOUR, MINUTE
from bot.state.watch import Look

GUARDING = 2  # While a build may yet fetch a commit that nobody approved.
HEAD_START = 5  # Added to `quiet`, unless a status has said that a build ended. Jenkins shows that within moments.
LONGEST_WHILE_LIVE = 20
AWAIT_BUILD = 10 * MINUTE  # Jenkins takes a while to notice a push, and to create a job.


def while_live(quiet: float, *, endless: bool = True) -> float:
    """For a queued or running build. One that nobody asked for, and that has been stuck for days, is read rarely."""
    return min(0.5 + quiet, LONGEST_WHILE_LIVE) if endless or quiet < 2 * DAY else HOUR


def while_idle(quiet: float, *, unbuilt: bool, keep_checking: bool) -> float | None:
    """For a job with nothing under way. A status label must also follow what no webhook tells, such as a rebuild."""
    if unbuilt and quiet < AWAIT_BUILD:
        return min(quiet, MINUTE)
    if keep_checking and quiet < 30 * DAY:
        return min(max(quiet / 2, 5 * MINUTE), 6 * HOUR)
    return None


def slack(look: Look, now: float) -> float:
    """How early a look may come, so that a pull request's jobs are read together."""
    return 0.05 if look.booked else max(0.05, min(now - look.quiet_since - HEAD_START, LONGEST_WHILE_LIVE) / 4)
