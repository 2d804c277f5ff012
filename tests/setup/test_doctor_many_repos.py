"""`prbot doctor` on a whole organization."""

import pytest

from tests.setup.apps import use_app
from tests.setup.test_doctor import marked
from tests.world import BOT


def organization(world, size, **section):
    """`acme/r0` and so on. Only the first three have projects."""
    world.jenkins.add_folder("org", organization=True)
    for number in range(size):
        world.github.add_repo(f"acme/r{number}", labels=["Bug"]).grant(BOT, deliver=False)
    for number in range(3):
        world.jenkins.add_project(f"org/r{number}", repo=f"acme/r{number}")
    world.config["repos"] = {"acme/*": {"ci": {"project": "org/{name}"}} | section}


def test_with_over_five_it_prints_only_problems_and_each_once(idle, doctor):
    organization(idle, 8, status_labels=True)
    idle.github.add_repo("acme/read-only")
    idle.jenkins.add_project("org/r4", repo="acme/secret")
    result = doctor(idle)
    (missing,), (foreign,) = marked(result, "FAIL"), marked(result, "warn")
    assert "status labels are missing" in missing and "leaves out org/r4" in foreign
    assert "acme/r0, acme/r1, acme/r2, acme/r3, acme/r4 and 3 more" in result.output
    assert not marked(result, "ok") and "In 8 repositories" in result.output and "read-only" not in result.output

    assert "Not ready: 1 to fix, 1 to consider" in result.output

    everything = doctor(idle, "--all")
    assert len(marked(everything, "FAIL")) == 8 and "covers: 8. With jobs in Jenkins: 3" in everything.output


def test_one_repository_can_be_checked_alone(idle, doctor):
    organization(idle, 8)
    result = doctor(idle, "--repo", "Acme/R1")
    assert result.exit_code == 0 and "Job r1: org/r1 builds this repository" in result.output
    assert not any("r2" in call or "/orgs/" in call for call in idle.calls(idle.github))
    assert "labels only" in doctor(idle, "--repo", "acme/r7").output
    assert "no pattern there covers it" in doctor(idle, "--repo", "other/r1").output


@pytest.mark.parametrize(
    ("repos", "mark", "words"),
    [
        ({"acne/*": {}}, "FAIL", "covers no repository"),
        ({"acme/*": {"ci": {"project": "orgg/{name}"}}}, "FAIL", "Did you mean org?"),
        ({"acme/*": {"ci": {"project": "org/ci-{name}"}}}, "warn", "all get labels only"),
        ({"acme/*": {"ci": {"project": "org/{name}", "groups": {"g": "x*"}}}}, "warn", "matches no job"),
    ],
)
def test_a_pattern_that_finds_nothing_is_named(idle, doctor, repos, mark, words):
    organization(idle, 3)
    idle.config["repos"] = repos
    assert words in " ".join(marked(doctor(idle), mark))


@pytest.mark.parametrize(("as_app", "by_pattern"), [(False, True), (True, True), (True, False)])
def test_repositories_beyond_the_thorough_ones_cost_no_request(idle, doctor, monkeypatch, as_app, by_pattern):
    monkeypatch.setattr("bot.setup.doctor.THOROUGH", 4)
    organization(idle, 120)
    if as_app:
        use_app(idle).install("acme")
    if not by_pattern:
        idle.config["repos"] |= {f"acme/r{number}": {} for number in range(121)}
    result = doctor(idle)
    assert ["not list it" in line for line in marked(result, "FAIL")] == [True] * (not by_pattern), result.output
    assert "were checked in the first 4" in result.output
    assert len(idle.calls(idle.github)) < 20 and len(idle.calls(idle.jenkins)) == 4
