"""What a push, a change of base or label, and a close mean for a pull request's builds."""

from dataclasses import replace
from functools import partial

from bot import parallel
from bot.context.services import Services
from bot.context.turn import Turn
from bot.events import PullChanged
from bot.features.builds import heads, push, trust, watch
from bot.features.builds.stop import stop_all
from bot.model import Later, Unavailable
from bot.replies import builds
from bot.state import tasks
from bot.state.builds import PullProgress
from bot.state.thread import EVERY, ThreadRecord, link_commit, load_record, save_record
from bot.worker import Task

STALE = 30  # Seconds after which a webhook no longer tells what the head is.


def note_change(services: Services, task: Task) -> None:
    """Notes the pull request's new state in the thread's record, and then starts and stops what that calls for."""
    progress, store = task.progress(PullProgress), services.store
    thread = task.payload(PullChanged).thread
    record = load_record(store, thread)
    if progress.noted is None:
        if (change := _up_to_date(services, task, record)) is None:
            return
        settings = services.open(thread.repo).settings
        # After a close, only the watcher will stop what might fetch a new head.
        closed_at_new_head = change.action == "closed" and record.newest_commit not in (None, change.head)
        # After a reopening, the webhook's own hint may have found the pull request still noted as closed.
        was_closed = record.head and not record.head.open and tasks.has_listeners(settings)
        if settings.ci and (closed_at_new_head or was_closed):
            task.stage(*watch.hint(services, thread))
        # If GitHub has not told its time yet, a slow clock would date the change before it happened.
        progress.renewed = heads.note(record, change, max(services.github.from_local(task.row.created), change.at))
        progress.noted = change
        if progress.renewed:  # A live reply may now show outdated results.
            task.stage(store.inbox.nudge(tasks.reply_lane(thread)))
        task.stage(link_commit(store, thread, change.head), *tasks.remember(settings, thread.repo.key))
    change, head = progress.noted, record.head
    if not head or (head.commit, head.branch, head.open) != (change.head, change.base, change.action != "closed"):
        return  # While this task waited, a newer change passed it.
    turn = Turn.after(services, task, change, record)
    task.stage(save_record(store, thread, record))
    try:
        if change.action == "closed":
            _close(turn, change)
        elif turn.settings.ci and turn.settings.ci.acts_on_push and turn.repository.has_ci():
            _push(turn, change, progress)
    except Unavailable:
        if progress.renewed and task.row.attempts == 1:  # The watcher needs no answer from GitHub to stop a build.
            task.stage(*watch.hint(services, thread))
        raise
    finally:
        last_two = [one.commit for one in record.heads if one.commit != heads.UNSEEN][-2:]
        commits = last_two if progress.renewed or not head.open else []
        task.stage(save_record(store, thread, record), *tasks.commit_statuses(turn.settings, thread.repo, commits))


def _up_to_date(services: Services, task: Task, record: ThreadRecord) -> PullChanged | None:
    """The change, or None if it is older than what is known.

    GitHub's times are whole seconds, and events come in any order. So GitHub is asked about one that would move the
    head in the same second as the last, that is too old to start builds by, or whose head a command has
    already found replaced.
    """
    change, known = task.payload(PullChanged), record.head
    if known and known.at > change.at:
        awaited = heads.is_awaited_announcement(known, change)
        return replace(change, at=known.at, base=known.branch or change.base, info=None) if awaited else None
    ci, now = services.open(change.thread.repo).settings.ci, services.github.now()
    moves = not known or (known.commit, known.branch, known.open) != (change.head, change.base, change.thread.open)
    tied = known is not None and known.at == change.at and (change.late or bool(ci and ci.acts_on_push))
    stale = bool(ci and ci.acts_on_push) and not change.late and now > change.at + STALE
    overtaken = known is not None and record.newest_commit not in (known.commit, change.head)
    if change.action == "closed" or not (overtaken or (moves and (tied or stale))):
        return change
    if (pull := services.github.pull(change.thread)).updated < change.at:  # The API lags behind the webhook.
        return change
    if not pull.open:
        return None
    if (pull.head, pull.base) == (change.head, change.base):
        return replace(change, info=pull.info)
    return replace(change, action="edited", at=pull.updated, head=pull.head, base=pull.base, info=pull.info, late=True)


def _push(turn: Turn, change: PullChanged, progress: PullProgress) -> None:
    """Starts the jobs that this head still waits for, or that a new label calls for, and stops outdated builds."""
    record, jobs = turn.record, turn.ci.jobs
    if change.info and record.head:  # The labels may have changed while this task waited.
        info = replace(change.info, labels=record.head.labels or ())
        turn.info = lambda: info
    automatic = [name for name, job in jobs.items() if job.options.start == "push"]
    if progress.renewed and not progress.listed:
        record.to_start, progress.listed = automatic, True
    label = (change.label or "").casefold() if change.action == "labeled" else None
    names = [
        name for name in automatic if name in record.to_start or (jobs[name].options.label or "").casefold() == label
    ]
    for name in [name for name in record.notices if name in jobs]:
        if turn.info().skips_ci or not jobs[name].options.is_due(change.base, turn.info().labels):
            del record.notices[name]
            turn.task.stage(*tasks.commit_statuses(turn.settings, turn.thread.repo, [change.head]))
    if not names and not progress.renewed and not progress.runs:
        return
    push.read_ahead(turn, names)
    gated = any(job.options.allow != "author" and job.options.start != "jenkins" for job in jobs.values())
    cleared = gated and trust.is_cleared(turn, turn.info())
    if cleared and not trust.needs_no_approval(turn, turn.info()) and turn.pull().head != change.head:
        turn.note_head()
        return  # The approval is of this commit, and a build could already fetch a newer one.
    calls = [partial(push.start_by_itself, turn, progress.runs, names, cleared=cleared)]
    if progress.renewed and (len(record.heads) > 1 or (record.head and record.head.retargeted)):
        calls.append(partial(push.stop_replaced, turn, progress.stops))
    parallel.each(lambda call: call(), calls)
    started = [one for run in progress.runs.values() for one in run.statuses]
    if statuses := started + [one for stop in progress.stops.values() for one in stop.statuses]:
        turn.add_to_history("(pushed)", builds.summary(statuses))


def _close(turn: Turn, change: PullChanged) -> None:
    record, task = turn.record, turn.task
    turn.stamp.mark(record.cancelled, EVERY)
    if not (ci := turn.settings.ci) or not ci.cancel_on_close or change.merged:
        return
    if (pull := turn.pull()).open:  # It was reopened, unless the API lags.
        if task.age < (2 if pull.updated >= change.at else heads.API_LAG):
            raise Later(2)
        record.head = record.head and replace(record.head, open=True)
        return
    stops = task.progress(PullProgress).stops
    stop_all(turn, list(turn.ci.jobs), stops)
    task.stage(save_record(turn.services.store, turn.thread, record))
    if statuses := [status for stop in stops.values() for status in stop.statuses]:
        turn.add_to_history("(closed)", builds.summary(statuses))
