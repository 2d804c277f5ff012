"""Which checks `prbot doctor` runs, and in what order. A failure stops only the checks that depend on it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bot import parallel
from bot.app import check_templates
from bot.config import Secrets, Settings, load_secrets, load_settings
from bot.config.patterns import covering
from bot.github.inspect import GitHubInspector, Profile
from bot.jenkins.inspect import JenkinsInspector
from bot.model import SetupError
from bot.obstacles import Obstacle, ReadFailed
from bot.setup import check_jenkins, check_local, check_people
from bot.setup.check_pattern import check_pattern
from bot.setup.check_repository import RepositoryCheck
from bot.setup.findings import Check, Finding, fail, ok, optional, run, unknown, warn

# So many repositories get the checks that cost requests, about three each. That is an eighth of an hour's quota.
THOROUGH = 200


@dataclass
class Report:
    """The findings, under their headings."""

    general: dict[str, list[Finding]]
    repos: dict[str, list[Finding]] = field(default_factory=dict)

    @property
    def skimmed(self) -> int:
        """How many repositories got only the checks that cost no request of their own."""
        return max(0, len(self.repos) - THOROUGH)


@dataclass
class Examination:
    """Each stage leaves here what it could establish, for the next one."""

    config: Path
    only: str | None = None  # The one repository to check.
    settings: Settings | None = None
    secrets: Secrets | None = None
    _github: tuple[GitHubInspector, Profile] | None = None
    _jenkins: JenkinsInspector | None = None
    _writable: list[str] | None = None  # The repositories that GitHub lists as writable, if it was asked and answered.

    def report(self) -> Report:
        general = {"Configuration": run(self._read_settings) + run(self._read_secrets)}
        if not (secrets := self.secrets):
            return Report(general | {"The rest": [unknown("The database and the services need the secrets.")]})
        checks: dict[str, Check] = {"Database": partial(check_local.check_database, secrets)}
        if not (settings := self.settings):
            rest = [unknown("The services need a valid configuration.")]
            return Report(general | _side_by_side(checks) | {"The rest": rest})
        if self.only and not settings.repo(self.only):
            raise SetupError(f"{self.only} is not under repos in {self.config}, and no pattern there covers it.")
        checks["GitHub"] = partial(self._sign_in_to_github, settings, secrets)
        checks["Jenkins"] = partial(self._sign_in_to_jenkins, settings, secrets)
        general |= _side_by_side(checks)

        repos = self._repositories(settings)
        findings = parallel.in_turns(RepositoryCheck.findings, repos)
        general["GitHub"] += self._check_handles(settings, repos)
        general |= self._check_patterns(settings, repos)
        return Report(
            {heading: under_it for heading, under_it in general.items() if under_it},
            dict(zip((repo.key for repo in repos), findings, strict=True)),
        )

    def _check_handles(self, settings: Settings, repos: list[RepositoryCheck]) -> list[Finding]:
        """Checks who owns each of the bot's handles. That takes a repository which GitHub has shown."""
        shown = next((repo.found for repo in repos if repo.found), None)
        if not self._github or not shown:
            return []
        checks = [partial(check_people.check_handle, *self._github, shown, name) for name in settings.names]
        return run(*(optional("who owns a handle", check) for check in checks))

    def _check_patterns(self, settings: Settings, repos: list[RepositoryCheck]) -> dict[str, list[Finding]]:
        if self._writable is None:
            return {}
        findings = {}
        for pattern in settings.patterns:
            covered = [repo for repo in repos if pattern in covering(repo.key, settings.patterns)]
            findings[pattern] = run(partial(check_pattern, settings.sections[pattern], covered, self._jenkins))
        return findings

    def _read_settings(self) -> Iterator[Finding]:
        self.settings = load_settings(self.config)
        check_templates(self.settings)
        yield ok(f"{self.config} is valid.")
        if self.settings.jenkins and not any(section.ci for section in self.settings.sections.values()):
            yield warn("No repository has ci, so Jenkins is not used.", "Give ci a project, a folder or jobs.")

    def _read_secrets(self) -> Iterator[Finding]:
        self.secrets = load_secrets(self.config.parent)
        yield from check_local.check_secrets(self.config.parent, self.settings, self.secrets)

    def _sign_in_to_github(self, settings: Settings, secrets: Secrets) -> Iterator[Finding]:
        if secrets.github_problems():
            yield unknown("Not checked, for want of credentials.")
            return
        github = GitHubInspector(settings.github, secrets)
        try:
            me = github.me()
        except ReadFailed as error:
            if not github.is_app or error.obstacle is not Obstacle.NO_API:
                raise
            # GitHub answers an unknown App as it does a wrong URL, and the id is the likelier mistake.
            yield fail(
                f"GitHub at {settings.github.api_url} knows no App with the id in PRBOT_GITHUB_APP_ID.",
                "Copy the App ID from the App's settings: it is not the App's name, nor the installation's number. "
                "On Enterprise Server, github.api_url ends in /api/v3.",
            )
            return
        self._github = github, me
        yield ok(f"GitHub accepts the {'key' if github.is_app else 'token'} of {me.login}.")
        yield from check_local.check_clock(github.clock_lead)
        if not self.only:
            self._writable = _writable_repositories(github, settings)

    def _sign_in_to_jenkins(self, settings: Settings, secrets: Secrets) -> Iterator[Finding]:
        if settings.jenkins and not secrets.has_jenkins:
            yield unknown("Not checked, for want of credentials.")
        elif settings.jenkins:
            jenkins = JenkinsInspector(settings.jenkins, secrets)
            yield from check_jenkins.check_access(jenkins)
            self._jenkins = jenkins

    def _repositories(self, settings: Settings) -> list[RepositoryCheck]:
        """Those that the file names come first, and so are the first to be checked thoroughly."""
        keys = [self.only] if self.only else dict.fromkeys([*settings.repos, *sorted(self._writable or ())])
        covered = [(key, section) for key in keys if (section := settings.repo(key))]
        return [
            RepositoryCheck(settings, key, section, self._github, self._jenkins, thorough=place < THOROUGH)
            for place, (key, section) in enumerate(covered)
        ]


def _writable_repositories(github: GitHubInspector, settings: Settings) -> list[str]:
    """Lists them for each owner that has a pattern. For every owner, if the file names too many to read one by one."""
    keys = settings.sections if len(settings.repos) > THOROUGH else settings.patterns
    owners = dict.fromkeys(key.partition("/")[0] for key in keys)
    repos = [repo for of_owner in parallel.each(github.repositories, owners) for repo in of_owner]
    return [repo.name.lower() for repo in repos if (github.is_app or repo.push) and not repo.archived]


def _side_by_side(checks: dict[str, Check]) -> dict[str, list[Finding]]:
    return dict(zip(checks, parallel.each(run, checks.values()), strict=True))
