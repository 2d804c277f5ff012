"""CI servers and shells: where steps start and end, and what the server itself reports."""

import re

from bot.triage.rules import LineRole, Rule, Tool, error, harmless, verdict

CLEANING_COMMAND = (
    r"(?:sudo )?(?:rm|rmdir|del|kill|pkill|\S*clean\S*+|exit|echo|df|du|chown|set|trap|ccache"
    r"|docker(?:[ -]compose| container| image| system| network| volume)? "
    r"(?:rmi?|kill|stop|down|prune|ps|logs|logout))(?: |$)"
)
"""A shell command that tidies up or reports, and so may well follow a failure."""

COMMAND = re.compile(r"\++ |\$ |[A-Za-z]:\\[^>]*+>|Step \d++/\d++ : ")
SHELL_STEP = re.compile(r"\[Pipeline\] (?:sh|bat|powershell|pwsh)$|\[[^\]]++\] \$ ")
SCRIPT_FAILED = re.compile(r"(?:ERROR: |hudson\.AbortException: )?script returned exit code [1-9]")
"""A negative code is Jenkins losing the script."""

_RED = r"(?:FAILURE|UNSTABLE|ABORTED)\b"
_OTHER_BUILD = r"(?P<name>\S.*?) #(?P<number>\d{1,9})\b.*?"
OTHER_BUILD_FAILED = (
    error(" completed: ", rf"Build {_OTHER_BUILD} completed: {_RED}", 8, after=0),
    error(" completed with status", rf"(?:[\w.]++: )*+{_OTHER_BUILD} completed with status {_RED}", 8, after=0),
    error(" completed. result was", rf"{_OTHER_BUILD} completed\. Result was {_RED}", 8, after=0),
    error(" completed with result", rf"(?P<name>\S.*?) completed with result {_RED}", 8, after=0),
    error(
        "finished build : ",
        rf"Finished Build : #?(?P<number>\d{{1,9}})\b.*? of Job : (?P<name>.+?) with status ?: ?{_RED}",
        8,
        after=0,
    ),
)
"""What the `build` step (twice), a parameterized trigger, a matrix parent and a MultiJob say of a child build."""
OTHER_BUILD_STARTED = harmless("starting building: ", r"Starting building: ")
OTHER_BUILD_PASSED = harmless(" completed: success", r"Build .* completed: SUCCESS")

SERVERS = (
    Tool("Jenkins, about other builds", *OTHER_BUILD_FAILED, OTHER_BUILD_STARTED, OTHER_BUILD_PASSED),
    Tool(
        "Jenkins",
        harmless("reference path|no rebase in", r"ERROR: Reference path does not exist|.*No rebase in progress"),
        harmless(" # timeout=", r"> git .* # timeout=\d"),
        Rule(LineRole.COMMAND, "[pipeline] ", r"\[Pipeline\] (?:checkout|git|retry|parallel)$"),
        Rule(LineRole.COMMAND, "] $ ", r"\[[^\]]++\] \$ "),
        Rule(LineRole.CLEANUP, "post actions", r"\[Pipeline\] \{ \(Declarative: Post Actions\)"),
        Rule(LineRole.CLEANUP, "due to earlier failure", r'Stage ".*" skipped due to earlier failure'),
        Rule(LineRole.CLEANUP, "post build task", r"Performing Post build task"),
        Rule(
            LineRole.STEP_FAILED, "marked build as|changed build result", r"Build step '.*' (?:marked|changed) build "
        ),
        Rule(LineRole.STEP_FAILED, "failed in branch", r"Failed in branch "),
        Rule(LineRole.LAST_WORD, "end of pipeline", r"\[Pipeline\] End of Pipeline"),
        Rule(LineRole.RETRY, "\nretrying\n", r"Retrying$"),
        verdict("script returned exit", r"(?:ERROR: |hudson\.AbortException: )?script returned exit code"),
        error(
            "test report|no workspace for|no artifacts found",
            r".*(?:No test report files were found|none of them are new|no workspace for|No artifacts found)",
            0.5,
        ),
        error("mergeable|merge cleanly", r"(?:ERROR|hudson\S++) .*(?:Not mergeable at|does not merge cleanly)", 12),
        error("stderr: ", r"stderr: \S", 9, before=1, after=6, until=r"\s*$|\s+at "),
        error("remote repo", r"ERROR: Error (?:fetching|cloning) remote repo", 6, after=1, until="$"),
        error("due to timeout|build timed out", r"Cancelling nested steps due to timeout|Build timed out", 9, before=6),
        error("timeout has been exceeded", r"Timeout has been exceeded", 3),
        error(
            "unstable|quality gate",
            r".*(?:Setting build (?:status|result) to UNSTABLE|[Qq]uality gates? .{0,40}(?:missed|[Ff]ailed))",
            8,
            before=2,
        ),
        error("workflowscript: ", r"WorkflowScript: \d++: ", before=1),
        error(
            "went offline|agent was removed|agent to come back|touching the log|apparently never|live filepath",
            r".*(?:Agent went offline|Agent was removed|waiting for agent to come back|Unable to create live FilePath"
            r"|does not seem to be touching the log|process apparently never started)",
            9,
        ),
    ),
    Tool(
        "Travis CI",
        Rule(LineRole.STEP_PASSED, '" exited with 0', r'.*" exited with 0\.$'),
        Rule(LineRole.STEP_FAILED, "exited with ", r'.*" (?:failed and )?exited with [1-9]\d*+(?:\.| during .*)$'),
        Rule(LineRole.RETRY, "failed. retrying", r'.*" failed\. Retrying, \d'),
        verdict(" times.", r'.*" failed \d++ times\.$'),
        verdict("your build ", r"Done\. Your build exited|Your build has been stopped"),
        error(
            "no output has been|exceeded the maximum",
            r"No output has been received in|The (?:job|log) (?:length has )?exceeded the maximum",
            12,
            before=4,
            after=3,
            until="(?!)",
        ),
    ),
    Tool(
        "GitHub Actions, GitLab CI",
        Rule(LineRole.COMMAND, "##[group]run", r"##\[group\]Run "),
        Rule(
            LineRole.STEP_FAILED,
            "process completed with|job failed",
            r"\S*? ?Process completed with exit|ERROR: Job fail",
        ),
        Rule(LineRole.CLEANUP, "post job cleanup|running after_script", r"Post job cleanup|Running after_script"),
    ),
    Tool(
        "shells",
        harmless("\n+ |\n++ ", rf"\+\+? {CLEANING_COMMAND}"),
        harmless("(ignored)", r".*Error \d++ \(ignored\)"),
        Rule(LineRole.COMMAND, ":\\", r"[A-Za-z]:\\[^>]*+>\S"),
        Rule(LineRole.COMMAND, "\n$ |\n+ |\n++ ", r"(?:\$|\+\+?) (?:[a-z./\[:'\"]|[A-Z_]++=)"),
        error(
            "not found|: no such file|permission denied|syntax error|unbound variable|bad interpreter",
            r"(?:\S+: (?:line )?\d++|\S*sh|env|sudo): .*"
            r"(?:not found|No such file or directory|Permission denied|[Ss]yntax error|unbound variable|bad interp)",
            6,
        ),
        error("is not recognized as", r".* is not recognized as (?:an internal|the name|a name)", 7, after=2),
        error(
            "segmentation fault|core dumped|killed|bus error|illegal instruction|abort trap",
            r".*(?:Segmentation fault|\(core dumped\)|\d +Killed\b|Bus error|Illegal instruction|Abort trap)|Killed$",
            7,
            before=4,
        ),
        error(" char:", r"At \S.*:\d++ char:\d++$", 4.5, before=1, after=6, until=r"\s*[^\s+]|$"),
    ),
)
