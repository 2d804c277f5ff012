"""Keeps exactly one status label on each open pull request, worked out from its current state."""

from dataclasses import dataclass, replace

from bot import parallel
from bot.ci import BuildStatus
from bot.context.checks import other_checks
from bot.context.services import Services
from bot.features.builds import status
from bot.features.labels.rules import Result, choose, result_of, status_of
from bot.github import Priority, Pull, Review
from bot.model import DAY, MINUTE, Later, Role, Thread, Unavailable, digest
from bot.state.tasks import Refresh
from bot.state.thread import recall
from bot.worker import Task


@dataclass(frozen=True)
class _Last:
    basis: str  # A digest of everything that the label was worked out from.
    applied: str
    head: str


@dataclass
class _Progress:
    handled: str = ""
    pause: float = 0


def refresh(services: Services, task: Task) -> None:
    asked, state = task.payload(Refresh), task.progress(_Progress)
    thread, github = asked.thread, services.github
    if not (names := services.open(thread.repo).settings.status_labels):
        return
    waits = parallel.start(_jenkins, services, thread), parallel.start(github.reviews, thread)
    pull = github.pull(thread, Priority.LOW)
    if not pull.open:
        return
    key, new = f"status-label:{thread.key}", state.handled != asked.id
    last = services.store.facts.get(key, _Last)
    outage, lines, results = None, [], _other_checks(services, thread, pull)
    try:
        lines = waits[0]()
    except Unavailable as error:
        # A label that was true of this commit may stand. One for an older commit must not wait for Jenkins.
        if last and last.head == pull.head and status_of(names, pull, ["pending"], ()) != names.work_in_progress:
            raise
        outage, results = error, [*results, "pending"]
    head = recall(services.store, thread).head
    since = min(head.seen, head.at) - 1 if head and head.commit == pull.head else 0
    results += [result_of(line, pull.head, since) for line in lines]
    reviews = _committers_latest(services, thread, pull, waits[1]())
    basis = digest(repr((pull.head, pull.draft, pull.title, sorted(results), reviews)))

    spelling = {name.casefold(): name for name in (*names.names, *pull.labels)}
    present = [spelling[name.casefold()] for name in names.names if spelling[name.casefold()] in pull.labels]
    worked_out = spelling[status_of(names, pull, results, reviews).casefold()]
    echo = asked.by and github.people.is_me(asked.by)
    chosen = spelling.get((asked.chosen or "").casefold()) if new and not echo else None
    label = choose(present, worked_out, chosen, last.applied if last else None, changed=not last or last.basis != basis)
    if label not in present:
        if last:  # If this is cut short, the label that it adds must not pass for a person's choice.
            task.stage(services.store.facts.put(key, replace(last, basis=""), keep=90 * DAY))
            task.save()
        github.labels.add(thread, [label], Priority.LOW)
    parallel.each(lambda name: github.labels.remove(thread, name, Priority.LOW), set(present) - {label})
    task.stage(services.store.facts.put(key, _Last(basis, label, pull.head), keep=90 * DAY))

    # Jenkins posts a status before the build has quite ended, or posts none, and a webhook can be lost.
    live = any(line.live for line in lines)
    state.handled, state.pause = asked.id, 2 if new else min(state.pause * 3, (5 if live else 30) * MINUTE)
    if outage:
        raise outage
    if task.age < 2 * DAY and (live or "pending" in results):
        raise Later(state.pause, hold=False)


def _jenkins(services: Services, thread: Thread) -> list[BuildStatus]:
    if not services.open(thread.repo).settings.ci:
        return []
    ci = services.open(thread.repo).ci
    return status.survey(ci, thread.number, list(ci.projects))


def _other_checks(services: Services, thread: Thread, pull: Pull) -> list[Result]:
    states = [check.state for check in other_checks(services, thread.repo, pull.head)]
    return ["failed" if state == "failed" else "passed" if state.finished else "pending" for state in states]


def _committers_latest(services: Services, thread: Thread, pull: Pull, reviews: list[Review]) -> list[Review]:
    latest = {review.user.id: review for review in reviews}.values()
    current = [review for review in latest if review.commit == pull.head and review.state != "DISMISSED"]
    return [review for review in current if services.open(thread.repo).has(review.user, Role.COMMITTER)]
