"""Checks of the accounts and teams that the configuration names."""

from collections.abc import Iterator

from bot.config import Settings
from bot.github.survey import Account, Repository, Survey
from bot.setup.check_access import looks_personal
from bot.setup.findings import Finding, fail, ok, warn
from bot.setup.needs import people


def check_own_account(settings: Settings, me: Account, found: Repository) -> Iterator[Finding]:
    login = me.login.lower()
    answers_to_it = login in map(str.lower, settings.names)
    if not answers_to_it or looks_personal(me, found) or login in map(str.lower, people(settings, found.repo.key)):
        deaf = " Since it is in names, its own comments are never commands." if answers_to_it else ""
        yield warn(
            f"The token may be a person's own: the bot will write as {me.login}, with that account's access.{deaf}",
            "That is fine for a trial. For real use, make an App, or an account for the bot with only the Write role.",
        )


def check_handle(survey: Survey, me: Account, found: Repository, handle: str) -> Iterator[Finding]:
    """To GitHub a mention means the account of that name, whatever it means to the bot."""
    if handle.lower() == me.login.lower():
        yield ok(f"@{handle} is the bot's own account.")
    elif (owner := survey.profile(found.repo.name, handle)) is None:
        yield warn(
            f"GitHub shows no account @{handle}. Whoever registers it will be mentioned by every command.",
            "Register that name for the project.",
        )
    elif owner.login.lower() == found.owner.login.lower():
        yield ok(f"@{handle} is the owner of {found.repo.name}.")
    else:
        yield warn(
            f"@{handle} belongs to {'an organization' if owner.organization else 'an account'} that is not the bot's. "
            "Every command mentions it, and its own comments are never commands.",
            "Unless the project owns that account, take it out of names.",
        )


def check_login(survey: Survey, repo: str, login: str) -> Iterator[Finding]:
    if (account := survey.profile(repo, login)) is None:
        yield warn(
            f"GitHub shows no account {login}. Whoever registers it will have its rights.",
            "Correct it under admins or committers.",
        )
    elif account.organization:
        yield fail(f"{login} is an organization, which writes no comments.", f"Name a team, as {login}/TEAM.")
    else:
        yield ok(f"The account {login} exists.")


def check_team(survey: Survey, repo: str, team: str) -> Iterator[Finding]:
    if survey.github.people.team_is_visible(repo, team):
        yield ok(f"The team {team} is visible.")
        return
    access = (
        "The App needs Members: read, and sees only the teams of the repository's own organization."
        if survey.is_app
        else "The bot's account must be in the organization, and its token needs read:org or Members: read."
    )
    yield fail(
        f"GitHub shows the bot no team {team}, so its members are refused.",
        f"Write the team as its URL spells it. {access}",
    )
