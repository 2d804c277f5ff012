"""What the operator tells the bot: `prbot.yml`, and secrets from the environment."""

from bot.config.ci import CI
from bot.config.jobs import JobOptions
from bot.config.placeholders import fill, placeholders
from bot.config.secrets import Secrets, load_secrets
from bot.config.settings import GitHubSettings, JenkinsSettings, RepoSettings, Settings, StatusLabels
from bot.config.yaml_file import load_settings

__all__ = [
    "CI",
    "GitHubSettings",
    "JenkinsSettings",
    "JobOptions",
    "RepoSettings",
    "Secrets",
    "Settings",
    "StatusLabels",
    "fill",
    "load_secrets",
    "load_settings",
    "placeholders",
]
