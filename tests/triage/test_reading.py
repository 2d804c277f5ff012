import json
import tracemalloc
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.triage import Reading, read_log
from bot.triage.tools import RULES
from tests.triage.logs import chatter, cmake_under_a_wrapper, dressed, nose_on_windows, pipeline, read

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
COMPILER_ERROR = "src/net.cc:12:5: error: 'socket_t' was not declared in this scope"
LONG_LOG = pipeline(f"{chatter(1100)}\nnaïve ✓\n{COMPILER_ERROR}\n{chatter(1100)}")


def test_a_tolerance_missed_under_nose_on_windows():
    reading = read(dressed(nose_on_windows()))
    [failure] = reading.failures
    assert failure.name == "test_operator_gpu.test_deconvolution"
    assert "exceeds tolerance" in failure.message
    assert "exceeds tolerance" in reading.text
    assert tuple(reading.passed) == ("test_operator_gpu.test_convolution", "test_operator_gpu.test_pooling")

    again = read(nose_on_windows(workspace="ut-python-gpu@2", error="17.04", place="(0, 12, 3, 3)", seed=42))
    assert again.failures[0].signature == failure.signature is not None
    assert again.signature == reading.signature


def test_cmake_s_error_is_found_far_above_the_wrapper_s_traceback():
    reading = read(dressed(cmake_under_a_wrapper()))
    assert "Could NOT find OpenMP_C" in reading.text
    assert reading.text.count("build.py") <= 1
    assert reading.failures == ()
    assert reading.signature == read(cmake_under_a_wrapper(workspace="master")).signature
    assert reading.signature != read(cmake_under_a_wrapper(package="OpenCV")).signature


def test_a_green_build_gives_its_slowest_tests():
    output = """
        ======================= slowest 50 durations =======================
        461.20s call     tests/test_optimizer.py::test_sparse_adam
        12.00s setup    tests/test_optimizer.py::test_sgd
        3.25s call     tests/test_optimizer.py::test_sgd
        ======================= 2 passed in 480.00s ========================
    """
    reading = read(pipeline(output, end="Finished: SUCCESS"))
    assert reading.durations == {
        "tests/test_optimizer.py::test_sparse_adam": 461.2,
        "tests/test_optimizer.py::test_sgd": 3.25,
    }
    assert (reading.failures, reading.signature) == ((), None)


def test_an_unknown_tool_s_error_beats_the_clean_up():
    post = "\n".join(f"Error: could not remove volume v{n}" for n in range(100))
    reading = read(pipeline(f"{chatter(100)}\nfrob: cannot reticulate spline 'alpha'", post=post))
    assert "frob: cannot reticulate spline 'alpha'" in reading.text
    assert "volume" not in reading.text


def test_a_failed_branch_is_found_among_the_output_of_others():
    reading = read(pipeline(f"{COMPILER_ERROR}\n+ make docs\nFailed in branch clang\n{chatter(3000)}"))
    assert COMPILER_ERROR in reading.text
    assert reading.signature == read(pipeline(COMPILER_ERROR)).signature


def test_branch_labels_are_removed():
    reading = read("[Pipeline] { (Branch: unix cpu)\n[unix cpu] --- FAIL: TestAdd (0.00s)\n[other] kept\n")
    assert reading.text == "--- FAIL: TestAdd (0.00s)\n[other] kept"


def test_the_pipeline_s_own_error_is_shown():
    assert "ERROR: no changelog entry" in read(pipeline("", end="ERROR: no changelog entry\nFinished: FAILURE")).text


def test_errors_of_a_step_that_passed_are_left_out():
    log = f'{COMPILER_ERROR}\nThe command "probe" exited with 0.\n$ lint\nbad tab\nThe command "lint" exited with 1.\n'
    assert read(log).lines == (3, 4, 5)


def test_a_progress_bar_is_one_line_and_shows_its_last_state():
    reading = read(f"10%\r50%\r{COMPILER_ERROR}\r\n")
    assert (reading.lines, reading.text) == ((1,), COMPILER_ERROR)


def test_an_empty_log():
    assert read_log([]) == read_log([b"", b"\n\n"]) == Reading()


@pytest.mark.parametrize("log", [nose_on_windows(), cmake_under_a_wrapper(), LONG_LOG], ids=["nose", "cmake", "long"])
def test_dressing_changes_nothing_and_text_agrees_with_lines(log):
    reading = read(log)
    assert reading.text.split("\n") == [log.split("\n")[number - 1] for number in reading.lines]
    assert read(dressed(log)) == reading
    assert read("\ufeff" + log.replace("\n", "\r\n")) == reading
    assert read(log.replace("\n", " \n")) == reading
    assert read(log.rstrip("\n")) == reading


def test_a_byte_order_mark_does_not_hide_the_first_line():
    assert read_log([b"\xef", b"\xbb\xbf--- FAIL: TestAdd (0.00s)"]).failures[0].name == "TestAdd"


@settings(quick, max_examples=15)
@given(st.lists(st.integers(0, 250_000), max_size=20))
def test_chunk_boundaries_change_nothing(cuts):
    data = dressed(LONG_LOG).encode()
    assert read_log(data[a:b] for a, b in pairwise([0, *sorted(cuts), len(data)])) == read_log([data])


def test_one_byte_at_a_time():
    data = dressed(nose_on_windows()).encode()
    assert read_log(bytes([byte]) for byte in data) == read_log([data])


@pytest.mark.parametrize("lines_before", range(1090, 1130, 5))
def test_an_error_is_whole_wherever_a_block_ends(lines_before):
    error = "--- FAIL: TestAdd (0.00s)\n" + "".join(f"    add_test.go:9: case {n}\n" for n in range(20))
    assert error.rstrip() in read(f"{chatter(lines_before)}\n{error}").text


PIECES = [cue.encode() for rule in RULES for cue in rule.cues.split("|")] + dressed(nose_on_windows()).encode().split()


@quick
@given(st.lists(st.sampled_from(PIECES) | st.sampled_from([b"\n", b"\r", b" "]) | st.binary(max_size=5), max_size=150))
def test_any_bytes_give_a_well_formed_reading(pieces):
    reading = read_log(pieces)
    assert len(reading.lines) <= 30
    assert list(reading.lines) == sorted(set(reading.lines))
    assert all(1 <= number <= b"".join(pieces).count(b"\n") + 1 for number in reading.lines)
    assert reading.text.count("\n") == max(0, len(reading.lines) - 1)
    assert not set(reading.text) & set("\x1b\r\0\x9b")
    assert json.loads(json.dumps(reading.text, ensure_ascii=False).encode()) == reading.text


def test_a_huge_line_is_cut_and_counts_as_one():
    reading = read_log([b"error: ", *[b"x " * 500_000] * 10, f"\n{COMPILER_ERROR}\n".encode()])
    assert reading.lines == (1, 2)
    assert [len(line) for line in reading.text.split("\n")] == [300, len(COMPILER_ERROR)]


def test_memory_does_not_grow_with_the_log():
    def peak(repeats):
        chunk = f"{chatter(1000)}\n{COMPILER_ERROR}\n".encode()
        tracemalloc.start()
        read_log(chunk for _ in range(repeats))
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(160) < peak(40) * 1.3
