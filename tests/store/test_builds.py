"""The memory of builds, on both databases."""

import time

from sqlalchemy import func, select

from bot.features.why.history import base_rows, find_elsewhere, load_history, own_rows
from bot.features.why.memory import BuildMemory
from bot.model import DAY
from bot.replies.why_words import VERDICTS
from bot.store import schema
from bot.triage.summaries import failures_of, keys_of_failures
from bot.triage.verdicts import judge
from tests.why.remembered import key, remember

TESTS = [f"test_{n}" for n in range(50)]


def count(store, table):
    return store.database.read(select(func.count()).select_from(table))[0][0]


def verdicts(memory, row):
    """The verdicts on a pull request's newest build, from what the memory has."""
    [build] = memory.load([row])
    elsewhere = find_elsewhere(memory, build, failures_of(build))
    history = load_history(memory, own_rows(memory, row), base_rows(memory, row), elsewhere, keys_of_failures([build]))
    return [VERDICTS[finding.verdict] for finding in judge(history.own[0], history)]


def test_builds_that_ran_the_same_tests_share_one_list_and_keep_their_own_passes(store):
    memory, now = BuildMemory(store, 1), time.time()
    rows = [remember(memory, now, passed=TESTS), remember(memory, now + 1, failed={"test_3": "a"}, passed=TESTS)]
    assert count(store, schema.test_lists) == 1
    for keys in (None, {key("test_3"), key("test_4"), key("absent")}):
        passes = [
            [one.tests.has_passed(key(name)) for name in ("test_3", "test_4", "absent")]
            for one in memory.load(rows, keys)
        ]
        assert passes == [[True, True, False], [False, True, False]]


def test_a_flip_in_another_authors_pull_request_is_found_but_never_in_another_repository(store):
    now, failure = time.time(), {"test_3\0\ud800": "a"}
    tests = [*TESTS, *failure]
    ours, theirs = BuildMemory(store, 1), BuildMemory(store, 2)
    remember(ours, now - 25 * DAY, commit="m", passed=tests)
    row = remember(ours, now, pull=1, author=1, commit="c1", failed=failure, passed=tests)
    for memory, verdict in ((theirs, "new in this PR"), (ours, "flaky")):
        remember(memory, now - 20 * DAY, pull=2, author=2, commit="c2", failed=failure, passed=tests)
        remember(memory, now - 19 * DAY, pull=2, author=2, commit="c2", passed=tests)
        assert verdicts(ours, row) == [verdict]


def test_old_builds_go_with_their_failures_and_lists(store):
    now = time.time()
    for repo in (1, 2):
        remember(BuildMemory(store, repo), now - 40 * DAY, failed={"a": "a"}, passed=[f"only in {repo}"])
    remember(BuildMemory(store, 1), now, passed=TESTS)
    store.write(lambda tx: tx.run(schema.builds.update().values(noted=now - DAY)))
    store.write(lambda tx: tx.run(schema.test_lists.update().values(used=now - DAY)))
    store.builds.forget(1, 30 * DAY)
    assert [count(store, table) for table in (schema.builds, schema.failures, schema.test_lists)] == [2, 1, 2]
