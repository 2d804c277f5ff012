"""Which jobs a repository has in Jenkins, and which driver serves each."""

from collections.abc import Callable, Mapping

import structlog

from bot import parallel
from bot.cache import Cache
from bot.ci import Job
from bot.ci.records import Records
from bot.config import CI, JenkinsSettings, Secrets
from bot.config.ci import name_matches
from bot.jenkins import values
from bot.jenkins.absent import Absent
from bot.jenkins.client import Jenkins
from bot.jenkins.multibranch import Multibranch
from bot.jenkins.plain import Plain
from bot.jenkins.records import BuildRecords
from bot.jenkins.values import SOURCES_TREE, ItemKind, url_of
from bot.model import DAY, Refused, Repo

log = structlog.get_logger()

# Whether an owner/name leads to the repository, as a former name does. Only GitHub knows.
LeadsTo = Callable[[str, Repo], bool]


class OrganizationFolder(Refused):
    def __init__(self) -> None:
        super().__init__(
            "Jenkins",
            "says that `ci.folder` is an organization folder, whose projects build other repositories; "
            "an operator should name this repository's own project with `ci.project`",
        )


class JenkinsServer:
    def __init__(
        self, settings: JenkinsSettings, secrets: Secrets, leads_to: LeadsTo, *, dry_run: bool = False
    ) -> None:
        self.client = Jenkins(settings, secrets, dry_run=dry_run)
        self.urls = (settings.public_url or settings.url, settings.url)
        self._root: Cache[str] = Cache(DAY)
        self._settings, self._secrets, self._leads_to = settings, secrets, leads_to
        # By repository. A list is read again each minute while it is in use, and is kept through an outage.
        self._jobs: Cache[tuple[CI, Mapping[str, Job]]] = Cache(DAY)
        self._warned: set[tuple[int, str]] = set()

    def link(self, path: str, number: int | None = None) -> str:
        return f"{self.urls[0]}/{url_of(path, number)}"

    def links_to(self, url: str, path: str) -> bool:
        if not f"{values.path_in(url)[0]}/".startswith(f"{path.lower()}/"):
            return False
        if url.lower().startswith(tuple(f"{own.lower()}/" for own in self.urls)):
            return True
        root = self._root.peek("") or self._root.get("", lambda: self._root_url(path), fresh=True)
        return bool(root) and url.lower().startswith(root.lower())

    def _root_url(self, path: str) -> str:
        """The address that Jenkins writes into links. Its administrator sets it, and it need not be one of `urls`."""
        top = path.partition("/")[0]
        item = self.client.transport.get(url_of(top), "url") or {}
        return str(item.get("url") or "").rstrip("/").rpartition("/")[0].removesuffix("job")

    def waiting_for(self, path: str, number: int, since: float) -> str:
        """A build that waits for an agent has an item in the queue, whose task has the build's own URL."""
        for item in self.client.queue(since):
            url = str((item.get("task") or {}).get("url") or "")
            if f"/{number}" in url and values.path_in(url.rstrip("/")) == (path.lower(), str(number)):
                return str(item.get("why") or "")
        return ""

    def paced(self, wait: Callable[[], None]) -> "JenkinsServer":
        other = JenkinsServer(self._settings, self._secrets, self._leads_to, dry_run=self.client.dry_run)
        other.client.transport.wait, other._warned = wait, self._warned
        return other

    def check_up(self) -> None:
        self.client.transport.get("", "mode")

    def records(self, path: str, number: int) -> Records:
        return BuildRecords(self.client.transport, path, number)

    def check(self, ci: CI) -> None:
        if ci.folder and ci.folder not in ci.unconfirmed:
            self.projects_in(ci.folder)

    def jobs(self, repo: Repo, ci: CI, *, fresh: bool = False) -> Mapping[str, Job]:
        kept = self._jobs.peek(repo.id)
        if kept and kept[0] is ci and not fresh:
            return kept[1]
        return self._jobs.get(repo.id, lambda: (ci, self._list(repo, ci)), fresh=True)[1]

    def jobs_at_hand(self, repo: Repo, ci: CI) -> Mapping[str, Job]:
        if kept := self._jobs.peek(repo.id):
            return kept[1]
        certain = {name: path for name, path in ci.named.items() if path not in ci.unconfirmed}
        unasked = Absent("has not told me yet what kind of job this is")
        return {name: Job(name, path, ci.options(name, plain=False), unasked) for name, path in certain.items()}

    def projects_in(self, folder: str) -> dict[str, tuple[str, ...]]:
        """Each multibranch project in a folder, with the repositories that it builds."""
        data = self.client.transport.get(url_of(folder), f"_class,jobs[_class,name,{SOURCES_TREE}]")
        if data is None:
            raise Refused("Jenkins", "shows me no folder by the name in `ci.folder`", 404)
        if values.kind(data) is ItemKind.ORGANIZATION:
            raise OrganizationFolder
        if values.kind(data) is ItemKind.PROJECT:
            raise Refused("Jenkins", "says that `ci.folder` is a multibranch project, which belongs in `ci.project`")
        return {
            one["name"]: values.sources(one) for one in data.get("jobs", ()) if values.kind(one) is ItemKind.PROJECT
        }

    def _list(self, repo: Repo, ci: CI) -> dict[str, Job]:
        """A job that is known already keeps its driver, and what that has learned. Jenkins is asked about the rest."""
        kept = self._jobs.peek(repo.id)
        known = kept[1] if kept and kept[0] is ci else {}
        in_folder = {name: f"{ci.folder}/{name}" for name in self._in_folder(repo, ci)}
        paths = {name: path for name, path in in_folder.items() if path not in ci.named.values()} | ci.named

        def job(name: str) -> Job | None:
            path = paths[name]
            if (same := known.get(name)) and same.path == path and not isinstance(same.driver, Absent):
                return same
            if path in in_folder.values() or (path == ci.project and path not in ci.unconfirmed):
                driver = Multibranch(self.client, path, ci.folder if path in in_folder.values() else None)
                return Job(name, path, ci.options(name, plain=False), driver)
            return self._ask_about(repo, ci, name, path)

        return {one.name: one for one in parallel.each(job, paths) if one}

    def _ask_about(self, repo: Repo, ci: CI, name: str, path: str) -> Job | None:
        """Chooses the driver by the kind of item. A path from a pattern is a job only if it builds this repository."""
        try:
            data = self.client.transport.get(url_of(path), f"_class,{SOURCES_TREE}")
        except Refused as error:
            if error.status != 403:
                raise
            data = None  # With Job/Discover alone, Jenkins refuses a job that it would otherwise hide.
        kind = values.kind(data) if data else None
        if path in ci.unconfirmed and not (kind is ItemKind.PROJECT and repo.name.lower() in values.sources(data)):
            return None
        options = ci.options(name, plain=kind is ItemKind.JOB)
        if kind in (ItemKind.JOB, ItemKind.PROJECT):
            driver = Plain(self.client, path, repo, options) if options.plain else Multibranch(self.client, path)
            return Job(name, path, options, driver)
        reason = f"says that `{path}` is {kind.value}, and not a job" if kind else f"shows me no job `{path}`"
        self._warn_once(repo, path, f"Jenkins {reason}")
        return Job(name, path, options, Absent(reason))

    def _in_folder(self, repo: Repo, ci: CI) -> list[str]:
        from_pattern = ci.folder in ci.unconfirmed
        try:
            listed = self.projects_in(ci.folder) if ci.folder else {}
        except Refused:
            if not from_pattern:
                raise
            return []
        wanted = sorted(name for name in listed if not any(name_matches(name, glob) for glob in ci.exclude))
        if from_pattern:
            return [name for name in wanted if repo.name.lower() in listed[name]]
        return [name for name in wanted if self._is_for(repo, f"{ci.folder}/{name}", listed[name])]

    def _is_for(self, repo: Repo, project: str, sources: tuple[str, ...]) -> bool:
        """False if the project names only other repositories. Its `PR-1` is then somebody else's pull request."""
        if not sources or {repo.name.lower(), repo.key} & set(sources):
            return True
        if any(self._leads_to(name, repo) for name in sources):
            return True
        self._warn_once(repo, project, "a project in ci.folder builds another repository, so it is not a job")
        return False

    def _warn_once(self, repo: Repo, path: str, message: str) -> None:
        if (repo.id, path) not in self._warned:
            self._warned.add((repo.id, path))
            log.warning(message, repo=repo.key, project=path)
