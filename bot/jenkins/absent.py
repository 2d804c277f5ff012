"""The driver for a job that the configuration names, and Jenkins does not show. Every use of it says why."""

from typing import Any, NoReturn

from bot.model import Refused


class Absent:
    def __init__(self, reason: str) -> None:
        self._reason = reason

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise Refused("Jenkins", f"{self._reason}; `prbot doctor` tells an operator more", 404)

    read = activity = takes_builds = expect_pull = commit_asked = start = find = stop = started_by_server = _refuse
    read_shared = _refuse

    def read_branch(self, branch: str, *, builds: int) -> None:
        return None

    def branch_path(self, branch: str) -> str:
        return ""

    def pull_linked(self, url: str) -> None:
        return None
