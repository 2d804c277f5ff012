"""Turns Jenkins' JSON into the values of `bot.ci`, and names into URLs."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from bot.ci import Arguments, Origin, Parameter
from bot.ci.parameters import PHRASE

_RUN_ACTIONS = "parameters[name,value],causes[userId,upstreamProject,upstreamBuild]"
_REVISION = "revision[hash,pullHash,merge,target[hash,head[name]]]"
_BUILD_ACTIONS = f"{_RUN_ACTIONS},{_REVISION},remoteUrls,lastBuiltRevision[SHA1,branch[name]],failCount"
BUILD_TREE = f"number,queueId,building,result,timestamp,duration,actions[{_BUILD_ACTIONS}]"
ITEM_TREE = f"id,why,actions[{_RUN_ACTIONS}]"
_DEFINITIONS = "property[parameterDefinitions[name,type,choices,defaultParameterValue[value]]]"
JOB_TREE = f"buildable,disabled,nextBuildNumber,queueItem[{ITEM_TREE}],{_DEFINITIONS}"
SOURCES_TREE = "sources[source[repoOwner,repository]]"

_PARAMETER_KINDS = {"String": "text", "Text": "text", "Boolean": "boolean", "Choice": "choice"}
# The causes by which Jenkins starts a build of its own accord. Any other may stand for a person, as a replay does.
_OWN_CAUSES = ("BranchEventCause", "BranchIndexingCause", "SCMTriggerCause", "TimerTriggerCause", "GitHubPushCause")


class ItemKind(Enum):
    PROJECT = "a multibranch project"
    ORGANIZATION = "an organization folder"
    FOLDER = "a folder"
    JOB = "a single job"


_KINDS = {
    "WorkflowMultiBranchProject": ItemKind.PROJECT,
    "OrganizationFolder": ItemKind.ORGANIZATION,
    "Folder": ItemKind.FOLDER,
}


def kind(data: Any) -> ItemKind:
    return next((found for ending, found in _KINDS.items() if data.get("_class", "").endswith(ending)), ItemKind.JOB)


def sources(project: Any) -> tuple[str, ...]:
    """The GitHub repositories that a multibranch project builds, as owner/name in lower case."""
    found = [entry.get("source") or {} for entry in project.get("sources") or ()]
    return tuple(f"{one['repoOwner']}/{one['repository']}".lower() for one in found if one.get("repoOwner"))


def in_actions(data: Any, key: str) -> list[Any]:
    """The value of `key` in each of a build's or a queue item's actions that has one."""
    return [action[key] for action in data.get("actions") or () if action and action.get(key)]


def definitions(job: Any) -> dict[str, Parameter]:
    return {
        one["name"]: Parameter(
            _PARAMETER_KINDS.get((one.get("type") or "").removesuffix("ParameterDefinition"), "other"),
            _text((one.get("defaultParameterValue") or {}).get("value")),
            tuple(one.get("choices") or ()),
        )
        for entry in job.get("property") or ()
        for one in entry.get("parameterDefinitions") or ()
    }


def parameters(run: Any) -> dict[str, str]:
    """The values of a build or a queue item. A password shows none."""
    listed = (one for action in in_actions(run, "parameters") for one in action)
    return {one["name"]: text for one in listed if (text := _text(one.get("value"))) is not None}


def hides_values(run: Any) -> bool:
    return any(_text(one.get("value")) is None for action in in_actions(run, "parameters") for one in action)


def arguments(given: Mapping[str, str], declared: Mapping[str, Parameter], filled_in: Collection[str]) -> Arguments:
    """The values that someone chose. One that the job no longer declares cannot be given again, and is left out."""
    return tuple(
        (name, value)
        for name, value in sorted(given.items())
        if name in declared and name not in filled_in and value != (declared[name].default or "")
        if value or name != PHRASE  # The bot passes it empty, whatever its default, unless a phrase fills it.
    )


def as_shown(value: str, parameter: Parameter) -> str:
    """How Jenkins shows a value that it was sent. It takes any boolean but `true` for false."""
    return str(value.lower() == "true").lower() if parameter.kind == "boolean" else value


@dataclass(frozen=True)
class GitCheckout:
    """A commit that the git plugin checked out."""

    commit: str
    remotes: list[str]  # The URLs that it came from.
    branches: list[str]  # The plugin's names for them, such as `origin/main`. A checkout of a bare commit has none.


def checkouts(build: Any) -> list[GitCheckout]:
    found = []
    for action in build.get("actions") or ():
        if action and (revision := action.get("lastBuiltRevision")):
            names = [one.get("name") for one in revision.get("branch") or ()]
            branches = [name for name in names if name not in (None, "detached")]
            found.append(GitCheckout(revision["SHA1"], action.get("remoteUrls") or [], branches))
    return found


def origin(run: Any, bot_user: str) -> tuple[Origin, tuple[str, int] | None]:
    """Who started it, and the upstream build if there is one. Merged requests have several causes."""
    causes = [cause for action in in_actions(run, "causes") for cause in action]
    upstream = next(
        ((one["upstreamProject"], one["upstreamBuild"]) for one in causes if one.get("upstreamBuild")), None
    )
    users = {(one.get("userId") or "").lower() for one in causes} - {""}
    if any(one.get("_class", "").endswith(_OWN_CAUSES) for one in causes):
        return Origin.SERVER, upstream
    if users:
        return Origin.BOT if bot_user.lower() in users else Origin.PERSON, upstream
    return Origin.UPSTREAM if upstream else Origin.UNKNOWN, upstream


def cancelled(build: Any) -> bool:
    causes = (cause for action in in_actions(build, "causes") for cause in action)
    return build.get("result") == "ABORTED" and any(
        one.get("_class", "").endswith("UserInterruption") for one in causes
    )


def _text(value: Any) -> str | None:
    if isinstance(value, bool):
        return "true" if value else "false"
    return value if isinstance(value, str) else None


def url_of(path: str, number: int | None = None) -> str:
    """Relative to Jenkins' base."""
    return "".join(f"job/{quote(name, safe='')}/" for name in path.split("/")) + (f"{number}/" if number else "")


def job_name(branch: str) -> str:
    """The name of a branch's job in a multibranch project."""
    return re.sub(r"[%/?#\[\]\\]", lambda match: f"%{ord(match[0]):02X}", branch)


def path_in(url: str) -> tuple[str, str]:
    """The full name, in lower case, of the job that a URL leads to, and the rest of the URL's path.

    The host and the context path are ignored, since Jenkins writes them as its administrator set them.
    """
    found = re.search(r"((?:(?:^|/)job/[^/]+)+)/?(.*)", urlsplit(url).path)
    if found is None:
        return "", ""
    return "/".join(map(unquote, found[1].strip("/").split("/")[1::2])).lower(), found[2]


def is_item_of(item: Any, path: str) -> bool:
    """Whether a queue item is a build of the job. One whose URL goes on is a running build's wait for an agent."""
    return path_in(str((item.get("task") or {}).get("url") or "")) == (path.lower(), "")
