import copy
import dataclasses
import textwrap
import time

import pytest

from bot import parallel
from bot.protected_labels import is_protected
from tests.world import BOT, LABELS


def test_a_warm_add_costs_two_requests_and_the_first_applies_it(world):
    issue = world.repo.open_issue("asha")
    world.calls(world.github)
    comment = issue.comment("asha", "@mxnet-bot add [bug, c++]")
    assert world.calls(world.github) == [
        "POST /repos/apache/mxnet/issues/1/labels",
        f"POST /repos/apache/mxnet/issues/comments/{comment.id}/reactions",
    ]
    assert issue.labels == ["Bug", "C++"]


@pytest.mark.parametrize(
    ("before", "command", "after"),
    [
        (["Bug", "CI/CD", "priority: high"], "remove [ci/cd, Priority: High, Doc]", ["Bug"]),
        (["Bug", "Doc", "pr-awaiting-merge"], "update [Doc, Test]", ["Doc", "pr-awaiting-merge", "Test"]),
        (["Bug", "pr-awaiting-merge"], "update [pr-awaiting-merge, Doc]", ["pr-awaiting-merge", "Doc"]),
        (["Bug", "Doc"], "replace [Bug, Test]", ["Doc", "Test"]),
        (["Doc"], "replace [Bug, Test]", ["Doc", "Test"]),
        (["Doc"], "add [Bug] and remove [Doc]", ["Bug"]),
        ([], "add [Bug]\n@mxnet-bot remove [Bug]\n@mxnet-bot add [Bug]", ["Bug"]),
    ],
)
def test_a_label_command_gets_a_reaction_and_no_comment(world, before, command, after):
    issue = world.repo.open_issue("asha")
    issue.add_labels("asha", *before)
    comment = issue.comment("asha", f"@mxnet-bot {command}")
    assert (issue.labels, comment.reactions, world.replies(issue)) == (after, ["+1"], [])
    assert not [call for call in world.calls(world.github) if call.startswith("PUT")]


@pytest.mark.parametrize(
    ("command", "after", "said"),
    [
        ("add [Bugg, Test]", ["Doc", "Test"], "`@mxnet-bot add [Bug]`"),
        ("add [zzzz]", ["Doc"], "no label `zzzz`"),
        ("add [clang]", ["Doc"], "`@mxnet-bot run ci [clang]`"),
        ("add [Test, pr-awaiting-merge]", ["Doc", "Test"], "`pr-awaiting-merge` is protected"),
        ("update [Bug, Tset]", ["Doc"], "all or nothing"),
        ("replace [Doc, pr-awaiting-merge]", ["Doc"], "all or nothing"),
        ("replace [Doc, Tset]", ["Doc"], "Did you mean `Test`"),
        ("replace [Doc]", ["Doc"], "exactly two"),
        ("add [Bug", ["Doc"], "closing"),
        ("add Bugg", ["Doc"], "`@mxnet-bot add [Bug]`"),
        ("hlep", ["Doc"], "`@mxnet-bot help`"),
        ("add [Bug] " + "and add [Bug] " * 30, ["Doc"], "more than 20 commands"),
    ],
)
def test_a_faulty_command_gets_one_reply_and_creates_no_label(world, command, after, said):
    issue = world.repo.open_issue("asha")
    issue.add_labels("carla", "Doc")
    comment = issue.comment("asha", f"@mxnet-bot {command}")
    (reply,) = world.replies(issue)
    assert said in reply
    assert (issue.labels, comment.reactions, world.repo.labels) == (after, [], LABELS)


def test_a_committers_update_takes_protected_labels_too(world):
    issue = world.repo.open_issue("asha")
    issue.add_labels("carla", "Doc", "pr-awaiting-merge")
    issue.comment("carla", "@mxnet-bot update [Bug]")
    assert issue.labels == ["Bug"]


def test_update_keeps_a_label_that_was_added_meanwhile(world):
    issue = world.repo.open_issue("asha")
    issue.add_labels("asha", "Doc")
    world.github.fail("POST .*/labels")
    issue.comment("asha", "@mxnet-bot update [Bug]")
    issue.add_labels("carla", "Flaky")
    world.wait(5)
    assert issue.labels == ["Flaky", "Bug"]


def test_labels_past_the_first_page_and_ones_just_created_are_known(world):
    for number in range(200 - len(LABELS)):
        world.repo.add_label(f"area-{number}", deliver=False)
    issue = world.repo.open_issue("asha")
    issue.comment("asha", "@mxnet-bot add [area-180]")
    world.repo.add_label("on a new page", deliver=False)
    issue.comment("asha", "@mxnet-bot add [on a new page]")
    assert issue.labels == ["area-180", "on a new page"]
    world.calls(world.github)
    world.repo.add_label("heard of")
    issue.comment("asha", "@mxnet-bot add [heard of]")
    assert sum(call.startswith("GET") for call in world.calls(world.github)) == 3  # Each page once.


def test_a_new_label_is_read_before_a_command_needs_it(world):
    issue = world.repo.open_issue("asha")
    for name in ("first", "second"):
        world.repo.add_label(name)
    world.calls(world.github)
    world.wait(2)
    assert world.calls(world.github) == ["GET /repos/apache/mxnet/labels"]
    issue.comment("asha", "@mxnet-bot add [second]")
    assert [call.split()[0] for call in world.calls(world.github)] == ["POST", "POST"]
    assert issue.labels == ["second"]


@pytest.mark.parametrize("heard", [True, False])
def test_a_deleted_label_is_not_created_again(world, heard):
    issue = world.repo.open_issue("asha")
    world.repo.delete_label("Flaky", deliver=heard)
    world.wait(0 if heard else 121)
    issue.comment("asha", "@mxnet-bot add [Flaky]")
    assert "Flaky" not in world.repo.labels
    assert "no label `Flaky`" in world.reply(issue)


def test_an_archived_label_can_be_removed_but_not_added(world):
    old, new = world.repo.open_issue("asha"), world.repo.open_issue("asha")
    old.add_labels("asha", "Doc")
    world.repo.archive_label("Doc")
    world.wait(121)
    old.comment("asha", "@mxnet-bot remove [Doc]")
    new.comment("asha", "@mxnet-bot add [Doc, Bug]")
    assert (old.labels, new.labels) == ([], ["Bug"])
    assert "archived" in world.reply(new)


def test_a_label_named_with_dots_cannot_remove_the_others(world):
    issue = world.repo.open_issue("asha")
    issue.add_labels("asha", ".", "Bug")
    issue.comment("asha", '@mxnet-bot remove ["."]')
    assert "Bug" in issue.labels
    assert world.replies(issue)


def test_a_late_command_never_undoes_a_newer_one(world):
    issue = world.repo.open_issue("asha")
    old = [issue.comment("asha", f"@mxnet-bot {text}", deliver=False) for text in ("add [Bug, Doc]", "update [Test]")]
    issue.comment("asha", "@mxnet-bot remove [Bug]\n@mxnet-bot add [Flaky]")
    for comment in old[::-1]:
        comment.delivery.send()
        world.settle()
    assert sorted(issue.labels) == ["Flaky", "Test"]


def test_commands_are_read_from_descriptions_reviews_and_diff_comments(world):
    pr = world.open_pr(body="@mxnet-bot add [Bug]")
    assert pr.reactions == ["+1"]
    diff = pr.diff_comment("asha", "@mxnet-bot add [Doc]")
    assert diff.reactions == ["+1"]
    pr.review("carla", "approved", "Fine. @mxnet-bot add [Test]")
    assert pr.labels == ["Bug", "Doc", "Test"]
    (reply,) = world.replies(pr)
    assert "Added `Test`" in reply

    pr.diff_comment("asha", "@mxnet-bot add [Tset]", reply_to=diff)
    assert (pr.diff_comments[-1].author, pr.diff_comments[-1].reply_to) == (BOT, diff)


def test_an_edit_runs_only_what_its_writer_added(world):
    pr = world.open_pr()
    comment = pr.comment("asha", "@mxnet-bot run ci [clang, unix-cup]\n@mxnet-bot add [Bug]")
    world.finish(pr, "FAILURE")
    pr.remove_labels("carla", "Bug")
    comment.edit("asha", "@mxnet-bot run ci [Clang, unix-cpu]\n@mxnet-bot add [bug, Doc]").redeliver()
    world.settle()
    assert (world.started(pr), pr.labels) == (["clang", "unix-cpu"], ["Doc"])

    comment.edit("carla", "@mxnet-bot run ci [sanity]")
    comment.edit("asha", "@mxnet-bot run ci [sanity] please")
    pr.edit("asha", body="@mxnet-bot add [Test]")
    assert (world.started(pr), pr.labels) == (["clang", "unix-cpu"], ["Doc", "Test"])
    assert len(world.replies(pr)) == 2


@pytest.mark.parametrize("login", ["helper[bot]", "mxnet-label-bot", BOT])
def test_bots_give_no_commands(make_world, login):
    world = make_world(repo={"labels": {"allow": "anyone"}})
    issue = world.repo.open_issue("asha")
    issue.comment(login, "@mxnet-bot add [Bug]")
    assert (issue.labels, len(issue.comments)) == ([], 1)


def test_an_operator_can_try_the_bot_with_their_own_token(make_world):
    world = make_world(start=False)
    world.secrets["github_token"] = world.github.token("carla")
    issue = world.start().repo.open_issue("asha")
    issue.comment("carla", "@mxnet-bot help")
    issue.comment("carla", "@mxnet-bot add [Bug]")
    assert (issue.labels, len(issue.comments)) == (["Bug"], 3)


def test_a_comment_over_a_day_old_is_never_acted_on(world):
    issue = world.repo.open_issue("asha")
    issue.comment("asha", "@mxnet-bot add [Bug]", at=time.time() - 25 * 3600)
    assert issue.labels == []


def test_a_label_only_bot(make_world):
    world = make_world(ci=False, config={"jenkins": None}, repo={"welcome": "always"})
    pr = world.open_pr()
    pr.comment("asha", "@mxnet-bot help")
    pr.comment("asha", "@mxnet-bot run ci [all]\n@mxnet-bot add [Bug]")
    welcome, help_text, refusal = world.replies(pr)
    assert "run ci" not in welcome + help_text
    assert "no CI jobs" in refusal
    assert pr.labels == ["Bug"]


def test_one_bot_serves_many_repositories_and_ignores_the_rest(make_world):
    world = make_world(start=False)
    served, other = (world.github.add_repo(name, labels=["Bug", "Own"]) for name in ("Apache/TVM", "apache/other"))
    for repo in (served, other):
        repo.grant(BOT, "write", deliver=False)
    world.config["repos"]["apache/tvm"] = None
    world.start()
    issues = [repo.open_issue("asha") for repo in (world.repo, served, other)]
    for issue in issues:
        issue.comment("asha", "@mxnet-bot add [Bug, Own]")
    assert [issue.labels for issue in issues] == [["Bug"], ["Bug", "Own"], []]


def test_a_late_update_keeps_a_label_that_someone_added_by_hand_since(world):
    issue = world.repo.open_issue("asha")
    issue.add_labels("asha", "Test")
    issue.comment("asha", "@mxnet-bot update [Bug]", deliver=False)
    world.wait(10)
    issue.add_labels("carla", "Doc", deliver=False)
    world.wait(60)
    assert issue.labels == ["Doc", "Bug"]


@pytest.mark.parametrize("status", [403, 404])
def test_a_description_that_takes_no_reaction_gets_a_comment(world, status):
    world.github.fail("POST .*/reactions", status=status, times=1000)
    issue = world.repo.open_issue("asha", body="@mxnet-bot add [Bug]")
    world.wait(75)
    assert "Added `Bug`" in world.reply(issue)


@pytest.mark.parametrize("typed", ["add []", "help"])
def test_an_example_names_only_labels_that_its_reader_can_add(make_world, typed):
    world = make_world(repo={"labels": {"protected": ["Bug"]}})
    world.repo.archive_label("Build")
    world.wait(121)
    issue = world.repo.open_issue("asha")
    issue.comment("asha", f"@mxnet-bot {typed}")
    assert "add [C++, CI/CD]" in world.reply(issue)


@pytest.mark.parametrize(("command", "after"), [("add [Doc, Bug]", ["Test", "Bug"]), ("update [Doc, Bug]", ["Test"])])
@pytest.mark.parametrize("outage", ["GET .*/permission", "POST .*/labels"])
def test_a_label_that_is_renamed_while_its_command_waits_is_not_created_again(world, command, after, outage):
    issue = world.repo.open_issue("asha")
    issue.add_labels("carla", "Test")
    world.stop_the_clock()
    world.github.fail(outage, times=2)
    issue.comment("tariq", f"@mxnet-bot {command}")
    world.repo.rename_label("Doc", "Docs")
    world.wait(10)
    assert ("Doc" in world.repo.labels, issue.labels) == (False, after)
    assert "`Doc` was renamed or deleted" in world.reply(issue)


def test_an_operators_command_under_a_quoted_reply_is_theirs(make_world):
    world = make_world(start=False)
    world.secrets["github_token"] = world.github.token("carla")
    issue = world.start().repo.open_issue("asha")
    issue.comment("carla", "@mxnet-bot help")
    issue.comment("carla", textwrap.indent(issue.comments[-1].body, "> ", lambda _: True) + "\n\n@mxnet-bot add [Bug]")
    assert issue.labels == ["Bug"]


@pytest.mark.parametrize(
    ("command", "after"),
    [
        ("remove [Doc, Test]", ["Doc"]),
        ("update [Bug]", ["Doc", "Bug"]),
        ("replace [Doc, Bug]", ["Doc", "Test"]),
        ("add [Doc] and remove [Doc]", ["Doc", "Test"]),
    ],
)
def test_someone_with_no_role_cannot_remove_a_label_that_another_set(world, command, after):
    for set_it in (
        lambda issue: issue.add_labels("tariq", "Doc"),
        lambda issue: issue.add_labels("labeler[bot]", "Doc", deliver=False),
        lambda issue: issue.comment("carla", "@mxnet-bot add [Doc]"),
    ):
        issue = world.repo.open_issue("asha")
        set_it(issue)
        issue.comment("asha", "@mxnet-bot add [Test]")
        comment = issue.comment("asha", f"@mxnet-bot {command}")
        assert issue.labels == after
        assert "I left `Doc`, since someone else set it" in world.reply(issue)
        assert "+1" not in comment.reactions or " and " in command


@pytest.mark.parametrize("pause", [0, 5])
@pytest.mark.parametrize(("first", "second", "after"), [("asha", "carla", ["Doc"]), ("carla", "asha", [])])
def test_a_label_that_came_back_is_whoevers_brought_it_back(world, first, second, after, pause):
    issue = world.repo.open_issue("asha")
    issue.comment(first, "@mxnet-bot add [Doc]")
    world.wait(pause)
    issue.remove_labels("tariq", "Doc", deliver=False)
    world.wait(pause)
    issue.comment(second, "@mxnet-bot add [Doc]")
    issue.comment("asha", "@mxnet-bot remove [Doc]")
    assert issue.labels == after


def test_who_set_a_label_is_remembered_for_years(world):
    issue = world.repo.open_issue("asha")
    issue.comment("carla", "@mxnet-bot add [Doc]")
    world.jump(2 * 365 * 86400)
    issue.comment("asha", "@mxnet-bot remove [Doc]")
    assert issue.labels == ["Doc"]


@pytest.mark.parametrize("why", ["a role", "anyone may", "no record", "no record of the command"])
def test_when_an_author_may_remove_a_label_that_they_did_not_set(make_world, why):
    world = make_world(ci=False, repo={"labels": {"allow": "anyone" if why == "anyone may" else "author"}})
    issue = world.repo.open_issue("tariq" if why == "a role" else "asha")
    issue.add_labels(BOT if why == "no record of the command" else "carla", "Doc")
    if why == "no record":
        issue.events.clear()
    issue.comment(issue.user.login, "@mxnet-bot remove [Doc]")
    assert (issue.labels, world.replies(issue)) == ([], [])


def test_an_author_cannot_pass_a_gate_or_start_work_with_a_label(world):
    pr = world.open_pr()
    pr.add_labels("carla", "blocked", "cla: no")
    for name in ("cla: yes", "security-reviewed", "run-gpu"):
        world.repo.add_label(name)
    comment = pr.comment("asha", "@mxnet-bot update [cla: yes, security-reviewed, run-gpu]")
    assert (pr.labels, comment.reactions) == (["blocked", "cla: no"], [])
    assert "`cla: yes`, `security-reviewed` and `run-gpu` are protected" in world.reply(pr)


def test_labels_that_record_a_gate_or_start_work_are_protected_and_their_lookalikes_are_not():
    gates = """cla: yes, CLA Signed, dco-signed, dco-signoff: no, signed-off, security-reviewed, Verified, qa-passed,
        blocked, status: blocked, release-blocker, do not land, DoNotSubmit, don't land, DNM, needs-approval,
        kokoro:run, jenkins: build, ok-to-run, safe to build, start-build, request-ci, commit-queue,
        ready to land, ship it, cherry-pick, run-gpu, runBenchmarks, ci:run, CI: full, allow-ci, ready-for-ci,
        ciflow/trunk, trigger: nightly, force-build, preview, docs-preview"""
    ordinary = """CI, CI/CD, area/ci, ci failure, Build, Test, class loader, clang, blockchain, code blocks, runtime,
        run-time error, dry run, needs review, needs triage, pr-awaiting-review, signed integers, landing page, docs"""
    assert [name for name in gates.split(",") if not is_protected(name.strip(), ())] == []
    assert [name for name in ordinary.split(",") if is_protected(name.strip(), ())] == []


@pytest.mark.parametrize(
    ("command", "after"),
    [
        ("add [approved, Bug]", ["Doc", "lgtm", "Bug"]),
        ("remove [lgtm]", ["Doc", "lgtm"]),
        ("remove [Doc]", ["Doc", "lgtm"]),
        ("update [Bug]", ["Doc", "lgtm", "Bug"]),
    ],
)
def test_a_waiting_plan_does_not_outlive_its_writers_access(world, command, after):
    world.repo.add_label("approved")
    issue = world.repo.open_issue("carla")
    issue.add_labels("adele", "Doc", "lgtm")
    outage = world.github.fail("(POST|DELETE) .*/labels", times=float("inf"))
    issue.comment("carla", f"@mxnet-bot {command}")
    world.repo.revoke("carla")
    world.wait(65)
    outage.times = 0
    world.wait(20)
    assert issue.labels == after
    assert "Please ask" in world.reply(issue)


def many_labels(world, count):
    for name in (names := [f"area-{number}" for number in range(count)]):
        world.repo.add_label(name, deliver=False)
    return names


def test_someone_with_no_role_makes_sixty_label_changes_an_hour(world):
    names = many_labels(world, 25)
    issues = [world.repo.open_issue("asha") for _ in range(6)]
    comments = [issue.comment("asha", f"@mxnet-bot add [{', '.join(names)}]", deliver=False) for issue in issues]
    parallel.each(lambda comment: comment.delivery.send(), comments)
    world.settle()
    issues.sort(key=lambda issue: len(issue.labels))
    assert [len(issue.labels) for issue in issues] == [0, 0, 0, 0, 25, 25]
    assert "limit of 60 label changes" in world.reply(issues[0])
    issues[-1].comment("asha", "@mxnet-bot update [Bug]")
    issues[-1].comment("asha", f"@mxnet-bot remove [{', '.join(names[:10])}]")
    issues[-1].comment("asha", "@mxnet-bot add [Bug]")
    assert issues[-1].labels == names[10:]
    for issue in issues[:3]:
        issue.comment("tariq", f"@mxnet-bot add [{', '.join(names)}]")
        assert issue.labels == names
    world.jump(3601)
    issues[-1].comment("asha", "@mxnet-bot update [Bug]")
    assert issues[-1].labels == ["Bug"]


def test_a_resumed_command_counts_once_towards_the_cap(world):
    names, issue = many_labels(world, 60), world.repo.open_issue("asha")
    world.github.fail("POST .*/labels", times=3)
    issue.comment("asha", f"@mxnet-bot add [{', '.join(names[:40])}]")
    world.restart()
    world.wait(30)
    issue.comment("asha", f"@mxnet-bot add [{', '.join(names[40:])}]")
    assert issue.labels == names


@pytest.mark.parametrize("events_keep_old_name", [True, False])
@pytest.mark.parametrize(("setter", "by_command"), [("carla", False), ("carla", True), ("asha", True)])
def test_a_renamed_label_keeps_its_setter(world, setter, by_command, events_keep_old_name):
    issue = world.repo.open_issue("asha")
    if by_command:
        issue.comment(setter, "@mxnet-bot add [Doc]")
    else:
        issue.add_labels(setter, "Doc")
    if events_keep_old_name:
        issue.events = [dataclasses.replace(one, subject=copy.copy(one.subject)) for one in issue.events]
    world.repo.rename_label("Doc", "needs docs")
    issue.comment("asha", "@mxnet-bot add [Bug]")
    issue.comment("asha", "@mxnet-bot remove [needs docs, Bug]")
    assert issue.labels == ([] if setter == "asha" else ["needs docs"])
