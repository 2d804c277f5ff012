"""`prbot demo`, as a newcomer runs it."""

import os
import pty
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from xml.etree import ElementTree

import pytest

from tests.process import children, environment, until


@pytest.fixture
def demo(tmp_path):
    """Starts the demo. Afterwards, its temporary folder must be gone."""
    (temporary := tmp_path / "temporary").mkdir()

    @contextmanager
    def start(*arguments, variables=None, **options):
        variables = environment({"TMPDIR": str(temporary), "COLUMNS": "200", "PYTHONUTF8": "1"} | (variables or {}))
        options = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | options
        with subprocess.Popen([sys.executable, "-m", "bot", "demo", *arguments], env=variables, **options) as process:
            try:
                yield process
            finally:
                process.terminate()

    yield start
    assert list(temporary.iterdir()) == []


def finish(process, typed=b""):
    output, errors = process.communicate(typed)
    assert (process.returncode, errors) == (0, b"")
    return output.decode()


def assert_in_order(text, *parts):
    for part in parts:
        assert part in text, f"{part!r} does not follow in:\n{text}"
        text = text.partition(part)[2]


def test_the_thread_is_played_whatever_the_environment_says(demo, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        variables = {
            **dict.fromkeys(("HTTP_PROXY", "http_proxy", "ALL_PROXY"), address),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), ""),
            "PRBOT_DATABASE_URL": f"sqlite:///{tmp_path}/the-operators.db",
            "PRBOT_GITHUB_APP_ID": "1",
            "K_SERVICE": "a-host-without-a-disk",
        }
        with demo("--svg", tmp_path / "demo.svg", variables=variables) as process:
            text = finish(process)
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()
    assert_in_order(
        text,
        "Thanks for the pull request, author!",
        "ci/staging is pending: Waiting for approval",
        *("committer │ @prbot ok to test", "staging: queued", "staging #1 passed", "✅ ci/staging is success"),
        *("author │ @prbot why", "flaky: tests.test_upload.test_resume", "✅❌✅✅❌✅✅✅", "TimeoutError"),
        *("triager │ @prbot track", "I opened #2", "opened issue #2: Flaky: tests.test_upload.test_resume"),
        *("author │ @prbot run ci [linux]", "linux: queued", "edited its reply", "linux: passed"),
        *("added the labels Bug, Networking", "👍"),
        "Sorry, stranger",
        "If you meant windows",
        *("$ prbot report example/uploader", "tests.test_upload.test_resume", "flaky, in linux", "#2", "confirmed"),
    )
    assert "\x1b" not in text
    assert not (tmp_path / "the-operators.db").exists()

    picture = (tmp_path / "demo.svg").read_text("utf-8")
    root = ElementTree.fromstring(picture)
    assert "Sorry,\xa0stranger" in "".join(root.itertext())
    assert re.findall(r"\w+://[^\"]+", picture) == ["http://www.w3.org/2000/svg"]
    width, height = map(float, root.get("viewBox").split()[2:])
    assert height < 1.3 * width


def test_a_narrow_ascii_terminal_gets_the_thread_and_piped_comments_get_their_answers(demo):
    typed = "@prbot add [docs]\nsomeone: @prbot remove [docs]\nprbot: hello\ncommitter:\n\x1b[2J[bold]é\n@prbot status"
    with demo("--interactive", variables={"COLUMNS": "36", "PYTHONIOENCODING": "ascii"}) as process:
        text = finish(process, typed.encode())
    assert max(map(len, text.splitlines())) <= 36
    assert "\x1b" not in text
    assert_in_order(
        " ".join(text.replace("?", "").split()),
        *("committer has write access", "added the label Docs", "reacted with", "Sorry, someone"),
        *("prbot speaks for itself", "committer [2J[bold]", "linux: failed"),
    )


def test_at_a_terminal_a_build_ends_while_you_type(demo):
    ours, theirs = pty.openpty()
    seen = bytearray()

    def expect(text):
        while text.encode() not in seen:
            seen.extend(os.read(ours, 4096))
        del seen[: seen.index(text.encode()) + len(text.encode())]

    with demo("-i", stdin=theirs, stdout=theirs, variables={"TERM": "xterm"}) as process:
        os.close(theirs)
        expect("author> ")
        os.write(ours, b"committer: @prbot run ci [failed]\n")
        expect("committer> ")
        os.write(ours, b"@prbot add [fla")
        expect("4 s")
        os.write(ours, b"ky]\n")
        expect("added the label Flaky")
        expect("committer> ")
        os.write(ours, b"\x04")
        assert (process.wait(), process.stderr.read()) == (0, b"")
    os.close(ours)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, "closed pipe"])
def test_an_early_end_leaves_nothing_behind(demo, ending):
    with demo("--interactive") as process:
        process.stdout.readline()
        (server,) = until(lambda: children(process.pid))
        if ending == "closed pipe":
            process.stdout.close()
            process.stdin.close()
        else:
            process.send_signal(ending)
        assert process.wait() != 0
        assert process.stderr.read() == b""
    with pytest.raises(ProcessLookupError):
        os.kill(server, 0)


def test_a_picture_with_no_folder_is_refused_at_once(demo, tmp_path):
    with demo("--svg", tmp_path / "missing" / "demo.svg") as process:
        output, errors = process.communicate()
    assert (process.returncode, output) == (2, b"")
    assert b"there is no folder" in errors
