"""Made-up build logs, and the Jenkins dressing around them."""

from textwrap import dedent

from bot.triage import read_log

NOTE = "\x1b[8mha:////4Mq1AAAAbm90ZQ==\x1b[0m"
SCRIPT_FAILED = "ERROR: script returned exit code 1\nFinished: FAILURE"


def read(log):
    return read_log([log.encode()])


def text(lines):
    return dedent(lines).strip("\n")


def chatter(count):
    return "\n".join(f"[{n}/{count}] Building CXX object src/error_handling/unit_{n}.cc.o" for n in range(count))


def pipeline(output, *, post="+ docker rm -f build\nError: No such container: build", end=SCRIPT_FAILED):
    """A declarative pipeline whose one working stage prints `output`."""
    return "\n".join(
        [
            "Started by user asha",
            "[Pipeline] Start of Pipeline\n[Pipeline] node\n[Pipeline] {\n[Pipeline] checkout",
            " > git fetch --tags origin # timeout=10",
            "[Pipeline] stage\n[Pipeline] { (Build)\n[Pipeline] sh\n+ ./ci/run.sh",
            text(output),
            "[Pipeline] }\n[Pipeline] // stage\n[Pipeline] stage\n[Pipeline] { (Publish)",
            'Stage "Publish" skipped due to earlier failure(s)' if "FAILURE" in end else "[Pipeline] echo",
            "[Pipeline] }\n[Pipeline] // stage\n[Pipeline] stage\n[Pipeline] { (Declarative: Post Actions)",
            "[Pipeline] sh",
            post,
            "[Pipeline] }\n[Pipeline] // stage\n[Pipeline] }\n[Pipeline] // node\n[Pipeline] End of Pipeline",
            end,
            "",
        ]
    )


def dressed(log):
    """With the timestamps, console notes, colours and line ends of a raw Jenkins log."""
    return "".join(
        f"{NOTE}{line}\r\n"
        if line.startswith("[Pipeline]")
        else f"[2026-08-20T10:15:{number % 60:02}.123Z] \x1b[1;31m{line}\x1b[0m\r\n"
        for number, line in enumerate(log.splitlines())
    )


def nose_on_windows(*, workspace="ut-python-gpu", error="1.352", place="(1, 4, 0)", seed=1804289383):
    return pipeline(rf"""
        test_operator_gpu.test_convolution ... ok
        test_operator_gpu.test_pooling ... [10:15:30] C:\jenkins\src\nn\pool.h:97: Running performance tests
        ok (2.5000s)
        test_operator_gpu.test_deconvolution ... [INFO] Setting test random seeds, use TEST_SEED={seed} to reproduce.
        FAIL
        test_operator_gpu.test_dropout ... SKIP: needs two devices

        ======================================================================
        FAIL: test_operator_gpu.test_deconvolution
        ----------------------------------------------------------------------
        Traceback (most recent call last):
          File "C:\Python3\lib\site-packages\nose\case.py", line 197, in runTest
            self.test(*self.arg)
          File "C:\jenkins\workspace\{workspace}\tests\test_operator.py", line {seed % 999}, in test_deconvolution
            assert_almost_equal(out, expected, rtol=1e-3, atol=1e-3)
        AssertionError:
        Items are not equal:
        Error {error} exceeds tolerance rtol=0.001, atol=0.001.  Location of maximum error:{place}, a={error}, b=-0.02
         a: array([[[ {error}, -8.2e-03, ...,
        -------------------- >> begin captured logging << --------------------
        common: INFO: Setting test random seeds, use TEST_SEED={seed} to reproduce.
        --------------------- >> end captured logging << ---------------------

        ----------------------------------------------------------------------
        Ran 4 tests in {error}s

        FAILED (SKIP=1, failures=1)
    """)


def cmake_under_a_wrapper(*, package="OpenMP_C", workspace="PR-17"):
    error = text(f"""
        -- Could NOT find Doxygen (missing: DOXYGEN_EXECUTABLE)
        CMake Error at /usr/share/cmake-3.22/Modules/FindPackageHandleStandardArgs.cmake:230 (message):
          Could NOT find {package} (missing: {package}_FLAGS {package}_LIB_NAMES)
        Call Stack (most recent call first):
          CMakeLists.txt:412 (find_package)

        -- Configuring incomplete, errors occurred!
    """)
    frames = "".join(f'  File "/ws/{workspace}/ci/build.py", line {n}, in step_{n}\n    run(it)\n' for n in range(40))
    progress = "\n".join(f"build.py: INFO waiting for container {n}" for n in range(200))
    return pipeline(
        f"{chatter(300)}\n{error}\n{progress}\nTraceback (most recent call last):\n{frames}"
        f"subprocess.CalledProcessError: Command '['docker', 'run', '{workspace}']' returned non-zero exit status 1."
    )
