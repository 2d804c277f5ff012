"""`prbot report`."""

import json
import re
from html.parser import HTMLParser

import pytest
from rich.cells import cell_len

from tests.report.test_mending import AGENT_LOST
from tests.why.staging import TEST, breaks, fails, passes, prbot, sha
from tests.world import BOT, REPO

HOUR, DAY = 3600, 86_400
FLAKE, SNAPSHOT = fails("TimeoutError: no answer", "tests.test_net.test_dial"), fails(test="tests.test_ui.test_page")


def report(world, *options):
    result = prbot(world, "report", REPO, *options)
    assert (result.exit_code, result.stderr) == (0, ""), result.exception
    return json.loads(result.stdout) if "--json" in options else result.stdout


class History:
    """Builds of an hour each, one after the other."""

    def __init__(self, stage, ago=3 * DAY):
        self.stage, self.ago, self.tip = stage, ago, None

    def add(self, name, build, overlap=0, **revision):
        self.ago -= HOUR + 60 - overlap
        return self.stage.project.add_job(name).add_build(**build, **revision, ago=self.ago, duration=HOUR)

    def base(self, build):
        self.tip = sha(f"m{self.ago}")
        self.add("master", build, commit=self.tip)

    def pull(self, author, *builds):
        pr = self.stage.open(author)
        for build in builds:
            self.add(f"PR-{pr.number}", build, commit=pr.sha, base=self.tip)
        return pr


def test_it_ranks_failures_and_says_where_the_hours_went(stage):
    history = History(stage)
    history.base(passes())
    history.pull("bo", FLAKE, passes())
    history.pull("cy", FLAKE)
    history.pull("di", FLAKE, FLAKE)  # Twice and never passed, so not put down to the flake.
    history.pull("ed", SNAPSHOT), history.pull("fay", SNAPSHOT)
    history.pull("gus", breaks())
    history.pull("hal", AGENT_LOST)
    replaced = history.pull("ida", {"result": "ABORTED"})
    history.add(f"PR-{replaced.number}", passes(), overlap=100, commit=sha("newer"), base=history.tip)
    history.base(fails())
    tracked = history.pull("jo", fails())
    tracked.comment("carla", f"@{BOT} track")
    stage.world.stop()

    data = report(stage.world, "--json")
    assert list(data) == ["jobs", "failures", "verdicts"]
    assert data["jobs"] == [{"job": "unix-cpu", "builds": 14, "failed": 10, "hours": 14, "wasted_hours": 6}]
    assert [list(one) for one in data["failures"][:1]] == [
        ["job", "test", "verdict", "pulls", "builds", "last", "issue"]
    ]
    assert [(one["test"], one["verdict"], one["pulls"], one["builds"], one["issue"]) for one in data["failures"]] == [
        ("tests.test_net.test_dial", "flaky", 3, 4, None),
        ("tests.test_ui.test_page", "unknown", 2, 2, None),
        (TEST, "broken on base", 1, 2, tracked.number + 1),
        (None, "infrastructure", 1, 1, None),
        (None, "new in this PR", 1, 1, None),
    ]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", data["failures"][0]["last"])
    text = report(stage.world)
    assert re.search(r"unix-cpu +14 +71% +14 +6.0 +2.0 +1.0 +2.0 +1.0", text)
    assert "unknown type name 'header_t'" in text


@pytest.mark.parametrize(("between", "verdict"), [([], "broken on base"), ([passes()], "unknown")])
def test_a_failure_that_every_build_has_is_the_bases_though_nobody_built_it(stage, between, verdict):
    history = History(stage)
    history.base(passes())
    history.pull("bo", fails(), fails()), history.pull("cy", fails())
    history.pull("di", *between)
    history.pull("ed", fails())
    assert [one["verdict"] for one in report(stage.world, "--json")["failures"]] == [verdict]


def test_since_limits_what_is_shown_and_not_the_evidence(stage):
    history = History(stage, ago=14 * DAY)
    history.base(passes())
    history.pull("bo", FLAKE, passes())
    history.ago = DAY
    history.pull("cy", FLAKE)
    (failure,) = report(stage.world, "--json")["failures"]
    assert (failure["verdict"], failure["pulls"]) == ("flaky", 1)
    assert report(stage.world, "--json", "--since", "3w")["failures"][0]["pulls"] == 2
    assert "100% of build hours were wasted, against 33% in the 7 days before" in report(stage.world)
    assert "No build started" in report(stage.world, "--since", "2h")


def rerun(*builds):
    return lambda stage: [stage.build(build) for build in builds]


def everyone_fails_alike(stage):
    stage.build(fails())
    stage.others(fails(), "ben", "chen")


def push(build):
    return lambda stage: stage.build(build, commit=sha("pushed"))


def mended_then(build):
    return lambda stage: (stage.base(passes()), stage.build(build))


FLAKY_BASE, GREEN_BASE, RED_BASE = [fails(), passes(), fails(), passes()], [passes()], [passes(), fails()]


@pytest.mark.parametrize(
    ("base", "build", "verdict", "later", "standing"),
    [
        (FLAKY_BASE, fails(), "flaky", rerun(passes()), "confirmed"),
        (FLAKY_BASE, fails(), "flaky", rerun(fails()), "cannot_tell"),
        (FLAKY_BASE, fails(), "flaky", rerun(fails(), fails()), "contradicted"),
        (GREEN_BASE, AGENT_LOST, "infrastructure", rerun(AGENT_LOST), "cannot_tell"),
        (GREEN_BASE, AGENT_LOST, "infrastructure", rerun(AGENT_LOST, AGENT_LOST), "contradicted"),
        (GREEN_BASE, fails(), "new in this PR", everyone_fails_alike, "contradicted"),
        (RED_BASE, fails(), "broken on base", lambda stage: stage.base(passes(), fails(), passes()), "cannot_tell"),
        (FLAKY_BASE, fails(), "flaky", push(passes()), "cannot_tell"),
        (GREEN_BASE, fails(), "new in this PR", rerun(fails()), "confirmed"),
        (GREEN_BASE, fails(), "new in this PR", rerun(passes()), "contradicted"),
        (GREEN_BASE, fails(), "new in this PR", push(passes()), "cannot_tell"),
        (GREEN_BASE, breaks(), "new in this PR", push(passes()), "confirmed"),
        (RED_BASE, fails(), "broken on base", mended_then(passes()), "confirmed"),
        (RED_BASE, fails(), "broken on base", mended_then(fails()), "contradicted"),
        (RED_BASE, fails(), "broken on base", rerun(passes()), "contradicted"),
        (RED_BASE, fails(), "broken on base", rerun(fails()), "cannot_tell"),
        (GREEN_BASE, AGENT_LOST, "infrastructure", rerun(passes()), "confirmed"),
        ([], fails(), "unknown", rerun(passes()), "cannot_tell"),
    ],
)
def test_a_posted_verdict_is_checked_against_later_builds(stage, base, build, verdict, later, standing):
    counts = {"verdict": verdict, "given": 1, "confirmed": 0, "contradicted": 0, "cannot_tell": 0}
    stage.base(*base)
    stage.build(build)
    stage.why(), stage.why()
    assert report(stage.world, "--json")["verdicts"] == [counts | {"cannot_tell": 1}]
    later(stage)
    assert report(stage.world, "--json")["verdicts"] == [counts | {standing: 1}]


def test_a_verdict_is_not_confirmed_by_what_it_rested_on_and_counts_only_if_posted(stage):
    stage.base(passes())
    stage.build(fails()), stage.build(passes())
    prbot(stage.world, "why", f"{REPO}#{stage.pr.number}")
    assert report(stage.world, "--json")["verdicts"] == []
    stage.why()
    (flaky,) = report(stage.world, "--json")["verdicts"]
    assert (flaky["verdict"], flaky["confirmed"], flaky["cannot_tell"]) == ("flaky", 0, 1)


def test_verdicts_and_faults_are_stored_as_ids_and_shown_as_words(stage, tmp_path):
    stage.base(passes())
    for build in (AGENT_LOST, breaks()):
        stage.build(build), stage.why()
    shown = report(stage.world, "--html", tmp_path / "report.html"), (tmp_path / "report.html").read_text("utf-8")
    assert all(text.count("new in this PR") == 2 and "Jenkins losing its agent" in text for text in shown)
    store, repo = stage.world.bot.store, stage.world.repo.id
    assert [(row.verdict, row.machine) for row in store.verdicts.find(repo)] == [("machine", "agent"), ("new", None)]
    assert {row.fault for row in store.surveys.failures(repo)} == {"agent", None}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


def test_names_and_logs_stay_text_and_the_page_loads_nothing(stage, tmp_path):
    markup = '"><script>alert(1)</script><img src=x onerror=y>{{7*7}}[bold]'
    stage.base(passes())
    stage.build(fails(f"ValueError: \x1b]0;title\x07{markup}", f"test_{'試' * 50}\x1b[2J\x9b\u202e\r{markup}"))
    text = report(stage.world, "--html", tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text("utf-8")
    page = Page(html)
    assert not re.search("[\x1b\x07\x9b\u202e\r]", text + html)
    assert max(map(cell_len, text.splitlines())) <= 80
    assert markup in page.text
    assert "svg" in page.tags
    assert not page.tags & {"script", "img", "link", "iframe"}
    assert not page.attributes & {"src", "onerror"}
    assert not re.search(r"url\(|@import", html)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        *((("--since", since), "like 36h, 7d or 4w") for since in ("7", "0d", "-1d", "week")),
        (("--html", "no/such/report.html"), "there is no folder"),
    ],
)
def test_bad_options_get_a_clear_error(make_world, options, said):
    result = prbot(make_world(start=False), "report", REPO, *options)
    assert (result.exit_code, said in result.stderr) == (2, True)


def test_tracking_and_the_report_work_on_each_database(make_stage, database_url):
    stage = make_stage(database=database_url)
    stage.base(passes(), fails())
    stage.build(fails())
    stage.why()
    stage.pr.comment("carla", f"@{BOT} track")
    assert "The base branch: " in stage.world.reply(stage.world.repo.threads[2])
    data = report(stage.world, "--json")
    assert (data["failures"][0]["issue"], data["verdicts"][0]["given"]) == (2, 1)


@pytest.mark.parametrize("after", ["", "make: *** [Makefile:4: lint] Error 1"])
def test_a_failure_is_named_by_its_cause_and_not_by_the_exit_code(stage, after):
    stage.build(breaks(f"src/a.py:3:1: F401 'os' imported but unused\n{after}"))
    assert "F401 'os' imported but unused" in report(stage.world)
