"""A GitHub and a Jenkins at a distance, for one bot."""

import itertools
import time

from bot.config import CI
from tests.process import until
from tests.world import MXNET_JOBS, REPO, SECRET, World

GITHUB_ROUND_TRIP = 0.100
JENKINS_ROUND_TRIP = 0.030
QUIET = GITHUB_ROUND_TRIP + 0.03  # A request that follows from another arrives within this.
STALLED, PATIENCE = 30, 120


def job_names(count):
    return [*MXNET_JOBS, *(f"platform-{n}" for n in range(count))][:count]


class Stage(World):
    """The tests' world, on the real clock and with no bot in this process."""

    def __init__(self, folder, *, jobs=11, labels=100, pace=0, **options):
        super().__init__(folder, None, jobs=job_names(jobs), **options)
        self.github.latency, self.jenkins.latency = GITHUB_ROUND_TRIP, JENKINS_ROUND_TRIP
        self.github.webhooks.echo = False
        self.github.webhooks.route = lambda _: ()
        self.github.hook("http://127.0.0.1/webhook", SECRET)
        self.config["github"]["writes_per_minute"] = pace
        if ci := self.config["repos"][REPO].get("ci"):  # The tests' world turns the memory of builds off.
            ci["remember_days"] = options.get("ci", {}).get("remember_days", CI.model_fields["remember_days"].default)
        self._people = itertools.count(1)
        for n in range(len(self.repo.labels), labels):
            self.repo.add_label(f"area: part {n}")

    def deliver_to(self, url):
        """For the events that set a scene. Those that are timed go through the sender."""
        self.github.webhooks.route = lambda _: [url]

    def announce(self, pr, name):
        """Posts the status of a build that has passed, so that the bot need not wait for its next look."""
        self.repo.set_status(pr.sha, f"ci/jenkins/{name}", "success", self.job(pr, name).builds[-1].url)

    def someone(self):
        """A new person each time, so that no cap on flooding is reached and no cached answer helps."""
        return f"person-{next(self._people)}"

    def committer(self):
        self.repo.grant(login := self.someone(), "write", deliver=False)
        return login

    def requests(self, service, since):
        with service.lock:
            return list(itertools.takewhile(lambda one: one.at >= since, reversed(service.requests)))[::-1]

    def quiet_for(self):
        """The seconds since either service had a request."""
        return time.time() - max(one.requests[-1].at if one.requests else 0 for one in (self.github, self.jenkins))

    def rest(self, seconds=QUIET):
        until(lambda: self.quiet_for() >= seconds, PATIENCE)

    def wait_for(self, done):
        """Gives up early on a bot that has stopped working. The simulators note the times, so polling can be slow."""
        began = time.time()
        until(lambda: done() or min(self.quiet_for(), time.time() - began) > STALLED, PATIENCE)
        assert done(), f"the bot has made no request for {STALLED} s, and the effect has not come"
