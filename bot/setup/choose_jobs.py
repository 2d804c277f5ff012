"""Chooses a repository's jobs for `prbot init`: from the flags, from what Jenkins shows, or by asking."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator

from bot.config.kinds import JenkinsPath
from bot.jenkins.inspect import JenkinsInspector, Node
from bot.jenkins.values import ItemKind
from bot.model import SetupError
from bot.setup.findings import listed, nearest
from bot.setup.layout import ci_section
from bot.setup.plain_jobs import Candidate, plain_jobs
from bot.setup.questions import agreed, answer, at_terminal, tell


@dataclass(frozen=True)
class ChosenJobs:
    ci: dict[str, Any]  # The `ci` section.
    plain: list[str]  # The paths of the plain jobs in it.
    doubtful: list[str]  # Those of them that may be another repository's, and so start only on command.


def choose_jobs(jenkins: JenkinsInspector, repo: str, named: Sequence[str]) -> ChosenJobs:
    """`named` has the paths that the flags gave. If there are any, they are the only jobs."""
    nodes = {node.path.lower(): node for node in jenkins.everything() if node.kind in (ItemKind.PROJECT, ItemKind.JOB)}
    if not nodes:
        raise SetupError("Jenkins shows this user no job. Give it Job/Read on the jobs and on their folders.")
    candidates = {job.path: job for job in plain_jobs(jenkins, nodes.values())}
    doubtful: list[str] = []
    if named:
        chosen = [_job_at(path, nodes) for path in named]
    else:
        ours, doubtful = _plain_jobs_of(repo, candidates.values())
        chosen = [node for node in nodes.values() if repo.lower() in node.repos]
        chosen += [nodes[path.lower()] for path in (*ours, *doubtful)]
    if not chosen:
        tell(f"No job says that it builds {repo}. Jenkins has: {listed([node.path for node in nodes.values()], 20)}.")
        chosen = [_job_at(None, nodes)]
    return _configured(jenkins, chosen, candidates, doubtful)


def _job_at(given: str | None, nodes: Mapping[str, Node]) -> Node:
    """The project or job at the path that a flag gave, or else at one that is asked for."""

    def existing(path: str) -> Node:
        if path.lower() not in nodes:
            hint = nearest(path, (node.path for node in nodes.values())).strip()
            raise ValueError(f"Jenkins shows no project or job {path}" + (f". {hint}" if hint else ""))
        return nodes[path.lower()]

    in_jenkins = Annotated[JenkinsPath, AfterValidator(existing)]
    node: Node = answer(in_jenkins, given, "--project or --job", "Its multibranch project or plain job")
    return node


def _configured(
    jenkins: JenkinsInspector, chosen: list[Node], candidates: Mapping[str, Candidate], doubtful: list[str]
) -> ChosenJobs:
    projects = list({node.path: node for node in chosen if node.kind is ItemKind.PROJECT}.values())
    plain = {node.path: _options(candidates[node.path], doubtful) for node in chosen if node.kind is ItemKind.JOB}
    return ChosenJobs(ci_section(jenkins, projects, plain), list(plain), doubtful)


def _plain_jobs_of(repo: str, jobs: Iterable[Candidate]) -> tuple[list[str], list[str]]:
    """The jobs that are this repository's, and those that may be. At a terminal, the operator settles the latter."""
    candidates = [job for job in jobs if job.takes_number]
    ours = [job.path for job in candidates if repo.lower() in job.repos]
    unsettled = [job.path for job in candidates if not job.repos]
    if not at_terminal():
        return ours, unsettled
    question = "{} takes a pull request's number. Should it build those of {}?"
    return ours + [path for path in unsettled if agreed(question.format(path, repo), default=False)], []


def _options(job: Candidate, doubtful: Sequence[str]) -> dict[str, Any]:
    options: dict[str, Any] = {"parameters": job.parameters} if job.parameters else {}
    return options | {"start": "command"} if job.path in doubtful else options
