"""A line for each job: in the live reply to `run ci`, in `status` and in `cancel ci`."""

import re
from collections.abc import Callable, Sequence

from bot.ci import FAILURES, BuildStatus, State
from bot.comments import Verb, listed_job
from bot.config import CI
from bot.replies.text import as_name, as_text, command, duration, names

_ICONS = {State.PASSED: "✅", State.FAILED: "❌", State.UNSTABLE: "❌", State.RUNNING: "🔄"}
_ICONS |= dict.fromkeys((State.WAITING, State.QUEUED), "⏳") | dict.fromkeys((State.NOT_STARTED, State.UNKNOWN), "❗")

AWAITING_JOB = "Jenkins has not created this pull request's job yet; I will wait for up to ten minutes"
AWAITING_REVIVAL = "the job is disabled, as after closing; I am waiting for Jenkins to bring it back"
NO_JOB_CAME = "created no job for this pull request in ten minutes; it may filter it out, or find no Jenkinsfile"
NO_JOBS = "I see no jobs in Jenkins for this repository. An operator can find out why with `prbot doctor`."
ALREADY_RUNNING = "already running for this commit"
ALREADY_QUEUED = "already in the queue"
WITHDRAWN = "withdrawn by a later `cancel ci`, or by closing"
UNQUEUED = "before it started"
DISABLED = "Jenkins says that the job is disabled"
DISCARDED = "Jenkins no longer has this build"
FORGOTTEN = "Jenkins lost it from its queue"
TOO_LONG = "I stopped following it after two days"
WRONG_COMMIT = "I stopped it, because it fetched a commit other than the approved one"
WAS_WRONG_COMMIT = "it built a commit other than the approved one"
NO_BASE_JOB = "No project has a job for the base branch."
NOTHING_FAILED = "No job's last build failed, so I started nothing."
NOTHING_TO_CANCEL = "I found nothing to cancel in Jenkins. Any earlier `run ci` that was still waiting is withdrawn."


Link = Callable[[str, int | None], str]


def table(lines: Sequence[BuildStatus], link: Link, head: str | None = None) -> str:
    return "\n".join(_line(line, link, head) for line in lines)


def live_table(lines: Sequence[BuildStatus], link: Link, advice: Sequence[str]) -> str:
    busy = any(line.live or line.state is State.WAITING for line in lines)
    return "\n\n".join([table(lines, link), *([] if busy else advice)])


def status_table(lines: Sequence[BuildStatus], link: Link, head: str, advice: Sequence[str]) -> str:
    return "\n\n".join([table(lines, link, head), *advice]) or NO_JOBS


def who_reruns(ci: CI) -> str:
    """To follow advice that names `run ci`."""
    return " Only committers may start builds here." if ci.allow == "committer" else ""


def next_step(handle: str, ci: CI, lines: Sequence[BuildStatus]) -> list[str]:
    if any(line.state in FAILURES for line in lines):
        rerun = command(handle, Verb.RUN, ["failed"])
        why = f"{command(handle, Verb.WHY)} to learn whether it is this change's doing"
        return [f"Comment {why}, or {rerun} to retry.{who_reruns(ci)}"]
    if lost := list(dict.fromkeys(line.job for line in lines if line.note.endswith((FORGOTTEN, NO_JOB_CAME)))):
        return [f"To try again, comment {command(handle, Verb.RUN, map(listed_job, lost))}.{who_reruns(ci)}"]
    return []


def summary(lines: Sequence[BuildStatus]) -> str:
    """For the history."""
    return "; ".join(
        f"{line.path}{f' #{line.number}' if line.number else ''} {line.state}{f' ({line.note})' if line.note else ''}"
        for line in lines
    )


def failed_earlier(jobs: Sequence[str]) -> str:
    return f"The last failure of {names(jobs)} was on an older commit; the new builds take the latest one."


def not_started(reason: str, stopped: Sequence[int]) -> str:
    return reason + "".join(f"; I had already stopped build {number}" for number in stopped)


def could_not_stop(number: int, reason: str) -> str:
    return f"I could not stop build {number}: {reason}"


def could_not_cancel(reason: str) -> str:
    return f"I could not cancel it: {reason}"


def _line(line: BuildStatus, link: Link, head: str | None) -> str:
    title = job_title(line.job, line.path)
    text = f"- {_ICONS.get(line.state, '⚪')} [{title}]({link(line.path, line.number)}): {line.state}"
    if line.seconds:
        text += f" {'for' if line.state is State.RUNNING else 'after'} {duration(line.seconds)}"
    if head and line.commit and line.commit != head:
        text += f", on an older commit ({as_text(line.commit[:7])})"
    details = [line.note, as_text(line.why, 120) if line.why and line.state is State.QUEUED else ""]
    return text + (f" ({'; '.join(filter(None, details))})" if any(details) else "")


def job_title(job: str, path: str) -> str:
    """Where a project builds both a pull request's head and its merge, it says which this is."""
    form = re.search(r"/PR-\d+-(head|merge)$", path)
    return as_name(job) + (f" ({form[1]})" if form else "")
