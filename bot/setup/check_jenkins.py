"""Checks of Jenkins, and of which jobs a repository has there. Each kind of job has its own module of checks."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field

from bot.config import CI
from bot.config.ci import name_matches
from bot.jenkins.inspect import JenkinsInspector, Node
from bot.jenkins.values import ItemKind
from bot.setup.check_multibranch import check_project
from bot.setup.check_plain_job import check_plain_job
from bot.setup.findings import Finding, fail, listed, nearest, ok, unknown, warn
from bot.setup.found_job import FoundJob
from bot.setup.layout import who_starts

_CHECKS_BY_KIND = {ItemKind.PROJECT: check_project, ItemKind.JOB: check_plain_job}
_NEEDS_READ = "give the bot's user Job/Read on it and on the folders above it."


def check_access(jenkins: JenkinsInspector) -> Iterator[Finding]:
    user = jenkins.user()
    if user == "anonymous":
        yield warn(
            "Jenkins takes the bot for an anonymous visitor.",
            "Unless Jenkins has no security, let the Authorization header through the proxy before it.",
        )
    else:
        yield ok(f"Jenkins accepts the token{f' of {user}' if user else ''}.")
    yield unknown("Only starting and stopping a build would show that the user has Job/Build and Job/Cancel.")


@dataclass
class JobSearch:
    """Finds one repository's jobs as the bot would, and reports whatever it has to leave out."""

    jenkins: JenkinsInspector
    ci: CI
    key: str
    is_ours: Callable[[str], bool]  # Whether an owner/name is this repository, now or before a rename.
    jobs: dict[str, Node] = field(default_factory=dict)  # Filled in by `find`.

    @property
    def posts_statuses(self) -> bool:
        return any(self.ci.options(name, plain=node.kind is ItemKind.JOB).status for name, node in self.jobs.items())

    def find(self) -> Iterator[Finding]:
        if self.ci.folder:
            yield from self._in_folder(self.ci.folder)
        for name, path in self.ci.named.items():
            yield from self._by_pattern(name, path) if path in self.ci.unconfirmed else self._by_name(name, path)
        if not self.jobs and self.ci.unconfirmed:
            yield ok("Jenkins has no project for it yet, so it gets labels only.")

    def check_each(self, default_branch: str | None) -> Iterator[Finding]:
        for name, node in self.jobs.items():
            yield from _CHECKS_BY_KIND[node.kind](FoundJob(name, node, self.ci, default_branch, self.jenkins))
        for folder in self.ci.downstream:
            if self.jenkins.node(folder) is None:
                yield warn(
                    f"ci.downstream has {folder}, which Jenkins does not show the bot.",
                    f"{nearest_item(self.jenkins, folder, ItemKind.FOLDER)}Correct it, or {_NEEDS_READ}",
                )

    def check_siblings(self) -> Iterator[Finding]:
        """Warns where `[all]` would start a project, and also another that starts it."""
        projects = {name: node.path for name, node in self.jobs.items() if node.kind is ItemKind.PROJECT}
        starts = who_starts(self.jenkins, projects)
        every = self.ci.expand(self.ci.all, self.jobs) if self.ci.all else list(self.jobs)
        enough = [name for name in every if not any(name in starts.get(other, ()) for other in every)]
        for starter, started in starts.items():
            if starter in every and (twice := [name for name in started if name in every]):
                fix = f"Set ci.all to [{', '.join(enough or [starter])}]."
                yield warn(f"{starter} starts {listed(twice)} itself, so `run ci [all]` would build them twice.", fix)

    def _in_folder(self, path: str) -> Iterator[Finding]:
        folder = self.jenkins.node(path)
        if folder and folder.kind is ItemKind.FOLDER:
            yield from self._projects_in(path)
        elif path not in self.ci.unconfirmed:
            yield self._no_folder(path, folder)

    def _no_folder(self, path: str, instead: Node | None) -> Finding:
        if instead is None:
            hint = nearest_item(self.jenkins, path, ItemKind.FOLDER)
            return fail(
                f"Jenkins shows the bot no folder {path}.", f"{hint}Give its full name as ci.folder, and {_NEEDS_READ}"
            )
        is_job = instead.kind is ItemKind.JOB
        fix = "Name it under ci.jobs." if is_job else "Give the repository's project as ci.project."
        return fail(f"ci.folder is {path}, which is {instead.kind.value}.", fix)

    def _projects_in(self, path: str) -> Iterator[Finding]:
        unconfirmed = path in self.ci.unconfirmed
        for node in self.jenkins.children(path).values():
            if node.kind is not ItemKind.PROJECT or any(name_matches(node.name, glob) for glob in self.ci.exclude):
                continue
            if others := self._builds_only(node):
                yield warn(
                    f"{node.path} builds {others}, so the bot leaves it out of this repository's jobs.",
                    f"Add {node.name} to ci.exclude, or move it out of the folder.",
                )
            elif not unconfirmed or self.key in node.repos:
                self.jobs[node.name] = node
        if not self.jobs and not unconfirmed:
            yield fail(
                f"The folder {path} gives no job.",
                "It must hold multibranch projects of this repository on which the bot has Job/Read, and which "
                "ci.exclude leaves in. Other kinds of job are named under ci.jobs.",
            )

    def _by_name(self, name: str, path: str) -> Iterator[Finding]:
        is_project = path == self.ci.project
        if (node := self.jenkins.node(path)) is None:
            yield fail(
                f"Jenkins shows the bot no {'project' if is_project else 'job'} {path}.",
                f"{nearest_item(self.jenkins, path, *_CHECKS_BY_KIND)}Give its full name, and {_NEEDS_READ}",
            )
        elif node.kind not in _CHECKS_BY_KIND:
            fix = (
                "Write it as ci.folder."
                if node.kind is ItemKind.FOLDER
                else "Name the project that holds the PR-N jobs."
            )
            yield fail(f"{path} is {node.kind.value}, and no job.", fix)
        elif is_project and node.kind is not ItemKind.PROJECT:
            yield fail(f"{path} is {node.kind.value}, and not a multibranch project.", "Name it under ci.jobs.")
        elif others := self._builds_only(node):
            yield fail(f"{path} builds {others}, and not this repository.", "Name this repository's own project.")
        else:
            self.jobs[name] = node

    def _by_pattern(self, name: str, path: str) -> Iterator[Finding]:
        if (node := self.jenkins.node(path)) is None:
            return
        if node.kind is ItemKind.PROJECT and self.key in node.repos:
            self.jobs[name] = node
        else:
            yield warn(
                f"The bot leaves out {path}: a pattern gives only multibranch projects whose source is the repository.",
                "If it is this repository's job, name it in a section of the repository's own.",
            )

    def _builds_only(self, node: Node) -> str | None:
        """The repositories that a project builds, if they are all others."""
        others = [repo for repo in node.repos if repo and not self.is_ours(repo)]
        return listed(others) if others and len(others) == len(node.repos) else None


def check_names(ci: CI, jobs: Collection[str]) -> Iterator[Finding]:
    """Checks that each name and glob in the section stands for some job."""
    lists: Mapping[str, Collection[str]] = {
        "ci.all": ci.all,
        "ci.jobs": [key for key, entry in ci.jobs.items() if not entry.job],
        **{f"ci.groups.{group}": globs for group, globs in ci.groups.items()},
    }
    for key, names in lists.items():
        for name in names:
            found = ci.expand([name], jobs) if key == "ci.all" else any(name_matches(job, name) for job in jobs)
            if not found:
                yield (fail if key == "ci.all" else warn)(
                    f"{key} has {name}, which matches no job.", f"{nearest(name, jobs)}The jobs: {listed([*jobs])}."
                )
    for group in ci.groups:
        if group.casefold() in map(str.casefold, jobs):
            yield fail(f"{group} is the name of a group and of a job.", "Rename the group.")


def nearest_item(jenkins: JenkinsInspector, path: str, *kinds: ItemKind) -> str:
    return nearest(path, (node.path for node in jenkins.everything() if node.kind in kinds))
