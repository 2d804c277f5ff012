"""What the drivers of all Jenkins jobs share: reading a build, and following one from the queue to its end."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from bot.ci import Build, Gone, JobState, Origin, Parameter, PullRef, Queued, Ticket
from bot.jenkins import values
from bot.jenkins.client import Jenkins

MOST_BUILDS = 100  # Jenkins lists no more.
MAX_UPSTREAM = 5  # How far a chain of builds that started each other is followed.
DOUBT_FOR = 30  # Seconds for which a result without a duration is not believed.


class JenkinsDriver(ABC):
    def __init__(self, jenkins: Jenkins, filled_in: Collection[str]) -> None:
        self._jenkins = jenkins
        self._filled_in = filled_in  # The parameters that the bot sets, which are therefore no arguments.

    @abstractmethod
    def _reread(self, ticket: Ticket, pull: PullRef) -> JobState | None:
        """The ticket's job now, as far back as its floor. The queue is read first, so that no build falls between."""

    def _is_ours(self, run: Any, pull: PullRef) -> bool:
        """Whether a build or a queue item of the job is this pull request's."""
        return True

    def find(self, ticket: Ticket, pull: PullRef, fits: Callable[[Build | Queued], bool]) -> Build | Queued | Gone:
        number = ticket.number
        if not number and (item := self._item(ticket, pull)):
            if item.get("cancelled"):
                return Gone.CANCELLED
            if not (number := _number(item)):
                return self._queued(item, {})
        if number:
            data = self._jenkins.build(ticket.path, number)
            return self._build(ticket.path, data, {}) if data and self._is_ours(data, pull) else Gone.DISCARDED
        # Jenkins forgets an item five minutes after it leaves the queue, and at a restart.
        if (state := self._reread(ticket, pull)) is None:
            return Gone.DISCARDED
        if ticket.queue_id:
            return state.find(ticket) or Gone.UNSEEN
        since: list[Build | Queued] = [one for one in reversed(state.builds) if one.number >= ticket.floor]
        return next(filter(fits, [*since, *state.queued]), Gone.UNSEEN)

    def stop(self, ticket: Ticket, pull: PullRef, *, force: bool = False) -> bool:
        if not ticket.number and ticket.queue_id and self._item(ticket, pull):
            self._jenkins.unqueue(ticket.queue_id)
        number = ticket.number
        if not number:
            found = self.find(ticket, pull, lambda _: False)
            if not isinstance(found, Build):
                return isinstance(found, Gone) or self._jenkins.dry_run
            number = found.number
        self._jenkins.stop(ticket.path, number, force=force)
        return True

    def started_by_server(self, state: JobState) -> bool:
        def by_server(runs: Sequence[Build | Queued]) -> bool:
            chains = {run.upstream for run in runs if run.origin is Origin.UPSTREAM}
            return any(run.origin is Origin.SERVER for run in runs) or any(map(self._began_with_server, chains))

        if by_server([*state.queued, *state.builds]):
            return True
        if len(state.builds) >= state.next_number - 1:
            return False
        builds = list((self._jenkins.job(state.path, MOST_BUILDS) or {}).get("builds", ()))
        if len(builds) == MOST_BUILDS:  # The list is cut short, and Jenkins' own build is usually the first.
            builds += filter(None, [self._jenkins.build(state.path, 1)])
        return by_server([self._build(state.path, one, {}) for one in builds])

    def _began_with_server(self, upstream: tuple[str, int] | None) -> bool:
        for _ in range(MAX_UPSTREAM):
            if not upstream or not (data := self._jenkins.build(*upstream)):
                break
            origin, upstream = values.origin(data, self._jenkins.user)
            if origin is not Origin.UPSTREAM:
                return origin is Origin.SERVER
        return False

    def _item(self, ticket: Ticket, pull: PullRef) -> Any:
        item = self._jenkins.item(ticket.path, ticket.queue_id) if ticket.queue_id else None
        return item if item and self._is_ours(item, pull) else None

    def _state(self, path: str, job: Any, items: Sequence[Any], builds: Sequence[Any], variant: str = "") -> JobState:
        declared = self._declared(job)
        built = tuple(self._build(path, one, declared) for one in builds)
        # The queue was read at another moment than the builds, so an item may be a build by now.
        started = {build.queue_id for build in built if build.result is None}
        queued = tuple(self._queued(one, declared) for one in sorted(items, key=_id) if one["id"] not in started)
        return JobState(path, job["buildable"], job["nextBuildNumber"], queued, built, declared, variant)

    def _declared(self, job: Any) -> dict[str, Parameter]:
        return values.definitions(job)

    def _common_fields(self, data: Any, declared: Mapping[str, Parameter]) -> dict[str, Any]:
        """The fields that a build and a queue item share."""
        origin, upstream = values.origin(data, self._jenkins.user)
        arguments = values.arguments(values.parameters(data), declared, self._filled_in)
        hides_values = values.hides_values(data)
        return {"arguments": arguments, "hides_values": hides_values, "origin": origin, "upstream": upstream}

    def _queued(self, data: Any, declared: Mapping[str, Parameter]) -> Queued:
        fields = self._common_fields(data, declared) | self._subject_fields(data, queued=True)
        return Queued(queue_id=data["id"], waiting_for=data.get("why") or "", **fields)

    def _build(self, path: str, data: Any, declared: Mapping[str, Parameter]) -> Build:
        return Build(
            number=data["number"],
            queue_id=data.get("queueId", -1),
            result=self._result(path, data),
            started=data.get("timestamp", 0) / 1000,
            seconds=data.get("duration", 0) / 1000,
            cancelled=values.cancelled(data),
            failed_tests=sum(values.in_actions(data, "failCount")),
            **self._common_fields(data, declared),
            **self._subject_fields(data, queued=False),
        )

    @abstractmethod
    def _subject_fields(self, data: Any, *, queued: bool) -> dict[str, Any]:
        """The fields of a `Build` or a `Queued` that say what it is for, such as `commit` and `branch`."""

    def _result(self, path: str, data: Any) -> str | None:
        """None until the build has ended.

        A Pipeline stops `building` a moment before its final result and its duration are written, and a pass may yet
        become a failure. A build that was lost in a crash never gets a duration, so the doubt has an end.
        """
        result = None if data["building"] else data.get("result") or "ABORTED"
        if result in ("SUCCESS", "UNSTABLE") and not data.get("duration"):
            seen = self._jenkins.first_seen.get((path, data["number"], data.get("timestamp")), time.time)
            return result if time.time() > seen + DOUBT_FOR else None
        return result


def _id(item: Any) -> int:
    return int(item["id"])


def _number(item: Any) -> int | None:
    """The build that a queue item has become."""
    number: int | None = (item.get("executable") or {}).get("number")
    return number
