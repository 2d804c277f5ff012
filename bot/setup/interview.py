"""Finds out what `prbot.yml` should say, from the operator and from the two services. It writes nothing."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import click
from pydantic import AfterValidator, BeforeValidator

from bot.config import GitHubSettings, JenkinsSettings, Secrets
from bot.config.kinds import Authority, Handle, JenkinsPath, Person, RepoName, Url
from bot.config.secrets import variable
from bot.github import survey as github
from bot.jenkins import survey as jenkins
from bot.model import SetupError
from bot.setup import layout
from bot.setup.check_access import check_repository, looks_personal
from bot.setup.findings import listed, nearest
from bot.setup.needs import WEBHOOK_PATH
from bot.setup.questions import agreed, answer, at_terminal, checked, secret

_APP_FIELDS = ("github_token", "github_app_id", "github_private_key", "webhook_secret")
# People paste what their browser shows.
_Repo = Annotated[RepoName, BeforeValidator(lambda text: re.sub(r"^https://github\.com/|\.git$", "", text))]
_Jenkins = Annotated[Url, AfterValidator(lambda url: re.sub(r"(?<!/)/(?:job|view)/.*", "", url))]
_Webhook = Annotated[Url, AfterValidator(lambda url: url.removesuffix(WEBHOOK_PATH) + WEBHOOK_PATH)]


@dataclass(frozen=True)
class Flags:
    repo: str | None
    jenkins: str | None
    no_jenkins: bool
    project: tuple[str, ...]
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
class Plan:
    repo: str
    data: dict[str, Any]  # What prbot.yml will hold.
    secrets: Secrets
    webhook_url: str  # Empty if it is not known yet.
    create_app: bool
    organization: bool


def interview(flags: Flags, secrets: Secrets) -> Plan:
    admins = [checked(Person, name, "--admin") for name in flags.admin]
    for flag, file in (("--github-ca-file", flags.github_ca_file), ("--jenkins-ca-file", flags.jenkins_ca_file)):
        checked(Authority | None, file, flag)
    repo = answer(_Repo, flags.repo, "OWNER/REPO", "Repository (owner/name)")
    hub = _present(api_url=flags.api_url and checked(Url, flags.api_url, "--api-url"), ca_file=flags.github_ca_file)
    hub_settings = checked(GitHubSettings, hub, "--api-url")
    create_app, secrets = _github_credentials(flags, secrets)
    found, handle, organization = _look_at_github(hub_settings, secrets, repo)
    repo = found.repo.name if found else repo
    name = answer(Handle, flags.name, "--name", "Handle for commands (an account that the project owns)", handle)
    question = "URL where GitHub will reach the bot" + ("" if create_app else " (Enter for later)")
    webhook_url = answer(_Webhook, flags.url, "--url", question, None if create_app else "")

    section: dict[str, Any] = {}
    server = _present(url=_jenkins_url(flags), ca_file=flags.jenkins_ca_file)
    if "url" in server:
        question = "The bot's user needs Overall/Read, Job/Read, Job/Build and Job/Cancel.\nJenkins user"
        user = secret("jenkins_user", secrets.jenkins_user, question, echo=True, instead=" and PRBOT_JENKINS_TOKEN")
        token = secret("jenkins_token", secrets.jenkins_token, "Its API token (not shown)")
        secrets = secrets.model_copy(update={"jenkins_user": user, "jenkins_token": token})
        section["ci"] = _ci(jenkins.Survey(JenkinsSettings(**server), secrets), repo, flags.project)
    section |= {
        "labels": {"allow": "author", "protected": []},
        "welcome": "always",
        "status_labels": flags.status_labels,
    }
    if "ci" in section:
        section["show_logs"] = flags.show_logs or _show_logs(public=bool(found and not found.repo.private))
    data = _present(names=[name], admins=admins, github=hub, jenkins="ci" in section and server, repos={repo: section})
    return Plan(repo, data, secrets, webhook_url, create_app, organization)


def _present(**values: object) -> dict[str, Any]:
    return {key: str(value.absolute()) if isinstance(value, Path) else value for key, value in values.items() if value}


def _github_credentials(flags: Flags, secrets: Secrets) -> tuple[bool, Secrets]:
    has_some = secrets.github_token or secrets.github_app_id or secrets.github_private_key
    question = "Create a GitHub App in your browser? (No: use a bot account's token)"
    if flags.create_app or (not has_some and agreed(question, default=True)):
        names = [variable(field) + ending for field in _APP_FIELDS for ending in ("", "_FILE")]
        if clashing := [name for name in names if os.environ.get(name)]:
            raise SetupError(f"Unset {listed(clashing)} first: the environment would win over the new App's secrets.")
        return True, secrets.model_copy(update=dict.fromkeys(_APP_FIELDS, ""))
    if not has_some:
        question = "The account needs the Write role, and a classic token the repo scope.\nGitHub token (not shown)"
        token = secret("github_token", "", question, instead=", or give --create-app")
        secrets = secrets.model_copy(update={"github_token": token})
    if problems := secrets.github_problems():
        raise SetupError("\n".join(problems))
    return False, secrets


def _look_at_github(
    settings: GitHubSettings, secrets: Secrets, repo: str
) -> tuple[github.Repository | None, str | None, bool]:
    """The repository if it shows yet, a handle that is surely the project's, and whether an organization owns it."""
    if not secrets.github_token:
        visitor = github.Visitor(settings)
        owner = visitor.profile(repo.partition("/")[0])
        return visitor.repository(repo), None, owner is None or owner.organization
    survey = github.Survey(settings, secrets)
    me, found = survey.account(), survey.repository(repo)
    if found is None:
        (problem,) = check_repository(repo, me, None)
        raise SetupError(f"{problem.text} {problem.fix}")
    # The bot ignores comments by its own handles, so a person's login would shut that person out.
    return found, None if looks_personal(me, found) else me.login, found.owner.organization


def _jenkins_url(flags: Flags) -> str:
    if flags.no_jenkins:
        if flags.jenkins or flags.project:
            raise click.UsageError("--no-jenkins goes with neither --jenkins nor --project.")
        return ""
    default = "" if at_terminal() else None
    return str(
        answer(_Jenkins, flags.jenkins, "--jenkins or --no-jenkins", "Jenkins URL (Enter for labels only)", default)
    )


def _ci(survey: jenkins.Survey, repo: str, named: tuple[str, ...]) -> dict[str, Any]:
    survey.user()
    everything = survey.projects()
    by_path = {node.path.lower(): node for node in everything}
    chosen = [] if named else [node for node in everything if node.repo == repo.lower()]
    if not everything:
        raise SetupError(
            "Jenkins shows this user no multibranch project. Give it Job/Read on the project and its folders."
        )
    if not chosen and not named:
        seen = listed([node.path for node in everything], 20)
        click.echo(f"No multibranch project says that it builds {repo}. Jenkins has: {seen}.", err=True)
        named = (answer(JenkinsPath, None, "--project", "The project that builds it"),)
    for path in dict.fromkeys(checked(JenkinsPath, path, "--project").lower() for path in named):
        if path not in by_path:
            raise SetupError(f"Jenkins shows no multibranch project {path}. {nearest(path, by_path)}".strip())
        chosen.append(by_path[path])
    jobs = layout.job_names([node.path for node in chosen])
    return layout.ci_section(chosen, everything, layout.who_starts(survey, jobs))


def _show_logs(*, public: bool) -> str:
    question = "The repository is public, so any build log that `why` quotes is too.\nMay it quote them?"
    return "always" if public and agreed(question, default=False) else "if-private"
