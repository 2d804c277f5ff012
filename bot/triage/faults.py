"""Finds the lines that report a fault of the machine or network.

The same words in an echoed command, a warning or a test's assertion are no report.
"""

import re
from enum import StrEnum, auto
from itertools import pairwise, takewhile

from ahocorasick_rs import BytesAhoCorasick, Implementation

from bot.triage.passages import FRAME
from bot.triage.tools.servers import COMMAND, SHELL_STEP


class Fault(StrEnum):
    """A kind of fault. Its value is a stored id, and `bot.replies.why_words` has the words for it."""

    AGENT = auto()
    SHELL_STEP = auto()
    DISK = auto()
    MEMORY = auto()
    WORKSPACE = auto()
    CHECKOUT = auto()
    NETWORK = auto()
    REGISTRY = auto()


_SERVER_ANSWERED = (
    "returned error: {}",  # curl, git
    "http error {} while getting",  # pip
    "too many {} error responses",
    "npm err! code e{}",
    "npm error code e{}",
    "received status code {} from server",  # Gradle
    "received unexpected http status: {}",  # Docker
    "condahttperror: http {}",
)

FAULTS = {
    Fault.AGENT: (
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
        "connection was broken: java.",
        "the runner has received a shutdown signal",
        "lost communication with the server",
    ),
    Fault.SHELL_STEP: (
        "wrapper script does not seem to be touching the log file",
        "process apparently never started",
        "failed to exec spawn helper",
    ),
    Fault.DISK: (
        "no space left on device",
        "there is not enough space on the disk",
        "failed to create a temp file on",
        "unable to produce a script file",
        "disk quota exceeded",
        "code enospc",
        "you don't have enough free space in",
        "read-only file system",
    ),
    Fault.MEMORY: (
        "oomkilled",
        "killed signal terminated program",
        "internal compiler error: killed",
        "ld terminated with signal 9",
        "cannot allocate memory",
        "compiler is out of heap space",
        "insufficient memory for the java runtime",
        "the paging file is too small",
    ),
    Fault.WORKSPACE: (
        ".lock': file exists",
        "detected dubious ownership",
        "ebusy: resource busy or locked",
        "could not get lock /var/",
    ),
    Fault.CHECKOUT: (
        "error fetching remote repo",
        "error cloning remote repo",
        "maximum checkout retry attempts reached",
    ),
    Fault.NETWORK: (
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
        "couldn't resolve host",
        "unable to resolve host address",
        "no route to host",
        "server misbehaving",
        "error: rpc failed",  # git
        "fatal: early eof",
        "unexpected disconnect while reading sideband",
        "gnutls recv error",
        "tls connection was non-properly terminated",
        "_exchange_identification: ",
        "ssl_error_syscall",  # curl, and cargo through it
        "curl: (18)",
        "curl: (28)",
        "[28] timeout was reached",
        "connection failed [ip",  # apt
        "connection broken: incompleteread",  # pip, conda
        "http 000 connection failed",
        "esockettimedout",  # npm, Yarn
        "err_socket_timeout",
        "premature end of content-length",  # Maven, Gradle
        "socketexception: connection reset",
        "remote host terminated the handshake",
        "request canceled while waiting for connection",  # Docker
        "; internal_error; received from peer",  # Go
    ),
    Fault.REGISTRY: (
        "toomanyrequests",
        "hash sum mismatch",
        "bad gateway",
        "service unavailable",
        "gateway timeout",
        "gateway time-out",
        "could not transfer artifact",
        "mirror sync in progress",
        "could not fetch content descriptor",
        "429 too many requests",
        *(wording.format(status) for wording in _SERVER_ANSWERED for status in (429, 500, 502, 503, 504)),
    ),
}
"""Each kind of fault, with the lower-case words that tell it."""

SEEN_BY_JENKINS = (Fault.AGENT, Fault.SHELL_STEP, Fault.CHECKOUT)
"""The kinds that Jenkins reports itself. For the others there may be only a script's word."""

TRANSIENT = (Fault.NETWORK, Fault.REGISTRY)
"""The kinds that often pass by themselves, so that a second try works."""

_KINDS = {words: kind for kind, wordings in FAULTS.items() for words in wordings}
_WORDINGS = list(_KINDS)
_SEARCHER = BytesAhoCorasick([words.encode() for words in _WORDINGS], implementation=Implementation.DFA)

_WEAK_SIGN = re.compile(
    r"""(?x)\b(?:
        (?:docker|git|java|mvn|gradle|gcc|g\+\+|cc|clang|c?make|node|npm|python3?|go|cargo):\ (?:command\ )?not\ found
      | no\ acceptable\ c\ compiler | no\ cmake_\w+_compiler\ could | java_home\ (?:is\ |environment)
      | connect\ to\ the\ docker\ daemon | no\ cuda-capable | cuda\ driver\ version\ is | nvidia-smi\ has\ failed
      | (?:\bpod\b.*|reason:\ )evicted | imagepullbackoff | errimagepull | node\ was\ low\ on
      | no\ nodes\ with\ the\ label
      | container\ \S+\ (?:was\ )?terminated | cannot\ contact\ \S+: | unable\ to\ delete\ ' | failed\ to\ mkdirs
      | input/output\ error | stale\ (?:nfs\ )?file\ handle | fork:\ (?:retry|resource)
      | create\ (?:new\ )?native\ thread
      | certificate\ has\ expired | api\ rate\ limit | unknownhostexception | enotfound | no\ such\ host
      | name\ or\ service\ not\ known | remote\ end\ (?:hung\ up|closed) | could\ not\ read\ from\ remote
      | failed\ to\ connect\ to\ \S+\ port | empty\ reply\ from\ server | operation\ timed\ out
      | (?:download|fetch|pull|https://).*(?:unexpected\ eof|internal\ server\ error|connection\ re(?:fused|set))
    )"""
)
"""Trouble that is often the machine's, and that a change can cause as well."""

_HARMLESS_PLACE = re.compile(
    r"(?i)localhost|127\.0\.0\.1|::1\b|(?<!workspace/)\btest_"
    r"|(?<![\w.])/(?:usr|etc|opt|proc|sys|s?bin|lib)/.*read-only file"
)
_HARMLESS_WORDS = re.compile(
    r"(?i)\bwarn(?:ing)?\b(?!.*Retry\(total=0)|simulat|inject|\bmock|\bfake|\bexpect|assert|ignor"
    r"|\.\.\. ok|passed|^\W*+(?:info|debug|echo|test)\b|falling back|continuing|handled"
)
_NAME = re.compile(r"(?<!\S)(?=\S*?\w(?:/|:\w|-\w++-))\S++")
"""A path, a URL or an artifact, such as `org.mockito:mockito-core`. Its words say nothing about the line."""
_STATES_AN_ERROR = re.compile(r"(?i):|err|fail|fatal|^ ++> |^# There is")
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
    return bool(_wordings_by_line(lines))


def reported(tail: list[str], after: int = 0) -> dict[int, Fault]:
    """The kind of each line from `after` on that reports a fault, by index."""
    if not (named := _wordings_by_line(tail[after:])):
        return {}
    # A script that spells a fault out is printing it, or looking for it.
    scripted = {words for wordings in _wordings_by_line(_script(tail)).values() for words in wordings}
    found = {}
    for index, wordings in named.items():
        kind = next((kind for words, kind in _KINDS.items() if words in wordings and words not in scripted), None)
        if kind and _is_a_report(tail, after + index, kind):
            found[after + index] = kind
    return found


def _wordings_by_line(lines: list[str]) -> dict[int, set[str]]:
    """The faults' wordings by line, less those that start inside a word, as in `leaseTimedOut`."""
    text = "\n".join(lines).encode(errors="replace").lower()
    found: dict[int, set[str]] = {}
    index = counted = 0
    for wording, start, end in _SEARCHER.find_matches_as_indexes(text, overlapping=True):
        index += text.count(b"\n", counted, end)
        counted = end
        if not (start and text[start - 1 : start + 1].isalpha()):
            found.setdefault(index, set()).add(_WORDINGS[wording])
    return found


def _script(tail: list[str]) -> list[str]:
    """What the log shows of the project's own code. A library spells faults out too, but does so to report them."""
    return [
        line
        for place, line in pairwise(["", *tail])
        if COMMAND.match(line) or (_SOURCE.match(line) and not _LIBRARY.search(place))
    ]


def _is_a_report(tail: list[str], index: int, kind: Fault) -> bool:
    line = tail[index]
    if FRAME.match(line):
        return False
    if kind in SEEN_BY_JENKINS:
        return "assert" not in line.lower()
    return (
        bool(_STATES_AN_ERROR.search(line) or (index and tail[index - 1].startswith(("Err:", "Caused by:"))))
        and not _looks_harmless(line)
        and not any(map(_PROVOKED.search, _around(tail, index)))
    )


def _looks_harmless(line: str) -> bool:
    return bool(_HARMLESS_PLACE.search(line) or _HARMLESS_WORDS.search(_NAME.sub("", line)))


def has_weak_sign(lines: list[str]) -> bool:
    return any(
        _WEAK_SIGN.search(line.lower()) and not COMMAND.match(line) and not _looks_harmless(line) for line in lines
    )


def _around(tail: list[str], index: int) -> list[str]:
    """A line, the frames below it, and the few lines before it that came of the same command."""
    above = tail[max(0, index - _NEAR) : index]
    start = max((at for at, line in enumerate(above) if COMMAND.match(line) or SHELL_STEP.match(line)), default=0)
    return [*above[start:], tail[index], *takewhile(FRAME.match, tail[index + 1 : index + 1 + _NEAR])]
