"""Three failures that cost Apache MXNet's contributors days. The logs are made up, in the tools' formats."""

from tests.why.staging import shell, verdicts

DECONVOLUTION = "test_operator_gpu.test_deconvolution"


def nose(error=None):
    ran = f"test_operator_gpu.test_convolution ... ok\r\n{DECONVOLUTION} ... {'FAIL' if error else 'ok'}\r\n"
    if not error:
        return {"result": "SUCCESS", "log": f"{ran}\r\nRan 2 tests in 812.403s\r\n\r\nOK\r\n"}
    details = [
        *("=" * 70, f"FAIL: {DECONVOLUTION}", "-" * 70, "Traceback (most recent call last):"),
        '  File "C:\\jenkins\\workspace\\ut-python-gpu\\tests\\python\\test_operator.py", line 1412, in check',
        "    assert_almost_equal(out, expected, rtol=1e-3)",
        *("AssertionError: ", "Items are not equal:", f"Error {error} exceeds tolerance rtol=0.001000, atol=0.001000."),
        *("", "-" * 70, "Ran 2 tests in 790.118s", "", "FAILED (failures=1)"),
    ]
    return {"result": "FAILURE", "log": shell(ran + "\r\n".join(details))}


def openmp(workspace):
    frames = "".join(f'  File "ci/build.py", line {n}, in step_{n}\n    return step_{n + 1}()\n' for n in range(40))
    output = f"""
-- The C compiler identification is GNU 8.3.0
CMake Error at /usr/share/cmake/Modules/FindPackageHandleStandardArgs.cmake:137 (message):
  Could NOT find OpenMP_C (missing: OpenMP_C_FLAGS OpenMP_C_LIB_NAMES)
Call Stack (most recent call first):
  CMakeLists.txt:412 (find_package)

-- Configuring incomplete, errors occurred!
See also "/home/jenkins/workspace/{workspace}/build/CMakeFiles/CMakeOutput.log".
Traceback (most recent call last):
{frames}subprocess.CalledProcessError: Command '['docker', 'run', 'build.armv7']' returned non-zero exit status 1.
"""
    return {"result": "FAILURE", "log": shell(output)}


def slowest(seconds):
    table = (
        f"{seconds}s call     tests/test_optimizer.py::test_sparse_adam\n88.20s call     tests/test_rnn.py::test_lstm"
    )
    return {
        "result": "SUCCESS",
        "log": f"===== slowest 50 durations =====\n{table}\n===== 912 passed in 3120.55s =====",
    }


def test_a_missed_tolerance_that_passed_on_a_rerun_has_never_been_seen_on_master(make_stage):
    stage = make_stage(jobs=["windows-gpu"])
    stage.base(*[nose()] * 6)
    failed, passed = stage.build(nose(1.274)), stage.build(nose())
    reply = stage.why()
    assert verdicts(reply) == ["flaky"]
    assert f"`{DECONVOLUTION}`" in reply
    assert stage.link(failed) in reply
    assert stage.link(passed) in reply
    assert "`master` has never shown it in 6 runs, so it may be this pull request's doing" in reply
    assert "run ci" not in reply


def test_a_missed_tolerance_comes_with_its_record_on_master(make_stage):
    stage = make_stage(jobs=["windows-gpu"])
    _, seen, *_ = stage.base(nose(), nose(3.019), nose(), nose())
    stage.build(nose())
    stage.build(nose(1.274))
    reply = stage.why()
    assert verdicts(reply) == ["flaky"]
    assert f"`master` has shown it in 1 of 4 runs: [build 2]{stage.link(seen)}" in reply
    assert reply.splitlines()[0].endswith("`@mxnet-bot run ci [windows-gpu]`.")


def test_a_missing_openmp_is_broken_on_master_and_no_rerun_will_help(make_stage):
    stage = make_stage(jobs=["edge"])
    _, *broken = stage.base({"result": "SUCCESS"}, openmp("edge_master"), openmp("edge_master@2"))
    for _ in range(4):
        stage.build(openmp("edge_PR-1"))
    reply = stage.why()
    assert verdicts(reply) == ["broken on base"]
    assert "Could NOT find OpenMP_C" in reply.partition("<details>")[2]
    assert all(stage.link(build) in reply for build in broken)
    assert "✅❌❌" in reply
    assert "A rerun will not help" in reply
    assert "run ci" not in reply


def test_a_missing_openmp_shows_in_other_pull_requests_before_master_is_built_again(make_stage):
    stage = make_stage(jobs=["edge"])
    stage.base({"result": "SUCCESS"})
    others = stage.others(openmp("edge_PR-9"), "ben", "chen", "dara")
    stage.build(openmp("edge_PR-1"))
    reply = stage.why()
    assert verdicts(reply) == ["broken on base"]
    assert all(stage.link(build) in reply for build in others)
    assert "A rerun will not help" in reply


def test_a_test_that_takes_three_times_as_long_is_named_although_the_build_is_green(stage):
    stage.base(slowest(149.70), slowest(151.02), slowest(155.31))
    stage.build(slowest(461.33))
    reply = stage.why()
    assert "`tests/test_optimizer.py::test_sparse_adam` in `unix-cpu`: 461 s, against 151 s" in reply
    assert "test_lstm" not in reply
    assert "passed" in reply
    assert verdicts(reply) == []
