"""Keeps one status label on each open pull request, worked out from its current state.

Webhooks and the watcher of builds wake the task. In between it stays in the inbox, and rechecks GitHub ever more
rarely. It never reads Jenkins' builds itself.
"""

import time
import uuid
from contextlib import nullcontext
from dataclasses import dataclass

from bot import parallel
from bot.cache import lazy_property
from bot.ci import FAILURES, BuildStatus, Revision
from bot.ci.checks import CheckState, CommitCheck, overall
from bot.config import StatusLabels
from bot.context.checks import counted, other_checks, own_open_statuses
from bot.context.repository import NotServed
from bot.context.services import Services
from bot.context.share import when_affordable
from bot.events import CommitChecked
from bot.features.builds import watch
from bot.features.labels import checks, rules, setters
from bot.github import Priority, Review
from bot.github.labels import HistoryEntry
from bot.model import HOUR, MINUTE, Later, Repo, Role, Thread, Unavailable, digest
from bot.state import tasks
from bot.state.labels import COMMANDED, PULL_EDITION, REPORTED, STATUS, CommandedLabels, ReportedChecks, StatusRecord
from bot.state.tasks import Refresh
from bot.state.thread import load_record
from bot.store import NewTask, Write
from bot.worker import Task

MAX_ROUNDS = 3  # How often a label that another bot takes off is put back, for one commit.
# A swing is a change of label that other services' checks alone have caused. After so many, there is one an hour.
MAX_SWINGS = 10
NEXT_JOB_WITHIN = 3  # Seconds from the end of a workflow's job until the next one shows.
NO_LABEL = ""  # In place of a status label: the pull request is to have none.


@dataclass
class _Progress:
    handled: str = ""  # The id of the last wake that was dealt with.
    pause: float = 0  # Until the next recheck.
    woken: float = 0  # When that wake came.


def note_report(services: Services, checked: CommitChecked) -> list[Write]:
    """Stores what a webhook said of a check, for `refresh` to go by."""
    if not (report := checked.report):
        return []
    now, commit = time.time(), f"{checked.repo.id}:{checked.commit}"
    return [REPORTED.update(services.store, commit, lambda known: checks.note(known or ReportedChecks(), report, now))]


def note_change(services: Services, thread: Thread) -> Write:
    """Makes the next look read the pull request, even if its CI has not changed."""
    return PULL_EDITION.put(services.store, thread.key, uuid.uuid4().hex)


def wake(services: Services, thread: Thread) -> list[NewTask]:
    """The task that updates the label. A closed pull request gets it only once, though catch-up keeps reporting it."""
    record = None if thread.open else STATUS.get(services.store, thread.key)
    return [] if record and record.closed else [tasks.status_label(thread)]


def refresh(services: Services, task: Task) -> None:
    """The handler of a `status-label` task."""
    asked, progress = task.payload(Refresh), task.progress(_Progress)
    if is_new := progress.handled != asked.id:
        progress.woken = time.time()
    try:
        if not (names := services.open(asked.thread.repo).settings.status_labels):
            return
        quiet = time.time() - progress.woken
        with when_affordable(services, asked.thread.repo.key) if quiet >= 2 * MINUTE else nullcontext():
            pause = _bring_up_to_date(services, task, names, quiet, is_new=is_new)
    except NotServed:
        return
    except Unavailable as error:
        if error.limit:  # The worker would give up an old task here, but this one lives as long as its pull request.
            raise Later(error.retry_after, hold=False) from None
        raise
    if pause is not None:
        progress.handled, progress.pause = asked.id, pause
        raise Later(pause, hold=False)


def _bring_up_to_date(
    services: Services, task: Task, names: StatusLabels, quiet: float, *, is_new: bool
) -> float | None:
    """Returns the seconds until the next recheck, if one is needed. `is_new` tells a wake from a recheck."""
    asked, progress = task.payload(Refresh), task.progress(_Progress)
    services.github.require_write_budget(asked.thread.repo, Priority.LOW)
    if is_new and (record := _still_right(services, task, asked.thread)):
        return rules.recheck_after(0, time.time() - record.began, unsettled=progress.pause < MINUTE, pressing=True)
    by_me = asked.by and services.github.people.is_me(asked.by)
    return _LabelUpdate(services, task, names, chosen=asked.chosen if is_new and not by_me else None).run(quiet)


def _still_right(services: Services, task: Task, thread: Thread) -> StatusRecord | None:
    """The stored record, if only builds and checks have changed since, and CI as a whole is certainly as it was."""
    record, revision = STATUS.get(services.store, thread.key), load_record(services.store, thread).revision()
    if not record or not revision or record.closed or record.adding or revision.commit != record.head:
        return None
    if record.edition != PULL_EDITION.get(services.store, thread.key):
        return None
    if (statuses := watch.watched(services, task, thread, revision)) is None:
        return None
    builds = _state_of_builds(services, thread, statuses, revision)
    if not record.ci:
        return None
    ci, _ = _certain(services, thread.repo, record, builds)
    return record if ci is record.ci else None


def _state_of_builds(services: Services, thread: Thread, statuses: list[BuildStatus], revision: Revision) -> CheckState:
    """The builds have not all passed while one of the bot's own statuses has not, whatever pull request it is from."""
    own = own_open_statuses(services, thread.repo, revision.commit, revision.branch).values()
    posted = [CheckState.FAILED if status.state in FAILURES else CheckState.PENDING for status in own]
    return overall([*posted, *(rules.state_of(status, revision) for status in statuses)])


def _certain(
    services: Services, repo: Repo, record: StatusRecord, builds: CheckState
) -> tuple[CheckState | None, ReportedChecks]:
    """The state of all CI if it is known without reading GitHub, and the webhooks' reports that this rests on."""
    reported = REPORTED.get(services.store, f"{repo.id}:{record.head}") or ReportedChecks()
    # The count begins again once old reports have been pruned.
    seen = record.read.reports if record.read.reports <= reported.count else 0
    news, some_ignored = counted(services, repo, reported.since(seen)), bool(services.open(repo).settings.ignore_checks)
    return checks.certain(builds, record.read, news, some_ignored=some_ignored), reported


class _LabelUpdate:
    """One look at a pull request, which brings its label and its `StatusRecord` up to date."""

    def __init__(self, services: Services, task: Task, names: StatusLabels, chosen: str | None) -> None:
        self.services, self.task, self.names, self.chosen = services, task, names, chosen
        self.github, self.thread = services.github, task.payload(Refresh).thread
        self.repository = services.open(self.thread.repo)
        edition = PULL_EDITION.get(services.store, self.thread.key)
        self.pull = pull = self.github.pull(self.thread, Priority.LOW)
        self.present = [name for name in pull.labels if names.has(name)]
        stored = STATUS.get(services.store, self.thread.key)
        self.same_head = stored is not None and stored.head == pull.head and not stored.closed
        new = StatusRecord("", "", pull.head, began=time.time())
        if stored:
            new.applied, new.adding = stored.applied, stored.adding
        self.record = stored if stored and (self.same_head or not pull.open) else new
        self.record.edition, self.record.ci = edition, None

    @lazy_property
    def history(self) -> list[HistoryEntry]:
        return self.github.labels.history(self.thread)

    @lazy_property
    def all_reviews(self) -> list[Review]:
        return self.github.reviews(self.thread)

    def run(self, quiet: float) -> float | None:
        """Returns the seconds until the next look, or None if only a wake calls for one."""
        pull, record = self.pull, self.record
        if not pull.open:
            if not record.closed:
                self._apply(NO_LABEL)
            record.closed = True
            self._store()
            return None
        if record.rounds > MAX_ROUNDS:
            return None
        revision = load_record(self.services.store, self.thread).revision_of(pull)
        if (statuses := watch.watched(self.services, self.task, self.thread, revision)) is None:
            return None  # The watcher wakes this task once it has looked.
        record.jobs = sorted({*record.jobs, *(status.path for status in statuses if status.number)})
        builds = _state_of_builds(self.services, self.thread, statuses, revision)
        reviews = self._committers_reviews()
        set_by_others = self._what_others_did(revision)
        if pull.mergeable is not None:
            record.conflict = not pull.mergeable
        reviewed = self._reviewed(reviews)
        # All that the label rests on, apart from other services' checks.
        facts = pull.base, pull.draft, pull.title, record.conflict, builds, *(review.id for review in reviews), reviewed
        basis = digest(" ".join(map(str, facts)))
        # If only other services' checks can now stand before a merge, a lost webhook must not delay it.
        nearly_done = basis != record.basis and reviewed is rules.Reviewed.APPROVED and builds is CheckState.PASSED
        ci = self._ci(builds, read_anyway=nearly_done or quiet >= 2 * MINUTE)
        worked_out = rules.status_of(self.names, pull, ci, reviewed, conflict=record.conflict)
        self._decide(basis, worked_out, set_by_others)
        record.ci = ci
        self._store()
        return self._pause(quiet, builds, ci)

    def _pause(self, quiet: float, builds: CheckState, ci: CheckState) -> float:
        record, age = self.record, time.time() - self.record.began
        just_pushed = ci is CheckState.PASSED and age < MINUTE  # Workflows may yet appear.
        only_others = ci is CheckState.PENDING and builds is CheckState.PASSED
        unfinished = only_others or any(not check.state.finished for check in record.read.checks)
        return rules.recheck_after(
            quiet,
            age - quiet if unfinished else 0,
            unsettled=self.pull.mergeable is None or just_pushed or checks.between_jobs(record.read),
            pressing=(unfinished and ci is CheckState.PENDING) or record.worked_out == self.names.awaiting_merge,
        )

    def _committers_reviews(self) -> list[Review]:
        """Each committer's latest review that still matters. Also notes which reviews came before each request."""
        reviews, record = self.all_reviews, self.record
        newest = max((review.id for review in reviews), default=0)
        record.requests = {reviewer: record.requests.get(reviewer, newest) for reviewer in self.pull.requested}
        return [
            review
            for review in {review.user.id: review for review in reviews}.values()
            if review.state == "CHANGES_REQUESTED" or (review.state == "APPROVED" and review.commit == self.pull.head)
            if self.repository.has(review.user, Role.COMMITTER)
        ]

    def _reviewed(self, reviews: list[Review]) -> rules.Reviewed:
        """Where these committers' reviews stand. The history costs a request, so it is read only if it matters."""
        head, requests = self.pull.head, self.record.requests
        needs_history = requests and any(review.commit == head for review in reviews)
        reviewed = rules.reviewed(head, reviews, requests, self.history if needs_history else [])
        if reviewed is rules.Reviewed.APPROVED and rules.approval_reopened(head, self.all_reviews, self.history):
            return rules.Reviewed.AWAITED
        return reviewed

    def _ci(self, builds: CheckState, *, read_anyway: bool) -> CheckState:
        """The state of Jenkins' builds and other services' checks together."""
        services, repo, record = self.services, self.thread.repo, self.record
        state, reported = _certain(services, repo, record, builds)
        if state and (builds is CheckState.FAILED or not read_anyway):
            return state
        if checks.between_jobs(record.read) and (wait := reported.at + NEXT_JOB_WITHIN - time.time()) > 0:
            raise Later(wait, hold=False)
        found = [one for one in other_checks(services, repo, record.head, Priority.LOW) if not self._left_behind(one)]
        record.read = checks.after_reading(record.read, found, reported.count, record.relabelled)
        return overall([builds, *(check.state for check in record.read.checks)])

    def _left_behind(self, check: CommitCheck) -> bool:
        """Whether it is the last status of a job that has been deleted since. Nothing would ever replace that."""
        jobs = self.record.jobs if self.repository.settings.ci else ()
        return any(self.repository.ci.server.links_to(check.url, path) for path in jobs)

    def _what_others_did(self, revision: Revision) -> str | None:
        """The status label that someone has added since the last look, `NO_LABEL` if a committer took ours off."""
        record = self.record
        ours = {name.casefold() for name in (record.applied, *record.adding)}
        added = [name for name in self.present if name.casefold() not in ours]
        if not self.same_head:  # A label from before a push is no choice about this commit.
            added = [name for name in added if self._added_after(name, revision.pushed)]
        if added:
            return self._newest_of(added)
        ours_is_gone = self.same_head and record.applied and not self.present
        return NO_LABEL if ours_is_gone and self._taken_off_by_committer() else None

    def _taken_off_by_committer(self) -> bool:
        """Whether a committer took the bot's label off. If anyone else did so directly, that counts as a round."""
        record = self.record
        entry = setters.latest(self.history, record.applied, "labeled", "unlabeled")
        if not entry or entry.kind != "unlabeled" or not entry.user:
            return False
        self._note_relabelling(entry.at)
        if by_command := self.github.people.is_me(entry.user):
            commanded = COMMANDED.get(self.services.store, self.thread.key) or CommandedLabels()
            user = commanded.removed.get(record.applied.casefold())
        else:
            user = entry.user
        if user and not user.bot and self.repository.has(user, Role.COMMITTER):
            return True
        if not by_command:
            record.rounds += 1
        return False

    def _added_after(self, label: str, pushed: float) -> bool:
        if label.casefold() == (self.chosen or "").casefold():
            return True
        entry = setters.latest(self.history, label, "labeled") if pushed else None
        return entry is not None and entry.at > pushed

    def _newest_of(self, added: list[str]) -> str | None:
        """None if the history shows that they are gone again, as when the API's copy of the pull request lags."""
        names = {name.casefold(): name for name in added}
        for entry in reversed(self.history):
            if entry.kind == "labeled" and (name := names.get(entry.subject.casefold())):
                self._note_relabelling(entry.at)
                return name
            if entry.kind == "unlabeled":
                names.pop(entry.subject.casefold(), None)
        return next(iter(names.values()), None)

    def _decide(self, basis: str, worked_out: str, set_by_others: str | None) -> None:
        """Applies the right label, unless it has swung too often, and records what it rests on."""
        record = self.record
        basis_changed = record.basis != basis
        swing = not basis_changed and record.worked_out != worked_out
        if basis_changed:
            record.swings = 0
        if swing and self.present and not set_by_others and self._must_rest():
            return
        if record.rounds <= MAX_ROUNDS:
            self._apply(self._right_label(worked_out, set_by_others, changed=basis_changed or swing))
        record.basis, record.worked_out = basis, worked_out
        if swing:
            record.swings += 1

    def _right_label(self, worked_out: str, set_by_others: str | None, *, changed: bool) -> str:
        """A label that a person set or took off stays so, until the pull request or its CI has `changed`."""
        if set_by_others:
            return set_by_others
        if changed:
            return worked_out
        if set_by_others == NO_LABEL:
            return NO_LABEL
        record = self.record
        needs_putting_back = record.adding or (record.applied and not self.present)
        return worked_out if needs_putting_back else record.applied

    def _must_rest(self) -> bool:
        """Whether to skip a change because checks keep flipping the label, which may itself be what starts them.

        The label that invites a merge is never held in place.
        """
        record = self.record
        recent = self.github.now() < max(record.relabelled, default=0) + HOUR
        return record.swings >= MAX_SWINGS and recent and record.worked_out != self.names.awaiting_merge

    def _apply(self, label: str) -> None:
        """Makes this the only status label. With `NO_LABEL`, there is none."""
        record, labels = self.record, self.github.labels
        others = [name for name in self.present if name.casefold() != label.casefold()]
        missing = label and len(others) == len(self.present)
        if missing or others:
            self._note_relabelling(self.github.now())
        if missing:
            # Stored first: if the change is cut short, the next look must not take it for a person's doing.
            record.adding = sorted({*record.adding, label})
            if not others:
                record.applied = NO_LABEL
            self._store()
            self.task.save()
            labels.add(self.thread, [label], Priority.LOW)
        parallel.each(lambda name: labels.remove(self.thread, name, Priority.LOW), others)
        record.applied, record.adding = label, []

    def _note_relabelling(self, at: float) -> None:
        self.record.relabelled = [*self.record.relabelled[-4:], at]

    def _store(self) -> None:
        self.task.stage(STATUS.put(self.services.store, self.thread.key, self.record))
