"""Which repositories the bot serves. This is the only reader of the configuration's `repos`."""

import structlog

from bot.ci import Server
from bot.config import Settings
from bot.context.jobs import RepoJobs
from bot.context.repository import NotServed, Repository
from bot.github import GitHub
from bot.model import Repo
from bot.store import Store

log = structlog.get_logger()


class Repositories:
    def __init__(self, settings: Settings, store: Store, github: GitHub, server: Server | None) -> None:
        self.settings = settings
        self._store, self._github = store, github
        self.server = server
        self._keys: dict[int, str] = {}
        self._warned: set[str] = set()
        self.since: dict[str, float] = {}  # When each was first served, outside a dry run.
        self.heard_from: set[int] = set()  # Repositories whose signed webhooks have come under their configured name.

    @property
    def keys(self) -> list[str]:
        """The name of each repository in the configuration."""
        return list(self.settings.repos)

    def listed(self) -> list[str]:
        """Every repository that is served now. Unlike `keys`, it may ask GitHub."""
        return self.keys

    def open(self, repo: Repo) -> Repository:
        if (settings := self.settings.repos.get(repo.key)) is None:
            raise NotServed
        ci = RepoJobs(repo, settings.ci, self.server) if settings.ci and self.server else None
        return Repository(repo, settings, (*self.settings.admins, *settings.committers), self._store, self._github, ci)

    def learn(self, repo_id: int, key: str) -> None:
        self._keys[repo_id] = key

    def served(self, repo_id: int, name: str) -> str | None:
        """The key in the configuration of a repository that sent a webhook."""
        if (lower := name.lower()) in self.settings.repos:
            self._keys[repo_id] = lower
            self.heard_from.add(repo_id)
            return lower
        key = self._keys.get(repo_id)
        if name not in self._warned and len(self._warned) < 1000:
            self._warned.add(name)
            if key:
                log.warning("a repository was renamed: change its name under repos", old=key, new=name)
            else:
                log.info("events are ignored from a repository that is not under repos", repo=name)
        return key
