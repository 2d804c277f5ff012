"""What the bot remembers about a thread's labels."""

from dataclasses import dataclass, field

from bot.model import DAY, User
from bot.state.facts import Fact


@dataclass(frozen=True)
class Addition:
    user: User  # Who wrote the command.
    at: int  # When the bot sent the label, by GitHub's clock.


@dataclass
class CommandedLabels:
    """Whose commands changed each label, since GitHub's own record names only the bot. Keys are case-folded names."""

    added: dict[str, list[Addition]] = field(default_factory=dict)  # Oldest first, since a command last removed it.
    removed: dict[str, User] = field(default_factory=dict)


COMMANDED = Fact("commanded-labels", CommandedLabels, 5 * 365 * DAY)  # By the thread's key.
