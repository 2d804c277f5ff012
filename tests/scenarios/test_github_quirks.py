"""Where GitHub varies, or is not documented, the bot works either way."""

import time

import pytest

from bot.model import DAY, Thread
from bot.sandbox.server import Fault, Response
from tests.world import BOT, REPO

EITHER = pytest.mark.parametrize("setting", [True, False])


@EITHER
def test_a_lost_reply_is_found_whether_or_not_since_is_inclusive(world, setting):
    world.github.quirks.since_is_inclusive = setting
    issue = world.repo.open_issue("asha")
    world.github.fail("POST .*/comments", when="after")
    issue.comment("asha", f"@{BOT} help")
    world.wait(5)
    assert len(world.replies(issue)) == 1


@pytest.mark.parametrize("heard", [True, False])
def test_the_bots_reaction_does_not_pass_for_an_edit(world, heard):
    world.github.quirks.reactions_touch = True
    issue = world.repo.open_issue("asha", deliver=False)
    comment = issue.comment("asha", f"@{BOT} add [Bug]", deliver=False)
    world.wait(2)
    if heard:
        comment.delivery.send()
    world.wait(190)
    assert comment.updated_at > comment.created_at
    assert (len(issue.label_log), world.replies(issue)) == (1, [])


@EITHER
def test_a_review_runs_once_whichever_of_its_events_comes_first(world, setting):
    world.github.quirks.review_edited_first = setting
    pr = world.open_pr()
    pr.review("carla", "approved", f"@{BOT} run ci [clang]")
    world.wait(70)
    assert (world.started(pr), len(world.replies(pr))) == (["clang"], 1)


@EITHER
def test_a_command_drafted_in_a_review_runs_once_it_is_submitted(world, setting):
    world.github.quirks.submitting_touches = setting
    pr = world.open_pr()
    review = pr.review("carla", "pending")
    review.draft(f"@{BOT} add [Bug]")
    world.wait(200)
    assert pr.labels == []
    review.submit("commented")
    world.wait(70)
    assert (pr.labels, len(pr.label_log), len(pr.diff_comments)) == (["Bug"], 1, 1)


@EITHER
def test_deleted_accounts_and_forks(make_world, setting):
    world = make_world(repo={"status_labels": True})
    world.github.quirks.deleted_users_are_null = setting
    pr = world.open_pr("asha", result="SUCCESS")
    pr.add_labels("carla", "Doc")
    pr.review("carla", "approved")
    assert "pr-awaiting-merge" in pr.labels
    for login in ("asha", "carla"):
        world.github.delete_user(login)
    pr.comment("asha", f"@{BOT} add [Test]")  # Someone else has the login now.
    pr.comment("adele", f"@{BOT} update [Bug]", at=time.time() - 30)
    pr.comment("adele", f"@{BOT} run ci [clang]")
    world.finish(pr, "SUCCESS")
    world.wait(5)
    assert (sorted(pr.labels), world.started(pr)) == (["Bug", "Doc", "pr-awaiting-review"], ["clang"])

    github = world.bot.services.github
    repo = github.repo(REPO)
    assert github.pull(Thread(repo, pr.number)).author == 0


def test_a_bot_that_is_no_user_approves_nothing(make_world):
    world = make_world(repo={"status_labels": True})
    world.github.user("Copilot", "Bot")
    pr = world.open_pr(result="SUCCESS")
    pr.review("Copilot", "approved", f"@{BOT} add [Bug]")
    pr.review("carla", "changes_requested").dismiss("carla")
    assert pr.labels == ["pr-awaiting-review"]
    pr.review("carla", "approved")
    assert pr.labels == ["pr-awaiting-merge"]


def test_missed_descriptions_are_found_past_a_cursor(world):
    first = world.repo.open_issue("asha", body=f"@{BOT} add [Bug]", deliver=False)
    for _ in range(65):
        world.repo.open_issue("sam", deliver=False)
    world.wait(61)
    assert first.labels == ["Bug"]


def test_members_of_a_child_team_count_and_a_secret_team_is_named(make_world):
    world = make_world(repo={"committers": ["apache/all", "apache/hidden"]})
    world.github.add_team("apache/few", ["mona"], parent=world.github.add_team("apache/all"))
    world.github.add_team("apache/hidden", ["olga"], secret=True)
    issue = world.repo.open_issue("asha")
    issue.comment("mona", f"@{BOT} add [Bug]")
    issue.comment("olga", f"@{BOT} add [Doc]")
    assert issue.labels == ["Bug"]
    assert "could not check whether you are in `apache/hidden`" in world.reply(issue)


def test_a_command_that_waited_in_a_draft_review_counts_from_its_submission(world):
    pr = world.open_pr()
    (review := pr.review("carla", "pending")).draft(f"@{BOT} add [Bug]")
    world.jump(2 * DAY)
    pr.comment("carla", f"@{BOT} remove [Bug]")
    world.jump(5)
    review.submit("commented")
    world.wait(130)
    assert (pr.labels, world.replies(pr), len(pr.diff_comments)) == (["Bug"], [], 1)


def test_a_draft_does_not_approve_what_was_pushed_before_its_submission(make_world):
    world = make_world(ci={"allow": "committer"})
    pr = world.open_pr()
    world.jump(5)
    (review := pr.review("carla", "pending")).draft(f"@{BOT} run ci [clang]")
    world.jump(5)
    pr.push()
    world.jump(5)
    review.submit("commented")
    assert world.started(pr) == []
    assert "head has moved" in pr.diff_comments[-1].body


def test_the_ghosts_id_on_github_com_is_a_persons_on_enterprise_server(make_world):
    world = make_world(github={"enterprise": True})
    world.github.ghost.id, world.github.user("carla").id = 1, 10137
    issue = world.repo.open_issue("asha")
    issue.comment("carla", f"@{BOT} add [Bug]")
    assert issue.labels == ["Bug"]


@pytest.mark.parametrize(("by_id", "number"), [(False, 1), (False, 2), (True, 2)])
def test_a_write_does_not_follow_a_moved_issue_to_another_repository(world, by_id, number):
    other = world.github.add_repo("apache/other")
    other.grant(BOT)
    moved = [other.open_issue("asha"), other.open_issue("asha")]
    issue = world.repo.open_issue("asha")
    place = f"repositories/{other.id}" if by_id else "repos/apache/other"
    redirect = Response(307, headers={"Location": f"{world.github.url}/{place}/issues/{number}/labels"})
    world.github.faults.append(Fault("POST .*/mxnet/.*/labels", response=redirect))
    issue.comment("asha", f"@{BOT} add [Bug]")
    assert [one.labels for one in moved] == [[], []]
    assert "redirected" in world.reply(issue)


def test_a_drafted_update_keeps_a_label_that_was_added_before_its_submission(world):
    pr = world.open_pr()
    (review := pr.review("carla", "pending")).draft(f"@{BOT} update [Bug]")
    world.jump(10)
    pr.add_labels("adele", "Doc")
    world.jump(10)
    review.submit("commented")
    assert pr.labels == ["Doc", "Bug"]


def test_a_login_that_changed_hands_does_not_get_its_new_owners_role(world):
    issue = world.repo.open_issue("asha")
    comment = issue.comment("sam", f"@{BOT} add [Bug]", deliver=False)
    world.github.rename_user("sam", "sam-before")
    world.github.rename_user("carla", "sam")
    comment.delivery.send()
    world.wait(1)
    assert (issue.labels, len(world.replies(issue))) == ([], 1)


@pytest.mark.parametrize(
    ("command", "left"),
    [
        ("add [Bug]", ["Doc"]),
        ("add [Bug, Test]", ["Doc", "Test"]),
        ("replace [Doc, Bug]", ["Doc"]),
        ("update [Test, Bug]", ["Doc"]),
    ],
)
@pytest.mark.parametrize("renamed", [True, False])
def test_a_command_does_not_bring_back_a_label_that_went_unannounced(make_world, renamed, command, left):
    world = make_world(ci=False)
    issue = world.repo.open_issue("asha")
    issue.add_labels("carla", "Doc")
    world.repo.rename_label("Bug", "Defect", deliver=False) if renamed else world.repo.delete_label(
        "Bug", deliver=False
    )
    issue.comment("carla", f"@{BOT} {command}")
    world.wait(3)
    assert (issue.labels, world.repo.find_label("Bug")) == (left, None)
    assert "`Bug` was renamed or deleted" in world.reply(issue)


def test_a_label_that_was_brought_back_is_deleted_although_that_fails_at_first(make_world):
    world = make_world(ci=False)
    issue = world.repo.open_issue("asha")
    world.repo.delete_label("Bug", deliver=False)
    world.github.fail("DELETE .*/mxnet/labels", times=3)
    issue.comment("asha", f"@{BOT} add [Bug]")
    world.wait(20)
    assert (issue.labels, world.repo.find_label("Bug"), len(world.replies(issue))) == ([], None, 1)


def test_a_label_that_someone_else_made_anew_is_not_deleted(make_world):
    world = make_world(ci=False)
    used, issue = world.repo.open_issue("asha"), world.repo.open_issue("asha")
    for name in ("Bug", "Doc"):
        world.repo.delete_label(name, deliver=False)
    used.add_labels("carla", "Bug", deliver=False)
    world.repo.add_label("Doc", deliver=False)
    world.repo.find_label("Doc").color = "0075ca"
    issue.comment("asha", f"@{BOT} add [Bug, Doc]")
    assert (used.labels, issue.labels, world.replies(issue)) == (["Bug"], ["Bug", "Doc"], [])
