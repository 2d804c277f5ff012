"""One repository: its settings, people, labels and CI jobs."""

import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from bot.comments import Known
from bot.config import CI, RepoSettings
from bot.github import GitHub
from bot.github.labels import RepoLabels
from bot.jenkins import Catalogue, Jenkins
from bot.model import Refused, Repo, Role, Unavailable, User
from bot.state.repository import LABEL_EDITION
from bot.store import Store, Write


class NotServed(Refused):
    """The configuration has changed since the task was stored."""

    def __init__(self) -> None:
        super().__init__("my configuration", "no longer covers this")


@dataclass(frozen=True)
class Builds:
    """One repository's part of Jenkins."""

    settings: CI
    jenkins: Jenkins
    catalogue: Catalogue

    @property
    def projects(self) -> Mapping[str, str]:
        """Each job's name, and the path of its multibranch project."""
        return self.catalogue.jobs(self.settings)

    @property
    def every(self) -> list[str]:
        """What `[all]` starts."""
        wanted = [name.casefold() for name in self.settings.all]
        return [name for name in self.projects if not wanted or name.casefold() in wanted]


@dataclass(frozen=True)
class Repository:
    repo: Repo
    settings: RepoSettings
    committers: tuple[str, ...]  # The logins and teams that count as committers by the configuration.
    _store: Store
    _github: GitHub
    _ci: Builds | None

    @property
    def ci(self) -> Builds:
        if self._ci is None:
            raise NotServed
        return self._ci

    def has(self, user: User, role: Role, *, recheck: bool = True) -> bool:
        """Whether the user has the role here. Without `recheck`, a recent no is believed without asking again."""
        return self._github.people.has(self.repo, user, role, self.committers, recheck=recheck)

    def labels(self, *, fresh: bool = False) -> RepoLabels:
        return self._github.labels.catalogue(self.repo, LABEL_EDITION.get(self._store, self.repo.id), fresh=fresh)

    def new_label_edition(self) -> Write:
        """Makes every replica read the repository's labels again."""
        return LABEL_EDITION.put(self._store, self.repo.id, uuid.uuid4().hex)

    def known(self, *, labels: bool, jobs: bool, fresh: bool = False) -> Known:
        """The names that a comment may use. Jobs that are not asked for are included if that takes no request."""
        projects: Mapping[str, str] = {}
        if ci := self._ci:
            projects = ci.catalogue.jobs(ci.settings, fresh=fresh) if jobs else ci.catalogue.at_hand(ci.settings)
        listed = self.labels(fresh=fresh) if labels else RepoLabels((), frozenset())
        protected = self.settings.labels.protected
        return Known(listed.names, tuple(projects), tuple(projects.values()), listed.archived, protected)

    def known_if_possible(self) -> Known:
        """As many names as can be had now. Hints and examples use it, since they must not wait for an outage to end."""
        for jobs in (True, False):
            with suppress(Unavailable, Refused):
                return self.known(labels=True, jobs=jobs)
        return self.known(labels=False, jobs=False)
