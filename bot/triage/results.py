"""The tests that a log shows: which failed and why, which passed, and how long they took."""

import re
from dataclasses import dataclass, field
from heapq import nlargest
from textwrap import dedent

from bot.triage.masking import presentable
from bot.triage.names import PassedTests, compressed
from bot.triage.passages import Passage, indent
from bot.triage.rules import LineRole, Rule
from bot.triage.scanning import LINES_ABOVE, Window
from bot.triage.signatures import gist, gist_and_signature
from bot.triage.tools import TOOLS

MAX_FAILURES = 1000
MAX_PASSED = 1_000_000
MAX_DURATIONS = 2000
NAME_WIDTH = 300
_BATCH = 5000  # How many names are compressed together.

_SILENT_RETRIES = frozenset(rule for tool in TOOLS if tool.retries_silently for rule in tool.rules)
_WORD = re.compile(r"\w++")
_FAILURE_LIST = re.compile(r"\s*+(?:\d++ failing|Failures:|✖ failing tests:)$")
_FLAKE = re.compile(r"(?:\[WARNING\] )?(?P<name>[\w$]++(?:\.[\w$]++)++\S*?)(?:\([\w.$]*+\))?$")
_RESULT = re.compile(r"(?:^|\.\.\. )(?:ok|FAIL|ERROR$|SKIP|skipped|expected failure)")
_GO_TURN = re.compile(r"=== (?:RUN|CONT|NAME) ++(\S++)")


@dataclass(frozen=True)
class Failure:
    name: str
    signature: str | None
    """Of this test's own error. None where the log does not show one."""
    message: str


@dataclass
class _Failed:
    number: int
    """The line of its latest failure."""
    error: list[str] = field(default_factory=list)
    weight: float = -1
    signature: str | None = None


class Results:
    """Collects test results from the windows of one log, within fixed bounds."""

    def __init__(self) -> None:
        self.last_pass = 0
        """The number of the last line that shows a test passing."""
        self._recovered: list[str] = []
        self._failed: dict[str, _Failed] = {}
        self._details: dict[str, _Failed] = {}
        self._passed: dict[str, None] = {}  # Those not yet in a batch.
        self._batches: list[bytes] = []
        self._pass_count = 0
        self._passed_later: set[str] = set()
        self._durations: dict[str, float] = {}
        self._last_retry = 0
        self._in_failure_list = False
        self._suites: list[tuple[int, str]] = []
        self._outlined = 0

    def add(self, window: Window, index: int, rule: Rule, match: re.Match[str]) -> bool:
        """Records a test's line. True if it reports a failure."""
        groups = match.groupdict()
        if rule.named_above:
            opening = _opening(rule.named_above, window.lines[max(0, index - 30) : index])
            if not opening:
                return False
            groups |= opening.groupdict()
        name = groups["name"]
        if suite := groups.get("suite"):
            name = f"{suite}{rule.joint}{name}"
        if rule.nested:
            name = rule.joint.join([*self._suites_of(window, index), name])
        name = name.replace(" › ", " ").replace(" > ", " ").strip()[:NAME_WIDTH]
        if seconds := groups.get("seconds"):
            self._time(name, float(seconds))
        elif millis := groups.get("millis"):
            self._time(name, round(float(millis) / 1000, 6))
        if rule.role is LineRole.PASSED:
            self._pass(name, rule, window.first + index)
        elif rule.role is not LineRole.TIMED:
            return self._fail(name, groups.get("message"), window, index, rule)
        return False

    def note_error(self, line: str) -> None:
        """A numbered line is a failed test only in a list of failures."""
        if _FAILURE_LIST.match(line):
            self._in_failure_list = True

    def note_boundary(self) -> None:
        self._in_failure_list = False

    def note_retry(self, window: Window, index: int) -> None:
        self._last_retry = window.first + index
        if "Flake" in window.lines[index]:
            for line in window.lines[index + 1 : index + 400]:
                if "Tests run:" in line:
                    break
                if (flake := _FLAKE.match(line)) and flake["name"] in self._failed:
                    self._recover(flake["name"])

    def forget_between(self, start: int, end: int) -> None:
        """Drops the failures of an attempt that was thrown away and run again."""
        for found in (self._failed, self._details):
            for name in [name for name, failed in found.items() if start <= failed.number <= end]:
                del found[name]

    def failures(self, *, green: bool) -> tuple[Failure, ...]:
        failed = {name: it for name, it in self._failed.items() if not (green and name in self._passed_later)}
        self._add_details(failed)
        # A Go test fails when one of its subtests does, and has nothing of its own to say.
        parents = {name.rpartition("/")[0] for name in failed}
        if any(" [It] " in name for name in failed):  # The same goes for the one that runs Ginkgo's specs.
            parents.update(name for name in failed if name.startswith("Test") and name.isidentifier())
        return tuple(
            Failure(presentable([name])[0], it.signature, dedent("\n".join(presentable(it.error))))
            for name, it in failed.items()
            if it.error or name not in parents
        )[:MAX_FAILURES]

    def _add_details(self, failed: dict[str, _Failed]) -> None:
        """Runners print a test's error under a shorter name. It goes to the one failed test whose name ends so."""
        by_last_word: dict[str, list[tuple[list[str], str]]] = {}
        for name in [*self._failed, *self._recovered]:
            if words := _WORD.findall(name):
                by_last_word.setdefault(words[-1], []).append((words, name))
        for short, detail in self._details.items():
            words = _WORD.findall(short)
            owners = [name for full, name in by_last_word.get("".join(words[-1:]), []) if full[-len(words) :] == words]
            if not owners:
                failed[short] = detail
            elif len(owners) == 1 and owners[0] in failed and detail.error:
                failed[owners[0]] = detail

    def passed(self, *, green: bool) -> PassedTests:
        """A name that both failed and passed, with no retry between, did not pass."""
        failed = set(_masked(list({*self._failed, *self._details} - (self._passed_later if green else set()))))
        self._close_batch()
        return PassedTests(tuple(self._batches), frozenset(failed))

    @property
    def passed_incomplete(self) -> bool:
        return self._pass_count > MAX_PASSED

    def _note_passed(self, name: str) -> None:
        self._pass_count += name not in self._passed
        if self._pass_count <= MAX_PASSED:
            self._passed[name] = None
            if len(self._passed) >= _BATCH:
                self._close_batch()

    def _close_batch(self) -> None:
        if self._passed:
            self._batches.append(compressed(_masked(list(self._passed))))
            self._passed.clear()

    def durations(self) -> dict[str, float]:
        slowest = nlargest(MAX_DURATIONS, self._durations, key=self._durations.__getitem__)
        return dict(zip(_masked(slowest), map(self._durations.__getitem__, slowest), strict=True))

    def _time(self, name: str, seconds: float) -> None:
        if seconds > self._durations.get(name, 0):
            self._durations[name] = seconds
            if len(self._durations) > 4 * MAX_DURATIONS:
                self._durations = dict(nlargest(MAX_DURATIONS, self._durations.items(), key=lambda item: item[1]))

    def _pass(self, name: str, rule: Rule, number: int) -> None:
        if failed := self._failed.get(name) or self._details.get(name):
            # Without a sign of a retry, the pass may be another platform's or another package's.
            if failed.number < self._last_retry or (rule in _SILENT_RETRIES and self.last_pass < failed.number):
                self._recover(name)
            else:
                self._passed_later.add(name)
        self.last_pass = number
        self._note_passed(name)

    def _recover(self, name: str) -> None:
        self._failed.pop(name, None)
        self._details.pop(name, None)
        self._note_passed(name)
        if len(self._recovered) < MAX_FAILURES:
            self._recovered.append(name)

    def _fail(self, name: str, message: str | None, window: Window, index: int, rule: Rule) -> bool:
        if not rule.weight and not self._in_failure_list:
            return False
        found = self._failed if rule.role is LineRole.FAILED else self._details
        if len(found) >= MAX_FAILURES and name not in found:
            self._passed.pop(name, None)
            return True
        known = found.get(name)
        if known and known.error and known.weight >= rule.weight:
            known.number = window.first + index
            return True
        passage = Passage.around(rule, window.lines, index, window.first)
        lines = passage.below if rule.before < 2 else passage.above
        if not rule.weight:
            name, lines = _whole_title(name, lines)
        elif passage.head.lstrip().startswith("--- FAIL") and not gist(lines):
            lines = _go_output(name, window.lines[max(0, index - LINES_ABOVE) : index])
        error, signature = gist_and_signature([message, *lines] if message else lines)
        found[name] = _Failed(passage.number, error, rule.weight, signature)
        self._passed_later.discard(name)
        return True

    def _suites_of(self, window: Window, index: int) -> list[str]:
        """Follows the indented outline of suites down to this line."""
        for line in window.lines[max(self._outlined - window.first, index - 50, 0) : index + 1]:
            if (title := line.strip()) and (depth := indent(line)) <= 40:
                while self._suites and self._suites[-1][0] >= depth:
                    self._suites.pop()
                if depth > 1:
                    self._suites.append((depth, title))
        self._outlined = window.first + index + 1
        return [title for _, title in self._suites[:-1]]


def _opening(pattern: str, above: list[str]) -> re.Match[str] | None:
    """The nearest line above that starts a test, unless that test already has its result."""
    for line in reversed(above):
        if _RESULT.search(line):
            break
        if opening := re.match(pattern, line):
            return opening
    return None


def _whole_title(name: str, lines: list[str]) -> tuple[str, list[str]]:
    """Mocha spreads a title over ever deeper lines, and ends it with a colon."""
    depth = 6
    for count, line in enumerate(lines):
        if not name and not line:
            continue
        if name.endswith(":") or indent(line) <= depth:
            break
        depth = indent(line)
        if line.endswith(":"):
            return " ".join([name, *map(str.strip, lines[: count + 1])]).strip()[:-1][:NAME_WIDTH], lines[count + 1 :]
    return name.removesuffix(":"), lines


def _go_output(name: str, above: list[str]) -> list[str]:
    """With `-v`, a Go test's messages come before its result, each run of them under the test's name."""
    lines, speaking = [], ""
    for line in above:
        if turn := _GO_TURN.match(line):
            speaking = turn[1]
        elif line.lstrip().startswith("--- "):
            speaking = ""
        elif speaking == name and line[:1].isspace():
            lines.append(line)
    return lines


def _masked(names: list[str]) -> list[str]:
    """A parameter in a test's name can be a secret."""
    return [name for at in range(0, len(names), 500) for name in presentable(names[at : at + 500])]
