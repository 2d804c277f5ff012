"""One pull request's author, who knows exactly what each command must do.

Commands come in rounds. Those of a round are sent without a pause, and all concern one label or job, so their order
shows. The next round waits for the answers, which keeps clear of the guard against restarting a running build. A
command whose delivery was not acknowledged may be found late. Only then may it yield to a newer one of its round.
"""

import re
import time
from functools import partial

from tests.world import BOT, shown

LABELS = ["Bug", "Build", "C++", "CI/CD", "Doc", "Flaky"]
WORDS = {"SUCCESS": "passed", "FAILURE": "failed", "UNSTABLE": "unstable", "ABORTED": "(aborted|cancelled)"}
UNFINISHED = re.compile(r"(\):|⏳) waiting|I will keep trying")


class Wrong(Exception):
    """Its message begins with "lost", "doubled", "out of order" or "wrong"."""


class Author:
    def __init__(self, world, login, random, patience, given, over):
        self.world, self.login, self.random, self.patience, self.given = world, login, random, patience, given
        self.over, self.pr = over, None
        self.replies = 0  # How many the thread must have,
        self.triggers = dict.fromkeys(world.jobs, 0)  # how many builds the bot must have asked for,
        self.writes = []  # and its changes to labels, in order.
        self.shown = []  # A round's replies, with a build whose result they must come to show.
        self.spared = []  # Builds that the bot must never try to stop.

    def work(self, commands):
        self.pr = self.world.repo.open_pr(self.login)
        for name in self.world.jobs:
            self._end(self._job(name).builds[-1])
        if self.login not in self._answers(1)[0].body:
            raise Wrong("wrong: the welcome does not greet the author")
        singles = [self.run, self.run_failed, self.cancel, self.status, self.help, self.update]
        commands -= self.run()
        while commands:
            pairs = [self.run_then_cancel, self.cancel_then_run] * (commands >= 2)
            commands -= self.random.choice([*singles, *pairs, *[self.toggle] * 3 * (commands >= 3)])()
        if self.random.random() < 0.25:
            self.close()

    def run(self):
        names = self.random.sample(self.world.jobs, self.random.randint(1, len(self.world.jobs)))
        old = [self._by_hand(name) for name in names if self.random.random() < 0.4]
        self._say(f"run ci [{'all' if len(names) == len(self.world.jobs) else ', '.join(names)}]")
        self._started(names, self._answers(1), old)
        return 1

    def run_failed(self):
        names = [name for name in self.world.jobs if self._job(name).builds[-1].result != "SUCCESS"]
        self._say("run ci [failed]")
        self._started(names, self._answers(1), [])
        return 1

    def cancel(self):
        old = [self._by_hand(name) for name in self.random.sample(self.world.jobs, 2)]
        self._say("cancel ci")
        self._answers(1)
        self._stopped(old)
        return 1

    def cancel_then_run(self):
        old = self._by_hand(name := self.random.choice(self.world.jobs))
        self._say(f"cancel ci [{name}]")
        self._say(f"run ci [{name}]")
        self._started([name], self._answers(2), [old])
        return 2

    def run_then_cancel(self):
        job = self._job(name := self.random.choice(self.world.jobs))
        on_time = self._say(f"run ci [{name}]").on_time
        self._say(f"cancel ci [{name}]")
        withdrawn = any("withdrawn" in one.body for one in self._answers(2))
        if withdrawn and on_time:
            raise Wrong("out of order: `cancel ci` passed the `run ci` before it")
        self.triggers[name] += not withdrawn
        self._check_counts()
        self._stopped(job.running)
        return 2

    def status(self):
        self._say("status")
        (reply,) = self._answers(1)
        if not all(_shows([reply], self._job(name).builds[-1]) for name in self.world.jobs):
            raise Wrong(f"wrong: the status is {reply.body!r}")
        return 1

    def help(self):
        self._say("help")
        if "Who may" not in (body := self._answers(1)[0].body):
            raise Wrong(f"wrong: the help is {body!r}")
        return 1

    def toggle(self):
        """Adds and removes one label in turn, so that every command changes it."""
        there = (label := self.random.choice(LABELS)) in self.pr.labels
        verbs = ["add", "remove", "add", "remove"][there:][: self.random.randint(1, 3)]
        comments = [self._say(f"{verb} [{label}]") for verb in verbs]

        def answered():
            """Each gets a reaction. Only one that came after a newer one may get a reply that says so instead."""
            silent = [comment for comment in comments if not comment.reactions]
            told = ["newer command" in reply.body for reply in self.pr.comments_by(BOT)[self.replies :]]
            return told == [True] * len(silent) and all(not one.on_time and one is not comments[-1] for one in silent)

        self._until(f"`{verbs} [{label}]`", answered)
        self.replies += sum(not comment.reactions for comment in comments)
        commands = [(verb, not comment.on_time) for verb, comment in zip(verbs, comments, strict=True)]
        allowed = [[(verb, label) for verb in history] for history in _histories(commands, there)]
        if (made := self._label_writes()[len(self.writes) :]) not in allowed:
            kind = "doubled" if len(made) > len(verbs) else "out of order"
            raise Wrong(f"{kind}: {verbs} made the writes {made}, not one of {allowed}")
        self.writes += made
        return len(verbs)

    def update(self):
        before, wanted = set(self.pr.labels) & set(LABELS), set(self.random.sample(LABELS, 2))
        comment = self._say(f"update [{', '.join(sorted(wanted))}]")
        self._until("`update`", lambda: comment.reactions)
        expected = [("add", name) for name in wanted - before] + [("remove", name) for name in before - wanted]
        if sorted(made := self._label_writes()[len(self.writes) :]) != sorted(expected):
            raise Wrong(f"{'doubled' if len(made) > len(expected) else 'lost'}: `update` made {made}, not {expected}")
        self.writes += made
        return 1

    def close(self):
        build = self._by_hand(self.random.choice(self.world.jobs))
        self.pr.close(self.login)
        self._stopped([build])

    def await_the_rest(self):
        """What may take a while: the results in the live replies, and the status label."""
        for replies, build in self.shown:
            self._until(f"the result of {build}", partial(_shows, replies, build))
        if self.pr.state == "open":
            passed = all(self._job(name).builds[-1].result == "SUCCESS" for name in self.world.jobs)
            wanted = ["pr-awaiting-review" if passed else "pr-work-in-progress"]
            self._until(f"the label {wanted}", lambda: [one for one in self.pr.labels if one not in LABELS] == wanted)

    def audit(self):
        """Nothing has happened a second time, however much later."""
        self._check_counts()
        if (made := self._label_writes()) != self.writes:
            raise Wrong(f"doubled: the later writes {made[len(self.writes) :]} have no command")
        if stopped := [build for build in self.spared if build.stops]:
            raise Wrong(f"out of order: the bot stopped {stopped}")

    def _say(self, command):
        comment = self.pr.comment(self.login, f"@{BOT} {command}")
        comment.on_time = comment.delivery.ok
        self.given.append(comment)
        return comment

    def _answers(self, count):
        """Waits for that many new replies, none of which says that its command is still waiting."""
        before, self.replies = self.replies, self.replies + count

        def answers():
            new = self.pr.comments_by(BOT)[before:]
            return len(new) >= count and not any(UNFINISHED.search(one.body) for one in new) and new

        return self._until(f"reply {self.replies}", answers)

    def _started(self, names, replies, old):
        for name in names:
            self.triggers[name] += 1
        # A reply can show the first builds before the rest have started.
        self._until(
            f"the builds of {names}", lambda: all(len(self._job(n).triggers) >= self.triggers[n] for n in names)
        )
        self._check_counts()
        self._stopped(old)
        builds = [self._job(name).builds[-1] for name in names]
        self.spared += builds
        self.audit()
        for build in builds:
            self._end(build)
        self.shown += [(replies, build) for build in builds]

    def _check_counts(self):
        seen = {name: len(self._job(name).triggers) for name in self.triggers}
        if seen != self.triggers:
            kind = "doubled" if any(seen[name] > self.triggers[name] for name in seen) else "lost"
            raise Wrong(f"{kind}: Jenkins got the triggers {seen}, not {self.triggers}")
        if (replies := len(self.pr.comments_by(BOT))) != self.replies:
            raise Wrong(f"doubled: the thread has {replies} replies, not {self.replies}")

    def _stopped(self, builds):
        self._until(f"the stopping of {builds}", lambda: all(build.result == "ABORTED" for build in builds))

    def _until(self, what, check):
        deadline = time.monotonic() + self.patience
        while not (value := check()):
            if self.over.wait(0.1) or time.monotonic() > deadline:
                raise Wrong(f"lost: {what} did not come in {self.patience} s")
        return value

    def _job(self, name):
        return self.world.job(self.pr, name)

    def _by_hand(self, name):
        self._job(name).trigger()
        return self._job(name).running[-1]

    def _end(self, build):
        build.finish(self.random.choice(["SUCCESS", "SUCCESS", "SUCCESS", "FAILURE", "UNSTABLE"]))

    def _label_writes(self):
        return [(write.action, name) for write in list(self.pr.label_log) for name in write.names if name in LABELS]


def _shows(replies, build):
    return any(url.endswith(build.path) for reply in replies for url in shown(reply.body, WORDS[build.result]))


def _histories(commands, there):
    """Each list of writes that these (verb, late) commands may make. One that would change nothing need make none."""
    if not commands:
        return [[]]
    (verb, late), *rest = commands
    made = [[verb, *others] for others in _histories(rest, verb == "add")]
    return made + (_histories(rest, there) if (late and rest) or there == (verb == "add") else [])
