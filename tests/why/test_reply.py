"""What the reply to `why` shows, and what it keeps to itself."""

import re
from html.parser import HTMLParser

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bot.ci import BuildStatus, Revision, State
from bot.comments import scan
from bot.config import CI
from bot.replies import why
from bot.replies.text import fitted
from bot.sandbox.jenkins import Case
from bot.triage import summaries
from bot.triage.explanation import Explanation, JobFindings
from bot.triage.trends import Slower
from bot.triage.verdicts import BuildHistory, judge
from tests.why.staging import ERROR, TEST, Stage, breaks, fails, passes, sha, verdicts
from tests.world import BOT, MXNET_JOBS

TOKEN = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize(
    ("private", "show_logs", "shown"),
    [(False, "if-private", False), (True, "if-private", True), (False, "always", True), (True, "never", False)],
)
def test_log_text_is_posted_only_where_it_may_be(make_stage, private, show_logs, shown):
    stage = make_stage(private=private, repo={"show_logs": show_logs})
    (green,) = stage.base(passes())
    stage.build(fails() | breaks())
    reply = stage.why()
    assert (ERROR in reply, "header_t" in reply) == (shown, shown)
    assert verdicts(reply) == ["new in this PR"]
    assert f"`{TEST}`" in reply
    assert stage.link(green) in reply


def test_secrets_reach_neither_the_comment_nor_the_database(stage):
    leak = f"{TOKEN} a-jenkins-token"
    stage.build(
        fails(f"ValueError: {leak}", f"tests.test_login[{leak}]")
        | breaks(f"io.c:1:1: error: {leak}")
        | {"stages": {leak: "FAILED"}}
    )
    reply = stage.why()
    assert "ValueError: **** ****" in reply
    stored = b"".join(file.read_bytes() for file in stage.world.folder.glob("prbot.db*")).decode(errors="replace")
    assert "test_login" in stored
    assert not any(secret in text for secret in leak.split() for text in (reply, stored))


def test_five_hundred_failed_tests_make_a_short_reply(stage):
    def build(failing):
        cases = [Case(f"tests.test_op.test_{n}", "FAILED" if n in failing else "PASSED", ERROR) for n in range(500)]
        return {"result": "FAILURE", "tests": cases}

    stage.base(build(range(498)))
    stage.build(build(range(500)))
    reply = stage.why()
    assert "**new in this PR** (2 tests): `tests.test_op.test_498` and `tests.test_op.test_499`" in reply
    assert "**broken on base** (498 tests)" in reply
    assert reply.count("│") == 30
    assert len(reply) < 3000


def test_every_job_failing_with_long_lines_fits_one_comment(make_world):
    world = make_world(jobs=MXNET_JOBS, private=True)
    pr = world.open_pr(result=None)
    for job in MXNET_JOBS:
        errors = "\n".join(f"{job}/{'deep/' * 40}io.c:{n}:1: error: no member {'x' * n}" for n in range(1, 60))
        world.finish(pr, "FAILURE", job, log=errors)
    pr.comment("asha", f"@{BOT} why")
    reply = world.reply(pr)
    assert reply.count("```text") == 11
    assert len(reply) < 30_000


def test_a_broken_base_in_eleven_jobs_fits_on_one_screen(make_stage):
    stage = make_stage(jobs=MXNET_JOBS)
    failed = []
    for job in MXNET_JOBS:
        each = Stage(stage.world, job, pr=stage.pr)
        each.base(fails())
        failed.append(each.build(fails()))
        each.base(passes())
    shown, _, folded = stage.why().partition("\n\n<details>")
    assert shown.splitlines() == [
        f"**Not your change:** `master` had this failure, and it is fixed. Comment `@{BOT} run ci [failed]`.",
        f"- **broken on base**: `{TEST}` in 11 jobs",
    ]
    assert (folded.count("had the same failure"), folded.count(ERROR)) == (1, 1)
    assert all(stage.link(build) in folded for build in failed)


def test_failures_that_only_need_a_rerun_share_one_command(make_stage):
    stage = make_stage(jobs=["clang", "edge", "sanity"])
    edge, sanity = (Stage(stage.world, job, pr=stage.pr) for job in ("edge", "sanity"))
    stage.base(passes())
    stage.build(breaks())
    edge.base(passes(), fails(), passes(), fails(), passes())
    edge.build(fails())
    sanity.build(breaks("OSError: [Errno 28] No space left on device"))
    reply = stage.why()
    assert reply.startswith("**Caused by this change:**")
    assert verdicts(reply) == ["new in this PR", "infrastructure", "flaky"]
    assert re.findall(r"run ci \[(.*?)\]", reply) == ["sanity, edge"]
    lead, *lines = reply.split("\n\n")[1].splitlines()
    assert lead.startswith("**These may not be your change.** One rerun would settle it")
    assert [line.endswith("though a script could print that") for line in lines] == [True, False]


def test_failures_that_only_need_a_rerun_share_a_paragraph_and_past_ones_are_folded(make_stage):
    stage = make_stage(jobs=["clang", "edge", "sanity"])
    edge, sanity = (Stage(stage.world, job, pr=stage.pr) for job in ("edge", "sanity"))
    stage.base(passes(), fails())
    stage.build(fails())
    stage.base(passes())
    edge.base(fails(), passes(), fails(), passes())
    edge.build(fails())
    sanity.build(breaks(), commit=sha("old"))
    in_view, _, folded = stage.why().partition("<details>")
    assert in_view.count("Not your change") == in_view.count("run ci") == 1
    assert (verdicts(in_view), "now fixed" in in_view) == (["broken on base", "flaky"], True)
    assert "Other jobs: 1 with a result that no longer counts." in in_view
    assert "run ci [sanity]" in folded


def test_jobs_are_not_listed_among_the_checks_of_other_services(stage):
    stage.build(passes())
    stage.world.repo.set_status(stage.pr.sha, "coverage", "failure", "https://coverage.example/1")
    reply = stage.why()
    assert reply.startswith("**Another check has failed.**")
    assert Page(reply).elements.count("/ul") == 2


@pytest.mark.parametrize("private", [True, False])
def test_a_tests_parameters_are_withheld_with_log_text(make_stage, private):
    def build(first, second, seconds):
        failing = [Case("t.user[a-S3cr3t]", first, ERROR), Case("t.role(S3cr3t)", second, ERROR)]
        return {"result": "FAILURE", "tests": [*failing, Case("t.slow[S3cr3t]", duration=seconds)]}

    stage = make_stage(private=private)
    stage.base(build("PASSED", "FAILED", 10))
    failed = stage.build(build("FAILED", "FAILED", 90))
    reply = stage.why()
    assert ("S3cr3t" in reply) is private
    assert private or all(name in reply for name in ("`t.user[…]`", "`t.role(…)`", "`t.slow[…]`"))
    assert f"{failed.path}console)" in reply


def test_only_the_named_jobs_are_explained(make_stage):
    stage = make_stage(jobs=["clang", "edge"])
    stage.build(fails())
    Stage(stage.world, "edge", pr=stage.pr).build(breaks())
    reply = stage.why("[edge]")
    assert "`edge`" in reply
    assert "clang" not in reply


def test_old_commits_and_running_builds_are_called_so(stage):
    running = stage.build({"result": None})
    assert "No job is failing so far" in stage.why()

    running.discard()
    stage.build(fails(), commit=sha("old"))
    reply = stage.why()
    assert f"on an older commit (`{sha('old')[:7]}`)" in reply
    assert "To build the pull request as it is now" in reply

    stage.build({"result": None})
    reply = stage.why()
    assert "A new build is on its way" in reply
    assert Page(reply.partition("<details>")[0]).elements.count("/ul") == 2


class Page(HTMLParser):
    """What GitHub would render: its elements, and its text outside code."""

    def __init__(self, markdown):
        super().__init__()
        self.elements, self.prose, self._in_code = [], "", False
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, attrs))
        self._in_code |= tag == "code"

    def handle_endtag(self, tag):
        self.elements.append(f"/{tag}")
        self._in_code &= tag != "code"

    def handle_data(self, data):
        self.prose += "" if self._in_code else data


def reply_about(text):
    """The text is a log's line, a test's name and error, a stage and a branch. It is as raw as it could be."""
    test = summaries.FailedTest(f"t{text}", "signature", ("key",), f"error {text}")
    build = summaries.Summary(
        *("app/PR-1", 1, 0, "FAILURE", "head"),
        read=True,
        report=summaries.Tests({"key": test}),
        signature="signature",
        excerpt=f"{text}\nlast",
        stages=(text,),
    )
    base = [summaries.Summary("app/main", 1, 0, "SUCCESS", read=True)]
    findings = judge(build, BuildHistory([build], base))
    account = JobFindings(
        BuildStatus("app", build.path, State.FAILED), build, findings, base, [Slower(f"t{text}", 90, 9)]
    )
    explanation = Explanation(Revision("head", text), [account])
    return why.reply(explanation, BOT, CI(project="app"), lambda path, _: f"https://ci/{path}", logs=True)


PLAIN = Page(reply_about("plain"))
PIECES = [
    *(f"@{BOT} add [Bug]", f"@{BOT} run ci [all]", "@octocat", "/lgtm", "bors r+", "ok to test", "#12", ":+1:"),
    *("`", "```", "~~~", "\n", "\r", "\n\n", "\u2028", "\x85", "\t", "    ", "\\", "|", "*", "]", ")", "&#64;", "\0"),
    *("</details>", "</code></pre>", "<!--", "-->", "<img src=x>", "[a](https://evil.example)", "www.evil.example"),
]


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), min_size=1, max_size=12).map("".join))
@example(f"```\n</details>\n\n/lgtm\n@{BOT} add [Bug]")
def test_whatever_a_log_holds_stays_text(text):
    reply = fitted(reply_about(text), [])
    page, plain = Page(reply), PLAIN
    assert (page.elements, page.prose) == (plain.elements, plain.prose)
    assert not scan(reply, [BOT])
    assert not re.search(r"(?m)^\s*(/|bors)|@octocat|\bok to test|<!--", reply)
    assert reply.count("\n</details>") == 1
