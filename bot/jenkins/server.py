"""Which jobs a repository has in Jenkins, and which driver serves each."""

from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase

import structlog

from bot.cache import Cache
from bot.ci import Job
from bot.ci.records import Records
from bot.config import CI, JenkinsSettings, Secrets
from bot.jenkins import values
from bot.jenkins.client import Jenkins
from bot.jenkins.multibranch import Multibranch
from bot.jenkins.records import BuildRecords
from bot.jenkins.values import SOURCES_TREE, Kind, url_of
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
        self._leads_to = leads_to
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

    def records(self, path: str, number: int) -> Records:
        return BuildRecords(self.client.transport, path, number)

    def check(self, ci: CI) -> None:
        if ci.folder:
            self.projects_in(ci.folder)

    def jobs(self, repo: Repo, ci: CI, *, fresh: bool = False) -> Mapping[str, Job]:
        kept = self._jobs.peek(repo.id)
        if kept and kept[0] is ci and not fresh:
            return kept[1]
        return self._jobs.get(repo.id, lambda: (ci, self._list(repo, ci)), fresh=True)[1]

    def jobs_at_hand(self, repo: Repo, ci: CI) -> Mapping[str, Job]:
        kept = self._jobs.peek(repo.id)
        return kept[1] if kept else {} if ci.folder else self.jobs(repo, ci)

    def projects_in(self, folder: str) -> dict[str, tuple[str, ...]]:
        """Each multibranch project in a folder, with the repositories that it builds."""
        data = self.client.transport.get(url_of(folder), f"_class,jobs[_class,name,{SOURCES_TREE}]")
        if data is None:
            raise Refused("Jenkins", "shows me no folder by the name in `ci.folder`", 404)
        if values.kind(data) is Kind.ORGANIZATION:
            raise OrganizationFolder
        if values.kind(data) is Kind.PROJECT:
            raise Refused("Jenkins", "says that `ci.folder` is a multibranch project, which belongs in `ci.project`")
        return {one["name"]: values.sources(one) for one in data.get("jobs", ()) if values.kind(one) is Kind.PROJECT}

    def _list(self, repo: Repo, ci: CI) -> dict[str, Job]:
        found = {name: f"{ci.folder}/{name}" for name in self._in_folder(repo, ci)}
        known = self.jobs_at_hand(repo, ci) if self._jobs.peek(repo.id) else {}

        def job(name: str, path: str) -> Job:
            options = ci.options(name, plain=False)
            if (same := known.get(name)) and (same.path, same.options) == (path, options):
                return same  # Its driver has learned how the project names its jobs.
            return Job(
                name, path, options, Multibranch(self.client, path, ci.folder if path == found.get(name) else None)
            )

        return {name: job(name, path) for name, path in (found | dict(ci.named)).items()}

    def _in_folder(self, repo: Repo, ci: CI) -> list[str]:
        listed = self.projects_in(ci.folder) if ci.folder else {}
        wanted = [name for name in listed if not any(fnmatchcase(name.lower(), glob.lower()) for glob in ci.exclude)]
        return sorted(name for name in wanted if self._builds(repo, f"{ci.folder}/{name}", listed[name]))

    def _builds(self, repo: Repo, project: str, sources: tuple[str, ...]) -> bool:
        """False if the project names only other repositories. Its `PR-1` is then somebody else's pull request."""
        if not sources or {repo.name.lower(), repo.key} & set(sources):
            return True
        if any(self._leads_to(name, repo) for name in sources):
            return True
        if (repo.id, project) not in self._warned:
            self._warned.add((repo.id, project))
            log.warning(
                "a project in ci.folder builds another repository, so it is not a job", repo=repo.key, project=project
            )
        return False
