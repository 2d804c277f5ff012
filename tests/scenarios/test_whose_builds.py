"""A project in `ci.folder` that builds another repository is not one of this repository's jobs."""

import pytest

from tests.world import FOLDER, REPO

OTHER = "apache/embargoed"


def add_foreign_project(world, name="patches", **options):
    """Returns the other repository's `PR-1`, which has one failed build and one that runs."""
    world.github.add_repo(OTHER, private=True)
    job = world.jenkins.add_project(f"{FOLDER}/{name}", repo=OTHER, **options).add_job("PR-1")
    job.add_build("FAILURE", log="error: exploit works", tests={"cve.test_overflow": "FAILED"})
    job.add_build(None)
    return job


def warnings(world):
    return [line["project"] for line in world.logs if line["level"] == "warning" and "project" in line]


@pytest.mark.parametrize(("version", "sources"), [("oldest", [OTHER]), ("newest", [OTHER, "apache/mxnet-site"])])
def test_another_repositorys_project_is_never_listed_read_started_or_stopped(make_world, version, sources):
    world = make_world(start=False, jenkins={"version": version}, repo={"status_labels": True, "explain": "always"})
    foreign = add_foreign_project(world, sources=sources)
    pr = world.start().open_pr()
    for command in ("why", "status", "help", "run ci [failed]", "cancel ci", "run ci [all]", "run ci [*]"):
        pr.comment("asha", f"@mxnet-bot {command}")
    world.repo.set_status(pr.sha, "ci/other", "failure", foreign.builds[0].url)
    world.wait(130)
    pr.close()
    world.wait(5)
    assert set(world.started(pr)) == set(world.jobs)
    assert not world.job(pr, "clang").running
    assert (foreign.triggers, foreign.running[0].stops) == ([], [])
    assert not [call for call in world.calls(world.jenkins) if "patches" in call]
    assert not [reply for reply in world.replies(pr) if "patches" in reply or "overflow" in reply]
    assert warnings(world) == [f"{FOLDER}/patches"]


def test_it_cannot_be_started_by_name_even_just_after_it_was_added(world):
    pr = world.open_pr()
    foreign = add_foreign_project(world)
    pr.comment("carla", "@mxnet-bot run ci [patches]")
    pr.comment("carla", f"@mxnet-bot cancel ci [{FOLDER}/patches]")
    assert (foreign.triggers, foreign.running[0].stops) == ([], [])
    assert all("`clang`" in reply for reply in world.replies(pr))


@pytest.mark.parametrize("sources", [[OTHER, REPO], ["Apache/MXNet"], [None]], ids=["both", "capitals", "plain git"])
def test_a_project_that_does_not_name_only_other_repositories_is_a_job(make_world, sources):
    world = make_world(jobs=["clang"], project={"sources": sources})
    pr = world.open_pr()
    pr.comment("asha", "@mxnet-bot run ci [all]")
    assert (world.started(pr), warnings(world)) == (["clang"], [])


def test_a_project_that_is_pointed_at_another_repository_stops_being_a_job(world):
    pr = world.open_pr(result=None)
    world.projects["clang"].sources = [OTHER]
    world.bot.services.open(world.bot.services.github.repo(REPO)).known(labels=False, jobs=True, fresh=True)
    pr.comment("asha", "@mxnet-bot cancel ci")
    assert [name for name in world.jobs if world.job(pr, name).running] == ["clang"]


@pytest.mark.parametrize("configured_as", [REPO, "apache/mxnet-2"])
def test_a_former_name_is_not_another_repository(make_world, configured_as):
    world = make_world()
    pr = world.open_pr()
    world.repo.rename("mxnet-2")
    world.projects["sanity"].sources = ["apache/mxnet-2"]
    world.config["repos"] = {configured_as: world.config["repos"][REPO]}
    world.restart()
    pr.comment("asha", "@mxnet-bot run ci [all]")
    assert (world.started(pr), warnings(world)) == (world.jobs, [])


def test_a_former_name_that_another_repository_has_taken_is_that_repositorys(make_world):
    world = make_world()
    pr = world.open_pr()
    world.repo.rename("mxnet-2")
    world.github.add_repo(REPO)
    world.projects["sanity"].sources = ["apache/mxnet-2"]
    world.config["repos"] = {"apache/mxnet-2": world.config["repos"][REPO]}
    world.restart()
    pr.comment("asha", "@mxnet-bot run ci [all]")
    assert world.started(pr) == ["sanity"]


def test_a_project_is_not_disowned_because_github_is_down(make_world):
    world = make_world()
    pr = world.open_pr()
    world.repo.rename("mxnet-2")
    world.config["repos"] = {"apache/mxnet-2": world.config["repos"][REPO]}
    outage = world.github.fail(f"GET /repos/{REPO}$", times=1000)
    world.restart()
    pr.comment("asha", "@mxnet-bot run ci [all]")
    outage.times = 0
    world.wait(45)
    assert (world.started(pr), warnings(world)) == (world.jobs, [])
