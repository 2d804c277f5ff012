"""Which checks run, and in what order. A failure stops only the checks that depend on it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bot import parallel
from bot.app import check_templates
from bot.config import Secrets, Settings, load_secrets, load_settings
from bot.github import survey as github
from bot.jenkins import survey as jenkins
from bot.model import Refused, Unavailable
from bot.setup import check_access, check_jenkins, check_local, check_people, check_webhook
from bot.setup.check_labels import check_labels
from bot.setup.findings import Check, Finding, failed, ok, optional, run, unknown, warn
from bot.setup.needs import people


@dataclass
class Examination:
    """Each stage leaves here what it could establish, for the next one."""

    config: Path
    settings: Settings | None = None
    secrets: Secrets | None = None
    _github: tuple[github.Survey, github.Account] | None = None
    _jenkins: jenkins.Survey | None = None
    _repos: dict[str, github.Repository] = field(default_factory=dict)

    def report(self) -> dict[str, list[Finding]]:
        """The findings, under their headings."""
        report = {"Configuration": run(self._read_settings) + run(self._read_secrets)}
        if not (secrets := self.secrets):
            return report | {"The rest": [unknown("The database and the services need the secrets.")]}
        checks: dict[str, Check] = {"Database": partial(check_local.check_database, secrets)}
        if not (settings := self.settings):
            return report | _side_by_side(checks) | {"The rest": [unknown("The services need a valid configuration.")]}
        checks["GitHub"] = partial(self._enter_github, settings, secrets)
        checks["Jenkins"] = partial(self._enter_jenkins, settings, secrets)
        report |= _side_by_side(checks)
        report |= _side_by_side({key: partial(self._repository, settings, key) for key in settings.repos})
        if self._github and (found := next(filter(None, map(self._repos.get, settings.repos)), None)):
            handles = [partial(check_people.check_handle, *self._github, found, name) for name in settings.names]
            report["GitHub"] += run(*(optional("who owns a handle", check) for check in handles))
        return {heading: findings for heading, findings in report.items() if findings}

    def _read_settings(self) -> Iterator[Finding]:
        self.settings = load_settings(self.config)
        check_templates(self.settings)
        yield ok(f"{self.config} is valid.")
        if self.settings.jenkins and not any(repo.ci for repo in self.settings.repos.values()):
            yield warn("No repository has ci, so Jenkins is not used.", "Give ci a project, a folder or jobs.")

    def _read_secrets(self) -> Iterator[Finding]:
        self.secrets = load_secrets(self.config.parent)
        yield from check_local.check_secrets(self.config.parent, self.settings, self.secrets)

    def _enter_github(self, settings: Settings, secrets: Secrets) -> Iterator[Finding]:
        if secrets.github_problems():
            yield unknown("Not checked, for want of credentials.")
            return
        survey = github.Survey(settings.github, secrets)
        self._github = survey, (me := survey.account())
        yield ok(f"GitHub accepts the {'key' if survey.is_app else 'token'} of {me.login}.")

    def _enter_jenkins(self, settings: Settings, secrets: Secrets) -> Iterator[Finding]:
        if settings.jenkins and not secrets.has_jenkins:
            yield unknown("Not checked, for want of credentials.")
        elif settings.jenkins:
            yield from check_jenkins.check_access(survey := jenkins.Survey(settings.jenkins, secrets))
            self._jenkins = survey

    def _repository(self, settings: Settings, key: str) -> list[Finding]:
        checks: list[Check] = []
        if self._github:
            checks.append(partial(self._on_github, *self._github, settings, key))
        else:
            checks.append(lambda: [unknown("Permissions, the webhook and labels are checked once GitHub is right.")])
        if (ci := settings.repos[key].ci) and self._jenkins:
            checks.append(partial(check_jenkins.check_jobs, self._jenkins, ci, self._same_as(key)))
        elif ci:
            checks.append(lambda: [unknown("The jobs are checked once Jenkins is right.")])
        return run(*checks)

    def _on_github(self, survey: github.Survey, me: github.Account, settings: Settings, key: str) -> Iterator[Finding]:
        installation = survey.installation(key)
        if survey.is_app and failed(missing := list(check_access.check_installation(key, me, installation))):
            yield from missing
            return
        yield from check_access.check_repository(key, me, found := survey.repository(key))
        if not found:
            return
        self._repos[key], name = found, found.repo.name
        checks: list[Check]
        if installation:
            checks = [
                partial(check_access.check_app_permissions, settings, key, installation),
                optional("the webhook", partial(check_webhook.check_app_hook, survey, settings, key, installation)),
            ]
        else:
            checks = [
                partial(check_access.check_token, survey, settings, me, found),
                partial(check_people.check_own_account, settings, me, found),
                optional("the webhook", partial(check_webhook.check_repository_hook, survey, settings, found)),
            ]
        for who in people(settings, key):
            login = optional(f"the account {who}", partial(check_people.check_login, survey, name, who))
            checks.append(partial(check_people.check_team, survey, name, who) if "/" in who else login)
        checks.append(lambda: check_labels(settings.repos[key], survey.github.labels.catalogue(found.repo, None)))
        yield from run(*checks)

    def _same_as(self, key: str) -> Callable[[str], bool]:
        """Jenkins and the configuration may know a renamed repository by different names."""

        def same(other: str) -> bool:
            if other == key or not self._github:
                return other == key
            try:
                ours, theirs = (self._github[0].repository(name, through=key) for name in (key, other))
            except (Refused, Unavailable):
                return False
            return bool(ours and theirs and ours.repo.id == theirs.repo.id)

        return same


def _side_by_side(checks: dict[str, Check]) -> dict[str, list[Finding]]:
    return dict(zip(checks, parallel.each(run, checks.values()), strict=True))
