import gzip
import json

import pytest
from click.testing import CliRunner

from bot.cli import main

LOG = "building\n" * 50 + "--- FAIL: TestSum (0.00s)\n    cart_test.go:9: got 1\n"


def excerpt(*arguments, **options):
    return CliRunner().invoke(main, ["excerpt", *map(str, arguments)], **options)


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "build.log"
    path.write_text(LOG)
    return path


def test_json_is_one_line_a_file_and_a_dash_is_standard_input(log):
    result = excerpt("--json", log, "-", input=LOG)
    first, second = map(json.loads, result.stdout.splitlines())
    assert result.exit_code == 0
    assert (first["file"], first["tests"], first["lines"][-2:]) == (str(log), ["TestSum"], [51, 52])
    assert first["text"].split("\n") == [LOG.split("\n")[number - 1] for number in first["lines"]]
    assert second == {**first, "file": "-"}


def test_unreadable_files_are_named_and_the_rest_are_read(log, tmp_path):
    result = excerpt("--json", tmp_path / "gone.log", tmp_path, log)
    assert result.exit_code == 1
    assert f"cannot read {tmp_path / 'gone.log'}: No such file or directory" in result.stderr
    assert f"cannot read {tmp_path}: " in result.stderr
    assert json.loads(result.stdout)["file"] == str(log)


def test_people_get_numbered_lines_in_colour(log):
    assert "52      cart_test.go:9: got 1" in excerpt(log).stdout
    assert "Failed: TestSum" in excerpt(log).stdout
    assert "\x1b[31mFailed:" in excerpt(log, color=True).stdout


def test_a_log_cannot_control_the_terminal():
    shown = excerpt("-", input="error: a\x1b]0;title\x07b\x1b[2Jc\x08d\x9be\u202ef\x1b\n", color=True).stdout
    assert "error: abcdef\n" in shown


def test_an_empty_log_says_so():
    assert "nothing to show" in excerpt("-", input="").stdout


def test_the_way_that_a_build_ended_is_named():
    assert "could not merge" in excerpt("-", input="ERROR: Pull request 7 : Not mergeable at 1a2b").stdout
    assert "Infrastructure: agent lost" in excerpt("-", input="Agent went offline during the build").stdout


FORMS = {
    "gzip": gzip.compress,
    "gzip in two parts": lambda data: gzip.compress(data[:99]) + gzip.compress(data[99:]),
    "lone CR": lambda data: data.replace(b"\n", b"\r"),
    "lone CR, gzipped": lambda data: gzip.compress(data.replace(b"\n", b"\r")),
    "Actions": lambda data: b"".join(b"2026-08-20T10:15:30.1234567Z " + line for line in data.splitlines(True)),
    "gh": lambda data: b"".join(b"unit\tRun go\t2026-08-20T10:15:30.1Z " + line for line in data.splitlines(True)),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_the_form_of_a_log_changes_nothing(form, log):
    data = f"{LOG}\n    cart_test.go:12: got 2\n".encode()
    log.write_bytes(form(data))
    plain = json.loads(excerpt("--json", "-", input=data).stdout)
    assert json.loads(excerpt("--json", "-", input=form(data)).stdout) == plain
    assert json.loads(excerpt("--json", log).stdout) == {**plain, "file": str(log)}


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (gzip.compress(LOG.encode())[:-20], "damaged or cut short"),
        (b"\x1f\x8b\x08" + b"\0" * 7 + b"\xff" * 30, "damaged or cut short"),
        (b"PK\x03\x04 and so on", "unpack it first"),
        (LOG.encode("utf-16"), "save it as UTF-8"),
    ],
    ids=["cut short", "damaged", "zip", "UTF-16"],
)
def test_a_file_that_is_not_text_is_an_error(data, why):
    result = excerpt("-", input=data)
    assert (result.exit_code, result.stdout) == (1, "")
    assert why in result.stderr
