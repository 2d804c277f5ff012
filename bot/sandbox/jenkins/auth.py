"""Who is calling: tokens, passwords, sessions and crumbs."""

import base64
import hashlib
import re
import secrets
from dataclasses import dataclass
from typing import Literal

from ..server import Request
from .pages import Refusal

Permission = Literal["Discover", "Read", "Build", "Cancel"]
CRUMB_HEADER = "Jenkins-Crumb"


@dataclass
class User:
    name: str
    token: str | None = None
    password: str | None = None
    permissions: frozenset[Permission] = frozenset()  # On every item, unless `Item.permit` says otherwise.
    overall_read: bool = False

    @property
    def is_anonymous(self) -> bool:
        return self.name == "anonymous"

    def refusal(self, permission: str | None) -> Refusal:
        """None is for an item that the user may discover but not read, where Jenkins names no permission."""
        if self.is_anonymous:
            return Refusal(403, "Authentication required", head="<meta http-equiv='refresh' content='1;url=/login'/>")
        if permission is None:
            return Refusal(403, "Please login to access this job")
        required = "hudson.model." + ("Hudson.Read" if permission == "Overall" else f"Item.{permission}")
        headers = {"X-You-Are-Authenticated-As": self.name, "X-Required-Permission": required}
        return Refusal(403, f"{self.name} is missing the {required} permission", headers)


class Security:
    def __init__(self) -> None:
        self.anonymous = User("anonymous")
        self.users: dict[str, User] = {}
        self._sessions: set[str] = set()
        self._salt = secrets.token_hex(8)

    def identify(self, request: Request) -> tuple[User, bool]:
        """The caller, and whether they gave an API token."""
        scheme, _, encoded = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "basic":
            return self.anonymous, False
        try:
            name, _, secret = base64.b64decode(encoded).decode().partition(":")
        except ValueError:
            name = secret = ""
        user = self.users.get(name.lower())
        if not user or secret not in (user.token, user.password):
            raise Refusal(401, "Unauthorized", {"WWW-Authenticate": 'Basic realm="Jenkins"'})
        return user, secret == user.token

    def issue_crumb(self, request: Request, user: User, cookie_path: str) -> tuple[str, dict[str, str]]:
        """The crumb, and the headers that open a session if the caller has none."""
        if session := self._session(request):
            return self._crumb(user, session), {}
        self._sessions.add(session := secrets.token_hex(12))
        return self._crumb(user, session), {"Set-Cookie": f"JSESSIONID.5a4d={session}; Path={cookie_path}; HttpOnly"}

    def check_crumb(self, request: Request, user: User) -> None:
        session = self._session(request)
        if not session or request.headers.get(CRUMB_HEADER, request.arg(CRUMB_HEADER)) != self._crumb(user, session):
            raise Refusal(403, "No valid crumb was included in the request")

    def end_sessions(self) -> None:
        self._sessions.clear()

    def _session(self, request: Request) -> str | None:
        match = re.search(r"JSESSIONID\.5a4d=(\w+)", request.headers.get("Cookie", ""))
        return match[1] if match and match[1] in self._sessions else None

    def _crumb(self, user: User, session: str) -> str:
        return hashlib.sha256(f"{user.name};{session};{self._salt}".encode()).hexdigest()
