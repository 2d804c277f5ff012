"""What one command costs the database, and that commands in different threads do not wait for each other."""

import threading
from collections import Counter

import pytest
from sqlalchemy import event

from tests.world import BOT


@pytest.mark.parametrize(("command", "most"), [("add [Bug]", 17), ("run ci [clang]", 19)])
def test_a_command_takes_four_commits_and_few_statements(make_world, command, most):
    world, made = make_world(), Counter()
    pr = world.open_pr(result=None)
    world.github.webhooks.echo = False

    @event.listens_for(world.bot.store.database.engine, "before_cursor_execute")
    def count(connection, cursor, statement, *_):
        if threading.current_thread().name not in ("MainThread", "dispatcher"):  # Those two poll.
            made[statement.split()[0]] += 1

    pr.comment(pr.author, f"@{BOT} {command}")
    assert pr.labels or world.started(pr)
    assert 0 < made.pop("COMMIT") == made.pop("BEGIN") <= 4
    assert made.total() <= most


def test_label_commands_read_their_threads_side_by_side(make_world):
    world = make_world(ci=False)
    issues = [world.repo.open_issue(author) for author in ("asha", "ben")]
    both_reading, exchange = threading.Barrier(2), world.github.exchange

    def together(request):
        if request.method == "GET" and "/issues/" in request.path and request.path.endswith("/labels"):
            both_reading.wait(5)
        return exchange(request)

    world.github.exchange = together
    for issue in issues:
        issue.comment(issue.author, f"@{BOT} update [Bug]", deliver=False).delivery.send()
    world.settle()
    assert [issue.labels for issue in issues] == [["Bug"], ["Bug"]]
