"""One entry of `ci.jobs`, and the options that hold for a job once every entry and default is applied."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from bot.config.kinds import BaseJobPath, JenkinsPath, Label, Names, as_list
from bot.config.placeholders import placeholders, taking
from bot.config.section import KeyMistake, Section

Allow = Literal["author", "approved", "committer"]
Start = Literal["jenkins", "command", "push"]
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def _parameter_name(name: str) -> str:
    if not name or "=" in name:
        raise ValueError(f"{name!r} is not the name of a parameter")
    if name in ("delay", "token", "cause"):
        raise ValueError(f"Jenkins takes {name} for an option of its own, so rename that parameter in the job")
    return name


ParameterName = Annotated[str, AfterValidator(_parameter_name)]
ParameterValue = Annotated[
    str,
    taking("number", "commit", "base", "repo", "id"),
    BeforeValidator(lambda value: "" if value is None else value, json_schema_input_type=str | None),
]


class JobEntry(Section):
    job: JenkinsPath | None = None
    """The job's full name in Jenkins. Without it, the key is a glob, and these options are for the jobs that match."""
    allow: Allow | None = None
    """Whether the author may start it: always, once the commit is approved, or never. Default: ci.allow."""
    start: Start | None = None
    """Who starts it after a push: Jenkins, nobody until a command, or the bot. Default: ci.start."""
    parameters: dict[ParameterName, ParameterValue] = Field(default_factory=dict)
    """What a plain job is passed. Values may hold {number}, {commit}, {base}, {repo} and {id}."""
    arguments: Annotated[tuple[ParameterName, ...], as_list] = ()
    """The parameters that a comment may set."""
    branches: Names = ()
    """Globs for the base branches that it is for. A leading ! takes one off. Default: all."""
    label: Label | None = None
    """It starts by itself only on pull requests with this label, which becomes protected."""
    status: str | bool = True
    """The name of a plain job's commit status, or false for none. Default: ci/NAME."""
    base_job: BaseJobPath | None = None
    """The job that builds the base branch, for `why`. It may hold {base}."""
    cancel_on_push: bool | None = None
    """A push stops this job's builds of older commits. Default: ci.cancel_on_push."""

    @field_validator("status", mode="plain", json_schema_input_type=str)
    @classmethod
    def _name_or_switch(cls, value: Any) -> str | bool:
        if isinstance(value, bool):
            return value
        if not isinstance(value, str) or not 0 < len(name := value.strip()) <= 255 or max(name) > "\uffff":
            raise ValueError("this must be false, or a name of up to 255 characters with no emoji")
        return _SWITCHES.get(name.lower(), name)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.label and self.label.startswith("!"):
            raise KeyMistake(("label",), "this takes the label that a pull request must have; ! is not supported")
        for name in self.arguments:
            if placeholders(self.parameters.get(name, "")):
                raise KeyMistake(("arguments",), f"the bot fills in {name}, so a comment may not set it")
        return self


def _path_alone(value: Any) -> Any:
    if value is None or isinstance(value, list):
        raise ValueError("give the job's full name in Jenkins, or a section of `key: value` lines")
    return {"job": value} if isinstance(value, str) else value


JobOrPath = Annotated[JobEntry, BeforeValidator(_path_alone, json_schema_input_type=JobEntry | str)]


@dataclass(frozen=True)
class JobOptions:
    """Everything that the configuration says about one job. `CI.options` makes it."""

    name: str
    plain: bool  # One Jenkins job serves every pull request, as opposed to a multibranch project.
    allow: Allow
    start: Start  # Never `jenkins` for a plain job.
    parameters: Mapping[str, str]  # Their placeholders are still to be filled in, with `fill`.
    arguments: tuple[str, ...]
    branches: tuple[str, ...]
    label: str | None
    status: str | None  # The commit status that the bot posts, if any.
    base_job: str | None  # It may hold `{base}`.
    cancel_on_push: bool

    def is_due(self, base_branch: str | None, labels: Iterable[str] | None) -> bool:
        """Whether it is for this base branch, and has its label. What is not known does not count against it."""
        has_label = not self.label or labels is None or self.label.casefold() in map(str.casefold, labels)
        return has_label and (base_branch is None or self.is_for(base_branch))

    def is_for(self, base_branch: str) -> bool:
        """Whether pull requests into that branch have this job. A `!` glob wins over the others."""
        wanted = [glob for glob in self.branches if not glob.startswith("!")] or ["*"]
        unwanted = [glob[1:] for glob in self.branches if glob.startswith("!")]
        return any(fnmatchcase(base_branch, g) for g in wanted) and not any(
            fnmatchcase(base_branch, g) for g in unwanted
        )
