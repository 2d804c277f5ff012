"""The requests that every kind of Jenkins job needs. Reads return Jenkins' JSON, which the drivers interpret."""

import re
from collections.abc import Mapping
from typing import Any

from bot.cache import Cache
from bot.config import JenkinsSettings, Secrets
from bot.jenkins.transport import Transport, trouble
from bot.jenkins.values import BUILD_TREE, ITEM_TREE, JOB_TREE, is_item_of, path_in, url_of
from bot.model import DAY, MINUTE, Refused

_EXECUTORS = ("executors", "oneOffExecutors")  # A Pipeline runs on the second kind.
_TURNED_AWAY = "redirected the request, as it does for a disabled project or folder, a plugin's veto or a login page"


class Jenkins:
    def __init__(self, settings: JenkinsSettings, secrets: Secrets, *, dry_run: bool = False) -> None:
        self.transport = Transport(settings, secrets)
        self.user = secrets.jenkins_user
        self.dry_run = dry_run
        self.hides_queue = True  # Before 2025 a Pipeline job may not show its own queue item. The first read tells.
        self.first_seen: Cache[float] = Cache(DAY)  # When each build was first seen to have ended with no duration.
        self._shared: Cache[Any] = Cache(MINUTE, size=256)
        self._running: Cache[frozenset[tuple[str, str]]] = Cache(MINUTE)

    def shared(self, url: str, tree: str, since: float) -> Any:
        """Reads once for all callers who accept an answer from that time or later."""
        return self._shared.get((url, tree), lambda: self.transport.get(url, tree), since=since)

    def queue(self, since: float) -> list[Any]:
        items: list[Any] = (self.shared("queue/", f"items[{ITEM_TREE},task[url]]", since) or {}).get("items", [])
        return items

    def running(self, since: float) -> frozenset[tuple[str, str]]:
        """Every build that holds an executor, as its job's path in lower case and its number. The reading is shared."""

        def read() -> frozenset[tuple[str, str]]:
            tree = ",".join(f"{kind}[currentExecutable[url]]" for kind in _EXECUTORS)
            nodes = (self.transport.get("computer/", f"computer[{tree}]") or {}).get("computer", [])
            executors = (one for node in nodes for kind in _EXECUTORS for one in node.get(kind, ()))
            urls = ((one.get("currentExecutable") or {}).get("url") or "" for one in executors)
            return frozenset((path, rest.rstrip("/")) for path, rest in map(path_in, urls))

        return self._running.get("", read, since=since)

    def job(self, path: str, builds: int, since: float | None = None) -> Any:
        """None if there is no such job. A folder or a project is none, and a POST to one would scan it.

        With `since`, the reading is shared.
        """
        url, tree = url_of(path), f"{JOB_TREE},builds[{BUILD_TREE}]{{0,{builds}}}"
        data = self.transport.get(url, tree) if since is None else self.shared(url, tree, since)
        return data if data and "nextBuildNumber" in data else None

    def build(self, path: str, number: int, tree: str = BUILD_TREE) -> Any:
        return self.transport.get(url_of(path, number), tree)

    def item(self, path: str, queue_id: int) -> Any:
        """None once Jenkins has forgotten the item, or has given its id to another job after a crash."""
        data = self.transport.get(f"queue/item/{queue_id}/", f"{ITEM_TREE},cancelled,executable[number],task[url]")
        return data if data and is_item_of(data, path) else None

    def trigger(self, path: str, parameters: Mapping[str, str], *, parameterized: bool, hurry: bool) -> int | None:
        """Queues a build, and returns its queue id. Not safe to repeat."""
        if self.dry_run:
            return None
        values = {**parameters, **({"delay": "0sec"} if hurry else {})}
        endpoints = ["buildWithParameters", "build"] if parameterized else ["build", "buildWithParameters"]
        # A job gains and loses its parameters while it builds, so a 400 means that the other endpoint is needed.
        # Before 2.524 a loss gets a 500 that does not say why: that trigger is in doubt, and the job is read again.
        for endpoint in endpoints:
            if (response := self.transport.send("POST", url_of(path) + endpoint, values)).status_code != 400:
                break
        found = re.search(r"/queue/item/(\d+)/?$", response.headers.get("Location", ""))
        if response.status_code == 201 or (response.status_code == 303 and found):
            return int(found[1]) if found else None
        if response.status_code == 409:
            raise Refused("Jenkins", "says that the job is disabled", 409)
        if response.is_redirect:
            raise Refused("Jenkins", _TURNED_AWAY, response.status_code)
        raise trouble(response)

    def stop(self, path: str, number: int, *, force: bool = False) -> None:
        """Safe to repeat: a build that has ended, or is gone, is no error."""
        self._post(url_of(path, number) + ("kill" if force else "stop"), {}, (200, 302, 404))

    def unqueue(self, queue_id: int) -> None:
        """Safe to repeat. Older versions answer alike whether it worked or not, so read the item to know."""
        self._post("queue/cancelItem", {"id": queue_id}, (204, 302, 404, 500))

    def scan(self, project: str) -> None:
        self._post(url_of(project) + "build", {"delay": "0sec"}, (200, 201, 302))

    def _post(self, path: str, query: Mapping[str, object], fine: tuple[int, ...]) -> None:
        if self.dry_run or (response := self.transport.send("POST", path, query)).status_code in fine:
            return
        if response.status_code == 422:
            raise Refused("Jenkins", "says that I lack the Job/Cancel permission", 422)
        if response.status_code == 500 and "cannot be recomputed" in response.text:
            raise Refused("Jenkins", "will not scan this job's project, which may be disabled", 500)
        raise trouble(response)
