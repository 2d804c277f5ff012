"""Histories of builds, and made-up logs in the formats of real tools."""

import re

from click.testing import CliRunner

from bot.cli import main
from bot.sandbox.jenkins import Case
from tests.world import BOT

VERDICTS = ("merge conflict", "infrastructure", "broken on base", "flaky", "new in this PR", "unknown")
TEST = "tests.test_io.test_read"
ERROR = "ValueError: header is truncated"
END = "[Pipeline] }\n[Pipeline] End of Pipeline\nERROR: script returned exit code 1\nFinished: FAILURE\n"


def sha(name):
    return name.encode().hex().ljust(40, "0")


def shell(output):
    """The log of a Pipeline whose script printed this, and failed."""
    return f"[Pipeline] sh\n+ ci/run\n{output.strip()}\n{END}"


def fails(error=ERROR, test=TEST, result="FAILURE", **case):
    return {"result": result, "tests": [Case(test, "FAILED", error, **case), Case("tests.test_io.test_open")]}


def passes(test=TEST, **case):
    return {"result": "SUCCESS", "tests": [Case(test, **case), Case("tests.test_io.test_open")]}


def breaks(output="src/io.c:12:3: error: unknown type name 'header_t'"):
    return {"result": "FAILURE", "log": shell(output)}


def verdicts(reply):
    return re.findall(rf"\*\*({'|'.join(VERDICTS)})\*\*", reply)


def prbot(world, *args):
    return CliRunner().invoke(main, [*args, "--config", str(world.write_config())], env=world.env)


class Stage:
    """One job's builds, each a minute after the one staged before it."""

    def __init__(self, world, job="unix-cpu", branch="master", pr=None):
        self.world, self.project, self.branch = world, world.projects[job], branch
        self.ago = 86_400
        self.tip = sha("unbuilt")
        self.pr = pr or self.open("asha")

    def open(self, author, **options):
        return self.world.repo.open_pr(author, **{"base": self.branch} | options)

    def base(self, *builds, commit=None):
        """Builds of the base branch, each of a new commit. The last is what later builds are based on."""
        added = []
        for build in builds:
            self.tip = sha(commit or f"m{self.ago}")
            added.append(self._add(self.branch, build, commit=self.tip))
        return added

    def build(self, build, pr=None, *, base=None, commit=None):
        pr = pr or self.pr
        return self._add(f"PR-{pr.number}", build, commit=commit or pr.sha, base=base or self.tip)

    def others(self, build, *authors):
        return [self.build(build, self.open(author)) for author in authors]

    def why(self, jobs=""):
        self.pr.comment("asha", f"@{BOT} why {jobs}")
        return self.world.reply(self.pr)

    def link(self, build):
        return f"({self.world.jenkins.url.rstrip('/')}/{build.path})"

    def _add(self, name, build, **revision):
        self.ago -= 60
        return self.project.add_job(name).add_build(**build, **revision, ago=self.ago, duration=30)
