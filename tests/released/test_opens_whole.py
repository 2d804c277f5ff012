"""A released database opens with every value intact."""

import json
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from sqlalchemy import text

from bot.cli import main
from bot.features.why.memory import BuildMemory
from bot.replies.why_words import FAULTS
from bot.store import Store
from bot.store.codec import decode, encode
from bot.triage.faults import Fault
from tests.released import dump
from tests.released.stored_types import FACTS, TASKS

JSON_COLUMNS = {"payload", "progress", "value"}
POLLING = {"pause", "next_look", "wake"}  # When a task would next have polled. The watcher has its own schedule.


@pytest.fixture
def tables(database_url):
    """Each table's rows, `before` and `after` the migrations."""

    def read(tasks_table):
        names = {"tasks": tasks_table} | {name: name for name in ("seen", "facts", "history", "spends")}
        return {
            name: [row._asdict() for row in store.database.read(text(f"SELECT * FROM {table} ORDER BY 1"))]
            for name, table in names.items()
        }

    dump.load(database_url)
    store = Store(database_url)
    before = read("jobs")
    store.migrate()
    yield SimpleNamespace(before=before, after=read("tasks"))
    store.database.close()


def leaves(value, path=()):
    """Each innermost value of some JSON, with the keys that lead to it. An empty list or mapping counts as one."""
    if value and isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, key))
    else:
        yield path, value


def lost_in_reading(kind, stored):
    written_back = dict(leaves(json.loads(encode(decode(kind, stored)))))
    return {path: value for path, value in leaves(json.loads(stored)) if written_back.get(path, ...) != value}


def numbers(row):
    stored = [leaf for name in JSON_COLUMNS & set(row) for leaf in leaves(json.loads(row[name] or "null"))]
    found = [value for path, value in stored if not POLLING & set(path)]
    return {value for value in found if type(value) in (int, float) and value}


def test_the_dump_has_every_kind_of_task_and_fact(tables):
    assert {row["kind"] for row in tables.after["tasks"]} == set(TASKS)
    assert {row["key"].partition(":")[0] for row in tables.after["facts"]} == set(FACTS)


def test_todays_types_read_every_stored_field(tables):
    """This fails if a field is renamed or dropped, and no migration converts the rows that hold it."""
    for row in tables.after["tasks"]:
        payload, progress = TASKS[row["kind"]]
        assert not lost_in_reading(payload, row["payload"]), row["key"]
        assert not (row["progress"] and lost_in_reading(progress, row["progress"])), row["key"]
    for row in tables.after["facts"]:
        assert not lost_in_reading(FACTS[row["key"].partition(":")[0]], row["value"]), row["key"]


@pytest.mark.parametrize("table", ["tasks", "facts"])
def test_migrations_lose_no_row_column_or_number(tables, table):
    """A migration may reshape the JSON and turn words into ids, but each time, id and count must still be there."""
    after = {row["key"]: row for row in tables.after[table]}
    for old in tables.before[table]:
        if old["key"].startswith(("build:", "explained:")):  # These have moved to tables of their own.
            continue
        new = after[old["key"]]
        old = old | {"lane": old["lane"].replace("watching:", "replies:")} if "lane" in old else old
        columns = set(old) - JSON_COLUMNS
        assert {name: new[name] for name in columns} == {name: old[name] for name in columns}
        assert numbers(old) <= numbers(new), old["key"]


def test_stored_summaries_become_the_memory_of_the_repository_that_has_their_job(tables, database_url):
    old = [json.loads(row["value"]) for row in tables.before["facts"] if row["key"].startswith("build:")]
    store = Store(database_url)
    memory = BuildMemory(store, 500001)
    memory.claim({name: f"mxnet-validation/{name}" for name in ("clang", "sanity")})
    found = {one.path: one for job in ("clang", "sanity") for one in memory.load(memory.find(job=job), keys=None)}
    assert len(found) == len(old) == 3
    for summary in old:
        assert all(
            dict(leaves(json.loads(encode(found[summary["path"]]))))[path] == value for path, value in leaves(summary)
        )
    failed = found["mxnet-validation/clang/PR-1"]
    assert (failed.pull, failed.branch, found["mxnet-validation/clang/master"].branch) == (1, "master", "master")
    hits = store.builds.hits(500001, "clang", ["76d56fb5eeccf7c8"], 0, failed.started)
    assert [(hit.test, hit.pull) for hit in hits] == [("tests.test_io.test_read", 1)]
    assert not BuildMemory(store, 500002).find()
    store.database.close()


@pytest.mark.parametrize("fault", Fault)
def test_the_words_for_a_machines_fault_become_its_id(tmp_path, fault):
    dump.load(url := f"sqlite:///{tmp_path}/prbot.db")
    store, lost = Store(url), {"result": "FAILURE", "infrastructure": FAULTS[fault].name}
    patch = text("UPDATE facts SET value = json_patch(value, :lost) WHERE key LIKE 'build:%/sanity/%'")
    store.database.write_slowly(lambda tx: tx.connection.execute(patch, {"lost": json.dumps(lost)}))
    store.migrate()
    memory = BuildMemory(store, 500001)
    memory.claim({"sanity": "mxnet-validation/sanity"})
    assert [one.infrastructure for one in memory.load(memory.find(job="sanity"))] == [fault]
    assert [row.fault for row in store.surveys.failures(500001)] == [fault.value]
    store.database.close()


def test_history_seen_keys_and_spends_come_out_unchanged(tables, database_url, tmp_path):
    for table in ("history", "seen", "spends"):
        old = tables.before[table]
        assert old and [{name: row[name] for name in old[0]} for row in tables.after[table]] == old

    (config := tmp_path / "prbot.yml").write_text("names: [mxnet-bot]\nrepos: {apache/mxnet: {}}")
    result = CliRunner().invoke(
        main, ["history", "--json", "--config", str(config)], env={"PRBOT_DATABASE_URL": database_url}
    )
    shown = [(row["number"], row["login"], row["command"], row["outcome"]) for row in json.loads(result.stdout)]
    assert shown[:8] == [
        (2, "carla", "run ci [clang]", "done"),
        (13, "noor", "(opened)", "done"),
        (11, "asha", "add [Flaky]", "done"),
        (11, "asha", "add [Test]", "done"),
        (11, "sam", "add [naïve 'label' 100%]", "refused"),
        (3, "asha", "run ci [clang, sanity]", "done"),
        (12, "asha", "add [Build]", "done"),
        (12, "asha", "help", "done"),
    ]
