"""The tree of named things, and who may see each."""

from __future__ import annotations

from typing import TYPE_CHECKING
from urllib.parse import quote

from .auth import Permission, User

if TYPE_CHECKING:
    from .controller import Jenkins


class Item:
    kind: str  # The Java class.

    def __init__(self, jenkins: Jenkins, parent: Item | None, name: str) -> None:
        self.jenkins, self.clock, self.parent, self.name = jenkins, jenkins.clock, parent, name
        self.display_name = name
        self.disabled = False
        self.children: dict[str, Item] = {}  # By lower-case name: a folder's items, or a matrix job's configurations.
        self.full_name: str = f"{parent.full_name}/{name}".lstrip("/") if parent else ""
        self.path: str = f"{parent.path}job/{quote(name, safe='')}/" if parent else ""  # Relative to the base URL.
        self._grants: dict[str, frozenset[Permission]] = {}
        if parent:
            if name.lower() in parent.children:
                raise ValueError(f"{self.full_name} already exists")
            parent.children[name.lower()] = self

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.full_name}>"

    @property
    def url(self) -> str:
        """As Jenkins gives it: on the root URL."""
        return self.jenkins.public_url + self.path

    @property
    def full_display_name(self) -> str:
        above = f"{self.parent.full_display_name} » " if self.parent and self.parent.parent else ""
        return above + self.display_name

    @property
    def in_disabled_folder(self) -> bool:
        return self.parent is not None and (self.parent.disabled or self.parent.in_disabled_folder)

    def permit(self, user: str, *permissions: Permission) -> None:
        """Gives the user exactly these permissions, here and below."""
        self._grants[user] = frozenset(permissions)

    def allows(self, user: User, permission: Permission) -> bool:
        if user.name in self._grants:
            return permission in self._grants[user.name]
        return self.parent.allows(user, permission) if self.parent else permission in user.permissions

    def require(self, user: User, permission: Permission) -> None:
        if not self.allows(user, permission):
            raise user.refusal(permission)

    def delete(self) -> None:
        with self.clock:
            for child in list(self.children.values()):
                child.delete()
            if self.parent:
                self.parent.children.pop(self.name.lower(), None)


class Folder(Item):
    kind = "com.cloudbees.hudson.plugins.folder.Folder"


class Root(Folder):
    kind = "hudson.model.Hudson"
