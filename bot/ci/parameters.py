"""Which parameters the bot passes to a plain job, and which a comment may set. Pure."""

import re
from collections.abc import Collection, Mapping
from enum import Enum, auto
from functools import cache

from bot.ci.values import Arguments, Parameter
from bot.config import fill, placeholders

# The parameters that are filled in wherever a job declares them, each with the template of its value.
UNASKED = {
    "PRBOT_PULL": "{number}",
    "PRBOT_COMMIT": "{commit}",
    "PRBOT_BASE": "{base}",
    "PRBOT_REPO": "{repo}",
    "PRBOT_ID": "{id}",
    # ghprb's names.
    "ghprbPullId": "{number}",
    "ghprbActualCommit": "{commit}",
    "ghprbTargetBranch": "{base}",
    "ghprbSourceBranch": "{branch}",
    "ghprbGhRepository": "{repo}",
    "ghprbPullLink": "{url}",
    "ghprbPullAuthorLogin": "{author}",
    "ghprbTriggerAuthorLogin": "{commenter}",
    "ghprbCommentBody": "{phrase}",
    "sha1": "{commit}",
    # Prow's names.
    "PULL_NUMBER": "{number}",
    "PULL_PULL_SHA": "{commit}",
    "PULL_BASE_REF": "{base}",
    "PULL_BASE_SHA": "{base_commit}",
    "REPO_OWNER": "{owner}",
    "REPO_NAME": "{name}",
}


def templates(declared: Collection[str], configured: Mapping[str, str]) -> dict[str, str]:
    """The template of each parameter that a job gets. Jenkins drops those that the job does not declare."""
    return {name: template for name, template in {**UNASKED, **configured}.items() if name in declared}


PHRASE = "ghprbCommentBody"  # Unlike the others, its value counts as an argument.
TYPED_BY_PEOPLE = ("base", "branch")  # The placeholders that are checked with `is_safe`. Logins are GitHub's own text.
ALPHABET = "ASCII letters, digits, spaces and `_.,:/@#+=-`, with no word that begins with `-`"

_SHAPES = {"number": r"\d{1,9}", "commit": "[0-9a-f]{40,64}"}
_BOOLEANS = ("true", "false")


def is_safe(text: str) -> bool:
    """Whether text that a person wrote may be passed. Jenkins expands `$NAME`, and jobs paste values into shells."""
    return re.fullmatch(r"[A-Za-z0-9 _.,:/@#+=-]*", text) is not None and not re.search("(?:^| )-", text)


def read_back(known: Mapping[str, str], given: Mapping[str, str]) -> dict[str, set[str]]:
    """The reverse of filling in: every value that a build's parameters give to each placeholder."""
    found: dict[str, set[str]] = {}
    for name, value in given.items():
        if name in known and (match := _pattern(known[name]).fullmatch(value[:1000])):
            for placeholder, text in zip(placeholders(known[name]), match.groups(), strict=True):
                found.setdefault(placeholder, set()).add(text)
    return found


def refs_given(known: Mapping[str, str], given: Mapping[str, str]) -> list[str]:
    """What the parameters for the commit hold in place of one, as in a rebuild with `sha1=master`."""
    return [
        value
        for name, value in given.items()
        if value and name in known and "commit" in placeholders(known[name])
        if not _pattern(known[name]).fullmatch(value[:1000])
    ]


def is_ref_of_pull(ref: str, number: int) -> bool:
    """Such as `origin/pr/7/merge`, which ghprb passes as `sha1`."""
    return re.search(rf"\b(?:pr|pull)/{number}/(?:head|merge)$", ref[:1000]) is not None


def is_ref_of_branch(ref: str, branch: str) -> bool:
    """Such as `main`, `origin/main`, `*/main` or `refs/heads/main`."""
    return (
        re.fullmatch(rf"(?:refs/heads/|refs/remotes/[^/]+/|origin/|upstream/|\*/)?{re.escape(branch)}", ref) is not None
    )


@cache
def _pattern(template: str) -> re.Pattern[str]:
    names = placeholders(template)
    pieces = fill(template, dict.fromkeys(names, "\0")).split("\0")
    groups = [f"({_SHAPES.get(name, '.+')})" for name in names]
    return re.compile("".join(re.escape(piece) + group for piece, group in zip(pieces, [*groups, ""], strict=True)))


def offered(declared: Mapping[str, Parameter], allowed: Collection[str]) -> dict[str, Parameter]:
    """The parameters that a comment may set: never a password, nor one that names the pull request."""
    return {
        name: declared[name]
        for name in allowed
        if name in declared and name not in UNASKED and declared[name].kind != "other"
    }


class Objection(Enum):
    """Why an argument may not be given."""

    NOT_OFFERED = auto()
    TWICE = auto()
    WRONG_VALUE = auto()
    UNSAFE = auto()
    COMMITTERS_ONLY = auto()


def objection(name: str, value: str, offer: Mapping[str, Parameter], *, committer: bool) -> Objection | None:
    if (parameter := offer.get(name)) is None:
        return Objection.NOT_OFFERED
    if parameter.kind == "text":
        return Objection.COMMITTERS_ONLY if not committer else None if is_safe(value) else Objection.UNSAFE
    fits = value.lower() in _BOOLEANS if parameter.kind == "boolean" else value in parameter.choices
    return None if fits else Objection.WRONG_VALUE


def as_arguments(typed: Mapping[str, str], declared: Mapping[str, Parameter]) -> Arguments:
    """Checked values as Jenkins will show them. Giving a default is the same as giving nothing."""
    shown = {
        name: value.lower() if declared[name].kind == "boolean" else value.strip() for name, value in typed.items()
    }
    return tuple((name, value) for name, value in sorted(shown.items()) if value != (declared[name].default or ""))
