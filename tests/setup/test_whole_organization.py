"""A running bot whose configuration has a pattern."""

import json

import pytest

from bot.sandbox.link import tell_jenkins
from tests.setup.apps import use_app
from tests.world import BOT, REPO

PATTERN = {"acme/*": {"ci": {"project": "org/{name}"}, "welcome": "never"}}


@pytest.fixture
def org(make_world):
    world = make_world(start=False, jobs=(), config={"repos": dict(PATTERN)})
    world.jenkins.add_folder("org", organization=True)
    return world


def add_repo(world, name, *, writable=True):
    repo = world.github.add_repo(f"acme/{name}", labels=["Bug"])
    if writable:
        repo.grant(BOT, deliver=False)
    tell_jenkins(repo, world.jenkins)
    return repo


def test_a_new_repository_is_served_with_no_restart(org):
    org.start()
    pr = add_repo(org, "new").open_pr("asha")
    pr.comment("asha", f"@{BOT} add [bug]")
    assert pr.labels == ["Bug"]


def test_a_repository_with_no_project_gets_labels_only_and_then_gains_its_job(org):
    org.config["repos"] = {
        "acme/*": PATTERN["acme/*"] | {"welcome": "always", "status_labels": {"awaiting_review": "Bug"}}
    }
    org.start()
    pr = add_repo(org, "new").open_pr("asha")
    pr.comment("asha", f"@{BOT} help")
    org.wait(120)
    assert pr.labels == ["Bug"] and len(org.replies(pr)) == 2 and "run ci" not in " ".join(org.replies(pr))
    for command in ("run ci", "run ci [all]", "run ci [new]", "status", "why"):
        pr.comment("asha", f"@{BOT} {command}")
        assert "only the label commands work" in org.reply(pr)

    project = org.jenkins.add_project("org/new", repo="acme/new")
    pr.comment("ben", f"@{BOT} help")
    assert "run ci" in org.reply(pr)
    pr = pr.repo.open_pr("asha")
    pr.comment("asha", f"@{BOT} run ci [new]")
    assert len(project.job(f"PR-{pr.number}").triggers) == 1


@pytest.mark.parametrize("kind", ["another repository's", "with no source on GitHub", "plain"])
def test_a_name_cannot_aim_the_pattern_at_a_job_that_is_not_the_repositorys(org, prbot, kind):
    org.config["repos"] = {"acme/*": {"ci": {"jobs": {"build": "team/{name}"}, "start": "push"}, "welcome": "never"}}
    if kind == "plain":
        org.jenkins.add_job("team/deploy", parameters={"PRBOT_PULL": "", "PRBOT_COMMIT": ""})
    else:
        org.jenkins.add_project("team/deploy", repo="acme/secret", sources=[None] if "no source" in kind else None)
    org.start()
    repo = add_repo(org, "deploy")
    repo.grant("mallory")
    pr = repo.open_pr("mallory")
    pr.comment("mallory", f"@{BOT} run ci [build]")
    assert "only the label commands work" in org.reply(pr)
    assert not [call for call in org.calls(org.jenkins) if call.startswith("POST") or "PR-" in call]
    asked = prbot("flaky", "acme/deploy", "--config", org.write_config(), env=org.env)
    assert "no multibranch project for acme/deploy at team/deploy" in asked.output


def test_why_and_flaky_work_on_a_repository_that_only_a_pattern_names(org, prbot):
    project = org.jenkins.add_project("org/new", repo="acme/new")
    repo = add_repo(org, "new")
    repo.open_pr("asha")
    org.jump(1)
    project.job("PR-1").running[0].finish("FAILURE")
    project.add_job(repo.default_branch).add_build()

    def run(*arguments):
        return prbot(*arguments, "--json", "--config", org.write_config(), env=org.env)

    assert '"new"' in run("why", "Acme/New#1").stdout
    assert json.loads(run("flaky", "acme/new").stdout)["builds"] == 1


def test_an_app_serves_a_pattern_and_finds_what_was_missed(org):
    issue = add_repo(org, "quiet").open_issue("asha", deliver=False)
    use_app(org, install=False).install("acme")
    org.start()
    org.wait(5)
    issue.comment("asha", f"@{BOT} add [bug]", deliver=False)
    org.wait(150)
    assert issue.labels == ["Bug"]


def test_a_repository_that_the_bot_cannot_write_to_is_ignored_until_it_can(org):
    org.config["repos"] = {"acme/*": PATTERN["acme/*"] | {"welcome": "always"}}
    project = org.jenkins.add_project("org/theirs", repo="acme/theirs")
    repo = add_repo(org, "theirs", writable=False)
    org.start()
    pr = repo.open_pr("asha")
    pr.comment("asha", f"@{BOT} run ci [all]")
    assert (org.replies(pr), project.job("PR-1").triggers) == ([], [])
    repo.grant(BOT, deliver=False)
    pr.comment("asha", f"@{BOT} run ci [all]")
    assert len(project.job("PR-1").triggers) == 1


def test_a_named_repository_keeps_its_own_rules_after_a_rename(org):
    org.config["repos"]["acme/strict"] = {"labels": {"allow": "committer"}}
    repo = add_repo(org, "strict")
    org.start()
    issue = repo.open_issue("asha")
    repo.rename("lax")
    org.wait(700)
    issue.comment("asha", f"@{BOT} add [bug]")
    assert issue.labels == [] and len(org.replies(issue)) == 1
    assert org.bot.services.repositories.listed() == ["acme/strict"]


def test_unused_repositories_cost_no_request_of_their_own_at_start_up(org):
    for number in range(120):
        add_repo(org, f"r{number}")
    org.start()
    assert len(org.bot.services.repositories.listed()) == 120
    assert [call for call in org.calls(org.github) if "/repos/" in call] == [] == org.calls(org.jenkins)


def test_history_knows_a_patterns_repository(org, prbot):
    org.start()
    add_repo(org, "new").open_issue("asha").comment("asha", f"@{BOT} add [bug]")

    def history(repo):
        return prbot("history", repo, "--config", org.write_config(), env=org.env).output

    assert "asha: add [Bug]" in history("acme/new")
    assert "ignores it" not in history("acme/unused") and "ignores it" in history(REPO)


def test_no_command_waits_for_the_list_of_repositories_to_be_renewed(org):
    repo = add_repo(org, "busy")
    org.start()
    org.wait(9.5 * 60)
    org.clock.shift(60)  # The list is due to be read again, and the round that does so has yet to come.
    services = org.bot.services
    listed = services.github.repo("acme/busy")
    org.calls(org.github)
    assert not services.repositories.is_out_of_reach(listed)
    assert f"GET /repos/{repo.full_name}" not in org.calls(org.github)
