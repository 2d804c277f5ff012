"""GitHub in our own words. PyGithub's objects and exceptions stop here.

Every call raises `Unavailable` where a retry may help, `Refused` where it will not, and `Later` when it is paced.
"""

from bot.github.client import GitHub
from bot.github.comments import Place
from bot.github.pacing import Priority, in_background
from bot.github.values import Pull, Review

__all__ = ["GitHub", "Place", "Priority", "Pull", "Review", "in_background"]
