"""One timed command each: it sets its scene, sends one webhook, and checks that the effect came, once."""

import time
from dataclasses import dataclass

from tests.bench.sender import packed, send
from tests.bench.sides import Spent
from tests.world import BOT, shown


@dataclass
class Sample:
    sent: float
    github: list  # The requests from the webhook until the bot had answered and gone quiet.
    jenkins: list
    spent: Spent
    seconds: float = 0

    def until(self, *effects):
        self.seconds = max(effects) - self.sent
        assert min(effects) > self.sent, "an effect came before its webhook"
        return self

    def until_replied(self):
        return self.until(*(one.at for one in self.github if one.method != "GET" and "/comments" in one.path))


def observe(side, delivery, answered):
    stage, request = side.stage, packed(delivery)
    with side.timing() as spent:
        (ack,) = send(side.ports, [request])
        stage.wait_for(answered)
        stage.rest()
    return Sample(ack.sent, stage.requests(stage.github, ack.sent), stage.requests(stage.jenkins, ack.sent), spent)


def new_pull(side, result=None):
    """By a new author. Jenkins builds it in every job, and those builds run on unless there is a `result`."""
    pr = side.stage.open_pr(side.stage.someone(), result=result)
    time.sleep(0.03)  # The bot notes the new head, and no request shows when it is done.
    return pr


def label(side, *, by=None, thread=None, name="Bug"):
    thread = thread or side.stage.repo.open_issue(side.stage.someone(), deliver=False)
    comment = thread.comment(by or thread.author, f"@{BOT} add [{name}]", deliver=False)
    sample = observe(side, comment.delivery, lambda: comment.reactions)

    def writes():
        return [write for write in thread.label_log if name in write.names]

    side.expect("labels written", lambda: [write.changed for write in writes()], [(name,)])
    side.expect("reactions", lambda: comment.reactions, ["+1"])
    return sample.until(writes()[0].at)


def run_ci(side, names=None, *, by=None, pr=None):
    """Until the last running build is stopped and the last new one is queued. No `names` is `[all]`."""
    stage, pr = side.stage, pr or new_pull(side)
    jobs = [stage.job(pr, name) for name in names or stage.jobs]
    running = [job.running[0] for job in jobs]
    comment = pr.comment(by or pr.author, f"@{BOT} run ci [{', '.join(names or ['all'])}]", deliver=False)
    sample = observe(side, comment.delivery, lambda: stage.replies(pr) and all(job.triggers for job in jobs))
    _expect_stopped(side, running)
    side.expect("jobs started", lambda: stage.started(pr), sorted(names or stage.jobs))
    side.expect("replies", lambda: len(stage.replies(pr)), 1)
    assert all(job.running for job in jobs), "a new build was stopped"
    _end_builds(side, pr, names or stage.jobs)
    return sample.until(*(build.stops[0].at for build in running), *(job.triggers[0].at for job in jobs))


def cancel_ci(side):
    stage, pr = side.stage, new_pull(side)
    running = [stage.job(pr, name).running[0] for name in stage.jobs]
    comment = pr.comment(pr.author, f"@{BOT} cancel ci", deliver=False)
    sample = observe(side, comment.delivery, lambda: stage.replies(pr))
    _expect_stopped(side, running)
    side.expect("replies", lambda: len(stage.replies(pr)), 1)
    return sample.until(*(build.stops[0].at for build in running))


def ask(side, pr, command, words):
    """Until a reply holds all of `words`."""
    before = len(side.stage.replies(pr))
    comment = pr.comment(pr.author, f"@{BOT} {command}", deliver=False)
    return _reply(side, pr, comment.delivery, before, words)


def status(side, pr=None):
    return ask(side, pr or new_pull(side, "FAILURE"), "status", [*side.stage.jobs, "failed"])


def welcome(side):
    pr = side.stage.repo.open_pr(side.stage.someone(), deliver=False)
    return _reply(side, pr, pr.delivery, 0, [pr.author, "run ci"])


def _reply(side, pr, delivery, before, words):
    def new():
        return side.stage.replies(pr)[before:]

    try:
        sample = observe(side, delivery, lambda: any(all(word in reply for word in words) for reply in new()))
    except AssertionError as error:
        raise AssertionError(f"{error}: no reply holds {words[:12]}; the replies are {new()!r:.300}") from None
    assert len(new()) == 1, f"{len(new())} replies to one command"
    return sample.until_replied()


def _expect_stopped(side, builds):
    wanted = [("ABORTED", 1)] * len(builds)
    side.expect("results and stops", lambda: [(build.result, len(build.stops)) for build in builds], wanted)


def _end_builds(side, pr, names):
    """So that the bot is not still following them during the next sample."""
    stage = side.stage
    stage.finish(pr, "SUCCESS")
    if side.follows_builds:
        for name in names:
            stage.announce(pr, name)
        stage.wait_for(lambda: len(shown(stage.reply(pr), "passed")) >= len(names))
        stage.rest()
