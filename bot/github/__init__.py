"""The client for GitHub. It returns the bot's own types, and lets none of PyGithub's objects or exceptions out.

Every call raises `Unavailable` where a retry may help, `Refused` where it will not, and `Later` where it must wait to
stay within a rate limit.
"""

from bot.github.client import GitHub
from bot.github.comments import Place
from bot.github.pacing import Priority, in_background
from bot.github.values import Pull, Review

__all__ = ["GitHub", "Place", "Priority", "Pull", "Review", "in_background"]
