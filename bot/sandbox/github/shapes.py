"""Accounts, repositories, labels, hooks and Apps as GitHub's JSON."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote, urlsplit

from bot.sandbox.github.clock import stamp

if TYPE_CHECKING:
    from bot.sandbox.github.accounts import Role, Team, User
    from bot.sandbox.github.apps import App, Installation
    from bot.sandbox.github.repos import Label, Repo
    from bot.sandbox.github.service import GitHub
    from bot.sandbox.github.webhooks import Attempt, Hook

Json = dict[str, Any]


class Site(NamedTuple):
    """Where URLs point: at the address that the client called."""

    api: str
    web: str

    def of(self, it: Repo) -> str:
        return f"{self.api}/repos/{it.full_name}"


_USER_LINKS = """followers following{/other_user} gists{/gist_id} starred{/owner}{/repo} subscriptions
    organizations=orgs repos events{/privacy} received_events"""
_ORGANIZATION_LINKS = "repos events hooks issues members{/member} public_members{/member}"
_REPO_LINKS = """forks keys{/key_id} collaborators{/collaborator} teams hooks issue_events=issues/events{/number} events
    assignees{/user} branches{/branch} tags blobs=git/blobs{/sha} git_tags=git/tags{/sha} git_refs=git/refs{/sha}
    trees=git/trees{/sha} statuses=statuses/{sha} languages stargazers contributors subscribers subscription
    commits{/sha} git_commits=git/commits{/sha} comments{/number} issue_comment=issues/comments{/number}
    contents=contents/{+path} compare=compare/{base}...{head} merges archive={archive_format}{/ref} downloads
    issues{/number} pulls{/number} milestones{/number} notifications{?since,all,participating} labels{/name}
    releases{/id} deployments"""
_REPO_CONSTANTS: Json = {
    **dict.fromkeys(("description", "homepage", "language", "mirror_url", "license")),
    **dict.fromkeys(("size", "forks", "forks_count", "stargazers_count", "watchers", "watchers_count"), 0),
    **dict.fromkeys(("has_projects", "has_downloads", "has_wiki"), True),
    **dict.fromkeys(("has_pages", "has_discussions", "disabled"), False),
}


@lru_cache(maxsize=4096)
def _links(url: str, table: str) -> Json:
    """Each word of the table is `name=path`, or a path that is its own name."""
    links = {"url": url}
    for word in table.split():
        name, _, path = word.rpartition("=")
        links[f"{name or path.partition('{')[0]}_url"] = f"{url}/{path}"
    return links


def identity(prefix: str, number: int) -> Json:
    return {"id": number, "node_id": f"{prefix}_kw{number:x}"}


def user(site: Site, account: User) -> Json:
    login, number = account.login, account.id
    return {
        "login": login,
        **identity("U", number),
        **_links(f"{site.api}/users/{quote(login)}", _USER_LINKS),
        "avatar_url": f"{site.web}/avatars/u/{number}",
        "gravatar_id": "",
        "html_url": f"{site.web}/{quote(login)}",
        "type": account.type,
        "site_admin": False,
    }


def author(site: Site, gh: GitHub, account: User) -> Json | None:
    """Someone who did a thing, and whose account may have been deleted since."""
    if account.deleted and gh.quirks.deleted_users_are_null:
        return None
    return user(site, gh.ghost if account.deleted else account)


def profile(site: Site, account: User) -> Json:
    return {
        **user(site, account),
        **dict.fromkeys(("name", "bio", "blog", "company", "email", "hireable", "location")),
        **dict.fromkeys(("followers", "following", "public_gists", "public_repos"), 0),
        **dict.fromkeys(("created_at", "updated_at"), stamp(account.created_at)),
        "user_view_type": "public",
    }


def organization(site: Site, org: User) -> Json:
    return {
        "login": org.login,
        **identity("O", org.id),
        **_links(f"{site.api}/orgs/{org.login}", _ORGANIZATION_LINKS),
        "avatar_url": f"{site.web}/avatars/u/{org.id}",
        "description": None,
    }


def team(site: Site, group: Team) -> Json:
    url = f"{site.api}/organizations/{group.org.id}/team/{group.id}"
    return {
        **identity("T", group.id),
        **_links(url, "members{/member} repositories=repos"),
        "html_url": f"{site.web}/orgs/{group.org.login}/teams/{group.slug}",
        "name": group.slug,
        "slug": group.slug,
        "description": None,
        "privacy": "secret" if group.secret else "closed",
        "permission": "pull",
        "type": "organization",
    }


def permissions(role: Role) -> Json:
    names = {"admin": "admin", "maintain": "maintain", "push": "write", "triage": "triage", "pull": "read"}
    return {name: role.covers(level) for name, level in names.items()}


def repo(site: Site, it: Repo) -> Json:
    name, host = it.full_name, urlsplit(site.web).hostname
    return {
        **identity("R", it.id),
        "name": it.name,
        "full_name": name,
        "owner": user(site, it.owner),
        "private": it.private,
        "visibility": "private" if it.private else "public",
        "fork": it.is_fork,
        "archived": it.archived,
        "has_issues": it.has_issues,
        "default_branch": it.default_branch,
        "open_issues": it.open_count,
        "open_issues_count": it.open_count,
        "created_at": stamp(it.created_at),
        "updated_at": stamp(it.created_at),
        "pushed_at": stamp(it.pushed_at),
        "topics": [],
        "html_url": f"{site.web}/{name}",
        "svn_url": f"{site.web}/{name}",
        "clone_url": f"{site.web}/{name}.git",
        "git_url": f"git://{host}/{name}.git",
        "ssh_url": f"git@{host}:{name}.git",
        **_links(site.of(it), _REPO_LINKS),
        **_REPO_CONSTANTS,
    }


def label(site: Site, owner: Repo, it: Label) -> Json:
    return {
        **identity("LA", it.id),
        "url": f"{site.of(owner)}/labels/{quote(it.name)}",
        "name": it.name,
        "color": it.color,
        "default": False,
        "description": it.description,
        "archived_at": stamp(it.archived_at),
        "archived_by": it.archived_by and user(site, it.archived_by),
    }


def hook_config(it: Hook) -> Json:
    secret = {"secret": "********"} if it.secret else {}
    return {"url": it.url, "content_type": it.content_type, "insecure_ssl": "0", **secret}


def outcome(gh: GitHub, attempt: Attempt | None) -> Json:
    """How a delivery ended."""
    if not attempt:
        return {"code": None, "status": "unused", "message": None}
    if not (code := attempt.status):
        code = 502 if gh.quirks.silence_has_code else None
        return {"code": code, "status": "connection_error", "message": "failed to connect to host"}
    if code < 400:
        return {"code": code, "status": "active", "message": "OK"}
    return {"code": code, "status": "misconfigured", "message": f"Invalid HTTP Response: {code}"}


def hook(site: Site, gh: GitHub, it: Hook, owner: Repo | None) -> Json:
    url = f"{site.of(owner)}/hooks/{it.id}" if owner else f"{site.api}/app/hook"
    return {
        "type": "App" if it.app else it.scope.title(),
        "id": it.id,
        "name": "web",
        "active": it.active,
        "events": list(it.app.events if it.app else it.events),
        "config": hook_config(it),
        "last_response": outcome(gh, it.last),
        **dict.fromkeys(("created_at", "updated_at"), stamp(it.created_at)),
        **_links(url, "test ping=pings deliveries"),
    }


def listing(site: Site, number: int, name: str, slug: str, owner: User, created_at: int) -> Json:
    """What anyone can see of an App."""
    return {
        **identity("A", number),
        "name": name,
        "slug": slug,
        "owner": user(site, owner),
        "description": None,
        **dict.fromkeys(("html_url", "external_url"), f"{site.web}/apps/{slug}"),
        **dict.fromkeys(("created_at", "updated_at"), stamp(created_at)),
    }


def app(site: Site, it: App) -> Json:
    return {
        **listing(site, it.id, it.name, it.slug, it.owner, it.created_at),
        "client_id": it.client_id,
        "permissions": it.permissions,
        "events": it.events,
        "installations_count": len(it.installations),
    }


def installation(site: Site, it: Installation) -> Json:
    return {
        "id": it.id,
        "app_id": it.app.id,
        "app_slug": it.app.slug,
        "account": user(site, it.account),
        "target_id": it.account.id,
        "target_type": it.account.type,
        "repository_selection": it.selection,
        "permissions": it.permissions,
        "events": it.app.events,
        "single_file_name": None,
        "access_tokens_url": f"{site.api}/app/installations/{it.id}/access_tokens",
        "repositories_url": f"{site.api}/installation/repositories",
        "html_url": f"{site.web}/organizations/{it.account.login}/settings/installations/{it.id}",
        "suspended_at": stamp(it.created_at) if it.suspended else None,
        "suspended_by": user(site, it.app.gh.operator) if it.suspended else None,
        **dict.fromkeys(("created_at", "updated_at"), stamp(it.created_at)),
    }
