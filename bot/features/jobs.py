"""Every kind of job in the inbox: its key, its lane and its payload.

A thread's commands share the lane `thread.key`. Its replies have another, so that no effect waits for one.
"""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field

from bot.config import RepoSettings
from bot.events import CommitChecked, PullChanged, Said
from bot.github import Place
from bot.model import MINUTE, Repo, Thread, User, digest
from bot.replies.builds import Line
from bot.store import Job

MARKER = "<!-- prbot:"


@dataclass(frozen=True)
class Reply:
    """One comment by the bot. Its sender may replace it until it is `final`."""

    place: Place
    key: str
    parts: list[str]
    lines: list[Line] = field(default_factory=list)  # Builds to follow, shown after the parts.
    approved: str | None = None  # The only commit that those builds may fetch.
    final: bool = True
    refusal: bool = False

    @property
    def marker(self) -> str:
        return f"{MARKER}{digest(self.key, 20)} -->"


@dataclass(frozen=True)
class Reaction:
    place: Place
    comment_id: int | None  # None for a description.
    instead: Reply  # For where GitHub allows no reaction.


@dataclass(frozen=True)
class Refresh:
    thread: Thread
    chosen: str | None = None  # A status label that a person has just added.
    id: str = ""
    by: User | None = None  # Who added it, if a webhook says so: that may be the bot itself.


def comment(said: Said) -> Job:
    if said.editor == "unknown":  # The webhooks that would say who edited it get a minute to arrive.
        return Job("comment", said.key, said.thread.key, said, background=True, delay=MINUTE)
    return Job("comment", said.key, said.thread.key, said, actor=actor(said))


def actor(said: Said) -> str:
    return f"{said.thread.repo.id}:{said.user.id}"


def reply_lanes(thread: Thread) -> tuple[str, str]:
    """The second is for replies that watch for an unapproved commit, which must not wait behind one that fails."""
    return f"replies:{thread.key}", f"watching:{thread.key}"


def reply(what: Reply) -> Job:
    return Job("reply", f"reply:{what.key}", reply_lanes(what.place.thread)[bool(what.approved)], what, once=False)


def reaction(what: Reaction) -> Job:
    key = f"reaction:{what.instead.key}"
    return Job("reaction", key, key, what, once=False)


def welcome(change: PullChanged) -> Job:
    key = f"welcome:{change.thread.key}"
    return Job("welcome", key, key, change)


def pull(change: PullChanged, delivery: str) -> Job:
    key = f"pull:{change.thread.key}:{change.action}:{change.head}:{digest(delivery)}"
    return Job("pull", key, change.thread.key, change)


def base_build(change: PullChanged) -> Job:
    key = f"base-build:{change.thread.key}"
    return Job("base-build", key, key, change)


def commit(checked: CommitChecked) -> Job:
    lane = f"commit:{checked.repo.id}:{checked.commit}"
    return Job("commit", f"{lane}:{checked.number}:{checked.ended}", lane, checked, once=False, background=True)


def status_label(thread: Thread, chosen: str | None = None, by: User | None = None) -> Job:
    payload = Refresh(thread, chosen, uuid.uuid4().hex, by)
    key = f"status-label:{thread.key}"
    return Job("status-label", key, key, payload, once=False, background=True)


def explain(thread: Thread) -> Job:
    key = f"explain:{thread.key}"
    return Job("explain", key, key, Refresh(thread, id=uuid.uuid4().hex), once=False, background=True)


def refresh(settings: RepoSettings, thread: Thread) -> list[Job]:
    """Whatever must be worked out again when a pull request or its builds may have changed."""
    return [job(thread) for job in refreshers(settings)] if thread.open else []


def refreshers(settings: RepoSettings) -> list[Callable[[Thread], Job]]:
    wanted = ((status_label, settings.status_labels), (explain, settings.ci and settings.explain == "always"))
    return [job for job, on in wanted if on]


def labels(repo: Repo) -> Job:
    """The pause gathers the changes of a tool that sets up many labels."""
    key = f"labels:{repo.id}"
    return Job("labels", key, key, repo, once=False, background=True, delay=1)


def periodic(kind: str, name: str = "", delay: float = 0) -> Job:
    key = f"{kind}:{name}"
    return Job(kind, key, key, name, once=False, background=True, delay=delay)
