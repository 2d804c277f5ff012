import pytest

from bot.protected_labels import is_protected

PEOPLE = {"author": "asha", "triage": "tariq", "committer": "carla", "admin": "adele", "stranger": "sam"}


def permitted(world, command, happened):
    allowed = set()
    for role, login in PEOPLE.items():
        pr = world.open_pr("asha")
        world.wait(1)
        pr.comment(login, f"@mxnet-bot {command}")
        if happened(pr):
            allowed.add(role)
        else:
            assert "Please ask one of them" in world.reply(pr)
    return allowed


@pytest.mark.parametrize(
    ("allow", "expected"), [("author", {"author", "committer", "admin"}), ("committer", {"committer", "admin"})]
)
def test_who_may_run_and_cancel(make_world, allow, expected):
    world = make_world(ci={"allow": allow})
    assert permitted(world, "run ci [clang]", world.started) == expected
    assert permitted(world, "cancel ci", lambda pr: "nothing to cancel" in world.reply(pr)) == expected


@pytest.mark.parametrize(
    ("allow", "left_out"), [("author", {"stranger"}), ("anyone", set()), ("committer", {"author", "stranger"})]
)
def test_who_may_label(make_world, allow, left_out):
    world = make_world(repo={"labels": {"allow": allow}})
    assert permitted(world, "add [Bug]", lambda pr: pr.labels) == set(PEOPLE) - left_out
    assert permitted(world, "add [pr-awaiting-merge]", lambda pr: pr.labels) == {"committer", "admin"}


def test_who_may_ask(world):
    assert permitted(world, "status", lambda pr: "failed" in world.reply(pr)) == set(PEOPLE) - {"stranger"}
    assert permitted(world, "help", lambda pr: "Who may" in world.reply(pr)) == set(PEOPLE)


def test_teams_count_but_invitations_and_associations_do_not(make_world):
    world = make_world(repo={"committers": ["apache/committers"]}, config={"admins": ["apache/ci"]}, start=False)
    world.github.add_team("apache/committers", ["mona"], pending=["ivan"])
    world.github.add_team("apache/ci", ["olga"])
    world.repo.associations["sam"] = "OWNER"
    world.start()
    for login, started in (("mona", ["clang"]), ("olga", ["clang"]), ("ivan", []), ("sam", [])):
        pr = world.open_pr()
        pr.comment(login, "@mxnet-bot run ci [clang]")
        assert world.started(pr) == started


def test_the_author_is_known_by_id(world):
    issue = world.repo.open_issue("asha")
    world.github.rename_user("asha", "asha-2")
    issue.comment("asha", "@mxnet-bot add [Bug]")
    issue.comment("asha-2", "@mxnet-bot add [Doc]")
    assert issue.labels == ["Doc"]


def test_new_access_works_at_once_and_lost_access_ends_within_a_minute(world):
    issue = world.repo.open_issue("asha")
    issue.comment("sam", "@mxnet-bot add [Bug]")
    world.repo.grant("sam", "triage", deliver=False)
    issue.comment("sam", "@mxnet-bot add [Doc]")
    world.repo.grant("sam", "maintain", deliver=False)
    issue.comment("sam", "@mxnet-bot add [pr-awaiting-merge]")
    world.repo.revoke("sam", deliver=False)
    world.wait(59)
    issue.comment("sam", "@mxnet-bot add [Test]")
    assert issue.labels == ["Doc", "pr-awaiting-merge"]


@pytest.mark.parametrize("status", [403, 404, 502, None])
def test_a_command_waits_when_github_cannot_tell(world, status):
    issue = world.repo.open_issue("asha")
    world.github.fail("/permission", status=status, times=4)
    issue.comment("carla", "@mxnet-bot add [Bug]")
    assert issue.labels == []
    world.wait(15)
    assert (issue.labels, world.replies(issue)) == (["Bug"], [])


def test_a_team_that_the_token_cannot_see_is_named_and_holds_nothing_up(make_world):
    world = make_world(repo={"committers": ["apache/late"]})
    issue = world.repo.open_issue("asha")
    issue.comment("mona", "@mxnet-bot add [Bug]")
    issue.comment("carla", "@mxnet-bot add [Doc]")
    assert issue.labels == ["Doc"]
    assert "could not check whether you are in `apache/late`" in world.reply(issue)

    world.github.add_team("apache/late", ["mona"])
    world.github.fail("/memberships/", times=4)
    issue.comment("mona", "@mxnet-bot add [Bug]")
    world.wait(5)
    issue.comment("sam", "@mxnet-bot add [Test]")
    assert issue.labels == ["Doc", "Bug"]
    assert ["could not check" in reply for reply in world.replies(issue)] == [True, False]


def test_an_outside_author_cannot_get_round_jenkins_own_rule(make_world):
    world = make_world(project={"auto_build": False})
    pr = world.open_pr("asha")
    pr.comment("asha", "@mxnet-bot run ci [all]")
    assert world.started(pr) == []
    assert "Ask a committer" in world.reply(pr)
    pr.comment("carla", "@mxnet-bot run ci [clang]")
    world.finish(pr, "FAILURE")
    pr.comment("asha", "@mxnet-bot run ci [clang, sanity]")
    assert world.started(pr) == ["clang", "clang"]
    assert "did not start `sanity`" in world.reply(pr)
    pr.push()
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    assert world.started(pr) == ["clang", "clang"]


def test_anyone_gets_ten_refusals_or_help_texts_a_thread_in_an_hour(world):
    pr = world.open_pr()
    for text in ("help", "add [Bug]", "hlep") * 4:
        pr.comment("sam", f"@mxnet-bot {text}")
    assert len(world.replies(pr)) == 10
    pr.comment("asha", "@mxnet-bot help")
    world.jump(3601)
    pr.comment("sam", "@mxnet-bot help")
    assert len(world.replies(pr)) == 12


@pytest.mark.parametrize(("login", "done", "notices"), [("asha", 60, 1), ("tariq", 70, 0)])
def test_someone_with_no_role_gets_sixty_commands_an_hour_even_all_at_once(world, login, done, notices):
    issues = [world.repo.open_issue("asha", deliver=False) for _ in range(70)]
    for comment in [issue.comment(login, "@mxnet-bot add [Bug]", deliver=False) for issue in issues]:
        comment.delivery.send()
    world.settle()
    assert sum(len(issue.labels) for issue in issues) == done
    assert [("limit of 60" in reply) for issue in issues for reply in world.replies(issue)] == [True] * notices
    assert sum("/permission" in call for call in world.calls(world.github)) <= 1
    world.jump(3601)
    issues[-1].comment(login, "@mxnet-bot add [Doc]")
    assert "Doc" in issues[-1].labels


def test_someone_with_no_role_gets_ten_runs_a_pull_request_in_an_hour(world):
    pr = world.open_pr()
    for _ in range(13):
        pr.comment("asha", "@mxnet-bot run ci [clang]")
        world.finish(pr, "FAILURE")
    assert len(world.started(pr)) == 10
    assert ["limit of 10" in reply for reply in world.replies(pr)] == [False] * 10 + [True]
    pr.comment("carla", "@mxnet-bot run ci [clang]")
    assert len(world.started(pr)) == 11


@pytest.mark.parametrize(
    "label",
    [
        *("pr-awaiting-merge", "AUTOMERGE", "auto_merge", "Approved", "lgtm", "deploy:prod", "release/1.x", "mErGe"),
        *("backport-1.2", "do-not-merge/hold", "trusted", "skip ci", "ok-to-test", "Safe To Test", "run_ci", "P0"),
        *("🚀merge", "doNotMerge", "needs.approved", "1.x-backport", "okToTest", "sec-high"),
    ],
)
def test_protected(label):
    assert is_protected(label, ["p0", "sec-*", "!backport-wanted"])


@pytest.mark.parametrize("label", ["emergency", "threshold", "Test", "auto test", "backport-wanted", "rerun", "P01"])
def test_not_protected(label):
    assert not is_protected(label, ["p0", "sec-*", "!backport-wanted"])


def test_a_label_command_beside_it_does_not_lift_the_cap_on_help(world):
    issue = world.repo.open_issue("asha")
    comments = [issue.comment("asha", "@mxnet-bot add [Bug]\n@mxnet-bot help") for _ in range(12)]
    assert (len(world.replies(issue)), comments[-1].reactions) == (10, ["+1"])


def test_refusals_of_part_of_a_list_are_capped_too(world):
    issue = world.repo.open_issue("asha")
    for _ in range(12):
        issue.comment("tariq", "@mxnet-bot add [Bug, pr-awaiting-merge]")
    assert len(world.replies(issue)) == 10
