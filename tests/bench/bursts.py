"""Many webhooks at once: commands at a steady rate, floods of events that need no work, and bad clients."""

import itertools
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass
from statistics import quantiles

from bot.sandbox.github.clock import stamp
from tests.bench import usage
from tests.bench.sender import Ack, packed, send
from tests.bench.sides import Spent
from tests.world import BOT

RATE = 200  # Commands a second, and the connections that are open before the first.
FLOOD_CONNECTIONS = 16
LARGE = 25 * 1024 * 1024


@dataclass
class Burst:
    acks: list
    comments: list
    spent: Spent
    others: tuple = ()  # The times of effects and answers other than labels and reactions.

    @property
    def effects(self):
        logs = [log for comment in self.comments for log in (comment.thread.label_log, comment.reaction_log)]
        return [*(one.at for log in logs for one in log), *self.others]

    @property
    def seconds(self):
        """From the first webhook until the last effect and the last answer."""
        return max(self.effects) - self.acks[0].sent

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


def mixed_burst(side, count=RATE, rate=RATE):
    """Label commands take turns with `run ci` for one job, each of which replaces a running build."""
    stage, name = side.stage, side.stage.jobs[0]
    pulls = [stage.repo.open_pr(stage.someone(), at=time.time() - 7200, deliver=False) for _ in range(count // 2)]
    runs = [_comment(pr, f"run ci [{name}]") for pr in pulls]
    labels = [_command(stage) for _ in pulls]
    jobs = [stage.job(pr, name) for pr in pulls]
    requests = [packed(comment.delivery) for pair in zip(labels, runs, strict=True) for comment in pair]
    with side.timing() as spent:
        acks = send(side.ports, requests, connections=min(count, RATE), rate=rate)
        stage.wait_for(lambda: all(one.reaction_log for one in labels[::-1]) and all(map(stage.replies, pulls[::-1])))
    posts = [one for one in stage.requests(stage.github, acks[0].sent) if one.method == "POST"]
    others = [*(one.at for one in posts), *(job.triggers[0].at for job in jobs)]

    for pr in pulls:  # So that the bot is not still following these builds in the next sample.
        stage.finish(pr, "SUCCESS")
    if side.follows_builds:
        for pr in pulls:
            stage.announce(pr, name)
        stage.wait_for(lambda: all("passed" in stage.reply(pr) for pr in pulls))
    _await_answers(side, labels)
    wanted = {(1, ("ABORTED", "SUCCESS"))}
    side.expect(
        "builds", lambda: {(len(job.triggers), tuple(one.result for one in job.builds)) for job in jobs}, wanted
    )
    side.expect("replies", lambda: {len(stage.replies(pr)) for pr in pulls}, {1})
    return Burst(acks, labels, spent, tuple(others))


def among_stalled(side, count=200):
    """One command, while other clients have sent nothing, half their headers, or half their body."""
    comment = _command(side.stage)
    request = packed(comment.delivery)
    with ExitStack() as stack:
        for _, sent in zip(range(count), itertools.cycle([b"", request[:40], request[:-100]])):
            stack.enter_context(_connect(side)).sendall(sent)
        time.sleep(0.2)  # For the server to take them all up.
        with side.timing() as spent, _connect(side) as link:
            began = time.time()
            link.sendall(request)
            ack = Ack(began, status=_status(link), seconds=time.time() - began)
        assert 200 <= ack.status < 300, f"the webhook was refused with {ack.status}"
        _await_answers(side, [comment])
    return Burst([ack], [comment], spent)


def large_bodies(side, count=32):
    """The most MB by which the server's PSS rises, while wrongly signed bodies of 25 MB arrive together."""
    head, _, _ = packed(_command(side.stage).delivery).partition(b"\r\n\r\n")
    request = re.sub(rb"Content-Length: \d+", b"Content-Length: %d" % LARGE, head) + b"\r\n\r\n" + bytes(LARGE)

    def post(_):
        with _connect(side) as link:
            link.sendall(request)
            return _status(link)

    sizes = [usage.megabytes(side.pids, "Pss")]
    with ThreadPoolExecutor(count) as pool:
        answers = [pool.submit(post, number) for number in range(count)]
        while wait(answers, 0.01).not_done:
            sizes.append(usage.megabytes(side.pids, "Pss"))
    assert (statuses := {answer.result() for answer in answers}) == {401}, f"they were answered with {statuses}"
    return max(sizes) - sizes[0]


def _connect(side):
    return socket.create_connection(("127.0.0.1", side.ports[0]), 60)


def _status(link):
    return int(link.recv(4096)[9:12])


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
    return _comment(stage.repo.open_issue(stage.someone(), at=time.time() - 7200, deliver=False), "add [Bug]")


def _comment(thread, command):
    """It is made well before it is sent. GitHub lists it as old, or the bot's catch-up might run it early."""
    now = time.time()
    comment = thread.comment(thread.author, f"@{BOT} {command}", at=now - 3600, deliver=False)
    comment.delivery.payload["comment"] |= {"created_at": stamp(now), "updated_at": stamp(now)}
    return comment


def _await_answers(side, comments):
    def effects():
        return {(*(write.changed for write in one.thread.label_log), *one.reactions) for one in comments}

    side.stage.wait_for(lambda: all(comment.reaction_log for comment in reversed(comments)))
    side.stage.rest()
    side.expect("labels and reactions", effects, {(("Bug",), "+1")})
