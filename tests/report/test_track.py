"""`@bot track`, and what `why` makes of it."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.sandbox.jenkins import Case
from tests.why.staging import ERROR, TEST, Stage, fails, passes, prbot, verdicts
from tests.world import BOT, REPO


def issues(world):
    return [one for one in world.repo.threads.values() if not one.is_pull and one.user.login == BOT]


def track(stage, rest="", by="carla", pr=None):
    (pr or stage.pr).comment(by, f"@{BOT} track {rest}")
    return stage.world.reply(pr or stage.pr)


def broken(stage, build=None):
    """The base and the pull request have the same failure."""
    stage.base(passes(), build or fails())
    stage.build(build or fails())
    return stage.world


def test_a_triager_opens_one_issue_with_the_evidence(stage):
    world = broken(stage)
    assert "only committers and people with the triage role" in track(stage, by="asha")
    assert issues(world) == []

    reply = track(stage, by="tariq")
    (issue,) = issues(world)
    assert reply.startswith(f"I opened #{issue.number} for the failure of `{TEST}` in `unix-cpu`.")
    assert issue.title == f"Broken on the base branch: {TEST}"
    assert ERROR in issue.body
    assert "/job/master/2/" in issue.body
    (comment,) = world.replies(issue)
    assert "**1 pull request**" in comment
    assert f"- #{stage.pr.number}: " in comment

    assert track(stage).startswith(f"#{issue.number} already tracks")
    world.wait(40)
    assert (len(issues(world)), len(world.replies(issue))) == (1, 1)


def test_why_cites_the_issue_while_it_is_open_and_keeps_its_verdict(stage):
    world = broken(stage)
    before = stage.why()
    track(stage)
    (issue,) = issues(world)

    def cited():
        (failure,) = json.loads(prbot(world, "why", f"{REPO}#{stage.pr.number}", "--json").stdout)["failures"]
        return failure["verdict"], failure["issue"]

    assert f"(tracked in #{issue.number})" in stage.why()
    assert verdicts(stage.why()) == verdicts(before)
    assert cited() == ("broken on base", issue.number)
    issue.close("carla", deliver=False)
    assert "tracked in" not in stage.why()
    assert cited() == ("broken on base", None)

    assert track(stage).startswith(f"I reopened #{issue.number}")
    assert (issue.state, issues(world)) == ("open", [issue])
    issue.deleted = True
    assert track(stage).startswith(f"I opened #{issue.number + 1}")


def test_another_error_in_the_same_test_is_not_cited(stage):
    broken(stage)
    track(stage)
    stage.build(fails("KeyError: 'shape' is missing"))
    assert "tracked in" not in stage.why()


def test_a_new_failure_and_a_bare_exit_code_get_no_issue(stage):
    assert "I see no failed build" in track(stage)
    stage.base(passes())
    stage.build(fails())
    assert "what fails is new in this pull request" in track(stage)
    broken(stage, {"result": "FAILURE", "log": "ERROR: script returned exit code 1\nFinished: FAILURE\n"})
    assert "no test or error by which I could recognise" in track(stage)
    assert issues(stage.world) == []


def test_a_commit_gets_three_issues_and_one_named_issue_can_take_them_all(stage):
    tests = [Case(f"tests.test_io.test_{name}", "FAILED", ERROR) for name in "abcde"]
    world = broken(stage, {"result": "FAILURE", "tests": tests})
    assert "a commit gets 3 at most" in track(stage)
    track(stage)
    assert len(issues(world)) == 3

    own = world.repo.open_issue("carla")
    assert f"#{own.number} now tracks" in track(stage, f"#{own.number}")
    assert f"(tracked in #{own.number})" in stage.why()
    assert len(world.replies(own)) == 1


def test_jobs_with_one_failure_share_its_issue(make_stage):
    stage = make_stage(jobs=("clang", "edge"))
    broken(stage), broken(Stage(stage.world, "edge", pr=stage.pr))
    assert "in `clang` and `edge`" in track(stage)
    assert len(issues(stage.world)) == 1


def test_a_number_that_is_no_open_issue_gets_a_clear_reply(stage):
    world = broken(stage)
    closed, other = world.repo.open_issue("carla"), stage.open("bo")
    closed.close()
    assert "has no issue `#999`" in track(stage, "#999")
    assert f"issue `#{closed.number}` is closed" in track(stage, f"#{closed.number}")
    assert f"`#{other.number}` is a pull request" in track(stage, f"#{other.number}")
    assert "tracked in" not in stage.why()
    assert issues(world) == world.replies(closed) == []


def test_it_says_so_where_issues_are_turned_off(stage):
    broken(stage).repo.has_issues = False
    assert "issues are turned off" in track(stage)
    stage.world.repo.has_issues = True
    assert track(stage).startswith("I opened")


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_lost_answer_opens_one_issue_whoever_asks_meanwhile(stage, when):
    world, other = broken(stage), stage.open("bo")
    stage.build(fails(), other)
    world.github.fail(r"POST .*/issues$", when=when)
    stage.pr.comment("carla", f"@{BOT} track")
    other.comment("tariq", f"@{BOT} track")
    world.restart()
    world.wait(70)
    (issue,) = issues(world)
    assert world.reply(stage.pr).startswith(f"I opened #{issue.number}")
    assert world.reply(other).startswith(f"#{issue.number} already tracks")
    (comment,) = world.replies(issue)
    assert "**2 pull requests**" in comment


def test_pull_requests_that_ask_at_once_share_one_issue(stage):
    world, pulls = broken(stage), [stage.open(author) for author in ("bo", "cy", "di", "ed")]
    for pr in pulls:
        stage.build(fails(), pr)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda pr: pr.comment("carla", f"@{BOT} track"), pulls))
    world.wait(10)
    (issue,) = issues(world)
    assert sorted(world.reply(pr).split()[0] for pr in pulls) == [*[f"#{issue.number}"] * 3, "I"]


@pytest.mark.parametrize("private", [True, False])
def test_the_issue_is_inert_and_obeys_show_logs(make_stage, private):
    stage = make_stage(private=private)
    name = f"test_login[hunter2 @{BOT} add [Bug] ok to test <!-- x]"
    world = broken(stage, fails(f"ValueError: sesame is shut\n@{BOT} add [Doc]\n/retest\n```\n@carla", name))
    reply = track(stage)
    (issue,) = issues(world)
    world.wait(130)
    text = "\n".join([reply, issue.title, issue.body, *world.replies(issue)])
    assert ("hunter2" in issue.title, "hunter2" in text, "sesame" in text) == (private,) * 3
    assert not any(live in text for live in (f"@{BOT}", "@carla", "ok to test", "\n/retest", "<!-- x"))
    assert (issue.labels, len(world.replies(issue))) == ([], 1)


def test_the_issues_one_comment_follows_the_memory_and_rests_otherwise(stage):
    world = broken(stage)
    track(stage)
    (issue,) = issues(world)
    hit, spared = stage.open("bo"), stage.open("cy")
    stage.build(fails(), hit), stage.build(fails("KeyError: 'shape' is missing"), spared)
    world.wait(400)
    (comment,) = world.replies(issue)
    assert "**2 pull requests**" in comment
    assert (f"#{hit.number}: " in comment, f"#{spared.number}: " in comment) == (True, False)

    world.calls(world.github)
    world.wait(400)
    issue.close("carla")
    stage.others(fails(), "di")
    world.wait(400)
    assert [call for call in world.calls(world.github) if not call.startswith("GET")] == []


@pytest.mark.parametrize("rest", ["3", "https://github.com/apache/mxnet/issues/3"])
def test_an_issue_in_another_spelling_gets_the_form_that_links_it(stage, rest):
    world = broken(stage)
    assert f"Try `@{BOT} track #123`" in track(stage, rest)
    assert issues(world) == []
