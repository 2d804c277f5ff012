"""The words of `track`: its reply, the issue that it opens, and the comment that the bot keeps up there."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import Enum, auto

from bot.comments import Verb
from bot.replies import why_evidence
from bot.replies.builds import Link
from bot.replies.text import as_name, as_text, command, defused, login
from bot.replies.why_tests import first_few, named_tests, plural, shown_name
from bot.replies.why_words import VERDICTS
from bot.triage.explanation import Explanation
from bot.triage.trackable import MOST_ISSUES, Occurrence, Trackable
from bot.triage.verdicts import Verdict

TITLE_WIDTH = 200  # GitHub takes 256 characters, and making the text inert adds some.
PULLS_LISTED = 50

_TITLES = {
    Verdict.BROKEN: "Broken on the base branch",
    Verdict.FLAKY: "Flaky",
    Verdict.INFRASTRUCTURE: "Build machines",
    Verdict.UNKNOWN: "Unexplained failure",
}


class Result(Enum):
    """What `track` did about one failure."""

    OPENED = auto()
    REOPENED = auto()
    LINKED = auto()
    KNOWN = auto()
    NO_ROOM = auto()


@dataclass(frozen=True)
class TrackingOutcome:
    failure: Trackable
    result: Result
    issue: int | None = None
    former: int | None = None  # The issue that it had before it was linked.


def tracked(handle: str, outcomes: Sequence[TrackingOutcome], explanation: Explanation, *, logs: bool) -> str:
    groups: dict[tuple[Result, int | None, int | None], list[str]] = {}
    for one in outcomes:
        groups.setdefault((one.result, one.issue, one.former), []).append(_named(one.failure, logs=logs))
    lines = []
    for (result, issue, former), names in groups.items():
        what = first_few(list(dict.fromkeys(names)))
        lines.append(
            {
                Result.OPENED: f"I opened #{issue} for {what}.",
                Result.REOPENED: f"I reopened #{issue}, which tracks {what}.",
                Result.LINKED: f"#{issue} now tracks {what}{f', in place of #{former}' if former else ''}.",
                Result.KNOWN: f"#{issue} already tracks {what}.",
                Result.NO_ROOM: (
                    f"I opened no issue for {what}, since a commit gets {MOST_ISSUES} at most. To track all of these "
                    f"failures in one issue, comment {command(handle, Verb.TRACK, then='#123')} with its number."
                ),
            }[result]
        )
    listed = "\n".join(f"- {line}" for line in lines) if len(lines) > 1 else lines[0]
    new = sum(one.verdict is Verdict.NEW for job in explanation.jobs if job.failing for one in job.findings)
    return listed + f"\n\nI left out {plural(new, 'failure')} that {'is' if new == 1 else 'are'} new here." * bool(new)


def nothing_to_track(handle: str, explanation: Explanation) -> str:
    verdicts = {one.verdict for job in explanation.jobs if job.failing for one in job.findings}
    if not verdicts:
        return "There is nothing to track: I see no failed build of this commit."
    if verdicts <= {Verdict.NEW, Verdict.CONFLICT}:
        reason = "what fails is new in this pull request"
    else:
        reason = "I found no test or error by which I could recognise the failure again"
    return f"There is nothing to track: {reason}. {command(handle, Verb.WHY)} shows the evidence."


def unusable(handle: str, number: int, *, exists: bool, is_pull: bool) -> str:
    """Says why that issue cannot be used. Its number is set as code, or GitHub would leave a note in that thread."""
    named, alone = as_text(f"#{number}"), command(handle, Verb.TRACK)
    if not exists or is_pull:
        cause = f"{named} is a pull request" if is_pull else f"this repository has no issue {named}"
        return f"I linked nothing: {cause}. Name an open issue, or comment {alone} to let me open one."
    return f"I linked nothing: issue {named} is closed. Reopen it and comment again, or name an open issue."


def title(failure: Trackable, *, logs: bool) -> str:
    identity, build = failure.identity, failure.finding.failure.build
    if identity.test:
        what = shown_name(identity.test, logs=logs)
    elif identity.machine:
        what = why_evidence.machine_fault(build)
    else:
        what = f"an error in {failure.jobs[0].status.job}"
    text = defused(f"{_TITLES[failure.finding.verdict]}: {what}")
    return text if len(text) <= TITLE_WIDTH else text[: TITLE_WIDTH - 1] + "…"


def description(failure: Trackable, explanation: Explanation, pull: int, asker: str, link: Link, *, logs: bool) -> str:
    base = as_text(explanation.revision.branch or "")
    parts = [
        f"{login(asker)} asked me to track {_named(failure, logs=logs)}. "
        f"In #{pull}, my verdict on it was **{VERDICTS[failure.finding.verdict]}**.",
        why_evidence.section(failure.jobs, base, link, logs=logs, folded=False),
        "While this issue is open, I cite it when I explain the same failure, and my comment below lists the pull "
        "requests that it hits.",
    ]
    return "\n\n".join(parts)


def hit_list(hits: Sequence[Occurrence], link: Link) -> str:
    """`hits` has the last one of each pull request and of the base branches, newest first."""

    def build(hit: Occurrence) -> str:
        return f"[{as_name(hit.job)} build {hit.number}]({link(hit.path, hit.number)})"

    def when(hit: Occurrence) -> str:
        return datetime.fromtimestamp(hit.started, UTC).strftime("%Y-%m-%d %H:%M UTC")

    pulls = [hit for hit in hits if hit.pull]
    rows = [
        f"- {f'#{hit.pull}' if hit.pull else 'The base branch'}: {when(hit)}, in {build(hit)}"
        for hit in hits[:PULLS_LISTED]
    ]
    older = sum(bool(hit.pull) for hit in hits[PULLS_LISTED:])
    parts = [
        f"This has hit **{plural(len(pulls), 'pull request')}**. Last seen {when(hits[0])}.",
        "\n".join(rows + [f"- and {plural(older, 'earlier pull request')}"] * bool(older)),
        "<sub>I keep this comment up to date while the issue is open.</sub>",
    ]
    return "\n\n".join(parts)


def _named(failure: Trackable, *, logs: bool) -> str:
    jobs = first_few([as_name(name) for name in dict.fromkeys(job.status.job for job in failure.jobs)])
    if failure.identity.test:
        return f"the failure of {named_tests([failure.identity.test], logs=logs)} in {jobs}"
    if failure.identity.machine:
        return f"{why_evidence.machine_fault(failure.finding.failure.build)} in {jobs}"
    return f"the error in {jobs}"
