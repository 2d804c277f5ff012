"""The parts of GitHub's objects that the bot reads, in webhooks and in REST lists alike."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, model_validator

from bot.events.values import PullChanged, Said, TextKind
from bot.model import PullInfo, Repo, Thread, User, pull_info

Id = Annotated[int, Field(gt=0, lt=2**63)]
Commit = Annotated[str, Field(pattern=r"^[0-9A-Za-z]{1,64}$")]


class Shape(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Account(Shape):
    id: int
    login: Annotated[str, Field(pattern=r"^[^\x00-\x20]{1,100}$")]
    type: str | None = None


def person(account: Account | None) -> User | None:
    if account is None or account.login == "ghost":  # It stands for every deleted account.
        return None
    return User(account.id, account.login, account.type == "Bot" or account.login.endswith("[bot]"))


class RepositoryShape(Shape):
    id: Id
    full_name: Annotated[str, Field(pattern=r"^[\w.-]+/[\w.-]+$")]
    private: bool = False


class Text(Shape):
    """What a comment, a review and a description share."""

    node_id: str | None = None
    user: Account | None = None
    body: str | None = None
    created_at: AwareDatetime
    updated_at: AwareDatetime | None = None

    @property
    def created(self) -> float:
        return self.created_at.timestamp()

    @property
    def changed(self) -> float:
        return (self.updated_at or self.created_at).timestamp()

    def said(self, thread: Thread, kind: TextKind, number: int, **more: Any) -> list[Said]:
        """This text as a list of one event, or of none if it is empty or its writer's account is gone."""
        user = person(self.user)
        if user is None or not self.body:
            return []
        at = self.changed if more.keys() & {"before", "drafted"} else self.created
        return [Said(thread, kind, number, user, self.body, at, **more)]


class Comment(Text):
    id: Id
    in_reply_to_id: Id | None = None
    issue_url: str | None = None
    pull_request_url: str | None = None

    def said_in(self, thread: Thread, kind: TextKind, **more: Any) -> list[Said]:
        under = (self.in_reply_to_id or self.id) if kind == "diff" else None
        return self.said(thread, kind, self.id, under=under, **more)


class ReviewShape(Text):
    id: Id
    created_at: AwareDatetime = Field(validation_alias="submitted_at")
    commit_id: Commit | None = None

    def said_in(self, thread: Thread, **more: Any) -> list[Said]:
        return self.said(thread, "review", self.id, commit=self.commit_id, **more)


class Issue(Text):
    number: Id
    created_at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    state: str | None = None
    pull_request: dict[str, Any] | None = None

    def thread(self, repo: Repo) -> Thread:
        is_pull = isinstance(self, PullShape) or self.pull_request is not None
        return Thread(repo, self.number, is_pull, self.state != "closed", person(self.user), self.created)


class HeadShape(Shape):
    sha: Commit


class Base(Shape):
    ref: str


class PullShape(Issue):
    head: HeadShape
    base: Base
    closed_at: AwareDatetime | None = None
    merged_at: AwareDatetime | None = None
    merged: bool | None = None
    author_association: str | None = None
    info: PullInfo | None = None

    @model_validator(mode="before")
    @classmethod
    def _with_info(cls, data: Any) -> Any:
        with suppress(AttributeError, LookupError, TypeError):  # The fields' own checks then name what is wrong.
            return data | {"info": pull_info(data)}
        return data

    def change(self, repo: Repo, action: str, **more: Any) -> PullChanged:
        return PullChanged(
            self.thread(repo),
            action,
            at=self.closed_at.timestamp() if action == "closed" and self.closed_at else self.changed,
            head=self.head.sha,
            base=self.base.ref,
            merged=bool(self.merged or self.merged_at),
            newcomer=self.author_association not in ("OWNER", "MEMBER", "COLLABORATOR", "CONTRIBUTOR"),
            info=self.info,
            **more,
        )
