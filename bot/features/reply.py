"""Posts a reply exactly once, and keeps it up to date while its builds run. Every comment goes out through here."""

import time
from dataclasses import dataclass, field

from bot.ci import BuildStatus
from bot.context.services import Services
from bot.features.builds.follow import Following, follow, unverified
from bot.github import Place, Priority
from bot.model import DAY, MINUTE, Later, Refused, Thread, Unavailable, digest
from bot.replies import builds
from bot.replies.text import fitted
from bot.state import tasks
from bot.state.tasks import Reaction, Reply
from bot.state.thread import recall
from bot.store import Entry
from bot.worker import Attempts, Task

GATHER = 3  # Seconds after an edit in which further results wait, to share the next one.
COURTESY_PAUSES = (10, MINUTE, 10 * MINUTE)  # The few edits that are spent on anything less than a result.


@dataclass
class Posting:
    """One comment of the bot's."""

    attempts: Attempts = field(default_factory=Attempts)
    comment: int | None = None
    in_conversation: bool = False  # The diff comment that it answers is gone.
    deleted: bool = False
    shown: str = ""  # A digest of its text.
    at: float = 0


@dataclass
class _Progress:
    posting: Posting = field(default_factory=Posting)
    following: Following = field(default_factory=Following)
    mute: bool = False  # GitHub will not take it.
    gist: str = ""  # A digest of what must not wait: the parts and the results.
    courtesies: int = 0
    wake: float = 0


def send(services: Services, task: Task) -> None:
    reply, state = task.payload(Reply), task.progress(_Progress)
    hinted, state.wake = time.time() < state.wake - 0.05, 0
    if services.dry_run:
        return
    ended_before = sum(not line.live for line in state.following.lines.values())
    follow(services, reply, state.following, task.age, hinted=hinted)
    lines, thread = state.following.current(reply), reply.place.thread
    if sum(not line.live for line in state.following.lines.values()) > ended_before:
        task.stage(*tasks.refresh(services.open(thread.repo).settings, thread))
    live = any(line.live for line in lines)
    try:
        due = 0 if state.mute else _show(services, task, reply, state, lines, last=reply.final and not live)
    except (Later, Unavailable):
        if not unverified(reply, lines):
            raise
        due = 0  # Watching for a wrong commit must not wait for GitHub.
    except Refused as error:
        state.mute, due = True, 0
        task.stage(services.history(Entry(thread.repo.key, thread.number, "", "(reply)", "failed", f"{error}.")))
    times = [due, live and state.following.next_look, not reply.final and task.age < 4 * DAY and time.time() + MINUTE]
    if any(times):
        state.wake = min(filter(None, times))
        raise Later(max(0, state.wake - time.time()), hold=False)
    if state.following.lines:
        task.stage(
            services.history(Entry(thread.repo.key, thread.number, "", "(builds)", "done", builds.summary(lines)))
        )


def _show(
    services: Services, task: Task, reply: Reply, state: _Progress, lines: list[BuildStatus], *, last: bool
) -> float:
    """Posts or edits if that is due. Otherwise returns when it will be, or 0."""
    posting, parts = state.posting, list(reply.parts)
    if lines:
        parts.append(_table(services, reply.place.thread, lines))
    text = "\n\n".join(parts)
    gist = digest(repr((reply.parts, [None if line.live else (line.state, line.note) for line in lines])))
    if posting.shown == digest(text) or (posting.deleted and not last):  # A deleted reply returns once, at the end.
        return 0
    if posting.comment and not last:
        if gist == state.gist:
            if state.courtesies >= len(COURTESY_PAUSES) or time.time() < posting.at + COURTESY_PAUSES[state.courtesies]:
                return 0
        elif time.time() < posting.at + GATHER:
            return posting.at + GATHER
    courtesy = bool(posting.comment) and gist == state.gist
    publish(services, task, reply, posting, text)
    if posting.deleted and last:
        publish(services, task, reply, posting, text)
    state.gist, state.courtesies = gist, state.courtesies + courtesy
    return 0


def _table(services: Services, thread: Thread, lines: list[BuildStatus]) -> str:
    ci = services.open(thread.repo).ci
    advice = builds.next_step(services.handle, ci.settings, lines)
    closed = advice and (head := recall(services.store, thread).head) and not head.open
    return builds.live_table(lines, ci.jenkins.link, [] if closed else advice)


def publish(services: Services, task: Task, reply: Reply, posting: Posting, text: str) -> None:
    """Posts the comment, or edits it. If someone has deleted it, sets `deleted`, and the next call posts anew."""
    comments = services.github.comments
    place = Place(reply.place.thread) if posting.in_conversation else reply.place
    body = f"{fitted(text, services.secrets)}\n\n{reply.marker}"
    try:
        if posting.comment:
            comments.edit(place, posting.comment, body)
        else:
            posting.comment, current = task.once(
                posting.attempts,
                lambda: (comments.post(place, body, Priority.LOW if reply.refusal else Priority.REPLY), body),
                lambda: comments.find(place, reply.marker, task.row.created - 5 * MINUTE),
            )
            posting.deleted = False
            if current != body:  # It was posted by an earlier attempt, when there was less to say.
                comments.edit(place, posting.comment, body)
    except Refused as error:
        if error.status != 404 or not (posting.comment or place.under):
            raise
        posting.attempts = Attempts(clear_after=task.row.cut)
        if not posting.comment:
            posting.in_conversation = True
            return publish(services, task, reply, posting, text)
        posting.comment, posting.deleted, posting.shown = None, True, ""
        return None
    posting.shown, posting.at = digest(text), time.time()
    return None


def react(services: Services, task: Task) -> None:
    reaction = task.payload(Reaction)
    try:
        services.github.comments.thumbs_up(reaction.place, reaction.comment_id)
    except Refused as error:
        deleted = error.status == 404 and reaction.comment_id
        if reaction.instead.parts and not deleted:
            task.stage(tasks.reply(reaction.instead))
