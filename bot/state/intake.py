"""What the bot remembers in order to find the webhooks that it missed. All times are by GitHub's clock."""

from dataclasses import dataclass, field

from bot.events import Said
from bot.model import DAY, Thread, digest
from bot.state.facts import Fact
from bot.store import NewTask


@dataclass
class Served:
    """How far catch-up has read one repository."""

    since: float  # When the bot first served it. Nothing from before is acted on.
    looked: dict[str, float] = field(default_factory=dict)  # When each list was last read, by the list's name.
    repo_id: int | None = None
    by_own_clock: bool = False  # `since` was noted before GitHub had told its time.
    unread_reviews: list[Thread] = field(default_factory=list)  # Pull requests that changed, and may have new reviews.


SERVED = Fact("served", Served, 30 * DAY)  # By the repository's key.

# One row for the whole bot: when something last happened in each busy repository, by its key.
BUSY = Fact("busy", dict[str, float], 30 * DAY)


@dataclass(frozen=True)
class Allowance:
    """What background reading may still spend of one hourly quota."""

    left: float  # Negative after a search that cost more than there was.
    at: float  # When that was so. It has grown since.
    hourly: int  # The size of the whole quota.


ALLOWANCE = Fact("allowance", Allowance, DAY)  # By "API:whose quota".


@dataclass(frozen=True)
class Edited:
    spoke_before: bool  # The text before that edit held commands too.


# These two need only outlast the day that catch-up looks back.
EDITED = Fact("edited", Edited, 2 * DAY)  # By `Said.source`, once a webhook has told of its first edit.
# By "source:digest of its commands": the digest of the last whole text with those commands that was handled. True
# stands for any such text, and False says that some of the commands were held back.
VERSION: Fact[str | bool] = Fact("text", str | bool, 2 * DAY)  # type: ignore[arg-type]


@dataclass(frozen=True)
class FoundText:
    """A text that catch-up found, and that may have been edited since it was written."""

    said: Said  # As if it were new.
    node_id: str | None  # GraphQL's name for it.

    @property
    def key(self) -> str:
        return f"found-text:{self.said.source}:{digest(self.said.body)}"

    def task(self) -> NewTask:
        return NewTask("found-text", self.key, self.key, self, background=True)
