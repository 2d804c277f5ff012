"""What surrounds a pull request: the others that are being worked on, their authors, and the default branch."""

from dataclasses import dataclass
from typing import Any

from bot.github import values
from bot.github.client import GitHub
from bot.model import Repo, Thread


@dataclass(frozen=True)
class Authored:
    number: int
    author: int  # By id. Deleted accounts are all 0.


def recently_updated(github: GitHub, repo: Repo, base: str) -> tuple[Authored, ...]:
    """One page of the open pull requests into a branch, newest first."""
    return next(github.newest(repo, "pulls", _each_authored, state="open", sort="updated", base=base))


def author_of(github: GitHub, thread: Thread) -> int:
    if thread.author:
        return thread.author.id
    return github.rest.get(thread.repo.name, f"/repos/{thread.repo.name}/pulls/{thread.number}", _authored).author


def default_branch(github: GitHub, repo: Repo) -> str:
    return github.rest.get(repo.name, f"/repos/{repo.name}", _default_branch)


def _default_branch(data: Any) -> str:
    return str(data["default_branch"])


def _authored(data: Any) -> Authored:
    return Authored(data["number"], values.user(data["user"]).id)


def _each_authored(data: Any) -> tuple[Authored, ...]:
    return tuple(map(_authored, data))
