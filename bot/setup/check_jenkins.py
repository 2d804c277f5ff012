"""Checks of Jenkins, and of a repository's projects there."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from bot.config import CI
from bot.jenkins.survey import Survey
from bot.jenkins.values import Kind
from bot.model import Repo
from bot.setup.findings import Finding, fail, listed, nearest, ok, optional, run, unknown, warn
from bot.setup.layout import who_starts


def check_access(survey: Survey) -> Iterator[Finding]:
    user = survey.user()
    if user == "anonymous":
        yield warn(
            "Jenkins takes the bot for an anonymous visitor.",
            "Unless Jenkins has no security, let the Authorization header through the proxy before it.",
        )
    else:
        yield ok(f"Jenkins accepts the token{f' of {user}' if user else ''}.")
    yield unknown("Only starting and stopping a build would show that the user has Job/Build and Job/Cancel.")


def check_jobs(survey: Survey, ci: CI, is_ours: Callable[[str], bool]) -> Iterator[Finding]:
    """`is_ours` says whether an owner/name is this repository."""
    jobs = {name: job.path for name, job in survey.jenkins.jobs(Repo(0, "", ""), ci).items()}
    if not jobs:
        yield fail(
            f"The folder {ci.folder} gives no job.",
            "It must hold multibranch projects on which the bot has Job/Read, and which ci.exclude leaves in.",
        )
        return
    for name in ci.all:
        if name.casefold() not in map(str.casefold, jobs):
            yield fail(f"ci.all names {name}, which is no job.", f"{nearest(name, jobs)}The jobs: {listed([*jobs])}.")
    checks = [partial(_project, survey, ci, name, path, is_ours) for name, path in jobs.items()]
    yield from run(*checks, optional("which jobs start others", partial(_siblings, survey, ci, jobs)))


def _project(survey: Survey, ci: CI, name: str, path: str, is_ours: Callable[[str], bool]) -> Iterator[Finding]:
    node = survey.node(path)
    if node is None:
        yield fail(
            f"Jenkins shows the bot no project {path}.",
            f"{nearest(path, (one.path for one in survey.projects()))}"
            "Give its full name, and give the bot's user Job/Read on it and on the folders above it.",
        )
    elif node.kind is not Kind.PROJECT:
        fix = "Write it as ci.folder." if node.kind is Kind.FOLDER else "Name the project that holds the PR-N jobs."
        yield fail(f"{path} is {node.kind.value}, and not a multibranch project.", fix)
    elif node.repo is None:
        yield unknown(f"Job {name}: {path} exists, but does not say which repository it builds.")
    elif is_ours(node.repo):
        yield ok(f"Job {name}: {path} builds this repository.")
    else:
        yield fail(
            f"{path} builds {node.repo}, so a command would start and stop that repository's builds.",
            f"Add {name} to ci.exclude." if ci.folder else "Name this repository's own project.",
        )


def _siblings(survey: Survey, ci: CI, jobs: Mapping[str, str]) -> Iterator[Finding]:
    starts = who_starts(survey, jobs)
    every = [name for name in jobs if not ci.all or name.casefold() in map(str.casefold, ci.all)]
    enough = [name for name in every if not any(name in starts.get(other, ()) for other in every)]
    for starter, started in starts.items():
        if starter in every and (twice := [name for name in started if name in every]):
            fix = f"Set ci.all to [{', '.join(enough or [starter])}]."
            yield warn(f"{starter} starts {listed(twice)} itself, so `run ci [all]` would build them twice.", fix)
