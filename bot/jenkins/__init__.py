"""Jenkins, as the `Server` and the drivers that `bot.ci` describes. Its JSON and its statuses stop here."""

from bot.jenkins.server import JenkinsServer

__all__ = ["JenkinsServer"]
