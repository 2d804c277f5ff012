"""Fills a memory with made-up builds, much faster than reading them from a Jenkins would."""

import itertools
import random
import time
from dataclasses import replace
from functools import cache

from sqlalchemy import func, insert, select

from bot.ci.records import CaseResult, SuiteEnd
from bot.features.why.memory import contents_of
from bot.model import DAY
from bot.store import schema
from bot.triage.reports import tests_in_report as read_report
from bot.triage.summaries import EDITION, Summary
from tests.triage import logs
from tests.world import FOLDER, MXNET_JOBS

TESTS, FLAKES, DAYS = 3000, 40, 89
FIRST_PULL = 1000
KNOWN_FLAKE = ("test_operator_gpu.test_deconvolution", "AssertionError: Items are not equal", "Traceback ...")


def fill(store, repo, count, jobs=MXNET_JOBS, seed=1):
    """Adds about `count` builds of the last 89 days: each commit is built by every job, which runs 3,000 tests.

    One commit in six is the base branch's. One build in twelve fails, mostly on one of 40 flakes, and 70% of those are
    rerun and pass. The job's list of tests changes every 200 commits. What the bot would have read is stored as read.
    """
    rng, rows = random.Random(seed), []
    ids = itertools.count(1 + (store.database.read(select(func.max(schema.builds.c.id)))[0][0] or 0))
    commits, numbers, base = round(count / len(jobs) / 1.05), {}, None
    for index in range(commits):
        at, commit = time.time() - DAY * (1 + (DAYS - 1) * (1 - index / commits)), f"{rng.getrandbits(160):040x}"
        pull = None if index % 6 == 0 else FIRST_PULL + index // 4
        failing = {job: int(rng.paretovariate(0.5)) % (2 * FLAKES) for job in jobs if rng.random() < 1 / 12}
        for job in jobs:
            rerun = pull and job in failing and rng.random() < 0.7
            for later, flake in enumerate([failing.get(job), *([None] if rerun else [])]):
                path = f"{FOLDER}/{job}/{f'PR-{pull}' if pull else 'master'}"
                numbers[path] = numbers.get(path, 0) + 1
                row = {"id": next(ids), "repo": repo, "job": job, "path": path, "number": numbers[path]}
                row |= {"started": at + 60 * later, "seconds": rng.uniform(600, 5400), "noted": at}
                row |= {"result": "SUCCESS" if flake is None else "FAILURE", "commit": commit, "branch": "master"}
                row |= {"pull": pull, "author": pull and pull % 97, "base": pull and base, "merged": bool(pull)}
                read = not pull or failing
                timed = not pull and index > commits - 6 * 20
                rows.append((row | {"arguments": ""}, read and _contents(index // 200, flake), timed))
        base = base if pull else commit
    for first in range(0, len(rows), 2000):
        store.write(lambda tx, some=rows[first : first + 2000]: _insert(store, tx, some))
    return len(rows)


def _insert(store, tx, rows):
    blank = {"detail": 0, "edition": 0, "needs": 0} | dict.fromkeys(["summary", "timings", "log_tests", "report_tests"])
    builds, failures, lists = [], [], {}
    for row, read, timed in rows:
        stored = {name: getattr(read, name) for name in blank if timed or name != "timings"} if read else {}
        builds.append(row | blank | stored)
        shared = {"build": row["id"], "repo": row["repo"], "job": row["job"], "started": row["started"]}
        failures += [shared | vars(one) for one in (read.failures if read else ())]
        # Each job would have its own list.
        if read:
            builds[-1]["report_tests"] = digest = f"{read.report_tests}{row['job']}"
            lists[digest] = read.lists[read.report_tests]
    tx.connection.execute(insert(schema.builds), builds)
    if failures:
        tx.connection.execute(insert(schema.failures), failures)
    for digest, hashes in lists.items():
        tx.run(
            store.database.insert(schema.test_lists).on_conflict_do_nothing(), digest=digest, hashes=hashes, used=tx.now
        )


@cache
def _passes(version):
    names = [f"test_module_{n // 30}.test_case_{n}" for n in range(version, TESTS + version)]
    names += [_failure(flake)[0] for flake in range(1, 2 * FLAKES + 1)]
    rng = random.Random(version)
    cases = [CaseResult(name, True, rng.random(), "", "") for name in names]
    return read_report([*cases, SuiteEnd("")], str)[0]


def _failure(flake):
    """The most frequent is `KNOWN_FLAKE`. The rarer half stand for true faults."""
    return KNOWN_FLAKE if flake == 1 else (f"test_flaky.test_{flake}", f"KeyError: 'key_{'abcdefgh'[flake % 8]}'", "")


@cache
def _contents(version, flake):
    report, summary = _passes(version), Summary("", 0, 0, "SUCCESS", read=True, rules=EDITION)
    if flake is not None:
        name, message, trace = _failure(flake or 2 * FLAKES)
        failed = read_report([CaseResult(name, False, 1, message, trace), SuiteEnd("")], str)[0].failed
        report = replace(report, failed=failed, passed=_without(report.passed, *failed))
        summary = replace(summary, result="FAILURE", excerpt=logs.chatter(30), stages=("Test",))
    return contents_of(replace(summary, report=report))


def _without(keys, key):
    at = next(start for start in range(0, len(keys), len(key)) if keys.startswith(key, start))
    return keys[:at] + keys[at + len(key) :]
