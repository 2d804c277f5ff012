"""Parses Jenkins' JUnit report as a stream, so that memory does not grow with the number of tests."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import ijson

from bot.ci.records import CaseResult, SuiteEnd, TooLarge
from bot.model import Unavailable

_SUITES = "suites[enclosingBlockNames,cases[className,name,status,duration,errorDetails,errorStackTrace]]"
TREE = f"{_SUITES},childReports[child[url],result[{_SUITES}]]"
VALUE_BYTES = 8 << 20  # The limit for one string, which the parser has to hold whole.

_PASSED = {"PASSED": True, "FIXED": True, "FAILED": False, "REGRESSION": False}
_NOT_A_NUMBER = re.compile(rb'"duration":\s*(?:NaN|-?Infinity)')
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")
_ESCAPE = re.compile(rb"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..")


def parse_report(chunks: Iterable[bytes]) -> Iterator[CaseResult | SuiteEnd]:
    arrays: list[str] = []  # The keys of the arrays that enclose the current position.
    case: dict[str, Any] = {}
    stages: list[str] = []
    key = axes = ""
    for events in _events(chunks):
        for event, value in events:
            if event == "map_key":
                key = value
            elif event == "start_map":
                case = {}
            elif event == "end_map":
                if arrays[-1:] == ["suites"]:
                    yield SuiteEnd("/".join([axes, *stages]))
                    stages = []
                elif arrays[-1:] == ["cases"] and case.get("status") in _PASSED:
                    yield _result(case)
            elif event == "start_array":
                arrays.append(key)
            elif event == "end_array":
                arrays.pop()
            elif key == "enclosingBlockNames":
                stages.append(value or "")
            elif key == "url":  # Of a matrix configuration's build: .../os=linux/12/
                axes = "".join((value or "").rstrip("/").split("/")[-2:-1])
            else:
                case[key] = value


def _result(case: dict[str, Any]) -> CaseResult:
    return CaseResult(
        ".".join(filter(None, (case.get("className"), case.get("name")))),
        _PASSED[case["status"]],
        case.get("duration") or 0,
        case.get("errorDetails") or "",
        case.get("errorStackTrace") or "",
    )


def _events(chunks: Iterable[bytes]) -> Iterator[list[tuple[str, Any]]]:
    """ijson's events, a chunk's worth at a time."""
    events = ijson.sendable_list()
    parser = ijson.basic_parse_coro(events, use_float=True)
    rest, begun, silent_bytes = b"", False, 0
    try:
        for chunk in chunks:
            # Cutting after a comma never splits a character, an escape or a number that needs repair.
            whole, comma, rest = (rest + chunk).rpartition(b",")
            if comma:
                parser.send(_repaired(whole + comma))
            begun, silent_bytes = True, 0 if events else silent_bytes + len(chunk)
            if silent_bytes > VALUE_BYTES:
                raise TooLarge
            yield events
            events.clear()
        if begun:
            parser.send(_repaired(rest))
            parser.close()
            yield events
    except (ijson.JSONError, StopIteration):
        raise Unavailable("Jenkins", "sent a test report that is not JSON") from None


def _repaired(data: bytes) -> bytes:
    """Replaces what Jenkins passes on from a test runner and JSON parsers refuse: NaN, and half of a character."""
    if _SURROGATE.search(data):
        data = _ESCAPE.sub(lambda found: found[1] or b"?", data)
    return _NOT_A_NUMBER.sub(b'"duration":0', data).decode(errors="replace").encode()
