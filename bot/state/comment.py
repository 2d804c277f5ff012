"""Which commands each comment has run, so that no edit runs one again."""

from dataclasses import dataclass

from bot.comments import Command
from bot.model import DAY
from bot.state.facts import Fact

MOST_TAKEN = 200  # The newest that are kept for one comment, so that endless edits cannot fill the database.


@dataclass(frozen=True)
class Taken:
    """A command that one version of a comment has run, or has begun to."""

    command: Command
    version: str  # That version's `Said.key`.
    # Set where the version left no record, and the command was read from the text that an edit replaced: the time of
    # that edit. It does not hold back an older version whose webhook comes late.
    presumed_at: float | None = None


# By `Said.source`. A description may be edited for as long as its pull request is open, so this is kept long.
TAKEN = Fact("taken", list[Taken], 400 * DAY)
