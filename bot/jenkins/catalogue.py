"""Which jobs a repository has."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import lru_cache

from bot.cache import Cache
from bot.config import CI
from bot.jenkins.client import Jenkins
from bot.jenkins.values import Kind, kind, url_of
from bot.model import DAY, Refused


class OrganizationFolder(Refused):
    def __init__(self) -> None:
        super().__init__(
            "Jenkins",
            "says that `ci.folder` is an organization folder, whose projects build other repositories; "
            "an operator should name this repository's own project with `ci.project`",
        )


class Catalogue:
    def __init__(self, jenkins: Jenkins) -> None:
        self._jenkins = jenkins
        self._folders: Cache[tuple[str, ...]] = Cache(DAY)  # Refreshed each minute, and kept through an outage.

    def jobs(self, ci: CI, *, fresh: bool = False) -> Mapping[str, str]:
        """Each job's name, and the path of its multibranch project."""
        if not (folder := ci.folder):
            return ci.named
        return _chosen(folder, ci.exclude, self._folders.get(folder, lambda: self._projects(folder), fresh=fresh))

    def at_hand(self, ci: CI) -> Mapping[str, str]:
        """The same, as far as it is known without asking."""
        return _chosen(ci.folder, ci.exclude, self._folders.peek(ci.folder) or ()) if ci.folder else ci.named

    def _projects(self, folder: str) -> tuple[str, ...]:
        data = self._jenkins.transport.get(url_of(folder), "_class,jobs[_class,name]")
        if data is None:
            raise Refused("Jenkins", "shows me no folder by the name in `ci.folder`", 404)
        if kind(data) is Kind.ORGANIZATION:
            raise OrganizationFolder
        if kind(data) is Kind.PROJECT:
            raise Refused("Jenkins", "says that `ci.folder` is a multibranch project, which belongs in `ci.project`")
        return tuple(sorted(one["name"] for one in data.get("jobs", ()) if kind(one) is Kind.PROJECT))


@lru_cache(1024)
def _chosen(folder: str, exclude: tuple[str, ...], names: tuple[str, ...]) -> Mapping[str, str]:
    """Kept, since a command on many jobs asks once for each."""
    kept = [name for name in names if not any(fnmatchcase(name.lower(), glob.lower()) for glob in exclude)]
    return {name: f"{folder}/{name}" for name in kept}
