"""The streaming parser of test reports, and how tests' names are posted."""

import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bot.ci.records import CaseResult, SuiteEnd
from bot.jenkins.junit import parse_report
from bot.model import Unavailable

PIECES = [",", "\\", '"', "é", "😀", "\\ud800", '"duration":NaN', "]", "}", "a", "\n"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


def chunked(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


def report(message, **options):
    case = {"className": "t", "duration": float("nan"), "errorDetails": message, "name": "a", "status": "FAILED"}
    suite = {"cases": [case, {"name": "b", "status": "SKIPPED"}], "enclosingBlockNames": ["Unit", "Tests"]}
    return json.dumps({"suites": [suite]}, **options).encode()


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(TEXTS, st.integers(1, 40), st.booleans())
@example("😀,\\ud800", 1, True)
def test_any_message_survives_however_the_report_is_cut(message, size, ascii_only):
    results = list(parse_report(chunked(report(message, ensure_ascii=ascii_only), size)))
    assert results == [CaseResult("t.a", False, 0, message, ""), SuiteEnd("/Unit/Tests")]


@pytest.mark.parametrize("half", ["\ud83d", "\ude00"])
def test_half_of_a_character_is_replaced(half):
    assert next(parse_report([report(f"a{half}b")])).message == "a?b"


@pytest.mark.parametrize("data", [b"<html>", report("x")[:-1], report("x")[:40] + b","])
def test_a_report_that_is_cut_off_is_not_taken_for_a_whole_one(data):
    with pytest.raises(Unavailable):
        list(parse_report([data]))
