"""With `ci.allow: committer`, a command approves the one commit that its writer could see. Pure."""

from bot.events import Said
from bot.github import Pull
from bot.state.thread import Head


def could_see(said: Said, received: float, pull: Pull, head: Head | None) -> bool:
    """Whether the pull request's head was there before the comment. A commit's own date proves nothing."""
    if said.commit:
        return said.commit == pull.head
    if head and head.commit == pull.head:
        return head.seen < min(said.written + 1, received)  # GitHub's times are whole seconds.
    return pull.pushed_at is not None and pull.pushed_at < said.written
