"""Whether a build ended in a fault of the machine or network, or in a merge conflict. In doubt, neither."""

import re
from itertools import takewhile

from bot.triage.passages import FRAME, NOISE

FAULTS = {
    "agent lost": (
        "channelclosedexception",
        "requestabortedexception",
        "unexpected termination of the channel",
        "' is disconnected",
        "agent went offline during the build",
        "agentofflineexception",
        "removednodelistener",
        "unable to create live filepath",
        "agent was removed",
        "timeout waiting for agent to come back",
    ),
    "shell step lost": (
        "wrapper script does not seem to be touching the log file",
        "process apparently never started",
        "failed to exec spawn helper",
    ),
    "disk full or broken": (
        "no space left on device",
        "there is not enough space on the disk",
        "failed to create a temp file on",
        "unable to produce a script file",
        "disk quota exceeded",
    ),
    "out of memory": (
        "oomkilled",
        "killed signal terminated program",
        "internal compiler error: killed",
        "ld terminated with signal 9",
        "cannot allocate memory",
        "compiler is out of heap space",
    ),
    "stale workspace": ("index.lock': file exists", "detected dubious ownership", "ebusy: resource busy or locked"),
    "checkout failed": (
        "error fetching remote repo",
        "error cloning remote repo",
        "maximum checkout retry attempts reached",
        "fatal: early eof",
        "error: rpc failed",
    ),
    "network": (
        "could not resolve host",
        "temporary failure in name resolution",
        "temporary failure resolving",
        "connection timed out",
        "connection reset by peer",
        "network is unreachable",
        "tls handshake timeout",
        "read timed out",
        "connect timed out",
        "etimedout",
        "econnreset",
        "eai_again",
    ),
    "registry or mirror": (
        "toomanyrequests",
        "hash sum mismatch",
        "bad gateway",
        "service unavailable",
        "gateway timeout",
        "gateway time-out",
        "returned error: 502",
        "returned error: 503",
        "returned error: 504",
        "could not transfer artifact",
    ),
}
"""Each kind of fault, with the lower-case words that tell it."""

_REPORTED_BY_JENKINS = ("agent lost", "shell step lost", "checkout failed")
_REMOTE = ("network", "registry or mirror", "checkout failed")

_LOOK_ALIKE = re.compile(
    r"(?i)localhost|127\.0\.0\.1|\[?::1\b|\bwarn(?:ing)?\b(?!.*Retry\(total=0)|simulat|inject|\bmock|\bfake"
    r"|\bexpect|assert|ignor|\btest_|\.\.\. ok|passed|^\W*+(?:info|debug|echo)\b|falling back|continuing"
)
_THE_CHANGE = re.compile(
    r"(?i)couldn't find (?:remote ref|any revision)|repository .{0,200}not found|not our ref|could not find artifact"
    r"|pull access denied|manifest unknown|\b40[134]\b(?!:\d|\))|unauthorized|forbidden|blocked mirror"
    r"|^Aborted by|Superseded by|heap out of memory|Java heap space"
)
_AN_ERROR = re.compile(r"(?i):|error|fail|fatal")
_COMMAND = re.compile(r"\++ |\$ |\[[^\]]++\] \$ |[A-Z]:\\[^>]*+>|Step \d++/\d++ : ")
_CLEANS_UP = re.compile(
    r"\S++ (?:sudo )?(?:rm|rmdir|kill|pkill|clean\w*+|exit|echo|df|du|chown|set|trap"
    r"|docker(?:[ -]compose| container| image| system| network| volume)? (?:rmi?|kill|stop|down|prune|ps|logs|logout))\b"
)
_GIVES_UP = re.compile(
    r"\S*make(?:\[\d++\])?: \*\*\*|ninja: build stopped|Build step '.*' marked build|Failed in branch |Finished: "
    r"|(?:ERROR: |hudson\.AbortException: )?script returned exit code|\[Pipeline\] (?:\}|End of Pipeline)"
    r"|The command .*(?:exited with|non-zero code:) [1-9]"
)
_OVER = re.compile(
    r"Build step '.*' marked build|\[Pipeline\] (?:End of Pipeline|\{ \(Declarative: Post Actions)"
    r"|Stage .* skipped due to earlier failure|The command .* failed and exited"
)
_RECOVERED = re.compile(r"(?i)is back online|\bretry(?:ing)?\b(?!\(total=0| attempts)|trying again|succe(?:ss|eded)")
_CONSEQUENCE = re.compile(
    r"""(?ix)\s*+(?:caused(?:\ by)?:|also:|suppressed:|std(?:out|err):|hudson\.|java\.(?:io|nio|net)\.|org\.jenkinsci\.
    |fatal:|npm\ (?:err!|error)|\[error\]\ (?:->|\[help|to\ see|re-run|for\ more)|[ew]:\ |\(jenkins-|\*\ try|>\ run\ with
    |compilation\ terminated|please\ (?:make\ sure|submit)|and\ the\ repository|see\ [<']|build\ failed|\*\ get\ more
    |>\ get\ more|error:\ (?:could\ not\ find\ a\ version|no\ matching\ distribution)|subprocess\.CalledProcessError
    |traceback\ \(most|\ {4}|.*(?:recipe\ for\ target|(?:could\ not|unable\ to|failed\ to|cannot|can't|error)
    \ (?:fetch|download|clone|pull|connect|write|close|create|copy|extract|solve|contact)))"""
)
_TROUBLE = re.compile(r"(?i)error|fail|exception|expect|assert|not |n't|missing|invalid|wrong|differ|\bok\b|pass")
_FINAL_ERROR = re.compile(r"ERROR: (?!script returned exit code)|[\w.$]+(?:Exception|Error): (?!script returned)")
_NOT_MERGEABLE = re.compile(
    r"(?:ERROR: |hudson\.AbortException: )?(?:Pull request \d++ ?: Not mergeable at|Branch not suitable for integration)"
)
_MERGE_FAILED = re.compile(r'(?:\w++: )*+hudson\.plugins\.git\.GitException: Command "\S*git(?:\.exe)? merge ')
_STEP = re.compile(r"\[Pipeline\] (?:(sh|bat|powershell|pwsh|echo)$|.)|(\[[^\]]++\] \$ )|Build step '")


def infrastructure(tail: list[str], *, after: int = 0) -> str | None:
    """The kind of fault in which these last lines of a log end. Nothing before index `after` can have ended it."""
    text = "\n".join(tail[after:]).lower()
    present = [(words, kind) for kind, wordings in FAULTS.items() for words in wordings if words in text]
    if not present:
        return None
    faults = {
        index: kind
        for index, line in enumerate(text.split("\n"), after)
        for words, kind in reversed(present)
        if words in line and _is_real(tail[index], kind)
    }
    over = next((index for index, line in enumerate(tail) if _OVER.match(line)), len(tail))
    during = [index for index in faults if index < over]
    if any("script returned exit code" in line or "marked build as" in line for line in tail) and not during:
        return None  # A script failed first, and the fault struck the clean-up.
    last = max(during or faults, default=None)
    if last is None or not _ends_the_build(tail, last, max(over, last), faults):
        return None
    branches = sum(line.startswith("Failed in branch ") for line in tail)
    if branches > 1 and not _every_branch_struck(tail, faults):
        return None
    return faults[last]


def merge_conflict(tail: list[str]) -> bool:
    """Whether Jenkins itself, and not a script that it ran, says that the pull request cannot be merged."""
    in_script = False
    for index, line in enumerate(tail):
        if step := _STEP.match(line):
            in_script = bool(step[1] or step[2])
        elif not in_script and (
            _NOT_MERGEABLE.match(line)
            or (_MERGE_FAILED.match(line) and any("CONFLICT (" in it for it in tail[index : index + 200]))
        ):
            return True
    return False


def _is_real(line: str, kind: str) -> bool:
    if _COMMAND.match(line) or FRAME.match(line) or line.startswith("Cannot contact "):
        return False
    if kind in _REPORTED_BY_JENKINS:
        return "assert" not in line.lower()
    return bool(_AN_ERROR.search(line)) and not _LOOK_ALIKE.search(line[:600])


def _ends_the_build(tail: list[str], fault: int, over: int, faults: dict[int, str]) -> bool:
    """Nothing but its consequences follows the fault, and then nothing but clean-up."""
    if any(_THE_CHANGE.search(line[:600]) for line in tail[max(0, fault - 60) : over + 1] if not FRAME.match(line)):
        if faults[fault] in _REMOTE or any(line.startswith(("Aborted by", "Superseded by")) for line in tail):
            return False
    if faults[fault] in _REMOTE and _RECOVERED.search(tail[fault]) and "Retry(total=0" not in tail[fault]:
        return False
    step = list(takewhile(lambda line: not _GIVES_UP.match(line), tail[fault + 1 :]))
    if fault + 1 + len(step) == len(tail) and faults[fault] not in _REPORTED_BY_JENKINS:
        return False  # The log stops without a verdict, so the build may be going on.
    if faults[fault] in _REPORTED_BY_JENKINS:
        unexplained = [line for line in step if _COMMAND.match(line) or " > git " in line or "back online" in line]
        if unexplained and not any("post build task" in line.lower() for line in step):
            return False
    else:
        unexplained = [
            line for line in step if not (NOISE.match(line) or FRAME.match(line) or _CONSEQUENCE.match(line))
        ]
        if len(unexplained) > 1 or any(
            _COMMAND.match(it) or _TROUBLE.search(it) or _RECOVERED.search(it) for it in unexplained
        ):
            return False
    rest = fault + 1 + len(step)
    gave_up = rest < len(tail) and not tail[rest].startswith("[Pipeline]")
    for line in tail[rest:over]:
        if line == "Retrying" or "is back online" in line or line.startswith("[Pipeline] { ("):
            return False
        if _COMMAND.match(line) and not gave_up and not _CLEANS_UP.match(line):
            return False
    end = next((index for index in range(rest, len(tail)) if tail[index] == "[Pipeline] End of Pipeline"), len(tail))
    final = next((index for index in range(end, len(tail)) if _FINAL_ERROR.match(tail[index])), None)
    return final is None or any(index >= end for index in faults)


def _every_branch_struck(tail: list[str], faults: dict[int, str]) -> bool:
    """One branch's fault does not excuse another branch's failure."""
    start = 0
    for index, line in enumerate(tail):
        if line.startswith("Failed in branch "):
            if not any(start <= fault < index for fault in faults):
                return False
            start = index
    return True
