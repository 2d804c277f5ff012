"""Decides whether a fault of the machine or network ended a build.

It did if a line reports one, the failed step ends with that fault's consequences, and only clean-up follows. A wrong
"not your fault" is the worst answer, so in any doubt the machine is only suspected.
"""

import re
from itertools import pairwise

from bot.triage.consequences import unexplained
from bot.triage.faults import SEEN_BY_JENKINS, TRANSIENT, Fault, has_weak_sign, names_a_fault, reported
from bot.triage.passages import Passage
from bot.triage.signatures import statement_of
from bot.triage.tools import FINDINGS
from bot.triage.tools.servers import CLEANING_COMMAND, COMMAND, SCRIPT_FAILED, SHELL_STEP

_REMOTE = (Fault.NETWORK, Fault.REGISTRY, Fault.CHECKOUT)

_WRONG_NAME = re.compile(
    r"(?i)couldn't find (?:remote ref|any revision)|repository .{0,200}not found|not our ref|could not find artifact"
    r"|pull access denied|manifest unknown|(?:code|error|status|http)\W{1,3}4(?:0[0134]|13)\b"
    r"|40[134] (?:not|forb|unauth)|blocked mirror|from versions: \d"
)
_STOPPED = re.compile(r"Aborted by |Superseded by |Finished: (?:SUCCESS|UNSTABLE|NOT_BUILT)")
_CLEANS_UP = re.compile(rf"(?:\S++ |\S+>){CLEANING_COMMAND}")
_NEW_STAGE = re.compile(r"\[Pipeline\] \{ \((?!(?i:.*(?:clean|post|notif|tear)))")
_TOOL_GAVE_UP = re.compile(
    r"\S*make(?:\[\d++\])?: \*\*\*|ninja: build stopped|The command .*non-zero code: [1-9]"
    r"|ERROR: (?:process .* did not complete successfully|executor failed running)|(?i:.{0,60}failed to solve\b)"
)
_TESTS_GAVE_UP = re.compile(r'\S*make\S*: \*\*\* .*(?:test|check)\w*+\] Error|.*process ".*(?:\b|py)test\b(?![-/.])')
_OVER = re.compile(
    r"Build step '.*' marked build|\[Pipeline\] (?:End of Pipeline|\{ \(Declarative: Post Actions)|Finished: "
    r"|Stage .* skipped due to earlier failure|Performing Post build task|The command .* exited with [1-9]"
    r"|(?:##\[error\])?Process completed with exit code|Post job cleanup|ERROR: Job failed"
)
_NEXT_ACTION = re.compile(r"##\[group\]Run |Post job cleanup")
_STEP_ENDS = re.compile(
    rf"{_OVER.pattern}|{_TOOL_GAVE_UP.pattern}|Failed in branch |\[Pipeline\] \}}|.{{0,30}}script returned exit code"
)
_TRIED_AGAIN = re.compile(r"(?i)is back online|\bretry(?:ing)?\b(?! attempts)|trying again|succe(?:ss|eded)")
_LAST_TRY = re.compile(r"Max retries|did not complete successfully")
_FAILED_WRITE = re.compile(
    r"(?i)error (?:while )?(?:writ|creat|stor)ing|(?:cannot|could not|unable to) (?:write|create)\b(?! an? )"
)
_NAMES_A_PROBLEM = re.compile(r"(?i)expect|assert|missing|invalid|wrong|differ")
_TROUBLE = re.compile(r"(?i)error|fail|exception|expect|assert|not |n't|missing|invalid|wrong|differ|\bok\b|pass")
_FINAL_ERROR = re.compile(r"(?:ERROR|[\w.$]+(?:Exception|Error)): (?!script returned exit code)")


_DECORATION = re.compile(r"(?:##\[error\]|\d++\.\d{1,3} |#\d++ (?=ERROR))")
"""What an Actions runner or BuildKit puts before a tool's line."""
_CLOSING_ADVICE = re.compile(r"\[ERROR\] \[Help \d|BUILD FAILED in |npm (?:ERR!|error) A complete log")
_NAMES_A_PROBLEM_OR_CHECK = re.compile(rf"{_NAMES_A_PROBLEM.pattern}|test|lint|check")
_EXIT_TRAP = re.compile(rf"\++ (?:\w*clean_?up\w*+(?: |$)|(?!set |\S*clean){CLEANING_COMMAND})")
_FAILS_ON_PURPOSE = re.compile(r"\++ (?:exit|echo)\b")
_NINJA_PROGRESS = re.compile(r"\[\d++/\d++\] ")
_NEAR_THE_END = 60  # Lines.


def infrastructure(tail: list[str], causes: list[Passage], *, after: int = 0) -> Fault | None:
    """The kind of fault in which these last lines of a log end. Nothing before index `after` can have ended it."""
    if not names_a_fault(tail[after:]) or any(map(_blames_the_code, causes)):
        return None
    tail, over = _undecorated(tail), _end_of_work(tail)
    faults = reported(tail, after)
    if not faults or any(map(_STOPPED.match, tail)):
        return None
    during = [index for index in faults if index < over]
    last = max(during or faults)
    kind = faults[last]
    if _has_another_cause(tail, last, over, kind):
        return None
    ended = _first(_STEP_ENDS, tail, last if _TOOL_GAVE_UP.match(tail[last]) else last + 1)
    if during:
        ended = min(ended, over)
    if _something_gave_up(tail[: min(faults)]):
        return None
    disk_reports = [index for index in during if faults[index] == Fault.DISK]
    fatal = _ends_its_step(tail, last, ended, kind) or (
        kind == Fault.DISK and _disk_stayed_full(tail, disk_reports, ended, causes)
    )
    return (
        kind if fatal and _only_clean_up_follows(tail, ended, over) and _explains_the_verdicts(tail, faults) else None
    )


def _has_another_cause(tail: list[str], fault: int, over: int, kind: Fault) -> bool:
    """Whether the log shows that the build failed by its own doing. `fault` and `over` are indexes into `tail`."""
    script_failed = _first(SCRIPT_FAILED, tail, 0) < len(tail)
    if script_failed and kind in SEEN_BY_JENKINS:  # Jenkins reports those itself, with no script's exit code.
        return True
    if fault >= over and (script_failed or not tail[over].startswith(("[Pipeline]", "Stage "))):
        return True  # Something else failed first, and the fault struck the clean-up.
    return kind in _REMOTE and any(map(_WRONG_NAME.search, tail[max(0, fault - _NEAR_THE_END) : over + 1]))


def machine_suspected(tail: list[str], shown: list[str], *, after: int = 0) -> bool:
    """Whether there is any sign of a machine's fault. `shown` is the excerpt, and `after` is as for `infrastructure`.

    Builds get over a network's hiccups all the time, so those count only in the excerpt or just before the end.
    """
    if has_weak_sign(shown) or reported(shown):
        return True
    faults = reported(tail, after)
    if not faults:
        return False
    over = _end_of_work(tail)
    came_back = any("is back online" in line for line in tail[max(faults) :])
    return any(
        over - _NEAR_THE_END <= index <= over if kind in TRANSIENT else kind != Fault.AGENT or not came_back
        for index, kind in faults.items()
    )


def _blames_the_code(cause: Passage) -> bool:
    """A compiler can run into a full disk. A fault that a checker names, such as a dead link's, is what it found."""
    return cause.rule in FINDINGS or (cause.rule.weight >= 10 and not _is_about_the_machine(cause))


def _is_about_the_machine(cause: Passage) -> bool:
    statement = statement_of(cause)
    return names_a_fault(statement) or any(map(_FAILED_WRITE.search, statement))


def _undecorated(lines: list[str]) -> list[str]:
    return [line[found.end() :] if (found := _DECORATION.match(line)) else line for line in lines]


def _end_of_work(tail: list[str]) -> int:
    """The index of the line from which the build only cleans up and reports."""
    over = _first(_OVER, tail, 0)
    # An Action that fails ends with an error of its own, and no exit code.
    errors = (index for index, line in enumerate(tail[:over]) if line.startswith("##[error]"))
    return next((index + 1 for index in errors if _NEXT_ACTION.match("".join(tail[index + 1 : index + 2]))), over)


def _first(pattern: re.Pattern[str], lines: list[str], start: int) -> int:
    return next((index for index in range(start, len(lines)) if pattern.match(lines[index])), len(lines))


def _something_gave_up(lines: list[str]) -> bool:
    return any(_TOOL_GAVE_UP.match(line) or SCRIPT_FAILED.match(line) for line in lines)


def _ends_its_step(tail: list[str], fault: int, ended: int, kind: Fault) -> bool:
    """Nothing but the fault's consequences stands between it and the end of its step."""
    step = _without_exit_trap(tail[fault + 1 : ended])
    if any(COMMAND.match(line) or SHELL_STEP.match(line) for line in step):
        return False
    if kind == Fault.CHECKOUT:
        return not any(line.startswith((" > git ", "Checking out ", "Retrying")) for line in step)
    if kind not in SEEN_BY_JENKINS and ended == len(tail):
        return False  # The log stops without a verdict, so the build may be going on.
    if ended < len(tail) and _TESTS_GAVE_UP.match(tail[ended]):
        return False  # A test may have provoked the fault on purpose.
    if ended < len(tail) and tail[ended].startswith("ninja: "):  # It lets the commands that are under way finish.
        step = [line for line in step if not _NINJA_PROGRESS.match(line)]
    return _all_follows_from(tail[fault], step)


def _all_follows_from(fault: str, step: list[str]) -> bool:
    """Whether the rest of a step's output is this fault's consequences, with no sign that another try worked."""
    other = unexplained(step)
    if "Retry(total=0" in fault:  # pip's last try, which may have worked.
        return any("No matching distribution" in line for line in step) and not other
    if _TRIED_AGAIN.search(fault) and not _LAST_TRY.search(fault):
        return False
    if len(other) != 1:
        return not other
    # Once a tool has given up, the script that ran it may say so in a line of its own.
    gave_up = any(map(_CLOSING_ADVICE.match, step[: step.index(other[0])]))
    trouble = _NAMES_A_PROBLEM_OR_CHECK if gave_up else _TROUBLE
    return not trouble.search(other[0]) and not _TRIED_AGAIN.search(other[0])


def _without_exit_trap(step: list[str]) -> list[str]:
    """Leaves out the commands with which a failed script tidies up, unless one of them went wrong itself."""
    start = _first(COMMAND, step, 0)
    if start == len(step) or _FAILS_ON_PURPOSE.match(step[start]):
        return step
    commands = [line for line in step[start:] if COMMAND.match(line)]
    output = (line for line in step[start:] if not any(line.strip() in command for command in commands))
    echoed = (line for line in commands if " echo " in line and not names_a_fault([line]))
    is_trap = all(map(_EXIT_TRAP.match, commands)) and not any(map(_TROUBLE.search, output))
    return step[:start] if is_trap and not any(map(_NAMES_A_PROBLEM_OR_CHECK.search, echoed)) else step


def _disk_stayed_full(tail: list[str], reports: list[int], ended: int, causes: list[Passage]) -> bool:
    """Write after write failed in the step that failed, and no tool found anything else wrong.

    A full disk does not get better by itself, so it explains a failure even where the script carried on for a while.
    """
    if ended == len(tail) or _TESTS_GAVE_UP.match(tail[ended]):
        return False
    needed = [index for index in reports if "cache" not in tail[index].lower()]  # A build can do without its cache.
    return (
        len(needed) >= 3
        and not any(COMMAND.match(line) or SHELL_STEP.match(line) for line in tail[needed[-1] : ended])
        and all(_is_about_the_machine(cause) for cause in causes if cause.rule.weight > 5)
        and not any(map(_NAMES_A_PROBLEM.search, unexplained(tail[max(needed[-1] + 1, ended - 5) : ended])))
    )


def _only_clean_up_follows(tail: list[str], ended: int, over: int) -> bool:
    """A build that went on to other work survived the fault."""
    in_failed_script = ended < len(tail) and bool(_TOOL_GAVE_UP.match(tail[ended]))
    for index in range(ended, over):
        line, following = tail[index], "".join(tail[index + 1 : index + 2])
        if line == "Retrying" or "is back online" in line or (_NEW_STAGE.match(line) and index + 1 != over):
            return False
        if line.startswith("[Pipeline] "):
            in_failed_script = False
        if SHELL_STEP.match(line) and not _CLEANS_UP.match(following):
            return False
        if COMMAND.match(line) and not in_failed_script and not _CLEANS_UP.match(line):
            return False
    return True


def _explains_the_verdicts(tail: list[str], faults: dict[int, Fault]) -> bool:
    """Each failed branch has a fault of its own, and the pipeline's last word is no other error."""
    branches = [index for index, line in enumerate(tail) if line.startswith("Failed in branch ")]
    if len(branches) > 1 and not all(any(a < fault < b for fault in faults) for a, b in pairwise([-1, *branches])):
        return False
    if sum(line.startswith("Process completed with exit code") for line in tail) > 1:
        return False  # Two steps of an Actions job failed, and the fault explains only one.
    end = tail.index("[Pipeline] End of Pipeline") if "[Pipeline] End of Pipeline" in tail else len(tail)
    return _first(_FINAL_ERROR, tail, end) == len(tail) or max(faults) > end
