"""What a real Jenkins puts in a build's stages and test report, and what `why` makes of it."""

import pytest

from bot.sandbox.jenkins import Case, Stage, Step
from tests.why.staging import TEST, breaks, fails, passes, verdicts

GOOD, BAD = Step("make"), Step("make test", "FAILED")
FAILS = Stage("Test", "FAILED", [GOOD, BAD])
SKIPPED = Stage("Deploy", "FAILED")
AGENT_LOST = {
    "result": "FAILURE",
    "log": "Cannot contact agent-1: hudson.remoting.ChannelClosedException\n"
    "hudson.remoting.ChannelClosedException: Channel is closing down\nFinished: FAILURE\n",
}


@pytest.mark.parametrize(
    ("other", "named"),
    [
        (SKIPPED, False),
        (Stage("Deploy", "FAILED", [GOOD]), False),
        (Stage("Deploy", "FAILED", [BAD]), True),
        (Stage("Deploy", "FAILED", [GOOD] * 100 + [BAD]), True),
        (Stage("Deploy", "FAILED", [GOOD], error="No such property: target"), True),
        (Stage("Deploy", "UNSTABLE", [GOOD]), True),
    ],
    ids=["skipped", "only cleaned up", "failed too", "failed past the steps shown", "own error", "unstable"],
)
def test_a_stage_is_not_blamed_for_an_error_that_it_only_passed_on(stage, other, named):
    stage.build(breaks() | {"stages": [Stage("Build", steps=[GOOD]), FAILS, other]})
    reply = stage.why()
    assert ("`Build`" in reply, "`Test`" in reply, "`Deploy`" in reply) == (False, True, named)


def test_a_new_stage_that_never_ran_is_not_this_changes_doing(stage):
    stage.base(fails() | {"stages": [FAILS]})
    stage.build(fails() | {"stages": [FAILS, SKIPPED]})
    reply = stage.why()
    assert verdicts(reply) == ["broken on base"]
    assert "Not your change" in reply


@pytest.mark.parametrize(
    ("failed", "blames_the_agent"),
    [
        (Stage("Test", "FAILED", [BAD], error=None), False),
        (Stage("Test", "FAILED", [BAD, GOOD], error="Agent was removed"), True),
    ],
    ids=["caught by catchError", "retried, and then the agent went"],
)
def test_a_caught_failure_is_still_a_scripts_failure(stage, failed, blames_the_agent):
    stage.build(AGENT_LOST | {"stages": [failed]})
    assert (verdicts(stage.why()) == ["infrastructure"]) is blames_the_agent


def test_a_duration_that_is_not_a_number_is_stored_like_any_other(stage):
    """Some JavaScript reporters write `time="NaN"`, and Jenkins passes it on."""
    stage.base(passes(duration=float("nan")))
    stage.build({"result": "FAILURE", "tests": [Case(TEST, "FAILED", "boom"), Case("a.b", duration=float("nan"))]})
    assert verdicts(stage.why()) == ["new in this PR"]
    stage.world.calls(stage.world.jenkins)
    assert verdicts(stage.why()) == ["new in this PR"]
    assert not [call for call in stage.world.calls(stage.world.jenkins) if "testReport" in call]


def test_without_the_stage_plugin_the_flow_graph_names_the_stage(make_stage):
    stage = make_stage(jenkins={"stage_view": False})
    stage.base(fails())
    retried = Stage("Build", steps=[BAD, GOOD])
    nested = Stage("All", "FAILED", branches={"linux": [FAILS], "mac": [Stage("Unit", steps=[GOOD])]})
    stage.build(fails() | {"stages": [retried, nested, SKIPPED]})
    reply = stage.why()
    assert (verdicts(reply), "failed in `Test` ·" in reply) == (["broken on base"], True)


def test_stages_of_one_name_are_told_apart_by_the_ones_around_them(stage):
    linux = [Stage("Linux", "FAILED"), FAILS]
    stage.base(fails() | {"stages": [*linux, Stage("Windows"), Stage("Test", steps=[GOOD])]})
    stage.build(fails() | {"stages": [*linux, Stage("Windows", "FAILED"), FAILS]})
    assert "this one failed in `Windows`." in stage.why()


def test_a_red_build_is_read_again_once_the_rules_have_changed(stage, monkeypatch):
    def logs_read():
        stage.why()
        return sum(call.endswith("consoleText") for call in stage.world.calls(stage.world.jenkins))

    stage.base(passes())
    stage.build(fails())
    assert (logs_read() > 0, logs_read()) == (True, 0)
    for module in ("archive", "summarise"):
        monkeypatch.setattr(f"bot.features.why.{module}.EDITION", 99)
    assert (logs_read(), logs_read()) == (1, 0)
