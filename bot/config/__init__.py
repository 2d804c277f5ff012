"""What the operator tells the bot: `prbot.yml`, and secrets from the environment."""

from bot.config.secrets import Secrets, load_secrets
from bot.config.settings import CI, GitHubSettings, JenkinsSettings, RepoSettings, Settings, StatusLabels
from bot.config.yaml_file import load_settings

__all__ = [
    "CI",
    "GitHubSettings",
    "JenkinsSettings",
    "RepoSettings",
    "Secrets",
    "Settings",
    "StatusLabels",
    "load_secrets",
    "load_settings",
]
