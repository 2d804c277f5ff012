"""What only `prbot init` and `prbot doctor` read."""

from dataclasses import dataclass
from typing import Any

from bot import parallel
from bot.config import JenkinsSettings, Secrets
from bot.jenkins import JenkinsServer
from bot.jenkins.values import Kind, kind, url_of
from bot.model import Refused

MAX_DEPTH = 6
SAMPLE = 25  # Jobs of a project whose last build is looked at. Each costs Jenkins a read from disk.
_NODE = "name,sources[source[repoOwner,repository]]"


@dataclass(frozen=True)
class Node:
    path: str
    kind: Kind
    repo: str | None  # What a project builds, as owner/name in lower case. None if no source is GitHub.
    in_organization: bool = False


class Survey:
    def __init__(self, settings: JenkinsSettings, secrets: Secrets) -> None:
        self.jenkins = JenkinsServer(settings, secrets, lambda *_: True, dry_run=True)
        self._get = self.jenkins.client.transport.get

    def user(self) -> str | None:
        """Who Jenkins takes the bot for: "anonymous" if for nobody, and None if it does not say."""
        if (who := self._get("whoAmI/", "name,anonymous")) is None:
            if self._get("", "mode") is None:
                raise Refused("Jenkins", "has no API at this URL", 404)
            return None
        self._get("", "mode")  # This one needs Overall/Read.
        return "anonymous" if who.get("anonymous") else str(who.get("name"))

    def node(self, path: str) -> Node | None:
        data = self._get(url_of(path), _NODE)
        return None if data is None else _node(path, data)

    def projects(self) -> list[Node]:
        """Every multibranch project that the bot may see. No project's own jobs are listed."""
        found: list[Node] = []
        folders = [Node("", Kind.FOLDER, None)]
        for _ in range(MAX_DEPTH):
            nodes = [node for children in parallel.each(self._children, folders) for node in children]
            found += [node for node in nodes if node.kind is Kind.PROJECT]
            folders = [node for node in nodes if node.kind in (Kind.FOLDER, Kind.ORGANIZATION)]
        return sorted(found, key=lambda node: node.path)

    def starters(self, project: str) -> set[str]:
        """The projects whose builds started some of this one's latest, in lower case."""
        data = self._get(url_of(project), f"jobs[lastBuild[actions[causes[upstreamProject]]]]{{0,{SAMPLE}}}") or {}
        actions = [one for job in data.get("jobs", ()) for one in (job.get("lastBuild") or {}).get("actions", ())]
        jobs = [cause.get("upstreamProject") for action in actions for cause in (action or {}).get("causes", ())]
        return {job.rpartition("/")[0].lower() for job in jobs if job} - {project.lower()}

    def _children(self, folder: Node) -> list[Node]:
        data = self._get(url_of(folder.path) if folder.path else "", f"jobs[{_NODE}]") or {}
        inside = folder.kind is Kind.ORGANIZATION
        return [_node(f"{folder.path}/{one['name']}".lstrip("/"), one, inside) for one in data.get("jobs", ())]


def _node(path: str, data: Any, in_organization: bool = False) -> Node:
    sources = (one.get("source") or {} for one in data.get("sources", ()))
    repos = (f"{one['repoOwner']}/{one['repository']}".lower() for one in sources if one.get("repository"))
    return Node(path, kind(data), next(repos, None), in_organization)
