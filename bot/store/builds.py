"""The tables of remembered builds: noting them, storing what was read of them, and finding them again."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache, partial
from types import NoneType
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Double,
    Executable,
    and_,
    bindparam,
    case,
    delete,
    exists,
    func,
    insert,
    or_,
    select,
    union,
    update,
)

from bot.model import DAY, HOUR
from bot.store.database import Database, Transaction, Write
from bot.store.schema import builds, failures, listings, pulls, test_lists

UNCLAIMED = 0  # The repository of the rows that came from format 0001.
TIMED = 20  # How many of a branch's newest builds keep their tests' durations.
ALL_OF_IT = 2  # As a `detail`.
NEEDS_LAST = 30 * DAY  # How long after a failure the base's green builds are read for it.
SIBLINGS_FOR = 7 * DAY  # How long a green build is worth reading because another job failed on its commit.
MOST_HITS = 20_000
BATCH = 200  # Builds that one write deletes, so that pruning never keeps a webhook waiting.


@dataclass(frozen=True)
class BuildRow:
    """A finished build, less what was read of it. `schema.py` explains the fields."""

    job: str
    path: str
    number: int
    started: float
    seconds: float
    result: str
    pull: int | None = None
    author: int | None = None
    branch: str | None = None
    commit: str | None = None
    base: str | None = None
    merged: bool = False
    arguments: str = ""
    wanted: int = 0
    id: int = 0  # 0 until it is stored.
    noted: float = 0
    detail: int = 0
    edition: int = 0
    needs: int = 0
    to_read: float | None = None
    former: bool = False
    tries: int = 0
    problem: str | None = None


@dataclass(frozen=True)
class FailureRow:
    test: str | None
    signature: str | None
    fault: str | None = None
    alias: bool = False


@dataclass(frozen=True)
class Contents:
    """What was read of a build, ready to store."""

    detail: int
    edition: int
    needs: int
    summary: bytes
    timings: bytes | None
    log_tests: str | None
    report_tests: str | None
    lists: Mapping[str, bytes] = field(default_factory=dict)  # The test lists that those two name.
    failures: Sequence[FailureRow] = ()


@dataclass(frozen=True)
class Hit:
    """One failure in one pull request's build."""

    test: str | None
    signature: str
    pull: int
    author: int | None
    commit: str | None
    arguments: str
    spared: bool  # Another build of that commit does not have the failure, or has not been read.


_NO_LIMIT = 2**31 - 1
_NAMES = [one.name for one in fields(BuildRow)]
_NOTED = _NAMES[: _NAMES.index("id")]
_KEY = [builds.c[name] for name in ("repo", "job", "path", "number", "started")]

_of_base = builds.alias("of_base")
# Where Jenkins names no base commit, it is taken to be the one that the base branch had last begun to build.
_LIKELY_BASE = (
    select(_of_base.c.commit)
    .where(
        builds.c.pull.is_not(None),
        _of_base.c.pull.is_(None),
        *(_of_base.c[name] == builds.c[name] for name in ("repo", "job", "branch")),
        _of_base.c.started <= builds.c.started,
    )
    .order_by(_of_base.c.started.desc())
    .limit(1)
    .scalar_subquery()
)
_COLUMNS: list[Any] = [
    func.coalesce(builds.c.base, _LIKELY_BASE).label(name) if name == "base" else builds.c[name] for name in _NAMES
]
_ROWS = select(*_COLUMNS)

_CONTENTS = select(builds.c.id, builds.c.summary, builds.c.log_tests, builds.c.report_tests).where(
    builds.c.id.in_(bindparam("ids", expanding=True)), builds.c.summary.is_not(None)
)
_TEST_LIST = select(test_lists.c.hashes).where(test_lists.c.digest == bindparam("digest"))

_rerun, _again = builds.alias("rerun"), failures.alias("again")
_SPARED = exists().where(
    *(_rerun.c[name] == builds.c[name] for name in ("repo", "pull", "job", "commit", "arguments")),
    ~exists()
    .where(_again.c.build == _rerun.c.id, _again.c.signature == failures.c.signature)
    .correlate(_rerun, failures),
)


class Builds:
    def __init__(self, database: Database) -> None:
        self._database = database
        new = database.insert(builds)
        learnt = {name: func.coalesce(builds.c[name], new.excluded[name]) for name in ("author", "branch")}
        self._note = new.on_conflict_do_update(index_elements=_KEY, set_=learnt | {"seconds": new.excluded.seconds})
        new = database.insert(test_lists)
        self._put_list = new.on_conflict_do_update(
            index_elements=[test_lists.c.digest], set_={"used": new.excluded.used}
        )

    def note(self, repo: int, rows: Sequence[BuildRow]) -> Write:
        """Safe to repeat. A build that is there already only gains the author and branch that it lacked.

        It also marks the green builds that verdicts will need read: those of a commit that has failed, and as much
        of the base branch's as the job's recent failures need.
        """

        def write(tx: Transaction) -> None:
            values = [
                {name: getattr(row, name) for name in _NOTED}
                | {"repo": repo, "noted": tx.now, "to_read": 0 if row.wanted else None}
                for row in rows
            ]
            tx.connection.execute(self._note, values)
            for pull in {row.pull for row in rows} - {None}:
                author = select(pulls.c.author).where(pulls.c.repo == repo, pulls.c.number == pull).scalar_subquery()
                tx.run(update(builds).where(*_where(repo, pull=pull, author=None)).values(author=author))
                failed_too = exists().where(
                    *(_rerun.c[name] == builds.c[name] for name in ("repo", "pull", "commit")),
                    _rerun.c.result.in_(["FAILURE", "UNSTABLE"]),
                    or_(_rerun.c.job == builds.c.job, builds.c.started > tx.now - SIBLINGS_FOR),
                )
                _want_green(tx, ALL_OF_IT, *_where(repo, pull=pull), failed_too)
            for job, branch in {(row.job, row.branch) for row in rows if row.pull is None}:
                recent = (*_where(repo, job=job, branch=branch), builds.c.started > tx.now - NEEDS_LAST)
                if needs := tx.run(select(func.max(builds.c.needs)).where(*recent)).scalar():
                    new = builds.c.started >= min(row.started for row in rows)
                    _want_green(tx, needs, *_where(repo, pull=None, job=job, branch=branch), new)

        return write if rows else lambda tx: None

    def retire(self, repo: int, job: str, path: str, made_again: float) -> Write:
        """For the builds from before a job was made again. Their numbers now lead to other builds."""
        old = update(builds).where(*_where(repo, job=job, path=path), builds.c.started < made_again)
        return lambda tx: tx.run(old.values(former=True, to_read=None))

    def put_contents(self, build: int, contents: Contents) -> Write:
        """Stores a reading, unless the build has a fuller one."""
        columns = {name: value for name, value in vars(contents).items() if name in builds.c}
        poorer = or_(builds.c.edition < contents.edition, builds.c.detail <= contents.detail)
        to_read = case((builds.c.wanted > contents.detail, 0.0), else_=None)
        change = (
            update(builds)
            .where(builds.c.id == build, poorer)
            .values(columns | {"problem": None, "tries": 0, "to_read": to_read})
            .returning(builds.c.repo, builds.c.job, builds.c.branch, builds.c.started)
        )

        def write(tx: Transaction) -> None:
            if (row := tx.run(change.values(noted=tx.now)).first()) is None:
                return
            for digest, hashes in contents.lists.items():
                tx.run(self._put_list, digest=digest, hashes=hashes, used=tx.now)
            tx.run(delete(failures).where(failures.c.build == build))
            shared = {"build": build, "repo": row.repo, "job": row.job, "started": row.started}
            if contents.failures:
                tx.connection.execute(insert(failures), [shared | vars(one) for one in contents.failures])
            on_base = _where(row.repo, pull=None, job=row.job, branch=row.branch)
            if contents.needs:
                _want_green(tx, contents.needs, *on_base, builds.c.started > row.started - NEEDS_LAST)
            if contents.timings:
                timed = select(builds.c.id).where(*on_base, builds.c.timings.is_not(None))
                old = timed.order_by(builds.c.started.desc()).offset(TIMED)
                tx.run(update(builds).where(builds.c.id.in_(old)).values(timings=None))

        return write

    def put_problem(self, build: int, problem: str | None, tries: int, pause: float | None) -> Write:
        """Records why a build could not be read, and after how long it may be tried again unasked, if ever."""
        change = update(builds).where(builds.c.id == build).values(problem=problem, tries=tries)
        return lambda tx: tx.run(change.values(to_read=None if pause is None else tx.now + pause))

    def to_read(self, repo: int, jobs: Collection[str], since: float, limit: int | None = None) -> list[BuildRow]:
        """The builds that are waiting to be read, newest first."""
        due = builds.c.to_read.is_not(None), builds.c.to_read <= self._database.now(), builds.c.started >= since
        # Joining a text to the name keeps SQLite on the small index of unread builds, and off the job's.
        query = _ROWS.where(builds.c.repo == repo, (builds.c.job + "").in_(jobs), *due)
        rows = self._database.read(query.order_by(builds.c.started.desc()).limit(limit))
        return [BuildRow(**row._asdict()) for row in rows]

    def find(
        self, repo: int, *, since: float = 0, until: float = math.inf, limit: int | None = None, **equal: Any
    ) -> list[BuildRow]:
        """The builds that started in that time, newest first. Each other argument names a column, and gives its
        value or a collection of values."""
        values: dict[str, Any] = {"repo": repo, "since": since, "until": until, "limit": limit or _NO_LIMIT}
        for name, value in equal.items():
            values |= {name: value.start, f"{name}_stop": value.stop} if isinstance(value, range) else {name: value}
        values = {name: list(value) if isinstance(value, set) else value for name, value in values.items()}
        shape: Any = tuple((name, type(value)) for name, value in equal.items())
        query = _finding(shape)
        return [BuildRow(**dict(zip(_NAMES, row, strict=True))) for row in self._database.read(query, values)]

    def contents(self, ids: Collection[int], *, timed: bool) -> dict[int, Any]:
        """By id, for those that have been read: `summary`, `log_tests`, `report_tests` and, if asked for, `timings`."""
        query = _CONTENTS.add_columns(builds.c.timings) if timed else _CONTENTS
        return {row.id: row for row in self._database.read(query, {"ids": list(ids)})} if ids else {}

    def test_list(self, digest: str) -> bytes:
        rows = self._database.read(_TEST_LIST, {"digest": digest})
        return bytes(rows[0].hashes) if rows else b""

    def hits(self, repo: int, job: str, signatures: Collection[str], since: float, until: float) -> list[Hit]:
        """The failures with these signatures in pull requests' builds, newest first."""
        query = (
            select(failures.c.test, failures.c.signature, builds.c.pull, builds.c.author, builds.c.commit)
            .add_columns(builds.c.arguments, _SPARED.label("spared"))
            .join_from(failures, builds, failures.c.build == builds.c.id)
            .where(failures.c.repo == repo, failures.c.job == job, failures.c.signature.in_(signatures))
            .where(failures.c.started.between(since, until), builds.c.pull.is_not(None))
            .order_by(failures.c.started.desc())
            .limit(MOST_HITS)
        )
        return [Hit(**row._asdict()) for row in self._database.read(query)]

    def claim(self, repo: int, projects: Mapping[str, str]) -> None:
        """Gives a repository the migrated rows of its jobs. `projects` has each job's path by its name."""
        waiting = select(builds.c.job).where(builds.c.repo == UNCLAIMED).distinct()
        paths = {row.job for row in self._database.read(waiting)}

        def write(job: str, tx: Transaction) -> None:
            noted = builds.alias("noted")
            same = (noted.c[name] == builds.c[name] for name in ("path", "number", "started"))
            twin = exists().where(noted.c.repo == repo, noted.c.job == job, *same)
            tx.run(update(builds).where(*_where(UNCLAIMED, job=projects[job]), ~twin).values(repo=repo, job=job))
            claimed = failures.c.build.in_(select(builds.c.id).where(*_where(repo, job=job)))
            tx.run(update(failures).where(failures.c.repo == UNCLAIMED, claimed).values(repo=repo, job=job))

        for job in projects:
            if projects[job] in paths:
                self._database.write(partial(write, job))

    def repos(self) -> list[int]:
        return [
            row.repo for row in self._database.read(union(select(builds.c.repo).distinct(), select(listings.c.repo)))
        ]

    def forget(self, repo: int, age: float) -> None:
        """Deletes a repository's builds that are older than that, unless they were noted or read in the last hour.

        The lists of tests that no build has any more go too.
        """
        now = self._database.now()
        is_old = and_(builds.c.repo == repo, builds.c.started < now - age, builds.c.noted < now - HOUR)

        def write(ids: list[int], tx: Transaction) -> None:
            tx.run(delete(failures).where(failures.c.build.in_(ids)))
            tx.run(delete(builds).where(builds.c.id.in_(ids)))

        old = [row.id for row in self._database.read(select(builds.c.id).where(is_old))]
        for first in range(0, len(old), BATCH):
            self._database.write(partial(write, old[first : first + BATCH]))
        if old:
            self._forget_unused_lists()

    def _forget_unused_lists(self) -> None:
        in_use = union(*(select(one).where(one.is_not(None)) for one in (builds.c.log_tests, builds.c.report_tests)))
        idle = test_lists.c.used < self._database.now() - HOUR  # Tested again in the write: a new build may use it.

        def write(digest: str, tx: Transaction) -> None:
            tx.run(delete(test_lists).where(test_lists.c.digest == digest, idle))

        for row in self._database.read(select(test_lists.c.digest).where(idle, test_lists.c.digest.not_in(in_use))):
            self._database.write(partial(write, row.digest))


def _want_green(tx: Transaction, detail: int, *where: ColumnElement[bool]) -> None:
    lacking = builds.c.result == "SUCCESS", builds.c.wanted < detail, builds.c.detail < detail, builds.c.tries == 0
    tx.run(update(builds).where(*where, *lacking, ~builds.c.former).values(wanted=detail, to_read=0))


def _where(repo: int, **equal: Any) -> list[ColumnElement[bool]]:
    return [builds.c[name] == value for name, value in {"repo": repo, **equal}.items()]


@cache
def _finding(conditions: tuple[tuple[str, type], ...]) -> Executable:
    """The query of `Builds.find` for these columns and types of value. Building one takes longer than running it."""
    query = _ROWS.where(builds.c.repo == bindparam("repo"))
    for name, kind in conditions:
        column = builds.c[name]
        if kind is range:
            query = query.where(column >= bindparam(name), column < bindparam(f"{name}_stop"))
        elif kind in (list, set, tuple):
            query = query.where(column.in_(bindparam(name, expanding=True)))
        else:
            query = query.where(column.is_(None) if kind is NoneType else column == bindparam(name))
    # A pull request has few rows and a job has many, but SQLite would take the job's index because it is in order.
    few = any(name in ("id", "path", "pull") and kind is not NoneType for name, kind in conditions)
    started = builds.c.started + 0 if few else builds.c.started
    query = query.where(started.between(bindparam("since", type_=Double), bindparam("until", type_=Double)))
    return query.order_by(started.desc(), builds.c.number.desc()).limit(bindparam("limit"))
