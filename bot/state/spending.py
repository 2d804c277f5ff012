"""The hourly caps on what one person's commands and pushes may cost."""

from dataclasses import dataclass

from bot.model import HOUR
from bot.state.facts import Fact


@dataclass(frozen=True)
class Spend:
    at: float
    amount: int


# By "what:repository id:user id". Each entry's key names one command, so a resumed command is counted once.
SPENT = Fact("spent", dict[str, Spend], HOUR)
