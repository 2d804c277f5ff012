"""What the bot reads from Jenkins, as plain data, and how names turn into URLs."""

import re
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any
from urllib.parse import quote, unquote, urlsplit

BUILD_TREE = "number,queueId,building,result,timestamp,duration,actions[revision[hash,pullHash,merge,target[hash]]]"
JOB_TREE = "buildable,disabled,nextBuildNumber,queueItem[id,why],property[parameterDefinitions[name]]"


class Kind(Enum):
    PROJECT = "a multibranch project"
    ORGANIZATION = "an organization folder"
    FOLDER = "a folder"
    JOB = "a single job"


_KINDS = {"WorkflowMultiBranchProject": Kind.PROJECT, "OrganizationFolder": Kind.ORGANIZATION, "Folder": Kind.FOLDER}


@dataclass(frozen=True)
class Build:
    number: int
    queue_id: int
    result: str | None  # None until it has ended, whatever Jenkins has set so far.
    started: float
    seconds: float
    commit: str | None  # The pull request's head, or the branch's. None until Jenkins has fetched it.
    base: str | None  # The base branch's commit, for a pull request.
    merged: bool  # It built the merge of `commit` and `base`.

    @property
    def failed(self) -> bool:
        return self.result in ("FAILURE", "UNSTABLE", "ABORTED")


@dataclass(frozen=True)
class Item:
    """A place in the queue, now or in the last five minutes."""

    id: int
    why: str = ""
    cancelled: bool = False
    number: int | None = None  # The build that it became.


@dataclass(frozen=True)
class JobState:
    path: str
    buildable: bool
    next_number: int
    parameters: frozenset[str]
    queued: tuple[Item, ...]
    builds: tuple[Build, ...]  # The newest few, newest first.

    @property
    def running(self) -> list[Build]:
        return [build for build in self.builds if build.result is None]

    @property
    def ever_queued(self) -> bool:
        return bool(self.queued) or self.next_number > 1

    def with_queue(self, items: tuple[Item, ...]) -> "JobState":
        """The queue was read at another moment, so an item may be a build by now."""
        started = {build.queue_id for build in self.running}
        return replace(self, queued=tuple(item for item in items or self.queued if item.id not in started))

    def build_of(self, queue_id: int | None, floor: int) -> Build | None:
        """The build that a queue item became. `floor` guards against an id that Jenkins reused after a crash."""
        return next((build for build in self.builds if build.queue_id == queue_id and build.number >= floor), None)


def kind(data: Any) -> Kind:
    return next((found for ending, found in _KINDS.items() if data.get("_class", "").endswith(ending)), Kind.JOB)


def build(data: Any) -> Build:
    revision: Any = next(
        (action["revision"] for action in data.get("actions", ()) if (action or {}).get("revision")), {}
    )
    return Build(
        number=data["number"],
        queue_id=data.get("queueId", -1),
        result=None if data["building"] else data.get("result") or "ABORTED",
        started=data.get("timestamp", 0) / 1000,
        seconds=data.get("duration", 0) / 1000,
        commit=revision.get("pullHash") or revision.get("hash"),
        base=(revision.get("target") or {}).get("hash"),
        merged=bool(revision.get("merge")),
    )


def item(data: Any) -> Item:
    number = (data.get("executable") or {}).get("number")
    return Item(data["id"], data.get("why") or "", bool(data.get("cancelled")), number)


def job(path: str, data: Any) -> JobState:
    definitions = (one for entry in data.get("property", ()) for one in entry.get("parameterDefinitions", ()))
    return JobState(
        path=path,
        buildable=data["buildable"],
        next_number=data["nextBuildNumber"],
        parameters=frozenset(one["name"] for one in definitions),
        queued=(item(data["queueItem"]),) if data.get("queueItem") else (),
        builds=tuple(map(build, data.get("builds", ()))),
    )


def url_of(path: str, number: int | None = None) -> str:
    """Relative to Jenkins' base."""
    return "".join(f"job/{quote(name, safe='')}/" for name in path.split("/")) + (f"{number}/" if number else "")


def is_url_of(url: str, path: str) -> bool:
    """Whatever host and context path the URL names."""
    names = re.search(r"(?:(?:^|/)job/[^/]+)+/?$", urlsplit(url).path)
    return names is not None and unquote(names[0]).strip("/").lower() == unquote(url_of(path)).strip("/").lower()


def branch_job(project: str, branch: str) -> str:
    return project + "/" + re.sub(r"[%/?#\[\]\\]", lambda match: f"%{ord(match[0]):02X}", branch)
