"""What a push, a close and a merge mean for a pull request's builds."""

from dataclasses import dataclass, field, replace

from bot import parallel
from bot.ci import State
from bot.context.services import Services
from bot.events import CommitChecked, PullChanged
from bot.features.builds import starting
from bot.features.builds.cancel import stop_all
from bot.jenkins import branch_job
from bot.model import MINUTE, Later, Refused, Thread
from bot.replies import builds
from bot.state import tasks
from bot.state.progress import Start, Stop
from bot.state.thread import EVERY, Head, Stamp, recall, remember
from bot.store import Entry
from bot.worker import Task


@dataclass
class _Closing:
    stops: dict[str, Stop] = field(default_factory=dict)


@dataclass
class _Merged:
    starts: dict[str, Start] = field(default_factory=dict)


def note_change(services: Services, task: Task) -> None:
    """Remembers when each head was first seen. Closing withdraws what waits, and stops what runs."""
    change = task.payload(PullChanged)
    thread, store, closed = change.thread, services.store, change.action == "closed"
    memory = recall(store, thread)
    if (known := memory.head) and known.at > change.at:
        return
    seen = known.seen if known and known.commit == change.head and change.action != "synchronize" else task.row.created
    memory.head = Head(change.head, seen, change.at, open=not closed)
    if change.action == "reopened":
        memory.reopened = task.row.created
    task.stage(remember(store, thread, memory))
    if not closed:
        task.stage(store.facts.put(_pulls_of(thread.repo.id, change.head), _with(services, thread, change.head)))
        return
    Stamp(change.at, task.row.id).mark(memory.cancelled, EVERY)
    settings = services.open(thread.repo).settings.ci
    if settings and settings.cancel_on_close and not change.merged:
        if (pull := services.github.pull(thread)).open:  # It was reopened, unless the API lags.
            if task.age < (2 if pull.updated >= change.at else 20):
                raise Later(2)
            memory.head = replace(memory.head, open=True)
            return
        ci = services.open(thread.repo).ci
        stops = task.progress(_Closing).stops
        stop_all(ci, thread.number, list(ci.projects), stops, memory, task.save)
        task.stage(remember(store, thread, memory), *services.look_at_builds(thread))
        if lines := [line for stop in stops.values() for line in stop.lines]:
            task.stage(services.history(_entry(thread, "(closed)", builds.summary(lines))))


def build_base(services: Services, task: Task) -> None:
    """With `ci.start: command` Jenkins builds nothing by itself, so a merge must build its branch."""
    change = task.payload(PullChanged)
    ci, starts = services.open(change.thread.repo).ci, task.progress(_Merged).starts
    queue = ci.jenkins.queue()

    def one(name: str) -> None:
        start, job = starts.get(name), None
        try:
            if not start or not (start.queued_at or task.in_doubt(start.attempts)):
                job = ci.jenkins.job(branch_job(ci.projects[name], change.base), queue, builds=0)
                if job is None:  # The project does not build that branch.
                    return
                start = starts[name] = starting.intend(task, name, job)
                if job.queued:
                    starting.adopt(start, job.queued[0].id)
                task.save()
            starting.carry_out(task, ci.jenkins, start, job, {})
        except Refused as error:
            if start:
                start.line.state, start.line.note = State.NOT_STARTED, str(error)

    parallel.each(one, ci.every)
    detail = builds.summary([start.line for start in starts.values()]) or builds.NO_BASE_JOB
    task.stage(services.history(_entry(change.thread, "(merged)", detail)))


def note_check(services: Services, task: Task) -> None:
    """A status names no pull request, and for a fork GitHub will not say which it belongs to."""
    checked = task.payload(CommitChecked)
    repo, store, key = checked.repo, services.store, _pulls_of(checked.repo.id, checked.commit)
    settings = services.open(repo).settings
    numbers = store.facts.get(key, list[int])
    if numbers is None and checked.number is None and tasks.refreshers(settings):
        numbers = [pull.number for pull in services.github.open_pulls(repo) if pull.head == checked.commit]
        task.stage(store.facts.put(key, numbers, keep=10 * MINUTE))
    for number in {*(numbers or ()), *filter(None, [checked.number])}:
        thread = Thread(repo, number)
        task.stage(*tasks.refresh(settings, thread))
        if checked.ended:
            task.stage(*services.look_at_builds(thread))


def _pulls_of(repo_id: int, commit: str) -> str:
    return f"pulls-of:{repo_id}:{commit}"


def _with(services: Services, thread: Thread, commit: str) -> list[int]:
    return sorted({thread.number, *(services.store.facts.get(_pulls_of(thread.repo.id, commit), list[int]) or ())})


def _entry(thread: Thread, what: str, detail: str) -> Entry:
    return Entry(thread.repo.key, thread.number, "", what, "done", detail)
