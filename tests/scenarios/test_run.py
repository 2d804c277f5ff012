import time

import pytest

from tests.world import FOLDER, MXNET_JOBS, shown

OLD_AND_NEW = pytest.mark.parametrize("version", ["oldest", "2.504", "newest"])


@OLD_AND_NEW
@pytest.mark.parametrize("parameters", [None, {"OS": ["linux", "mac"]}])
def test_a_running_build_is_stopped_and_a_new_one_skips_the_quiet_period(make_world, version, parameters):
    jenkins = {"version": version, "context_path": "/jenkins", "quiet_period": 5}
    world = make_world(jenkins=jenkins, project={"parameters": parameters})
    pr, other = world.open_pr(result=None), world.open_pr("omar", result=None)
    world.wait(6)
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    assert [build.result for build in world.job(pr, "clang").builds] == ["ABORTED", None]
    assert len(world.job(pr, "sanity").running) == len(world.job(other, "clang").running) == 1
    assert f"({world.jenkins.url}/job/{FOLDER}/job/clang/job/PR-1/): queued" in world.reply(pr)


@OLD_AND_NEW
@pytest.mark.parametrize("gained", [True, False])
def test_parameters_that_change_between_the_read_and_the_trigger(make_world, version, gained):
    world = make_world(jenkins={"version": version})
    pr = world.open_pr()
    job = world.job(pr, "clang")
    job.parameters = {} if gained else {"A": ""}

    def change(request):
        if request.method == "POST":
            job.parameters = {"A": ""} if gained else {}

    world.jenkins.chaos = change
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    world.wait(5)
    assert world.started(pr) == ["clang"]


@pytest.mark.parametrize(("version", "most"), [("2.504", 35), ("newest", 34)])
def test_an_authors_run_asks_github_nothing_before_jenkins(make_world, version, most):
    world = make_world(jobs=MXNET_JOBS, jenkins={"version": version})
    world.open_pr().comment("asha", "@mxnet-bot status")
    pr = world.open_pr(result=None)
    world.calls(world.github), world.calls(world.jenkins)
    pr.comment("asha", "@mxnet-bot run ci [all]")
    assert world.calls(world.github) == ["POST /repos/apache/mxnet/issues/2/comments"]
    assert len(world.calls(world.jenkins)) == most


def test_head_and_merge_jobs_both_start(make_world):
    world = make_world(project={"strategies": ["merge"], "fork_strategies": ["head", "merge"]})
    for author, forms in (("asha", ["-head", "-merge"]), ("carla", [""])) * 2:
        pr = world.open_pr(author)
        pr.comment(author, "@mxnet-bot run ci [clang]")
        assert {len(world.projects["clang"].job(f"PR-{pr.number}{form}").triggers) for form in forms} == {1}
        assert len(shown(world.reply(pr), "queued")) == len(forms)


@pytest.mark.parametrize(
    ("ci", "command", "started"),
    [
        ({"folder": None, "project": f"{FOLDER}/clang"}, "run ci", ["clang"]),
        ({"folder": None, "jobs": {"a": f"{FOLDER}/clang", "b": f"{FOLDER}/sanity"}}, "run ci [b]", ["sanity"]),
        ({"exclude": ["unix-*"]}, "run ci [all, unix-cpu]", ["clang", "sanity"]),
        ({"all": ["sanity"]}, "run ci [all]", ["sanity"]),
        ({}, f"run ci [ci/jenkins/{FOLDER}/clang]", ["clang"]),
        ({}, "run ci [clang, sanity]\n@mxnet-bot run ci [clang]", ["clang", "sanity"]),
        ({}, "run ci", []),
        ({}, "run ci [all] except clang", []),
    ],
)
def test_the_ways_to_name_jobs(make_world, ci, command, started):
    world = make_world(ci=ci)
    pr = world.open_pr()
    pr.comment("asha", f"@mxnet-bot {command}")
    assert (world.started(pr), len(world.replies(pr))) == (started, 1)


def test_only_multibranch_projects_are_jobs_and_a_new_one_is_found_at_once(world):
    world.jenkins.add_job(f"{FOLDER}/publish")
    world.projects["edge"] = world.jenkins.add_project(f"{FOLDER}/edge", repo="apache/mxnet")
    pr = world.open_pr()
    pr.comment("asha", "@mxnet-bot run ci [edge, publish]")
    assert world.started(pr) == ["edge"]
    assert "no job `publish`" in world.reply(pr)


def test_links_use_the_public_url(make_world):
    world = make_world(start=False)
    world.config["jenkins"]["public_url"] = "https://ci.example.org/"
    pr = world.start().open_pr()
    pr.comment("asha", "@mxnet-bot status")
    assert f"(https://ci.example.org/job/{FOLDER}/job/clang/job/PR-1/1/)" in world.reply(pr)


def test_one_jobs_trouble_stops_no_other(make_world):
    world = make_world(jobs=["disabled", "down", "fine", "forbidden", "vetoed"])
    pr = world.open_pr()
    world.job(pr, "disabled").disabled = world.job(pr, "vetoed").veto = True
    world.projects["forbidden"].permit("prbot", "Read")
    world.jenkins.fail("/job/down/", times=12)
    pr.comment("asha", "@mxnet-bot run ci [all]")
    assert world.started(pr) == ["fine"]
    world.wait(60)
    assert world.started(pr) == ["down", "fine"]
    (reply,) = world.replies(pr)
    assert all(words in reply for words in ("is disabled", "Job/Build", "veto"))


def test_a_build_that_may_not_be_stopped_is_named(world):
    pr = world.open_pr(result=None)
    world.projects["clang"].permit("prbot", "Read", "Build")
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    assert world.started(pr) == ["clang"]
    assert "Job/Cancel" in world.reply(pr)


def test_ci_commands_need_an_open_pull_request(world):
    issue, pr = world.repo.open_issue("asha"), world.open_pr()
    pr.close()
    for thread in (issue, pr):
        thread.comment("asha", "@mxnet-bot run ci [all]")
        assert "needs an open pull request" in world.reply(thread)
    assert world.started(pr) == []


@OLD_AND_NEW
def test_a_queued_build_is_adopted(make_world, version):
    world = make_world(jenkins={"version": version})
    world.jenkins.hold()
    pr = world.open_pr()
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    world.jenkins.release()
    world.finish(pr, "SUCCESS")
    world.wait(5)
    assert world.started(pr) == []
    assert "passed" in world.reply(pr)


@OLD_AND_NEW
@pytest.mark.parametrize("delay", [{}, {"start_delay": 2}, {"revision_delay": 5}])
def test_a_build_that_was_just_started_is_already_running(make_world, version, delay):
    world = make_world(jenkins={"version": version})
    pr = world.open_pr()
    vars(world.jenkins).update(delay)
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    pr.comment("carla", "@mxnet-bot run ci [clang]")
    assert world.started(pr) == ["clang"]
    assert "already running" in world.reply(pr)
    world.wait(61)
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    assert world.started(pr) == ["clang"] * 2


@pytest.mark.parametrize("heard", [True, False])
@pytest.mark.parametrize("delay", [0, 5])
def test_a_push_lifts_the_already_running_guard(make_world, heard, delay):
    world = make_world(ci={"start": "command"}, project={"auto_build": False}, jenkins={"revision_delay": delay})
    pr = world.open_pr()
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    pr.push(deliver=heard)
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    assert [build.result for build in world.job(pr, "clang").builds] == ["ABORTED", None]


@OLD_AND_NEW
def test_a_job_that_does_not_exist_yet_is_waited_for_and_not_built_twice(make_world, version):
    world = make_world(jenkins={"version": version, "event_delay": 30, "discovery_delay": 2, "quiet_period": 5})
    pr = world.open_pr(body="@mxnet-bot run ci [clang]")
    assert "has not created" in world.reply(pr)
    world.wait(60)
    assert (world.started(pr), len(world.job(pr, "clang").builds)) == ([], 1)
    world.finish(pr, "SUCCESS")
    world.wait(30)
    (reply,) = world.replies(pr)
    assert "passed" in reply
    assert not world.projects["clang"].scans


def test_the_wait_for_a_job_ends_after_ten_minutes_and_holds_the_thread_for_one(make_world):
    world = make_world(jenkins_hears=False)
    pr = world.open_pr()
    pr.comment("asha", "@mxnet-bot run ci [clang]\n@mxnet-bot add [Doc]")
    pr.comment("asha", "@mxnet-bot add [Bug]")
    world.wait(55)
    assert pr.labels == []
    world.wait(15)
    assert sorted(pr.labels) == ["Bug", "Doc"]
    world.wait(550)
    (reply,) = world.replies(pr)
    assert "in ten minutes" in reply
    assert "`@mxnet-bot run ci [clang]`" in reply


@pytest.mark.parametrize("withdraw", [lambda pr: pr.comment("asha", "@mxnet-bot cancel ci"), lambda pr: pr.close()])
def test_a_waiting_run_can_be_withdrawn(make_world, withdraw):
    world = make_world(jenkins_hears=False, project={"auto_build": False})
    pr = world.open_pr()
    pr.comment("carla", "@mxnet-bot run ci [clang]")
    withdraw(pr)
    world.wait(75)
    world.projects["clang"].add_job("PR-1")
    world.wait(60)
    assert world.started(pr) == []
    assert "withdrawn" in world.replies(pr)[0]


@OLD_AND_NEW
@pytest.mark.parametrize("auto_build", [True, False])
def test_on_command_a_missing_job_is_scanned_for_and_built_once(make_world, version, auto_build):
    world = make_world(
        ci={"start": "command"},
        repo={"welcome": "always"},
        jenkins_hears=False,
        project={"auto_build": auto_build},
        jenkins={"version": version, "scan_delay": 8, "discovery_delay": 1, "quiet_period": 5},
    )
    pr = world.open_pr()
    assert "only on command" in world.reply(pr)
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    world.wait(40)
    assert [build.result for build in world.job(pr, "clang").builds] == [None]
    assert [bool(project.scans) for project in world.projects.values()] == [True, False, False]


@pytest.mark.parametrize(("start", "triggers"), [("command", 1), ("jenkins", 0)])
def test_on_command_a_merge_builds_the_base_branch(make_world, start, triggers):
    world = make_world(ci={"start": start}, project={"auto_build": False})
    pr = world.open_pr(base="release/1.x")
    world.jenkins.fail("POST .*/build", when="after")
    pr.merge("carla").redeliver()
    world.wait(130)
    assert [len(project.job("release%2F1.x").triggers) for project in world.projects.values()] == [triggers] * 3


@OLD_AND_NEW
def test_failed_starts_what_failed_and_stops_nothing(make_world, version):
    world = make_world(jobs=["aborted", "failure", "running", "success", "unstable"], jenkins={"version": version})
    pr = world.open_pr(result=None)
    for name in ("aborted", "failure", "success", "unstable"):
        world.finish(pr, name.upper(), name)
    pr.comment("asha", "@mxnet-bot run ci [failed]")
    assert world.started(pr) == ["aborted", "failure", "unstable"]
    assert world.job(pr, "running").running
    assert "older commit" not in world.reply(pr)
    pr.comment("asha", "@mxnet-bot run ci [failed]")
    assert len(world.started(pr)) == 3
    assert "started nothing" in world.reply(pr)


@OLD_AND_NEW
def test_results_of_an_older_commit_are_called_so(make_world, version):
    world = make_world(jenkins={"version": version})
    pr = world.open_pr(result=None)
    world.finish(pr, "FAILURE", "clang")
    for project in world.projects.values():
        project.auto_build = False
    pr.push()
    for command in ("status", "cancel ci [sanity]", "run ci [failed]"):
        pr.comment("asha", f"@mxnet-bot {command}")
        assert "older commit" in world.reply(pr)


@OLD_AND_NEW
def test_status_and_cancel(make_world, version):
    world = make_world(jenkins={"version": version})
    pr = world.open_pr(result=None)
    world.wait(90)
    world.finish(pr, "SUCCESS", "clang", "sanity")
    world.jenkins.hold("Waiting for @someone")
    pr.comment("asha", "@mxnet-bot run ci [sanity]")
    pr.comment("asha", "@mxnet-bot status")
    sanity, unix, clang = world.reply(pr).splitlines()[:3]
    assert "passed after 1 min 3" in clang
    assert "queued (`Waiting for @\u200bsomeone`)" in sanity
    assert "running for 1 min 3" in unix

    pr.comment("asha", "@mxnet-bot cancel ci")
    world.jenkins.release()
    world.wait(5)
    assert [[build.result for build in world.job(pr, name).builds] for name in world.jobs] == [
        ["SUCCESS"],
        ["SUCCESS"],
        ["ABORTED"],
    ]
    assert [len(shown(reply, "cancelled")) for reply in world.replies(pr)] == [1, 0, 2]


@OLD_AND_NEW
@pytest.mark.parametrize("delay", ["pending_delay", "start_delay"])
def test_cancel_catches_a_build_that_is_between_the_queue_and_its_start(make_world, version, delay):
    world = make_world(jenkins={"version": version})
    pr = world.open_pr()
    setattr(world.jenkins, delay, 2)
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    pr.comment("asha", "@mxnet-bot cancel ci [clang]")
    world.wait(10)
    assert [build.result for build in world.job(pr, "clang").builds] == ["FAILURE", "ABORTED"]


def test_late_ci_commands_undo_nothing_newer(world):
    pr = world.open_pr()
    late = [pr.comment("asha", f"@mxnet-bot {x}", deliver=False) for x in ("cancel ci [clang]", "run ci [all]")]
    pr.comment("asha", "@mxnet-bot run ci [clang]\n@mxnet-bot cancel ci [sanity]")
    world.clock.shift(61)
    for comment in late:
        comment.delivery.send()
    world.settle()
    assert world.started(pr) == ["clang", "unix-cpu"]
    assert world.job(pr, "clang").running


@OLD_AND_NEW
@pytest.mark.parametrize(
    ("ci", "end", "stopped"), [({}, "close", True), ({}, "merge", False), ({"cancel_on_close": False}, "close", False)]
)
def test_closing_without_merging_stops_the_builds(make_world, version, ci, end, stopped):
    world = make_world(ci=ci, jenkins={"version": version})
    pr = world.open_pr(result=None)
    getattr(pr, end)()
    assert [not world.job(pr, name).running for name in world.jobs] == [stopped] * 3
    assert world.replies(pr) == []


def test_a_close_that_comes_after_the_reopening_stops_nothing(world):
    pr = world.open_pr()
    closed = pr.close(at=time.time(), deliver=False)
    world.wait(2)
    pr.reopen()
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    closed.send()
    world.settle()
    assert world.job(pr, "clang").running


def test_a_redelivered_close_stops_nothing(world):
    pr = world.open_pr()
    closed = pr.close()
    pr.reopen()
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    closed.redeliver()
    world.settle()
    assert world.job(pr, "clang").running


def test_a_close_stops_nothing_if_the_pull_request_is_open_again(world):
    pr = world.open_pr(result=None)
    closed = pr.close(deliver=False)
    pr.reopen(deliver=False)
    closed.send()
    world.wait(5)
    assert world.job(pr, "clang").builds[-1].building


@pytest.mark.parametrize("late", ["cancel ci", "run ci [clang]"])
def test_a_late_command_spares_the_build_of_a_later_push(world, late):
    pr = world.open_pr()
    pr.comment("asha", f"@mxnet-bot {late}", deliver=False)
    world.wait(3)
    if "run" in late:
        pr.comment("asha", "@mxnet-bot run ci [clang]")
        world.finish(pr, "SUCCESS")
    pr.push()
    world.wait(60)
    assert not any(build.stops for build in world.job(pr, "clang").builds)
    assert len(world.replies(pr)) == 1 + ("run" in late)


def test_an_item_that_starts_between_two_reads_is_not_both_adopted_and_stopped(make_world):
    world = make_world(jenkins={"version": "oldest"}, jobs=["clang"])
    world.open_pr()
    pr = world.open_pr()
    world.jenkins.hold()
    pr.push()
    world.jenkins.fail("GET .*PR-2/api", stall=0.3)
    world.jenkins.chaos = lambda request: world.jenkins.release() if "PR-2/api" in request.path else None
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    world.wait(30)
    assert len(world.job(pr, "clang").running) == 1


def test_a_build_that_was_stopped_for_a_trigger_that_was_refused_is_named(world):
    pr = world.open_pr(result=None)
    world.job(pr, "clang").veto = True
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    assert "already stopped build 1" in world.reply(pr)


def test_a_close_that_the_api_is_slow_to_show_still_stops_the_builds(world):
    pr = world.open_pr(result=None)
    world.wait(5)
    before = pr.updated_at
    closed = pr.close(deliver=False)
    pr.state, pr.updated_at = "open", before
    closed.send()
    world.wait(8)
    pr.state = "closed"
    world.wait(3)
    assert not world.job(pr, "clang").running
