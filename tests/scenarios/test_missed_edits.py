"""A missed text that may have been edited runs if GraphQL shows that nobody but its writer touched it."""

import pytest

from bot.model import DAY, HOUR
from tests.world import BOT

ADD = f"@{BOT} add [Bug]"


def asked_again(world, thread):
    return ["new comment" in reply for reply in world.replies(thread)]


def write(pr, kind, body, **options):
    if kind == "review":
        return pr.review("carla", "commented", body, **options)
    return (pr.diff_comment if kind == "diff" else pr.comment)("carla", body, **options)


@pytest.mark.parametrize("kind", ["comment", "diff"])
@pytest.mark.parametrize("heard", [True, False])
def test_a_missed_edit_by_the_writer_runs_what_is_new_once(world, kind, heard):
    pr = world.open_pr()
    text = write(pr, kind, f"@{BOT} run ci [clang]", deliver=heard)
    world.finish(pr, "FAILURE")
    world.jump(3)
    edit = text.edit("carla", f"@{BOT} run ci [clang, sanity]", deliver=False)
    world.wait(70)
    assert world.started(pr) == ["clang", "sanity"]

    world.finish(pr, "FAILURE")
    text.delivery.send()
    edit.send()
    world.wait(130)
    assert world.started(pr) == ["clang", "sanity"]


def test_missed_summaries_drafts_and_descriptions_run(world):
    pr = world.open_pr(body=f"@{BOT} add [Test]", deliver=False)
    issue = world.repo.open_issue("asha", body="It fails.")
    (review := pr.review("carla", "pending", f"@{BOT} add [Doc]")).draft(ADD)
    world.jump(5)
    review.submit("commented", deliver=False)
    issue.edit(body=ADD, deliver=False)
    world.wait(61)
    assert (sorted(pr.labels), issue.labels) == (["Bug", "Doc", "Test"], ["Bug"])
    world.wait(200)
    assert (len(pr.label_log), len(issue.label_log), any(asked_again(world, pr))) == (3, 1, False)


@pytest.mark.parametrize("kind", ["comment", "review"])
@pytest.mark.parametrize("editors", [["sam"], ["sam", "carla"]])
def test_a_text_that_anyone_else_has_edited_does_not_run(world, kind, editors):
    pr = world.open_pr()
    text = write(pr, kind, "Looks fine.", deliver=False)
    world.jump(3)
    for editor in editors:
        text.edit(editor, f"{ADD} from {editor}", deliver=False)
    world.wait(200)
    assert (pr.labels, asked_again(world, pr)) == ([], [True])


def test_a_draft_that_was_submitted_before_the_first_start_does_not_run_at_a_reaction(make_world):
    world = make_world(start=False)
    world.github.quirks.reactions_touch = True
    pr = world.open_pr()
    comment = pr.diff_comment("carla", ADD)
    world.jump(HOUR)
    world.start()
    comment.react("sam")
    world.wait(200)
    assert (pr.labels, len(pr.diff_comments), world.replies(pr)) == ([], 1, [])


def test_a_missed_edit_does_not_run_what_was_written_before_the_first_start(make_world):
    world = make_world(start=False)
    issue = world.repo.open_issue("asha")
    comment = issue.comment("asha", f"{ADD} thnks")
    world.jump(2 * DAY)
    world.start()
    comment.edit("asha", f"{ADD} thanks", deliver=False)
    world.wait(200)
    assert (issue.labels, asked_again(world, issue)) == ([], [True])


@pytest.mark.parametrize(("failures", "labels", "replies"), [(3, ["Bug"], [False]), (1000, [], [True])])
def test_graphql_that_fails_is_waited_for_and_then_done_without(make_world, failures, labels, replies):
    world = make_world(ci=False)
    world.github.fail("/graphql", times=failures)
    pr = world.repo.open_pr("asha")
    write(pr, "review", ADD, deliver=False)
    world.wait(900)
    assert (pr.labels, asked_again(world, pr)) == (labels, replies)


def test_a_spent_graphql_quota_is_waited_out_and_holds_up_no_command(world):
    world.github.graphql_limits.exhaust(BOT, 300)
    pr = world.open_pr()
    write(pr, "review", ADD, deliver=False)
    world.wait(70)
    pr.comment("asha", f"@{BOT} add [Doc]")
    assert pr.labels == ["Doc"]
    world.wait(240)
    assert pr.labels == ["Doc", "Bug"]


@pytest.mark.parametrize("form", ["`{}`", "Don't use {}", "Try {}", "Once master is fixed, {}", "{} tomorrow"])
def test_a_missed_edit_that_turns_talk_into_a_command_runs_it(world, form):
    issue = world.repo.open_issue("asha")
    comment = issue.comment("asha", form.format(ADD))
    world.jump(3)
    assert issue.labels == []
    comment.edit("asha", ADD, deliver=False)
    world.wait(130)
    assert (issue.labels, len(issue.label_log), any(asked_again(world, issue))) == (["Bug"], 1, False)


@pytest.mark.parametrize("lost", [0, 1])
def test_a_missed_version_runs_though_a_later_edit_was_heard(world, lost):
    pr = world.open_pr()
    versions = [pr.comment("asha", f"@{BOT} run ci [clang]", deliver=lost != 0)]
    for number, jobs in enumerate(("clang, sanity", "clang, sanity, unix-cpu"), 1):
        world.jump(2)
        versions.append(versions[0].edit("asha", f"@{BOT} run ci [{jobs}]", deliver=lost != number))
    world.wait(130)
    assert world.started(pr) == ["clang", "sanity", "unix-cpu"]

    world.finish(pr, "FAILURE")
    (versions[1] if lost else versions[0].delivery).send()
    world.wait(130)
    assert world.started(pr) == ["clang", "sanity", "unix-cpu"]
