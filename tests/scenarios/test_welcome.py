import pytest

from tests.world import FOLDER


def test_the_welcome_is_posted_once_and_only_for_people(make_world):
    world = make_world(repo={"welcome": "always"})
    pr = world.open_pr()
    pr.delivery.redeliver()
    pr.close(), pr.reopen(), pr.push()
    world.wait(130)
    (welcome,) = world.replies(pr)
    for words in (
        "starts by itself",
        "run ci [failed]`",
        "why`",
        "run ci [clang]`",
        "`clang`, `sanity` and `unix-cpu`",
    ):
        assert words in welcome
    assert world.replies(world.open_pr("dependabot[bot]")) == world.replies(world.repo.open_issue("asha")) == []


def test_it_is_shorter_for_one_job(make_world):
    world = make_world(repo={"welcome": "always"}, ci={"folder": None, "project": f"{FOLDER}/clang"})
    pr = world.open_pr()
    pr.comment("asha", "@mxnet-bot help")
    assert [("`@mxnet-bot run ci`" in text, "[all]" in text) for text in world.replies(pr)] == [(True, False)] * 2


@pytest.mark.parametrize(("author", "taught"), [("asha", False), ("carla", True)])
def test_it_teaches_nothing_that_its_reader_may_not_use(make_world, author, taught):
    world = make_world(repo={"welcome": "always"}, ci={"allow": "committer"})
    welcome = world.reply(world.open_pr(author))
    assert ("run ci" in welcome) == taught
    assert ("Only committers may start" in welcome) != taught


def test_first_time(make_world):
    world = make_world(repo={"welcome": "first-time"})
    assert [len(world.replies(world.open_pr(author))) for author in ("asha", "asha", "carla", "omar")] == [1, 0, 0, 1]
