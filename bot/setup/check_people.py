"""Checks of the accounts and teams that the configuration names."""

from collections.abc import Iterator, Sequence
from functools import partial

from bot.github.inspect import GitHubInspector, Profile, RepoInfo
from bot.setup.check_access import looks_personal
from bot.setup.findings import Check, Finding, fail, ok, optional, unknown, warn
from bot.setup.needs import FeaturesInUse


def check_own_account(handles: Sequence[str], usage: FeaturesInUse, me: Profile, found: RepoInfo) -> Iterator[Finding]:
    login = me.login.lower()
    answers_to_it = login in map(str.lower, handles)
    if not answers_to_it or looks_personal(me, found) or login in map(str.lower, usage.committers):
        deaf = " Since it is in names, its own comments are never commands." if answers_to_it else ""
        yield warn(
            f"The token may be a person's own: the bot will write as {me.login}, with that account's access.{deaf}",
            "That is fine for a trial. For real use, make an App, or an account for the bot with only the Write role.",
        )


def check_handle(github: GitHubInspector, me: Profile, found: RepoInfo, handle: str) -> Iterator[Finding]:
    """Checks who owns a handle, since GitHub notifies that account of every command."""
    if handle.lower() == me.login.lower():
        yield ok(f"@{handle} is the bot's own account.")
    elif (owner := github.profile(found.name, handle)) is None:
        yield warn(
            f"GitHub shows no account @{handle}. Whoever registers it will be mentioned by every command.",
            "Register that name for the project.",
        )
    elif owner.login.lower() == found.owner.login.lower():
        yield ok(f"@{handle} is the owner of {found.name}.")
    elif github.is_app:  # An App has no account to mention, so its handle is always another's.
        yield unknown(
            f"Every command mentions @{handle}, and that account's own comments are never commands.",
            "See that the project owns it, and that it is no person's.",
        )
    else:
        yield warn(
            f"@{handle} belongs to {'an organization' if owner.organization else 'an account'} that is not the bot's. "
            "Every command mentions it, and its own comments are never commands.",
            "Unless the project owns that account, take it out of names.",
        )


def checks_of_people(github: GitHubInspector, usage: FeaturesInUse) -> Iterator[Check]:
    for who in dict.fromkeys((*usage.committers, *usage.trusted)):
        if who.endswith("/*"):
            yield optional(who, partial(check_organization, github, usage.key, who.removesuffix("/*")))
        elif "/" in who:
            yield partial(check_team, github, usage.key, who)
        else:
            yield optional(f"the account {who}", partial(check_login, github, usage.key, who))


def check_organization(github: GitHubInspector, repo: str, name: str) -> Iterator[Finding]:
    account = github.profile(repo, name)
    if account is None or not account.organization:
        yield fail(f"ci.trusted has {name}/*, but GitHub shows no organization {name}.", "Correct it.")
    elif github.is_app and name.lower() != repo.partition("/")[0]:
        yield warn(
            f"ci.trusted has {name}/*, but here the App sees only those who have made their membership public.",
            "Name the others by their logins.",
        )
    elif github.is_app:
        yield ok(f"The organization {name} exists.")
    else:
        yield unknown(f"The organization {name} exists. Its private members count only if the bot is a member too.")


def check_login(github: GitHubInspector, repo: str, login: str) -> Iterator[Finding]:
    if (account := github.profile(repo, login)) is None:
        yield warn(
            f"GitHub shows no account {login}. Whoever registers it will have its rights.",
            "Correct it under admins, committers or ci.trusted.",
        )
    elif account.organization:
        yield fail(f"{login} is an organization, which writes no comments.", f"Name a team, as {login}/TEAM.")
    else:
        yield ok(f"The account {login} exists.")


def check_team(github: GitHubInspector, repo: str, team: str) -> Iterator[Finding]:
    if github.sees_team(repo, team):
        yield ok(f"The team {team} is visible.")
        return
    access = (
        "The App needs Members: read, and sees only the teams of the repository's own organization."
        if github.is_app
        else "The bot's account must be in the organization, and its token needs read:org or Members: read."
    )
    yield fail(
        f"GitHub shows the bot no team {team}, so nobody counts as its member.",
        f"Write the team as its URL spells it. {access}",
    )
