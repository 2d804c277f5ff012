"""How long the watcher waits between two looks at a job. Pure.

Each pause grows with `quiet`, the seconds since anything happened in the job. None means that it stops looking.
"""

from bot.model import DAY, HOUR, MINUTE
from bot.state.watch import JobView, Look

GATHER = 0.5  # Seconds for which a hint waits for others, unless it tells of a result or a push.
FIRST_LOOK = 3  # Seconds before a new build is first read, unless it is guarded.
REQUESTS_A_SECOND = 18.5  # Across all replicas, for looks that nothing hinted at. 500 builds are read every 27 seconds.
GUARDING = 2  # While a build may yet fetch a commit that nobody approved.
HEAD_START = 5  # Added to `quiet`, unless a status has said that a build ended. Jenkins shows that within moments.
LONGEST_WHILE_LIVE = 20
SAME_END = 2  # A status that comes this soon after a build was seen to end is taken to be about that build.
SHARED_FOR = 2  # Seconds for which one repository's reading of a plain job serves the others.
AWAIT_BUILD = 10 * MINUTE  # Jenkins takes a while to notice a push, and to create a job.


def head_start(view: JobView) -> float:
    """What `quiet` begins at. A job that posts statuses is read only in case one of their webhooks is lost."""
    return LONGEST_WHILE_LIVE if view.posts_statuses else HEAD_START


def while_live(quiet: float, *, followed: bool, shared: bool) -> float | None:
    """For a queued or running build. One that nobody asked for, and that has been stuck for days, is read rarely.

    A shared job's changes come as hints, so it needs a look only for what its list of builds does not show.
    """
    if not followed and quiet > 2 * DAY:
        return HOUR if quiet < 30 * DAY else None
    return LONGEST_WHILE_LIVE if shared else min(0.5 + quiet, LONGEST_WHILE_LIVE)


def for_shared_jobs(quiet: float, *, busy: bool, jobs: int) -> float:
    """Between two looks at a repository's plain jobs. A look costs a request for each, so many jobs slow it down."""
    return max(min(max(3, quiet / 4), 10 if busy else 25), jobs / 5)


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
