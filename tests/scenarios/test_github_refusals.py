"""Each way in which GitHub says no, and what the bot takes it for."""

from itertools import pairwise

import pytest

from bot.sandbox.github.errors import ApiError, invalid
from bot.sandbox.server import Fault
from tests.process import until
from tests.setup.apps import use_app
from tests.world import BOT


@pytest.fixture
def idle(make_world):
    return make_world(start=False, ci=False)


def refuse(world, pattern, error):
    world.github.faults.append(Fault(pattern, response=error.response()))


def times_of(world, status):
    return [request.at for request in list(world.github.requests) if request.response.status == status]


@pytest.mark.parametrize("status", [403, 429, 422])
def test_the_pauses_for_a_block_on_writes_grow_although_reads_succeed(idle, status):
    issue, limits = idle.start().repo.open_issue("asha"), idle.github.limits
    limits.status, limits.retry_after = status, False
    limits.block(400)
    issue.comment("carla", f"@{BOT} update [Bug]")
    idle.wait(450)
    assert [round((later - at) / 60) for at, later in pairwise(times_of(idle, status))] == [1, 2]
    assert (issue.labels, idle.replies(issue)) == (["Bug"], [])


def test_a_limit_on_an_apps_own_requests_is_waited_out(idle):
    use_app(idle)
    issue = idle.start().repo.open_issue("asha")
    idle.stop()
    idle.github.limits.block(50, everything=True)
    idle.start()
    issue.comment("asha", f"@{BOT} add [Bug]")
    before = len(times_of(idle, 403))
    idle.wait(45)
    assert len(times_of(idle, 403)) == before
    idle.wait(10)
    assert (issue.labels, issue.comments_by("helper[bot]")) == (["Bug"], [])


def test_a_limit_met_while_asking_who_the_bot_is_stops_its_other_requests(idle):
    idle.github.limits.exhaust(BOT)
    idle.start().wait(200)
    assert idle.calls(idle.github).count("GET /user") <= 1
    assert not any("credentials" in line.get("reason", "") for line in idle.logs)


def test_enterprise_server_may_have_limits_too(make_world):
    world = make_world(ci=False, github={"enterprise": True})
    issue = world.repo.open_issue("asha")
    world.github.limits.exhaust(BOT, 30)
    issue.comment("asha", f"@{BOT} add [Bug]")
    assert issue.labels == []
    world.wait(35)
    assert (issue.labels, len(times_of(world, 403))) == (["Bug"], 1)


def test_an_outage_while_making_a_token_is_not_blamed_on_the_key(idle):
    use_app(idle)
    idle.github.fail("access_tokens", times=100)
    idle.start()
    assert {line["reason"] for line in idle.logs if "reason" in line} == {"GitHub answered with status 502"}


def test_a_label_that_is_named_like_a_limit_is_not_taken_for_one(idle):
    idle.repo.add_label("rate limit")
    issue = idle.start().repo.open_issue("asha")
    idle.repo.archive_label("rate limit")  # The bot's list is now out of date.
    issue.comment("asha", f"@{BOT} add [rate limit]")
    issue.comment("asha", f"@{BOT} add [Bug]")
    assert issue.labels == ["Bug"]
    assert "is archived" in idle.reply(issue)


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (ApiError(403, "Blocked"), "refused the request with status 403"),
        (ApiError(451, "Repository access blocked"), "refused the request with status 451"),
        (invalid("Issue", "labels", message="Issues cannot have more than 100 labels"), "no more than 100 labels"),
        (ApiError(403, "Resource not accessible by personal access token"), "lacks a permission"),
    ],
)
def test_a_refusal_is_given_its_own_reason(idle, error, said):
    issue = idle.start().repo.open_issue("asha")
    refuse(idle, "POST .*/labels", error)
    issue.comment("asha", f"@{BOT} add [Bug]")
    assert said in idle.reply(issue)


def lock(issue):
    issue.locked = True


def fill(issue):
    issue.conversation |= dict.fromkeys(range(2500), issue.comment("sam", "Chatter."))


def delete(issue):
    issue.deleted = True


@pytest.mark.parametrize(("spoil", "said"), [(lock, "locked thread"), (fill, "2500 comments"), (delete, "was deleted")])
def test_a_reply_that_a_thread_cannot_take_is_tried_once_and_the_history_says_why(idle, spoil, said):
    use_app(idle)
    spoil(issue := idle.start().repo.open_issue("asha"))
    issue.comment("carla", f"@{BOT} help")
    idle.wait(20)
    assert sum(call.startswith("POST /repos") for call in idle.calls(idle.github)) == 1
    assert said in idle.bot.store.history.latest(1)[0].detail


def test_a_command_waits_out_a_suspension(idle):
    (installation,) = use_app(idle).installations.values()
    comment = idle.start().repo.open_issue("asha").comment("asha", f"@{BOT} add [Bug]", deliver=False)
    installation.suspended = True
    comment.delivery.send()
    idle.wait(30)
    assert len(times_of(idle, 403)) == 1
    installation.suspended = False
    idle.wait(35)
    assert (comment.thread.labels, comment.reactions) == (["Bug"], ["+1"])


def test_a_permission_works_as_soon_as_the_owner_accepts_it(idle):
    (installation,) = use_app(idle, permissions={"issues": "write", "pull_requests": "read"}).installations.values()
    pr = idle.start().repo.open_pr("asha")
    pr.comment("asha", f"@{BOT} add [Doc]")
    assert sum(call.endswith("/access_tokens") for call in idle.calls(idle.github)) == 1
    installation.permissions["pull_requests"] = "write"
    pr.comment("asha", f"@{BOT} add [Bug]")
    assert pr.labels == ["Bug"]


def test_an_old_tokens_refusal_that_comes_after_the_renewal_is_tried_again(idle):
    (installation,) = use_app(idle, permissions={"issues": "write", "pull_requests": "read"}).installations.values()
    slow, quick = idle.start().repo.open_pr("asha"), idle.repo.open_pr("omar")
    installation.permissions["pull_requests"] = "write"
    refusal = ApiError(403, "Resource not accessible by integration").response()
    idle.github.faults.append(fault := Fault(f"POST .*/{slow.number}/labels", stall=0.5, response=refusal))
    slow.comment("asha", f"@{BOT} add [Bug]", deliver=False).delivery.send()
    until(lambda: not fault.times)
    quick.comment("omar", f"@{BOT} add [Bug]")
    assert (slow.labels, quick.labels) == (["Bug"], ["Bug"])


@pytest.mark.parametrize("retry_after", [{}, {"Retry-After": "120"}])
def test_a_secondary_limit_on_background_reading_holds_up_no_command(idle, retry_after):
    issue = idle.start().repo.open_issue("asha")
    error = ApiError(403, "You have exceeded a secondary rate limit.", headers=retry_after)
    idle.github.faults.append(fault := Fault("GET .*/issues/comments", response=error.response()))
    idle.wait(62)
    issue.comment("carla", f"@{BOT} update [Bug]")
    assert (fault.times, issue.labels, issue.comments[0].reactions) == (0, ["Bug"], ["+1"])
    idle.calls(idle.github)
    idle.wait(50)
    assert idle.calls(idle.github) == []


@pytest.mark.parametrize("names_node", [True, False])
def test_every_write_to_a_thread_that_is_too_new_for_the_api_is_tried_again(make_world, names_node):
    world = make_world(ci=False, repo={"welcome": "always"})
    world.github.quirks.lag, world.github.quirks.lag_names_node = 5, names_node
    added, removed = world.repo.open_pr("asha", body=f"@{BOT} add [Bug]"), world.repo.open_issue("asha")
    removed.add_labels("asha", "Doc")
    removed.comment("carla", f"@{BOT} remove [Doc]")
    world.wait(20)
    assert (added.labels, added.reactions, len(world.replies(added))) == (["Bug"], ["+1"], 1)
    assert (removed.labels, world.replies(removed)) == ([], [])


@pytest.mark.parametrize("write", ["POST .*/reactions", "PATCH .*/comments"])
def test_a_reaction_or_an_edit_that_meets_an_unresolved_node_is_tried_again(world, write):
    pr = world.open_pr()
    refuse(
        world, write, invalid("Issue", "data", message="Could not resolve to a node with the global id of 'PR_kw1'.")
    )
    comment = pr.comment("asha", f"@{BOT} add [Bug]")
    pr.comment("asha", f"@{BOT} run ci [clang]")
    world.finish(pr, "SUCCESS")
    world.wait(60)
    (reply,) = world.replies(pr)
    assert (world.github.faults[0].times, comment.reactions, "passed" in reply) == (0, ["+1"], True)


def test_a_token_whose_answer_never_ends_is_asked_for_again(idle, monkeypatch):
    monkeypatch.setattr("bot.github.library.CALL_DEADLINE", 0.3)
    use_app(idle)
    idle.github.drip("access_tokens", every=0.05)
    issue = idle.start().repo.open_issue("asha")
    idle.github.faults.clear()
    issue.comment("asha", f"@{BOT} add [Bug]")
    assert issue.labels == ["Bug"]
    assert sum(call.endswith("access_tokens") for call in idle.calls(idle.github)) > 1
