"""A Jenkins that is switched off in part, out of reach, or slow."""

import pytest

from tests.world import FOLDER, shown


@pytest.fixture(params=["oldest", "newest"])
def world(make_world, request):
    return make_world(jenkins={"version": request.param})


@pytest.mark.parametrize("disabled", [FOLDER, f"{FOLDER}/clang"])
def test_a_run_in_a_disabled_project_or_folder_stops_nothing_and_says_why(world, disabled):
    pr = world.open_pr(result=None)
    world.jenkins.item(disabled).disabled = True
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    world.wait(10)
    assert [build.stops for build in world.job(pr, "clang").builds] == [[]]
    assert "not started" in world.reply(pr)
    assert "disabled" in world.reply(pr)


def test_a_project_that_is_named_outright_is_asked_too(make_world):
    world = make_world(ci={"folder": None, "jobs": {"clang": f"{FOLDER}/clang"}})
    pr = world.open_pr(result=None)
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    world.wait(61)
    world.jenkins.item(FOLDER).disabled = True
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    assert [build.result for build in world.job(pr, "clang").builds] == ["ABORTED", None]


@pytest.mark.parametrize("command", ["run ci [all] except [sanity, unix-cpu]", "run ci [failed]"])
def test_a_run_waits_while_a_proxy_answers_404(world, command):
    pr = world.open_pr(result="SUCCESS")
    world.job(pr, "clang").add_build("FAILURE")
    world.jenkins.lose_route(12)
    pr.comment("asha", f"@mxnet-bot {command}")
    world.wait(11)
    assert world.replies(pr) == []
    world.wait(45)
    assert world.started(pr) == ["clang"]
    assert "/3/): running" in world.reply(pr) or "queued" in world.reply(pr)


@pytest.mark.parametrize("how", ["cancel ci", "closing"])
def test_so_does_stopping(world, how):
    pr = world.open_pr(result=None)
    world.jenkins.lose_route(12)
    pr.close() if how == "closing" else pr.comment("asha", "@mxnet-bot cancel ci")
    world.wait(12 + 45)
    assert not any(world.job(pr, name).running for name in world.jobs)
    assert [len(shown(reply, "cancelled")) for reply in world.replies(pr)] == ([] if how == "closing" else [3])


@pytest.mark.parametrize("request_", ["POST .*/stop", "POST .*/build"])
def test_a_proxys_404_to_a_write_is_not_taken_for_jenkins_answer(world, request_):
    pr = world.open_pr(result=None)
    world.jenkins.fail(request_, status=404)
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    world.wait(45)
    assert [build.result for build in world.job(pr, "clang").builds] == ["ABORTED", None]


@pytest.mark.parametrize("question", ["status", "why"])
def test_a_question_gets_the_true_answer_after_the_proxys_404s(world, question):
    pr = world.open_pr(result="SUCCESS")
    world.job(pr, "clang").add_build("FAILURE", log="error: no such header")
    world.jenkins.lose_route(12)
    pr.comment("asha", f"@mxnet-bot {question}")
    world.wait(12 + 45)
    (reply,) = world.replies(pr)
    assert "clang/job/PR-1/2/" in reply
    assert "no job" not in reply.lower()


@pytest.mark.parametrize("queued", [True, False])
def test_followed_builds_and_the_label_outlast_them(make_world, queued):
    world = make_world(repo={"status_labels": True}, jenkins={"version": "oldest"})
    pr = world.open_pr(result="SUCCESS")
    if queued:
        world.jenkins.hold()
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    world.wait(5)
    world.jenkins.lose_route(100)
    world.wait(99)
    assert pr.labels == ["pr-awaiting-testing"]
    world.jenkins.release()
    world.finish(pr, "FAILURE")
    world.wait(45)
    assert "/2/): failed" in world.reply(pr)
    assert pr.labels == ["pr-work-in-progress"]


def test_a_start_behind_the_proxys_404s_does_not_lose_the_jobs(make_world):
    world = make_world()
    pr = world.open_pr()
    world.jenkins.lose_route(12)
    world.restart()
    pr.comment("asha", "@mxnet-bot run ci [all]")
    world.wait(12 + 45)
    assert world.started(pr) == world.jobs


@pytest.mark.parametrize("slow", [f"GET /job/{FOLDER}/api", "GET /queue/"])
def test_an_answer_that_never_ends_holds_no_command_up(make_world, monkeypatch, slow):
    monkeypatch.setattr("bot.network.CALL_DEADLINE", 0.5)
    world = make_world(jenkins={"version": "oldest"})
    prs = [world.open_pr(result=None), world.open_pr("omar", result=None)]
    fault = world.jenkins.drip(slow, every=0.1)
    for pr in prs:
        pr.comment(pr.author, "@mxnet-bot run ci [clang]")
    world.wait(45)
    assert fault.times == 0
    assert [[build.result for build in world.job(pr, "clang").builds] for pr in prs] == [["ABORTED", None]] * 2


@pytest.mark.parametrize("trouble", ["jenkins", "github", "rate limit"])
def test_a_build_of_a_day_and_a_half_is_reported_through_an_outage_at_its_end(make_world, trouble):
    world = make_world(jobs=["clang"])
    pr = world.open_pr()
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    for _ in range(3):
        world.jump(12 * 3600)
    if trouble == "rate limit":
        world.github.limits.block(60, everything=True)
    else:
        getattr(world, trouble).fail("GET .*/PR-1/|PATCH", times=3)
    world.finish(pr, "SUCCESS")
    world.wait(150)
    assert "passed" in world.reply(pr)


def test_a_pull_request_is_still_watched_after_a_week_of_pushes(make_world):
    world = make_world(jobs=["clang"], repo={"status_labels": True})
    pr = world.open_pr(result=None)
    for _ in range(7):
        world.jump(86400)
        pr.push()
    world.jenkins.fail(times=3)
    world.finish(pr, "SUCCESS")
    world.wait(90)
    assert pr.labels == ["pr-awaiting-review"]
