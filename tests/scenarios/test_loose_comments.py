"""A loosely written command loses nothing, and the line that the reply offers does what was meant."""

import re

import pytest
from sqlalchemy import text

from bot.model import DAY
from tests.plain.staging import builds, with_plain_jobs
from tests.world import BOT


def offered(world, thread):
    return re.search(rf"`(@{BOT} [^`]*)`", world.reply(thread))[1]


def test_update_keeps_a_label_that_is_named_outside_its_list(world):
    issue = world.repo.open_issue("asha")
    issue.add_labels("asha", "Doc")
    issue.comment("asha", f"@{BOT} update [Bug] but keep Doc")
    assert list(issue.labels) == ["Doc"]
    issue.comment("asha", offered(world, issue))
    assert sorted(issue.labels) == ["Bug", "Doc"]


def test_cancel_stops_only_the_job_below_it(world):
    pr = world.open_pr("asha", result=None)
    pr.comment("asha", f"@{BOT} cancel ci\n- clang")
    assert world.job(pr, "sanity").running and not world.job(pr, "clang").running


@pytest.mark.parametrize("typed", ["run ci", "run ci [alll]", 'restart ["all"]', "add [all]"])
def test_a_job_called_all_is_offered_in_quotes(make_world, typed):
    world = make_world(jobs=["all", "clang"])
    (pr := world.open_pr("asha")).comment("asha", f"@{BOT} {typed}")
    pr.comment("asha", offered(world, pr))
    assert world.started(pr) == ["all"]


@pytest.mark.parametrize(
    ("typed", "first", "then"),
    [
        ("run ci [all] without cpu", [], ["clang", "sanity"]),
        ("run ci [clang] once the base is green", [], ["clang"]),
        ("run ci [clang] on #999", [], ["clang"]),
        ("run ci [clang] CC=gcc", [], ["clang"]),
        ("run ci [clang] and sanity", ["clang"], ["clang", "sanity"]),
        ("give sanity another go", [], ["sanity"]),
    ],
)
def test_nothing_is_dropped_in_silence(world, typed, first, then):
    (pr := world.open_pr("asha")).comment("asha", f"@{BOT} {typed}")
    assert world.started(pr) == first
    pr.comment("asha", offered(world, pr))
    assert world.started(pr) == then


def test_a_value_with_no_name_does_not_build_the_default(make_world):
    jobs = {"bench": {"arguments": ["SUITE"], "start": "command"}}
    world = with_plain_jobs(make_world(start=False, jobs=()), jobs, declared={"SUITE": ["full", "fast"]})
    (pr := world.repo.open_pr("carla")).comment("carla", f"@{BOT} run ci [bench] (fast)")
    assert not builds(world, pr, "bench")
    assert "`fast` may be meant as an argument" in world.reply(pr)


def test_signs_are_answered_with_both_commands(world):
    (issue := world.repo.open_issue("asha")).comment("asha", f"@{BOT} add [Flaky]")
    issue.comment("asha", f"@{BOT} label +Bug -Flaky")
    issue.comment("asha", offered(world, issue))
    assert list(issue.labels) == ["Bug"]


def test_a_command_in_back_ticks_is_not_shown_back(world):
    (pr := world.open_pr("asha")).comment("asha", f"`@{BOT} run ci [clang]`")
    assert "without the back-ticks" in world.reply(pr) and "[clang]" not in world.reply(pr)


def test_in_a_description_a_command_must_begin_its_line(world):
    body = f"- [ ] Slow tests pass (else @{BOT} run ci [clang])\n\nIt crashes, so @{BOT} add [Bug]\n@{BOT} add [Doc]"
    pr = world.open_pr("asha", body=body)
    assert (world.started(pr), list(pr.labels), world.replies(pr)) == ([], ["Doc"], [])


def test_no_reply_holds_another_bots_phrase_and_its_line_still_works(make_world):
    world = make_world(jobs=["ok-to-test", "clang"])
    (pr := world.open_pr("asha")).comment("asha", f"@{BOT} run ci [ok to tset]")
    pr.comment("asha", offered(world, pr))
    assert world.started(pr) == ["ok-to-test"]
    assert not re.search(r"ok\W+to\W+test", "".join(world.replies(pr)))


@pytest.mark.parametrize("recorded", [True, False])
def test_an_edit_runs_nothing_that_any_earlier_version_ran(world, recorded):
    pr = world.open_pr("asha")
    comment = pr.comment("asha", f"@{BOT} run ci [clang]")
    if not recorded:  # As with a comment that the last release handled.
        world.bot.store.database.write(lambda tx: tx.run(text("DELETE FROM facts WHERE key LIKE 'taken:%'")))
    for names in ("clnag", "sanity", "clang", "sanity, clang", "all"):
        world.finish(pr, "FAILURE")
        world.jump(5 * DAY)
        comment.edit("asha", f"@{BOT} run ci [{names}]")
    assert world.started(pr) == ["clang", "sanity", "unix-cpu"]


@pytest.mark.parametrize("order", [(1, 0, 2), (0, 2, 1), (2, 1, 0), (2, 0, 1)])
def test_versions_that_come_out_of_order_each_run_once(world, order):
    pr = world.open_pr("asha")
    comment = pr.comment("asha", f"@{BOT} run ci [clang]", deliver=False)
    deliveries = [comment.delivery]
    for names in ("clang, sanity", "clang, sanity, unix-cpu"):
        world.clock.shift(1)
        deliveries.append(comment.edit("asha", f"@{BOT} run ci [{names}]", deliver=False))
    for index in order:
        deliveries[index].send()
        world.settle()
        world.finish(pr, "FAILURE")
    assert world.started(pr) == ["clang", "sanity", "unix-cpu"]


def test_an_edit_does_not_repeat_the_advice(world):
    comment = (pr := world.open_pr("asha")).comment("asha", f"@{BOT} this needs the Bug label")
    comment.edit("asha", f"@{BOT} this needs the Bug label\n\nIt crashes.")
    assert len(world.replies(pr)) == 1


@pytest.mark.parametrize(("before", "after"), [([BOT], [BOT, "old-bot"]), ([BOT, "old-bot"], [BOT])])
def test_a_half_done_comment_loses_nothing_when_its_text_comes_to_divide_differently(make_world, before, after):
    world = make_world(config={"names": before}, start=False)
    pr = world.open_pr()
    world.jenkins.fail(times=1000)
    world.start()
    pr.comment("asha", f"@old-bot add [Doc]\n@{BOT} add [Bug]\n@{BOT} run ci [clang]\n@{BOT} add [Test]")
    assert ("Bug" in pr.labels, "Test" in pr.labels) == (True, False)
    world.stop()
    world.config["names"] = after
    world.jenkins.faults.clear()
    world.start().wait(45)
    assert (sorted(name for write in pr.label_log for name in write.names), world.started(pr)) == (
        ["Bug", "Doc", "Test"],
        ["clang"],
    )
