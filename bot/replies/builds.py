"""The list of builds: in the live reply to `run ci`, in `status` and in `cancel ci`."""

from collections.abc import Callable, Iterable, Sequence

from bot.ci import FAILURES, BuildStatus, Cause, Outdated, Revision, State
from bot.ci.parameters import PHRASE
from bot.comments import Verb, listed_job
from bot.config import CI, JobOptions
from bot.replies.text import as_name, as_text, command, duration, names

WORDS = {state: state.value for state in State} | {
    State.NO_JOB: "no job in Jenkins yet",
    State.NEVER: "not built yet",
    State.SKIPPED: "not built",
    State.NOT_STARTED: "not started",
}
_ICONS = {State.PASSED: "✅", State.FAILED: "❌", State.UNSTABLE: "❌", State.RUNNING: "🔄"}
_ICONS |= dict.fromkeys((State.WAITING, State.QUEUED), "⏳") | dict.fromkeys((State.NOT_STARTED, State.UNKNOWN), "❗")
_URGENT_FIRST = "❌❗⏳🔄⚪✅"
_CAUSES = {
    Cause.AWAITING_JOB: "Jenkins has not created this pull request's job yet; I will wait for up to ten minutes",
    Cause.AWAITING_REVIVAL: "the job is disabled, as after closing; I am waiting for Jenkins to bring it back",
    Cause.NO_JOB_CAME: (
        "Jenkins created no job for this pull request in ten minutes; it may filter it out, or find no Jenkinsfile"
    ),
    Cause.DISABLED: "Jenkins says that the job is disabled",
    Cause.REFUSED: "",
    Cause.ALREADY_RUNNING: "already running for this commit",
    Cause.ALREADY_QUEUED: "already in the queue",
    Cause.WITHDRAWN: "withdrawn by a later `cancel ci`, or by closing",
    Cause.UNQUEUED: "before it started",
    Cause.DISCARDED: "Jenkins no longer has this build",
    Cause.FORGOTTEN: "Jenkins lost it from its queue",
    Cause.TOO_LONG: "I stopped following it after two days",
    Cause.STOPPED_UNAPPROVED: "I stopped it, because it could have built a commit other than the approved one",
    Cause.BUILT_UNAPPROVED: "it built a commit other than the approved one",
    Cause.UNAPPROVED_RUNS_ON: "it is building a commit other than the approved one, and I could not stop it",
    Cause.OLD_BUILD_RUNS_ON: "I could not stop the build before it",
    Cause.NOT_CANCELLED: "I could not cancel it",
    Cause.AWAITING_APPROVAL: "a committer must approve this commit",
    Cause.OVER_CAP: "the author has reached the hourly limit on builds",
    Cause.BASE_CHANGED: "the base branch has changed, so it must run again",
    Cause.NOT_DUE: "the job does not start by itself on this pull request",
    Cause.SKIP_CI: "the title asks to leave CI out",
    Cause.COMMIT_UNSURE: "the head may have moved while it ran, and Jenkins does not show which commit it built",
    Cause.NOT_A_PASS: "its commit status needs a build that passes",
    Cause.JOB_REMOVED: "this is no longer one of the repository's plain jobs",
}
_UNBUILT = (State.NEVER, State.NO_JOB, State.CANCELLED)
_WORTH_ANOTHER_TRY = (Cause.FORGOTTEN, Cause.NO_JOB_CAME, Cause.DISCARDED, Cause.COMMIT_UNSURE, Cause.NOT_A_PASS)

NO_JOBS = "I see no jobs in Jenkins for this repository. An operator can find out why with `prbot doctor`."
NO_JOB_APPLIES = "I started nothing: each of those jobs is left out, is for another base branch, or lacks its label."
NO_JOB_MEANT = "Each of those jobs is left out, or is for another base branch."
NO_BASE_JOB = "No project has a job for the base branch."
NOTHING_FAILED = "No job's last build failed, so I started nothing."
NOTHING_ELSE_FAILED = "No other job's last build failed."
NOTHING_TO_CANCEL = "I found nothing to cancel in Jenkins. Any earlier `run ci` that was still waiting is withdrawn."

Link = Callable[[str, int | None], str]


def table(statuses: Sequence[BuildStatus], link: Link, revision: Revision | None = None) -> str:
    """Builds in the same state share a line, and failures come first. With `revision`, outdated ones are marked."""
    alike: dict[tuple[str, str, str], list[BuildStatus]] = {}
    for status in statuses:
        alike.setdefault(_description(status, revision), []).append(status)
    in_order = sorted(alike, key=lambda description: _URGENT_FIRST.index(description[0]))
    return "\n".join(_line(*description, alike[description], link) for description in in_order)


def who_reruns(ci: CI, jobs: Iterable[str]) -> str:
    """A sentence to put after advice to start these jobs, if only committers may follow that advice."""
    if ci.committers_only:
        return " Only committers may start builds here."
    reserved = [job for job in dict.fromkeys(jobs) if ci.options(job, plain=False).allow == "committer"]
    return f" Only committers may start {names(reserved)}." if reserved else ""


def who_repeats(handle: str, ci: CI, statuses: Sequence[BuildStatus]) -> str:
    """Like `who_reruns`, but for these builds, whose commit may need approval first."""
    if any(status.cause is Cause.AWAITING_APPROVAL for status in statuses):
        return f" First a committer must approve this commit, with {command(handle, Verb.APPROVE)}."
    return who_reruns(ci, [status.job for status in statuses])


def next_step(handle: str, ci: CI, statuses: Sequence[BuildStatus], revision: Revision | None) -> str:
    """What to do about these builds: the line that leads a list of them. Empty if there is nothing to do."""
    failed = [one for one in statuses if one.state in FAILURES and not (revision and one.outdated(revision))]
    if broken := [one for one in failed if one.failed_tests or not one.cancelled]:
        rerun = command(handle, Verb.RUN, ["failed"])
        why = f"{command(handle, Verb.WHY)} to learn whether it is this change's doing"
        count = "The build" if len(statuses) == 1 else f"{len(broken)} of {len(statuses)} builds"
        return f"**{count} failed.** Comment {why}, or {rerun} to retry.{who_repeats(handle, ci, broken)}"
    if any(one.cause is Cause.AWAITING_APPROVAL for one in statuses):
        return needs_approval(handle)
    cut_short = [one for one in statuses if one in failed or one.cause in _WORTH_ANOTHER_TRY]
    return (
        f"To try again, comment {_rerun(handle, cut_short)}.{who_repeats(handle, ci, cut_short)}" if cut_short else ""
    )


def needs_approval(handle: str) -> str:
    return f"**This commit waits for approval.** A committer can give it with {command(handle, Verb.APPROVE)}."


def what_to_do(handle: str, ci: CI, statuses: Sequence[BuildStatus], revision: Revision) -> str:
    """The next step or, with none, advice for the jobs that have no build of the pull request as it is now."""
    if step := next_step(handle, ci, statuses, revision):
        return step
    unbuilt = [one for one in statuses if one.state in _UNBUILT or one.outdated(revision)]
    return (
        f"To build the latest commit, comment {_run(handle, unbuilt)}.{who_repeats(handle, ci, unbuilt)}"
        if unbuilt
        else ""
    )


def to_start(handle: str, ci: CI, job: str) -> str:
    return f"To start a job, comment {command(handle, Verb.RUN, [listed_job(job)])}.{who_reruns(ci, [job])}"


def summary(statuses: Sequence[BuildStatus]) -> str:
    """The builds and their states as one plain text, for `prbot history`."""
    return "; ".join(
        f"{one.path}{f' #{one.number}' if one.number else ''} {_state_words(one)}{_in_brackets(note(one))}"
        for one in statuses
    )


def failed_earlier(jobs: Sequence[str]) -> str:
    return f"The last failure of {names(jobs)} was on an older commit; the new builds take the latest one."


def note(status: BuildStatus) -> str:
    """Why the build is in its state, or nothing."""
    said = ": ".join(filter(None, [_CAUSES[status.cause] if status.cause else "", status.detail]))
    stopped = status.stopped if status.state is State.NOT_STARTED else ()
    return said + "".join(f"; I had already stopped build {number}" for number in stopped)


def when_it_starts(job: JobOptions) -> str:
    """For a job that counts for nothing until it is started."""
    return (
        "it starts on command"
        if job.start == "command" or not job.label
        else f"it starts with the label {as_name(job.label)}"
    )


def outdated_note(status: BuildStatus, revision: Revision | None) -> str:
    match revision and status.outdated(revision):
        case Outdated.OLDER_COMMIT:
            return "on an older commit" + (f" ({as_text(status.commit[:7])})" if status.commit else "")
        case Outdated.FORMER_BASE:
            return "against a former base branch" + (f" ({as_text(status.branch)})" if status.branch else "")
        case Outdated.COMMIT_UNSURE:
            return "perhaps on another commit, since the head moved while it ran"
    return ""


def status_description(handle: str, status: BuildStatus, *, until_end: bool) -> str:
    """For a commit status, which shows plain text of up to 140 characters. `until_end`: only a result will follow."""
    if until_end and status.state is State.QUEUED:
        return "Queued or running"
    if status.cause is Cause.AWAITING_APPROVAL:
        return f"Waiting for approval. A committer can comment: @{handle} {Verb.APPROVE.value}"
    took = f" after {duration(status.seconds)}" if status.seconds >= 1 else ""
    return ": ".join(filter(None, [_state_words(status).capitalize() + took, note(status).replace("`", "")]))


def approved(commit: str, *, lasting: bool, started: bool, skipped: bool) -> str:
    # Where nothing waited, the next push may need no approval either.
    scope = " and later pushes." if lasting else ". A later push needs approval again." if started else " alone."
    what = f"Approved {as_text(commit[:7])}{scope}"
    if skipped:
        return f"{what} I started nothing, since the title asks to leave CI out."
    return what if started else f"{what} No job was waiting for that; `run ci` starts one."


def job_title(status: BuildStatus) -> str:
    """The job's name, and what sets this run of it apart."""
    return as_name(status.job) + _in_brackets(status.variant)


def _run(handle: str, statuses: Sequence[BuildStatus]) -> str:
    return command(handle, Verb.RUN, dict.fromkeys(listed_job(one.job) for one in statuses))


def _rerun(handle: str, statuses: Sequence[BuildStatus]) -> str:
    """Prefers `[failed]` where it is shorter than the list, or where a build had arguments, which only it repeats."""
    preferred = len(statuses) > 3 or any(status.arguments for status in statuses)
    if preferred and all(status.state in FAILURES for status in statuses):
        return command(handle, Verb.RUN, ["failed"])
    return _run(handle, statuses)


def _state_words(status: BuildStatus) -> str:
    """Jenkins says "aborted" both of a build that timed out and of one that somebody cancelled."""
    return WORDS[State.CANCELLED if status.cancelled and status.state is State.ABORTED else status.state]


def _description(status: BuildStatus, revision: Revision | None) -> tuple[str, str, str]:
    """The icon, the state in words, and any remarks."""
    outdated, waiting_for = outdated_note(status, revision), status.waiting_for if status.live else ""
    icon, words = "⚪" if outdated and not status.live else _ICONS.get(status.state, "⚪"), _state_words(status)
    if status.state is State.RUNNING and waiting_for:
        icon, words = "⏳", "waiting for an agent"
    details = "; ".join(filter(None, [note(status), as_text(waiting_for, 120) if waiting_for else ""]))
    return icon, words, _in_brackets(details) + (f", {outdated}" if outdated else "")


def _line(icon: str, words: str, remarks: str, statuses: Sequence[BuildStatus], link: Link) -> str:
    """One build reads "job: state". Several begin with their state, which a long list would otherwise hide."""
    titles = [f"[{job_title(one)}]({link(one.path, one.number)}){_arguments(one)}" for one in statuses]
    times = [duration(one.seconds, rough=len(statuses) > 1) if one.seconds >= 1 else "" for one in statuses]
    if len(set(times)) > 1:
        titles = [title + _in_brackets(time) for title, time in zip(titles, times, strict=True)]
    elif times[0]:
        words += f" {'for' if icon == _ICONS[State.RUNNING] else 'after'} {times[0]}"
    if len(titles) == 1:
        return f"- {icon} {titles[0]}: {words}{remarks}"
    return f"- {icon} {words}{remarks}: {', '.join(titles)}"


def _arguments(status: BuildStatus) -> str:
    """Whoever started the build in Jenkins may have typed a secret, so no value is shown but a comment's own line."""
    if phrase := dict(status.arguments).get(PHRASE):
        return f" for {as_text(phrase, 200)}"
    return f" with {names([name for name, _ in status.arguments[:5]])} set" if status.arguments else ""


def _in_brackets(text: str) -> str:
    return f" ({text})" if text else ""
