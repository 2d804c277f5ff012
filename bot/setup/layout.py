"""From a repository's multibranch projects to the `ci` section that names them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from bot import parallel
from bot.jenkins.survey import Node, Survey


def who_starts(survey: Survey, jobs: Mapping[str, str]) -> dict[str, list[str]]:
    """Each job whose builds have started others, and those others."""
    if len(jobs) < 2:
        return {}
    starters = dict(zip(jobs, parallel.each(survey.starters, jobs.values()), strict=True))
    starts = {name: [other for other in jobs if path.lower() in starters[other]] for name, path in jobs.items()}
    return {name: started for name, started in starts.items() if started}


def job_names(paths: Sequence[str]) -> dict[str, str]:
    """A job is named as its project is, with the folders too where two would be alike."""
    last = {path: path.rpartition("/")[2] for path in paths}
    counts = Counter(name.casefold() for name in last.values())
    return {name if counts[name.casefold()] == 1 else path.replace("/", "-"): path for path, name in last.items()}


def ci_section(chosen: Sequence[Node], everything: Sequence[Node], starts: Mapping[str, list[str]]) -> dict[str, Any]:
    """`folder` only where it holds nothing else, since whatever is added to it later becomes a job too."""
    if len(chosen) == 1:
        return {"project": chosen[0].path}
    folder = _folder(chosen[0])
    jobs = job_names([node.path for node in chosen])
    whole = {node for node in everything if _folder(node) == folder} == set(chosen)
    section: dict[str, Any] = (
        {"folder": folder} if folder and whole and not chosen[0].in_organization else {"jobs": jobs}
    )
    if starts and (first := [name for name in jobs if not any(name in started for started in starts.values())]):
        section["all"] = first
    return section


def _folder(node: Node) -> str:
    return node.path.rpartition("/")[0]
