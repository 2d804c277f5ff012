"""Which repositories the bot serves, through a rename."""

import structlog

from bot.config import Settings

log = structlog.get_logger()


class Directory:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._keys: dict[int, str] = {}
        self._warned: set[str] = set()
        self.since: dict[str, float] = {}  # When each was first served, outside a dry run.
        self.heard_from: set[int] = set()  # Repositories whose signed webhooks have come under their configured name.

    def learn(self, repo_id: int, key: str) -> None:
        self._keys[repo_id] = key

    def served(self, repo_id: int, name: str) -> str | None:
        """The key in the configuration of a repository that sent a webhook."""
        if (lower := name.lower()) in self._settings.repos:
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
