"""Which results count, and what `run ci [failed]` and `cancel ci` do about them."""

import pytest

from tests.world import shown

VERSIONS = ["oldest", "newest"]


def line_of(reply, job):
    (line,) = [line for line in reply.splitlines() if line.startswith("- ") and f"`{job}`" in line]
    return line


@pytest.fixture(params=VERSIONS)
def with_parameters(make_world, request):
    parameters = {"CUDA": "12", "DEBUG": False, "PRBOT_COMMIT": ""}
    return make_world(jobs=["clang", "gpu"], project={"parameters": parameters}, jenkins={"version": request.param})


def fail_by_hand(world, pr, **parameters):
    world.job(pr, "gpu").trigger("carla", parameters=parameters).build.finish("FAILURE")


@pytest.mark.parametrize("given", [{"CUDA": "11"}, {"CUDA": "", "DEBUG": True}])
def test_a_failed_build_is_repeated_with_its_parameters(with_parameters, given):
    world = with_parameters
    pr = world.open_pr(result="SUCCESS")
    fail_by_hand(world, pr, **given)
    pr.comment("carla", "@mxnet-bot run ci [failed]")
    assert world.started(pr) == ["gpu"]
    assert world.job(pr, "gpu").running[0].parameters == {"CUDA": "12", "DEBUG": False, "PRBOT_COMMIT": ""} | given
    assert "`CUDA`" in world.reply(pr)


def test_a_writer_who_may_not_give_them_is_told_and_the_other_jobs_start(with_parameters):
    world = with_parameters
    pr = world.open_pr()
    world.job(pr, "gpu").add_build("SUCCESS")
    fail_by_hand(world, pr, CUDA="s3cr3t")
    pr.comment("asha", "@mxnet-bot run ci [failed]")
    assert world.started(pr) == ["clang"]
    assert "`gpu`" in world.reply(pr)
    assert "parameters that you may not give" in world.reply(pr)
    assert "s3cr3t" not in world.reply(pr)


def test_a_pass_with_the_defaults_does_not_hide_a_failure_with_other_parameters(with_parameters):
    world = with_parameters
    pr = world.open_pr(result="SUCCESS")
    fail_by_hand(world, pr, CUDA="11")
    pr.comment("asha", "@mxnet-bot run ci [gpu]")
    world.finish(pr, "SUCCESS")
    pr.comment("asha", "@mxnet-bot status")
    assert "with `CUDA` set: failed" in world.reply(pr)
    pr.comment("asha", "@mxnet-bot why")
    assert "flaky" not in world.reply(pr).lower()
    assert "No job is failing" not in world.reply(pr)


def test_parameters_that_the_bot_fills_in_or_that_are_the_defaults_do_not_count(with_parameters):
    world = with_parameters
    pr = world.open_pr(result="SUCCESS")
    fail_by_hand(world, pr, CUDA="12", PRBOT_COMMIT=pr.sha)
    pr.comment("asha", "@mxnet-bot run ci [failed]")
    assert world.started(pr) == ["gpu"]


def test_an_older_commits_parameters_do_not_keep_the_head_from_being_built(with_parameters):
    world = with_parameters
    pr = world.open_pr(result="SUCCESS")
    fail_by_hand(world, pr, CUDA="11")
    world.projects["gpu"].auto_build = False
    pr.push()
    pr.comment("asha", "@mxnet-bot run ci [failed]")
    assert [build.parameters["CUDA"] for build in world.job(pr, "gpu").running] == ["12"]


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("missed", ["push", "opening", "change of base"])
def test_failed_starts_a_job_that_has_no_build_of_the_head(make_world, version, missed):
    world = make_world(jenkins={"version": version})
    world.projects["clang"].auto_build = missed != "opening"
    pr = world.open_pr(result="SUCCESS")
    world.projects["clang"].auto_build = False
    world.wait(2)
    if missed != "opening":
        pr.push() if missed == "push" else pr.retarget("v1.x")
    world.finish(pr, "SUCCESS")
    pr.comment("asha", "@mxnet-bot run ci [failed]")
    assert world.started(pr) == ["clang"]


@pytest.mark.parametrize("ci", [{"start": "command"}, {"all": ["sanity"]}], ids=["on command", "outside all"])
def test_but_not_one_that_is_not_expected_to_have_one_and_the_reply_says_how(make_world, ci):
    world = make_world(ci=ci)
    pr = world.open_pr(result="SUCCESS")
    world.projects["clang"].auto_build = False
    pr.push()
    world.finish(pr, "SUCCESS")
    pr.comment("asha", "@mxnet-bot run ci [failed]")
    assert world.started(pr) == []
    assert "`@mxnet-bot run ci [clang]`" in world.reply(pr)


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("end", ["merge", "close"])
def test_cancel_works_for_as_long_as_builds_run(make_world, version, end):
    world = make_world(jenkins={"version": version}, ci={"cancel_on_close": False})
    pr = world.open_pr(result=None)
    getattr(pr, end)("carla")
    world.projects["clang"].scan()
    pr.comment("sam", "@mxnet-bot cancel ci")
    assert all(world.job(pr, name).running for name in world.jobs)
    pr.comment("carla", "@mxnet-bot cancel ci")
    assert not any(world.job(pr, name).running for name in world.jobs)
    assert len(shown(world.reply(pr), "cancelled")) == 3
    pr.comment("carla", "@mxnet-bot cancel ci")
    assert "nothing to cancel" in world.reply(pr)


@pytest.mark.parametrize("heard", [True, False])
@pytest.mark.parametrize(("change", "mark"), [("push", "on an older commit"), ("retarget", "a former base branch")])
def test_an_outdated_build_is_marked_in_the_live_reply_in_status_and_in_cancel(make_world, change, mark, heard):
    world = make_world()
    pr = world.open_pr()
    pr.comment("asha", "@mxnet-bot run ci [all]")
    for project in world.projects.values():
        project.auto_build = False
    world.wait(5)
    pr.push(deliver=heard) if change == "push" else pr.retarget("v1.x", deliver=heard)
    world.finish(pr, "SUCCESS", "clang")
    world.finish(pr, "FAILURE", "sanity")
    world.wait(30)
    pr.comment("asha", "@mxnet-bot status")
    pr.comment("asha", "@mxnet-bot cancel ci")
    world.wait(30)
    live, status, cancelled = world.replies(pr)
    for reply in (live, status):
        assert all(mark in line_of(reply, job) for job in world.jobs)
        assert not {"✅", "❌"} & set(reply)
        assert "[failed]" not in reply
    assert "run ci [clang, sanity, unix-cpu]" in status
    assert mark in cancelled


def test_a_rebuild_of_an_older_commit_does_not_replace_the_heads_result(world):
    pr = world.open_pr(result="SUCCESS")
    first = pr.sha
    pr.push()
    world.finish(pr, "FAILURE")
    world.job(pr, "clang").add_build("SUCCESS", commit=first, user="carla")
    pr.comment("asha", "@mxnet-bot status")
    assert line_of(world.reply(pr), "clang").startswith("- ❌")


@pytest.mark.parametrize("statuses", [True, False])
def test_a_result_that_the_script_set_early_is_not_reported(make_world, statuses):
    world = make_world(jobs=["clang"], statuses=statuses, repo={"status_labels": True})
    pr = world.open_pr()
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    (build,) = world.job(pr, "clang").running
    build.end_script("SUCCESS")
    world.wait(10)
    pr.comment("asha", "@mxnet-bot status")
    assert not any("passed" in reply for reply in world.replies(pr))
    assert "pr-awaiting-review" not in pr.labels
    build.finish("FAILURE")
    world.wait(30)
    assert "failed" in world.replies(pr)[0]


def test_a_build_that_never_gets_a_duration_still_ends(world):
    pr = world.open_pr()
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    world.job(pr, "clang").running[0].end_script("SUCCESS")
    world.wait(90)
    assert "passed" in world.reply(pr)


@pytest.mark.parametrize("lists", [("clang", "failed"), ("failed", "clang"), ("clang", "clang"), ("all", "failed")])
def test_two_runs_in_one_comment_give_one_build_and_no_denial_of_it(world, lists):
    pr = world.open_pr(result=None)
    world.finish(pr, "FAILURE", "clang")
    world.finish(pr, "SUCCESS")
    pr.comment("asha", "\n".join(f"@mxnet-bot run ci [{jobs}]" for jobs in lists))
    assert world.started(pr) == (world.jobs if "all" in lists else ["clang"])
    assert "started nothing" not in world.reply(pr)
    assert "queued" in line_of(world.reply(pr), "clang")


@pytest.mark.parametrize("version", VERSIONS)
def test_a_run_after_a_cancel_in_the_same_comment_starts_again(make_world, version):
    world = make_world(jenkins={"version": version})
    pr = world.open_pr()
    pr.comment("asha", "@mxnet-bot run ci [clang]\n@mxnet-bot cancel ci\n@mxnet-bot run ci [clang]")
    assert [build.result for build in world.job(pr, "clang").builds] == ["FAILURE", "ABORTED", None]
    world.finish(pr, "SUCCESS")
    world.wait(30)
    assert "/3/): passed" in world.reply(pr)


def test_why_after_ones_own_cancel_finds_nothing_to_explain(world):
    pr = world.open_pr(result=None)
    pr.comment("asha", "@mxnet-bot cancel ci")
    pr.comment("asha", "@mxnet-bot why")
    assert "❌" not in world.reply(pr)
    assert "unknown" not in world.reply(pr)


def test_nobody_is_sent_to_ask_why_a_cancelled_build_failed(world):
    pr = world.open_pr(result="SUCCESS")
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    pr.comment("asha", "@mxnet-bot cancel ci")
    world.wait(30)
    pr.comment("asha", "@mxnet-bot status")
    live, _, status = world.replies(pr)
    for reply in (live, status):
        assert ": cancelled" in line_of(reply, "clang")
        assert "why" not in reply
        assert "To try again, comment `@mxnet-bot run ci [clang]`" in reply


@pytest.mark.parametrize("secret", ["jenkins_token", "github_token", "webhook_secret"])
def test_a_secret_of_the_bots_that_a_name_holds_reaches_no_reply(make_world, secret):
    world = make_world(jobs=["clang"])
    pr = world.open_pr()
    world.jenkins.hold(f"Waiting for {world.secrets[secret]}")
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    pr.comment("asha", "@mxnet-bot status")
    assert "Waiting for" in world.reply(pr)
    assert world.secrets[secret] not in world.reply(pr).replace("\\", "")
