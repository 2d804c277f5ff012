import re

import pytest

from bot.state.intake import ALLOWANCE, Allowance
from tests.world import BOT, MXNET_JOBS, REPO


@pytest.fixture
def world(make_world):
    return make_world(repo={"status_labels": True}, statuses=True)


@pytest.fixture
def actions_world(make_world):
    """A repository with no Jenkins."""
    return make_world(ci=False, repo={"status_labels": True})


def writes(pr):
    return [write for write in pr.label_log if write.login == BOT]


def quota(world):
    """The requests that cost quota since this was last asked, without catch-up's."""
    made = [f"{one.method} {one.path}" for one in world.github.requests if one.response.status != 304]
    world.github.requests.clear()
    return [call for call in made if not re.search(r"^GET .*/(mxnet|pulls|issues|comments|mxnet/labels)$", call)]


def green(world):
    pr = world.open_pr(result="SUCCESS")
    assert pr.labels == ["pr-awaiting-review"]
    return pr


def test_a_pull_requests_life(world):
    pr = world.open_pr(result=None, draft=True)
    pr.add_labels("carla", "Bug")
    for act, expected in [
        (lambda: None, "work-in-progress"),
        (lambda: pr.set_draft(False), "awaiting-testing"),
        (lambda: world.finish(pr, "FAILURE", "clang"), "work-in-progress"),
        (lambda: world.finish(pr, "SUCCESS"), "work-in-progress"),
        (lambda: pr.comment("asha", "@mxnet-bot run ci [failed]"), "awaiting-testing"),
        (lambda: world.finish(pr, "SUCCESS"), "awaiting-review"),
        (lambda: pr.review("sam", "approved"), "awaiting-review"),
        (lambda: pr.review("carla", "changes_requested"), "awaiting-response"),
        (lambda: pr.review("carla", "commented", "Still."), "awaiting-response"),
        (lambda: pr.review("adele", "approved"), "awaiting-response"),
        (lambda: pr.push(), "awaiting-testing"),
        (lambda: world.finish(pr, "SUCCESS"), "awaiting-review"),
        (lambda: pr.review("carla", "approved"), "awaiting-merge"),
        (lambda: pr.edit(title="[WIP] Faster"), "work-in-progress"),
        (lambda: pr.edit(title="Swipe faster"), "awaiting-merge"),
        (lambda: world.repo.check_run(pr.sha, "lint", None), "awaiting-testing"),
        (lambda: world.repo.check_run(pr.sha, "lint", "failure"), "work-in-progress"),
        (lambda: world.repo.check_run(pr.sha, "lint", "skipped"), "awaiting-merge"),
        (lambda: world.repo.set_status(pr.sha, "licence", "pending"), "awaiting-testing"),
        (lambda: world.repo.set_status(pr.sha, "licence", "success"), "awaiting-merge"),
        (lambda: pr.reviews[-1].dismiss("adele"), "awaiting-review"),
    ]:
        act()
        world.wait(1)
        assert sorted(pr.labels) == ["Bug", f"pr-{expected}"]


def test_a_job_that_has_not_reported_or_built_an_older_commit_has_not_finished(world):
    pr = green(world)
    world.projects["clang"].auto_build = False
    pr.push()
    world.finish(pr, "SUCCESS")
    other = world.open_pr(result="SUCCESS")
    assert pr.labels == other.labels == ["pr-awaiting-testing"]


def test_late_and_repeated_events_write_nothing(world):
    pr = green(world)
    world.calls(world.github)
    for delivery in reversed(list(world.github.webhooks.deliveries)):
        delivery.redeliver()
        world.settle()
    world.wait(200)
    assert pr.labels == ["pr-awaiting-review"]
    assert not [call for call in world.calls(world.github) if not call.startswith("GET")]


@pytest.mark.parametrize("by", ["hand", "comment"])
def test_a_persons_status_label_stays_until_the_next_change(world, by):
    pr = green(world)
    if by == "hand":
        pr.add_labels("carla", "pr-awaiting-response")
    else:
        pr.comment("asha", "@mxnet-bot add [pr-awaiting-response]")
    pr.delivery.redeliver()
    world.wait(200)
    pr.comment("asha", "@mxnet-bot update [Bug]")
    assert pr.labels == ["pr-awaiting-response", "Bug"]
    pr.comment("asha", "@mxnet-bot update [pr-work-in-progress]")
    assert pr.labels == ["pr-work-in-progress"]
    pr.review("carla", "approved")
    assert pr.labels == ["pr-awaiting-merge"]


def test_it_needs_neither_statuses_nor_every_webhook(make_world):
    world = make_world(repo={"status_labels": {"awaiting_review": "DOC", "awaiting_merge": "ready"}})
    pr = world.open_pr(result=None)
    world.wait(600)
    world.finish(pr, "SUCCESS")
    world.wait(310)
    assert pr.labels == ["Doc"]
    pr.review("carla", "approved", deliver=False)
    world.wait(70)
    assert pr.labels == ["ready"]


def test_a_fork_that_the_bot_never_heard_of_is_found_by_its_commit(make_world):
    world = make_world(ci=False, repo={"status_labels": True})
    pr = world.open_pr(deliver=False)
    world.repo.set_status(pr.sha, "travis", "failure")
    assert pr.labels == ["pr-work-in-progress"]


def test_it_is_off_by_default(make_world):
    assert make_world(statuses=True).open_pr().labels == []


@pytest.mark.parametrize("heard", [True, False])
def test_a_status_may_come_before_its_push_and_its_end_may_be_missed(make_world, heard):
    world = make_world(ci=False, repo={"status_labels": True})
    pr, sha = world.open_pr(), "a" * 40
    world.repo.set_status(sha, "travis", "pending")
    pr.push(sha=sha)
    world.wait(100)
    assert pr.labels == ["pr-awaiting-testing"]
    world.repo.set_status(sha, "travis", "success", deliver=heard)
    world.wait(0 if heard else 400)
    assert pr.labels == ["pr-awaiting-review"]


def test_a_new_commit_is_not_left_awaiting_merge_while_jenkins_is_down(world):
    pr = green(world)
    pr.review("carla", "approved")
    world.jenkins.stop()
    pr.edit(title="Renamed")
    assert pr.labels == ["pr-awaiting-merge"]
    pr.push()
    assert pr.labels == ["pr-awaiting-testing"]
    pr.set_draft()
    assert pr.labels == ["pr-work-in-progress"]


def test_a_build_that_failed_before_it_fetched_anything_has_failed(world):
    pr = green(world)
    world.wait(30)
    world.repo.listeners.clear()
    push = pr.push(deliver=False)
    world.jenkins.push_pr("apache/mxnet", pr.number, pr.sha, base=pr.base, conflict=True)
    world.wait(8)
    push.send()
    world.settle()
    assert pr.labels == ["pr-work-in-progress"]


@pytest.mark.parametrize("echo", [True, False])
def test_a_change_of_label_that_was_cut_short_is_not_taken_for_a_persons_choice(world, echo):
    pr = green(world)
    world.github.webhooks.echo = False
    fault = world.github.fail("DELETE .*/labels/", times=float("inf"))
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    labelled = next(one for one in reversed(world.github.webhooks.deliveries) if one.action == "labeled")
    world.finish(pr, "SUCCESS")
    fault.times = 0
    if echo:
        labelled.send()
    world.wait(30)
    assert pr.labels == ["pr-awaiting-review"]


@pytest.mark.parametrize("command", ["add", "update"])
@pytest.mark.parametrize("also", ["", "pr-awaiting-merge, "])
def test_only_a_committer_replaces_a_protected_status_label(make_world, command, also):
    world = make_world(repo={"status_labels": True})
    pr = world.open_pr(result="SUCCESS")
    world.wait(10)
    pr.comment("carla", "@mxnet-bot add [pr-awaiting-merge]")
    pr.comment("asha", f"@mxnet-bot {command} [{also}pr-awaiting-response, Bug]")
    world.wait(10)
    assert pr.labels == ["pr-awaiting-merge", *["Bug"] * (command == "add")]
    assert "`pr-awaiting-merge` is protected" in world.reply(pr)
    pr.comment("carla", f"@mxnet-bot {command} [pr-awaiting-response, Bug]")
    assert sorted(pr.labels) == ["Bug", "pr-awaiting-response"]


def approved(world):
    pr = green(world)
    pr.review("carla", "approved")
    assert pr.labels == ["pr-awaiting-merge"]
    return pr


@pytest.mark.parametrize("heard", [True, False])
def test_closing_and_merging_take_it_off(world, heard):
    closed, merged = green(world), approved(world)
    closed.close(deliver=heard), merged.merge(deliver=heard)
    world.wait(0 if heard else 70)
    assert closed.labels == merged.labels == []
    assert "status-label" not in [task.kind for task in world.bot.store.inbox.waiting()]
    closed.reopen()
    world.wait(5)
    assert len(closed.labels) == 1


def test_a_build_with_nothing_to_do_is_no_failure(world):
    pr = world.open_pr(result="NOT_BUILT")
    world.wait(1)
    assert pr.labels == ["pr-awaiting-review"]


def test_results_for_a_former_base_count_for_nothing(world):
    pr = approved(world)
    world.repo.listeners.clear()
    world.wait(5)
    pr.retarget("v1.x")
    assert pr.labels == ["pr-awaiting-testing"]


def test_the_label_follows_when_the_only_red_job_is_deleted(world):
    world.projects["clang"].statuses = "jenkinsfile"
    pr = world.open_pr(result=None)
    world.finish(pr, "FAILURE", "clang"), world.finish(pr, "SUCCESS")
    world.wait(10)
    assert pr.labels == ["pr-work-in-progress"]
    world.projects["clang"].delete()
    world.restart()  # The list of jobs is read each minute by the real clock, which tests cannot move.
    world.wait(400)
    assert pr.labels == ["pr-awaiting-review"]


@pytest.mark.parametrize("where", ["{own}/job/security/job/PR-1/1/", "https://other.example.org/job/{clang}/1/"])
def test_a_red_status_of_a_job_that_the_bot_does_not_read_counts(world, where):
    pr = approved(world)
    url = where.format(own=world.jenkins.url, clang="mxnet-validation/job/clang/job/PR-1")
    world.repo.set_status(pr.sha, "continuous-integration/jenkins/pr-merge", "failure", url)
    assert pr.labels == ["pr-work-in-progress"]


def test_workflows_that_wait_for_approval_are_unfinished(actions_world):
    pr = actions_world.open_pr()
    run = actions_world.repo.workflow_run(pr.sha, "CI", needs_approval=True)
    actions_world.wait(6)
    assert pr.labels == ["pr-awaiting-testing"]
    pr.review("carla", "approved")
    assert pr.labels == ["pr-awaiting-testing"]
    run.start(), run.finish()
    actions_world.wait(4)
    assert pr.labels == ["pr-awaiting-merge"]


def test_ignored_checks_never_count(make_world):
    world = make_world(ci=False, repo={"status_labels": True, "ignore_checks": ["coverage*", "Nightly"]})
    pr = world.open_pr()
    world.repo.set_status(pr.sha, "coverage/patch", "failure")
    world.repo.workflow_run(pr.sha, "Nightly").start()
    assert (pr.labels, len(writes(pr))) == (["pr-awaiting-review"], 1)


def test_an_objection_stands_through_a_push_and_anothers_approval(actions_world):
    pr = actions_world.open_pr()
    objection = pr.review("carla", "changes_requested")
    pr.push()
    pr.review("adele", "approved")
    assert pr.labels == ["pr-awaiting-review"]
    objection.dismiss("adele")
    assert pr.labels == ["pr-awaiting-merge"]


@pytest.mark.parametrize("pause", [0, 5])
def test_asking_for_a_review_makes_it_the_reviewers_turn(actions_world, pause):
    actions_world.github.add_team("apache/core", ["carla"])
    pr = actions_world.open_pr()
    for act, expected in [
        (lambda: pr.request_review("apache/core"), "review"),
        (lambda: pr.review("carla", "changes_requested"), "response"),
        (lambda: pr.request_review("carla"), "review"),
        (lambda: pr.review("carla", "approved"), "merge"),
        (lambda: pr.request_review("adele"), "review"),
        (lambda: pr.request_review("adele", withdraw=True), "merge"),
        (lambda: pr.request_review("adele"), "review"),
        (lambda: pr.review("adele", "approved"), "merge"),
    ]:
        actions_world.wait(pause)
        act()
        assert pr.labels == [f"pr-awaiting-{expected}"]


def test_a_conflict_is_the_authors_to_mend_although_no_webhook_tells_of_it(actions_world):
    world = actions_world
    world.github.quirks.mergeable_lag = 3
    pr = approved(world)
    world.wait(100)
    pr.conflicts = True
    world.wait(130)
    assert pr.labels == ["pr-awaiting-response"]
    pr.push()
    world.repo.set_status(pr.sha, "travis", "failure")
    world.wait(6)
    assert pr.labels == ["pr-awaiting-response"]
    pr.conflicts = False
    pr.push()
    assert pr.labels == ["pr-awaiting-review"]


def test_wip_counts_only_as_a_marker(actions_world):
    markers = ["[WIP] Fix", "WIP: fix", "wip", "WIP Fix it", "Fix (wip)", "[MXNET-1][WIP] Fix", "[v1.x] WIP - fix"]
    markers += ["Fix it - WIP", "🚧 WIP fix", "[RFC, WIP] Fix", "[WIP/RFC] Fix", "docs: WIP: fix", "**WIP** Fix"]
    words = ["Remove the WIP banner from the docs", "Wipe the cache", "Fix (the WIP banner)", "Drop wip", "wip-tool 2"]
    pr, found = actions_world.open_pr(), []
    for title in markers + words:
        pr.edit(title=title)
        found += [title] * (pr.labels == ["pr-work-in-progress"])
    assert found == markers


@pytest.mark.parametrize("how", ["hand", "hand, unheard", "comment"])
def test_a_label_that_a_committer_takes_off_stays_off_until_something_changes(actions_world, how):
    pr = approved(actions_world)
    if how == "comment":
        pr.comment("carla", "@mxnet-bot remove [pr-awaiting-merge]")
    else:
        pr.remove_labels("carla", "pr-awaiting-merge", deliver=how == "hand")
    pr.comment("asha", "Is anything missing?")
    actions_world.wait(400)
    assert pr.labels == []
    pr.review("adele", "approved")
    assert pr.labels == ["pr-awaiting-merge"]


def test_a_label_that_its_author_takes_off_comes_back_every_time(actions_world):
    pr = green(actions_world)
    for _ in range(5):
        pr.comment("asha", "@mxnet-bot remove [pr-awaiting-review]")
        assert pr.labels == ["pr-awaiting-review"]


def test_after_three_rounds_against_another_bot_it_stops_until_the_next_push(actions_world):
    pr, rounds = green(actions_world), 0
    while pr.labels and rounds < 10:
        pr.remove_labels("tidy[bot]", *pr.labels)
        rounds += 1
    pr.review("carla", "approved")
    assert (rounds, pr.labels) == (4, [])
    pr.push()
    assert pr.labels == ["pr-awaiting-review"]


def test_a_status_label_from_the_description_is_kept(world):
    pr = world.open_pr(result=None, body="@mxnet-bot add [pr-work-in-progress]")
    world.wait(10)
    assert pr.labels == ["pr-work-in-progress"]


@pytest.mark.parametrize("result", ["success", "failure"])
@pytest.mark.parametrize("reads_actions", [True, False])
def test_a_workflow_that_runs_on_labels_starts_no_loop(actions_world, result, reads_actions):
    world = actions_world
    if not reads_actions:
        world.github.fail("GET .*/actions/runs", status=403, times=1000)
    world.repo.label_workflows.append("Check labels")
    pr = world.open_pr()
    for _ in range(10):
        world.wait(15)
        world.repo.workflow_runs[pr.sha][-1].finish(result)
    assert pr.labels == ["pr-awaiting-review" if result == "success" else "pr-work-in-progress"]
    assert len(writes(pr)) == 5  # Review, since no check has begun; testing; and the result.
    pr.remove_labels("carla", *pr.labels)
    world.wait(70)
    world.repo.workflow_runs[pr.sha][-1].finish(result)
    assert pr.labels == []


def test_a_check_that_contradicts_every_label_is_slowed_down(actions_world):
    world, pr = actions_world, green(actions_world)
    for _ in range(30):
        world.repo.set_status(pr.sha, "contrary", "success" if pr.labels == ["pr-work-in-progress"] else "failure")
    assert len(writes(pr)) == 1 + 2 * 10
    world.jump(2 * 3600)
    assert pr.labels == ["pr-work-in-progress"]


def test_a_persons_rerun_makes_ci_unfinished_again(actions_world):
    pr = actions_world.open_pr()
    actions_world.wait(5)
    (run := actions_world.repo.workflow_run(pr.sha, "CI")).start()
    actions_world.wait(90)
    run.finish("failure")
    assert pr.labels == ["pr-work-in-progress"]
    run.report("build")
    assert pr.labels == ["pr-awaiting-testing"]


def test_an_approval_makes_up_for_a_lost_webhook(actions_world):
    pr = actions_world.open_pr()
    actions_world.repo.set_status(pr.sha, "travis", "pending")
    actions_world.repo.set_status(pr.sha, "travis", "success", deliver=False)
    pr.review("carla", "approved")
    assert pr.labels == ["pr-awaiting-merge"]


def test_a_lost_webhook_is_made_up_for_however_old_the_pull_request(actions_world):
    world, pr = actions_world, green(actions_world)
    world.repo.set_status(pr.sha, "travis", "pending")
    for days, state, expected in [(5, "failure", "work-in-progress"), (40, "success", "awaiting-review")]:
        world.jump(days * 86400)
        world.repo.set_status(pr.sha, "travis", state, deliver=False)
        world.jump(86400 - 30)
        world.github.limits.block(120, everything=True)
        world.wait(200)
        assert pr.labels == [f"pr-{expected}"]


@pytest.mark.parametrize(
    ("workflows", "result", "gap"), [(1, "success", 3), (20, "success", 3), (4, "failure", 3), (4, "success", 180)]
)
def test_a_push_with_twenty_jobs_costs_at_most_fifteen_requests_of_quota(actions_world, workflows, result, gap):
    world, pr = actions_world, green(actions_world)
    world.wait(70), quota(world)
    pr.push()
    jobs = [f"job {n}" for n in range(20)]
    runs = [world.repo.workflow_run(pr.sha, f"CI {n}", jobs[n::workflows]) for n in range(workflows)]
    for run in runs:
        run.start()
    assert pr.labels == ["pr-awaiting-testing"]
    for n, job in enumerate(jobs):
        world.jump(gap)
        runs[n % workflows].report(job, result if n == 7 else "success")
    assert pr.labels == ["pr-awaiting-review" if result == "success" else "pr-work-in-progress"]
    assert len(spent := quota(world)) <= 15, spent


def test_jobs_that_follow_each_other_neither_move_the_label_nor_cost_a_read_each(actions_world):
    world, pr = actions_world, green(actions_world)
    run = world.repo.workflow_run(pr.sha, "CI", [f"job {n}" for n in range(20)])
    quota(world)
    for job in run.jobs:
        run.report(job), run.report(job, "success")
    world.wait(4)
    assert (pr.labels, len(writes(pr))) == (["pr-awaiting-review"], 5)
    assert len(spent := quota(world)) <= 15, spent


def test_eleven_jenkins_jobs_cost_the_label_ten_requests_of_quota(make_world):
    world = make_world(repo={"status_labels": True}, statuses=True, jobs=MXNET_JOBS)
    pr = green(world)
    world.wait(70), quota(world)
    pr.push()
    for job in MXNET_JOBS:
        pr.comment("sam", "Each comment changes the pull request's ETag.")
        world.wait(4)
        world.finish(pr, "SUCCESS", job)
    world.wait(1)
    assert (pr.labels, len(writes(pr))) == (["pr-awaiting-review"], 3 + 4)
    assert len(spent := quota(world)) <= 10, spent


def test_a_label_that_waits_for_the_write_budget_reads_nothing(make_world):
    world = make_world(ci=False, repo={"status_labels": True}, start=False)
    world.config["github"]["writes_per_minute"] = 1
    world.start().open_pr()
    world.calls(world.github)
    pr = world.open_pr()
    for state in ("pending", "failure"):
        world.repo.set_status(pr.sha, "travis", state)
        world.wait(20)
    assert not [call for call in world.calls(world.github) if "/pulls/2" in call or "/commits/" in call]
    world.wait(30)
    assert pr.labels == ["pr-work-in-progress"]


def test_rechecks_wait_while_background_work_has_used_its_share(actions_world):
    world, pr = actions_world, green(actions_world)
    store, name = world.bot.store, f"rest:{world.bot.services.github.quota_owner(REPO)}"
    world.wait(100)
    store.write(ALLOWANCE.put(store, name, Allowance(-200, world.bot.services.github.now(), 5000)))
    world.repo.set_status(pr.sha, "travis", "failure", deliver=False)
    world.jump(600)
    assert pr.labels == ["pr-awaiting-review"]
    world.jump(3600)
    assert pr.labels == ["pr-work-in-progress"]


def test_a_mere_comment_does_not_settle_a_review_that_was_asked_for_after_the_approval(world):
    pr = approved(world)
    world.jump(2)
    pr.request_review("carla")
    pr.review("carla", "commented", "On second thought, is this safe?")
    world.wait(400)
    assert pr.labels == ["pr-awaiting-review"]
    pr.review("carla", "approved")
    assert pr.labels == ["pr-awaiting-merge"]
