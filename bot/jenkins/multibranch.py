"""The driver for a multibranch project, which has a job of its own for each pull request and each branch."""

import re
import time
from collections.abc import Callable, Mapping
from typing import Any

from bot import parallel
from bot.cache import Once
from bot.ci import Activity, JobState, Order, PullRef, SharedBuilds, Ticket
from bot.ci.driver import RECENT_BUILDS
from bot.jenkins import values
from bot.jenkins.client import Jenkins
from bot.jenkins.driver import MOST_BUILDS, JenkinsDriver
from bot.jenkins.values import ItemKind, url_of
from bot.model import Refused

COMMIT_PARAMETER = "PRBOT_COMMIT"
# A project builds a pull request as `PR-N`, or as both `PR-N-head` and `PR-N-merge`.
_ONE_WAY, _TWO_WAYS = ("",), ("head", "merge")


class Multibranch(JenkinsDriver):
    def __init__(self, jenkins: Jenkins, project: str, folder: str | None = None) -> None:
        super().__init__(jenkins, filled_in={COMMIT_PARAMETER})
        self._project = project
        self._folder = folder  # Set if its siblings are jobs too. One request then answers for them all.
        self._last_naming: tuple[str, ...] = _ONE_WAY
        self._naming_is_known = False  # Some pull request has been found under `_last_naming`.

    def read(self, pull: PullRef, *, builds: int = RECENT_BUILDS) -> list[JobState]:
        """Tries the naming that the project used last, and then the other."""
        queue = self._queue(pull.since)

        def read_variant(variant: str) -> JobState | None:
            name = "-".join(filter(None, ["PR", str(pull.number), variant]))
            return self._read(f"{self._project}/{name}", builds, queue, variant)

        closed: list[JobState] = []
        other_naming = _TWO_WAYS if self._last_naming == _ONE_WAY else _ONE_WAY
        for naming in (self._last_naming, other_naming):
            states = [pull.as_first_seen(state) for state in parallel.each(read_variant, naming) if state]
            if buildable := [state for state in states if state.buildable]:
                self._last_naming, self._naming_is_known = naming, True
                return buildable
            closed += states
            if self._naming_is_known and not pull.thorough:
                break
        return closed

    def read_branch(self, branch: str, *, builds: int) -> JobState | None:
        return self._read(self.branch_path(branch), builds, self._queue(time.time()))

    def branch_path(self, branch: str) -> str:
        return f"{self._project}/{values.job_name(branch)}"

    def activity(self, since: float) -> Mapping[int, Activity]:
        return {}

    def read_shared(self, pull: Callable[[int], PullRef], numbers: range | None = None) -> SharedBuilds:
        return SharedBuilds()

    def takes_builds(self, since: float) -> bool | None:
        """The jobs of a disabled project still call themselves buildable, so the project is asked."""
        project: Any
        if self._folder:
            listed = (self._jenkins.shared(url_of(self._folder), "jobs[name,buildable]", since) or {}).get("jobs", ())
            project = next((one for one in listed if f"{self._folder}/{one['name']}" == self._project), {})
        else:
            project = self._jenkins.transport.get(url_of(self._project), "buildable") or {}
        buildable: bool | None = project.get("buildable")
        return buildable

    def expect_pull(self, *, scan: bool) -> None:
        project = self._jenkins.transport.get(url_of(self._project), "_class,buildable")
        if values.kind(project or {}) is not ItemKind.PROJECT:
            raise Refused(
                "Jenkins", "shows me no multibranch project for this job; `prbot doctor` tells an operator why"
            )
        if project.get("buildable") is False:
            raise Refused("Jenkins", "says that this job's project is disabled")
        if scan:
            self._jenkins.scan(self._project)

    def commit_asked(self, state: JobState, order: Order) -> str | None:
        return order.approved if COMMIT_PARAMETER in state.parameters else None

    def start(self, state: JobState, order: Order) -> int | None:
        parameters = dict(order.arguments)
        if commit := self.commit_asked(state, order):
            parameters[COMMIT_PARAMETER] = commit
        return self._jenkins.trigger(state.path, parameters, parameterized=bool(state.parameters), hurry=order.hurry)

    def pull_linked(self, url: str) -> int | None:
        project, _, name = values.path_in(url)[0].rpartition("/")
        named = re.fullmatch(r"pr-(\d{1,9})(?:-head|-merge)?", name)
        return int(named[1]) if named and project == self._project.lower() else None

    def _queue(self, since: float) -> Callable[[], list[Any]]:
        """The whole queue, read when it is first needed. If it is sure to be needed, the read starts now."""
        queue = Once(lambda: self._jenkins.queue(since))
        if self._jenkins.hides_queue:
            parallel.start(queue)
        return queue

    def _read(self, path: str, builds: int, queue: Callable[[], list[Any]], variant: str = "") -> JobState | None:
        if (job := self._jenkins.job(path, builds)) is None:
            return None
        # In an older Jenkins `queueItem` may be empty though the job is queued. One that shows `disabled` is newer.
        self._jenkins.hides_queue = hidden = "disabled" not in job
        items = [job["queueItem"]] if job.get("queueItem") else []
        may_have_more = items and values.definitions(job)  # A job shows one item, but has one for each set of values.
        if hidden or may_have_more:
            items = [item for item in queue() if values.is_item_of(item, path)] or items
        return self._state(path, job, items, job.get("builds", ()), variant)

    def _reread(self, ticket: Ticket, pull: PullRef) -> JobState | None:
        items = [item for item in self._jenkins.queue(time.time()) if values.is_item_of(item, ticket.path)]
        if (job := self._jenkins.job(ticket.path, MOST_BUILDS)) is None:
            return None
        return self._state(ticket.path, job, items or list(filter(None, [job.get("queueItem")])), job.get("builds", ()))

    def _subject_fields(self, data: Any, *, queued: bool) -> dict[str, Any]:
        if queued:
            return {"commit": values.parameters(data).get(COMMIT_PARAMETER) or None}
        revision: Any = next(iter(values.in_actions(data, "revision")), {})
        commit, target = revision.get("pullHash") or revision.get("hash"), revision.get("target") or {}
        return {
            "commit": commit,
            "fetched": (commit,) if commit else (),
            "base": target.get("hash"),
            "branch": (target.get("head") or {}).get("name"),
            "merged": bool(revision.get("merge")),
        }
