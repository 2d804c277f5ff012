"""Picks from the memory the builds that a failed one is compared with. It makes no request."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from bot.features.why.memory import BuildMemory, stored_name
from bot.model import DAY
from bot.store.builds import BuildRow, Hit
from bot.triage.summaries import BuildFailure, Summary
from bot.triage.verdicts import AUTHORS, RECENT, BuildHistory, Neighbour

OWN = 20  # Builds of the same pull request.
BASE = 50  # Builds of the base branch.
ELSEWHERE_FOR = 30 * DAY  # How long another pull request's build is evidence.
RECENT_BUILDS = 40  # The latest of any pull request, which show whether anybody gets past a failure.
PULLS_A_FAILURE = 5  # Of those where a rerun may have passed, and again of the others.
MOST_PULLS = 40

Sighting = tuple[str | None, str]  # A test's name and a signature.


@dataclass(frozen=True)
class Elsewhere:
    """What the table of failures shows of some failures in other pull requests."""

    rows: Sequence[BuildRow] = ()  # The builds that are worth comparing with.
    pulls: dict[str | None, int] = field(default_factory=dict)  # By `BuildFailure.key`: how many had it.


def own_rows(memory: BuildMemory, row: BuildRow) -> list[BuildRow]:
    """The build, and the pull request's nearest others with the same arguments. Newest first."""
    rows = [
        one
        for one in memory.find(pull=row.pull, job=row.job)
        if (one.path, one.arguments) == (row.path, row.arguments) and one.former == row.former
        if one.id == row.id or one.detail or one.wanted or one.result == "SUCCESS"  # The rest were just cancelled.
    ]
    return [one for index, one in enumerate(rows) if index < OWN or one.id == row.id or one.commit == row.commit]


def base_rows(memory: BuildMemory, row: BuildRow) -> list[BuildRow]:
    """The base branch's latest builds, and those of the commit that this one was based on. Newest first."""
    where = {"pull": None, "job": row.job, "branch": row.branch, "former": False}
    rows = memory.find(**where, limit=BASE)
    based_on = row.base if row.pull else row.commit
    if based_on and len(rows) == BASE and all(one.commit != based_on for one in rows):
        rows += memory.find(**where, commit=based_on, limit=3)
    return rows


def find_elsewhere(memory: BuildMemory, build: Summary, failures: Sequence[BuildFailure]) -> Elsewhere:
    """Searches other pull requests for these failures. Where many had one, only a few of them are picked."""
    if not (hits := _hits(memory, build, failures)):
        return Elsewhere()
    commits = _commits_to_compare(build, hits.values())
    of_pulls = memory.find(job=build.job, pull={pull for pull, _ in commits}) if commits else []
    rows = [row for row in of_pulls if (row.pull, row.commit) in commits]
    pulls = {key: len({hit.pull for hit in ones}) for key, ones in hits.items()}
    if max(pulls.values()) >= AUTHORS:  # Enough of them to blame the base, if no other pull request gets past it.
        recent = memory.find(job=build.job, since=build.started - RECENT, limit=RECENT_BUILDS)
        rows += [row for row in recent if row.pull not in (None, build.pull) and row.branch == build.branch]
    unique = {row.id: row for row in rows if row.arguments == build.arguments}
    return Elsewhere(sorted(unique.values(), key=lambda row: -row.started), pulls)


def _hits(memory: BuildMemory, build: Summary, failures: Sequence[BuildFailure]) -> dict[str | None, list[Hit]]:
    """By `BuildFailure.key`: where other pull requests had it lately. Empty if no failure has a signature."""
    sightings = {failure.key: _sightings(failure) for failure in failures}
    if not (signatures := {signature for found in sightings.values() for _, signature in found}):
        return {}
    now = max(build.started, memory.store.database.now())
    hits: defaultdict[Sighting, list[Hit]] = defaultdict(list)
    for hit in memory.store.builds.hits(memory.repo, build.job, signatures, now - ELSEWHERE_FOR, math.inf):
        if hit.pull != build.pull and hit.arguments == build.arguments:
            hits[hit.test, hit.signature].append(hit)
    return {key: [hit for one in ones for hit in hits[one]] for key, ones in sightings.items()}


def _commits_to_compare(build: Summary, hits: Collection[Sequence[Hit]]) -> set[tuple[int, str | None]]:
    """A few pull requests and commits for each failure. Those that may prove it flaky come first."""
    may_prove = [[hit for hit in ones if hit.spared and _is_independent(hit, build)] for ones in hits]
    picked = _interleaved(list(map(_first_pulls, may_prove))) + _interleaved(list(map(_first_pulls, hits)))
    return {(hit.pull, hit.commit) for hit in picked[:MOST_PULLS]}


def load_history(
    memory: BuildMemory, own: Sequence[BuildRow], base: Sequence[BuildRow], elsewhere: Elsewhere, keys: Collection[str]
) -> BuildHistory:
    summaries = iter(memory.load([*own, *base, *elsewhere.rows], keys))
    history = BuildHistory(list(islice(summaries, len(own))), list(islice(summaries, len(base))))
    if own[0].pull is None:  # A branch's build is based on itself.
        history = replace(history, own=[replace(one, base=one.commit) for one in history.own])
    by_pull: defaultdict[tuple[int | None, str], list[Summary]] = defaultdict(list)
    for one in summaries:
        by_pull[one.pull, one.path].append(one)
    me = next((row.author for row in own if row.author is not None), None)
    # Without this pull request's own author, no other is known to be somebody else.
    witness = own[0].pull is None or me is not None
    neighbours = [
        Neighbour(author if witness and (author := builds[0].author) != me else None, builds)
        for builds in by_pull.values()
    ]
    return replace(history, neighbours=neighbours, pulls_hit=elsewhere.pulls)


def _sightings(failure: BuildFailure) -> list[Sighting]:
    """How the table of failures may have it: from a report, or from a log."""
    in_log = failure.build.log.failed.get(failure.key_in_log or "")
    spellings = [(failure.test_name, failure.signature), *([(in_log.name, in_log.signature)] if in_log else [])]
    return [(stored_name(name), signature) for name, signature in dict.fromkeys(spellings) if signature]


def _is_independent(hit: Hit, build: Summary) -> bool:
    return hit.commit != build.commit and (hit.author is None or hit.author != build.author)


def _first_pulls(hits: Iterable[Hit]) -> list[Hit]:
    newest: dict[int, Hit] = {}
    for hit in hits:
        newest.setdefault(hit.pull, hit)
    return list(newest.values())[:PULLS_A_FAILURE]


def _interleaved(lists: Sequence[Sequence[Hit]]) -> list[Hit]:
    """Each list's first, then each list's second, and so on, with no commit twice."""
    ordered = [one[place] for place in range(PULLS_A_FAILURE) for one in lists if place < len(one)]
    return list({(hit.pull, hit.commit): hit for hit in ordered}.values())
