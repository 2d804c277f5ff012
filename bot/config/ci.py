"""A repository's `ci` section: which jobs it has, and the options of each."""

import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PrivateAttr, model_validator

from bot.comments import phrase_errors
from bot.config.jobs import Allow, JobEntry, JobOptions, JobOrPath, Start
from bot.config.kinds import JenkinsPath, Names, Text, Trusted, as_list
from bot.config.placeholders import fill
from bot.config.section import KeyMistake, Section, once_each


def name_matches(name: str, glob: str) -> bool:
    """Whether a job's or repository's name is the glob or fits it, in any letter case."""
    return name.casefold() == glob.casefold() or fnmatchcase(name.casefold(), glob.casefold())


def is_glob(text: str) -> bool:
    return bool(re.search(r"[*?\[]", text))


def specificity(glob: str) -> tuple[bool, int]:
    """Sorts globs from the widest to the narrowest: by how many characters they fix, and a plain name last."""
    return not is_glob(glob), len(re.sub(r"[*?]|\[.*?\]", "", glob))


class CI(Section):
    project: JenkinsPath | None = None
    """The repository's one multibranch project."""
    folder: JenkinsPath | None = None
    """A folder in which each multibranch project is a job."""
    jobs: dict[Text, JobOrPath] = Field(default_factory=dict)
    """Each job's name, with its full name in Jenkins or a section of options."""
    exclude: Names = ()
    """Globs for projects in the folder that are not jobs."""
    all: Names = ()
    """What `[all]` starts, where one job starts the others. Default: every job."""
    groups: dict[Text, Annotated[Names, Field(min_length=1)]] = Field(default_factory=dict)
    """Names that stand for several jobs, each with globs for its jobs."""
    allow: Allow = "author"
    """Whether the author may start builds. Default: author for multibranch projects, approved for plain jobs."""
    trusted: Annotated[tuple[Trusted, ...], as_list] = ()
    """Whose pull requests need no approval: logins, org/team, org/* for every member, and Apps as name[bot]."""
    approval: Literal["commit", "pull-request"] = "commit"
    """Whether `ok to test` approves one commit, or later pushes too."""
    start: Start = "jenkins"
    """Who starts builds after a push: Jenkins, nobody until a command, or the bot."""
    cancel_on_push: bool | None = None
    """A push stops the builds of older commits. Default: only for jobs that the bot starts on a push."""
    cancel_on_close: bool = True
    """Closing a pull request without merging stops its builds."""
    phrases: dict[Text, Text] = Field(default_factory=dict)
    """Lines that are commands with no mention, each with its command. A final * takes the rest of the line."""
    remember_days: Annotated[int, Field(ge=0, le=3650)] = 90
    """How long failures are kept for `why`. 0 turns the memory off."""
    retry: Annotated[tuple[Literal["infrastructure", "broken on base"], ...], as_list] = ()
    """The verdicts on which the bot reruns a job by itself, once for a commit."""
    downstream: Annotated[tuple[JenkinsPath, ...], as_list] = ()
    """Folders, besides a job's own, whose builds `why` may read when that job started them."""

    _unconfirmed: frozenset[str] = PrivateAttr(frozenset())

    @property
    def unconfirmed(self) -> frozenset[str]:
        """The paths of `folder` and `named` that came from a pattern.

        Whoever creates a repository chooses its name, and so could aim a pattern at any job. Such a path therefore
        yields only multibranch projects whose source is that very repository, and may well yield none.
        """
        return self._unconfirmed

    @property
    def named(self) -> dict[str, str]:
        """The name and Jenkins path of each job that the file names. Those of `folder` must be asked of Jenkins."""
        project = {self.project.rpartition("/")[2]: self.project} if self.project else {}
        return project | {name: entry.job for name, entry in self.jobs.items() if entry.job}

    @property
    def starts_itself(self) -> bool:
        """Whether some job may be one that Jenkins does not build of its own accord."""
        return any(start not in (None, "jenkins") for start in (self.start, *(one.start for one in self.jobs.values())))

    @property
    def may_have_plain_jobs(self) -> bool:
        """Only Jenkins can say which of the jobs under `jobs` are plain."""
        return any(entry.job for entry in self.jobs.values())

    @property
    def acts_on_push(self) -> bool:
        """Whether a push may start or stop some job's builds through the bot."""
        stops = self.cancel_on_push or any(entry.cancel_on_push for entry in self.jobs.values())
        return self.may_have_plain_jobs or self.starts_itself or bool(stops)

    @property
    def committers_only(self) -> bool:
        """Whether no job at all lets the author start it."""
        return self.allow == "committer" and all(one.allow in (None, "committer") for one in self.jobs.values())

    @property
    def paths(self) -> list[str]:
        """Every place in Jenkins that jobs come from."""
        return [*([self.folder] if self.folder else []), *self.named.values()]

    @property
    def job_labels(self) -> tuple[str, ...]:
        """The labels that start a job."""
        return tuple(dict.fromkeys(entry.label for entry in self.jobs.values() if entry.label))

    def for_repo(self, key: str, *, by_pattern: bool) -> Self:
        """This section for one repository, with `{name}` filled in. `by_pattern`: the file does not name it."""

        def filled(path: str | None) -> str | None:
            return path and fill(path, {"name": key.partition("/")[2]})

        def filled_entry(entry: JobEntry) -> JobEntry:
            paths = entry.model_fields_set & {"job", "base_job"}
            return entry.model_copy(update={option: filled(getattr(entry, option)) for option in paths})

        values = dict(self) | {
            "project": filled(self.project),
            "folder": filled(self.folder),
            "jobs": {name: filled_entry(entry) for name, entry in self.jobs.items()},
            "downstream": tuple(map(filled, self.downstream)),
        }
        ci = self.model_construct(self.model_fields_set, **values)
        ci._unconfirmed = frozenset(str(filled(path)) for path in self.paths if by_pattern or "{name}" in path)
        return ci

    def in_all(self, jobs: Collection[str]) -> list[str]:
        """Those of the jobs that `[all]` stands for."""
        return self.expand(self.all or ["*"], jobs)

    def expand(self, names: Iterable[str], jobs: Collection[str]) -> list[str]:
        """Those of `jobs` that these names of jobs and groups stand for."""
        groups = {group.casefold(): globs for group, globs in self.groups.items()}
        globs = [glob for name in names for glob in groups.get(name.casefold(), (name,))]
        return [job for job in jobs if any(name_matches(job, glob) for glob in globs)]

    def options(self, name: str, *, plain: bool) -> JobOptions:
        """One job's options. Its own entry wins over globs, a narrower glob over a wider, and those over `ci.*`."""
        if (name, plain) not in self._resolved:
            self._resolved[name, plain] = self._resolve(name, plain)
        return self._resolved[name, plain]

    @cached_property
    def _resolved(self) -> dict[tuple[str, bool], JobOptions]:
        return {}

    def _resolve(self, name: str, plain: bool) -> JobOptions:
        given: dict[str, Any] = {key: getattr(self, key) for key in self.model_fields_set}
        parameters: dict[str, str] = {}
        for key in sorted((key for key in self.jobs if name_matches(name, key)), key=specificity):
            entry = self.jobs[key]
            given |= {option: getattr(entry, option) for option in entry.model_fields_set}
            parameters |= entry.parameters
        start = given.get("start", "jenkins")
        if plain and start == "jenkins":
            start = "push"
        status = given.get("status", True) if plain else False
        return JobOptions(
            name=name,
            plain=plain,
            allow=given.get("allow", "approved" if plain else "author"),
            start=start,
            parameters=parameters,
            arguments=given.get("arguments", ()),
            branches=given.get("branches", ()),
            label=given.get("label"),
            status=f"ci/{name}" if status is True else status or None,
            base_job=given.get("base_job"),
            cancel_on_push=given.get("cancel_on_push", start == "push"),
        )

    @model_validator(mode="after")
    def _says_where_jobs_are(self) -> Self:
        if self.project and self.folder:
            raise ValueError("give only one of project and folder")
        if not self.folder and not self.named:
            raise ValueError("give project, folder, or an entry under jobs that names its job")
        if self.exclude and not self.folder:
            raise KeyMistake(("exclude",), "this works only with folder")
        return self

    @model_validator(mode="after")
    def _jobs_are_distinct(self) -> Self:
        once_each(self.jobs)
        names, paths = set(), set()
        named = [(self.project.rpartition("/")[2], self.project)] if self.project else []
        for name, path in named + [(name, entry.job) for name, entry in self.jobs.items() if entry.job]:
            if name in self.jobs and re.search("[*?]", name):
                raise KeyMistake(("jobs", name), "a glob gives options for other jobs, so it takes no job of its own")
            if name.casefold() in names:
                raise KeyMistake(("jobs", name), "project has this name already; leave out job to give it options")
            if path.casefold() in paths:
                raise KeyMistake(("jobs", name), f"{path!r} is there twice, and its builds could not be told apart")
            names.add(name.casefold())
            paths.add(path.casefold())
        return self

    @model_validator(mode="after")
    def _statuses_are_distinct(self) -> Self:
        """Two jobs with one status would overwrite each other's result, unless they are for different branches."""
        owners: dict[str, JobOptions] = {}
        for job in (self._resolve(name, plain=True) for name in self.named):
            other = owners.setdefault(job.status.casefold(), job) if job.status else job
            if other is not job and (job.branches == other.branches or not (job.branches and other.branches)):
                raise KeyMistake(("jobs", job.name, "status"), f"{other.name} posts the status {job.status!r} too")
        return self

    @model_validator(mode="after")
    def _phrases_are_commands(self) -> Self:
        if errors := phrase_errors(self.phrases):
            wrong = [key for key, command in self.phrases.items() if phrase_errors({key: command}) == errors[:1]]
            raise KeyMistake(("phrases", *wrong[:1]), errors[0])
        return self

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        once_each(self.groups)
        for group in self.groups:
            if group.casefold() in ("all", "failed", *map(str.casefold, self.named)):
                raise KeyMistake(("groups", group), f"in a command, {group} means something else already")
        if self.folder or "{name}" in (self.project or ""):  # The jobs are not known yet, so `doctor` checks these.
            return self
        used: list[tuple[tuple[str, ...], str]] = [(("jobs", key), key) for key in self.jobs]
        used += [(("groups", group), name) for group, names in self.groups.items() for name in names]
        used += [(("all",), name) for name in self.all]
        for place, name in used:
            if not is_glob(name) and not self.expand([name], self.named):
                hint = ". To add it, give its full name in Jenkins as `job`" if place[0] == "jobs" else ""
                raise KeyMistake(place, f"{name!r} is no job; the jobs are {', '.join(self.named)}{hint}")
        return self
