"""Who may do what. Pure."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from bot.comments.verbs import VERBS, Takes, Verb
from bot.config import RepoSettings
from bot.model import Role

# In an hour, for one person:
MAX_REFUSALS = 10  # Refusals and help texts in a thread, whoever they are.
MAX_COMMANDS = 60  # Commands in a repository, without a role in it.
MAX_RUNS = 10  # `run ci` on a pull request, without a role.

_STEMS = ("merge", "automerge", "approve", "lgtm", "deploy", "release", "backport", "hold", "trusted", "skip")
_PHRASES = re.compile(r"(?:^| )(?:(?:ok)?to ?test|run ?ci)")


def role_needed(verb: Verb, repo: RepoSettings, *, is_author: bool) -> Role:
    if verb is Verb.HELP:
        return Role.NONE
    if VERBS[verb].takes is Takes.LABELS:
        allowed = repo.labels.allow == "anyone" or (is_author and repo.labels.allow == "author")
        return Role.NONE if allowed else Role.TRIAGE
    if verb in (Verb.STATUS, Verb.WHY):
        return Role.NONE if is_author else Role.TRIAGE
    return Role.NONE if is_author and repo.ci and repo.ci.allow == "author" else Role.COMMITTER


def matches(label: str, glob: str) -> bool:
    return label.casefold() == glob.casefold() or fnmatchcase(label.casefold(), glob.casefold())


def is_protected(label: str, globs: Sequence[str]) -> bool:
    """Only committers may add or remove such a label. A `!` glob wins over everything."""
    if any(matches(label, glob[1:]) for glob in globs if glob.startswith("!")):
        return False
    # `doNotMerge` has three words, but `mErGe` has one, so both readings are tried.
    readings = (
        re.findall(r"[^\W\d_]+", text.casefold()) for text in (label, re.sub("(?<=[a-z])(?=[A-Z])", " ", label))
    )
    built_in = any(_PHRASES.search(" ".join(words)) or any(w.startswith(_STEMS) for w in words) for words in readings)
    return built_in or any(matches(label, glob) for glob in globs if not glob.startswith("!"))
