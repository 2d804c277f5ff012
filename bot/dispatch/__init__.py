"""A comment's way through the bot: read, permit, act, reply. The only caller of the command handlers."""

from bot.dispatch.comment import give_up, handle
from bot.dispatch.retry import retry_jobs

__all__ = ["give_up", "handle", "retry_jobs"]
