"""Every kind of task in the inbox: its key, its lane and its payload.

A thread's commands share the lane `thread.key`. Its replies have another, so that no effect waits for one.
"""

import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from bot.ci import BuildStatus
from bot.config import RepoSettings
from bot.events import CommitChecked, PullChanged, Said
from bot.github import Place
from bot.model import MINUTE, Repo, Thread, User, digest
from bot.state.commit_statuses import OfCommit
from bot.state.mending import RetryOrder
from bot.store import NewTask

MARKER = "<!-- prbot:"


@dataclass(frozen=True)
class Reply:
    """One comment by the bot. Until it is `final`, the task that wrote it may send a newer text under the same key."""

    place: Place
    key: str
    parts: list[str]
    builds: list[BuildStatus] = field(default_factory=list)  # Shown after the parts, and kept up to date.
    final: bool = True
    refusal: bool = False

    @property
    def is_empty(self) -> bool:
        return not self.parts and not self.builds

    @property
    def marker(self) -> str:
        """A hidden last line, by which the bot finds this comment again if GitHub's answer to the post was lost."""
        return f"{MARKER}{digest(self.key, 20)} -->"


@dataclass(frozen=True)
class Reaction:
    place: Place
    comment_id: int | None  # None for a description.
    instead: Reply  # For where GitHub allows no reaction.


@dataclass(frozen=True)
class Refresh:
    """The payload of a `status-label` or `explain` task. A new `id` tells the handler that it was woken again."""

    thread: Thread
    chosen: str | None = None  # A status label that a person has just added.
    id: str = ""
    by: User | None = None  # Who added it, if a webhook says so: that may be the bot itself.


def comment(said: Said) -> NewTask:
    if said.editor == "unknown":  # The webhooks that would say who edited it get a minute to arrive.
        return NewTask("comment", said.key, said.thread.key, said, background=True, delay=MINUTE)
    return NewTask("comment", said.key, said.thread.key, said, actor=actor(said))


def actor(said: Said) -> str:
    """Names a comment's writer within its repository, for counting their commands."""
    return f"{said.thread.repo.id}:{said.user.id}"


def reply_lane(thread: Thread) -> str:
    return f"replies:{thread.key}"


def reply(what: Reply) -> NewTask:
    return NewTask("reply", f"reply:{what.key}", reply_lane(what.place.thread), what, once=False)


def reaction(what: Reaction) -> NewTask:
    key = f"reaction:{what.instead.key}"
    return NewTask("reaction", key, key, what, once=False)


def welcome(change: PullChanged) -> NewTask:
    key = f"welcome:{change.thread.key}"
    return NewTask("welcome", key, key, change)


def pull(change: PullChanged, delivery: str) -> NewTask:
    key = f"pull:{change.thread.key}:{change.action}:{change.head}:{digest(delivery)}"
    return NewTask("pull", key, change.thread.key, change)


def base_build(change: PullChanged) -> NewTask:
    key = f"base-build:{change.thread.key}"
    return NewTask("base-build", key, key, change)


def commit(checked: CommitChecked) -> NewTask:
    lane = f"commit:{checked.repo.id}:{checked.commit}"
    return NewTask(
        "commit", f"{lane}:{digest(checked.url)}:{checked.ended}", lane, checked, once=False, background=True
    )


def status_label(thread: Thread, chosen: str | None = None, by: User | None = None) -> NewTask:
    payload = Refresh(thread, chosen, uuid.uuid4().hex, by)
    key = f"status-label:{thread.key}"
    return NewTask("status-label", key, key, payload, once=False, background=True)


def explain(thread: Thread) -> NewTask:
    key = f"explain:{thread.key}"
    return NewTask("explain", key, key, Refresh(thread, id=uuid.uuid4().hex), once=False, background=True)


def tracked_issue(issue: Thread) -> NewTask:
    key = f"tracked-issue:{issue.key}"
    return NewTask("tracked-issue", key, key, issue, once=False, background=True)


def results_changed(thread: Thread) -> NewTask:
    key, lane = f"results-changed:{thread.key}", f"mending:{thread.key}"
    return NewTask("results-changed", key, lane, thread, once=False, background=True)


def base_passed(thread: Thread) -> NewTask:
    key, lane = f"base-passed:{thread.key}", f"mending:{thread.key}"
    return NewTask("base-passed", key, lane, thread, once=False, background=True)


def retry(order: RetryOrder) -> NewTask:
    return NewTask("retry", f"retry:{order.thread.key}:{digest(str(order.wanted))}", order.thread.key, order)


def watch(thread: Thread, delay: float) -> NewTask:
    key = f"watch:{thread.key}"
    return NewTask("watch", key, key, thread, once=False, background=True, delay=delay)


def watch_jobs(repo: Repo, delay: float) -> NewTask:
    key = f"watch-jobs:{repo.id}"
    return NewTask("watch-jobs", key, key, repo, once=False, background=True, delay=delay)


def note_builds(settings: RepoSettings, thread: Thread) -> list[NewTask]:
    """The task that copies finished builds from the watcher's snapshot into the memory, if that is on."""
    key = f"note-builds:{thread.key}"
    wanted = settings.ci and settings.ci.remember_days
    return [NewTask("note-builds", key, key, thread, once=False, background=True)] if wanted else []


def remember(settings: RepoSettings, key: str, delay: float = 30) -> list[NewTask]:
    """Wakes a repository's background reader. All of them share a lane, so that one runs at a time on all replicas."""
    task = NewTask("remember", f"remember:{key}", "remembering", key, once=False, background=True, delay=delay)
    return [task] if settings.ci and settings.ci.remember_days else []


def commit_status(repo: Repo, commit: str) -> NewTask:
    key = f"commit-status:{repo.id}:{commit}"
    return NewTask("commit-status", key, key, OfCommit(repo, commit), once=False, background=True)


def commit_statuses(settings: RepoSettings, repo: Repo, commits: Iterable[str]) -> list[NewTask]:
    """Has the statuses of these commits worked out again, where the bot may post any."""
    may_post = settings.ci and settings.ci.may_have_plain_jobs
    return [commit_status(repo, commit) for commit in dict.fromkeys(commits)] if may_post else []


def listeners(settings: RepoSettings, thread: Thread) -> list[NewTask]:
    """The tasks to run when a pull request or its results have changed, such as the one for its status label."""
    return [make(thread) for make in _listeners(settings)] if thread.open else []


def has_listeners(settings: RepoSettings) -> bool:
    return bool(_listeners(settings))


def _listeners(settings: RepoSettings) -> list[Callable[[Thread], NewTask]]:
    wanted = (
        (status_label, settings.status_labels),
        (explain, settings.ci and settings.explain == "always"),
        (results_changed, settings.ci and settings.ci.retry),
    )
    return [make for make, on in wanted if on]


def labels(repo: Repo) -> NewTask:
    """The task that rereads a repository's labels. It waits a second, so that many changes cause one read."""
    key = f"labels:{repo.id}"
    return NewTask("labels", key, key, repo, once=False, background=True, delay=1)


def periodic(kind: str, name: str = "", delay: float = 0) -> NewTask:
    key = f"{kind}:{name}"
    return NewTask(kind, key, key, name, once=False, background=True, delay=delay)
