"""The queue of tasks. Each is stored before it is acknowledged, leased while it runs, and run in its lane's order."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Boolean, Double, case, delete, exists, func, select, tuple_, update
from sqlalchemy import bindparam as given

from bot.model import LeaseLost
from bot.store.codec import encode
from bot.store.database import Database, Transaction, Write
from bot.store.schema import seen, tasks

LEASE = 10.0  # Seconds for which a task stays its worker's, unless the worker renews the lease.
ALWAYS = 1e18  # A time that never comes.
DRY = "dry:"  # Goes before the kind of a dry run's tasks, so that a real server and a dry one never swap work.
task = tasks.c


@dataclass(frozen=True)
class NewTask:
    kind: str
    key: str
    lane: str
    payload: object
    # True: a task with this key is stored only once, ever. False: adding it again replaces its payload, wakes it and
    # resets its age. If it is running just then, it runs again afterwards.
    once: bool = True
    background: bool = False  # Nobody is waiting for it.
    delay: float = 0
    actor: str | None = None


@dataclass(frozen=True)
class Claimed:
    """A task's row. `schema.py` explains each column."""

    id: int
    kind: str
    key: str
    lane: str
    payload: str
    progress: str | None
    created: float
    added: float
    touched: float
    background: bool
    holds_until: float
    attempts: int
    cut: int
    crashes: int
    failing_since: float | None


@dataclass(frozen=True)
class Retry:
    """When an unfinished task runs again, and the new values of its other columns."""

    delay: float
    background: bool
    holds_until: float
    cut: int
    crashes: int = 0
    failing_since: float | None = None


_CLAIMED = [task[name] for name in Claimed.__dataclass_fields__]
_NOW, _AT = given("now", type_=Double), given("at", type_=Double)
_other = tasks.alias().c
_running = task.owner.is_not(None)
_mine = (task.id == given("task")) & (task.attempts == given("attempt")) & _running
_RESCHEDULE = update(tasks).values(touched=_NOW)


def _no_later_than_at(column: Any) -> Any:
    return case((column < _AT, column), else_=_AT)


# A waiting task becomes due. A running one is poked, which makes it due when its attempt ends.
_WAKE = {
    "due": case((_running, task.due), else_=_no_later_than_at(task.due)),
    "poked": case((_running, _no_later_than_at(task.poked))),
}
_STARTS = given("claim", type_=Boolean) & ~exists().where(
    _other.lane == given("its_lane"), _other.owner.is_not(None) | ~_other.background
)
_LEASED_IF_FIRST = {
    "owner": case((_STARTS, given("me", type_=task.owner.type))),
    "due": case((_STARTS, given("lease", type_=Double)), else_=_AT),
    "attempts": case((_STARTS, 1), else_=0),
}
# A task waits for another of its lane that is running, that is older and holds the lane, or that is due too and ranks
# higher. So at most one task of a lane is ready. One whose lease has run out is still its lane's running task.
_holds = (_other.id < task.id) & (_other.holds_until > _NOW)
_ranks_higher = (_other.due <= _NOW) & (tuple_(_other.background, _other.id) < tuple_(task.background, task.id))
_ready = (task.due <= _NOW) & ~exists().where(
    _other.lane == task.lane,
    _other.id != task.id,
    _other.owner.is_not(None) | (~_running & (_holds | _ranks_higher)),
)
_DUE_KINDS = select(task.kind, task.background).where(task.due <= _NOW).distinct()
_LONGEST_DUE = (
    select(task.id)
    .where(task.kind == given("its_kind"), task.background == given("in_background"), _ready)
    .order_by(task.due)
    .limit(given("most"))
)
_NEXT = select(
    select(func.min(task.due)).where(task.due > _NOW).scalar_subquery(),
    select(func.min(task.holds_until)).where(task.holds_until > _NOW).scalar_subquery(),
)
_CLAIM = (
    _RESCHEDULE.where(task.id.in_(given("ids", expanding=True)), _ready)
    .values(
        owner=given("me"),
        due=_AT,
        poked=None,
        attempts=task.attempts + 1,
        cut=case((_running, task.attempts), else_=task.cut),
        crashes=case((_running, task.crashes + 1), else_=task.crashes),
    )
    .returning(*_CLAIMED)
)
_RENEW = (
    _RESCHEDULE.where(tuple_(task.id, task.attempts).in_(given("held", expanding=True)), _running)
    .values(due=_AT)
    .returning(task.id, task.attempts)
)
_SAVE = _RESCHEDULE.where(_mine).values(due=_AT)
_others_in_lane = (
    select(func.count()).where(_other.lane == given("its_lane"), _other.id != given("task")).scalar_subquery()
)
_RELEASE = (
    _RESCHEDULE.where(_mine)
    .values(owner=None, due=_no_later_than_at(task.poked), poked=None)
    .returning(task.due, _others_in_lane)
)
_ABANDON = _RESCHEDULE.where(_mine).values(owner=None, due=_AT, poked=None, cut=task.attempts)
_FINISH = delete(tasks).where(_mine, task.poked.is_(None)).returning(_others_in_lane)
_NUDGE = update(tasks).where(task.lane == given("its_lane")).values(_WAKE)
_ahead = task.touched - _NOW
_REWIND = _RESCHEDULE.where(task.touched > _NOW).values(
    due=case((_running, _NOW + LEASE), else_=_NOW),
    poked=case((task.poked.is_not(None), _NOW)),
    **{name: task[name] - _ahead for name in ("created", "added", "failing_since")},
    holds_until=case((task.holds_until.in_([0.0, ALWAYS]), task.holds_until), else_=task.holds_until - _ahead),
)


class Inbox:
    def __init__(self, database: Database, *, dry_run: bool) -> None:
        self.prefix = DRY if dry_run else ""
        self._database = database
        self._first_time = database.insert(seen).on_conflict_do_nothing().returning(seen.c.key)
        insert = database.insert(tasks).values(_LEASED_IF_FIRST)
        replaced = {name: insert.excluded[name] for name in ("kind", "payload", "added", "touched")}
        replaced_and_woken = replaced | _WAKE | {"background": task.background & insert.excluded.background}
        self._insert = insert.on_conflict_do_update(index_elements=[task.key], set_=replaced_and_woken).returning(
            *_CLAIMED, task.owner, task.poked
        )

    def add(self, tx: Transaction, new: NewTask, *, claim: bool = False) -> Claimed | bool:
        """Stores a task, and says whether it was new.

        With `claim`, a task that can start at once is also leased, and its row is returned. That saves a commit.
        """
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
            added=tx.now,
            touched=tx.now,
            at=tx.now + new.delay,
            background=new.background,
            holds_until=0 if new.background else ALWAYS,
            claim=claim and not new.background and not new.delay,
            its_lane=new.lane,
            me=self._database.owner,
            lease=tx.now + LEASE,
        ).one()
        return Claimed(*row) if owner and poked is None else True  # A poked row was leased before this write.

    def nudge(self, lane: str) -> Write:
        """Wakes the tasks that wait in a lane. The write returns whether there were any."""
        return lambda tx: bool(tx.run(_NUDGE, its_lane=lane, at=tx.now).rowcount)

    def claim(
        self, now: float, room: Callable[[str, bool], int], put_off: Callable[[Claimed], Retry | None]
    ) -> list[Claimed]:
        """Leases the tasks that may start, those that have been due longest first.

        `room(kind, background)` says how many of that sort are wanted. Each sort is looked up by itself, so that no
        number of tasks of one sort can hide another. A task that `put_off` reschedules is released in the same commit,
        so that a kill just then does not count against it.
        """
        ids = []
        for due in self._database.read(_DUE_KINDS, {"now": now}):
            if (most := room(due.kind, due.background)) > 0:
                wanted = {"now": now, "its_kind": due.kind, "in_background": due.background, "most": most}
                ids += [row.id for row in self._database.read(_LONGEST_DUE, wanted)]

        def lease(tx: Transaction) -> list[Claimed]:
            leased = []
            for row in tx.run(_CLAIM, ids=ids, me=self._database.owner, now=tx.now, at=tx.now + LEASE).all():
                if retry := put_off(claimed := Claimed(*row)):
                    self.release(tx, claimed, claimed.progress, retry)
                else:
                    leased.append(claimed)
            return leased

        return self._database.write(lease) if ids else []

    def next_timer(self, now: float) -> float:
        """The first time after `now` at which a task falls due, or stops holding its lane."""
        return min(time or ALWAYS for time in self._database.read(_NEXT, {"now": now})[0])

    def renew(self, held: Collection[Claimed]) -> set[tuple[int, int]]:
        """Extends leases, and returns the id and attempt of each one that was still ours."""
        pairs = [(one.id, one.attempts) for one in held]
        return self._database.write(
            lambda tx: {tuple(row) for row in tx.run(_RENEW, held=pairs, now=tx.now, at=tx.now + LEASE)}
        )

    def save(self, tx: Transaction, held: Claimed, progress: str | None) -> None:
        """Stores a running task's progress, and extends its lease."""
        if not _change(tx, _SAVE, held, LEASE, progress=progress).rowcount:
            raise LeaseLost

    def release(self, tx: Transaction, held: Claimed, progress: str | None, retry: Retry) -> float:
        """Stores an unfinished task's progress, and gives up its lease.

        Returns the seconds for which its lane is sure to have nothing to do.
        """
        if not (row := _change(tx, _RELEASE, held, its_lane=held.lane, progress=progress, **vars(retry)).first()):
            raise LeaseLost
        due, others = row
        return 0.0 if others else float(due) - tx.now

    def abandon(self, tx: Transaction, held: Claimed, delay: float) -> None:
        """Lets a task start again from its last save, as after a crash, but without counting a crash against it."""
        _change(tx, _ABANDON, held, delay)

    def finish(self, tx: Transaction, held: Claimed, progress: str | None) -> float:
        """Deletes a task, unless it was woken while it ran. Returns the same as `release`."""
        if row := tx.run(_FINISH, task=held.id, attempt=held.attempts, its_lane=held.lane).first():
            return 0.0 if row[0] else ALWAYS
        return self.release(tx, held, progress, Retry(ALWAYS, held.background, 0, held.cut))

    def rewind(self, tx: Transaction) -> None:
        """Makes due each task that was scheduled at a time that has not come, since the clock was put back."""
        tx.run(_REWIND, now=tx.now)

    def free_dead_leases(self) -> None:
        """Ends the leases of processes that are gone, so that a restart need not wait for them to run out."""

        def free(tx: Transaction) -> None:
            dead = task.owner.not_in(self._database.living_owners(tx))
            tx.run(update(tasks).where(_running, dead).values(due=tx.now, touched=tx.now))

        self._database.write(free)

    def known(self, keys: Collection[str]) -> set[str]:
        """Those of `keys` under which a once-only task has been stored."""
        return {row.key for row in self._database.read(select(seen.c.key).where(seen.c.key.in_(keys)))}

    def oldest_waiting(self) -> float:
        """The age of the oldest task that someone is waiting for."""
        added = self._database.read(select(func.min(task.added)).where(~task.background))[0][0]
        return self._database.now() - added if added else 0

    def waiting(self) -> list[Claimed]:
        """The unfinished tasks, oldest first."""
        return [Claimed(**row._asdict()) for row in self._database.read(select(*_CLAIMED).order_by(task.id))]


def _change(tx: Transaction, statement: Any, held: Claimed, delay: float, **values: object) -> Any:
    """Updates a leased row. No row matches if the lease is no longer ours."""
    return tx.run(statement, task=held.id, attempt=held.attempts, now=tx.now, at=tx.now + delay, **values)
