"""A pull request that returns to an earlier state, or that the bot meets late, still gets its build and its label."""

import time

import pytest

from bot.features.builds import push, watcher
from tests.plain.staging import builds, end, say, state, status, with_plain_jobs
from tests.world import BOT, REPO


@pytest.mark.parametrize("how", ["reopen", "push back", "base back"])
@pytest.mark.parametrize("jenkins", [{"stop_delay": 20}, {"start_delay": 3}], ids=["slow to stop", "slow to start"])
def test_coming_back_before_the_old_build_has_stopped_starts_a_new_one(plain, how, jenkins):
    world = plain(world={"jenkins": jenkins})
    world.stop_the_clock()
    pr = world.repo.open_pr("carla")
    first = pr.sha
    away, back = {
        "reopen": (lambda: pr.close("carla"), lambda: pr.reopen("carla")),
        "push back": (pr.push, lambda: pr.push(sha=first)),
        "base back": (lambda: pr.retarget("next"), lambda: pr.retarget("master")),
    }[how]
    world.wait(100 if "stop_delay" in jenkins else 1)
    away()
    world.wait(1.5)
    back()
    world.wait(120)
    (running,) = world.plain["check"].running
    assert (running.parameters["PRBOT_COMMIT"], running.parameters["PRBOT_BASE"]) == (first, "master")
    assert state(world, first) == "pending"


def test_a_build_for_the_former_base_is_stopped_although_the_new_one_is_planned_first(plain, monkeypatch):
    world = plain(world={"jenkins": {"start_delay": 3}})
    pr = world.repo.open_pr("carla")
    world.stop_the_clock()
    world.wait(1)
    stop_all = push.stop_all

    def stop_late(*args):
        time.sleep(0.3)
        stop_all(*args)

    monkeypatch.setattr(push, "stop_all", stop_late)
    pr.retarget("next")
    world.wait(120)
    assert [build.parameters["PRBOT_BASE"] for build in world.plain["check"].running] == ["next"]


def older_than_the_bot(make_world):
    world = make_world(start=False, jobs=())
    pr = world.repo.open_pr("carla", deliver=False)
    world.wait(3600)
    with_plain_jobs(world).wait(300)
    return world, pr


@pytest.mark.parametrize("pushes_shown", [True, False])
@pytest.mark.parametrize("bot_down", [True, False])
def test_a_missed_push_to_a_pull_request_from_before_the_bot_is_built(make_world, bot_down, pushes_shown):
    world, pr = older_than_the_bot(make_world)
    if not pushes_shown:
        world.github.fail("GET .*/activity", status=403, times=100)
    if bot_down:
        world.stop()
    pr.push(deliver=False)
    world.wait(30)
    if bot_down:
        world.start()
    world.wait(300)
    assert (len(builds(world, pr)), state(world, pr.sha)) == (1, "pending")


def test_talk_on_a_pull_request_from_before_the_bot_is_no_push(make_world):
    world, pr = older_than_the_bot(make_world)
    world.repo.open_pr("carla")  # Another branch of the same fork is pushed to.
    world.wait(30)
    pr.comment("tariq", "Any news?")
    pr.edit(title="A better title")
    world.wait(300)
    assert (builds(world, pr), state(world, pr.sha)) == ([], None)


@pytest.mark.parametrize(
    ("meanwhile", "description"),
    [
        ("cancel", "Cancelled: withdrawn by a later cancel ci, or by closing"),
        ("reopening", "Running"),
        ("reload", "Waiting: the job does not start by itself on this pull request"),
    ],
)
def test_a_status_stops_asking_for_an_approval_that_came_late(plain, meanwhile, description):
    world = plain()
    pr = world.repo.open_pr("sam")
    world.wait(5)
    approval = pr.comment("carla", f"@{BOT} ok to test", deliver=False)
    world.wait(2)
    if meanwhile == "cancel":
        say(pr, "sam", "cancel ci")
    elif meanwhile == "reopening":
        pr.close("sam")
        world.wait(3)
        pr.reopen("sam")
    else:
        world.config["repos"][REPO]["ci"]["jobs"]["check"]["start"] = "command"
        world.reload()
    approval.delivery.send()
    world.wait(120)
    assert description.lower() in status(world, pr.sha).description.lower()
    assert len(builds(world, pr)) == (meanwhile == "reopening")


def test_a_reopening_gets_its_label_although_it_is_noted_while_the_watcher_looks(plain, monkeypatch):
    world = plain(world={"repo": {"status_labels": True}})
    pr = world.repo.open_pr("sam")
    world.wait(5)
    pr.close("sam")
    world.wait(25)
    load = watcher.load_record

    def load_and_linger(*args):
        record = load(*args)
        time.sleep(0.1)
        return record

    monkeypatch.setattr(watcher, "load_record", load_and_linger)
    pr.reopen("sam")
    world.wait(20)
    assert pr.labels == ["pr-awaiting-testing"]


@pytest.mark.parametrize("close_is_heard", [True, False])
def test_a_reopening_starts_the_job_again_although_the_close_was_late_or_lost(plain, close_is_heard):
    world = plain()
    pr = world.repo.open_pr("carla")
    end(world, builds(world, pr)[0], "FAILURE")
    closed = pr.close("carla", deliver=False)
    world.wait(2)
    reopened = pr.reopen("carla", deliver=False)
    for delivery in (closed, reopened, reopened)[not close_is_heard :]:
        delivery.send()
    world.wait(300)
    assert len(builds(world, pr)) == 2
