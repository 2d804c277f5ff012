"""What a push, a change of base or label, and a close mean for a pull request's builds."""

from dataclasses import replace
from functools import partial

from bot import parallel
from bot.ci import Cause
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
PUSH_SHOWS_WITHIN = 5  # Seconds from a push until it changes its pull request.
_SILENT_ON_PUSHES = ("edited", "labeled", "unlabeled")  # These actions name the head, but not whether it is new.


def note_change(services: Services, task: Task) -> None:
    """Notes the pull request's new state in the thread's record, and then starts and stops what that calls for."""
    progress, store = task.progress(PullProgress), services.store
    thread = task.payload(PullChanged).thread
    record = load_record(store, thread)
    if progress.noted is None and (fresh := _up_to_date(services, task, record)):
        _note(services, task, record, fresh)
    change = progress.noted
    if change is None or not _is_still_true(record, change):
        return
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
        task.stage(save_record(store, thread, record))
        if progress.renewed or change.action == "closed":
            last_two = [head.commit for head in record.heads if head.commit != heads.UNSEEN][-2:]
            task.stage(*tasks.commit_statuses(turn.settings, thread.repo, last_two))


def _note(services: Services, task: Task, record: ThreadRecord, change: PullChanged) -> None:
    """Puts the change in the thread's record and the task's progress, and wakes whatever shows the old state."""
    progress, store, thread = task.progress(PullProgress), services.store, task.payload(PullChanged).thread
    settings = services.open(thread.repo).settings
    # After a close, only the watcher will stop what might fetch a new head.
    closed_at_new_head = change.action == "closed" and record.newest_commit not in (None, change.head)
    # After a reopening, the webhook's own hint may have found the pull request still noted as closed.
    was_closed = record.head and not record.head.open and tasks.has_listeners(settings)
    if settings.ci and (closed_at_new_head or was_closed):
        task.stage(*watch.hint(services, thread))
    # If GitHub has not told its time yet, a slow clock would date the change before it happened.
    heard = max(services.github.from_local(task.row.created), change.at)
    progress.renewed, progress.noted = heads.note(record, change, heard), change
    if progress.renewed:  # A live reply may now show outdated results.
        task.stage(store.inbox.nudge(tasks.reply_lane(thread)))
    task.stage(link_commit(store, thread, change.head), *tasks.remember(settings, thread.repo.key))


def _is_still_true(record: ThreadRecord, change: PullChanged) -> bool:
    """False if a newer change has been noted while this one's task waited."""
    noted = (change.head, change.base, change.action != "closed")
    return record.head is not None and (record.head.commit, record.head.branch, record.head.open) == noted


def _up_to_date(services: Services, task: Task, record: ThreadRecord) -> PullChanged | None:
    """The change, corrected by GitHub if it is in doubt. None if it is older than what is known."""
    change, known = task.payload(PullChanged), record.head
    if known and known.at > change.at:
        awaited = heads.is_awaited_announcement(known, change)
        return replace(change, at=known.at, base=known.branch or change.base, info=None) if awaited else None
    if not known and _hides_a_push(services, change):
        change = replace(change, action="synchronize", late=True)
    if change.action == "closed" or not _is_in_doubt(services, record, change):
        return change
    if (pull := services.github.pull(change.thread)).updated < change.at:  # The API lags behind the webhook.
        return change
    if not pull.open:
        return None
    if (pull.head, pull.base) == (change.head, change.base):
        return replace(change, info=pull.info)
    return replace(change, action="edited", at=pull.updated, head=pull.head, base=pull.base, info=pull.info, late=True)


def _hides_a_push(services: Services, change: PullChanged) -> bool:
    """Whether a pull request from before the bot has been pushed to since, with the webhook lost.

    There is no earlier head to compare with, so GitHub's record of the branch's pushes decides. Where GitHub does not
    show that, the push must be what last changed the pull request.
    """
    thread, ci = change.thread, services.open(change.thread.repo).settings.ci
    horizon = services.horizon(thread.repo.key)
    if not (ci and ci.acts_on_push) or change.action not in _SILENT_ON_PUSHES or thread.created >= horizon:
        return False
    if (pushed_at := (pull := services.github.pull(thread)).pushed_at or 0) < horizon:
        return False
    pushes = services.github.pushes(thread.repo, pull)
    return pushes[0].at >= horizon if pushes else abs(pull.updated - pushed_at) <= PUSH_SHOWS_WITHIN


def _is_in_doubt(services: Services, record: ThreadRecord, change: PullChanged) -> bool:
    """Whether the change may no longer be true, since events come in any order and their times are whole seconds."""
    known, ci = record.head, services.open(change.thread.repo).settings.ci
    if known and record.newest_commit not in (known.commit, change.head):
        return True  # A command has already found a third commit at the head.
    if heads.agrees(known, change):
        return False
    acts_on_push = ci is not None and ci.acts_on_push
    in_the_same_second = known is not None and known.at == change.at
    if change.late:  # Catch-up has only just read it from GitHub.
        return in_the_same_second
    return acts_on_push and (in_the_same_second or services.github.now() > change.at + STALE)


def _push(turn: Turn, change: PullChanged, progress: PullProgress) -> None:
    """Starts the jobs that this head still waits for, or that a new label calls for, and stops outdated builds."""
    record = turn.record
    assert record.head
    if change.info:  # The labels may have changed while this task waited.
        info = replace(change.info, labels=record.head.labels or ())
        turn.info = lambda: info
    names = _jobs_to_start(turn, change, progress)
    _update_notices(turn, change)
    if not (names or progress.renewed or progress.runs):
        return
    push.read_ahead(turn, names)
    cleared = any(map(trust.is_gated, turn.ci.jobs.values())) and trust.is_cleared(turn, turn.info())
    if cleared and not trust.needs_no_approval(turn, turn.info()) and turn.pull().head != change.head:
        turn.note_head()
        return  # The approval is of this commit, and a build could already fetch a newer one.
    calls = [partial(push.start_by_itself, turn, progress.runs, names, cleared=cleared)]
    if progress.renewed and (len(record.heads) > 1 or record.head.retargeted):
        calls.append(partial(push.stop_replaced, turn, progress.stops, progress.runs))
    parallel.each(lambda call: call(), calls)
    _add_to_history(turn, "(pushed)", progress)


def _jobs_to_start(turn: Turn, change: PullChanged, progress: PullProgress) -> list[str]:
    """Those that have yet to start on this head, and those whose label has just been added."""
    automatic = {name: job for name, job in turn.ci.jobs.items() if job.options.start == "push"}
    if progress.renewed and not progress.listed:
        turn.record.to_start, progress.listed = list(automatic), True
    added = (change.label or "").casefold() if change.action == "labeled" else None
    return [
        name
        for name, job in automatic.items()
        if name in turn.record.to_start or (job.options.label or "").casefold() == added
    ]


def _update_notices(turn: Turn, change: PullChanged) -> None:
    """Corrects the reason why a job has not started, once the title, base or labels no longer call for it."""
    for job in filter(None, map(turn.ci.jobs.get, list(turn.record.notices))):
        notices, due = turn.record.notices, job.options.is_due(change.base, turn.info().labels)
        if due and not turn.info().skips_ci:
            continue
        if due and job.name in turn.record.to_start:  # Its pending status must stop asking for approval.
            notices[job.name].cause = Cause.SKIP_CI
        else:
            del notices[job.name]
        turn.task.stage(*tasks.commit_statuses(turn.settings, turn.thread.repo, [change.head]))


def _add_to_history(turn: Turn, what: str, progress: PullProgress) -> None:
    """Records the builds that were started or stopped, if there were any."""
    started = [status for run in progress.runs.values() for status in run.statuses]
    stopped = [status for stop in progress.stops.values() for status in stop.statuses]
    if started or stopped:
        turn.add_to_history(what, builds.summary(started + stopped))


def _close(turn: Turn, change: PullChanged) -> None:
    """Withdraws the commands that still wait, and stops the builds unless the pull request was merged."""
    record, task = turn.record, turn.task
    turn.stamp.mark(record.cancelled, EVERY)
    if not (ci := turn.settings.ci) or not ci.cancel_on_close or change.merged:
        return
    progress = task.progress(PullProgress)
    # It was reopened, unless the API lags. Stops that have begun are finished, and the reopening then starts afresh.
    if not progress.stops and (pull := turn.pull()).open:
        if task.age < (2 if pull.updated >= change.at else heads.API_LAG):
            raise Later(2)
        record.head = record.head and replace(record.head, open=True)
        return
    stop_all(turn, list(turn.ci.jobs), progress.stops)
    _add_to_history(turn, "(closed)", progress)
