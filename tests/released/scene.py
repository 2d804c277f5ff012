"""Puts the simulators in the state that they were in when 0001.sql was copied out.

The order of the steps matters, because it gives threads, comments and queue items the ids that the dump holds.
"""

from types import SimpleNamespace

from tests.released.dump import BEGAN
from tests.why.staging import fails
from tests.world import BOT

OPTIONS = {
    "jobs": ("clang", "sanity"),
    "project": {"auto_build": False},
    "repo": {"status_labels": True, "explain": "always", "welcome": "first-time"},
    "ci": {"start": "command"},
}
PULLS = ("failed", "approved", "followed", "in_doubt", "jobless", "cancelled", "killed", "closed", "merged")


def stage(world, later):
    """Returns the threads, by name. No webhook is sent. The dump's times are `later` seconds later here."""
    world.github.webhooks.route = lambda delivery: ()
    at, threads = BEGAN + later, SimpleNamespace()

    def open_pr(author, digit, second=0):
        pr = world.repo.open_pr(author, at=at + second)
        pr.shas[:] = [digit * 40]
        world.repo.pulls_at[pr.sha] = [pr]
        pr.tell("pushed")
        return pr

    def build(pr, *names):
        for name in names:
            (world.job(pr, name) if pr else world.projects[name].add_job("master")).trigger("prbot")
            world.jenkins.tick()

    def say(thread, second, command, login="asha"):
        return thread.comment(login, f"@{BOT} {command}", at=at + second)

    def answer(thread, second, marker):
        thread.comment(BOT, f"What the release wrote.\n\n<!-- prbot:{marker} -->", at=at + second)

    world.repo.branches["master"] = "a" * 40
    for number, name in enumerate(PULLS, 1):
        setattr(threads, name, open_pr("asha", str(number)))
    threads.relabelled, threads.finished, threads.busy = (world.repo.open_issue("asha", at=at) for _ in range(3))
    threads.relabelled.add_labels("asha", "Doc")
    build(None, "clang", "sanity")
    for project in world.projects.values():
        project.job("master").running[0].finish("SUCCESS")
    for pr in (threads.failed, threads.cancelled, threads.closed):
        build(pr, "clang", "sanity")
    world.finish(threads.failed, "FAILURE", "clang", tests=fails()["tests"])
    world.finish(threads.failed, "SUCCESS", "sanity")
    world.job(threads.jobless, "clang").delete()

    # What the release finished, or was following.
    say(threads.approved, 703, "run ci [clang]", "carla")
    build(threads.approved, "clang")
    answer(threads.approved, 703, "c928699614ad0a986c83")
    threads.greeted = open_pr("noor", "b", 705)
    answer(threads.greeted, 705, "b234f53340d4cd02f9c3")
    answer(threads.failed, 706, "80bfcbb8483a2af91e18")
    edited = say(threads.finished, 708, "add [Flaky]")
    edited.edit("asha", f"@{BOT} add [Flaky, Test]", at=at + 710)
    edited.react(BOT)
    threads.finished.add_labels(BOT, "Flaky", "Test")
    say(threads.finished, 711, "add [naïve 'label' 100%]", "sam")
    answer(threads.finished, 711, "7bf3d616c0133a68e175")
    say(threads.followed, 711, "run ci [clang, sanity]")
    build(threads.followed, "clang", "sanity")
    answer(threads.followed, 711, "3cfde8172d7d032707b2")
    world.finish(threads.followed, "SUCCESS", "sanity")
    threads.failed.add_labels(BOT, "pr-work-in-progress")
    for pr in (threads.approved, threads.followed, threads.greeted):
        pr.add_labels(BOT, "pr-awaiting-testing")

    # It asked for a scan, and waits for the job.
    say(threads.jobless, 727, "run ci [clang]")
    answer(threads.jobless, 727, "462e303226090caeb526")
    # GitHub added the label, and the answer was lost.
    say(threads.relabelled, 727, "replace [Doc, Bug]")
    threads.relabelled.add_labels(BOT, "Bug")
    # Jenkins queued the build, and the answer was lost.
    say(threads.in_doubt, 727, "run ci [clang]")
    build(threads.in_doubt, "clang")
    # One build of two was stopped.
    say(threads.cancelled, 727, "cancel ci")
    world.finish(threads.cancelled, "ABORTED", "clang")
    # The reaction to the first comment failed. The reply to the second was posted, and the answer was lost.
    say(threads.busy, 727, "add [Build]")
    threads.busy.add_labels(BOT, "Build")
    say(threads.busy, 727, "help")
    answer(threads.busy, 727, "95f06c04130c348b352a")
    # One build of two was stopped.
    threads.closed.close("asha", at=at + 727)
    world.finish(threads.closed, "ABORTED", "clang")
    # Both builds of the base were queued, and one answer was lost.
    threads.merged.merge("carla", at=at + 727)
    build(None, "clang", "sanity")
    # The process ended while it waited for Jenkins' answer.
    say(threads.killed, 728, "run ci [sanity]")
    build(threads.killed, "sanity")
    # These were stored, and not begun.
    threads.new = open_pr("omar", "c", 729)
    world.repo.add_label("Performance")
    world.repo.set_status(threads.failed.sha, "docs", "success")
    assert say(threads.busy, 729, "remove [Build]").id == 3000000019, "the simulator no longer gives the dump's ids"
    return threads
