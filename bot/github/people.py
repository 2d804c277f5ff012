"""Looks up people's roles and teams. If GitHub cannot answer, it raises `Unavailable` and does not guess."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from urllib.parse import quote

import structlog

from bot import parallel
from bot.cache import Cache
from bot.github.rest import Rest
from bot.github.transport import understood
from bot.model import DAY, MINUTE, Refused, Repo, Role, Unavailable, User

TRUST_FOR = 45  # Seconds for which a role is cached. The manual promises that lost access counts within a minute.

log = structlog.get_logger()


def _any_yes(questions: Sequence[Callable[[], bool]]) -> bool:
    """Asks until one says yes. If none does and one went unanswered, it raises that one's `Unavailable`."""
    unanswered = None
    for question in questions:
        try:
            if question():
                return True
        except Unavailable as error:
            unanswered = error
    if unanswered:
        raise unanswered
    return False


class People:
    def __init__(self, rest: Rest) -> None:
        self._rest = rest
        self._me: Cache[User] = Cache(DAY)
        self._roles: Cache[Role] = Cache(TRUST_FOR)
        self._members: Cache[bool] = Cache(TRUST_FOR)
        self._teams: Cache[bool] = Cache(10 * MINUTE)

    def me(self) -> User:
        """The bot's own account."""
        return self._me.get("", self._rest.credentials.identity)

    def is_me(self, user: User, *, ask: bool = True) -> bool:
        """Without `ask` it makes no request, and says no if the bot's account is not known yet."""
        me = self.me() if ask else self._me.peek("")
        return me is not None and (user.id == me.id if me.id else user.login == me.login)

    def has(
        self,
        repo: Repo,
        user: User,
        role: Role,
        committers: Sequence[str],
        *,
        recheck: bool = True,
        at_once: bool = False,
    ) -> bool:
        """Whether the user has the role, by access or as one of `committers`: logins, and teams as org/team.

        A recent yes is trusted. A no is asked again, so that new access works at once, unless `recheck` is off.
        GitHub is asked one question after another until it says yes, or with `at_once` all of them side by side.
        """
        if role is Role.NONE or user.login.lower() in map(str.lower, committers):
            return True
        teams = [team for team in committers if "/" in team]
        if (self._roles.peek((repo.id, user.id)) or Role.NONE) >= role:
            return True
        if any(self._members.peek((team, user.id)) for team in teams):
            return True
        questions: list[Callable[[], bool]] = [lambda: self._role(repo, user, recheck) >= role]
        questions += [partial(self._is_member, repo, user, team, recheck) for team in teams]
        return _any_yes([parallel.start(question) for question in questions] if at_once else questions)

    def is_listed(self, repo: Repo, user: User, names: Sequence[str]) -> bool:
        """Whether the user is one of these logins, or in one of these: org/team, or org/* for any member."""
        if user.login.lower() in map(str.lower, names):
            return True
        groups = [name for name in names if "/" in name and not user.bot]
        if any(self._members.peek((group, user.id)) for group in groups):
            return True
        return any(parallel.each(lambda group: self._is_member(repo, user, group, fresh=True), groups))

    def team_is_visible(self, repo: str, team: str) -> bool:
        def fetch() -> bool:
            if (status := self._rest.ask(repo, "GET", _team_path(team)).status) == 404:
                log.error("GitHub shows no such team, so nobody counts as its member; run prbot doctor", team=team)
            elif status != 200:
                raise Unavailable("GitHub", "could not tell me about a team")
            return status == 200

        return self._teams.peek(team) or self._teams.get(team, fetch, fresh=True)

    def unseen(self, committers: Sequence[str]) -> list[str]:
        """The teams that were found to be misspelt, or hidden from the token."""
        return [team for team in committers if self._teams.peek(team) is False]

    def _role(self, repo: Repo, user: User, fresh: bool) -> Role:
        def fetch() -> Role:
            path = f"/repos/{repo.name}/collaborators/{quote(user.login, safe='')}/permission"
            answer = self._rest.ask(repo.name, "GET", path)
            if answer.status == 404 and "is not a user" in answer.message:
                return Role.NONE
            if answer.status != 200:
                raise Unavailable("GitHub", "could not tell me who has access")
            return understood(answer, partial(_role_of, user))

        return self._roles.get((repo.id, user.id), fetch, fresh=fresh)

    def _is_member(self, repo: Repo, user: User, team: str, fresh: bool) -> bool:
        def fetch() -> bool:
            if team.endswith("/*"):
                return self._in_organization(repo, user, team.removesuffix("/*"))
            answer = self._rest.ask(repo.name, "GET", f"{_team_path(team)}/memberships/{quote(user.login, safe='')}")
            if answer.status == 200:
                return understood(answer, lambda data: bool(data["state"] == "active"))
            if answer.status == 404:
                self.team_is_visible(repo.name, team)  # Lets `unseen` name a team that does not exist.
                return False
            raise Unavailable("GitHub", "could not tell me who is in a team")

        return self._members.get((team, user.id), fetch, fresh=fresh)

    def _in_organization(self, repo: Repo, user: User, organization: str) -> bool:
        login = quote(user.login, safe="")
        try:
            status = self._rest.ask(repo.name, "GET", f"/orgs/{organization}/members/{login}").status
        except Refused:  # GitHub redirects a caller who is not a member, and tells it only of public members.
            status = self._rest.ask(repo.name, "GET", f"/orgs/{organization}/public_members/{login}").status
        if status == 403:
            log.error("the token may not read the organization's members; run prbot doctor", organization=organization)
        return status == 204


def _role_of(user: User, data: Any) -> Role:
    who = data.get("user") or {}
    if who.get("id", user.id) != user.id:  # The login has changed hands since the comment.
        return Role.NONE
    if data["permission"] in ("admin", "maintain", "write"):
        return Role.COMMITTER
    triage = (who.get("permissions") or {}).get("triage") or data.get("role_name") == "triage"
    return Role.TRIAGE if triage else Role.NONE


def _team_path(team: str) -> str:
    return "/orgs/{}/teams/{}".format(*team.split("/"))
