"""Many webhooks at once: commands at a steady rate, and floods of events that need no work."""

import itertools
import time
from dataclasses import dataclass
from statistics import quantiles

from bot.sandbox.github.clock import stamp
from tests.bench.sender import packed, send
from tests.bench.sides import Spent
from tests.world import BOT

RATE = 200  # Commands a second, and the connections that are open before the first.
FLOOD_CONNECTIONS = 16


@dataclass
class Burst:
    acks: list
    comments: list
    spent: Spent

    @property
    def seconds(self):
        """From the first webhook until every command has its label and its reaction."""
        effects = [one.at for comment in self.comments for one in (*comment.thread.label_log, *comment.reaction_log)]
        return max(effects) - self.acks[0].sent

    @property
    def ack_p99(self):
        return quantiles([ack.seconds for ack in self.acks], n=100, method="inclusive")[-1]

    @property
    def sending(self):
        return max(ack.sent + ack.seconds for ack in self.acks) - self.acks[0].sent


def burst(side, count=RATE):
    """Each command adds a label to its own author's own issue."""
    comments = [_command(side.stage) for _ in range(count)]
    requests = [packed(comment.delivery) for comment in comments]
    with side.timing() as spent:
        acks = send(side.ports, requests, connections=min(count, RATE), rate=RATE)
        _await_answers(side, comments)
    return Burst(acks, comments, spent)


def paced_burst(side):
    """Most of it must wait for the next minute, so it ends when the bot has been quiet for two seconds."""
    comments = [_command(side.stage) for _ in range(RATE)]
    requests = [packed(comment.delivery) for comment in comments]
    with side.timing() as spent:
        acks = send(side.ports, requests, connections=RATE, rate=RATE)
        side.stage.wait_for(lambda: any(comment.thread.label_log for comment in comments))
        side.stage.rest(2)
    side.expect("most writes to one issue", lambda: max(len(one.thread.label_log) for one in comments), 1)
    return Burst(acks, comments, spent)


def flood(side, count):
    """Talk, and statuses of builds that still run, as fast as they are taken. One command is in the middle."""
    stage = side.stage
    pr = stage.repo.open_pr(stage.someone(), deliver=False)
    talk = [pr.comment(stage.someone(), "Thanks, I will take another look today.", deliver=False) for _ in range(10)]
    events = [comment.delivery for comment in talk]
    events += [stage.repo.set_status(pr.sha, f"ci/{job}", "pending", deliver=False) for job in stage.jobs]
    requests = list(itertools.islice(itertools.cycle(map(packed, events)), count))
    comment = _command(stage)
    requests.insert(count // 2, packed(comment.delivery))
    with side.timing() as spent:
        acks = send(side.ports, requests, connections=FLOOD_CONNECTIONS)
        _await_answers(side, [comment])
    side.expect("answers to talk", lambda: [*stage.replies(pr), *(one for each in talk for one in each.reactions)], [])
    return Burst(acks, [comment], spent)


def _command(stage):
    """It is made well before it is sent. GitHub lists it as old, or the bot's catch-up might run it early."""
    now = time.time()
    issue = stage.repo.open_issue(stage.someone(), at=now - 7200, deliver=False)
    comment = issue.comment(issue.author, f"@{BOT} add [Bug]", at=now - 3600, deliver=False)
    comment.delivery.payload["comment"] |= {"created_at": stamp(now), "updated_at": stamp(now)}
    return comment


def _await_answers(side, comments):
    def effects():
        return {(*(write.changed for write in one.thread.label_log), *one.reactions) for one in comments}

    side.stage.wait_for(lambda: all(comment.reaction_log for comment in reversed(comments)))
    side.stage.rest()
    side.expect("labels and reactions", effects, {(("Bug",), "+1")})
