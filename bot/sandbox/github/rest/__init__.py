"""The REST API. Each module adds its routes when it is imported."""

from bot.sandbox.github.rest import accounts, apps, checks, comments, labels, manifests, repos, threads
from bot.sandbox.github.rest.gateway import answer

__all__ = ["accounts", "answer", "apps", "checks", "comments", "labels", "manifests", "repos", "threads"]
