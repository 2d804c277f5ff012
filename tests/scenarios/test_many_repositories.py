"""Background reading stays within a fifth of the quota, and still finds every missed command."""

import time

import pytest

from bot.model import HOUR, MINUTE
from bot.state.intake import ALLOWANCE, Allowance
from tests.setup.apps import use_app
from tests.world import BOT

ADD = f"@{BOT} add [Bug]"
EITHER_API = pytest.mark.parametrize("graphql", [True, False])


@pytest.fixture
def organization(make_world):
    """Makes a world with `count` repositories in `world.repos`, and an hourly quota."""

    def make(count, *, graphql=True, hourly=5000, app=False):
        world = make_world(start=False, ci=False)
        world.repos = [world.github.add_repo(f"apache/r{number}", labels=["Bug"]) for number in range(count)]
        for repo in world.repos:
            repo.grant(BOT, deliver=False)
        world.config["repos"] = {repo.full_name: {"welcome": "never"} for repo in world.repos}
        world.github.limits.enforce(hourly=hourly, writes_per_minute=0, writes_per_hour=0)
        world.github.graphql_path = "/graphql" if graphql else None
        if app:
            use_app(world)
        return world.start()

    return make


def chat(world, threads, minutes):
    for _ in range(minutes):
        for thread in threads:
            thread.comment("sam", "Chatter.", deliver=False)
        world.wait(MINUTE)


@pytest.mark.parametrize("app", [True, False])
def test_unused_repositories_cost_no_rest_quota_and_a_command_missed_in_one_is_found(organization, app):
    world = organization(120, app=app)
    world.wait(3 * MINUTE)
    assert world.github.limits.used("helper[bot]" if app else BOT) <= 1  # Who am I?
    issue = world.repos[77].open_issue("asha", deliver=False)
    issue.comment("asha", ADD, deliver=False)
    world.wait(63)
    assert issue.labels == ["Bug"]


def test_without_graphql_quiet_repositories_are_polled_in_turn_and_for_nothing(organization):
    world = organization(70, graphql=False)
    world.wait(3 * MINUTE)
    spent = world.github.limits.used(BOT)
    world.wait(5 * MINUTE)
    assert world.github.limits.used(BOT) == spent <= 70 + 3  # The rest asked who the bot is, and for GraphQL.
    issue = world.repos[33].open_issue("asha", body=ADD, deliver=False)
    world.wait(3 * MINUTE + 3)
    assert issue.labels == ["Bug"]


def test_busy_repositories_keep_to_the_share_and_starve_no_quiet_one(organization):
    world = organization(16, graphql=False, hourly=1000)
    busy = [repo.open_pr("asha") for repo in world.repos[:10]]
    chat(world, busy, 3)
    missed = [busy[3], world.repos[-1].open_issue("asha", deliver=False)]
    for thread in missed:
        thread.comment("asha", ADD, deliver=False)
    chat(world, busy, 27)
    assert [thread.labels for thread in missed] == [["Bug"], ["Bug"]]
    commands, one_round_over = 4, 8
    assert world.github.limits.used(BOT) - commands <= 40 + 160 / 2 + one_round_over


def test_five_busy_repositories_are_read_each_minute_once_the_first_allowance_is_spent(organization):
    world = organization(8, graphql=False)
    busy = [repo.open_pr("asha") for repo in world.repos[:5]]
    chat(world, busy, 25)
    for pr in busy:
        pr.comment("asha", ADD, deliver=False)
    world.wait(63)
    assert [pr.labels for pr in busy] == [["Bug"]] * 5


@EITHER_API
def test_a_repository_stops_being_read_when_it_goes_quiet_but_not_while_the_bot_is_down(organization, graphql):
    world = organization(8, graphql=graphql)
    issue = world.repos[0].open_issue("asha")
    world.wait(63)
    world.stop()
    issue.comment("asha", ADD)
    world.jump(2 * HOUR)
    world.start()
    assert issue.labels == ["Bug"]
    world.wait(35 * MINUTE)
    world.calls(world.github)
    world.wait(2 * MINUTE)
    assert not [call for call in world.calls(world.github) if call.endswith("/comments")]


def test_a_command_missed_in_a_repository_that_a_pattern_has_not_listed_yet_is_found(make_world):
    world = make_world(ci=False, config={"repos": {"apache/*": {"welcome": "never"}}})
    world.wait(2 * MINUTE)
    (repo := world.github.add_repo("apache/new", labels=["Bug"])).grant(BOT, deliver=False)
    issue = repo.open_issue("asha", body=ADD, deliver=False)
    world.wait(10 * MINUTE)
    assert issue.labels == ["Bug"]


def test_with_no_allowance_left_routine_reading_waits_and_webhooks_do_not(make_world):
    world = make_world(repo={"status_labels": True})
    pr = world.open_pr(result="SUCCESS")
    world.wait(3 * MINUTE)
    world.github.limits.enforce()
    store = world.bot.store
    store.write(ALLOWANCE.put(store, "rest:", Allowance(-1000, time.time(), 5000)))
    world.calls(world.github)
    world.wait(20 * MINUTE)
    assert world.calls(world.github) == []
    pr.review("carla", "approved", ADD)
    world.wait(5)
    assert sorted(pr.labels) == ["Bug", "pr-awaiting-merge"]
