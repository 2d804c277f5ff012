"""What `prbot init` and `prbot doctor` read from Jenkins, through python-jenkins.

Every method raises `ReadFailed` if Jenkins gave no usable answer.
"""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import jenkins
import requests
from requests.auth import HTTPBasicAuth

from bot import parallel
from bot.cache import Cache
from bot.config import JenkinsSettings, Secrets
from bot.jenkins.values import ItemKind, kind, url_of
from bot.model import HOUR
from bot.network import CONNECT_TIMEOUT, READ_TIMEOUT
from bot.obstacles import Obstacle, ReadFailed, no_answer

MAX_DEPTH = 6
SAMPLE = 25  # Jobs of a project whose last build is looked at. Each costs Jenkins a read from disk.
_TIMEOUT = (CONNECT_TIMEOUT, READ_TIMEOUT)
_NODE = (
    "name,buildable,concurrentBuild,sources[source[repoOwner,repository]],"
    "property[parameterDefinitions[name,type,choices]]"
)
_LAST_BUILD = "name,scm[userRemoteConfigs[url]],lastBuild[actions[parameters[name,value],remoteUrls]]"
_OBSTACLES = {401: Obstacle.CREDENTIALS, 403: Obstacle.PERMISSION}


@dataclass(frozen=True)
class Declaration:
    """A parameter, as a job declares it."""

    type: str  # `String`, `Text`, `Boolean`, `Choice`, `Password`, or a plugin's own.
    choices: tuple[str, ...]


@dataclass(frozen=True)
class Node:
    """A folder, a multibranch project or a single job."""

    path: str
    kind: ItemKind
    repos: tuple[str | None, ...]  # A project's sources, as owner/name in lower case. None is one outside GitHub.
    in_organization: bool
    disabled: bool
    pipeline: bool
    parameters: Mapping[str, Declaration]
    aborts_previous: bool  # Each build of this job stops the one before it.

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]


@dataclass(frozen=True)
class LastUse:
    """The clues to which repository a single job is for."""

    parameters: Mapping[str, str]  # Those of its last build.
    remotes: tuple[str, ...]  # The Git URLs that it fetches.


class JenkinsInspector:
    """It reads a whole folder at once, so that 2,000 projects in one cost one request."""

    def __init__(self, settings: JenkinsSettings, secrets: Secrets) -> None:
        self._settings = settings
        self._login = HTTPBasicAuth(secrets.jenkins_user.encode(), secrets.jenkins_token.encode())
        self._server = jenkins.Jenkins(settings.url, secrets.jenkins_user, secrets.jenkins_token, _TIMEOUT)
        self._turns = threading.Semaphore(8)
        self._folders: Cache[dict[str, Node]] = Cache(HOUR)

    def user(self) -> str | None:
        """Who Jenkins takes the bot for: "anonymous" if for nobody, and None if it does not say.

        Call this first. It shows that Jenkins is up at this URL, so that a later 404 means an absent item.
        """
        if self._get("", "mode") is None:
            raise ReadFailed("Jenkins", Obstacle.NO_API)
        if (who := self._get("whoAmI/", "name,anonymous")) is None:
            return None
        return "anonymous" if who.get("anonymous") else str(who.get("name"))

    def node(self, path: str) -> Node | None:
        folder, _, name = path.rpartition("/")
        return self.children(folder).get(name.lower())

    def children(self, folder: str) -> dict[str, Node]:
        """What the bot may see in a folder, by name in lower case. The top level is ""."""

        def read() -> dict[str, Node]:
            data = self._get(url_of(folder) if folder else "", f"fullName,jobs[{_NODE}]") or {}
            path, inside = data.get("fullName", folder), kind(data) is ItemKind.ORGANIZATION
            nodes = (_node(f"{path}/{one['name']}".lstrip("/"), one, inside) for one in data.get("jobs", ()))
            return {node.name.lower(): node for node in nodes}

        return self._folders.get(folder.lower(), read)

    def everything(self) -> list[Node]:
        """Every folder, project and single job that the bot may see, but not the branches of projects."""
        found: list[Node] = []
        folders = [""]
        for _ in range(MAX_DEPTH):
            nodes = [node for children in parallel.each(self.children, folders) for node in children.values()]
            found += nodes
            folders = [node.path for node in nodes if node.kind in (ItemKind.FOLDER, ItemKind.ORGANIZATION)]
        return sorted(found, key=lambda node: node.path)

    def last_uses(self, folder: str) -> dict[str, LastUse]:
        """For each job in a folder, by its name."""
        data = self._get(url_of(folder) if folder else "", f"jobs[{_LAST_BUILD}]") or {}
        return {job["name"]: _last_use(job) for job in data.get("jobs", ())}

    def starters(self, project: str) -> set[str]:
        """The projects whose builds started some of this one's latest, in lower case."""
        data = self._get(url_of(project), f"jobs[lastBuild[actions[causes[upstreamProject]]]]{{0,{SAMPLE}}}") or {}
        actions = [action for job in data.get("jobs", ()) for action in _last_actions(job)]
        jobs = [cause.get("upstreamProject") for action in actions for cause in action.get("causes", ())]
        return {job.rpartition("/")[0].lower() for job in jobs if job} - {project.lower()}

    def _get(self, path: str, tree: str) -> Any:
        """The chosen fields of an item's API, or None if the bot can see no such item."""
        url = f"{self._settings.url}/{path}api/json"
        request: dict[str, Any] = {"params": {"tree": tree}, "hooks": {"response": _check_status}}
        try:
            with self._turns:
                if ca_file := self._settings.ca_file:  # python-jenkins has no setting for a private authority.
                    response = requests.get(url, **request, auth=self._login, verify=str(ca_file), timeout=_TIMEOUT)
                else:
                    response = self._server.jenkins_request(requests.Request("GET", url, **request), add_crumb=False)
            return None if response.status_code == 404 else response.json()
        except jenkins.NotFoundException:
            return None
        except requests.JSONDecodeError:
            raise ReadFailed("Jenkins", Obstacle.NO_API) from None
        except (requests.RequestException, jenkins.TimeoutException) as error:
            raise no_answer("Jenkins", error) from None


def _check_status(response: requests.Response, **_: object) -> None:
    """Runs before python-jenkins, which takes 401, 403 and 500 for one error, and would follow a redirect."""
    if (status := response.status_code) not in (200, 404):
        response.close()
        obstacle = Obstacle.REDIRECT if response.is_redirect else _OBSTACLES.get(status, Obstacle.OUTAGE)
        raise ReadFailed("Jenkins", obstacle, status)


def _node(path: str, data: Any, in_organization: bool) -> Node:
    sources = [one.get("source") or {} for one in data.get("sources", ())]
    properties = [one for one in data.get("property", ()) if one]
    one_at_a_time = any(one.get("_class", "").endswith("DisableConcurrentBuildsJobProperty") for one in properties)
    return Node(
        path=path,
        kind=kind(data),
        repos=tuple(f"{s['repoOwner']}/{s['repository']}".lower() if s.get("repository") else None for s in sources),
        in_organization=in_organization,
        disabled=data.get("buildable") is False,
        pipeline=data.get("_class", "").endswith("WorkflowJob"),
        parameters={
            one["name"]: Declaration(one["type"].removesuffix("ParameterDefinition"), tuple(one.get("choices", ())))
            for entry in properties
            for one in entry.get("parameterDefinitions", ())
        },
        # Jenkins does not export `abortPrevious`, but only with it does such a job still count as concurrent.
        aborts_previous=one_at_a_time and bool(data.get("concurrentBuild")),
    )


def _last_use(job: Any) -> LastUse:
    actions = _last_actions(job)
    configured = [remote.get("url") for remote in (job.get("scm") or {}).get("userRemoteConfigs", ())]
    return LastUse(
        {one["name"]: str(one.get("value", "")) for action in actions for one in action.get("parameters", ())},
        tuple(filter(None, [*configured, *(url for action in actions for url in action.get("remoteUrls", ()))])),
    )


def _last_actions(job: Any) -> list[Any]:
    return [action for action in (job.get("lastBuild") or {}).get("actions", ()) if action]
