"""The shape of `prbot.yml`. The docstrings of the fields become the JSON Schema's descriptions."""

import glob
from functools import cached_property
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, TypeAdapter, ValidationInfo, ValidatorFunctionWrapHandler, field_validator, model_validator

from bot.config.ci import CI, specificity
from bot.config.kinds import Authority, Handles, Label, Names, People, RepoOrPattern, Template, Url
from bot.config.patterns import covering, is_pattern, with_inherited
from bot.config.placeholders import placeholders
from bot.config.section import KeyMistake, Section, once_each


class GitHubSettings(Section):
    api_url: Url = "https://api.github.com"
    """GitHub's REST API. For Enterprise Server: https://HOST/api/v3."""
    writes_per_minute: Annotated[int, Field(ge=0)] | None = None
    """The pace of writes; 0 turns pacing off. Default: 80, and 0 on Enterprise Server."""
    ca_file: Authority | None = None
    """A PEM file with the private certificate authority to trust."""

    @field_validator("api_url")
    @classmethod
    def _not_the_site(cls, url: str) -> str:
        if urlsplit(url).hostname in ("github.com", "www.github.com"):
            raise ValueError("github.com's API is at https://api.github.com, which is the default")
        return url

    @property
    def enterprise_server(self) -> bool:
        return self.api_url.endswith("/api/v3")

    @property
    def web_url(self) -> str:
        return (
            self.api_url.removesuffix("/api/v3") if self.enterprise_server else self.api_url.replace("//api.", "//", 1)
        )

    @property
    def pace(self) -> int:
        if self.writes_per_minute is None:
            return 0 if self.enterprise_server else 80
        return self.writes_per_minute


class JenkinsSettings(Section):
    url: Url
    """Where the bot reaches Jenkins, with its context path if it has one."""
    public_url: Url | None = None
    """Where people reach Jenkins, for links. Default: url."""
    ca_file: Authority | None = None
    """A PEM file with the private certificate authority to trust."""


class LabelSettings(Section):
    allow: Literal["author", "anyone", "committer"] = "author"
    """Who may set ordinary labels, besides committers and people with the triage role."""
    protected: Names = ()
    """Globs for more labels that only committers may touch. A leading ! takes a label off the list."""


class StatusLabels(Section):
    work_in_progress: Label = "pr-work-in-progress"
    awaiting_testing: Label = "pr-awaiting-testing"
    awaiting_response: Label = "pr-awaiting-response"
    awaiting_merge: Label = "pr-awaiting-merge"
    awaiting_review: Label = "pr-awaiting-review"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for _, name in self)

    def has(self, label: str) -> bool:
        return label.casefold() in map(str.casefold, self.names)

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        once_each(self.names)
        return self


class RepoSettings(Section):
    committers: People = ()
    """Logins and org/team names that count as committers, besides everyone with write access."""
    ci: CI | None = None
    """Where Jenkins builds this repository. Leave it out for labels only, or give false to undo a pattern's."""
    labels: LabelSettings = Field(default_factory=LabelSettings)
    welcome: Literal["always", "first-time", "never"] = "always"
    """Which new pull requests get the welcome."""
    welcome_template: Template | None = None
    """The project's own wording of the welcome, as a Jinja template."""
    status_labels: StatusLabels | None = None
    """true keeps one status label on each open pull request. A mapping also renames them."""
    ignore_checks: Names = ()
    """Globs for the statuses, check runs and workflows that never count, such as an optional coverage report."""
    explain: Literal["on-request", "always"] = "on-request"
    """Whether failed builds are explained without being asked."""
    show_logs: Literal["if-private", "always", "never"] = "if-private"
    """Where text from build logs may be posted."""

    @property
    def protected_labels(self) -> tuple[str, ...]:
        """Every glob for `is_protected`: those of `labels.protected`, and the labels that start a job."""
        return (*self.labels.protected, *map(glob.escape, self.ci.job_labels if self.ci else ()))

    def for_repo(self, key: str, *, by_pattern: bool) -> Self:
        """These settings with `{name}` filled in for one repository."""
        return self.model_copy(update={"ci": self.ci.for_repo(key, by_pattern=by_pattern)}) if self.ci else self

    @field_validator("ci", mode="before", json_schema_input_type=CI | Literal[False, "false"] | None)
    @classmethod
    def _false_is_none(cls, value: Any) -> Any:
        return None if str(value).lower() == "false" else value

    @field_validator("status_labels", mode="before", json_schema_input_type=bool | StatusLabels)
    @classmethod
    def _switch(cls, value: Any) -> Any:
        if isinstance(value, str | bool):
            return {} if TypeAdapter(bool).validate_python(value) else None
        return value


class Settings(Section):
    names: Handles
    """The handles that the bot answers to. Replies and examples use the first."""
    admins: People = ()
    """Logins and org/team names that may do everything in every repository."""
    github: GitHubSettings = Field(default_factory=GitHubSettings)
    jenkins: JenkinsSettings | None = None
    sections: Annotated[dict[RepoOrPattern, RepoSettings], Field(min_length=1, alias="repos")]
    """The repositories to serve, by owner/name or by a pattern such as owner/*."""

    @cached_property
    def repos(self) -> dict[str, RepoSettings]:
        """The repositories that the file names outright, in lower case. `repo` also knows those of patterns."""
        named = (key for key in self.sections if not is_pattern(key))
        return {key: self.sections[key].for_repo(key, by_pattern=False) for key in named}

    @cached_property
    def patterns(self) -> tuple[str, ...]:
        return tuple(filter(is_pattern, self.sections))

    def repo(self, key: str) -> RepoSettings | None:
        """The settings of any owner/name in lower case, or None if the file does not cover it."""
        if key in self.repos:
            return self.repos[key]
        if key not in self._by_pattern and (patterns := covering(key, self.patterns)):
            self._by_pattern[key] = self.sections[patterns[-1]].for_repo(key, by_pattern=True)
        return self._by_pattern.get(key)

    @cached_property
    def _by_pattern(self) -> dict[str, RepoSettings]:
        return {}

    @field_validator("sections", mode="wrap")
    @classmethod
    def _inherit(cls, typed: Any, validate: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
        if isinstance(typed, dict):
            typed = with_inherited(typed)
            # Patterns go first, so that a mistake in one is not reported again for each section that inherits it.
            for pattern in sorted((key for key in typed if is_pattern(str(key))), key=specificity):
                validate({pattern: typed[pattern]})
        sections: dict[str, RepoSettings] = validate(typed)
        once_each(sections)
        lacks_jenkins = "jenkins" in info.data and info.data["jenkins"] is None  # An invalid one is not in `data`.
        for name, section in sections.items():
            if not section.ci:
                continue
            if lacks_jenkins:
                raise KeyMistake((name, "ci"), "with this, the file needs a jenkins section with its url")
            for path in section.ci.paths:
                if is_pattern(name) and set(placeholders(path)) - {"name"}:
                    raise KeyMistake((name, "ci"), f"in {path!r}, the only placeholder is {{name}}")
        return {name.lower(): section for name, section in sections.items()}
