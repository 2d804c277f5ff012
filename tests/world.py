"""The real bot between a GitHub and a Jenkins that keep state, with a clock that tests can move.

What a person does on GitHub returns once the bot has nothing left to do at that moment. `wait(seconds)` lets time
pass, from one of the bot's timers to the next, so nothing sleeps.
"""

import re
import threading
import time

import yaml
from sqlalchemy import text
from werkzeug.serving import WSGIRequestHandler, make_server

from bot.app import Bot
from bot.config import Secrets, load_settings
from bot.sandbox.github import GitHub
from bot.sandbox.jenkins import Jenkins
from bot.sandbox.link import post_statuses, tell_jenkins
from bot.web.routes import create_app

SECRET = "a webhook secret"
BOT = "mxnet-bot"
REPO = "apache/mxnet"
FOLDER = "mxnet-validation"
MXNET_JOBS = [
    *("website", "clang", "centos-gpu", "unix-cpu", "windows-cpu", "unix-gpu"),
    *("sanity", "windows-gpu", "centos-cpu", "edge", "miscellaneous"),
]
LABELS = [
    *("Bug", "Build", "C++", "CI/CD", "Doc", "Flaky", "Test", "good first issue", "priority: high"),
    *(f"pr-awaiting-{what}" for what in ("merge", "response", "review", "testing")),
    "pr-work-in-progress",
]

# Work that runs, or that nothing stands before; and the next moment at which time alone changes that.
_BUSY = text("""
    SELECT count(*) FROM tasks j WHERE owner IS NOT NULL OR (due <= :now AND NOT EXISTS (
        SELECT 1 FROM tasks o WHERE o.lane = j.lane AND o.id < j.id AND o.holds_until > :now))
""")
_NEXT = text("SELECT min(t) FROM (SELECT due t FROM tasks UNION ALL SELECT holds_until FROM tasks) x WHERE t > :now")


def shown(reply, state):
    """The links of the builds that a reply lists in a state, such as "passed". Builds in one state share a line."""
    lines = [line for line in reply.splitlines() if re.match(rf"- \S+ (\[.*(\)|`| set): )?{state}", line)]
    return [url for line in lines for url in re.findall(r"\]\((\S+?)\)", line)]


class _Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


class World:
    """Committer `carla`, triager `tariq` and admin `adele` exist from the start. Anyone else is a stranger."""

    def __init__(
        self,
        folder,
        clock,
        *,
        jobs=("clang", "sanity", "unix-cpu"),
        repo=None,  # Keys for the repository's section of prbot.yml,
        ci=None,  # for its `ci` (where the memory is off, to keep requests and timers few), or False for none,
        config=None,  # and for the top level.
        project=None,  # Arguments for each `Jenkins.add_project`,
        jenkins=None,  # for `Jenkins`,
        github=None,  # and for `GitHub`.
        jenkins_hears=True,  # Whether Jenkins gets GitHub's webhooks.
        statuses=False,  # Whether Jenkins posts commit statuses.
        private=False,
        database=None,
    ):
        self.folder, self.clock, self.jobs = folder, clock, sorted(jobs)
        self.github = GitHub(**github or {}).start()
        self.jenkins = Jenkins(**{"quiet_period": 0} | (jenkins or {})).start()
        self.jenkins.add_user("prbot", "a-jenkins-token")
        self.jenkins.add_folder(FOLDER)
        self.projects = {job: self.jenkins.add_project(f"{FOLDER}/{job}", repo=REPO, **project or {}) for job in jobs}
        self.repo = self.github.add_repo(REPO, labels=LABELS, private=private, default_branch="master")
        for login, role in ((BOT, "write"), ("carla", "write"), ("tariq", "triage")):
            self.repo.grant(login, role)
        tell_jenkins(self.repo, self.jenkins, notify=jenkins_hears)
        if statuses:
            post_statuses(self.jenkins, self.repo)
        section = {} if ci is False else {"ci": {"folder": FOLDER, "remember_days": 0} | (ci or {})}
        self.config = {
            "names": [BOT, "mxnet-label-bot"],
            "admins": ["adele"],
            "github": {"api_url": self.github.url, "writes_per_minute": 0},
            "jenkins": {"url": self.jenkins.url},
            "repos": {REPO: {"welcome": "never"} | section | (repo or {})},
        } | (config or {})
        self.secrets = {
            "webhook_secret": SECRET,
            "github_token": self.github.token(BOT),
            "jenkins_user": "prbot",
            "jenkins_token": "a-jenkins-token",
            "database_url": database or f"sqlite:///{folder}/prbot.db",
        }
        self.bot = self.url = self._server = None
        self.github.webhooks.route = self._deliver

    def write_config(self):
        (path := self.folder / "prbot.yml").write_text(yaml.safe_dump(self.config))
        return path

    @property
    def env(self):
        """The variables for a `prbot` command."""
        return {f"PRBOT_{name.upper()}": value for name, value in self.secrets.items()}

    def start(self, *, dry_run=False):
        bot = Bot(load_settings(self.write_config()), Secrets(**self.secrets), dry_run=dry_run)
        bot.start()
        self.bot = bot
        self._server = make_server("127.0.0.1", 0, create_app(self.bot), True, request_handler=_Quiet)
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        self.url = f"http://127.0.0.1:{self._server.port}"
        hook = self.github.webhooks.hook or self.github.hook(self.url, SECRET)
        hook.url = f"{self.url}/webhook"
        assert self.bot.warm.wait(30)
        self.settle()
        return self

    def stop(self):
        """Stops the bot. The services and the database stay."""
        if bot := self.bot:
            self.bot = None
            self._server.shutdown()
            self._server.server_close()
            bot.stop(5)
            bot.store.database.close()

    def restart(self, **options):
        self.stop()
        self.start(**options)

    def reload(self):
        """Applies `config` as SIGHUP does."""
        self.bot.reload(load_settings(self.write_config()), Secrets(**self.secrets))

    def close(self):
        self.stop()
        self.github.stop()
        self.jenkins.stop()

    def _deliver(self, delivery):
        delivery.send()
        if threading.current_thread() is threading.main_thread():
            self.settle()
        return ()

    def settle(self):
        """Returns once the bot has nothing to do now."""
        deadline = time.monotonic() + 30
        while bot := self.bot:
            self.github.webhooks.wait()
            database = bot.store.database
            if not database.read(_BUSY, {"now": database.now()})[0][0] and not self.github.webhooks.pending:
                return
            assert time.monotonic() < deadline, f"the bot is still busy with {bot.store.inbox.waiting()}"
            time.sleep(0.002)

    def wait(self, seconds):
        """Lets time pass. It needs SQLite, since PostgreSQL keeps its own clock."""
        end = time.time() + seconds
        self.settle()
        while (now := time.time()) < end:
            timer = self.bot and self.bot.store.database.read(_NEXT, {"now": now - 0.02})[0][0]
            self.jump(max(0, min(timer or end, end) - now) + 0.021)

    def stop_the_clock(self):
        """From now on only `wait` and `jump` move it, so a slow machine makes a scene no longer."""
        self.clock.move_to(time.time(), tick=False)

    def jump(self, seconds):
        """Moves the clock at once, as if the machine had slept."""
        self.clock.shift(seconds)
        if self.bot:
            self.bot.worker.wake()
        self.jenkins.tick()
        self.settle()

    def open_pr(self, author="asha", *, result="FAILURE", **options):
        """A pull request whose first builds have ended in `result`, or still run if that is None."""
        pr = self.repo.open_pr(author, **options)
        if result:
            self.finish(pr, result)
        return pr

    def job(self, pr, name):
        return self.projects[name].job(f"PR-{pr.number}")

    def finish(self, pr, result, *names, **report):
        """Ends the running builds of these jobs, or of all."""
        for name in names or self.jobs:
            job = self.projects[name].find(f"PR-{pr.number}")
            for build in list(job.running) if job else ():
                build.finish(result, **report)
        self.settle()

    def started(self, pr):
        """The jobs that the bot triggered for a pull request, once for each trigger."""
        found = {name: self.projects[name].find(f"PR-{pr.number}") for name in sorted(self.projects)}
        return [name for name, job in found.items() if job for _ in job.triggers]

    def replies(self, thread):
        return [comment.body for comment in thread.comments_by(BOT)]

    def reply(self, thread):
        """The bot's latest comment."""
        return self.replies(thread)[-1]

    def calls(self, service):
        """The requests since this was last asked, as "METHOD /path"."""
        with service.lock:
            made = [f"{request.method} {request.path}" for request in service.requests]
            service.requests.clear()
        return made
