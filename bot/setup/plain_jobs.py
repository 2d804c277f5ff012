"""Finds the plain jobs that take a pull request's number, and which repository each seems to be for."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from bot import parallel
from bot.ci.parameters import UNASKED
from bot.jenkins.inspect import JenkinsInspector, LastUse, Node
from bot.jenkins.values import ItemKind

# The names that projects commonly give these two parameters themselves.
_OWN_NAMES = {
    "{number}": re.compile(r"(gh_?|github_?)?(pr|pull|pull_?request)(_?(number|num|no|id))?", re.IGNORECASE),
    "{commit}": re.compile(r"((git|pr|head)_?)?(commit|sha|revision)(_?(sha|id|hash))?", re.IGNORECASE),
}


@dataclass(frozen=True)
class Candidate:
    path: str
    takes_number: bool
    parameters: dict[str, str]  # What prbot.yml must say, for a job that has its own names for the number or commit.
    repos: frozenset[str]  # Those that its last build was for, as far as Jenkins shows.


def plain_jobs(jenkins: JenkinsInspector, everything: Iterable[Node]) -> list[Candidate]:
    jobs = [node for node in everything if node.kind is ItemKind.JOB]
    folders = list({node.folder for node in jobs})
    uses = dict(zip(folders, parallel.each(jenkins.last_uses, folders), strict=True))
    return [_candidate(node, uses[node.folder].get(node.name, LastUse({}, ()))) for node in jobs]


def _candidate(node: Node, last: LastUse) -> Candidate:
    filled = {UNASKED.get(name) for name in node.parameters}
    own = {}
    for template, pattern in _OWN_NAMES.items():
        if template not in filled and (name := next(filter(pattern.fullmatch, node.parameters), None)):
            own[name] = template
    # ghprb passes its parameters undeclared, so they show only in the builds.
    passed = {UNASKED[name]: value for name, value in last.parameters.items() if name in UNASKED}
    takes_number = "{number}" in (*filled, *own.values(), *passed)
    return Candidate(node.path, takes_number and not node.disabled, own, _repos(passed, last.remotes))


def _repos(passed: Mapping[str, str], remotes: Iterable[str]) -> frozenset[str]:
    """Parameters are believed before Git's remotes, which may also be those of libraries and tools."""
    if repo := passed.get("{repo}"):
        return frozenset([repo.lower()])
    if (owner := passed.get("{owner}")) and (name := passed.get("{name}")):
        return frozenset([f"{owner}/{name}".lower()])
    found = (re.search(r"[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$", url) for url in remotes)
    return frozenset(match[1].lower() for match in found if match)
