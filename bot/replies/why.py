"""The answer to `why`: a few lines for each failed build, and then what to do."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.ci import RESULTS, BuildStatus, Revision, State
from bot.comments import Verb
from bot.config import CI
from bot.replies import builds, why_excerpt
from bot.replies.builds import Link
from bot.replies.text import as_name, as_text, command, duration, series
from bot.replies.why_advice import advice, step_for
from bot.replies.why_evidence import Evidence, plural
from bot.triage.summaries import Summary
from bot.triage.trends import Slower
from bot.triage.verdicts import Finding, Reason, Verdict

BUILDS = 12  # Told in full. Any more get a line each.
GROUPS = 4
NAMES = 3
SLOWER = 5
STRIP = 10
NAME_WIDTH = 160
LOG_ROOM = 18_000  # Characters, for all the excerpts of a comment.


@dataclass(frozen=True)
class Account:
    """What there is to say of one job."""

    line: BuildStatus  # Its state now.
    build: Summary | None = None  # The failed build that the findings are about.
    findings: Sequence[Finding] = ()
    base: Sequence[Summary] = ()
    slower: Sequence[Slower] = ()
    mended: bool = False  # A later build of the same commit has passed.


@dataclass(frozen=True)
class Explanation:
    head: str
    branch: str
    accounts: Sequence[Account]
    gaps: int = 0  # Builds that could not be read.

    def is_stale(self, build: Summary | BuildStatus) -> bool:
        return build.commit is not None and build.commit != self.head

    @property
    def alarming(self) -> list[Summary]:
        """The failed builds that are worth a comment which nobody asked for."""
        return [
            build
            for one in self.accounts
            if (build := one.build) and not one.mended and not self.is_stale(build)
            if build.timed_out or one.findings[0].reason is not Reason.ABORTED
        ]


def reply(
    explanation: Explanation, handle: str, ci: CI, link: Link, *, logs: bool, unasked: bool = False, folded: bool = True
) -> str:
    accounts, branch = explanation.accounts, explanation.branch
    failed = sorted(((one, one.build) for one in accounts if one.build), key=lambda pair: _urgency(pair[0]))
    parts, shown = [], set()
    for account, build in failed[:BUILDS]:
        findings = sorted(account.findings, key=_order)
        verdicts = _verdicts(findings, Evidence(branch, link), min(GROUPS, max(1, BUILDS // len(failed))))
        parts.append(f"{_heading(explanation, account, build, link)}\n{verdicts}")
        parts += filter(None, [_unexplained(account, build)])
        lines = why_excerpt.lines_of(findings) if logs else []
        if lines and (same := (build.signature, *build.tests.failed) if build.signature else tuple(lines)) not in shown:
            shown.add(same)
            parts.append(why_excerpt.block(lines, LOG_ROOM // min(len(failed), BUILDS), folded=folded))
    if rest := failed[BUILDS:]:
        parts.append("\n".join(f"- {_title(one, build, link)}: {_tally(one.findings)}" for one, build in rest))
    steps = [
        (
            one.line.job,
            step_for(
                one.findings,
                running=one.line.live,
                stale=explanation.is_stale(build),
                unexplained=bool(_unexplained(one, build)),
            ),
        )
        for one, build in failed
        if not one.mended
    ]
    parts.append(_others(explanation, link) if steps else _status(explanation, link))
    parts.append(_slower(explanation))
    if explanation.gaps:
        again = "" if unasked else f" Comment {command(handle, Verb.WHY)} to let me try again."
        parts.append(f"I could not read {plural(explanation.gaps, 'build')}, so I may have missed something.{again}")
    parts.append(advice(handle, ci, branch, steps) if steps else "")
    parts.append("<sub>I keep this comment up to date as builds end.</sub>" if unasked else "")
    return "\n\n".join(filter(None, parts))


def _order(finding: Finding) -> int:
    return list(Verdict).index(finding.verdict)


def _urgency(account: Account) -> tuple[bool, int]:
    return account.mended, min(map(_order, account.findings))


def _title(account: Account, build: Summary, link: Link) -> str:
    return f"[{builds.job_title(account.line)} build {build.number}]({link(build.path, build.number)})"


def _heading(explanation: Explanation, account: Account, build: Summary, link: Link) -> str:
    state = RESULTS.get(build.result, State.FAILED)
    text = f"{'⚠️' if account.mended else '❌'} **{_title(account, build, link)}** "
    text += "failed" if state is State.FAILED else f"was {state}"
    if build.stages:
        text += f" in {_some([as_text(stage, 40) for stage in build.stages])}"
    if explanation.is_stale(build):
        text += f", on an older commit ({as_text((build.commit or '')[:7])})"
    if account.mended:
        text += ", before a rerun passed"
    if recent := account.base[:STRIP]:
        strip = "".join("✅" if one.green else "❌" if one.red else "⚪" for one in reversed(recent))
        text += f" · lately on [{as_text(explanation.branch)}]({link(recent[0].path, None)}): {strip}"
    return text


def _verdicts(findings: Sequence[Finding], evidence: Evidence, room: int) -> str:
    """Tests with the same evidence share a line. Each verdict gets one of the `room` lines before any gets two."""
    groups: dict[tuple[Verdict, str], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.verdict, evidence.of(finding)), []).append(finding)
    firsts = {verdict: (verdict, said) for verdict, said in reversed(groups)}.values()
    chosen = [*firsts, *(key for key in groups if key not in firsts)][:room]
    lines = []
    for (verdict, said), group in groups.items():
        if (verdict, said) in chosen:
            tests = _some([as_text(test.name, NAME_WIDTH) for one in group if (test := one.fault.test)])
            count = f" ({len(group):,} tests)" if len(group) > 1 else ""
            lines.append(f"- **{verdict}**{count}: {tests}{'. ' if tests else ''}{said}")
    if rest := [finding for key, group in groups.items() if key not in chosen for finding in group]:
        lines.append(f"- {plural(len(rest), 'more test')}: {_tally(rest)}.")
    return "\n".join(lines)


def _tally(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.verdict for finding in sorted(findings, key=_order))
    return ", ".join(f"{f'{count} ' * (len(counts) > 1)}**{verdict}**" for verdict, count in counts.items())


def _some(items: Sequence[str]) -> str:
    return series([*items[:NAMES], f"{len(items) - NAMES:,} more"] if len(items) > NAMES + 1 else items)


def _unexplained(account: Account, build: Summary) -> str:
    """Signs that the build also failed for a reason which has no verdict, where the verdicts alone would clear it."""
    if build.tests.unlisted:
        return f"I did not look at {plural(build.tests.unlisted, 'further failed test')}."
    if account.mended or any(one.verdict in (Verdict.NEW, Verdict.UNKNOWN) for one in account.findings):
        return ""
    if build.tests.failed and len(build.log.failed) > len(build.tests.failed):
        return "The log shows more failed tests than the test report does, and they may be this change's doing."
    alike = [one for finding in account.findings for one in finding.failed if one is not build]
    known = {stage for one in alike for stage in one.stages}
    if known and (stray := [as_text(stage, 40) for stage in build.stages if stage not in known]):
        return f"Unlike those builds, this one failed in {_some(stray)}, which may be this change's doing."
    if alike and build.tests.failed and set(build.errors).difference(*(one.errors for one in alike)):
        return "The log also shows an error that those builds do not, which may be this change's doing."
    if build.result == "FAILURE" and alike and alike[0].result == "UNSTABLE":
        return "There it only made the build unstable, so something else failed here too, perhaps through this change."
    return ""


def _status(explanation: Explanation, link: Link) -> str:
    lines = [replace(one.line, waiting_for="") for one in explanation.accounts]
    if not lines:
        return builds.NO_JOBS
    table = builds.table(lines, link, Revision(explanation.head, explanation.branch))
    if any(line.state is State.UNKNOWN for line in lines):
        return table
    settled = all(line.state is State.PASSED and line.commit == explanation.head for line in lines)
    return f"No job is failing{'' if settled else ' so far'}.\n{table}"


def _others(explanation: Explanation, link: Link) -> str:
    lines = [one.line for one in explanation.accounts if not one.build or one.mended]
    troubled = [line for line in lines if line.cause]
    counts = Counter(
        "still to finish"
        if line.live
        else f"{builds.WORDS[line.state]}{' on an older commit' * explanation.is_stale(line)}"
        for line in lines
        if not line.cause
    )
    told = f"Other jobs: {', '.join(f'{count} {state}' for state, count in counts.items())}." if counts else ""
    return "\n".join(filter(None, [told, builds.table(troubled, link)]))


def _slower(explanation: Explanation) -> str:
    found = [(account.line.job, one) for account in explanation.accounts for one in account.slower]
    found.sort(key=lambda pair: pair[1].base_seconds - pair[1].seconds)
    lines = [
        f"- {as_text(one.test, NAME_WIDTH)} in {as_name(job)}: {_seconds(one.seconds)}, "
        f"against {_seconds(one.base_seconds)}"
        for job, one in found[:SLOWER]
    ]
    lines += [f"- and {len(found) - SLOWER} more"] * (len(found) > SLOWER)
    return "\n".join([f"🐢 **Much slower than on {as_text(explanation.branch)}**", *lines]) if lines else ""


def _seconds(seconds: float) -> str:
    """As test runners print them, up to where nobody thinks in seconds."""
    return duration(seconds) if seconds >= 1000 else f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.1f} s"
