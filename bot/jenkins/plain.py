"""The driver for a plain job: one freestyle, Pipeline or matrix job, whose parameters name the pull request."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from bot import parallel
from bot.ci import Activity, Build, JobState, Order, Origin, Parameter, PullRef, SharedBuilds, Ticket, parameters
from bot.ci.driver import RECENT_BUILDS
from bot.config import JobOptions, fill, placeholders
from bot.jenkins import values
from bot.jenkins.client import Jenkins
from bot.jenkins.driver import MOST_BUILDS, JenkinsDriver
from bot.model import Refused, Repo, digest

MOST_KEPT = 20  # Last results of one pull request, one for each commit, base and set of arguments.
RUNNING_SHARED_FOR = 10  # Seconds for which one reading of the executors serves every pull request.
MOST_SEARCHED = 1000  # Builds that are read one by one, after a lost answer and a long outage.


@dataclass(frozen=True)
class _Target:
    """What a build's parameters say that it is for."""

    number: int
    commit: str
    base_branch: str | None
    base_commit: str | None
    names_repo: bool  # The parameters say which repository, and not only which number.


@dataclass(frozen=True)
class _Listing:
    """One reading of the job, sorted by pull request number. All its pull requests share it."""

    job: Any
    queue: list[Any] | None
    items: dict[int, list[Any]]
    builds: dict[int, list[Any]]


class Plain(JenkinsDriver):
    def __init__(self, jenkins: Jenkins, path: str, repo: Repo, options: JobOptions) -> None:
        self._templates = parameters.UNASKED | dict(options.parameters)
        self._constants = {name: value for name, value in self._templates.items() if not placeholders(value)}
        super().__init__(jenkins, filled_in=set(self._templates) - set(self._constants) - {parameters.PHRASE})
        self._path, self._repo, self._options = path, repo, options
        self._last: _Listing | None = None

    def read(self, pull: PullRef, *, builds: int = RECENT_BUILDS) -> list[JobState]:
        """Jenkins lists 100 builds, which on a busy job is less than a day's. Older ones come from `pull.earlier`."""
        listing = self._listing(pull.since)
        items = self._ours(listing.items.get(pull.number, ()), pull)
        listed = self._ours(listing.builds.get(pull.number, ()), pull)
        state = self._state(self._path, listing.job, items, listed)
        by_number = {build.number: build for build in state.builds}
        listed_numbers = {data["number"] for data in listing.job.get("builds", ())}
        for old in pull.earlier(self._path):
            is_listed = old.number in listed_numbers
            new = by_number.get(old.number) if is_listed else self._unlisted(old, pull, state.parameters)
            if new:
                by_number[old.number] = _reconciled(old, new)
        newest_first = sorted(by_number.values(), key=lambda build: (build.started, build.number), reverse=True)
        state = pull.as_first_seen(replace(state, builds=tuple(newest_first)))
        return [replace(state, builds=_worth_keeping(state.builds, builds))]

    def activity(self, since: float) -> Mapping[int, Activity]:
        listing = self._listing(since)

        def of_pull(number: int) -> Activity:
            queued = [item["id"] for item in listing.items.get(number, ())]
            builds = [self._build(self._path, data, {}) for data in listing.builds.get(number, ())]
            shown = queued, [(build.number, build.started, build.result, build.fetched) for build in builds]
            unfinished = bool(queued) or not all(build.result for build in builds)
            return Activity(digest(str(shown), 8), unfinished=unfinished)

        return {number: of_pull(number) for number in {*listing.items, *listing.builds}}

    def read_shared(self, pull: Callable[[int], PullRef], numbers: range | None = None) -> SharedBuilds:
        if (job := self._jenkins.job(self._path, 0 if numbers else MOST_BUILDS)) is None:
            return SharedBuilds()
        if numbers:
            builds = [data for data in parallel.in_turns(self._read_build, numbers) if data]
            may_be_more = bool(builds)
        else:
            builds = job.get("builds", [])
            may_be_more = len(builds) == MOST_BUILDS
        declared = self._declared(job)
        by_pull = {
            number: [self._build(self._path, data, declared) for data in self._ours(of_number, pull(number))]
            for number, of_number in self._by_pull(builds).items()
        }
        oldest = min((data.get("timestamp", 0) / 1000 for data in builds), default=0)
        return SharedBuilds([data["number"] for data in builds], oldest, by_pull, may_be_more)

    def read_branch(self, branch: str, *, builds: int) -> JobState | None:
        """The builds of `base_job`, less any that are for a pull request, another branch or another repository."""
        if not self._options.base_job or (job := self._jenkins.job(path := self.branch_path(branch), builds)) is None:
            return None
        of_branch = [build for build in job.get("builds", ()) if self._is_of_branch(build, branch)]
        return self._state(path, job, (), of_branch)

    def branch_path(self, branch: str) -> str:
        return fill(self._options.base_job or "", {"base": values.job_name(branch)})

    def takes_builds(self, since: float) -> bool | None:
        return True

    def expect_pull(self, *, scan: bool) -> None:
        """`read` always finds the job, or raises."""

    def commit_asked(self, state: JobState, order: Order) -> str | None:
        self._values(state, order)
        return order.pull.head if order.pull else None

    def start(self, state: JobState, order: Order) -> int | None:
        return self._jenkins.trigger(self._path, self._values(state, order), parameterized=True, hurry=order.hurry)

    def started_by_server(self, state: JobState) -> bool:
        """Jenkins has no rule of its own on whose code a plain job builds, so its builds vouch for nothing."""
        return False

    def pull_linked(self, url: str) -> int | None:
        return None

    def _values(self, state: JobState, order: Order) -> dict[str, str]:
        """Everything that the build is passed. Raises `Refused` if that is too little, or unsafe."""
        pull = order.pull
        assert pull
        templates = parameters.templates(state.parameters, self._options.parameters)
        used = {placeholder for template in templates.values() for placeholder in placeholders(template)}
        if missing := [what for what in ("number", "commit") if what not in used]:
            raise Refused(
                "the job",
                f"declares no parameter for the pull request's {' or '.join(missing)}, so it could not tell what to "
                "build; `prbot doctor` shows an operator what to add",
            )
        owner, _, name = self._repo.name.partition("/")
        filling = {
            "number": str(pull.number),
            "commit": pull.head,
            "base": pull.base,
            "base_commit": pull.base_commit,
            "branch": pull.branch,
            "repo": self._repo.name,
            "owner": owner,
            "name": name,
            "url": pull.url,
            "author": pull.author,
            "commenter": order.asked_by,
            "id": order.id,
            "phrase": "",
        }
        if any(what in used and not parameters.is_safe(filling[what]) for what in parameters.TYPED_BY_PEOPLE):
            raise Refused("the branch's name", f"is not safe to pass to Jenkins; use only {parameters.ALPHABET}")
        return {name: fill(template, filling) for name, template in templates.items()} | dict(order.arguments)

    def _listing(self, since: float) -> _Listing:
        """One request. A job shows only one of its queue items, so if it has any, the whole queue is read too."""
        previous = self._last
        if previous and previous.queue is not None:  # It will probably be needed again, so it is read meanwhile.
            parallel.start(self._jenkins.queue, since)
        if (job := self._jenkins.job(self._path, MOST_BUILDS, since)) is None:
            raise Refused("Jenkins", "no longer shows me this job; `prbot doctor` tells an operator more", 404)
        # Such a job may be queued without showing it. See `Jenkins.hides_queue`.
        hides_queue = job.get("_class", "").endswith("WorkflowJob") and "disabled" not in job
        queue = self._jenkins.queue(since) if job.get("queueItem") or hides_queue else None
        listing = self._last  # Another thread may have sorted the same answers by now.
        if not listing or listing.job is not job or listing.queue is not queue:
            self._last = listing = self._sorted(job, queue)
        return listing

    def _sorted(self, job: Any, queue: list[Any] | None) -> _Listing:
        in_queue = [item for item in queue or () if values.is_item_of(item, self._path)]
        items = {item["id"]: item for item in (job.get("queueItem"), *in_queue) if item}
        return _Listing(job, queue, self._by_pull([*items.values()]), self._by_pull(job["builds"]))

    def _by_pull(self, runs: list[Any]) -> dict[int, list[Any]]:
        grouped: dict[int, list[Any]] = {}
        for run in runs:
            if target := self._target_of(run):
                grouped.setdefault(target.number, []).append(run)
        return grouped

    def _target_of(self, run: Any) -> _Target | None:
        """None unless the parameters agree on one number and one commit, and name no other repository."""
        said = parameters.read_back(self._templates, given := values.parameters(run))
        numbers, commits = said.get("number", ()), said.get("commit", ())
        if len(numbers) != 1 or len(commits) != 1 or not self._may_be_our_repo(said):
            return None
        number = int(min(numbers))
        if not all(parameters.is_ref_of_pull(ref, number) for ref in parameters.refs_given(self._templates, given)):
            return None
        branch, base = (min(said.get(what, ()), default=None) for what in ("base", "base_commit"))
        return _Target(number, min(commits), branch, base, names_repo=_names_repo(said))

    def _is_of_branch(self, build: Any, branch: str) -> bool:
        """Whether a build of `base_job` stands for the branch: nothing that Jenkins shows of it says otherwise."""
        said = parameters.read_back(self._templates, given := values.parameters(build))
        if "number" in said or said.get("base", {branch}) != {branch} or not self._may_be_our_repo(said):
            return False
        if "commit" in said and values.origin(build, "")[0] is Origin.PERSON:  # They may have picked any commit.
            return False
        if not all(parameters.is_ref_of_branch(ref, branch) for ref in parameters.refs_given(self._templates, given)):
            return False
        names_branch = "base" in said or "base" in placeholders(self._options.base_job or "")
        checkouts = values.checkouts(build)
        ours = [one for one in checkouts if self._is_of_our_repo(one)]
        checked_out = [] if names_branch else [ref for one in ours for ref in one.branches]
        if checked_out and not any(parameters.is_ref_of_branch(ref, branch) for ref in checked_out):
            return False
        return bool(ours) or _names_repo(said) or not any(one.remotes for one in checkouts)

    def _may_be_our_repo(self, said: Mapping[str, set[str]]) -> bool:
        """False if the parameters name another repository, or another owner."""
        ours = {self._repo.name.lower(), self._repo.key}
        repos, owners, names = ({one.lower() for one in said.get(part, ())} for part in ("repo", "owner", "name"))
        parts = (one.partition("/") for one in ours)
        return repos <= ours and any(owners <= {owner} and names <= {name} for owner, _, name in parts)

    def _ours(self, runs: Iterable[Any], pull: PullRef) -> list[Any]:
        """Those of these builds or queue items that are for this pull request."""
        return [run for run in runs if self._is_ours(run, pull)]

    def _is_ours(self, run: Any, pull: PullRef) -> bool:
        """Repositories that share a job also share numbers, so one that names no repository is known by its commit."""
        target = self._target_of(run) if run else None
        return bool(target and target.number == pull.number and (target.names_repo or pull.had_head(target.commit)))

    def _unlisted(self, old: Build, pull: PullRef, declared: Mapping[str, Parameter]) -> Build | None:
        """How a build stands that has left the job's list. None if it was discarded before its end was seen."""
        if old.result or (pull.awaiting_end and self._still_runs(old, pull.since)):
            return old
        data = self._read_build(old.number)
        return self._build(self._path, data, declared) if self._is_ours(data, pull) else None

    def _still_runs(self, build: Build, since: float) -> bool:
        """One request answers this for every build that has left a job's list, in place of one for each."""
        running = self._jenkins.running(max(since, time.time() - RUNNING_SHARED_FOR))
        return (self._path.lower(), str(build.number)) in running

    def _read_build(self, number: int) -> Any:
        return self._jenkins.build(self._path, number)

    def _reread(self, ticket: Ticket, pull: PullRef) -> JobState | None:
        items = [item for item in self._jenkins.queue(time.time()) if values.is_item_of(item, self._path)]
        if (job := self._jenkins.job(self._path, MOST_BUILDS)) is None:
            return None
        listed = job.get("builds", [])
        oldest = listed[-1]["number"] if len(listed) == MOST_BUILDS else ticket.floor
        unlisted = parallel.in_turns(self._read_build, range(ticket.floor, min(oldest, ticket.floor + MOST_SEARCHED)))
        builds = self._ours([*listed, *reversed(unlisted)], pull)
        return self._state(self._path, job, self._ours(items, pull), builds)

    def _declared(self, job: Any) -> dict[str, Parameter]:
        """A constant in `parameters` is what every build gets, and so takes the place of the job's own default."""
        return {
            name: replace(one, default=values.as_shown(self._constants[name], one)) if name in self._constants else one
            for name, one in values.definitions(job).items()
        }

    def _subject_fields(self, data: Any, *, queued: bool) -> dict[str, Any]:
        target = self._target_of(data)
        fields: dict[str, Any] = {"commit": target.commit, "branch": target.base_branch} if target else {}
        if queued:
            return fields
        checkouts = values.checkouts(data)
        ours = [one.commit for one in checkouts if self._is_of_our_repo(one)]
        fetched = (*ours, *(one.commit for one in checkouts if target and one.commit == target.commit))
        revision: Any = next(iter(values.in_actions(data, "revision")), {})
        built = {"commit": revision.get("hash") or next(iter(ours), None), "base": target and target.base_commit}
        return built | fields | {"fetched": tuple(dict.fromkeys(fetched))}

    def _is_of_our_repo(self, checkout: values.GitCheckout) -> bool:
        return any(map(self._is_our_remote, checkout.remotes))

    def _is_our_remote(self, url: str) -> bool:
        name = url.lower().rstrip("/").removesuffix(".git").replace(":", "/")
        return name.endswith((f"/{self._repo.name.lower()}", f"/{self._repo.key}"))


def _names_repo(said: Mapping[str, set[str]]) -> bool:
    return "repo" in said or ("owner" in said and "name" in said)


def _reconciled(old: Build, new: Build) -> Build:
    """What to believe of a build's number, given an earlier reading and this one."""
    if new.started != old.started:  # The job was made again, and this is another build.
        return new
    if old.result and not new.result:  # A build that has ended does not run again, so this reading is the staler.
        return old
    return replace(new, branch=new.branch or old.branch)


def _worth_keeping(newest_first: tuple[Build, ...], count: int) -> tuple[Build, ...]:
    """The newest few, those that still run, and the last build for each recent commit, base and set of arguments."""
    last: dict[object, Build] = {}
    for build in newest_first:
        last.setdefault((build.commit, build.branch, build.arguments), build)
    kept = {build.number for build in [*last.values()][:MOST_KEPT]}
    return tuple(
        build for index, build in enumerate(newest_first) if index < count or not build.result or build.number in kept
    )
