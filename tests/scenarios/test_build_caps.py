"""The hourly cap on the builds of someone with no role."""

import pytest


def jobs(count):
    return [f"job-{number}" for number in range(count)]


def builds(world, prs):
    return sum(len(world.started(pr)) for pr in prs)


def test_the_cap_covers_all_of_a_persons_pull_requests_and_passes_with_the_hour(make_world):
    world = make_world(jobs=jobs(25))
    prs = [world.open_pr(result=None) for _ in range(3)]
    for pr in prs:
        pr.comment("asha", "@mxnet-bot run ci [all]")
    last = prs[-1]
    assert builds(world, prs) == 50
    assert "I started nothing" in world.reply(last)
    assert "60 builds an hour" in world.reply(last)
    assert all(world.job(last, name).running[0].stops == [] for name in world.jobs)

    last.comment("asha", f"@mxnet-bot run ci [{', '.join(jobs(10))}]")
    assert builds(world, prs) == 60
    world.restart()
    last.comment("asha", "@mxnet-bot run ci [job-24]")
    assert builds(world, prs) == 60
    last.comment("asha", "@mxnet-bot cancel ci [job-24]")
    assert not world.job(last, "job-24").running

    other = world.open_pr("omar")
    other.comment("omar", "@mxnet-bot run ci [job-1]")
    last.comment("carla", "@mxnet-bot run ci [job-23]")
    assert builds(world, [*prs, other]) == 62
    world.jump(3601)
    last.comment("asha", "@mxnet-bot run ci [job-24]")
    assert builds(world, prs) == 62


def test_commands_that_arrive_together_do_not_pass_it_together(make_world):
    world = make_world(jobs=jobs(11))
    prs = [world.open_pr() for _ in range(8)]
    world.jenkins.latency = 0.02
    for delivery in [pr.comment("asha", "@mxnet-bot run ci [all]", deliver=False).delivery for pr in prs]:
        delivery.send()
    world.settle()
    assert sorted(len(world.started(pr)) for pr in prs) == [0] * 3 + [11] * 5


def test_two_builds_of_each_job_are_always_allowed(make_world):
    world = make_world(jobs=jobs(40))
    pr = world.open_pr()
    for command in ("all", "failed", "job-0"):
        pr.comment("asha", f"@mxnet-bot run ci [{command}]")
        world.finish(pr, "FAILURE")
    assert builds(world, [pr]) == 80
    assert "80 builds an hour" in world.reply(pr)


@pytest.mark.parametrize("author", ["carla", "tariq"])
def test_someone_with_a_role_has_no_cap(make_world, author):
    world = make_world(jobs=jobs(21))
    prs = [world.open_pr(author) for _ in range(3)]
    for pr in prs:
        pr.comment(author, "@mxnet-bot run ci [all]")
    assert builds(world, prs) == 63


@pytest.mark.parametrize("why", ["already running", "retried", "disabled"])
def test_only_builds_that_start_are_counted(make_world, why):
    world = make_world(jobs=jobs(20))
    first, second = world.open_pr(), world.open_pr()
    if why == "retried":
        world.jenkins.fail("POST .*/build", times=20)
    if why == "disabled":
        world.jenkins.item("mxnet-validation").disabled = True
        first.comment("asha", "@mxnet-bot run ci [all]")
        world.jenkins.item("mxnet-validation").disabled = False
    first.comment("asha", "@mxnet-bot run ci [all]")
    world.wait(10)
    first.comment("asha", "@mxnet-bot run ci [all]")
    for _ in range(2):
        second.comment("asha", "@mxnet-bot run ci [all]")
        world.finish(second, "FAILURE")
    assert builds(world, [first, second]) == 60


def test_a_command_that_would_pass_it_does_nothing_even_if_some_jobs_must_be_waited_for(make_world):
    world = make_world(jobs=jobs(25))
    prs = [world.open_pr() for _ in range(3)]
    for pr in prs[:2]:
        pr.comment("asha", "@mxnet-bot run ci [all]")
    slow = world.jenkins.fail(r"GET .*/job-(1|2)\d/", times=1000)
    prs[2].comment("asha", "@mxnet-bot run ci [all]")
    slow.times = 0
    world.wait(20)
    assert builds(world, prs) == 50
    assert "I started nothing" in world.reply(prs[2])
