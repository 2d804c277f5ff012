"""`prbot init` where there is a prbot.yml already."""

from pathlib import Path

import pytest
import yaml

from tests.setup.test_init import written
from tests.world import BOT, FOLDER, REPO

EDIT = """\
  # Our own remark.
  acme/docs:
    labels: {protected: [1.10, "no", P0]}  # And another.
"""


@pytest.fixture
def edited(init, idle):
    """A first repository has been set up, and the file edited. `acme/web` is to be added."""
    init()
    Path("prbot.yml").write_text(Path("prbot.yml").read_text() + EDIT)
    idle.github.add_repo("acme/web").grant(BOT, deliver=False)
    idle.jenkins.add_project("team/web", repo="acme/web")
    return files()


def files():
    return {path.name: path.read_text() for path in Path().iterdir()}


def test_it_prints_the_section_to_add_and_changes_nothing(edited, prbot):
    result = prbot("init", "acme/web")
    assert result.exit_code == 0 and "--force" in result.output
    assert yaml.safe_load(result.output.split("\n\n")[1]) == {"repos": {"acme/web": {"ci": {"project": "team/web"}}}}
    assert "and its jobs already" in prbot("init", REPO).output
    assert "needs --force" in prbot("init", "acme/web", "--create-app").output
    assert files() == edited


def test_with_force_the_rest_of_the_file_stays_and_a_backup_is_kept(edited, prbot):
    before = written()
    assert prbot("init", "acme/web", "--force", "--admin", "adele").exit_code == 0
    now = files()
    assert now.keys() - edited.keys() == {"prbot.yml.bak"} and now["prbot.yml.bak"] == edited["prbot.yml"]
    assert now["prbot.yml"].startswith(edited["prbot.yml"]) and now["prbot.env"] == edited["prbot.env"]
    assert [written().repos[key] for key in before.repos] == list(before.repos.values())
    assert (written().repos["acme/web"].ci.project, written().admins) == ("team/web", ("adele",))

    prbot("init", "acme/web", "--force", "--status-labels", env={"PRBOT_WEBHOOK_SECRET": "another secret"})
    assert (files()["prbot.yml.bak"], files()["prbot.yml.bak1"]) == (edited["prbot.yml"], now["prbot.yml"])
    assert Path("prbot.env.bak").stat().st_mode & 0o777 == 0o600


def test_a_repository_that_is_there_keeps_its_options_and_gains_new_jobs(edited, prbot, idle):
    Path("prbot.yml").write_text(edited["prbot.yml"].replace("    ci:\n", "    ci:\n      allow: committer\n"))
    idle.jenkins.add_job(f"{FOLDER}/pulls", parameters={"PRBOT_PULL": ""})
    prbot("init", REPO, "--force")
    ci = written().repos[REPO].ci
    assert (ci.allow, ci.folder, ci.named) == ("committer", FOLDER, {"pulls": f"{FOLDER}/pulls"})


def test_other_repositories_are_not_moved_to_another_jenkins(edited, prbot, idle):
    result = prbot("init", "acme/web", "--force", "--jenkins", idle.jenkins.url.replace("127.0.0.1", "localhost"))
    assert "A bot has one Jenkins" in result.output and files() == edited


def test_a_file_with_a_mistake_is_not_dropped_in_silence(edited, init):
    Path("prbot.yml").write_text(broken := edited["prbot.yml"].replace("welcome", "welcom"))
    assert "Did you mean welcome?" in init(repo="acme/web").output and files()["prbot.yml"] == broken
    assert "none of its repositories" in init("--force", repo="acme/web").output
    assert files()["prbot.yml.bak"] == broken and list(written().repos) == ["acme/web"]
