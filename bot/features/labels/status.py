"""Keeps exactly one status label on each open pull request, worked out from its current state."""

from dataclasses import dataclass, replace

from bot import parallel
from bot.context.checks import other_checks
from bot.context.services import Services
from bot.features.builds import watch
from bot.features.labels.rules import Result, choose, result_of, status_of
from bot.github import Priority, Pull, Review
from bot.model import DAY, MINUTE, Later, Role, Thread, digest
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
    read_reviews = parallel.start(github.reviews, thread)
    pull = github.pull(thread, Priority.LOW)
    if not pull.open:
        return
    key, new = f"status-label:{thread.key}", state.handled != asked.id
    last = services.store.facts.get(key, _Last)
    revision = recall(services.store, thread).revision_of(pull)
    if (lines := watch.watched(services, task, thread, revision)) is None:
        return
    others = _other_checks(services, thread, pull)
    results = [*others, *(result_of(line, revision) for line in lines)]
    reviews = _committers_latest(services, thread, pull, read_reviews())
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

    # Another service's webhook can be lost.
    state.handled, state.pause = asked.id, 2 if new else min(state.pause * 3, 30 * MINUTE)
    if task.age < 2 * DAY and "pending" in others:
        raise Later(state.pause, hold=False)


def _other_checks(services: Services, thread: Thread, pull: Pull) -> list[Result]:
    states = [check.state for check in other_checks(services, thread.repo, pull.head)]
    return ["failed" if state == "failed" else "passed" if state.finished else "pending" for state in states]


def _committers_latest(services: Services, thread: Thread, pull: Pull, reviews: list[Review]) -> list[Review]:
    latest = {review.user.id: review for review in reviews}.values()
    current = [review for review in latest if review.commit == pull.head and review.state != "DISMISSED"]
    return [review for review in current if services.open(thread.repo).has(review.user, Role.COMMITTER)]
