"""The database: the inbox of tasks, what the bot remembers, and the history. SQL stops here."""

from bot.store.budget import Budget
from bot.store.builds import Builds
from bot.store.database import Database, Write
from bot.store.engines import StoreDown
from bot.store.facts import Facts
from bot.store.history import Entry, History
from bot.store.inbox import Claimed, Inbox, NewTask, Retry
from bot.store.listings import Listings
from bot.store.migrate import migrate
from bot.store.prune import prune
from bot.store.surveys import Surveys
from bot.store.verdicts import Verdicts

__all__ = ["Claimed", "Entry", "NewTask", "Retry", "Store", "StoreDown", "Write"]


class Store:
    def __init__(self, url: str, *, dry_run: bool = False) -> None:
        self.database = Database(url)
        self.inbox = Inbox(self.database, dry_run=dry_run)
        self.facts = Facts(self.database)
        self.history = History(self.database)
        self.builds = Builds(self.database)
        self.listings = Listings(self.database)
        self.surveys = Surveys(self.database)
        self.verdicts = Verdicts(self.database)
        self.budget = Budget(self.database)

    def migrate(self) -> None:
        migrate(self.database)

    def prune(self) -> None:
        prune(self.database)

    def rewind(self) -> None:
        """Call after the clock may have been put back, so that nothing waits for a time from the fast clock."""
        self.write(self.inbox.rewind, self.budget.rewind)

    def write(self, *writes: Write) -> None:
        self.database.write(lambda tx: [write(tx) for write in writes])
