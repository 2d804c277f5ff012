"""Turns a repository's projects and plain jobs into the `ci` section that names them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from bot import parallel
from bot.jenkins.inspect import JenkinsInspector, Node
from bot.jenkins.values import ItemKind


def who_starts(jenkins: JenkinsInspector, projects: Mapping[str, str]) -> dict[str, list[str]]:
    """Each project whose builds have started others, and those others. `projects` has their names and paths."""
    if len(projects) < 2:
        return {}
    starters = dict(zip(projects, parallel.each(jenkins.starters, projects.values()), strict=True))
    starts = {name: [other for other in projects if path.lower() in starters[other]] for name, path in projects.items()}
    return {name: started for name, started in starts.items() if started}


def ci_section(
    jenkins: JenkinsInspector, projects: Sequence[Node], plain: Mapping[str, dict[str, Any]]
) -> dict[str, Any]:
    """Makes the `ci` section. `plain` has each plain job's path and options."""
    named = _job_names([*(node.path for node in projects), *plain])
    project_paths = {name: path for name, path in named.items() if path not in plain}
    keep_their_names = all(project_paths.get(node.name) == node.path for node in projects)
    section: dict[str, Any] = _project_or_folder(jenkins, projects) if keep_their_names else {}
    entries = {
        name: {"job": path, **plain[path]} if plain.get(path) else path
        for name, path in named.items()
        if path in plain or not section
    }
    if entries:
        section["jobs"] = entries
    started_by_others = set[str]().union(*who_starts(jenkins, project_paths).values())
    starters = [name for name in named if name not in started_by_others]
    if started_by_others and starters:  # Otherwise `[all]` would build some projects twice.
        section["all"] = starters
    return section


def _project_or_folder(jenkins: JenkinsInspector, projects: Sequence[Node]) -> dict[str, str]:
    """The one key that stands for all these projects, if there is one. It calls each by its name in Jenkins."""
    if len(projects) == 1:
        return {"project": projects[0].path}
    if projects and _fill_their_folder(jenkins, projects):
        return {"folder": projects[0].folder}
    return {}


def _job_names(paths: Sequence[str]) -> dict[str, str]:
    """A job is named as it is in Jenkins, with the folders too where two would be alike."""
    last = {path: path.rpartition("/")[2] for path in paths}
    counts = Counter(name.casefold() for name in last.values())
    return {name if counts[name.casefold()] == 1 else path.replace("/", "-"): path for path, name in last.items()}


def _fill_their_folder(jenkins: JenkinsInspector, projects: Sequence[Node]) -> bool:
    """Whether `ci.folder` can stand for these projects. It can only if the folder holds no other project."""
    first = projects[0]
    inside = {node.path for node in jenkins.children(first.folder).values() if node.kind is ItemKind.PROJECT}
    return bool(first.folder) and not first.in_organization and inside == {node.path for node in projects}
