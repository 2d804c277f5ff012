"""What a job's own git step checks out, and the `BuildData` that is the only record of it."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .scm import Revision, made_up_sha
from .tree import Bean

if TYPE_CHECKING:
    from .builds import Build


@dataclass(frozen=True)
class Checkout:
    """A git step of a job that is not in a multibranch project. `{NAME}` in any field is that parameter's value."""

    repo: str
    ref: str  # A commit, a branch, `refs/pull/N/head` or `refs/pull/N/merge`.
    merge_into: str | None = None  # A branch to merge with on the agent, which makes a commit that GitHub never sees.


@dataclass(frozen=True)
class Fetched:
    repo: str
    ref: str
    revision: Revision  # What was really built. The API shows only `sha`.

    @property
    def sha(self) -> str:
        revision = self.revision
        return made_up_sha(f"{revision.commit}+{revision.base}") if revision.merge else revision.commit


def fetch(checkout: Checkout, build: Build) -> Fetched | None:
    """Resolves the ref as the repository is now. None if there is no such ref."""
    values = defaultdict(str, build.parameters)
    repo, ref = build.job.jenkins.repo(checkout.repo.format_map(values)), checkout.ref.format_map(values)
    base = repo.tip(checkout.merge_into.format_map(values)) if checkout.merge_into else None
    if re.fullmatch(r"[0-9a-f]{40}", ref):
        commit = ref
    elif pull := re.fullmatch(r"refs/pull/(\d+)/(head|merge)", ref):
        if not (head := repo.heads.get(int(pull[1])) or repo.closed.get(int(pull[1]))):
            return None
        commit, base = head.sha, head.base_sha if pull[2] == "merge" else base
    elif ref and not ref.startswith("refs/"):
        commit = repo.tip(ref)
    else:
        return None
    return Fetched(repo.name, ref, Revision(commit, base, merge=base is not None))


def build_data(fetched: Fetched, github_url: str) -> Bean:
    name = "detached" if fetched.ref == fetched.revision.commit else f"origin/{fetched.ref.removeprefix('refs/')}"
    revision = Bean("", {"SHA1": fetched.sha, "branch": [Bean("", {"SHA1": fetched.sha, "name": name})]})
    fields = {"lastBuiltRevision": revision, "remoteUrls": [f"{github_url}/{fetched.repo}.git"], "scmName": ""}
    return Bean("hudson.plugins.git.util.BuildData", fields)
