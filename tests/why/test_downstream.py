"""Failures inside a downstream build or a matrix configuration."""

from contextlib import closing

import pytest

from bot.ci.records import ChildLink
from bot.sandbox.jenkins import Case
from tests.why.staging import ERROR, TEST, breaks, fails, passes, verdicts
from tests.why.test_verdicts import BROKEN, FLAKY, LINKER, LOST, MACHINE, NEW, UNKNOWN
from tests.world import FOLDER, REPO

F, P, RUNS = fails(), passes(), {"result": None}


def through(parent, *children, stage="Test"):
    """Ends a running build through builds that it starts. Each child is a job and how its build ends."""
    started = [(parent.start_child(job, stage=stage, skips=["Deploy"]).build, ending) for job, ending in children]
    for build, ending in started:
        build.finish(**ending)
    if parent.building:
        parent.finish("SUCCESS")
    return started[0][0]


@pytest.mark.parametrize(
    ("base", "own", "verdict"),
    [
        ([P], [F], NEW),
        ([F], [F], BROKEN),
        ([P], [P, F], FLAKY),
        ([P], [LOST], MACHINE),
        ([breaks()], [breaks()], BROKEN),
        ([LINKER], [breaks()], UNKNOWN),
        ([LINKER, P, LINKER, P], [breaks()], NEW),
    ],
)
def test_a_child_is_judged_by_its_own_tests_and_log(stage, base, own, verdict):
    job = stage.world.jenkins.add_job(f"{FOLDER}/gpu")
    for ending in base:
        through(*stage.base(RUNS), (job, ending))
    for ending in own:
        child = through(stage.build(RUNS), (job, ending))
    reply = stage.why()
    assert verdicts(reply) == [verdict]
    assert stage.link(child) in reply
    assert ("`Test`" in reply, "`Deploy`" in reply) == (True, False)


def test_one_childs_known_failure_does_not_excuse_anothers(stage):
    gpu, docs = (stage.world.jenkins.add_job(f"{FOLDER}/{name}") for name in ("gpu", "docs"))
    through(*stage.base(RUNS), (gpu, F), (docs, {"result": "SUCCESS"}))
    through(stage.build(RUNS), (gpu, F), (docs, breaks("make: *** [Makefile:3: html] Error 2")))
    reply = stage.why()
    assert ("Not your change" in reply, "A build that this one started has failed too" in reply) == (False, True)
    assert "`Deploy`" not in reply


@pytest.mark.parametrize(("folders", "read"), [([], False), (["private"], True)])
def test_a_child_in_another_folder_is_linked_and_read_only_if_allowed(make_stage, folders, read):
    stage = make_stage(ci={"downstream": folders})
    child = through(stage.build(RUNS), (stage.world.jenkins.add_job("private/gpu"), F))
    reply = stage.why()
    assert (stage.link(child) in reply, TEST in reply) == (True, read)
    assert any("/job/private/" in call for call in stage.world.calls(stage.world.jenkins)) is read


@pytest.mark.parametrize(
    ("passed_on", "failed_on", "verdict"),
    [
        (["linux"], ["mac"], UNKNOWN),
        (["linux"], ["linux", "mac"], UNKNOWN),
        (["linux", "mac"], ["linux", "mac"], FLAKY),
        (["shard-1"], ["shard-2"], FLAKY),
    ],
)
def test_a_pass_in_one_child_says_nothing_of_another(stage, passed_on, failed_on, verdict):
    jobs = {name: stage.world.jenkins.add_job(f"{FOLDER}/{name}") for name in {*passed_on, *failed_on}}
    through(stage.build(RUNS), *((jobs[name], P) for name in passed_on))
    through(stage.build(RUNS), *((jobs[name], F) for name in failed_on))
    assert verdicts(stage.why()) == [verdict]


SPREAD = [
    ([["mac"]], ["mac"], BROKEN),
    ([["linux", "mac"]], ["linux"], BROKEN),
    ([["mac"]], ["linux"], UNKNOWN),
    ([["mac"]], ["linux", "mac"], UNKNOWN),
    ([["mac"], [], ["mac"], []], ["linux"], FLAKY),
    ([["mac"], [], ["mac"], []], ["linux", "mac"], UNKNOWN),
]


@pytest.mark.parametrize("failure", [F, breaks()], ids=["test", "compiler"])
@pytest.mark.parametrize(("on_base", "here", "verdict"), SPREAD)
def test_a_failure_in_one_child_does_not_excuse_the_same_in_another(stage, failure, on_base, here, verdict):
    jobs = {name: stage.world.jenkins.add_job(f"{FOLDER}/{name}") for name in ("linux", "mac")}
    for failing in [*on_base, here]:
        parent = stage.build(RUNS) if failing is here else stage.base(RUNS)[0]
        through(parent, *((job, failure if name in failing else P) for name, job in jobs.items()))
    assert verdicts(stage.why()) == [verdict]


@pytest.mark.parametrize(("on_base", "here", "verdict"), SPREAD)
def test_a_failure_in_one_configuration_does_not_excuse_the_same_in_another(stage, on_base, here, verdict):
    def matrix(failing):
        cases = [
            Case(TEST, *(("FAILED", ERROR) if name in failing else ()), axis=f"os={name}") for name in ("linux", "mac")
        ]
        return {"result": "UNSTABLE" if failing else "SUCCESS", "tests": cases}

    stage.base(*map(matrix, on_base))
    stage.build(matrix(here))
    reply = stage.why()
    assert (verdicts(reply), "may have spread it" in reply) == ([verdict], verdict == UNKNOWN)


def test_a_broken_test_may_move_to_another_shard(stage):
    stage.base(fails(stages=("shard 1",)))
    stage.build(fails(stages=("shard 2",)))
    assert verdicts(stage.why()) == [BROKEN]


@pytest.mark.parametrize("private", [True, False])
def test_children_are_named_and_an_error_is_shown_before_a_lost_agent(make_stage, private):
    stage = make_stage(private=private)
    linux, mac = (stage.world.jenkins.add_job(f"{FOLDER}/{name}") for name in ("linux", "mac"))
    through(stage.build(RUNS), (linux, LOST), (mac, breaks()))
    reply = stage.why()
    assert (f"build 1 of `{FOLDER}/mac`" in reply, "header_t" in reply) == (private, private)


def test_a_child_that_is_named_after_its_parents_branch_is_compared_with_the_bases(stage):
    on_base, own = (stage.world.jenkins.add_job(f"{FOLDER}/gpu/{name}") for name in ("master", "PR-1"))
    through(*stage.base(RUNS), (on_base, P))
    through(stage.build(RUNS), (own, F))
    assert verdicts(stage.why()) == [NEW]


@pytest.mark.parametrize("renamed", [FOLDER, f"{FOLDER}/ports", f"{FOLDER}/ports/gpu"])
def test_a_child_is_found_by_its_display_name(stage, renamed):
    job = stage.world.jenkins.add_job(f"{FOLDER}/ports/gpu")
    stage.world.jenkins.item(renamed).display_name = "Tests on CPU/GPU"
    through(*stage.base(RUNS), (job, P))
    child = through(stage.build(RUNS), (job, F))
    reply = stage.why()
    assert (verdicts(reply), stage.link(child) in reply, reply.count("downstream build")) == ([NEW], True, 1)


def test_a_build_that_a_script_merely_names_is_not_read(stage):
    stage.world.jenkins.add_job(f"{FOLDER}/release").add_build(**F)
    stage.build(breaks(f"Build {FOLDER} » release #1 completed: FAILURE"))
    reply = stage.why()
    assert (verdicts(reply), TEST in reply, ERROR in reply) == ([UNKNOWN], False, False)


def test_many_unknown_names_cost_one_listing_of_the_folder(stage):
    stage.build(breaks("\n".join(f"Build Suite {number} #1 completed: FAILURE" for number in range(10))))
    assert verdicts(stage.why()) == [UNKNOWN]
    assert sum("fullDisplayName" in str(one.query) for one in stage.world.jenkins.requests) == 1


def test_a_matrix_configurations_log_is_found(stage):
    matrix = stage.world.jenkins.add_job("ports", axes={"os": ["linux"]})
    matrix.trigger().build.configuration("os=linux").finish(**breaks())
    services = stage.world.bot.services
    parent = services.open(services.github.repo(REPO)).ci.server.records("ports", 1)
    link = parent.locate_child("ports » os=linux", None)
    assert link == ChildLink("ports", 1, "os=linux")
    with closing(parent.open_child(link, folders=()).records.log()) as log:
        assert b"header_t" in b"".join(log)
