"""The table of permissions and events agrees with the code, the manual and GitHub's description of its API."""

from pathlib import Path

import pytest

from bot.events import Malformed, read_event
from bot.sandbox.github.apps import EVENTS
from bot.sandbox.github.webhooks import Attempt
from bot.setup.needs import NEEDS, events
from tests.contract.openapi import request_problems, response_problems
from tests.setup.apps import use_app


def is_read(event):
    try:
        read_event(event, "{}", lambda *_: None)
    except Malformed:
        return True
    return False


def test_it_asks_for_exactly_the_events_that_the_bot_reads():
    assert set(events(NEEDS)) == set(filter(is_read, {*EVENTS, *events(NEEDS), "push"}))
    assert all(EVENTS[event] == need.permission for need in NEEDS for event in need.events)


def test_the_manual_has_the_same_table():
    manual = (Path(__file__).parents[2] / "docs/setup.md").read_text()
    for need in NEEDS:
        assert f"| {need} | {', '.join(f'`{event}`' for event in need.events)}" in manual


@pytest.mark.parametrize("as_app", [False, True])
def test_doctors_reads_are_in_githubs_description(idle, prbot, as_app):
    if as_app:
        use_app(idle).hook.last = Attempt("", 200, "", 0, 0)
    else:
        idle.repo.grant("mxnet-bot", "admin")
        idle.github.hook("https://bot.example.org/webhook", "secret")
    assert prbot("doctor", "--config", idle.write_config(), env=idle.env).exit_code == 0
    assert request_problems(idle.github.requests) == response_problems(idle.github.requests) == []
