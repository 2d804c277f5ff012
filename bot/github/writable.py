"""Which repositories the bot's credentials can write to. A pattern in the configuration covers only those."""

from itertools import chain
from typing import Any

from bot.github.credentials import App
from bot.github.pacing import Priority
from bot.github.rest import WHOLE_PAGES, Rest
from bot.model import Refused, Repo


def writable_repos(rest: Rest, owner: str) -> list[Repo]:
    """An account's repositories that are writable and not archived. Unchanged pages of 100 cost no quota."""

    def listed(path: str) -> list[Repo]:
        read = _installed if isinstance(rest.credentials, App) else _pushable
        pages = rest.pages(f"{owner}/*", path, read, Priority.LOW, query=WHOLE_PAGES)
        return [repo for repo in chain(*pages) if repo.key.startswith(f"{owner}/")]

    if isinstance(rest.credentials, App):
        return listed("/installation/repositories")
    try:
        return listed(f"/orgs/{owner}/repos")
    except Refused as error:
        if error.status != 404:
            raise
    return listed("/user/repos")  # The account is a person's, and no organization.


def is_writable(rest: Rest, key: str) -> bool:
    """Whether one repository is writable and not archived. An App needs to be installed there."""

    def read(data: Any) -> bool:
        return not data.get("archived") if isinstance(rest.credentials, App) else bool(_pushable([data]))

    try:
        return rest.get(key, f"/repos/{key}", read)
    except Refused:
        return False


def _installed(data: Any) -> tuple[Repo, ...]:
    return tuple(_repo(one) for one in data["repositories"] if not one.get("archived"))


def _pushable(data: Any) -> tuple[Repo, ...]:
    return tuple(_repo(one) for one in data if (one.get("permissions") or {}).get("push") and not one.get("archived"))


def _repo(data: Any) -> Repo:
    return Repo(data["id"], data["full_name"], data["full_name"].lower(), bool(data.get("private")))
