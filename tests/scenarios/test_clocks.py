"""Our clock and GitHub's may disagree, and ours may be corrected at any time."""

import time

import pytest

from bot.model import DAY, HOUR
from bot.state.intake import SERVED, Served
from tests.setup.apps import use_app
from tests.world import BOT, REPO

FAST_BY = pytest.mark.parametrize("fast", [180, 2 * DAY, -180, -2 * DAY])


@pytest.fixture
def skewed(make_world):
    """Makes a world whose bot, not yet started, has a clock that is `fast` seconds ahead of GitHub's."""

    def make(fast, **options):
        world = make_world(start=False, **options)
        world.github.clock.ahead = -fast
        return world

    return make


def correct(world):
    world.clock.shift(world.github.clock.ahead)
    world.github.clock.ahead = 0
    world.jump(0)


@FAST_BY
def test_commands_run_whether_they_come_by_webhook_or_are_missed(skewed, fast):
    world = skewed(fast, ci=False)
    old = world.repo.open_issue("asha", body=f"@{BOT} add [Test]")
    world.jump(30)
    issue = world.start().repo.open_issue("asha")
    issue.comment("asha", f"@{BOT} add [Doc]")
    world.wait(130)
    issue.comment("asha", f"@{BOT} add [Bug]", deliver=False)
    world.wait(63)
    assert (issue.labels, old.labels) == (["Doc", "Bug"], [])


@FAST_BY
def test_a_reply_whose_answer_is_lost_is_not_doubled(skewed, fast):
    world = skewed(2 * fast, ci=False).start()
    world.github.fail("POST .*/comments", when="after")
    (issue := world.repo.open_issue("asha")).comment("asha", f"@{BOT} help")
    world.wait(10)
    assert len(world.replies(issue)) == 1


@pytest.mark.parametrize("restart", [True, False])
@pytest.mark.parametrize("fast", [HOUR, -HOUR])
def test_a_clock_that_is_corrected_after_the_first_start(skewed, fast, restart):
    world = skewed(fast, ci=False).start()
    issue = world.repo.open_issue("asha")
    correct(world)
    if restart:
        world.restart()
    issue.comment("asha", f"@{BOT} add [Doc]")
    issue.comment("asha", f"@{BOT} add [Bug]", deliver=False)
    assert issue.labels == ["Doc"]
    world.wait(63)
    assert issue.labels == ["Doc", "Bug"]


def test_times_that_a_fast_clock_stored_are_not_believed(make_world):
    world = make_world(ci=False)
    store, later = world.bot.store, time.time() + HOUR
    store.write(SERVED.put(store, REPO, Served(later, {"conversation": later})))
    world.restart()
    issue = world.repo.open_issue("asha")
    issue.comment("asha", f"@{BOT} add [Doc]")
    issue.comment("asha", f"@{BOT} add [Bug]", deliver=False)
    world.wait(63)
    assert issue.labels == ["Doc", "Bug"]


@FAST_BY
def test_an_app_signs_in_githubs_time(skewed, fast):
    use_app(world := skewed(2 * fast, ci=False))
    issue = world.start().repo.open_issue("asha")
    issue.comment("asha", f"@{BOT} add [Bug]")
    assert issue.labels == ["Bug"]


@FAST_BY
def test_a_spent_quota_is_waited_for_until_its_reset_and_no_longer(skewed, fast):
    world = skewed(fast, ci=False).start()
    issue = world.repo.open_issue("asha")
    world.github.limits.exhaust(BOT, 30)
    issue.comment("asha", f"@{BOT} add [Bug]")
    world.wait(35)
    assert issue.labels == ["Bug"]
    assert [request.response.status for request in world.github.requests].count(403) == 1


@pytest.mark.parametrize("fast", [180, -180])
def test_a_committer_approves_the_commit_that_they_could_see_and_no_later_one(skewed, fast):
    world = skewed(fast, ci={"allow": "committer"}).start()
    seen, moved = world.open_pr(), world.open_pr()
    world.jump(5)
    seen.comment("carla", f"@{BOT} run ci [clang]")
    late = moved.comment("carla", f"@{BOT} run ci [clang]", deliver=False)
    world.jump(5)
    moved.push()
    world.jump(5)
    late.delivery.send()
    world.wait(5)
    assert (world.started(seen), world.started(moved)) == (["clang"], [])


@pytest.mark.parametrize("fast", [180, -180])
def test_a_late_update_keeps_a_label_that_was_added_after_it(skewed, fast):
    world = skewed(fast, ci=False).start()
    issue = world.repo.open_issue("asha")
    late = issue.comment("carla", f"@{BOT} update [Bug]", deliver=False)
    world.jump(10)
    issue.add_labels("adele", "Doc")
    late.delivery.send()
    world.wait(1)
    assert issue.labels == ["Doc", "Bug"]


def test_a_push_that_is_heard_before_github_has_told_its_time_is_not_taken_for_an_earlier_one(skewed):
    world = skewed(-180, ci={"allow": "committer"})
    outage = world.github.fail(times=1000)
    pr = world.start().open_pr()
    world.jump(5)
    late = pr.comment("carla", f"@{BOT} run ci [clang]", deliver=False)
    world.jump(5)
    pr.push()
    outage.times = 0
    world.wait(20)
    late.delivery.send()
    world.wait(20)
    assert world.started(pr) == []
