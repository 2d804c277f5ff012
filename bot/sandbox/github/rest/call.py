"""One REST request: who is asking, what they may reach, and what they sent."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from bot.sandbox.github.errors import ApiError, invalid, not_found
from bot.sandbox.github.pulls import PullRequest
from bot.sandbox.github.shapes import Site, identity
from bot.sandbox.server import Request

if TYPE_CHECKING:
    from bot.sandbox.github.accounts import Token, User
    from bot.sandbox.github.apps import App
    from bot.sandbox.github.issues import Issue
    from bot.sandbox.github.limits import Key
    from bot.sandbox.github.repos import Repo
    from bot.sandbox.github.service import GitHub


class Call:
    repo: Repo  # Set for paths under a repository.

    def __init__(self, gh: GitHub, request: Request) -> None:
        self.gh, self.request = gh, request
        self.site = Site(request.origin + gh.prefix, request.origin)
        self.path = request.path.removeprefix(gh.prefix)
        self.canonical_url = self.site.api + self.path
        self.is_graphql = request.method == "POST" and request.path == gh.graphql_path
        self.writes = request.method != "GET" and not self.is_graphql
        self.params: dict[str, str] = {}
        self.token: Token | None = None
        self.app: App | None = None  # Set where the request bears an App's JWT.

    @property
    def user(self) -> User:
        if not self.token:
            raise ApiError(401, "Bad credentials" if self.app else "Requires authentication")
        return self.token.user

    @property
    def is_installation(self) -> bool:
        return bool(self.token and self.token.installation)

    @property
    def quota_key(self) -> Key | None:
        if not (token := self.token):
            return None if self.app else ("", 0)
        return token.user.login.lower(), token.installation.id if token.installation else 0

    def enter(self, repo: Repo | None, rest: str) -> None:
        """A repository that the caller may not see is answered like one that does not exist."""
        if self.app and rest != "/installation":
            raise ApiError(401, "Bad credentials")
        if not repo:
            raise not_found()
        self.repo, self.canonical_url = repo, f"{self.site.api}/repositories/{repo.id}{rest}"
        if repo.private and not self.app and not (self.token and self.has_role("read")):
            raise not_found()

    def has_role(self, level: str) -> bool:
        """Whether the caller can use this role here. An installation has none, and goes by its permissions instead."""
        role = self.repo.role_of(self.user)
        return bool(self.token and self.token.reaches(self.repo)) and (self.is_installation or role.covers(level))

    def need(self, *names: str) -> None:
        """Demands one of these permissions: to write if the request writes, and otherwise to read."""
        token, level = self.token, "write" if self.writes else "read"
        if token and token.permissions is not None:
            foreign = self.writes and not token.reaches(self.repo)
            if foreign or not any(token.permissions.get(name) in (level, "write") for name in names):
                raise self.inaccessible("; ".join(f"{name}={level}" for name in names))
        elif self.writes and not self.has_role("read"):
            raise not_found()
        if self.writes and self.repo.archived:
            raise ApiError(403, "Repository was archived so is read-only.")

    def inaccessible(self, accepted: str = "") -> ApiError:
        who = "integration" if self.is_installation else "personal access token"
        headers = {"X-Accepted-GitHub-Permissions": accepted} if accepted else None
        return ApiError(403, f"Resource not accessible by {who}", headers=headers)

    def thread(self) -> Issue:
        return self.reach(self.repo.threads.get(int(self.params["number"])))

    def pull(self) -> PullRequest:
        thread = self.repo.threads.get(int(self.params["number"]))
        if not isinstance(thread, PullRequest):
            raise not_found()
        self.reach(thread)
        return thread

    def reach(self, thread: Issue | None) -> Issue:
        if thread and thread.lagging and self.writes:
            node = f"Could not resolve to a node with the global id of '{identity('I', thread.issue_id)['node_id']}'."
            raise invalid(
                "Issue", "data", "unprocessable", node if self.gh.quirks.lag_names_node else "Issue not found"
            )
        if not thread or thread.lagging:
            raise not_found()
        self.need("pull_requests" if thread.is_pull else "issues")
        if thread.deleted:
            raise ApiError(410, "This issue was deleted")
        return thread

    def json(self) -> Any:
        try:
            return self.request.json() if self.request.body else {}
        except ValueError:
            raise ApiError(400, "Problems parsing JSON") from None

    def text(self, name: str) -> str:
        data = self.json()
        if not isinstance(data, dict) or not isinstance(value := data.get(name), str):
            raise ApiError(422, f'Invalid request.\n\n"{name}" wasn\'t supplied as a string.')
        return value

    def choice(self, name: str, *allowed: str) -> str:
        """A query parameter whose default is the first allowed value."""
        if (value := self.request.arg(name, allowed[0])) not in allowed:
            raise invalid("Request", name)
        return value

    def since(self) -> float:
        """The earliest `updated_at` that the request asks for."""
        if not (text := self.request.arg("since")):
            return 0
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            raise ApiError(422, "The since parameter needs to be in ISO 8601 format: YYYY-MM-DDTHH:MM:SSZ") from None
        second = int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
        return second if self.gh.quirks.since_is_inclusive else second + 1
