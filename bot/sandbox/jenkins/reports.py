"""JUnit test reports."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from .tree import Bean, Each

if TYPE_CHECKING:
    from .builds import Build

Status = Literal["PASSED", "FAILED", "SKIPPED"]


@dataclass(frozen=True)
class Case:
    id: str  # The class's name, a dot, and the test's name.
    status: Status = "PASSED"
    details: str | None = None
    trace: str | None = None
    duration: float = 0.01
    stdout: str | None = None
    suite: str = "pytest"
    stages: tuple[str, ...] = ()  # Innermost first.
    axis: str | None = None  # Such as "os=linux". It makes the report a matrix job's, with `childReports`.


Tests = Sequence[Case] | Mapping[str, Status]


class Report:
    def __init__(self, build: Build) -> None:
        self._build = build
        self.cases: list[Case] = []
        self._counts: Counter[Status] = Counter()
        earlier = (other.tests for other in reversed(build.job.history.values()) if other.number < build.number)
        previous = next(filter(None, earlier), None)
        self._before: dict[str, int] = previous.failed_since if previous else {}
        self.failed_since: dict[str, int] = {}  # By case that ran: a build number, or 0 if it passed.

    def record(self, tests: Tests) -> None:
        for case in [Case(*pair) for pair in tests.items()] if isinstance(tests, Mapping) else tests:
            self.cases.append(case)
            self._counts[case.status] += 1
            if case.status == "FAILED":
                self.failed_since[case.id] = self._before.get(case.id) or self._build.number
            elif case.status == "PASSED":
                self.failed_since.setdefault(case.id, 0)

    def action(self) -> Bean:
        kind = "hudson.tasks.test.MatrixTestResult" if self.cases[0].axis else "hudson.tasks.junit.TestResultAction"
        counts = {"failCount": self._counts["FAILED"], "skipCount": self._counts["SKIPPED"]}
        return Bean(kind, counts | {"totalCount": len(self.cases), "urlName": "testReport"})

    def view(self) -> Bean:
        if not self.cases[0].axis:
            return self._result(self.cases)
        axes: dict[str | None, list[Case]] = {}
        for case in self.cases:
            axes.setdefault(case.axis, []).append(case)
        action = self.action()
        return Bean(action.kind, {**action.fields, "childReports": [self._child(*each) for each in axes.items()]})

    def _child(self, axis: str | None, cases: list[Case]) -> Bean:
        number = self._build.number
        child = Bean("hudson.matrix.MatrixRun", {"number": number, "url": f"{self._build.job.url}{axis}/{number}/"})
        return Bean("", {"child": child, "result": self._result(cases)})

    def _result(self, cases: list[Case]) -> Bean:
        suites: dict[tuple[str, tuple[str, ...]], list[Case]] = {}
        for case in cases:
            suites.setdefault((case.suite, case.stages), []).append(case)
        counts = Counter(case.status for case in cases)
        return Bean(
            "hudson.tasks.junit.TestResult",
            {
                "testActions": [],
                "duration": _seconds(cases),
                "empty": False,
                "failCount": counts["FAILED"],
                "passCount": counts["PASSED"],
                "skipCount": counts["SKIPPED"],
                "suites": Each(list(suites.values()), self._suite),
            },
        )

    def _suite(self, cases: list[Case]) -> Bean:
        return Bean(
            "",
            {
                "cases": Each(cases, self._case),
                "duration": _seconds(cases),
                "enclosingBlockNames": list(cases[0].stages),
                "name": cases[0].suite,
                "stderr": None,
                "stdout": None,
            },
        )

    def _case(self, case: Case) -> Bean:
        head, bracket, arguments = case.id.partition("[")  # A test's arguments may hold dots.
        class_name, _, name = head.rpartition(".")
        since = self.failed_since[case.id] if case.status == "FAILED" else 0
        return Bean(
            "",
            {
                "testActions": [],
                "age": self._build.number - since + 1 if since else int(case.status == "SKIPPED"),
                "className": class_name,
                "duration": case.duration,
                "errorDetails": case.details,
                "errorStackTrace": case.trace,
                "failedSince": since,
                "name": name + bracket + arguments,
                "skipped": case.status == "SKIPPED",
                "skippedMessage": None,
                "status": self._status(case),
                "stderr": None,
                "stdout": case.stdout,
            },
        )

    def _status(self, case: Case) -> str:
        if self._build.job.jenkins.version.plain_case_status or case.id not in self._before:
            return case.status
        changes = {("PASSED", True): "FIXED", ("FAILED", False): "REGRESSION"}
        return changes.get((case.status, bool(self._before[case.id])), case.status)


def _seconds(cases: Iterable[Case]) -> float:
    return round(sum(case.duration for case in cases), 3)
