"""Parses a webhook's body into events."""

from collections.abc import Callable
from typing import Any

from pydantic import Field, ValidationError, model_validator
from pydantic_core import from_json

from bot.ci.checks import CheckReport, CheckState, CommitCheck
from bot.events.shapes import Account, Comment, Commit, Issue, PullShape, RepositoryShape, ReviewShape, Shape, person
from bot.events.values import CommitChecked, Event, LabelsChanged
from bot.model import Repo


class Malformed(Exception):
    """A payload has the wrong shape. The message names the field but not its value, which anyone may have written."""


class _Envelope(Shape):
    repository: RepositoryShape


class _Before(Shape):
    text: str | None = Field(None, alias="from")


class _Changes(Shape):
    body: _Before | None = None
    title: _Before | None = None
    base: Any = None


class _Action(Shape):
    action: str
    sender: Account | None = None
    changes: _Changes | None = None

    def edit_fields(self, writer: Account | None, first_action: str) -> dict[str, Any] | None:
        """The fields of `Said` that describe an edit. Empty for a text's first version, and None if no text is new."""
        if self.action == first_action:
            return {}
        if self.action != "edited" or not self.changes or not self.changes.body:
            return None
        by_writer = self.sender and writer and self.sender.id == writer.id
        return {"before": self.changes.body.text or "", "editor": "writer" if by_writer else "other"}


class _IssueComment(_Action):
    issue: Issue
    comment: Comment

    def events(self, repo: Repo) -> list[Event]:
        fields = self.edit_fields(self.comment.user, "created")
        return [] if fields is None else [*self.comment.said_in(self.issue.thread(repo), "comment", **fields)]


class _DiffComment(_Action):
    pull_request: PullShape
    comment: Comment

    def events(self, repo: Repo) -> list[Event]:
        fields = self.edit_fields(self.comment.user, "created")
        if fields == {}:  # A comment in a draft review is created when it is typed, and updated when submitted.
            fields = {"drafted": self.comment.created_at.timestamp()}
        return [] if fields is None else [*self.comment.said_in(self.pull_request.thread(repo), "diff", **fields)]


class _Review(_Action):
    pull_request: PullShape
    review: ReviewShape

    @model_validator(mode="before")
    @classmethod
    def _date_the_review(cls, data: Any) -> Any:
        """`submitted_at` may be null. The review then takes the pull request's last change, which it has caused."""
        review, pull = data.get("review"), data.get("pull_request")
        if isinstance(review, dict) and isinstance(pull, dict) and not review.get("submitted_at"):
            return data | {"review": review | {"submitted_at": pull.get("updated_at")}}
        return data

    def events(self, repo: Repo) -> list[Event]:
        review, pull = self.review, self.pull_request
        events: list[Event] = []
        if (fields := self.edit_fields(review.user, "submitted")) is not None:
            if fields and not review.updated_at:  # Older payloads do not say when a review was edited.
                review.updated_at = pull.updated_at
            events += review.said_in(pull.thread(repo), **fields)
        return events if self.action == "edited" else [*events, pull.change(repo, "reviewed")]


class _LabelShape(Shape):
    name: str


class _Described(_Action):
    # A payload with either key is refused. GitHub does not sign the event's name, so someone could replay a
    # comment's payload as an `issues` or `pull_request` event, to run the description's commands again.
    comment: None = None
    review: None = None

    def description(self, issue: Issue, repo: Repo) -> list[Event]:
        if (fields := self.edit_fields(issue.user, "opened")) is None:
            return []
        if isinstance(issue, PullShape) and self.action == "opened":
            fields["commit"] = issue.head.sha
        return [*issue.said(issue.thread(repo), "description", issue.number, **fields)]


class _Issues(_Described):
    issue: Issue

    def events(self, repo: Repo) -> list[Event]:
        return self.description(self.issue, repo)


class _PullRequest(_Described):
    pull_request: PullShape
    label: _LabelShape | None = None

    def events(self, repo: Repo) -> list[Event]:
        events = self.description(self.pull_request, repo)
        if self.action == "edited" and not (self.changes and (self.changes.title or self.changes.base)):
            return events
        label = self.label and self.label.name
        retargeted = bool(self.changes and self.changes.base)
        return [
            self.pull_request.change(repo, self.action, retargeted=retargeted, label=label, by=person(self.sender)),
            *events,
        ]


class _Status(Shape):
    id: int = 0
    sha: Commit
    context: str = ""
    state: str
    target_url: str | None = None

    def events(self, repo: Repo) -> list[Event]:
        check = CommitCheck(self.context, CheckState.of(self.state), (self.target_url or "")[:2000])
        return [CommitChecked(repo, self.sha, check.state.finished, check.url, CheckReport(check, id=self.id))]


class _Suite(Shape):
    id: int = 0


class _Run(Shape):
    id: int = 0
    head_sha: Commit
    name: str = ""
    conclusion: str | None = None
    details_url: str | None = None
    check_suite: _Suite = Field(default_factory=_Suite)


class _CheckRun(Shape):
    check_run: _Run

    def events(self, repo: Repo) -> list[Event]:
        run = self.check_run
        check = CommitCheck(
            run.name, CheckState.of(run.conclusion), (run.details_url or "")[:2000], suite=run.check_suite.id
        )
        report = CheckReport(check, run.id)
        return [CommitChecked(repo, run.head_sha, run.conclusion is not None, report=report)]


class _EndedSuite(_Suite):
    head_sha: Commit


class _CheckSuite(Shape):
    check_suite: _EndedSuite

    def events(self, repo: Repo) -> list[Event]:
        report = CheckReport(CommitCheck("", CheckState.PASSED, suite=self.check_suite.id))
        return [CommitChecked(repo, self.check_suite.head_sha, True, report=report)]


class _Labels(Shape):
    def events(self, repo: Repo) -> list[Event]:
        return [LabelsChanged(repo)]


_PULL_ACTIONS = "opened reopened closed synchronize edited ready_for_review converted_to_draft labeled unlabeled"
# Each event's shape, and the actions that matter. None: all of them.
_EVENTS: dict[str, tuple[Any, list[str] | None]] = {
    "issue_comment": (_IssueComment, ["created", "edited"]),
    "pull_request_review_comment": (_DiffComment, ["created", "edited"]),
    "pull_request_review": (_Review, ["submitted", "edited", "dismissed"]),
    "issues": (_Issues, ["opened", "edited"]),
    "pull_request": (_PullRequest, [*_PULL_ACTIONS.split(), "review_requested", "review_request_removed"]),
    "status": (_Status, None),
    "check_run": (_CheckRun, None),
    "check_suite": (_CheckSuite, ["completed"]),
    "label": (_Labels, None),
}


def read_event(name: str, body: bytes | str, served: Callable[[int, str], str | None]) -> list[Event]:
    """The events in one webhook, whose `X-GitHub-Event` is `name`. Raises `Malformed`.

    `served` takes a repository's id and name, and gives its key in the configuration if the bot serves it.
    """
    try:
        payload = from_json(body, cache_strings="keys")
    except ValueError:
        raise Malformed("the body is not JSON") from None
    if not isinstance(payload, dict):
        raise Malformed("the body is not a JSON object")
    if name not in _EVENTS:
        return []
    shape, actions = _EVENTS[name]
    if actions and isinstance(payload.get("action"), str) and payload["action"] not in actions:
        return []
    try:
        repository = _Envelope.model_validate(payload).repository
        if (key := served(repository.id, repository.full_name)) is None:
            return []
        repo = Repo(repository.id, repository.full_name, key, repository.private)
        return list(shape.model_validate(payload).events(repo))
    except ValidationError as error:
        first = error.errors()[0]
        raise Malformed(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
