"""The lines that the bot teaches work for their reader."""

import re

from tests.world import BOT


def test_the_welcome_and_help_teach_labels_that_the_author_may_set(make_world):
    world = make_world(ci=False, repo={"welcome": "always", "labels": {"protected": ["B*"]}})
    pr = world.repo.open_pr("asha")
    pr.comment("asha", f"@{BOT} help")
    (line,) = {re.search(rf"`(@{BOT} add .*?)`", reply)[1] for reply in world.replies(pr)}
    pr.comment("asha", line)
    assert len(pr.labels) == len(world.replies(pr)) == 2


def test_one_job_is_not_called_jobs(make_world):
    world = make_world(jobs=["app"])
    (pr := world.open_pr("asha")).comment("asha", f"@{BOT} run ci [zzz]")
    assert "The job is `app`." in world.reply(pr)
