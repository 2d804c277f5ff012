"""The queue of jobs: stored before they are acknowledged, leased while they run, in order within a lane."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Boolean, Double, case, delete, exists, func, select, tuple_, update
from sqlalchemy import bindparam as given

from bot.model import LeaseLost
from bot.store.codec import encode
from bot.store.database import Database, Transaction, Write
from bot.store.schema import jobs, seen

LEASE = 10.0
ALWAYS = 1e18
DRY = "dry:"  # Before the kind of a dry run's jobs, so that neither kind of server carries out the other's.
job = jobs.c


@dataclass(frozen=True)
class NewTask:
    kind: str
    key: str
    lane: str
    payload: object
    once: bool = True  # False: adding it again replaces the payload and wakes the job, or runs it anew.
    background: bool = False
    delay: float = 0
    actor: str | None = None


@dataclass(frozen=True)
class Claimed:
    id: int
    kind: str
    key: str
    lane: str
    payload: str
    progress: str | None
    created: float
    background: bool
    holds_until: float
    attempts: int
    cut: int
    crashes: int
    failing_since: float | None


@dataclass(frozen=True)
class Retry:
    delay: float
    background: bool
    holds_until: float
    cut: int
    crashes: int = 0
    failing_since: float | None = None


_CLAIMED = [job[name] for name in Claimed.__dataclass_fields__]
_NOW, _AT = given("now", type_=Double), given("at", type_=Double)
_other = jobs.alias().c
_running = job.owner.is_not(None)
_mine = (job.id == given("job")) & (job.attempts == given("attempt")) & _running


def _sooner(column: Any) -> Any:
    return case((column < _AT, column), else_=_AT)


_WAKE = {"due": case((_running, job.due), else_=_sooner(job.due)), "poked": case((_running, _sooner(job.poked)))}
_STARTS = given("claim", type_=Boolean) & ~exists().where(
    _other.lane == given("its_lane"), _other.owner.is_not(None) | ~_other.background
)
_LEASED_IF_FIRST = {
    "owner": case((_STARTS, given("me", type_=job.owner.type))),
    "due": case((_STARTS, given("lease", type_=Double)), else_=_AT),
    "attempts": case((_STARTS, 1), else_=0),
}
_READY = (
    select(job.id, job.lane, job.background)
    .where(
        job.due <= _NOW,
        ~exists().where(
            _other.lane == job.lane,
            _other.id != job.id,
            _other.owner.is_not(None) | ((_other.id < job.id) & (_other.holds_until > _NOW) & ~_running),
        ),
    )
    .order_by(job.background, job.id)
    .limit(1000)
)
_NEXT = select(
    select(func.min(job.due)).where(job.due > _NOW).scalar_subquery(),
    select(func.min(job.holds_until)).where(job.holds_until > _NOW).scalar_subquery(),
)
_CLAIM = (
    update(jobs)
    .where(job.id.in_(given("ids", expanding=True)))
    .values(
        owner=given("me"),
        due=_AT,
        poked=None,
        attempts=job.attempts + 1,
        cut=case((_running, job.attempts), else_=job.cut),
        crashes=case((_running, job.crashes + 1), else_=job.crashes),
    )
    .returning(*_CLAIMED)
)
_RENEW = (
    update(jobs)
    .where(tuple_(job.id, job.attempts).in_(given("held", expanding=True)), _running)
    .values(due=_AT)
    .returning(job.id, job.attempts)
)
_SAVE = update(jobs).where(_mine)
_RELEASE = update(jobs).where(_mine).values(owner=None, due=_sooner(job.poked), poked=None)
_ABANDON = update(jobs).where(_mine).values(owner=None, due=_AT, poked=None, cut=job.attempts)
_FINISH = (
    delete(jobs)
    .where(_mine, job.poked.is_(None))
    .returning(
        select(func.count()).where(_other.lane == given("its_lane"), _other.id != given("job")).scalar_subquery()
    )
)
_NUDGE = update(jobs).where(job.lane == given("its_lane")).values(_WAKE)


class Inbox:
    def __init__(self, database: Database, *, dry_run: bool) -> None:
        self.prefix = DRY if dry_run else ""
        self._database = database
        self._first_time = database.insert(seen).on_conflict_do_nothing().returning(seen.c.key)
        insert = database.insert(jobs).values(_LEASED_IF_FIRST)
        self._insert = insert.on_conflict_do_update(
            index_elements=[job.key], set_=_WAKE | {"kind": insert.excluded.kind, "payload": insert.excluded.payload}
        ).returning(*_CLAIMED, job.owner, job.poked)

    def add(self, tx: Transaction, new: NewTask, *, claim: bool = False) -> Claimed | bool:
        """False for a repeat. With `claim`, a job that nothing precedes is leased in the same write, and returned."""
        if new.once and not tx.run(self._first_time, key=new.key, at=tx.now).first():
            return False
        *row, owner, poked = tx.run(
            self._insert,
            kind=self.prefix + new.kind,
            key=new.key,
            lane=new.lane,
            actor=new.actor,
            payload=encode(new.payload),
            created=tx.now,
            at=tx.now + new.delay,
            background=new.background,
            holds_until=0 if new.background else ALWAYS,
            claim=claim and not new.background and not new.delay,
            its_lane=new.lane,
            me=self._database.owner,
            lease=tx.now + LEASE,
        ).one()
        return Claimed(*row) if owner and poked is None else True  # One that was running already is poked.

    def nudge(self, lane: str) -> Write:
        """Wakes whatever waits in a lane."""
        return lambda tx: tx.run(_NUDGE, its_lane=lane, at=tx.now)

    def claim(self, room: int, background_room: int) -> tuple[list[Claimed], float]:
        """Leases the jobs that may start. Also returns the seconds until time alone frees another."""

        def chosen(rows: Sequence[Any]) -> list[int]:
            first = list({row.lane: row for row in reversed(rows)}.values())
            front = sorted(row.id for row in first if not row.background)[:room]
            return front + sorted(row.id for row in first if row.background)[:background_room]

        def lease(tx: Transaction) -> list[Claimed]:
            ids = chosen(tx.run(_READY, now=tx.now).all())
            return [Claimed(*row) for row in tx.run(_CLAIM, ids=ids, me=self._database.owner, at=tx.now + LEASE)]

        now = {"now": self._database.now()}
        claimed = self._database.write(lease) if chosen(self._database.read(_READY, now)) else []
        return claimed, min(time or ALWAYS for time in self._database.read(_NEXT, now)[0]) - now["now"]

    def renew(self, held: Collection[Claimed]) -> set[tuple[int, int]]:
        """Extends leases, and returns the id and attempt of each one that was still ours."""
        pairs = [(one.id, one.attempts) for one in held]
        return self._database.write(lambda tx: {tuple(row) for row in tx.run(_RENEW, held=pairs, at=tx.now + LEASE)})

    def save(self, tx: Transaction, held: Claimed, progress: str | None) -> None:
        if not tx.run(_SAVE, job=held.id, attempt=held.attempts, progress=progress, due=tx.now + LEASE).rowcount:
            raise LeaseLost

    def release(self, tx: Transaction, held: Claimed, progress: str | None, retry: Retry) -> None:
        values = vars(retry).copy()
        at = tx.now + values.pop("delay")
        if not tx.run(_RELEASE, job=held.id, attempt=held.attempts, at=at, progress=progress, **values).rowcount:
            raise LeaseLost

    def abandon(self, tx: Transaction, held: Claimed, delay: float) -> None:
        """Lets a job start again from its last save, as after a crash, but without counting one against it."""
        tx.run(_ABANDON, job=held.id, attempt=held.attempts, at=tx.now + delay)

    def finish(self, tx: Transaction, held: Claimed, progress: str | None) -> bool:
        """Ends a job, unless it was woken while it ran. Says whether its lane has more to do."""
        if row := tx.run(_FINISH, job=held.id, attempt=held.attempts, its_lane=held.lane).first():
            return bool(row[0])
        self.release(tx, held, progress, Retry(ALWAYS, held.background, 0, held.cut))
        return True

    def free_dead_leases(self) -> None:
        def free(tx: Transaction) -> None:
            dead = job.owner.not_in(self._database.living_owners(tx))
            tx.run(update(jobs).where(_running, dead).values(due=tx.now))

        self._database.write(free)

    def known(self, keys: Collection[str]) -> set[str]:
        return {row.key for row in self._database.read(select(seen.c.key).where(seen.c.key.in_(keys)))}

    def oldest_waiting(self) -> float:
        created = self._database.read(select(func.min(job.created)).where(~job.background))[0][0]
        return self._database.now() - created if created else 0

    def waiting(self) -> list[Claimed]:
        """The unfinished jobs, oldest first."""
        return [Claimed(**row._asdict()) for row in self._database.read(select(*_CLAIMED).order_by(job.id))]
