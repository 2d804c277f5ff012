"""Whether a build ended in a fault of the machine or network. In doubt, it did not."""

import re
from itertools import pairwise

from bot.triage.faults import SEEN_BY_JENKINS, reported
from bot.triage.passages import FRAME, NOISE
from bot.triage.tools.servers import CLEANING_COMMAND, COMMAND, SCRIPT_FAILED, SHELL_STEP

_REMOTE = ("network", "registry or mirror", "checkout failed")

_WRONG_NAME = re.compile(
    r"(?i)couldn't find (?:remote ref|any revision)|repository .{0,200}not found|not our ref|could not find artifact"
    r"|pull access denied|manifest unknown|(?:code|error|status|http)\W{1,3}40[134]\b|40[134] (?:not|forb|unauth)"
    r"|blocked mirror|from versions: \d"
)
_STOPPED = re.compile(r"Aborted by |Superseded by |Finished: (?:SUCCESS|UNSTABLE|NOT_BUILT)")
_CLEANS_UP = re.compile(rf"(?:\S++ |\S+>){CLEANING_COMMAND}")
_NEW_STAGE = re.compile(r"\[Pipeline\] \{ \((?!(?i:.*(?:clean|post|notif|tear)))")
_TOOL_GAVE_UP = re.compile(r"\S*make(?:\[\d++\])?: \*\*\*|ninja: build stopped|The command .*non-zero code: [1-9]")
_TESTS_GAVE_UP = re.compile(r"\S*make\S*: \*\*\* .*(?:test|check)\w*+\] Error")
_OVER = re.compile(
    r"Build step '.*' marked build|\[Pipeline\] (?:End of Pipeline|\{ \(Declarative: Post Actions)|Finished: "
    r"|Stage .* skipped due to earlier failure|Performing Post build task|The command .* exited with [1-9]"
)
_STEP_ENDS = re.compile(
    rf"{_OVER.pattern}|{_TOOL_GAVE_UP.pattern}|Failed in branch |\[Pipeline\] \}}|.{{0,30}}script returned exit code"
)
_TRIED_AGAIN = re.compile(r"(?i)is back online|\bretry(?:ing)?\b(?! attempts)|trying again|succe(?:ss|eded)")
_CONSEQUENCE = re.compile(
    r"""(?ix)(?!.*(?:assert|expected|test\ failed|elifecycle))(?:\ {4}|\s*+(?:
        caused(?:\ by)?: | also: | suppressed: | std(?:out|err): | hudson\. | java\.(?:io|nio|net)\. | org\.jenkinsci\.
      | \(jenkins- | github\ has\ been\ notified | sending\ interrupt | error:\ (?:.*no\ workspace|connection)
      | fatal: | please\ (?:make\ sure|submit) | and\ the\ repository | compilation\ terminated | see\ [<'] | [ew]:[ ]
      | npm\ (?:err!|error) | error:\ (?:could\ not\ find\ a\ version|no\ matching\ distribution)
      | \[error\]\ (?:->|\[help|to\ see|re-run|for\ more) | \*\ (?:try|get\ more) | >\ (?:run\ with|get\ more)
      | tar:\ (?:exiting\ with|error\ is\ not) | collect2:\ error | clang\S*+\ error:\ linker\ command
      | another\ git\ process | an\ editor\ opened | are\ terminated\ then | may\ have\ crashed | remove\ the\ file
      | elapsed: | (?:an\ )?http\ errors?\ (?:occurred\ when|are\ often)
      | build\ failed | traceback\ \(most | .*recipe\ for\ target
      | (?=.*\b(?:curl|wget|pip3?|apt-get|git|docker)\b).*exit\ (?:status|code):?\ \d++\W*+$
      | .*(?:could\ not|unable\ to|failed\ to|cannot|can't|error)
        \ (?:fetch|download|clone|pull|connect|write|close|copy|extract|contact)
    ))"""
)
_TROUBLE = re.compile(r"(?i)error|fail|exception|expect|assert|not |n't|missing|invalid|wrong|differ|\bok\b|pass")
_FINAL_ERROR = re.compile(r"(?:ERROR|[\w.$]+(?:Exception|Error)): (?!script returned exit code)")


def infrastructure(tail: list[str], *, after: int = 0) -> str | None:
    """The kind of fault in which these last lines of a log end. Nothing before index `after` can have ended it."""
    faults = reported(tail, after)
    if not faults or any(map(_STOPPED.match, tail)):
        return None
    over = _first(_OVER, tail, 0)
    during = [index for index in faults if index < over]
    last = max(during or faults)
    kind = faults[last]
    script_failed = _first(SCRIPT_FAILED, tail, 0) < len(tail)
    if script_failed and kind in SEEN_BY_JENKINS:
        return None
    if not during and (script_failed or not tail[over].startswith(("[Pipeline]", "Stage "))):
        return None  # Something else failed first, and the fault struck the clean-up.
    if kind in _REMOTE and any(_WRONG_NAME.search(line) for line in tail[max(0, last - 60) : over + 1]):
        return None
    ended = _first(_STEP_ENDS, tail, last + 1)
    certain = (
        not _something_gave_up(tail[: min(faults)])
        and _ends_its_step(tail, last, ended, kind)
        and _only_clean_up_follows(tail, ended, over)
        and _explains_the_verdicts(tail, faults)
    )
    return kind if certain else None


def machine_suspected(tail: list[str], shown: dict[int, str]) -> bool:
    """Whether a fault is reported among the lines that explain the failure, or among the log's very last."""
    return bool(reported(list(shown.values()), 0) or reported(tail, max(0, len(tail) - 60)))


def _first(pattern: re.Pattern[str], lines: list[str], start: int) -> int:
    return next((index for index in range(start, len(lines)) if pattern.match(lines[index])), len(lines))


def _something_gave_up(lines: list[str]) -> bool:
    return any(_TOOL_GAVE_UP.match(line) or SCRIPT_FAILED.match(line) for line in lines)


def _ends_its_step(tail: list[str], fault: int, ended: int, kind: str) -> bool:
    """Nothing but the fault's consequences stands between it and the end of its step."""
    step = tail[fault + 1 : ended]
    if any(COMMAND.match(line) or SHELL_STEP.match(line) for line in step):
        return False
    if kind == "checkout failed":
        return not any(line.startswith((" > git ", "Checking out ", "Retrying")) for line in step)
    if kind not in SEEN_BY_JENKINS and ended == len(tail):
        return False  # The log stops without a verdict, so the build may be going on.
    if ended < len(tail) and _TESTS_GAVE_UP.match(tail[ended]):
        return False  # A test may have provoked the fault on purpose.
    if "Retry(total=0" in tail[fault]:  # pip's last try, which may have worked.
        return any("No matching distribution" in line for line in step) and all(map(_is_consequence, step))
    if _TRIED_AGAIN.search(tail[fault]) and "Max retries" not in tail[fault]:
        return False
    other = [line for line in step if not _is_consequence(line)]
    return len(other) <= 1 and not any(_TROUBLE.search(line) or _TRIED_AGAIN.search(line) for line in other)


def _is_consequence(line: str) -> bool:
    return any(pattern.match(line) for pattern in (NOISE, FRAME, _CONSEQUENCE))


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


def _explains_the_verdicts(tail: list[str], faults: dict[int, str]) -> bool:
    """Each failed branch has a fault of its own, and the pipeline's last word is no other error."""
    branches = [index for index, line in enumerate(tail) if line.startswith("Failed in branch ")]
    if len(branches) > 1 and not all(any(a < fault < b for fault in faults) for a, b in pairwise([-1, *branches])):
        return False
    end = tail.index("[Pipeline] End of Pipeline") if "[Pipeline] End of Pipeline" in tail else len(tail)
    return _first(_FINAL_ERROR, tail, end) == len(tail) or max(faults) > end
