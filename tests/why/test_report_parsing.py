"""The streaming parser of test reports, and how tests' names are posted."""

import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bot.ci.records import CaseResult, SuiteEnd
from bot.jenkins.junit import parse_report
from bot.model import Unavailable
from bot.replies.why_tests import without_parameters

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


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("tests/test_a.py::test_user[admin-S3cr3t]", "tests/test_a.py::test_user[…]"),
        ("test_user[a]S3cr3t[b]", "test_user[…]"),
        ("test_user[S3cr3t and the name was cut he", "test_user[…]"),
        ('Users.Login(user: "admin", password: "S3cr3t")', "Users.Login(…)"),
        ("org.a.UserTest.login{S3cr3t}", "org.a.UserTest.login{…}"),
        ("Login<S3cr3t>", "Login<…>"),
        ("org.a.UserTest.[1] admin, S3cr3t", "org.a.UserTest.[…]"),
        ("[1] admin, S3cr3t", "[…]"),
        ('testLogin with data set "S3cr3t"', 'testLogin with data set "…"'),
        ("example.org/auth.TestLogin/admin_S3cr3t", "example.org/auth.TestLogin/…"),
        ("[chromium] logs in (S3cr3t)", "[…] logs in (…)"),
        ("SumTest adds()", "SumTest adds()"),
        ("Tests/test_a.py::test_sum", "Tests/test_a.py::test_sum"),
        ("the parser doesn't crash if a < b", "the parser doesn't crash if a < b"),
    ],
)
def test_parameters_are_withheld_in_any_style(name, shown):
    assert without_parameters(name) == shown


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("LoginTest.login user=admin, password=S3cr3t", "LoginTest.login user=…"),
        ("connects to postgres://admin:S3cr3t@db", "connects to postgres://…"),
        ("Users/Login.Works/admin_S3cr3t", "Users/Login.Works/…"),
        ("t.Login.test_user_0_admin_S3cr3t", "t.Login.test_user_0_…"),
        ("tests::login::case_1_S3cr3t", "tests::login::case_1_…"),
        ("Login -- @1.1 admin", "Login -- @…"),
        *((name, name) for name in ("t.test_issue_12_is_fixed", "t.test_sum_1_2d.test_a", "src/a.b/c.py::test_d")),
    ],
)
def test_parameters_with_no_brackets_are_withheld_where_a_runner_marks_them(name, shown):
    assert without_parameters(name) == shown
