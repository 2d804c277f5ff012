"""Threads from Apache MXNet, whose two bots this one replaces."""

import pytest

from tests.world import MXNET_JOBS


@pytest.fixture
def mxnet(make_world):
    return make_world(jobs=MXNET_JOBS, repo={"welcome": "always", "labels": {"allow": "anyone"}})


def test_a_pull_request_is_welcomed_and_its_jobs_are_started(mxnet):
    pr = mxnet.open_pr("asha")
    (welcome,) = mxnet.replies(pr)
    assert "asha" in welcome
    assert all(f"`{job}`" in welcome for job in MXNET_JOBS)
    assert "`@mxnet-bot run ci [all]`" in welcome

    pr.comment("asha", "@mxnet-bot run ci [all]")
    assert mxnet.started(pr) == sorted(MXNET_JOBS)

    mxnet.finish(pr, "FAILURE")
    pr.comment("asha", "@mxnet-bot run ci [unix-cpu, clang]")
    assert mxnet.started(pr) == sorted([*MXNET_JOBS, "unix-cpu", "clang"])
    assert len(mxnet.replies(pr)) == 3


def test_the_author_adds_labels_in_the_repositorys_spelling(mxnet):
    pr = mxnet.open_pr("asha")
    first = pr.comment("asha", "@mxnet-label-bot add [pr-awaiting-review]")
    second = pr.comment("asha", "@mxnet-label-bot add [flaky, test]")
    assert pr.labels == ["pr-awaiting-review", "Flaky", "Test"]
    assert first.reactions == second.reactions == ["+1"]
    assert len(mxnet.replies(pr)) == 1


def test_a_contributor_labels_someone_elses_issue_with_a_bare_list(mxnet):
    issue = mxnet.repo.open_issue("asha")
    issue.comment("passer-by", "@ana @raj @lee @kim this may be yours.\n@mxnet-label-bot [Build, Bug]")
    assert issue.labels == ["Build", "Bug"]


def test_an_email_that_quotes_a_command_does_nothing(mxnet):
    pr = mxnet.open_pr("asha")
    pr.comment(
        "asha",
        "Thanks!\r\n\r\nOn Mon, 4 May 2020 at 10:02, Carla ***@***.***> wrote:\r\n\r\n"
        "> @mxnet-bot <https://github.com/mxnet-bot> run ci [all]\r\n>\r\n> Reply to this email directly\r\n",
    )
    assert mxnet.started(pr) == []
    assert len(mxnet.replies(pr)) == 1
