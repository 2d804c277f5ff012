"""deploy/openj9.yml: only committers start builds, and one trigger job reads what they typed."""

from bot.sandbox.jenkins import Checkout
from tests.plain.examples import (
    answer,
    assert_doctor_is_content,
    configured,
    entries,
    finish,
    last_reply,
    running,
    states,
)

DECLARED = dict.fromkeys(("ghprbPullId", "ghprbActualCommit", "ghprbGhRepository", "ghprbCommentBody", "sha1"), "")
SANITY = "Jenkins test sanity.functional xlinux,aix jdk17,jdk21 depends eclipse/omr#123"
COMPILE = "jenkins compile win jdk21"


def test_a_pull_requests_life(make_world):
    world = configured(make_world, "openj9.yml")
    (repo,) = world.repos
    checkouts = [Checkout(repo.full_name, "{sha1}")]
    jobs = {
        name: world.jenkins.add_job(entry["job"], parameters=DECLARED, checkouts=checkouts)
        for name, entry in entries(world).items()
    }
    trigger = jobs["build"]
    assert_doctor_is_content(world)
    world.start()

    pr = repo.open_pr("sam")
    welcome = last_reply(world, pr)
    assert "Only committers may start `build`" in welcome and "run ci [build]" not in welcome
    assert running(jobs) == {"copyright", "line-endings"}
    finish(world, "FAILURE", jobs["copyright"])
    pr.comment("sam", "Jenkins copyright check")
    finish(world, "SUCCESS", *jobs.values())
    green = {"Copyright Check": "success", "Line Endings Check": "success"}
    assert states(pr) == green

    pr.comment("carla", "@openj9-bot ok to test")
    assert "Only committers" in answer(world, pr, "sam", SANITY)
    assert "For `build`, only committers" in answer(world, pr, "sam", "@openj9-bot help")
    assert "I started nothing" in answer(world, pr, "carla", "jenkins test sanity; reboot")
    assert trigger.builds == []

    pr.comment("carla", f"Thanks.\n\n{SANITY}\n{COMPILE}")
    assert [(one.parameters["ghprbCommentBody"], one.commit) for one in trigger.running] == [
        (SANITY, pr.sha),
        (COMPILE, pr.sha),
    ]
    assert "Only committers" in answer(world, pr, "sam", "@openj9-bot cancel ci")
    trigger.builds[0].finish("FAILURE")
    finish(world, "SUCCESS", trigger)
    for reply in (answer(world, pr, "sam", "@openj9-bot status"), pr.comments_by(world.handle)[-3].body):
        lines = reply.replace("\u200b", "")
        assert f"`{SANITY}`: failed" in lines and any(
            COMPILE in line and "passed" in line for line in lines.splitlines()
        )
    assert states(pr) == green

    pr.comment("sam", "@openj9-bot run ci [failed]")
    assert not trigger.running
    pr.comment("carla", "@openj9-bot run ci [failed]")
    assert [one.parameters["ghprbCommentBody"] for one in trigger.running] == [SANITY]
    pr.close("sam")
    assert not trigger.running
