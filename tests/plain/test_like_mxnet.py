"""deploy/mxnet-gpu.yml: a folder of multibranch projects, of which only those on GPUs need approval."""

from tests.plain.examples import answer, assert_doctor_is_content, configured, last_reply
from tests.world import MXNET_JOBS

GPU = {"centos-gpu", "unix-gpu", "windows-gpu"}
CPU = set(MXNET_JOBS) - GPU


def running(world, pr):
    world.wait(30)
    jobs = {name: project.find(f"PR-{pr.number}") for name, project in world.projects.items()}
    return {name for name, job in jobs.items() if job and job.running}


def test_a_pull_requests_life(make_world):
    world = configured(make_world, "mxnet-gpu.yml", jobs=MXNET_JOBS)
    world.github.add_team("apache/mxnet-committers", members=["chen", world.handle])
    for name in GPU:
        world.projects[name].auto_build = False
    assert_doctor_is_content(world)
    world.start()

    pr = world.repo.open_pr("sam")
    assert "starts by itself, but `centos-gpu`, `unix-gpu` and `windows-gpu` will wait" in last_reply(world, pr)
    assert running(world, pr) == CPU
    assert "needs approval" in answer(world, pr, "sam", "@mxnet-bot run ci [gpu]")
    assert "needs approval" in answer(world, pr, "sam", "@mxnet-bot run ci [all]")
    assert set(world.started(pr)) == CPU
    world.finish(pr, "SUCCESS")
    assert (running(world, pr), pr.labels) == (set(), ["pr-awaiting-testing"])

    pr.comment("chen", "@mxnet-bot ok to test")
    assert running(world, pr) == GPU
    world.finish(pr, "FAILURE", "unix-gpu")
    world.finish(pr, "SUCCESS")
    pr.comment("sam", "@mxnet-bot run ci [failed]")
    assert running(world, pr) == {"unix-gpu"}
    world.finish(pr, "SUCCESS")
    assert (running(world, pr), pr.labels) == (set(), ["pr-awaiting-review"])

    pr.comment("sam", "@mxnet-bot run ci [gpu]")
    pr.push()
    assert running(world, pr) == CPU
    assert running(world, world.repo.open_pr("chen")) == CPU | GPU
