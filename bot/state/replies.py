"""How far posting and editing one of the bot's comments has got."""

from dataclasses import dataclass, field

from bot.ci import BuildStatus
from bot.worker import Attempts


@dataclass
class Posting:
    """One comment of the bot's."""

    attempts: Attempts = field(default_factory=Attempts)
    comment: int | None = None
    in_conversation: bool = False  # The diff comment that it answers is gone.
    deleted: bool = False
    shown: str = ""  # A digest of its text.
    at: float = 0  # When it was last written.


@dataclass
class ReplyProgress:
    """The progress of a `reply` task."""

    posting: Posting = field(default_factory=Posting)
    builds: dict[str, BuildStatus] = field(default_factory=dict)  # The latest of each followed one, by `request`.
    mute: bool = False  # GitHub will not take the comment.
    gist: str = ""  # A digest of the text and results that were shown. A change to these is always worth an edit.
    courtesies: int = 0  # How many edits showed only progress, such as "running", and no new result.
    in_a_run: bool = False  # The last edit for a result came soon after the one before it.
