"""A repository, its collaborators, its hooks and its commits' results."""

from collections.abc import Callable

from bot.sandbox.github import shapes
from bot.sandbox.github.accounts import NO_ROLE
from bot.sandbox.github.clock import stamp
from bot.sandbox.github.errors import ApiError, not_found
from bot.sandbox.github.repos import Repo
from bot.sandbox.github.rest.call import Call
from bot.sandbox.github.rest.gateway import route
from bot.sandbox.github.rest.paging import page


@route("GET R")
def repository(call: Call) -> object:
    return _with_permissions(call, call.repo) | {"network_count": 0, "subscribers_count": 0}


@route("GET /orgs/{org}/repos")
def organization_repositories(call: Call) -> object:
    """Public ones are listed whatever the caller may do there."""
    org = call.gh.users.get(call.params["org"].lower())
    if not org or org.type != "Organization":
        raise not_found()
    return _repositories(call, lambda repo: repo.owner is org and (not repo.private or _is_granted(call, repo)))


@route("GET /user/repos")
def own_repositories(call: Call) -> object:
    if call.is_installation:
        raise call.inaccessible()
    return _repositories(
        call, lambda repo: _is_granted(call, repo) and (repo.owner is call.user or call.user in repo.grants)
    )


@route("GET /installation/repositories")
def installed_repositories(call: Call) -> object:
    if not (installation := call.token and call.token.installation):
        raise ApiError(403, "You must authenticate with an installation access token.")
    return _repositories(call, installation.covers, "repositories", repository_selection=installation.selection)


def _repositories(call: Call, wanted: Callable[[Repo], bool], key: str = "", **more: object) -> object:
    repos = list(filter(wanted, call.gh.repos_by_id.values()))
    return page(call, repos, lambda _, repo: _with_permissions(call, repo), key, **more)


def _is_granted(call: Call, repo: Repo) -> bool:
    return bool(call.token and call.token.reaches(repo)) and repo.role_of(call.user).covers("read")


def _with_permissions(call: Call, repo: Repo) -> shapes.Json:
    shape = shapes.repo(call.site, repo)
    if call.token:
        shape["permissions"] = shapes.permissions(NO_ROLE if call.is_installation else repo.role_of(call.user))
    return shape


@route("GET R/collaborators/{login}/permission")
def permission(call: Call) -> object:
    if call.token and call.token.permissions is not None and not call.token.reaches(call.repo):
        raise call.inaccessible("metadata=read")
    if not call.has_role("write"):
        raise ApiError(403, "Must have push access to view collaborator permission.")
    user = call.gh.users.get(call.params["login"].lower())
    if not user or (user.type != "User" and not user.login.endswith("[bot]")):  # Such as Copilot.
        raise ApiError(404, f"{call.params['login']} is not a user")
    role = NO_ROLE if user.type == "Bot" else call.repo.role_of(user)
    shape = shapes.user(call.site, user) | {"permissions": shapes.permissions(role), "role_name": role.name}
    return {"permission": role.permission, "role_name": role.name, "user": shape}


@route("GET R/activity")
def activity(call: Call) -> object:
    """The pushes to pull requests' branches, newest first. Its pages are numbered, where GitHub has cursors."""
    if call.repo.private:
        call.need("contents")
    wanted = call.request.arg("ref").removeprefix("refs/heads/")
    pushes = [
        shapes.identity("PSH", number)
        | {"ref": f"refs/heads/{branch}", "before": before, "after": after, "timestamp": stamp(at)}
        | {"activity_type": "push" if before.strip("0") else "branch_creation", "actor": None}
        for number, (branch, before, after, at) in enumerate(call.repo.pushes, 1)
        if wanted in ("", branch)
    ]
    return page(call, pushes[::-1], lambda _, push: push)


@route("GET R/hooks")
def hooks(call: Call) -> object:
    call.need("repository_hooks")
    scopes = call.token.scopes if call.token and call.token.permissions is None else None
    allowed = scopes is None or any(scope == "repo" or scope.endswith(":repo_hook") for scope in scopes)
    if not call.has_role("admin") or not allowed:
        raise not_found()
    hook = call.gh.webhooks.hook
    own = [hook] if hook and hook.scope == "repository" else []
    return page(call, own, lambda site, it: shapes.hook(site, call.gh, it, call.repo))
