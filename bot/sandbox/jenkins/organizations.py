"""Organization folders, which gain and lose a multibranch project for each repository."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from .items import Folder
from .projects import Project, Scan

if TYPE_CHECKING:
    from .controller import Jenkins


class OrganizationFolder(Folder):
    kind = "jenkins.branch.OrganizationFolder"

    def __init__(self, jenkins: Jenkins, parent: Folder, name: str) -> None:
        super().__init__(jenkins, parent, name)
        self.repos: list[str] = []  # The repositories on GitHub that have a Jenkinsfile, found yet or not.
        self.keep_orphans = True  # A project whose repository has gone is disabled, and not deleted.
        self.scans: list[Scan] = []  # Those asked for over HTTP.

    @property
    def buildable(self) -> bool:
        return not (self.disabled or self.in_disabled_folder)

    def add_repo(self, repo: str, *, notify: bool = True) -> None:
        """A repository gains a Jenkinsfile. Without `notify`, its project appears only at the next scan."""
        with self.clock:
            self.repos.append(repo)
            if notify:
                self.clock.after(self.jenkins.event_delay, partial(self._discover, repo))

    def project(self, name: str) -> Project:
        """By the repository's name, without its owner. Raises KeyError until it has appeared."""
        with self.clock:
            child = self.children[name.lower()]
            assert isinstance(child, Project)
            return child

    def scan(self, delay: float = 0) -> None:
        with self.clock:
            self.clock.after(delay + self.jenkins.scan_delay, self._index)

    def _index(self) -> None:
        for repo in self.repos:
            self._discover(repo)
        present = {repo.lower() for repo in self.repos}
        for child in list(self.children.values()):
            if isinstance(child, Project) and child.repo.name.lower() not in present:
                child.disabled = True
                if not self.keep_orphans:
                    child.delete()

    def _discover(self, repo: str) -> None:
        """A project is named without the owner, so the first repository of a name keeps it."""
        name = repo.partition("/")[2]
        if self.buildable and name.lower() not in self.children:
            Project(self.jenkins, self, name, self.jenkins.repo(repo)).scan()
