"""Posts a reply exactly once, and edits it when the watcher has news of its builds. Every comment goes out here."""

import time
from dataclasses import replace

from bot.ci import BuildStatus, Cause, Revision, State
from bot.context.services import Services
from bot.features.builds import watch
from bot.github import Place, Priority
from bot.model import DAY, HOUR, MINUTE, Later, Refused, Thread, digest
from bot.replies import builds
from bot.replies.text import fitted
from bot.state import tasks
from bot.state.replies import Posting, ReplyProgress
from bot.state.tasks import Reaction, Reply
from bot.state.thread import load_record
from bot.state.watch import SNAPSHOT
from bot.store import Entry
from bot.store.codec import encode
from bot.worker import Attempts, Task

# Seconds after an edit for which further results wait, to share the next one. The second is for a run of results.
GATHER, GATHER_IN_A_RUN = 3, 15
COURTESY_PAUSES = (10, MINUTE, 10 * MINUTE, HOUR)  # Before each edit that shows only progress, such as "running".
MAX_AGE = 4 * DAY


def send(services: Services, task: Task) -> None:
    """The handler of a `reply` task. The task stays in the inbox, to edit the comment, until its builds have ended."""
    reply, progress = task.payload(Reply), task.progress(ReplyProgress)
    if services.dry_run:
        return
    thread, statuses = reply.place.thread, _current(services, task, reply, progress)
    last = reply.final and not any(status.live for status in statuses)
    try:
        due = None if progress.mute else _show(services, task, reply, progress, statuses, last=last)
    except Refused as error:
        progress.mute, due = True, None
        task.stage(services.history(Entry(thread.repo.key, thread.number, "", "(reply)", "failed", f"{error}.")))
    if due or (not last and task.age < MAX_AGE):
        unfollowed = any(status.live and status.request not in progress.builds for status in statuses)
        routine_pause = 30 if unfollowed else 10 * MINUTE
        raise Later(max(0, due - time.time()) if due else routine_pause, hold=False)
    if progress.builds:
        entry = Entry(thread.repo.key, thread.number, "", "(builds)", "done", builds.summary(statuses))
        task.stage(services.history(entry))


def _current(services: Services, task: Task, reply: Reply, progress: ReplyProgress) -> list[BuildStatus]:
    """The reply's builds, as the watcher last saw them. Asks the watcher to follow any that it does not know."""

    def latest() -> list[BuildStatus]:
        return [_updated(one, progress.builds.get(one.request, one)) if one.live else one for one in reply.builds]

    if task.row.attempts > 1 and (live := [one for one in latest() if one.live]):
        snapshot = SNAPSHOT.get(services.store, reply.place.thread.key)
        followed = snapshot.followed if snapshot else {}
        progress.builds |= {one.request: followed[one.request].status for one in live if one.request in followed}
        task.stage(*watch.follow(services, reply.place.thread, [one for one in live if one.request not in followed]))
    return latest()


def _updated(answered: BuildStatus, watched: BuildStatus) -> BuildStatus:
    """The watcher is told of a build once it is queued, and so may not know that the one before it ran on."""
    if answered.cause is Cause.OLD_BUILD_RUNS_ON and watched.cause is None:
        return replace(watched, cause=answered.cause, detail=answered.detail)
    return watched


def _show(
    services: Services, task: Task, reply: Reply, progress: ReplyProgress, statuses: list[BuildStatus], *, last: bool
) -> float | None:
    """Posts or edits if that is due. Otherwise returns when it will be, if there is anything to show."""
    posting = progress.posting
    gist = _gist(services, reply, statuses)
    courtesy = bool(posting.comment) and gist == progress.gist and not last
    if (posting.deleted and not last) or (courtesy and progress.courtesies >= len(COURTESY_PAUSES)):
        return None  # A deleted reply returns once, at the end.
    if posting.comment and not last:
        gather = GATHER_IN_A_RUN if progress.in_a_run else GATHER
        posting.at = min(posting.at, time.time())  # In case the clock has been put back.
        if time.time() < (due := posting.at + (COURTESY_PAUSES[progress.courtesies] if courtesy else gather)):
            return due
    text = "\n\n".join([*reply.parts, *_table(services, reply.place.thread, statuses, last=last)])
    if posting.shown != digest(text):
        progress.in_a_run = bool(posting.comment) and not courtesy
        publish(services, task, reply, posting, text)
        if posting.deleted and last:
            publish(services, task, reply, posting, text)
        progress.courtesies += courtesy
    progress.gist = gist
    return None


def _gist(services: Services, reply: Reply, statuses: list[BuildStatus]) -> str:
    """A digest of what is always worth an edit: the text, each result, and whether that still counts."""
    has_result = not all(one.live for one in statuses)
    revision = load_record(services.store, reply.place.thread).revision() if has_result else None
    results = [None if one.live else (one.state, one.cause, revision and one.outdated(revision)) for one in statuses]
    return digest(encode([reply.parts, results]))


def _table(services: Services, thread: Thread, statuses: list[BuildStatus], *, last: bool) -> list[str]:
    """The advice and the list of builds that end a reply.

    A push's webhook may have been lost. So GitHub is asked for the head before a result is called outdated, and before
    the last edit.
    """
    if not statuses:
        return []
    ci, record = services.open(thread.repo).ci, load_record(services.store, thread)
    revision: Revision | None = record.revision()
    ended = [one for one in statuses if one.commit and not one.live]
    if ended and (last or revision is None or any(one.outdated(revision) for one in ended)):
        revision = record.revision(services.github.pull(thread, Priority.LOW))
    busy = any(one.live or one.state is State.WAITING for one in statuses)
    closed = record.head and not record.head.open
    advice = "" if busy or closed else builds.next_step(services.handle, ci.settings, statuses, revision)
    return list(filter(None, [advice, builds.table(statuses, ci.link, revision)]))


def publish(services: Services, task: Task, reply: Reply, posting: Posting, text: str) -> None:
    """Posts the comment, or edits it. If someone has deleted it, sets `deleted`, and the next call posts anew."""
    comments = services.github.comments
    place = Place(reply.place.thread) if posting.in_conversation else reply.place
    body = f"{fitted(text, services.secrets, services.phrases(place.thread.repo))}\n\n{reply.marker}"
    try:
        if posting.comment:
            comments.edit(place, posting.comment, body)
        else:
            posting.comment, current = task.once(
                posting.attempts,
                lambda: (comments.post(place, body, Priority.LOW if reply.refusal else Priority.REPLY), body),
                lambda: comments.find(place, reply.marker, services.github.from_local(task.row.created) - 5 * MINUTE),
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
    """The handler of a `reaction` task. Where GitHub refuses the thumbs-up, a reply is posted instead."""
    reaction = task.payload(Reaction)
    try:
        services.github.comments.thumbs_up(reaction.place, reaction.comment_id)
    except Refused as error:
        deleted = error.status == 404 and reaction.comment_id
        if reaction.instead.parts and not deleted:
            task.stage(tasks.reply(reaction.instead))
