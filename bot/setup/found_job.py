"""What the checks of each kind of job are given."""

from dataclasses import dataclass

from bot.config import CI
from bot.jenkins.inspect import JenkinsInspector, Node


@dataclass(frozen=True)
class FoundJob:
    """One of a repository's jobs, which Jenkins has."""

    name: str
    node: Node
    ci: CI
    default_branch: str | None  # The repository's, if GitHub has shown it.
    jenkins: JenkinsInspector
