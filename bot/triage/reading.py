"""Reads a build log in one pass, in memory that does not grow with the log."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from bot.triage.conflicts import merge_conflict
from bot.triage.ending import infrastructure
from bot.triage.faults import names_a_fault
from bot.triage.masking import presentable
from bot.triage.passages import Passage
from bot.triage.ranking import Candidates
from bot.triage.results import Failure, Results
from bot.triage.rules import Role
from bot.triage.scanning import Window, scan
from bot.triage.signatures import digest, essence_of, statement_of
from bot.triage.tallies import Tally
from bot.triage.tools import BUILDERS, CHECKERS, RULES, TEST_RULES

_TAIL_LINES = 1500
_TEST_ROLES = (Role.PASSED, Role.FAILED, Role.DETAIL, Role.TIMED)
_BUILD_ERRORS = frozenset(rule for tool in (*BUILDERS, *CHECKERS) for rule in tool.rules if rule.weight >= 9)
_FINDINGS = _BUILD_ERRORS.intersection(rule for tool in CHECKERS for rule in tool.rules)


@dataclass(frozen=True)
class Reading:
    lines: tuple[int, ...] = ()
    """The numbers of the lines that explain the failure: at most 30, counted from 1. Only a line feed ends a line."""
    text: str = ""
    """Those lines, cleaned, masked and cut to 300 characters, with line feeds between them."""
    signature: str | None = None
    """The same for two logs of one fault. None where the log gives no more than a verdict."""
    failures: tuple[Failure, ...] = ()
    passed: tuple[str, ...] = ()
    durations: dict[str, float] = field(default_factory=dict)
    """The slowest tests' seconds."""
    infrastructure: str | None = None
    """The kind of machine or network fault that ended the build."""
    merge_conflict: bool = False
    """Jenkins could not merge the pull request."""
    tested: bool = False
    """A test runner counted some tests, whether or not it named them."""
    skipped: int = 0
    errors: tuple[str, ...] = ()
    """A signature for each of the chief errors of compilers, linters and the like."""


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

    def read(self, window: Window) -> None:
        candidates, results = self._candidates, self._results
        for index, rule, match in window.matches:
            role = rule.role
            number = window.first + index
            if role in _TEST_ROLES:
                if results.add(window, index, rule, match):
                    candidates.add(window, index, rule)
            elif role is Role.ERROR:
                results.note_error(match.string)
                candidates.add(window, index, rule)
            elif role is Role.RETRY:
                results.note_retry(window, index)
                self._forget_attempt(match.string, number)
            elif role is Role.STEP_PASSED:
                candidates.forget_between(self._step_start, number)
                self._step_start = number + 1
            elif role is not Role.HARMLESS:
                results.note_boundary()
                candidates.add(window, index, rule)
                self._note_boundary(role, match.string, number)
        self._tally.read(window.block)
        self._tail.extend(window.lines[window.own.start : window.own.stop])
        self._count += len(window.own)

    def _note_boundary(self, role: Role, line: str, number: int) -> None:
        if role is Role.STEP_FAILED:
            self._step_start = number + 1
        self._parallel |= line == "[Pipeline] parallel"
        if line == "[Pipeline] retry":
            self._attempt_start = number

    def _forget_attempt(self, line: str, number: int) -> None:
        """Jenkins' `retry` step throws an attempt away. Among parallel branches, its lines cannot be told apart."""
        if line == "Retrying" and self._attempt_start and not self._parallel:
            self._candidates.forget_between(self._attempt_start, number)
            self._results.forget_between(self._attempt_start, number)

    def finish(self) -> Reading:
        tail, results = list(self._tail), self._results
        green = "Finished: SUCCESS" in tail[-3:]
        failures = results.failures(green=green)
        excerpt = self._candidates.excerpt(tail, self._count)
        if any(failure.signature for failure in failures):
            signature = digest(f"{failure.name} {failure.signature}" for failure in failures)
        else:
            signature = digest([*map(essence_of, excerpt.causes), *(failure.name for failure in failures)])
        blameless = not green and not failures
        errors = (digest([essence_of(cause)]) for cause in excerpt.causes if cause.rule in _BUILD_ERRORS)
        return Reading(
            lines=tuple(excerpt.lines),
            text="\n".join(presentable(list(excerpt.lines.values()))),
            signature=None if green else signature,
            failures=failures,
            passed=results.passed(green=green),
            durations=results.durations(),
            infrastructure=(
                infrastructure(tail, after=max(0, results.last_pass - self._count + len(tail)))
                if blameless and not any(map(_blames_the_code, excerpt.causes))
                else None
            ),
            merge_conflict=blameless and not results.last_pass and merge_conflict(tail),
            tested=self._tally.ran,
            skipped=self._tally.skipped,
            errors=tuple(dict.fromkeys(filter(None, errors))),
        )


def _blames_the_code(cause: Passage) -> bool:
    """A compiler can run into a full disk. A fault that a checker names, such as a dead link's, is what it found."""
    return cause.rule in _FINDINGS or (cause.rule.weight >= 10 and not names_a_fault(statement_of(cause)))
