"""Puts builds straight into a memory, with no Jenkins."""

from dataclasses import replace

from bot.features.why.memory import unread
from bot.store.builds import BuildRow
from bot.triage import summaries
from bot.triage.summaries import EDITION, FailedTest, hash_of, key_of, packed


def key(name):
    return key_of(hash_of(name))


def read_as(row, failed=None, passed=()):
    """The summary of a build whose report has these failures, as {name: signature}, and these passes."""
    failures = {
        key(name): FailedTest(name, sign, (key(name),), f"Error {sign}") for name, sign in (failed or {}).items()
    }
    report = summaries.Tests(failures, passed=packed(key(name) for name in passed if key(name) not in failures))
    return replace(unread(row), read=True, rules=EDITION, report=report)


def remember(memory, started, *, failed=None, passed=(), job="unit", **columns):
    """Notes one build as read, and returns its row."""
    path = f"ci/{job}/" + (f"PR-{columns['pull']}" if columns.get("pull") else "main")
    number, result = len(memory.find(job=job, path=path)) + 1, "FAILURE" if failed else "SUCCESS"
    memory.store.write(memory.note([BuildRow(job, path, number, started, 60, result, **{"branch": "main"} | columns)]))
    [row] = memory.find(job=job, path=path, number=number)
    memory.store.write(memory.put(row, read_as(row, failed, passed)))
    return memory.find(id=row.id)[0]
