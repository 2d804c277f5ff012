"""Users and teams."""

from bot.sandbox.github import shapes
from bot.sandbox.github.accounts import Team
from bot.sandbox.github.clock import stamp
from bot.sandbox.github.errors import not_found
from bot.sandbox.github.rest.call import Call
from bot.sandbox.github.rest.gateway import route
from bot.sandbox.server import Response


@route("GET /user")
def own_profile(call: Call) -> object:
    if call.is_installation:
        raise call.inaccessible()
    return shapes.profile(call.site, call.user)


@route("GET /users/{login}")
def profile(call: Call) -> object:
    if not (user := call.gh.users.get(call.params["login"].lower())):
        raise not_found()
    return shapes.profile(call.site, user)


@route("GET /orgs/{org}/teams/{slug}")
def team(call: Call) -> object:
    found = _visible_team(call)
    org = shapes.profile(call.site, found.org)
    counts = ("html_url", "public_repos", "public_gists", "followers", "following", "type", "created_at", "updated_at")
    return {
        **shapes.team(call.site, found),
        **dict.fromkeys(("created_at", "updated_at"), stamp(found.created_at)),
        "members_count": list(found.states.values()).count("active"),
        "repos_count": sum(found in repo.team_grants for repo in call.gh.repos_by_id.values()),
        "organization": {
            **shapes.organization(call.site, found.org),
            **{key: org[key] for key in counts},
            **dict.fromkeys(("has_organization_projects", "has_repository_projects"), True),
            "archived_at": None,
        },
    }


@route("GET /orgs/{org}/teams/{slug}/memberships/{login}")
def membership(call: Call) -> object:
    found, user = _visible_team(call), call.gh.users.get(call.params["login"].lower())
    if not user or not (state := found.state_of(user)):
        raise not_found()
    url = f"{shapes.team(call.site, found)['url']}/memberships/{user.login}"
    return {"state": state, "role": "member", "url": url}


@route("GET /orgs/{org}/members/{login}")
def organization_member(call: Call) -> object:
    """A caller from outside the organization is sent to its public members."""
    org, user, token = call.gh.user(call.params["org"]), call.gh.users.get(call.params["login"].lower()), call.token
    if token and token.permissions is not None and "members" not in token.permissions:
        raise call.inaccessible("members=read")
    if not token or not (token.installation.account is org if token.installation else call.user in org.members):
        return Response(302, headers={"Location": f"/orgs/{org.login}/public_members/{call.params['login']}"})
    if user not in org.members:
        raise not_found()
    return Response(204)


def _visible_team(call: Call) -> Team:
    """A wrong slug, a missing scope and a caller outside the organization all look alike."""
    user, token = call.user, call.token
    found = call.gh.teams.get(f"{call.params['org']}/{call.params['slug']}".lower())
    if token and token.permissions is not None and "members" not in token.permissions:
        raise call.inaccessible("members=read")
    if not found or not token:
        raise not_found()
    if token.installation:
        visible = token.installation.account is found.org
    else:
        scoped = token.permissions is not None or bool({"repo", "read:org", "admin:org"} & set(token.scopes))
        visible = scoped and (found.state_of(user) == "active" if found.secret else user in found.org.members)
    if not visible:
        raise not_found()
    return found
