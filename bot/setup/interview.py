"""Finds out what `prbot.yml` should say, from the operator and from the two services. It writes nothing."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import click
from pydantic import AfterValidator, BeforeValidator

from bot.config import GitHubSettings, JenkinsSettings, Secrets, Settings
from bot.config.kinds import Authority, Handle, Person, RepoName, Url
from bot.config.secrets import variable
from bot.github.inspect import GitHubInspector, RepoInfo
from bot.jenkins.inspect import JenkinsInspector
from bot.model import SetupError
from bot.obstacles import Obstacle, ReadFailed
from bot.setup.check_access import check_repository, looks_personal
from bot.setup.choose_jobs import ChosenJobs, choose_jobs
from bot.setup.findings import advice, listed
from bot.setup.needs import WEBHOOK_PATH
from bot.setup.questions import agreed, answer, at_terminal, checked, object_to, secret, tell

_APP_FIELDS = ("github_token", "github_app_id", "github_private_key", "webhook_secret")
_GITHUB_TOKEN = "GitHub token (not shown)"
_DEFAULTS = {"labels": {"allow": "author", "protected": []}, "welcome": "always", "status_labels": False}
# People paste what their browser or `git remote` shows.
_PASTED = re.compile(r"^(?:https?://|git@)?(?:www\.)?github\.com[:/]([^/]+/[^/?#]+).*")
_Repo = Annotated[RepoName, BeforeValidator(lambda text: _PASTED.sub(r"\1", text).removesuffix(".git"))]
_Jenkins = Annotated[Url, AfterValidator(lambda url: re.sub(r"(?<!/)/(?:job|view)/.*", "", url))]
_Webhook = Annotated[Url, AfterValidator(lambda url: url.removesuffix(WEBHOOK_PATH) + WEBHOOK_PATH)]


@dataclass(frozen=True)
class Flags:
    repo: str | None
    jenkins: str | None
    no_jenkins: bool
    project: tuple[str, ...]
    job: tuple[str, ...]
    name: str | None
    url: str | None
    create_app: bool
    admin: tuple[str, ...]
    status_labels: bool
    show_logs: str | None
    api_url: str | None
    github_ca_file: Path | None
    jenkins_ca_file: Path | None


@dataclass(frozen=True)
class Answers:
    repo: str
    data: dict[str, Any]  # What prbot.yml will hold, or what an existing one will gain.
    jobs: ChosenJobs | None
    secrets: Secrets
    webhook_url: str  # Empty if it is not known yet.
    create_app: bool
    organization: bool  # Whether an organization owns the repository.


@dataclass
class Interview:
    """Asks the questions of `prbot init`, less those that an existing prbot.yml answers."""

    flags: Flags
    secrets: Secrets
    existing: Settings | None
    may_write: bool  # If not, no App is created and no missing GitHub token is asked for.

    def plan(self) -> Answers:
        flags, existing = self.flags, self.existing
        admins = [checked(Person, name, "--admin") for name in flags.admin]
        for flag, file in (("--github-ca-file", flags.github_ca_file), ("--jenkins-ca-file", flags.jenkins_ca_file)):
            checked(Authority | None, file, flag)
        repo = answer(_Repo, flags.repo, "OWNER/REPO", "Repository (owner/name)")
        api_url = flags.api_url and checked(Url, flags.api_url, "--api-url")
        github = _present(api_url=api_url, ca_file=flags.github_ca_file)
        github_settings = checked(GitHubSettings, (dict(existing.github) if existing else {}) | github, "--api-url")
        create_app = self._github_credentials()
        repo, info, handle, organization = self._look_at_github(github_settings, repo)
        names = self._names(handle)
        webhook_url = self._webhook_url(create_app=create_app)
        jenkins, jobs = self._look_at_jenkins(repo)
        section = self._repo_section(jobs, is_public=info is not None and not info.private)
        data = _present(names=names, admins=admins, github=github, jenkins=jenkins, repos={repo: section})
        return Answers(repo, data, jobs, self.secrets, webhook_url, create_app, organization)

    def _names(self, suggestion: str | None) -> list[str]:
        if self.existing and not self.flags.name:
            return []
        question = "Handle for commands, as in `@HANDLE run ci` (a GitHub account that the project owns)"
        return [answer(Handle, self.flags.name, "--name", question, suggestion)]

    def _webhook_url(self, *, create_app: bool) -> str:
        """A new App must have one. Otherwise it may be left empty."""
        question = "URL where GitHub will reach the bot"
        if create_app:
            return str(answer(_Webhook, self.flags.url, "--url", question))
        if self.existing and not self.flags.url:
            return ""
        return str(answer(_Webhook, self.flags.url, "--url", f"{question} (Enter for later)", ""))

    def _repo_section(self, jobs: ChosenJobs | None, *, is_public: bool) -> dict[str, Any]:
        section = _present(ci=jobs and jobs.ci)
        if not self.existing:  # A new file shows the commonest keys. In an old one they could override a pattern's.
            section |= _DEFAULTS | _present(show_logs=jobs and "if-private")
        show_logs = self.flags.show_logs
        if jobs and is_public and self.may_write and not show_logs:
            show_logs = _ask_about_logs()
        return section | _present(status_labels=self.flags.status_labels, show_logs=jobs and show_logs)

    def _ask_secret(self, field: str, question: str, *, echo: bool = False, instead: str = "") -> None:
        value = secret(field, question, kept=getattr(self.secrets, field), echo=echo, instead=instead)
        self.secrets = self.secrets.model_copy(update={field: value})

    def _github_credentials(self) -> bool:
        """Gets the credentials for GitHub into order. Returns True if they are to come from a new App."""
        has_some = self.secrets.github_token or self.secrets.github_app_id or self.secrets.github_private_key
        if not self.may_write:
            if self.flags.create_app:
                raise SetupError(
                    "The new App's key would replace the bot's credentials, so --create-app needs --force."
                )
            return False
        question = "Create a GitHub App in your browser? (No: use a bot account's token)"
        if self.flags.create_app or (not has_some and agreed(question, default=True)):
            self._clear_for_new_app()
            return True
        if not has_some:
            question = f"The account needs the Write role, and a classic token the repo scope.\n{_GITHUB_TOKEN}"
            self._ask_secret("github_token", question, instead=", or give --create-app")
        while problems := self.secrets.github_problems():
            if self.secrets.github_app_id or self.secrets.github_private_key:
                raise SetupError("\n".join(problems))
            object_to(" ".join(problems))
            self._ask_secret("github_token", _GITHUB_TOKEN)
        return False

    def _clear_for_new_app(self) -> None:
        """Forgets the secrets that the new App will supply."""
        names = [variable(field) + ending for field in _APP_FIELDS for ending in ("", "_FILE")]
        if clashing := [name for name in names if os.environ.get(name)]:
            raise SetupError(f"Unset {listed(clashing)} first: the environment would win over the new App's secrets.")
        self.secrets = self.secrets.model_copy(update=dict.fromkeys(_APP_FIELDS, ""))

    def _look_at_github(self, settings: GitHubSettings, repo: str) -> tuple[str, RepoInfo | None, str | None, bool]:
        """The repository's name and details, a handle to offer, and whether the owner is an organization."""
        while True:
            # An App may not be installed on the repository yet, so without a token only what is public is read.
            token = self.secrets.github_token if not self.secrets.github_problems() else ""
            github = GitHubInspector(settings, Secrets(github_token=token))
            try:
                me = github.me() if token else None
                found = github.repository(repo)
                owner = found.owner if found else github.profile(repo, repo.partition("/")[0])
            except ReadFailed as error:
                _object_to_read(error)
                if error.obstacle is Obstacle.CREDENTIALS:
                    self._ask_secret("github_token", _GITHUB_TOKEN)
                else:
                    click.confirm("Try again?", default=True, abort=True)
                continue
            organization = owner is None or owner.organization
            if found:
                # The bot ignores comments by its own handles, so a person's login would shut that person out.
                handle = me.login if me and not looks_personal(me, found) else None
                return found.name, found, handle, organization
            if not me:
                tell(f"GitHub shows no public repository {repo}. Unless it is private, stop and check its name.")
                return repo, None, None, organization
            (problem,) = check_repository(repo, me, None)
            object_to(f"{problem.text} {problem.fix}")
            repo = answer(_Repo, None, "OWNER/REPO", "Repository (owner/name)", repo)
            self._ask_secret("github_token", _GITHUB_TOKEN)

    def _look_at_jenkins(self, repo: str) -> tuple[dict[str, Any], ChosenJobs | None]:
        """The `jenkins` section, and the repository's jobs. Both are empty for a bot that only labels."""
        flags, known = self.flags, self.existing.jenkins if self.existing else None
        if not (url := self._jenkins_url(known)):
            return {}, None
        if not self.secrets.jenkins_user:
            question = "The bot's user needs Overall/Read, Job/Read, Job/Build and Job/Cancel.\nJenkins user"
            self._ask_secret("jenkins_user", question, echo=True, instead=" and PRBOT_JENKINS_TOKEN")
        if not self.secrets.jenkins_token:
            self._ask_secret("jenkins_token", "Its API token (not shown)")
        while True:
            server = _present(url=url, ca_file=flags.jenkins_ca_file)
            jenkins = JenkinsInspector(JenkinsSettings(**(dict(known) if known else {}) | server), self.secrets)
            try:
                jenkins.user()
                return server, choose_jobs(jenkins, repo, (*flags.project, *flags.job))
            except ReadFailed as error:
                _object_to_read(error)
                if error.obstacle in (Obstacle.CREDENTIALS, Obstacle.PERMISSION):
                    self._ask_secret("jenkins_user", f"Jenkins user in place of {self.secrets.jenkins_user}", echo=True)
                    self._ask_secret("jenkins_token", "Its API token (not shown)")
                else:
                    url = answer(_Jenkins, None, "--jenkins", "Jenkins URL", url)

    def _jenkins_url(self, known: JenkinsSettings | None) -> str:
        flags = self.flags
        if flags.no_jenkins:
            if flags.jenkins or flags.project or flags.job:
                raise click.UsageError("--no-jenkins goes with none of --jenkins, --project and --job.")
            return ""
        if known and not flags.jenkins:
            return known.url
        question, default = "Jenkins URL (Enter for labels only)", "" if at_terminal() or self.existing else None
        return str(answer(_Jenkins, flags.jenkins, "--jenkins or --no-jenkins", question, default))


def _object_to_read(error: ReadFailed) -> None:
    """At a terminal wrong credentials are asked for again, so advice about variables would mislead."""
    asks_again = at_terminal() and error.obstacle is Obstacle.CREDENTIALS
    object_to(f"{error}." if asks_again else f"{error}. {advice(error, flags=True)}")


def _present(**values: object) -> dict[str, Any]:
    """The keys that have a value, as prbot.yml spells it."""
    return {key: str(value.absolute()) if isinstance(value, Path) else value for key, value in values.items() if value}


def _ask_about_logs() -> str | None:
    question = "The repository is public, so any build log that `why` quotes is too.\nMay it quote them?"
    return "always" if agreed(question, default=False) else None
