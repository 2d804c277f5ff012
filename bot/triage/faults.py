"""The lines of a log that report a fault of the machine or network, as against those that only speak of one."""

import re
from itertools import pairwise, takewhile

from ahocorasick_rs import AhoCorasick

from bot.triage.passages import FRAME
from bot.triage.tools.servers import COMMAND, SHELL_STEP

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
        "was deleted; cancelling node body",
        "seems to be removed or offline",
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
        "code enospc",
        "read-only file system",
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
        "i/o timeout",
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

SEEN_BY_JENKINS = ("agent lost", "shell step lost", "checkout failed")
"""The kinds that Jenkins reports itself. For the others there may be only a script's word."""

_KINDS = {words: kind for kind, wordings in FAULTS.items() for words in wordings}
_SEARCHER = AhoCorasick(list(_KINDS))

_LOOK_ALIKE = re.compile(
    r"(?i)localhost|127\.0\.0\.1|::1\b|\bwarn(?:ing)?\b(?!.*Retry\(total=0)|simulat|inject|\bmock|\bfake|\bexpect"
    r"|assert|ignor|(?<!workspace/)\btest_"
    r"|\.\.\. ok|passed|^\W*+(?:info|debug|echo|test)\b|falling back|continuing|handled"
    r"|(?<![\w.])/(?:usr|etc|opt|proc|sys|s?bin|lib)/.*read-only file"
)
_STATES_AN_ERROR = re.compile(r"(?i):|err|fail|fatal|^ ++> ")
_SOURCE = re.compile(
    r"""[\s\d|>]*+(?:raise|throw|panic!?|die|echo|print\w*+|(?:sys\.)?exit|console\.\w++)[ (](?:.*?[ (])?[fbr]?["'`]"""
)
"""Code that a traceback or a compiler quotes, and that holds a message of its own."""
_LIBRARY = re.compile(r"(?i)(?:site|dist)-packages|[/\\]lib[/\\]python\d|node_modules")
_PROVOKED = re.compile(
    r"""/dev/full|(?i:\bsimulat(?:e[ds]?|ing)\b)|File ".*[/\\]mock\.py"|File ".*", line \d++, in test"""
    r"|^\s*+raise .*\b(?:ENOSPC|ENOMEM|EDQUOT|EROFS|ETIMEDOUT|ECONNRESET)\b|\bat .*\.(?:test|spec)\.[cm]?[jt]sx?:\d"
)
"""A sign that a test is at work, which may have brought the fault about on purpose."""
_NEAR = 6  # Lines.


def names_a_fault(lines: list[str]) -> bool:
    return bool(_wordings_in(lines))


def reported(tail: list[str], after: int) -> dict[int, str]:
    """The kind of each line from `after` on that reports a fault, by index."""
    if not (present := _wordings_in(tail[after:])):
        return {}
    present -= _wordings_in(_script(tail))  # A script that spells a fault out is printing it, or looking for it.
    found = {}
    for index, line in enumerate(tail[after:], after):
        if wordings := present & _wordings_in([line]):
            kind = next(kind for words, kind in _KINDS.items() if words in wordings)
            if _is_a_report(tail, index, kind):
                found[index] = kind
    return found


def _wordings_in(lines: list[str]) -> set[str]:
    return set(_SEARCHER.find_matches_as_strings("\n".join(lines).lower(), overlapping=True))


def _script(tail: list[str]) -> list[str]:
    """What the log shows of the project's own code. A library spells faults out too, but does so to report them."""
    return [
        line
        for place, line in pairwise(["", *tail])
        if COMMAND.match(line) or (_SOURCE.match(line) and not _LIBRARY.search(place))
    ]


def _is_a_report(tail: list[str], index: int, kind: str) -> bool:
    line = tail[index]
    if FRAME.match(line):
        return False
    if kind in SEEN_BY_JENKINS:
        return "assert" not in line.lower()
    return (
        bool(_STATES_AN_ERROR.search(line))
        and not _LOOK_ALIKE.search(line)
        and not any(map(_PROVOKED.search, _around(tail, index)))
    )


def _around(tail: list[str], index: int) -> list[str]:
    """A line, the frames below it, and the few lines before it that came of the same command."""
    above = tail[max(0, index - _NEAR) : index]
    start = max((at for at, line in enumerate(above) if COMMAND.match(line) or SHELL_STEP.match(line)), default=0)
    return [*above[start:], tail[index], *takewhile(FRAME.match, tail[index + 1 : index + 1 + _NEAR])]
