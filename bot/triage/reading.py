"""Reads a build log in one pass and in bounded memory, and puts what it found into a `Reading`."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from bot.triage.conflicts import merge_conflict
from bot.triage.downloads import survived_downloads
from bot.triage.ending import infrastructure, machine_suspected
from bot.triage.faults import Fault
from bot.triage.interruptions import Interruption, interruption, running_test
from bot.triage.masking import presentable
from bot.triage.names import PassedTests
from bot.triage.passages import NOISE, Passage
from bot.triage.ranking import Candidates
from bot.triage.results import Failure, Results
from bot.triage.rules import LineRole
from bot.triage.scanning import Window, scan
from bot.triage.signatures import digest, essence, essence_of
from bot.triage.tallies import Tally
from bot.triage.tools import BUILD_ERRORS, RULES, TEST_RULES
from bot.triage.tools.servers import OTHER_BUILD_FAILED, OTHER_BUILD_PASSED, OTHER_BUILD_STARTED, SCRIPT_FAILED

_TAIL_LINES = 3000
_TEST_ROLES = (LineRole.PASSED, LineRole.FAILED, LineRole.DETAIL, LineRole.TIMED)
_MAX_DOWNSTREAM = 100
_STEP_FAILED = re.compile(
    rf"{SCRIPT_FAILED.pattern}|Build step '.*' marked build as failure|\S*make\S*: \*\*\* "
    r"|\S*? ?Process completed with exit code [1-9]|The command .* exited with [1-9]"
)
_ENDS_A_SCRIPT = re.compile(rf"{_STEP_FAILED.pattern}|{NOISE.pattern}")


@dataclass(frozen=True)
class DownstreamBuild:
    """Another build that a log says has failed. A script can print such a line too, so check before following it."""

    name: str
    """As the log spells it: a job's full name, display names joined by ` » `, or a matrix configuration."""
    number: int | None
    """None for a matrix configuration, which has its parent's number."""


@dataclass(frozen=True)
class Reading:
    """What one log tells of its build."""

    lines: tuple[int, ...] = ()
    """The numbers of the lines that explain the failure: at most 30, counted from 1. Only a line feed ends a line."""
    text: str = ""
    """Those lines, cleaned, masked and cut to 300 characters, with line feeds between them."""
    signature: str | None = None
    """The same for two logs of one fault. None where the log gives no more than a verdict."""
    failures: tuple[Failure, ...] = ()
    passed: PassedTests = field(default_factory=PassedTests)
    passed_incomplete: bool = False
    """More tests passed than are kept, so one that is missing from `passed` may still have run."""
    durations: dict[str, float] = field(default_factory=dict)
    """The slowest tests' seconds."""
    infrastructure: Fault | None = None
    """The kind of machine or network fault that ended the build."""
    merge_conflict: bool = False
    """Jenkins could not merge the pull request."""
    tested: bool = False
    """A test runner counted some tests, whether or not it named them."""
    skipped: int = 0
    errors: tuple[str, ...] = ()
    """A signature for each of the chief errors of compilers, linters and the like."""
    has_error: bool = False
    """There is an error to point at: a failed test, or a line that says what went wrong. An exit code is none."""
    machine_suspected: bool = False
    """There is some sign of a machine's fault, but too little for `infrastructure`."""
    downstream: tuple[DownstreamBuild, ...] = ()
    interrupted: bool = False
    """A timeout, a kill or a crash ended the build, so its failed tests are not the whole story."""
    running_test: str | None = None
    """The test that was running when the build was interrupted."""


def read_log(chunks: Iterable[bytes], *, tests_only: bool = False) -> Reading:
    """Reads a raw log, however it is cut into chunks. `tests_only` is faster, and overlooks other tools' errors."""
    reader = _Reader()
    for window in scan(chunks, TEST_RULES if tests_only else RULES):
        reader.read(window)
    return reader.finish()


class _Reader:
    def __init__(self) -> None:
        self._candidates = Candidates()
        self._results = Results()
        self._tally = Tally()
        self._tail: deque[str] = deque(maxlen=_TAIL_LINES)
        self._count = 0
        self._step_start = 0
        self._attempt_start: int | None = None
        self._parallel = False
        self._downstream: dict[DownstreamBuild, int] = {}  # With the number of the line that names it.
        self._awaited = 0  # Other builds that were started, and are not said to have passed.

    def read(self, window: Window) -> None:
        candidates, results = self._candidates, self._results
        for index, rule, match in window.matches:
            role = rule.role
            number = window.first + index
            if role in _TEST_ROLES:
                if results.add(window, index, rule, match):
                    candidates.add(window, index, rule)
            elif role is LineRole.ERROR:
                results.note_error(match.string)
                if rule in OTHER_BUILD_FAILED:
                    self._note_downstream(match, number)
                candidates.add(window, index, rule)
            elif role is LineRole.RETRY:
                results.note_retry(window, index)
                self._forget_attempt(match.string, number)
            elif role is LineRole.STEP_PASSED:
                candidates.forget_between(self._step_start, number)
                self._step_start = number + 1
            elif role is LineRole.HARMLESS:
                self._awaited += (rule is OTHER_BUILD_STARTED) - (rule is OTHER_BUILD_PASSED)
            else:
                results.note_boundary()
                candidates.add(window, index, rule)
                self._note_boundary(role, match.string, number)
        self._tally.read(window.block)
        self._tail.extend(window.lines[window.own.start : window.own.stop])
        self._count += len(window.own)

    def _note_downstream(self, match: re.Match[str], line_number: int) -> None:
        if len(self._downstream) < _MAX_DOWNSTREAM:
            number = match.groupdict().get("number")
            build = DownstreamBuild(presentable([match["name"]])[0], int(number) if number else None)
            self._downstream[build] = line_number

    def _note_boundary(self, role: LineRole, line: str, number: int) -> None:
        if role is LineRole.STEP_FAILED:
            self._step_start = number + 1
        self._parallel |= line == "[Pipeline] parallel"
        if line == "[Pipeline] retry":
            self._attempt_start = number

    def _forget_attempt(self, line: str, number: int) -> None:
        """Jenkins' `retry` step throws an attempt away. Among parallel branches, its lines cannot be told apart."""
        if line == "Retrying" and self._attempt_start and not self._parallel:
            self._candidates.forget_between(self._attempt_start, number)
            self._results.forget_between(self._attempt_start, number)
            self._downstream = {build: at for build, at in self._downstream.items() if at < self._attempt_start}

    def finish(self) -> Reading:
        tail, results = list(self._tail), self._results
        green = "Finished: SUCCESS" in tail[-3:]
        excerpt = self._candidates.excerpt(tail, self._count)
        causes = [cause for cause in excerpt.causes if cause.rule not in OTHER_BUILD_FAILED]
        errors = [digest([essence_of(cause)]) for cause in causes if cause.rule in BUILD_ERRORS]
        reading = Reading(
            lines=tuple(excerpt.lines),
            text="\n".join(presentable(list(excerpt.lines.values()))),
            failures=results.failures(green=green),
            passed=results.passed(green=green),
            passed_incomplete=results.passed_incomplete,
            durations=results.durations(),
            tested=self._tally.ran,
            skipped=self._tally.skipped,
            errors=tuple(dict.fromkeys(filter(None, errors))),
        )
        if green:
            return reading
        first = self._count - len(tail) + 1
        cut_short = interruption(tail, first, causes)
        reading = self._with_error(reading, tail, causes, cut_short, tool_failed=bool(errors))
        if not reading.failures and not results.last_pass:
            reading = replace(reading, merge_conflict=merge_conflict(tail))
        killed = cut_short is not None and cut_short.kind == "kill"
        return self._with_machine(reading, tail, excerpt.lines, causes, killed=killed)

    def _with_error(
        self,
        reading: Reading,
        tail: list[str],
        causes: list[Passage],
        cut_short: Interruption | None,
        *,
        tool_failed: bool,
    ) -> Reading:
        """Adds what ended a failed build."""
        failures, script_failed = reading.failures, any(map(_STEP_FAILED.match, reversed(tail)))
        # A parent that does not take over its child's result fails later in words of its own, which name no cause.
        through_child = bool(self._downstream) or (self._awaited > 0 and not script_failed and not failures)
        timed_out = cut_short is not None and cut_short.kind == "timeout"
        own_error = not (through_child or timed_out) and any(_is_an_error(one, script_failed) for one in causes)
        return replace(
            reading,
            signature=None if through_child else _signature(failures, causes, cut_short, tail),
            has_error=bool(failures or tool_failed or own_error),
            downstream=tuple(self._downstream),
            interrupted=cut_short is not None,
            running_test=presentable([cut_short.test])[0] if cut_short and cut_short.test else None,
        )

    def _with_machine(
        self, reading: Reading, tail: list[str], shown: dict[int, str], causes: list[Passage], *, killed: bool
    ) -> Reading:
        """Adds the machine's fault that ended a failed build, or the suspicion of one. `shown` is the excerpt."""
        first, last_pass = self._count - len(tail) + 1, self._results.last_pass
        after = max(0, last_pass - first + 1)
        if not (reading.failures or reading.downstream) and (fault := infrastructure(tail, causes, after=after)):
            return replace(reading, infrastructure=fault)
        if not reading.failures:  # A fault after which tests passed did no harm, unless it is a failed test's error.
            shown = {number: line for number, line in shown.items() if number > last_pass}
        return replace(reading, machine_suspected=killed or _suspected(tail, first, shown, causes, after))


def _suspected(tail: list[str], first: int, shown: dict[int, str], causes: list[Passage], after: int) -> bool:
    """Whether there is a sign of a machine's fault, other than a download that the build got over."""
    if not machine_suspected(tail, list(shown.values()), after=after):
        return False
    survived = survived_downloads(tail, first, causes)
    rest = ["" if number in survived else line for number, line in enumerate(tail, first)]
    return machine_suspected(rest, [line for number, line in shown.items() if number not in survived], after=after)


def _signature(
    failures: tuple[Failure, ...], causes: list[Passage], cut_short: Interruption | None, tail: list[str]
) -> str | None:
    if cut_short and not cut_short.test:
        return None
    if any(failure.signature for failure in failures):
        parts = [f"{failure.name} {failure.signature}" for failure in failures]
    else:
        parts = [*map(essence_of, causes), *(failure.name for failure in failures)]
    if cut_short:
        return digest([*parts, f"{cut_short.kind} in {cut_short.test}"])
    # An error that ends the whole runner, as a panic or a sanitizer's does, belongs to the running test too.
    return digest([*parts, running_test(tail) or ""]) if any(parts) else None


def _is_an_error(cause: Passage, script_failed: bool) -> bool:
    """Healthy builds print hints too. So one counts only in a script that failed.

    The faintest, such as `could not`, must also be that script's last word.
    """
    if not essence_of(cause) or (cause.rule.is_hint and not script_failed):
        return False
    following = next(filter(None, cause.nearby[cause.index + 1 + len(cause.below) :]), "")
    return cause.rule.weight >= 3 or bool(_ENDS_A_SCRIPT.match(following)) or not essence([following])
