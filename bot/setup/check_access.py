"""Checks of what the bot's GitHub credentials may do in a repository."""

from collections.abc import Iterator

from bot.config import RepoSettings
from bot.github.inspect import GitHubInspector, InstallationInfo, Profile, RepoInfo
from bot.setup.findings import Finding, fail, ok, unknown, warn
from bot.setup.needs import FeaturesInUse, Need

_ADD_TO_TOKEN = "Add it to the token, under Developer settings."


def check_installation(me: Profile, installation: InstallationInfo | None) -> Iterator[Finding]:
    if installation is None:
        yield fail(
            f"The App {me.login} is not installed on this repository.",
            "Check the name under repos. Then choose Install App in the App's settings, and select the repository.",
        )
    elif installation.suspended:
        yield fail("The App's installation is suspended.", "An owner can unsuspend it in its settings.")


def check_repository(key: str, me: Profile, found: RepoInfo | None) -> Iterator[Finding]:
    if found is None:
        yield fail(
            f"GitHub shows {me.login} no repository {key}.",
            "Check its name. For a private one, the account must have accepted its invitation, and the "
            "token must cover it: with the repo scope, and single sign-on if the organization uses that.",
        )
        return
    if (name := found.name).lower() != key:
        yield fail(
            f"{key} was renamed to {name}. Whoever takes the old name would be served in its place.",
            f"Write {name} under repos.",
        )
    if found.archived:
        yield fail(f"{name} is archived, so the bot cannot write there.", "Unarchive it, or take it out of repos.")


def check_app_permissions(usage: FeaturesInUse, installation: InstallationInfo) -> Iterator[Finding]:
    fix = "Add it under Permissions & events in the App's settings. An owner must then accept it for the installation."
    for need in usage.needs:
        if need.met_by({"metadata": "read", **installation.permissions}):
            yield ok(f"The App has {need}.")
        else:
            yield _lacking("The App", need, usage.repo, fix)


def check_role(me: Profile, found: RepoInfo) -> Iterator[Finding]:
    if found.push is False:
        yield fail(
            f"{me.login} has no write access here, so it can neither label nor ask who is a committer.",
            f"Give {me.login} the Write role, and accept the invitation as that account. Triage is not enough.",
        )
    elif found.push:
        yield ok(f"{me.login} has write access.")


def check_token(github: GitHubInspector, usage: FeaturesInUse, me: Profile, found: RepoInfo) -> Iterator[Finding]:
    if me.scopes is None and found.push and not github.may_ask_about(found.name, me.login):
        yield fail(
            f"The token cannot use {me.login}'s access to this repository.",
            "A fine-grained token works only if its resource owner is the repository's owner, and its account is a "
            "member there, not an outside collaborator. Otherwise use a classic token or an App.",
        )
    elif me.scopes is None:
        yield from _fine_grained(github, usage, found)
    elif me.scopes & (enough := {"repo"} if found.private else {"repo", "public_repo"}):
        yield ok(f"The token has the {min(me.scopes & enough)} scope.")
    else:
        yield fail(f"The token lacks the {min(enough)} scope.", _ADD_TO_TOKEN)


def looks_personal(me: Profile, found: RepoInfo) -> bool:
    """Guesses whether the token is a person's own: a machine account is rarely an owner or an admin."""
    return found.admin or me.login.lower() == found.owner.login.lower()


def _fine_grained(github: GitHubInspector, usage: FeaturesInUse, found: RepoInfo) -> Iterator[Finding]:
    writes = []
    for need in usage.needs:
        if not github.may_read(found, need.permission):
            fix = "Only an App or a classic token can have it." if need.permission == "checks" else _ADD_TO_TOKEN
            yield _lacking("The token", need, usage.repo, fix)
        elif need.level == "write":
            writes.append(str(need))
    if writes:
        yield unknown(f"The token can read. Only a write would show that it has {' and '.join(writes)}.")


def _lacking(who: str, need: Need, repo: RepoSettings, fix: str) -> Finding:
    verdict = fail if need.vital(repo) else warn
    return verdict(f"{who} lacks the permission {need}, which it needs {need.purpose}.", fix)
