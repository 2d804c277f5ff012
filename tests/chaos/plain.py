"""Pull requests that share a few plain jobs. Each contributor knows which builds and statuses must follow each step.

Besides "exactly once", they check the two promises of plain jobs: no build of a commit starts without the approval that
it needs, and a status is `success` only after a build of that commit has passed, and ends at the newest build's result.
"""

import time
from collections import Counter, deque

from bot.sandbox.jenkins import Checkout
from tests.chaos.people import Wrong
from tests.world import BOT, REPO, World

_NEEDED = {"PRBOT_PULL": "", "PRBOT_COMMIT": ""}
JOBS = {
    "check": {
        "parameters": _NEEDED | {"PRBOT_REPO": "", "PRBOT_ID": ""},
        "checkouts": [Checkout(REPO, "{PRBOT_COMMIT}")],
    },
    "docs": {"parameters": _NEEDED, "freestyle": True, "concurrency": "allow"},
    "lint": {"parameters": _NEEDED | {"PRBOT_BASE": ""}, "checkouts": [Checkout(REPO, "{PRBOT_COMMIT}")]},
}
STATES = {"SUCCESS": "success", "FAILURE": "failure", "UNSTABLE": "failure", "ABORTED": "error"}


def make_world(folder, database, logins):
    """Every third contributor is trusted."""
    world = World(folder, None, jobs=(), database=database)
    world.plain = {name: world.jenkins.add_job(f"shared/{name}", **options) for name, options in JOBS.items()}
    world.github.requests = deque()  # All of them are needed at the end.
    world.trusted = logins[::3]
    world.config["repos"][REPO]["ci"] = {
        "jobs": {name: f"shared/{name}" for name in JOBS},
        "trusted": world.trusted,
        "remember_days": 0,
    }
    return world


def false_successes(world):
    """Each `success` that the bot posted before any build of that commit had passed in that job."""
    passed = {}
    for name, job in world.plain.items():
        for build in (one for one in job.builds if one.result == "SUCCESS"):
            passed.setdefault((f"ci/{name}", build.parameters["PRBOT_COMMIT"]), []).append(build.ended)
    posts = (one for one in list(world.github.requests) if one.method == "POST" and "/statuses/" in one.path)
    for request in (one for one in posts if b'"success"' in one.body):
        context = next(f"ci/{name}" for name in JOBS if f'"ci/{name}"'.encode() in request.body)
        commit = request.path.rpartition("/")[2]
        if not any(ended <= request.at for ended in passed.get((context, commit), ())):
            yield f"false success: {context} on {commit}"


class Contributor:
    def __init__(self, world, login, random, patience, given, over):
        self.world, self.login, self.random, self.patience, self.given = world, login, random, patience, given
        self.over, self.pr = over, None
        self.trusted = login in world.trusted
        self.triggers = Counter()  # By job and commit: how many builds the bot must have asked for.
        self.approved = {}  # By commit: from when it may be built.
        self.replies, self.writes = 0, []

    def work(self, steps):
        self.pr = self.world.repo.open_pr(self.login)
        self._new_head(self.pr.delivery)
        for _ in range(steps - 1):
            self.random.choice([self.push, self.push, self.push_over_builds, self.rerun, self.rebuild])()

    def push(self):
        self._new_head(self.pr.push())

    def push_over_builds(self):
        """The older commit's build must be stopped, and its status must say so."""
        old = self._run(self.random.choice(list(JOBS)))
        self._new_head(self.pr.push())
        self._until("the stop of a replaced build", lambda: not old.building)

    def rerun(self):
        self._end(self._run(self.random.choice(list(JOBS))))

    def rebuild(self):
        """In Jenkins, so that no event tells the bot."""
        name = self.random.choice(list(JOBS))
        count = len(builds := self._builds(name))
        builds[-1].rebuild("carla")
        self.given.append(_Step(True))
        self._end(self._until("a rebuild", lambda: self._builds(name)[count:])[0])

    def _new_head(self, delivery):
        self.given.append(_Step(delivery.ok))
        if not self.trusted:
            self._until("the wait for approval", lambda: all(self._state(name) == "pending" for name in JOBS))
            if self.random.random() < 0.3:
                self._say(self.login, "run ci [all]")
            time.sleep(1.1)  # GitHub's times are whole seconds, and an approval must be seen to come after the push.
        self.approved[self.pr.sha] = 0 if self.trusted else time.time()
        if not self.trusted:
            self._say("carla", "ok to test")
        self.triggers.update((name, self.pr.sha) for name in JOBS)
        self._until("the builds of a new head", lambda: all(map(self._builds, JOBS)))
        for name in JOBS:
            self._builds(name)[-1].finish(self._result())
        self._settled()

    def _run(self, name):
        count = len(self._builds(name))
        self._say(self.login, f"run ci [{name}]")
        self.triggers[name, self.pr.sha] += 1
        return self._until(f"a new build of {name}", lambda: self._builds(name)[count:])[0]

    def _say(self, login, command):
        """Waits for the reply, so that each command is done before the next step could change its meaning."""
        comment = self.pr.comment(login, f"@{BOT} {command}")
        self.given.append(_Step(comment.delivery.ok))
        self.replies += 1
        self._until(f"reply {self.replies}", lambda: len(self.pr.comments_by(BOT)) >= self.replies)

    def _end(self, build):
        build.finish(self._result())
        self._settled()

    def _result(self):
        return self.random.choice(["SUCCESS", "SUCCESS", *STATES])

    def _builds(self, name, commit=None):
        self.world.jenkins.tick()
        wanted = commit or self.pr.sha
        return [build for build in self.world.plain[name].builds if build.parameters["PRBOT_COMMIT"] == wanted]

    def _state(self, name, commit=None):
        status = self.world.repo.statuses.get(commit or self.pr.sha, {}).get(f"ci/{name}")
        return status and status.state

    def _untrue(self, commits):
        return [
            (name, commit, self._state(name, commit))
            for commit in commits
            for name in JOBS
            if self._state(name, commit) != STATES.get(self._builds(name, commit)[-1].result)
        ]

    def _settled(self):
        self._until("a status of the newest build", lambda: not self._untrue([self.pr.sha]))

    def _until(self, what, check):
        deadline = time.monotonic() + self.patience
        while not (value := check()):
            if time.monotonic() > deadline or self.over.wait(0.5):
                raise Wrong(f"lost: {what} on {self.pr.sha}")
        return value

    def await_the_rest(self):
        try:
            self._until("an older commit's status", lambda: not self._untrue(self.pr.shas))
        except Wrong:
            found = [
                (self.world.repo.statuses[commit][f"ci/{name}"], [one.result for one in self._builds(name, commit)])
                for name, commit, state in self._untrue(self.pr.shas)
                if state
            ]
            raise Wrong(f"lost: the statuses {self._untrue(self.pr.shas)}. With their builds: {found}") from None

    def audit(self):
        asked = [
            (name, trigger)
            for name, job in self.world.plain.items()
            for trigger in list(job.triggers)
            if trigger.parameters["PRBOT_PULL"] == str(self.pr.number)
        ]
        for name, trigger in asked:
            if trigger.at < self.approved.get(trigger.parameters["PRBOT_COMMIT"], float("inf")):
                raise Wrong(f"unapproved: a build of {name} on {trigger.parameters['PRBOT_COMMIT']}")
        if extra := Counter((name, trigger.parameters["PRBOT_COMMIT"]) for name, trigger in asked) - self.triggers:
            raise Wrong(f"doubled: {dict(extra)}")
        if len(self.pr.comments_by(BOT)) != self.replies:
            raise Wrong("doubled: a reply")
        if untrue := self._untrue(self.pr.shas):
            raise Wrong(f"wrong: statuses {untrue}")


class _Step:
    def __init__(self, on_time):
        self.on_time = on_time
