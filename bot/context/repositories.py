"""Which repositories the bot serves: those that the configuration names, and those that its patterns cover.

A pattern's repository is learnt from its first webhook or from GitHub's list, so one that nobody uses costs nothing.
"""

import time
from functools import partial

import structlog

from bot import parallel
from bot.cache import Cache
from bot.ci import Server
from bot.config import Settings
from bot.context.jobs import RepoJobs
from bot.context.repository import NotServed, Repository
from bot.github import GitHub
from bot.github.writable import is_writable, writable_repos
from bot.model import MINUTE, Refused, Repo
from bot.store import Store

RELIST = 10 * MINUTE  # After this, background work asks again whether the credentials can write to a repository.
BELIEVED_FOR = RELIST + 2 * MINUTE  # Commands go by the old answer a little longer, so that none waits for the new.
MAX_WARNINGS = 1000

log = structlog.get_logger()


class Repositories:
    def __init__(self, settings: Settings, store: Store, github: GitHub, server: Server | None) -> None:
        self.settings = settings
        self._store, self._github = store, github
        self.server = server
        self._keys: dict[int, str] = {}  # By GitHub's id, which a rename does not change.
        self._listings: Cache[dict[int, str]] = Cache(BELIEVED_FOR)  # By owner: each writable one's id and key.
        self._writable: Cache[bool] = Cache(BELIEVED_FOR)  # By id, for those that were asked about one by one.
        self._warned: set[str] = set()
        self.since: dict[str, float] = {}  # When each was first served, outside a dry run.
        self.heard_from: set[int] = set()  # Repositories whose signed webhooks have come under their configured name.

    @property
    def keys(self) -> list[str]:
        """The repositories that the file names, and those of its patterns that have been heard of. It asks nothing."""
        return list(dict.fromkeys([*self.settings.repos, *filter(self.settings.repo, list(self._keys.values()))]))

    def listed(self) -> list[str]:
        """Every repository that is served now. Where there are patterns, it may ask GitHub."""
        found: dict[int, str] = {}
        for owner in dict.fromkeys(pattern.partition("/")[0] for pattern in self.settings.patterns):
            found |= self._listings.get(owner, partial(self._list, owner), since=time.time() - RELIST)
        # What is known by id is newer than the list: it has the repositories that were created or renamed since.
        found |= {id_: key for id_, key in list(self._keys.items()) if id_ in found or self._writable.peek(id_)}
        return list(dict.fromkeys([*self.settings.repos, *filter(self.settings.repo, found.values())]))

    def open(self, repo: Repo) -> Repository:
        """Gives a repository's settings, people, labels and jobs, or raises `NotServed`. It makes no request."""
        if (settings := self.settings.repo(repo.key)) is None:
            raise NotServed
        ci = RepoJobs(repo, settings.ci, self.server) if settings.ci and self.server else None
        return Repository(repo, settings, (*self.settings.admins, *settings.committers), self._store, self._github, ci)

    def is_out_of_reach(self, repo: Repo) -> bool:
        """Whether only a pattern covers the repository, and the credentials cannot write to it. It may ask GitHub.

        An organization's webhook also brings the events of such repositories. A no is asked again each time, so that
        access counts from the moment that it is granted.
        """
        if self._is_named_or_listed(repo) or self._writable.peek(repo.id):
            return False
        if repo.key not in self._warned:  # The answer is probably yes, and then a command may need the labels next.
            parallel.start(lambda: self.open(repo).labels())
        if self._writable.get(repo.id, partial(is_writable, self._github.rest, repo.key), fresh=True):
            return False
        if self._first_time(repo.key):
            log.info("events are ignored from a repository that the bot cannot write to", repo=repo.key)
        return True

    def renew_reach(self, repo: Repo) -> None:
        """Refreshes the cached answer of `is_out_of_reach` before it expires, so that no command waits for it.

        Each replica must do this, since only the one that runs catch-up reads GitHub's list of repositories.
        """
        if not self._is_named_or_listed(repo):
            self._writable.get(repo.id, partial(is_writable, self._github.rest, repo.key), since=time.time() - RELIST)

    def _is_named_or_listed(self, repo: Repo) -> bool:
        return repo.key in self.settings.repos or repo.id in (self._listings.peek(repo.key.partition("/")[0]) or ())

    def learn(self, repo_id: int, key: str) -> None:
        """Records which key a repository id has. One that the file names keeps its key after a rename."""
        if key in self.settings.repos or self._keys.get(repo_id) not in self.settings.repos:
            self._keys[repo_id] = key

    def served(self, repo_id: int, name: str) -> str | None:
        """The key of a repository that sent a webhook, or None if the configuration does not cover it."""
        lower, former = name.lower(), self._keys.get(repo_id)
        renamed = former in self.settings.repos and lower not in self.settings.repos
        if not renamed and self.settings.repo(lower):
            self._keys[repo_id] = lower
            self.heard_from.add(repo_id)
            return lower
        if self._first_time(name):
            if renamed:
                log.warning("a repository was renamed: change its name under repos", old=former, new=name)
            else:
                log.info("events are ignored from a repository that is not under repos", repo=name)
        return former if renamed else None

    def _list(self, owner: str) -> dict[int, str]:
        try:
            repos = writable_repos(self._github.rest, owner)
        except Refused as error:  # One owner's pattern must not keep the others' repositories from being listed.
            log.warning("a pattern's repositories cannot be listed", owner=owner, reason=str(error))
            return {}
        for repo in repos:
            if repo.id in self._keys:
                self.learn(repo.id, repo.key)
        return {repo.id: repo.key for repo in repos}

    def _first_time(self, name: str) -> bool:
        """Whether to log something about this repository, which is done once."""
        if name in self._warned or len(self._warned) >= MAX_WARNINGS:
            return False
        self._warned.add(name)
        return True
