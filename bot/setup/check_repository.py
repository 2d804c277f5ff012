"""Runs the checks of one repository, on GitHub and in Jenkins."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from bot.config import RepoSettings, Settings
from bot.github.inspect import GitHubInspector, Profile, RepoInfo
from bot.jenkins.inspect import JenkinsInspector
from bot.obstacles import ReadFailed
from bot.setup import check_access, check_people, check_webhook
from bot.setup.check_jenkins import JobSearch, check_names
from bot.setup.check_labels import check_labels
from bot.setup.check_phrases import check_phrases
from bot.setup.findings import Check, Finding, fail, failed, optional, run, unknown
from bot.setup.needs import FeaturesInUse


@dataclass
class RepositoryCheck:
    settings: Settings
    key: str
    section: RepoSettings
    github: tuple[GitHubInspector, Profile] | None  # Each is None if that service could not be used.
    jenkins: JenkinsInspector | None
    thorough: bool  # If not, only what is known from a listing of the owner's repositories is checked.
    found: RepoInfo | None = None  # `findings` fills in these two.
    search: JobSearch | None = None

    def findings(self) -> list[Finding]:
        """Runs the checks. Jenkins comes before GitHub's permissions, since a plain job needs one more of them."""
        on_github = run(self._find_repository)
        in_jenkins = run(self._check_jobs)
        if self.github and self.found:
            on_github += run(*self._access_checks(*self.github, self.found))
        return on_github + in_jenkins

    def _find_repository(self) -> Iterator[Finding]:
        if not self.github:
            yield unknown("Permissions, the webhook and labels are checked once GitHub is right.")
            return
        github, me = self.github
        if not self.thorough and not github.is_listed(self.key):
            yield fail("GitHub does not list it for the bot.", "`prbot doctor --repo OWNER/REPO` says why.")
            return
        if github.is_app and failed(problems := [*check_access.check_installation(me, github.installation(self.key))]):
            yield from problems
            return
        self.found = github.repository(self.key)
        yield from check_access.check_repository(self.key, me, self.found)

    def _check_jobs(self) -> Iterator[Finding]:
        if not (ci := self.section.ci):
            return
        if not self.jenkins:
            yield unknown("The jobs are checked once Jenkins is right.")
            return
        self.search = search = JobSearch(self.jenkins, ci, self.key, self._is_ours)
        yield from search.find()
        yield from search.check_each(self.found.branch if self.found else None)
        if search.jobs and self.key in self.settings.repos:  # A pattern's names need match in only some repository.
            yield from check_names(ci, list(ci.named | search.jobs))
            yield from check_phrases(ci, search.jobs)
        if self.thorough:
            yield from optional("which jobs start others", search.check_siblings)()

    def _access_checks(self, github: GitHubInspector, me: Profile, found: RepoInfo) -> Iterator[Check]:
        usage = FeaturesInUse(
            self.key, self.section, self.settings.admins, bool(self.search and self.search.posts_statuses)
        )
        if installation := github.installation(self.key):
            yield partial(check_access.check_app_permissions, usage, installation)
            yield optional("the webhook", partial(check_webhook.check_app_hook, github, usage, installation))
        else:
            yield partial(check_access.check_role, me, found)
            yield partial(check_people.check_own_account, self.settings.names, usage, me, found)
            if self.thorough:
                yield partial(check_access.check_token, github, usage, me, found)
                yield optional("the webhook", partial(check_webhook.check_repository_hook, github, usage, found))
        if self.thorough:
            yield from check_people.checks_of_people(github, usage)
            yield lambda: check_labels(self.section, github.labels(self.key))

    def _is_ours(self, other: str) -> bool:
        """Jenkins and the configuration may know a renamed repository by different names."""
        if other == self.key or not (self.github and self.found):
            return other == self.key
        try:
            theirs = self.github[0].repository(other, through=self.key)
        except ReadFailed:
            return False
        return bool(theirs and theirs.id == self.found.id)
