"""What every task's handler is given."""

from dataclasses import dataclass, replace

from bot.config import Settings
from bot.context.repositories import Repositories
from bot.context.repository import Repository
from bot.github import GitHub
from bot.model import Repo
from bot.store import Entry, Store, Write


@dataclass(frozen=True)
class Services:
    store: Store
    github: GitHub
    repositories: Repositories
    secrets: tuple[str, ...]  # Values that no reply may show.
    dry_run: bool

    @property
    def settings(self) -> Settings:
        return self.repositories.settings

    @property
    def handle(self) -> str:
        """The name that replies and examples use for the bot."""
        return self.settings.names[0]

    def open(self, repo: Repo) -> Repository:
        return self.repositories.open(repo)

    def history(self, entry: Entry) -> Write:
        return self.store.history.add(replace(entry, detail=f"Dry run. {entry.detail}") if self.dry_run else entry)
