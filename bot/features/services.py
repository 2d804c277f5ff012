"""What every feature is given."""

import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from bot.comments import Known
from bot.config import CI, RepoSettings, Settings
from bot.directory import Directory
from bot.features.jobs import reply_lanes
from bot.github import GitHub
from bot.github.labels import RepoLabels
from bot.jenkins import Catalogue, Jenkins
from bot.model import Refused, Repo, Role, Thread, Unavailable, User
from bot.store import Entry, Store, Write


class NotServed(Refused):
    """The configuration has changed since the job was stored."""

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
class Services:
    settings: Settings
    store: Store
    github: GitHub
    jenkins: tuple[Jenkins, Catalogue] | None
    directory: Directory
    secrets: tuple[str, ...]  # Values that no reply may show.
    dry_run: bool

    @property
    def handle(self) -> str:
        return self.settings.names[0]

    def of(self, repo: Repo) -> RepoSettings:
        if repo.key not in self.settings.repos:
            raise NotServed
        return self.settings.repos[repo.key]

    def builds(self, repo: Repo) -> Builds:
        if not (ci := self.of(repo).ci) or not self.jenkins:
            raise NotServed
        return Builds(ci, *self.jenkins)

    def has(self, repo: Repo, user: User, role: Role, *, recheck: bool = True) -> bool:
        return self.github.people.has(repo, user, role, self.committers(repo), recheck=recheck)

    def committers(self, repo: Repo) -> tuple[str, ...]:
        """The logins and teams that count as committers by the configuration."""
        return (*self.settings.admins, *self.of(repo).committers)

    def history(self, entry: Entry) -> Write:
        return self.store.history.add(replace(entry, detail=f"Dry run. {entry.detail}") if self.dry_run else entry)

    def look_at_builds(self, thread: Thread) -> list[Write]:
        """Wakes the thread's live replies."""
        return [self.store.inbox.nudge(lane) for lane in reply_lanes(thread)]

    def labels(self, repo: Repo, *, fresh: bool = False) -> RepoLabels:
        return self.github.labels.catalogue(repo, self.store.facts.get(f"labels:{repo.id}", str), fresh=fresh)

    def new_label_edition(self, repo: Repo) -> Write:
        """Makes every replica read the repository's labels again."""
        return self.store.facts.put(f"labels:{repo.id}", uuid.uuid4().hex)

    def known(self, repo: Repo, *, labels: bool, jobs: bool, fresh: bool = False) -> Known:
        """The names that are asked for, with the jobs in any case if they are at hand."""
        projects: Mapping[str, str] = {}
        if (ci := self.of(repo).ci) and self.jenkins:
            projects = self.jenkins[1].jobs(ci, fresh=fresh) if jobs else self.jenkins[1].at_hand(ci)
        listed = self.labels(repo, fresh=fresh) if labels else RepoLabels((), frozenset())
        protected = self.of(repo).labels.protected
        return Known(listed.names, tuple(projects), tuple(projects.values()), listed.archived, protected)

    def known_if_possible(self, repo: Repo) -> Known:
        """For hints and examples, which must not wait for a service."""
        for labels, jobs in ((True, True), (True, False)):
            with suppress(Unavailable, Refused):
                return self.known(repo, labels=labels, jobs=jobs)
        return self.known(repo, labels=False, jobs=False)
