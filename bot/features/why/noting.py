"""Enters in the memory the finished builds that a reading of Jenkins shows. It makes no request."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.ci import Build, State
from bot.context.jobs import RepoJobs
from bot.context.services import Services
from bot.features.why.memory import BuildMemory
from bot.features.why.news import wake_the_waiting
from bot.model import digest
from bot.state.explanations import REMEMBERED, Remembered
from bot.store.builds import BuildRow
from bot.triage.summaries import Detail


@dataclass(frozen=True)
class Whose:
    """The pull request that some builds belong to or, with no `pull`, the branch."""

    pull: int | None
    branch: str | None  # For a pull request, its base. That serves for the builds that name none,
    retargeted: float = 0  # unless they began before the base was changed.
    author: int | None = None  # If it is not given, the table of pull requests may have it.


def open_memory(services: Services, ci: RepoJobs) -> BuildMemory:
    """The repository's memory. When its jobs have changed, it claims what an earlier release stored of them."""
    store, memory = services.store, BuildMemory(services.store, ci.repo.id)
    if REMEMBERED.get(store, ci.repo.id) != (owner := Remembered(ci.repo.key, tuple(sorted(ci.jobs)))):
        memory.claim({name: job.path for name, job in ci.jobs.items() if not job.options.plain})
        store.write(REMEMBERED.put(store, ci.repo.id, owner))
    return memory


def note(memory: BuildMemory, job: str, path: str, builds: Sequence[Build], whose: Whose) -> list[BuildRow]:
    """Gives each finished build a row in the memory unless it has one, and returns their rows in the same order."""
    if not (ended := [build for build in builds if build.result and build.state is not State.SKIPPED]):
        return []

    def stored() -> dict[tuple[int, float], BuildRow]:
        numbers = range(min(one.number for one in ended), max(one.number for one in ended) + 1)
        rows = memory.find(job=job, path=path, number=numbers)
        return {(row.number, row.started): row for row in rows}

    known = stored()
    listed = {(build.number, build.started): _row(job, path, _as_built(build, builds), whose) for build in ended}
    news = [row for key, row in listed.items() if key not in known or (row.branch and not known[key].branch)]
    if news:
        # A job that was deleted and made again counts from 1 again.
        starts = {build.number: build.started for build in builds}
        reused = [row.started for row in known.values() if not row.former and row.started < starts.get(row.number, 0)]
        retiring = [memory.store.builds.retire(memory.repo, job, path, min(starts.values()))] if reused else []
        memory.store.write(*retiring, memory.note(news), wake_the_waiting(memory.store, memory.repo, news))
        known = stored()
    return [known[key] for key in listed]


def _as_built(build: Build, listed: Sequence[Build]) -> Build:
    """Drops the commit of a build that may have fetched another, so that it passes for no rerun.

    A plain job may check out a moving ref. Then a rebuild that comes after a push gets the new code.
    """
    if build.commit is None or build.commit in build.fetched:
        return build
    first = min(one.started for one in listed if one.commit == build.commit)
    others = [one for one in listed if one.commit not in (None, build.commit)]
    in_doubt = any(one.commit in build.fetched or first < one.started < build.started for one in others)
    return replace(build, commit=None) if in_doubt else build


def _row(job: str, path: str, build: Build, whose: Whose) -> BuildRow:
    assumed = whose.branch if build.started >= whose.retargeted else None
    telling = build.failed and (build.failed_tests or not build.cancelled)  # Most cancelled builds were just replaced.
    return BuildRow(
        job,
        path,
        build.number,
        build.started,
        build.seconds,
        build.result or "",
        pull=whose.pull,
        author=whose.author,
        branch=(build.branch if whose.pull else None) or assumed,
        commit=build.commit,
        base=build.base,
        merged=build.merged,
        arguments=digest(json.dumps(build.arguments)) if build.arguments else "",
        wanted=(Detail.LOG if telling else Detail.RESULT).value,
    )
