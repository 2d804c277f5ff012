"""`prbot doctor` names each mistake with its fix, passes a healthy set-up, and changes nothing."""

import re
import sqlite3
from contextlib import closing

import pytest

from bot.sandbox.github.webhooks import Attempt
from bot.sandbox.server import Fault, Response
from tests.setup.apps import use_app
from tests.world import BOT, FOLDER, REPO, SECRET

HOOK = "https://bot.example.org/webhook"
TEAM = "apache/committers"


def marked(result, mark):
    """Each line with this mark, together with its fix."""
    return re.findall(rf"^  {re.escape(mark)} +(.*(?:\n {{8}}.*)*)", result.output, re.MULTILINE)


def section(world, **keys):
    world.config["repos"][REPO] |= keys


def ci(world, **keys):
    world.config["repos"][REPO]["ci"] |= keys


def token(world, **options):
    world.secrets["github_token"] = world.github.token(BOT, **options)


def hook(world, secret=SECRET, url=HOOK, last=None, active=True, **options):
    world.repo.grant(BOT, "admin")
    made = world.github.hook(url, secret, **options)
    made.active = active
    made.last = last and Attempt(url, last, "", 0, 0)


def other_key(world):
    use_app(world)
    world.secrets["github_private_key"] = world.github.add_app("another").pem


def app_without_members(world):
    world.github.add_team(TEAM, ["chen"])
    use_app(world, permissions={"issues": "write", "pull_requests": "write", "statuses": "read"})
    section(world, committers=[TEAM])


def app_with_another_secret(world):
    use_app(world).hook.last = Attempt(HOOK, 401, "", 0, 0)


def organization_folder(world):
    world.jenkins.add_folder("apache", organization=True)
    section(world, ci={"folder": "apache"})


def single_job(world):
    world.jenkins.add_job("nightly", freestyle=True)
    section(world, ci={"project": "nightly"})


def newer_database(world):
    with closing(sqlite3.connect(world.folder / "prbot.db")) as database:
        database.executescript("CREATE TABLE alembic_version (version_num); INSERT INTO alembic_version VALUES ('99')")


def siblings(world):
    world.jenkins.add_project(f"{FOLDER}/full", repo=REPO, starts=[world.projects["clang"], world.projects["unix-cpu"]])
    for name in ("clang", "unix-cpu"):
        world.projects[name].auto_build = False
    pr = world.repo.open_pr("asha", deliver=False)
    world.jenkins.item(f"{FOLDER}/full").job(f"PR-{pr.number}").trigger()
    world.jump(10)


def database(world, url):
    world.secrets["database_url"] = url.format(world.folder)


# Each mistake, how it is made, and what one line of the report must say of it and of its fix.
FAILURES = {
    "a misspelt key": (lambda w: section(w, welcom="never"), r"prbot.yml:\d+: .*Did you mean welcome\?"),
    "a broken template": (lambda w: section(w, welcome_template="{{ autor }}"), "welcome_template: 'autor' is undef"),
    "no webhook secret": (lambda w: w.secrets.pop("webhook_secret"), "PRBOT_WEBHOOK_SECRET is not set"),
    "no such secret file": (lambda w: w.secrets.update(github_app_id_file="gone"), "file that PRBOT_GITHUB_APP_ID_F"),
    "a revoked token": (lambda w: w.github.revoke(w.secrets["github_token"]), "not accept.*Set PRBOT_GITHUB_TOKEN"),
    "a token with no scope": (lambda w: token(w, scopes=["read:org"]), "lacks the public_repo scope"),
    "a token with no Issues": (lambda w: token(w, permissions={"pull_requests": "write"}), "lacks.*Issues: write"),
    "triage access": (lambda w: w.repo.grant(BOT, "triage"), "no write access.*the Write role"),
    "a wrong API URL": (lambda w: w.config["github"].update(api_url=f"{w.github.url}/api"), "404.*github.api_url"),
    "GitHub out of reach": (lambda w: w.github.stop(), "GitHub could not be reached.*github.api_url"),
    "a misspelt repository": (lambda w: w.config.update(repos={"apache/mxnte": {}}), "no repository apache/mxnte"),
    "a renamed repository": (lambda w: w.repo.rename("mx", deliver=False), "renamed.*Write apache/mx under repos"),
    "an archived repository": (lambda w: setattr(w.repo, "archived", True), "is archived"),
    "a misspelt team": (lambda w: section(w, committers=["apache/comitters"]), "no team apache/comitters.*read:org"),
    "an organization as admin": (lambda w: w.config.update(admins=["apache"]), "is an organization.*apache/TEAM"),
    "an App that is not installed": (lambda w: use_app(w, install=False), "not installed on this repository"),
    "a suspended App": (lambda w: setattr(use_app(w, install=False).install("apache"), "suspended", True), "unsuspend"),
    "another App's key": (other_key, "not accept.*PRBOT_GITHUB_PRIVATE_KEY"),
    "half a key": (lambda w: w.secrets.update(github_private_key=use_app(w).pem[:500]), "not the whole text"),
    "an App that only reads": (
        lambda w: use_app(w, permissions={"issues": "write", "pull_requests": "read"}),
        "lacks the permission Pull requests: write.*Permissions & events",
    ),
    "an App that cannot see teams": (app_without_members, "lacks the permission Members: read"),
    "an App that is deaf": (lambda w: use_app(w, events=["issues"]), "not send issue_comment.*Tick Issue comments"),
    "an App with another secret": (app_with_another_secret, "401.*PRBOT_WEBHOOK_SECRET"),
    "an App with a bare URL": (lambda w: use_app(w, url="https://bot.example.org/"), "does not end in /webhook"),
    "a webhook for pushes": (lambda w: hook(w, events=["push"]), "not send issue_comment, issues"),
    "a webhook with no secret": (lambda w: hook(w, secret=None), "has no secret"),
    "a webhook with another secret": (lambda w: hook(w, last=401), "401.*PRBOT_WEBHOOK_SECRET"),
    "a webhook that is off": (lambda w: hook(w, active=False), "switched off"),
    "a missing status label": (
        lambda w: section(w, status_labels={"awaiting_merge": "ready"}),
        "status labels are missing or archived: ready",
    ),
    "a wrong Jenkins token": (lambda w: w.secrets.update(jenkins_token="stale-token"), "PRBOT_JENKINS_TOKEN to its"),
    "no Overall/Read": (lambda w: w.jenkins.add_user("prbot", "a-jenkins-token", overall_read=False), "Overall/Read"),
    "no Job/Read": (lambda w: w.jenkins.item(FOLDER).permit("prbot"), "no folder.*Job/Read"),
    "no context path": (lambda w: setattr(w.jenkins, "context_path", "/jenkins"), "no API at this URL.*context path"),
    "a misspelt project": (lambda w: section(w, ci={"project": f"{FOLDER}/clnag"}), f"Did you mean {FOLDER}/clang"),
    "a folder as project": (lambda w: section(w, ci={"project": FOLDER}), "is a folder.*ci.folder"),
    "a single job as project": (single_job, "nightly is a single job"),
    "an organization folder": (organization_folder, "organization folder.*ci.project"),
    "everything excluded": (lambda w: section(w, ci={"folder": FOLDER, "exclude": "*"}), "gives no job"),
    "no such job in all": (lambda w: section(w, ci={"folder": FOLDER, "all": "sanyty"}), "sanyty.*mean sanity"),
    "another repository's project by name": (
        lambda w: w.jenkins.add_project("site", repo="apache/site") and section(w, ci={"project": "site"}),
        "site builds apache/site, and not this repository",
    ),
    "a misspelt folder": (
        lambda w: section(w, ci={"folder": "mxnet-validaton"}),
        f"no folder mxnet-validaton.*Did you mean {FOLDER}",
    ),
    "a disabled project": (
        lambda w: section(w, ci={"project": f"{FOLDER}/clang"}) or setattr(w.projects["clang"], "disabled", True),
        "clang is disabled.*Enable it",
    ),
    "a group with a job's name": (lambda w: ci(w, groups={"clang": ["s*"]}), "name of a group and of a job"),
    "a misspelt trusted team": (lambda w: ci(w, trusted=["apache/regulrs"]), "no team apache/regulrs"),
    "a person as an organization": (lambda w: ci(w, trusted=["carla/*"]), "no organization carla"),
    "Jenkins behind a login page": (
        lambda w: w.jenkins.faults.append(Fault("api/json", response=Response(302, headers={"Location": "/login"}))),
        "Jenkins redirected.*final address",
    ),
    "Jenkins in trouble": (lambda w: w.jenkins.fail("api/json", status=500), r"error \(status 500.*Try again"),
    "no folder for the database": (lambda w: database(w, "sqlite:///{}/none/prbot.db"), "cannot write the database"),
    "a file that is no database": (lambda w: database(w, "sqlite:///{}/prbot.yml"), "not a database"),
    "another kind of database": (lambda w: database(w, "mysql://127.0.0.1/prbot"), "must be sqlite:///FILE or"),
    "a newer database": (newer_database, "newer release"),
}
WARNINGS = {
    "another repository's project in the folder": (
        lambda w: w.jenkins.add_project(f"{FOLDER}/site", repo="apache/site"),
        "builds apache/site, so the bot leaves it out.*Add site to ci.exclude",
    ),
    "a disabled folder": (lambda w: setattr(w.jenkins.item(FOLDER), "disabled", True), "clang is disabled, or a fold"),
    "a fast clock": (lambda w: setattr(w.github.clock, "ahead", -180), "clock is 3 minutes ahead of GitHub's.*NTP"),
    "a slow clock": (lambda w: setattr(w.github.clock, "ahead", 3600), "clock is 60 minutes behind"),
    "options for no job": (lambda w: ci(w, jobs={"*-gpu": {"allow": "approved"}}), r"has \*-gpu, which matches no"),
    "a group of no job": (lambda w: ci(w, groups={"fast": ["santy"]}), "ci.groups.fast has santy.*mean sanity"),
    "a status for a project": (lambda w: ci(w, jobs={"clang": {"status": "C"}}), "clang.status has no effect"),
    "a misspelt downstream folder": (lambda w: ci(w, downstream="mxnet-validatio"), f"Did you mean {FOLDER}"),
    "a misspelt trusted App": (lambda w: ci(w, trusted=["renovat[bot]"]), r"no account renovat\[bot\]"),
    "a handle that nobody owns": (lambda w: w.config["names"].append("ci"), "no account @ci. Whoever registers"),
    "a stranger's handle": (lambda w: w.config["names"].append(w.github.user("bot").login), "@bot belongs to an acc"),
    "a person's token": (lambda w: w.secrets.update(github_token=w.github.token("carla")), "person's own.*as carla"),
    "a misspelt admin": (lambda w: w.config.update(admins=["adel"]), "no account adel"),
    "a misspelt protected label": (lambda w: section(w, labels={"protected": "Flakey"}), "no label.*mean Flaky"),
    "an open label for approval": (
        lambda w: section(w, status_labels={"awaiting_merge": "Build"}),
        "Build says that a committer approved.*labels.protected",
    ),
    "a blank ci": (lambda w: section(w, ci=None), "No repository has ci"),
    "a guessable secret": (lambda w: w.secrets.update(webhook_secret="abc"), "short enough to guess"),
    "only Jenkins' webhook": (lambda w: hook(w, url="https://ci.example.org/github-webhook/"), "No webhook of the"),
    "a job that starts its siblings": (siblings, r"full starts clang, unix-cpu.*ci.all to \[full, sanity\]"),
}


@pytest.mark.parametrize("mistake", FAILURES | WARNINGS)
def test_a_mistake_is_named(idle, doctor, mistake):
    make, words = (FAILURES | WARNINGS)[mistake]
    make(idle)
    result = doctor(idle)
    lines = marked(result, "FAIL" if mistake in FAILURES else "warn")
    assert any(re.search(words, line, re.DOTALL) for line in lines), result.output
    assert result.exit_code == (mistake in FAILURES), result.output


def test_a_healthy_set_up_passes_and_nothing_is_changed(idle, doctor):
    idle.github.add_team(TEAM, ["chen"])
    idle.repo.add_label("ready to merge", deliver=False)
    section(idle, committers=[TEAM], status_labels=True, labels={"protected": ["priority*"]})
    result = doctor(idle)
    assert (result.exit_code, marked(result, "FAIL"), marked(result, "warn")) == (0, [], []), result.output
    (open_labels,) = [line for line in marked(result, "ok") if line.startswith("An outside author may set")]
    assert "Flaky" in open_labels
    assert "priority: high" not in open_labels and "ready to merge" not in open_labels
    unchecked = " ".join(marked(result, "?"))
    assert "Job/Build and Job/Cancel" in unchecked and "read the webhook" in unchecked
    assert {call.split()[0] for service in (idle.github, idle.jenkins) for call in idle.calls(service)} == {"GET"}
    assert [path.name for path in idle.folder.iterdir()] == ["prbot.yml"]
    assert not any(value in result.output for name, value in idle.secrets.items() if name.endswith(("token", "secret")))


@pytest.mark.parametrize(
    "change",
    [
        use_app,
        lambda w: use_app(w) and setattr(w.github.clock, "ahead", -3600),
        lambda w: hook(w, last=200),
        lambda w: hook(w, last=502),  # The bot has not been started yet.
        lambda w: token(w, permissions={"issues": "write", "pull_requests": "write"}),
        lambda w: w.github.fail("/users/|/hooks", status=404, times=99),
        lambda w: w.github.fail("/users/|/hooks", status=500, times=99),
        lambda w: use_app(w) and w.github.fail("/app/hook", status=404, times=99),
        lambda w: w.jenkins.fail("whoAmI", status=404),
        lambda w: w.repo.rename("mx", deliver=False) and w.config.update(repos={"apache/mx": w.config["repos"][REPO]}),
        lambda w: siblings(w) or section(w, ci={"folder": FOLDER, "all": ["full"]}),
    ],
)
def test_other_healthy_set_ups_pass(idle, doctor, change):
    change(idle)
    result = doctor(idle)
    assert result.exit_code == 0, result.output
    assert "builds this repository" in result.output and "twice" not in result.output


def test_it_goes_on_after_a_failure(idle, doctor):
    del idle.secrets["github_token"], idle.secrets["webhook_secret"]
    section(idle, ci={"jobs": {"a": f"{FOLDER}/clang", "b": "gone"}})
    result = doctor(idle, K_SERVICE="prbot")
    failures = marked(result, "FAIL")
    for line, words in zip(failures, ["WEBHOOK_SECRET", "GITHUB_TOKEN", "disk vanishes", "no job gone"], strict=True):
        assert words in line
    assert "Job a" in result.output
    assert "Not ready: 4 to fix" in result.output


def test_with_nothing_at_all_it_points_to_init(prbot):
    result = prbot("doctor")
    assert result.exit_code == 1
    assert "`prbot init` writes one" in result.output and "PRBOT_WEBHOOK_SECRET is not set" in result.output


def test_an_existing_database_is_left_as_it_is(idle, doctor):
    with closing(sqlite3.connect(file := idle.folder / "prbot.db")) as other:
        other.execute("CREATE TABLE notes (text)")
    before = file.read_bytes()
    assert "will be set up" in doctor(idle).output
    assert file.read_bytes() == before
    idle.start()
    assert "is up to date" in doctor(idle).output


def test_text_from_the_services_cannot_steer_the_terminal(idle, doctor):
    idle.repo.add_label("a\x1b]0;title\x07\u202e\n  FAIL  b", deliver=False)
    result = doctor(idle)
    assert "a]0;title" in result.output
    assert not marked(result, "FAIL") and result.output.replace("\n", "").isprintable()


def test_an_outside_collaborators_fine_grained_token_is_named(idle, doctor):
    idle.repo.owner.members.discard(idle.github.user(BOT))
    permissions = {"issues": "write", "pull_requests": "write", "statuses": "read"}
    idle.secrets["github_token"] = idle.github.token(BOT, permissions=permissions)
    result = doctor(idle)
    assert result.exit_code == 1
    assert "not an outside collaborator" in result.output
