"""The timetable by which Jenkins is asked for lists of builds, and the pull requests that it is made from."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from enum import StrEnum

from sqlalchemy import ColumnElement, case, delete, func, select, update

from bot.store.database import Database, Transaction, Write
from bot.store.schema import builds, listings, pulls


class Kind(StrEnum):
    """What a listing is of, and so what its `subject` is."""

    PULL = "pull"  # One pull request's builds in a multibranch project: its number.
    BRANCH = "branch"  # A base branch's builds: its name.
    SHARED = "shared"  # A plain job's newest builds: empty.
    OLDER = "older"  # A plain job's builds that are too old to be in its list: the lowest number that is lacking.


@dataclass(frozen=True)
class Listing:
    """`schema.py` explains the fields."""

    job: str
    kind: str
    subject: str
    changed: float
    due: float | None = 0
    reached: int = 0


@dataclass(frozen=True)
class PullRow:
    number: int
    author: int
    branch: str
    head: str
    open: bool
    updated: float


_LISTINGS = select(*(listings.c[one.name] for one in fields(Listing)))
_PULLS = select(*(pulls.c[one.name] for one in fields(PullRow)))


class Listings:
    def __init__(self, database: Database) -> None:
        self._database = database
        new = database.insert(pulls)
        changing = {name: new.excluded[name] for name in ("author", "branch", "head", "open", "updated")}
        self._put_pull = new.on_conflict_do_update(index_elements=list(pulls.primary_key), set_=changing)
        new = database.insert(listings)
        later = case((new.excluded.changed > listings.c.changed, new.excluded.changed), else_=listings.c.changed)
        self._add_if_new = new.on_conflict_do_nothing()
        self._add = new.on_conflict_do_update(
            index_elements=list(listings.primary_key), set_={"changed": later, "due": new.excluded.due}
        )

    def pulls(self, repo: int, numbers: Collection[int]) -> dict[int, PullRow]:
        rows = self._database.read(_PULLS.where(pulls.c.repo == repo, pulls.c.number.in_(numbers)))
        return {row.number: PullRow(**row._asdict()) for row in rows}

    def put_pulls(self, repo: int, rows: Sequence[PullRow]) -> Write:
        """Also gives their builds the author and the base branch, where those were not known."""

        def write(tx: Transaction) -> None:
            for row in rows:
                tx.run(self._put_pull, repo=repo, **vars(row))
                lacking = update(builds).where(builds.c.repo == repo, builds.c.pull == row.number)
                known = {"author": row.author, "branch": func.coalesce(builds.c.branch, row.branch)}
                tx.run(lacking.where(builds.c.author.is_(None)).values(known))

        return write

    def add(self, repo: int, wanted: Sequence[Listing], *, only_new: bool = False) -> Write:
        """Makes these listings due. With `only_new`, one that is in the timetable already keeps its turn."""
        statement = self._add_if_new if only_new else self._add
        return lambda tx: wanted and tx.connection.execute(statement, [vars(one) | {"repo": repo} for one in wanted])

    def hint(self, repo: int, job: str, pull: int) -> Write:
        """Says that a pull request has a new result in a multibranch project."""
        return lambda tx: self.add(repo, [Listing(job, Kind.PULL, str(pull), tx.now)])(tx)

    def done(self, repo: int, listing: Listing, pause: float | None, reached: int = 0, changed: float = 0) -> Write:
        """Sets the next turn of a listing that was just made. If there has been news since, it stays due.

        A listing of older builds moves back in time as it goes, and gives its new place as `changed`.
        """
        key = (listings.c[name] == getattr(listing, name) for name in ("job", "kind", "subject"))
        change = update(listings).where(listings.c.repo == repo, *key)

        def write(tx: Transaction) -> None:
            due = case((listings.c.changed > listing.changed, 0.0), else_=None if pause is None else tx.now + pause)
            tx.run(change.values(due=due, reached=reached, changed=changed or listings.c.changed))

        return write

    def find(
        self,
        repo: int,
        jobs: Collection[str],
        *,
        due: bool = False,
        since: float = 0,
        kinds: Collection[Kind] = tuple(Kind),
        limit: int | None = None,
    ) -> list[Listing]:
        """Those that have changed since then, the latest first. With `due`, only those whose turn has come."""
        where: list[ColumnElement[bool]] = [listings.c.job.in_(jobs), listings.c.kind.in_(kinds)]
        where += [listings.c.due <= self._database.now()] if due else []
        query = _LISTINGS.where(listings.c.repo == repo, listings.c.changed >= since, *where)
        rows = self._database.read(query.order_by(listings.c.changed.desc(), listings.c.kind).limit(limit))
        return [Listing(**row._asdict()) for row in rows]

    def wait(self, repo: int, jobs: Collection[str]) -> float | None:
        """The seconds until the next listing is due, or None if none ever is."""
        query = select(func.min(listings.c.due)).where(listings.c.repo == repo, listings.c.job.in_(jobs))
        due: float | None = self._database.read(query)[0][0]
        return None if due is None else due - self._database.now()

    def forget(self, repo: int, age: float) -> Write:
        """Deletes what has not changed for that long. A plain job's own listing goes on."""

        def write(tx: Transaction) -> None:
            old = listings.c.kind != Kind.SHARED, listings.c.changed < tx.now - age
            tx.run(delete(listings).where(listings.c.repo == repo, *(old if age else ())))
            tx.run(delete(pulls).where(pulls.c.repo == repo, pulls.c.updated < tx.now - age))

        return write
