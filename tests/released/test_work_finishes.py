"""The work that a release left midway is finished by today's code, exactly once."""

import time

from tests.process import until
from tests.released import dump, scene
from tests.world import BOT, REPO

UPGRADE_TAKES = 20  # Seconds between the release's end and today's start.


def test_each_task_finishes_exactly_once(make_world, database_url):
    world = make_world(start=False, database=database_url, **scene.OPTIONS)
    later, deliver = int(time.time()) - UPGRADE_TAKES - dump.ENDED, world.github.webhooks.route
    threads = scene.stage(world, later)
    dump.load(database_url, later=later, user_ids={login: world.github.user(login).id for login in dump.USER_IDS})
    followed = (threads.approved, threads.followed, threads.in_doubt, threads.killed, threads.jobless)
    world.projects["clang"].scan()
    world.github.webhooks.route = deliver
    world.start()

    def eventually(check):
        """PostgreSQL keeps its own clock, so there the test must really wait."""
        if database_url.startswith("sqlite"):
            world.wait(40)
            assert check()
        until(check, 60)
        world.settle()

    eventually(lambda: world.started(threads.jobless) and all(world.replies(pr) for pr in followed))
    for pr in followed:
        world.finish(pr, "SUCCESS")
    unfinished = {"comment", "reply", "reaction", "welcome", "labels", "pull", "base-build", "commit"}
    eventually(lambda: not unfinished & {task.kind for task in world.bot.store.inbox.waiting()})

    triggers = {
        f"{name}/{job.name}": len(job.triggers)
        for name, project in world.projects.items()
        for job in project.children.values()
        if job.triggers
    }
    assert triggers == {f"clang/PR-{threads.jobless.number}": 1}
    for pr in followed:
        (reply,) = world.replies(pr)
        assert "passed" in reply and "running" not in reply
    for pr in (threads.cancelled, threads.closed):
        assert [build.result for name in world.jobs for build in world.job(pr, name).builds] == ["ABORTED"] * 2
    assert [len(project.job("master").running) for project in world.projects.values()] == [1, 1]

    def label_writes(thread):
        return [(write.action, *write.names) for write in thread.label_log if write.login == BOT]

    assert label_writes(threads.relabelled) == [("add", "Bug"), ("remove", "Doc")]
    assert label_writes(threads.busy) == [("add", "Build"), ("remove", "Build")]
    assert label_writes(threads.finished) == [("add", "Flaky", "Test")]
    assert [comment.reactions for comment in threads.busy.comments_by("asha")] == [["+1"], [], ["+1"]]
    assert threads.relabelled.comments[0].reactions == ["+1"]
    answered_once = (threads.failed, threads.cancelled, threads.busy, threads.finished, threads.greeted, threads.new)
    assert [len(world.replies(thread)) for thread in answered_once] == [1] * 6
    assert "omar" in world.reply(threads.new)
    assert len(threads.new.labels) == 1

    history = [(one.number, one.command, one.outcome) for one in world.bot.store.history.latest(100, REPO)][8:]
    assert sorted(entry for entry in history if entry[1] != "(builds)") == [
        (4, "run ci [clang]", "done"),
        (5, "run ci [clang]", "done"),
        (6, "cancel ci [all]", "done"),
        (7, "run ci [sanity]", "done"),
        (8, "(closed)", "done"),
        (9, "(merged)", "done"),
        (10, "replace [Doc, Bug]", "done"),
        (12, "remove [Build]", "done"),
        (14, "(opened)", "done"),
    ]
