"""A loosely written command loses nothing, and the line that the reply offers does what was meant."""

import re

import pytest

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
