"""What a push, a close, a merge and a commit status mean for a pull request's builds."""

from dataclasses import replace

from bot.ci import Job, JobState
from bot.context.services import Services
from bot.context.turn import Turn
from bot.events import CommitChecked, PullChanged
from bot.features.builds import watch
from bot.features.builds.plan import intend
from bot.features.builds.start import Starter, adopt
from bot.features.builds.stop import stop_all
from bot.model import MINUTE, Later, Thread
from bot.replies import builds
from bot.state import tasks
from bot.state.builds import JobRun, Phase, PullProgress, Start
from bot.state.thread import EVERY, PULLS_OF, Head, Memory, Stamp, recall, remember
from bot.store import Entry
from bot.worker import Task


def note_change(services: Services, task: Task) -> None:
    """Remembers when each head was first seen. Closing withdraws what waits, and stops what runs."""
    change = task.payload(PullChanged)
    thread, store = change.thread, services.store
    memory = recall(store, thread)
    if memory.head and memory.head.at > change.at:
        return
    # If GitHub has not told its time yet, a slow clock would date the change before it happened.
    heard = max(services.github.from_local(task.row.created), change.at)
    settings = services.open(thread.repo).settings
    if thread.open and memory.head and not memory.head.open and settings.ci and tasks.has_listeners(settings):
        task.stage(*watch.hint(services, thread))  # The webhook's own hint may have found it still noted as closed.
    memory.head = _head(memory.head, change, heard)
    if change.action == "reopened":
        memory.reopened = heard
    task.stage(remember(store, thread, memory))
    if change.action == "closed":
        _close(_turn(services, task, change, memory), change)
    else:
        commit = f"{thread.repo.id}:{change.head}"
        task.stage(PULLS_OF.update(store, commit, lambda numbers: sorted({thread.number, *(numbers or ())})))


def _head(known: Head | None, change: PullChanged, heard: float) -> Head:
    head = Head(change.head, heard, change.at, change.action != "closed", change.late, change.base)
    if known is None:
        return replace(head, late=change.action not in ("opened", "synchronize") or change.late)
    retargeted = min(heard, change.at + 1) if known.branch not in (None, change.base) else known.retargeted
    if known.commit == change.head and change.action != "synchronize":
        return replace(head, seen=known.seen, late=known.late, retargeted=retargeted)
    return replace(head, retargeted=retargeted)


def _turn(services: Services, task: Task, change: PullChanged, memory: Memory) -> Turn:
    return Turn(services, task, change.thread, memory, Stamp(change.at, task.row.id), change.thread.author)


def _close(turn: Turn, change: PullChanged) -> None:
    memory, task = turn.memory, turn.task
    turn.stamp.mark(memory.cancelled, EVERY)
    if not (ci := turn.settings.ci) or not ci.cancel_on_close or change.merged:
        return
    if (pull := turn.pull()).open:  # It was reopened, unless the API lags.
        if task.age < (2 if pull.updated >= change.at else 20):
            raise Later(2)
        memory.head = memory.head and replace(memory.head, open=True)
        return
    stops = task.progress(PullProgress).stops
    stop_all(turn, list(turn.ci.jobs), stops)
    task.stage(remember(turn.services.store, turn.thread, memory))
    if statuses := [status for stop in stops.values() for status in stop.statuses]:
        _record(turn, "(closed)", builds.summary(statuses))


def build_base(services: Services, task: Task) -> None:
    """Where Jenkins builds nothing by itself, a merge must build its base branch."""
    change, progress = task.payload(PullChanged), task.progress(PullProgress)
    turn = _turn(services, task, change, Memory())

    def plan(job: Job, run: JobRun) -> list[tuple[Start, JobState]]:
        if (state := job.driver.read_branch(change.base, builds=0)) is None:
            return []
        start = intend(turn, job, state)
        if state.queued and start.phase is Phase.PLANNED:
            adopt(start, state.queued[0])
        return [(start, state)]

    for name in turn.ci.every:
        if (options := turn.ci.jobs[name].options).start != "jenkins" and not options.plain:
            progress.runs.setdefault(name, JobRun(only_if_needed=True))
    Starter(turn, progress.runs, plan, follow=False).advance()
    if progress.runs:
        statuses = [status for run in progress.runs.values() for status in run.statuses]
        _record(turn, "(merged)", builds.summary(statuses) or builds.NO_BASE_JOB)


def note_check(services: Services, task: Task) -> None:
    """Passes a status or a check run on to the pull requests of its commit.

    One that links to a build of ours is a hint to the watcher. Any other is news for its listeners.
    """
    checked = task.payload(CommitChecked)
    repository, store = services.open(checked.repo), services.store
    jobs = repository.ci.jobs.values() if repository.settings.ci and checked.url else ()
    linked = [
        (job.name, number)
        for job in jobs
        if (number := job.driver.pull_linked(checked.url)) and repository.ci.server.links_to(checked.url, job.path)
    ]
    for name, number in linked:
        task.stage(*watch.hint(services, Thread(checked.repo, number), [name], ended=checked.ended))
    if linked or not tasks.has_listeners(repository.settings):
        return
    commit = f"{checked.repo.id}:{checked.commit}"
    if (numbers := PULLS_OF.get(store, commit)) is None:  # For a fork, GitHub will not say whose commit it is.
        numbers = [pull.number for pull in services.github.open_pulls(checked.repo) if pull.head == checked.commit]
        task.stage(replace(PULLS_OF, keep=10 * MINUTE).put(store, commit, numbers))
    for number in numbers:
        task.stage(*tasks.listeners(repository.settings, Thread(checked.repo, number)))


def _record(turn: Turn, what: str, detail: str) -> None:
    turn.task.stage(turn.services.history(Entry(turn.thread.repo.key, turn.thread.number, "", what, "done", detail)))
