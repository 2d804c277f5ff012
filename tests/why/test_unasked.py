"""`explain: always`."""

import pytest
from sqlalchemy import text

from bot.model import Later
from tests.why.staging import ERROR, Stage, fails, passes, verdicts
from tests.world import MXNET_JOBS

FAILED = fails()["tests"]


@pytest.fixture
def make(make_world):
    return lambda **options: make_world(jobs=["clang", "edge"], repo={"explain": "always"}, **options)


@pytest.mark.parametrize("statuses", [True, False])
def test_one_comment_follows_a_pull_request_from_red_to_green(make, statuses):
    world = make(statuses=statuses)
    patience = 0 if statuses else 61
    pr = world.open_pr(result=None)
    world.finish(pr, "FAILURE", "clang", tests=FAILED)
    world.jump(patience)
    (comment,) = world.replies(pr)
    assert verdicts(comment) == ["unknown"]
    assert "still to finish" in comment

    world.finish(pr, "FAILURE", "edge")
    world.jump(patience)
    (comment,) = world.replies(pr)
    assert len(verdicts(comment)) == 2

    world.restart()
    pr.push()
    assert "on an older commit" in world.reply(pr)
    world.finish(pr, "SUCCESS")
    world.jump(patience)
    (comment,) = world.replies(pr)
    assert comment.startswith("No job is failing.")

    world.jump(700)
    assert [job.kind for job in world.bot.store.inbox.waiting() if job.kind == "explain"] == []


def test_eleven_failures_in_44_seconds_take_two_writes_and_one_reading_of_each_build(make_world):
    world = make_world(jobs=MXNET_JOBS, repo={"explain": "always"}, statuses=True)
    pr = world.open_pr(result=None)
    for job in MXNET_JOBS:
        Stage(world, job, pr=pr).base(passes())
    world.stop_the_clock()
    world.calls(world.github), world.calls(world.jenkins)
    for job in MXNET_JOBS:
        world.finish(pr, "FAILURE", job, tests=FAILED)
        world.wait(4)
    assert "in 11 jobs" in world.reply(pr)
    github = world.calls(world.github)
    assert len([call for call in github if not call.startswith("GET")]) == 2
    assert len(github) <= 12
    downloads = [call for call in world.calls(world.jenkins) if "console" in call or "testReport" in call]
    assert len(downloads) == len(set(downloads)) == 33


def test_nothing_is_read_while_there_is_no_budget_to_write(make, monkeypatch):
    def spent(*_):
        raise Later(60, hold=False)

    world = make(statuses=True)
    pr = world.open_pr(result=None)
    with monkeypatch.context() as patch:
        patch.setattr(world.bot.services.github, "require_write_budget", spent)
        world.calls(world.github)
        world.finish(pr, "FAILURE")
        world.wait(70)
        assert not [call for call in world.calls(world.jenkins) if "console" in call]
        assert not [call for call in world.calls(world.github) if call.endswith(f"/pulls/{pr.number}")]
    world.wait(60)
    assert len(world.replies(pr)) == 1


def test_green_and_cancelled_builds_get_no_comment(make):
    world = make(statuses=True)
    pulls = [world.open_pr(result="SUCCESS"), world.open_pr(result="ABORTED")]
    world.jump(61)
    assert [world.replies(pr) for pr in pulls] == [[], []]


def test_a_job_that_jenkins_creates_late_is_still_explained(make):
    world = make(jenkins_hears=False)
    pr = world.open_pr(result=None)
    world.wait(20)
    world.projects["edge"].add_job("PR-1").add_build("FAILURE")
    world.jump(61)
    assert len(world.replies(pr)) == 1


def test_a_lost_answer_makes_no_second_comment(make):
    world = make(statuses=True)
    pr = world.open_pr(result=None)
    world.github.fail("POST .*/comments", when="after")
    world.finish(pr, "FAILURE")
    world.wait(5)
    (comment,) = world.replies(pr)
    assert all(f"[`{job}`]" in comment for job in world.jobs)


def test_a_crash_just_after_posting_makes_no_second_comment(make):
    world = make()
    pr = world.open_pr(result=None)
    database, on_disk = world.bot.store.database, {}

    def photograph(request):
        if request.method == "POST" and request.path.endswith("/comments"):
            on_disk["facts"] = database.read(text("SELECT key, value FROM facts WHERE key LIKE 'explanation:%'"))[0]
            on_disk["task"] = database.read(text("SELECT * FROM tasks WHERE kind = 'explain'"))[0]._asdict()

    world.github.chaos = photograph
    world.finish(pr, "FAILURE", "clang")
    world.jump(61)
    world.stop()
    # Put back what a `kill -9` during that request would have left: the intent, and a lease that nobody holds.
    key, value = on_disk["facts"]
    database.write(lambda tx: tx.run(text("UPDATE facts SET value = :v WHERE key = :k"), k=key, v=value))
    task = on_disk["task"] | {"owner": 1}
    insert = f"INSERT OR REPLACE INTO tasks ({', '.join(task)}) VALUES (:{', :'.join(task)})"
    database.write(lambda tx: tx.run(text(insert), **task))
    database.close()
    world.finish(pr, "FAILURE", "edge")
    world.start()
    (comment,) = world.replies(pr)
    assert all(f"[`{job}`]" in comment for job in world.jobs)


def test_a_deleted_comment_returns_only_for_a_new_failure(make):
    world = make(statuses=True)
    pr = world.open_pr(result=None)
    world.finish(pr, "FAILURE", "clang")
    pr.comments_by("mxnet-bot")[0].delete()
    world.finish(pr, "SUCCESS", "edge")
    assert world.replies(pr) == []

    pr.push()
    world.finish(pr, "FAILURE")
    assert len(world.replies(pr)) == 1


def test_a_repository_that_has_become_public_gets_no_log_text(make):
    world = make(private=True)
    pr = world.open_pr(result=None)
    world.repo.private = False
    world.finish(pr, "FAILURE", tests=FAILED)
    world.jump(61)
    assert verdicts(world.reply(pr)) == ["unknown"]
    assert ERROR not in world.reply(pr)
