"""What a finished build leaves behind: its log, its test report and its stages. Each is read within limits."""

import time
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import requests

from bot.jenkins.transport import Transport, parse, trouble
from bot.jenkins.values import url_of
from bot.model import Unavailable

LOG_BYTES = 512 << 20  # Past this, only the log's end is kept.
LOG_LIMIT = 4 << 30
JSON_BYTES = 32 << 20
SECONDS = 120  # Of waiting for Jenkins, in each download.

_CHUNK = 1 << 16
_END_CHUNKS = 128
_STEPS_SHOWN = 100  # Of each stage.
_SUITES = "suites[enclosingBlockNames,cases[className,name,status,duration,errorDetails,errorStackTrace]]"
_PASSED = {"PASSED": True, "FIXED": True, "FAILED": False, "REGRESSION": False}


class TooLarge(Exception):
    """It is past its limit in bytes, and always will be."""


@dataclass(slots=True)  # A frozen one is slow to make, and a report has thousands.
class Case:
    """One run of one test. A test that was skipped has none."""

    name: str
    place: str  # Its stages and matrix axes: a test can run in several.
    passed: bool
    seconds: float
    details: str
    trace: str


@dataclass(frozen=True)
class BuildRecords:
    transport: Transport
    path: str
    number: int

    def log(self) -> Iterator[bytes]:
        return log(self.transport, self.path, self.number)


def log(transport: Transport, path: str, number: int) -> Iterator[bytes]:
    """A huge log loses its middle. It is still downloaded, since only the newest Jenkins can send a log's end alone."""
    room, end = LOG_BYTES, deque[bytes](maxlen=_END_CHUNKS)
    for chunk in _download(transport, f"{url_of(path, number)}consoleText", {}, LOG_LIMIT):
        if (room := room - len(chunk)) < 0:
            end.append(chunk)
        else:
            yield chunk
    yield from end


def raw_report(transport: Transport, path: str, number: int) -> bytes:
    """Empty where the build has no test report. It takes ten times the room once `cases` has opened it."""
    tree = f"{_SUITES},childReports[child[url],result[{_SUITES}]]"
    return b"".join(_download(transport, f"{url_of(path, number)}testReport/api/json", {"tree": tree}, JSON_BYTES))


def cases(raw: bytes) -> list[Case]:
    report = _json(raw)
    parts = [("", report), *((_axes(one), one.get("result") or {}) for one in report.get("childReports") or ())]
    return [
        _case(case, "/".join([axes, *(suite.get("enclosingBlockNames") or ())]))
        for axes, result in parts
        for suite in result.get("suites") or ()
        for case in suite.get("cases") or ()
        if case.get("status") in _PASSED
    ]


def failed_stages(transport: Transport, path: str, number: int) -> dict[str, str]:
    """Each failed stage's name and error. Empty without the Stage View plugin, or where it fails on this build."""
    url = f"{url_of(path, number)}wfapi/describe"
    chunks = _download(transport, url, {"fullStages": "true"}, JSON_BYTES, absent=(403, 404, 500))
    every = _json(b"".join(chunks)).get("stages") or ()
    stages = [one for one in every if one.get("status") in ("FAILED", "UNSTABLE")]
    # An error also fails the stages around its own, and those that a declarative Pipeline then skips. They are left
    # out, unless only they tell which stage of that name it was, as in a matrix.
    uses, sources = Counter(one.get("name") for one in every), list(filter(_failed_steps, stages))
    traced = {*map(_error, sources)} - {"", *(_error(stage) for stage in sources if uses[stage.get("name")] > 1)}
    return {
        stage.get("name") or "": _error(stage)
        for stage in stages
        if _error(stage) not in traced or _failed_steps(stage) or len(_steps(stage)) >= _STEPS_SHOWN
    }


def _steps(stage: Any) -> list[Any]:
    return stage.get("stageFlowNodes") or []


def _failed_steps(stage: Any) -> list[Any]:
    return [step for step in _steps(stage) if step.get("status") == "FAILED"]


def _error(stage: Any) -> str:
    """A stage that `catchError` marked as failed has no error of its own, so its last failed step speaks for it."""
    nodes = [stage, *reversed(_failed_steps(stage))] if stage["status"] == "FAILED" else [stage]
    return next((node["error"].get("message") or "" for node in nodes if node.get("error")), "")


def _case(data: Any, place: str) -> Case:
    return Case(
        name=".".join(filter(None, (data.get("className"), data.get("name")))),
        place=place,
        passed=_PASSED[data["status"]],
        seconds=data.get("duration") or 0,
        details=data.get("errorDetails") or "",
        trace=data.get("errorStackTrace") or "",
    )


def _axes(child_report: Any) -> str:
    url: str = (child_report.get("child") or {}).get("url") or ""
    return "".join(url.rstrip("/").split("/")[-2:-1])


def _json(raw: bytes) -> Any:
    return parse(raw or b"{}")


def _download(
    transport: Transport, url: str, query: dict[str, str], limit: int, absent: tuple[int, ...] = (404,)
) -> Iterator[bytes]:
    """Yields nothing where there is no such thing."""
    deadline = time.monotonic() + SECONDS
    with transport.send("GET", url, query, stream=True) as response:
        if response.status_code not in (200, *absent):
            raise trouble(response)
        try:
            for chunk in response.iter_content(_CHUNK):  # A 404's page is read too, which saves the connection.
                if (limit := limit - len(chunk)) < 0:
                    raise TooLarge
                if time.monotonic() > deadline:
                    raise Unavailable("Jenkins", "was too slow to send a build's records")
                if response.ok:
                    paused = time.monotonic()
                    yield chunk
                    deadline += time.monotonic() - paused  # The reader's time is not Jenkins' slowness.
        except requests.RequestException:
            raise Unavailable("Jenkins", "broke off its answer") from None
