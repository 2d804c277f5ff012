"""What every task's handler is given."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from bot.comments import Begins, Clause, scan
from bot.config import Settings
from bot.context.repositories import Repositories
from bot.context.repository import Repository
from bot.events import Said
from bot.github import GitHub
from bot.model import DAY, Repo
from bot.store import Entry, Store, Write

MAX_AGE = DAY  # Nothing older is acted on.


@dataclass(frozen=True)
class Services:
    store: Store
    github: GitHub
    repositories: Repositories
    secrets: tuple[str, ...]  # Values that no reply may show.
    dry_run: bool
    started: float = field(default_factory=time.time)

    @property
    def settings(self) -> Settings:
        return self.repositories.settings

    @property
    def handle(self) -> str:
        """The name that replies and examples use for the bot."""
        return self.settings.names[0]

    def open(self, repo: Repo) -> Repository:
        return self.repositories.open(repo)

    def horizon(self, key: str) -> float:
        """The earliest time, by GitHub's clock, from which the bot acts on what it finds late in a repository."""
        return max(self.repositories.since.get(key, 0), self.github.now() - MAX_AGE)

    def phrases(self, repo: Repo) -> Mapping[str, str]:
        """The lines that are commands in this repository with no mention."""
        settings = self.settings.repo(repo.key)
        return settings.ci.phrases if settings and settings.ci else {}

    def clauses(self, said: Said, body: str) -> list[Clause]:
        """What one version of a text says to the bot.

        A description often holds a template's instructions, so there a command must begin its line. An App may quote
        anyone, so its command must begin its comment.
        """
        begins: Begins = "comment" if said.user.bot else "line" if said.kind == "description" else "anywhere"
        return scan(body, self.settings.names, self.phrases(said.thread.repo), begins=begins)

    def history(self, entry: Entry) -> Write:
        """The write that adds an entry to what `prbot history` shows."""
        return self.store.history.add(replace(entry, detail=f"Dry run. {entry.detail}") if self.dry_run else entry)
