"""One repository: its settings, people, labels and CI jobs."""

import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from bot.cache import lazy_property
from bot.ci import Job
from bot.comments import Known
from bot.config import RepoSettings
from bot.context.jobs import RepoJobs
from bot.github import GitHub
from bot.github.labels import RepoLabels
from bot.model import Refused, Repo, Role, Unavailable, User
from bot.state.repository import LABEL_EDITION
from bot.store import Store, Write


class NotServed(Refused):
    """The configuration no longer covers a task's repository, or its CI. It changed after the task was stored."""

    def __init__(self) -> None:
        super().__init__("my configuration", "no longer covers this")


@dataclass(frozen=True)
class Repository:
    repo: Repo
    settings: RepoSettings
    committers: tuple[str, ...]  # The logins and teams that count as committers by the configuration.
    _store: Store
    _github: GitHub
    _ci: RepoJobs | None

    @property
    def ci(self) -> RepoJobs:
        if self._ci is None:
            raise NotServed
        return self._ci

    def has_ci(self) -> bool:
        """False without a `ci` section, and where a pattern finds no project.

        In that case Jenkins is asked again each time, so that a new project counts at once.
        """
        if (ci := self._ci) is None:
            return False
        return not ci.settings.unconfirmed or bool(ci.at_hand or ci.server.jobs(self.repo, ci.settings, fresh=True))

    def has(self, user: User, role: Role, *, recheck: bool = True) -> bool:
        """Whether the user has the role here. Without `recheck`, a recent no is believed without asking again."""
        return self._github.people.has(self.repo, user, role, self.committers, recheck=recheck)

    def trusts(self, user: User) -> bool:
        """Whether `ci.trusted` names the user, their team or their organization."""
        return bool(self._ci and self._github.people.is_listed(self.repo, user, self._ci.settings.trusted))

    def trusts_code_of(self, user: User) -> bool:
        """Whether the user is a committer or trusted. A build waits for this, so it takes one round trip."""
        listed = [*self.committers, *self.ci.settings.trusted]
        return self._github.people.has(self.repo, user, Role.COMMITTER, listed, at_once=True)

    def labels(self, *, fresh: bool = False) -> RepoLabels:
        return self._github.labels.catalogue(self.repo, self._label_edition, fresh=fresh)

    @lazy_property
    def _label_edition(self) -> str | None:
        """The version of the list of labels. It is read once, so that one command sees one list throughout."""
        return LABEL_EDITION.get(self._store, self.repo.id)

    def new_label_edition(self) -> Write:
        """Makes every replica read the repository's labels again."""
        return LABEL_EDITION.put(self._store, self.repo.id, uuid.uuid4().hex)

    def known(self, *, labels: bool, jobs: bool, fresh: bool = False) -> Known:
        """The names that a comment may use. Jobs that are not asked for are included if that takes no request."""
        found: Mapping[str, Job] = {}
        if ci := self._ci:
            found = ci.server.jobs(self.repo, ci.settings, fresh=fresh) if jobs else ci.at_hand
        listed = self.labels(fresh=fresh) if labels else RepoLabels((), frozenset())
        known = Known(listed.names, archived=listed.archived, protected=self.settings.protected_labels)
        if not ci:
            return known
        return replace(
            known,
            jobs=tuple(found),
            projects=tuple(job.path for job in found.values()),
            groups={group: tuple(ci.settings.expand([group], found)) for group in ci.settings.groups},
            statuses=tuple((job.options.status, name) for name, job in found.items() if job.options.status),
            parameters={name: job.options.arguments for name, job in found.items() if job.options.arguments},
        )

    def beyond_all(self, labels: Iterable[str]) -> frozenset[str]:
        """The jobs that `run ci [all]` leaves out on a pull request with these labels. It makes no request."""
        if not (ci := self._ci):
            return frozenset()
        jobs = ci.at_hand
        usual = ci.settings.in_all(jobs)
        return frozenset(jobs).difference(name for name in usual if jobs[name].options.is_due(None, labels))

    def for_base(self, known: Known, base: str | None) -> Known:
        """The names that a reply may offer on a pull request into `base`. It leaves out jobs for other branches."""
        if not (ci := self._ci) or base is None:
            return known
        others = {name for name, job in ci.at_hand.items() if not job.options.is_for(base)}
        kept = {job: path for job, path in zip(known.jobs, known.projects, strict=True) if job not in others}
        groups = {group: tuple(job for job in jobs if job in kept) for group, jobs in known.groups.items()}
        return replace(known, jobs=tuple(kept), projects=tuple(kept.values()), groups=groups)

    def known_if_possible(self) -> Known:
        """As many names as can be had now. Hints and examples use it, since they must not wait for an outage to end."""
        for jobs in (True, False):
            with suppress(Unavailable, Refused):
                return self.known(labels=True, jobs=jobs)
        return self.known(labels=False, jobs=False)
