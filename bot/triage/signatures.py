"""Makes signatures: hashes that are equal for two runs of one failure, and differ between failures.

`gist` picks the lines that state an error, `essence` strips what varies between runs, and `digest` hashes the rest.
"""

import re
from collections.abc import Iterable
from hashlib import sha256
from itertools import pairwise, takewhile

from bot.triage.assertions import asserting_source, own_functions, own_line_numbers, sizes
from bot.triage.cleaning import clean
from bot.triage.masking import mask
from bot.triage.passages import FRAME, NOISE, TRACEBACK, Passage

_STATEMENT = re.compile(
    r"""\s*+(?:(?:\d++:\ )?\S+:\ (?:Failure$|error:)
    |(?:Caused\ by:\ |Uncaught\ |\*\*\ \()?[\w.:$\\]*(?:Error|Exception|Failure|Failed|Exit|Interrupt)
    (?:\ \[\w++\])?(?:[:)]|$))""",
    re.VERBOSE,
)
"""The line in which an exception or an assertion states itself."""

_SOURCE = re.compile(r"\s*+(?:>? *+\d*+ +\||[\^~ ]++$|[-=_ ⎯]++$|(?:---|\.\.\.)$)")
_BOOKKEEPING = re.compile(
    r"\s*+(?:Traceback \(most|Call Stack \(most|note: run with|Use -v+ to get|Full diff:|(?i:stack(?: ?trace)?:)"
    r"|(?:duration_ms|type|location|failureType|severity|exitcode|at): |error: \|)"
)
_CAPTURED_OUTPUT = re.compile(r"\s*+-++ (?:>> begin captured|Captured )")
_WORKSPACE = re.compile(r".*/workspace/[^/]++")
_SOURCE_FOLDERS = re.compile(r".*/((?:src|tests?|include|site-packages|node_modules)/.*)")


def _source_folders(folders: re.Match[str]) -> str:
    workspace = _WORKSPACE.match(folders[0])
    inside = _SOURCE_FOLDERS.match(folders[0], workspace.end() if workspace else 0)
    return inside[1] if inside else ""


_VARIABLE = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\++|\bfile://", "/"),
        (r"(?:/tmp|/Temp|/T)/[\w-]++(?![\w./-])", "/#"),
        (r"(?i)(?<=seed)[=: ]++[a-z]*+\d\w*+", " #"),
        (r"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? (?:\d++ )?[A-Z][a-z]{2}\b", "#"),
        (r"\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b", "#"),
        (r"\b0x[0-9a-fA-F]++|(?<=@)[0-9a-f]{4,}+\b|(?<![A-Za-z0-9])(?=[a-f]*+\d)[0-9a-f]{7,}+(?![A-Za-z])", "#"),
        (r"\btmp(?=\w{6,8}\b)\w++|\btmp[.-]\w++|(?<=/tmp/)cc\w{6}\b|\b(?:PR|gw|pytest|[Tt]hread|worker)-?\d++", "#"),
        (r"(?<=\w://)([^\s/]++)(\S*+)", lambda url: url[1] + url[2].partition("?")[0].replace("/", " ")),
        # An absolute path keeps only its end: the rest says where the workspace was.
        (r"(?<![\w.@/-])(?:[A-Za-z]:|~|\.\.?)?/(?:(?:Program Files(?: \(x86\))?|[^\s/:'\"(),]*+)/)*+", _source_folders),
        (
            r"(?<![\w.])(?<!\w-)(?<!==)-?\d++(?:[.,:T-]\d++)*+(?:\.?e[-+]?\d++)?"
            r"(?: (?:[nuµm]?s|[kKMG]i?B)\b|[a-zµA-Z]{1,3}(?:\d[\d.]*+[a-z]{1,2})*+)?(?!\w)",
            "#",
        ),
        (r"\d{4,}+(?<![A-Z]\d{4})", "#"),
        (r"#[\s,.:#\[\]()]*+", "# "),
        (r"\s++", " "),
        (r"(?<=[\[(]) | (?=[\])])", ""),
    )
)
_CODE = re.compile(
    r"(?i)\b(errno|winerror|signal|http(?: error)?|status(?: code)?|returned error:) (\d{1,5})\b(?!\.\d)"
)
_STATUS = r"(?:20[0-4]|30[1-478]|40[0-59]|42[29]|50[0-4])"
_STATUSES = re.compile(
    rf"(?<![\w.])({_STATUS})(>? (?:[=!]==?|to equal|to be|but (?:was|got):?) <?)({_STATUS})(?![\w.])"
)
"""Two HTTP statuses in one comparison are codes, and not measured values."""
_VERSION = re.compile(r"(?<=[=<>~^@:])\d++(?:\.\d++){2}(?![.\d])")
_WORD = re.compile(r"[^\W\d]\w*+")
_VERDICT_WORDS = """
    a abortexception aborted aborting above an and are below build builds code command completed details due during
    err error errors execution exit exited exiting fail failed failing failure failures fatal finished for found had
    has hudson in is job log logs more non none null occurred of one or passed previous
    problem problems rake process result return returned run script see skipped some status step task test tests
    the there to total unstable was were with zero
"""
_EMPTY_WORDS = frozenset(_VERDICT_WORDS.split())
_TRUTH_WORDS = """
    assert asserted assertion assertionerror assertionfailederror assertionfailure be but condition e err_assertion
    evaluated expect expected expression false falsy framework got is it java junit lang nil not opentest4j org
    received should that tobe true truthy value
"""
_COMPARING_WORDS = """
    actual comparisonfailure deeply diff equal equality equals greater left less object panicked right
    strictly than thread toequal trace values want
"""
_BARE_WORDS = _EMPTY_WORDS.union(_TRUTH_WORDS.split())
"""An error in these words alone, such as `False is not true`, could come from any assertion."""
_GENERIC_WORDS = _BARE_WORDS.union(_COMPARING_WORDS.split())
_NAMES_A_PLACE = re.compile(r"(?m)(?<!\S)\S+\.[A-Za-z]{1,6}:\d++\S*+|^\s*+Test:\s.*|^thread '[^']*+'")
_EXIT = re.compile(r"(?i:.*(?:returned non-zero exit|exit(?:ed with)? (?:code|status):? -?\d++\W*+$))")
_TALLY = re.compile(r"(?<![\w:.])\d++ (?:\w++ )?(?:errors?|failures?|problems?|issues?|offenses?|violations?|links)\b")
_HEADING = re.compile(r":(?: \[[^\]]*+\])*+$")
_GIST_LINES = 4
_SIZE_LINES = 12
_WIDTH = 600
ERROR_CHARS = 20_000


def signature_of(error_text: str) -> str | None:
    """The signature of one error, such as a test report's. None if it says nothing but that something failed."""
    if len(error_text) > 2 * ERROR_CHARS:
        error_text = f"{error_text[:ERROR_CHARS]}\n{error_text[-ERROR_CHARS:]}"
    lines = clean(error_text.encode(errors="replace")).decode(errors="replace").split("\n")
    return gist_and_signature(lines)[1]


def gist_and_signature(lines: list[str]) -> tuple[list[str], str | None]:
    """Of one test's error. The signature covers its words, the assertion that raised it, and the size of the miss."""
    lines = _before_captured_output(lines)
    told = _without_frames(lines)
    stated = _from_statement(told, _GIST_LINES)
    lines = [line[:_WIDTH] for line in lines]
    return stated, _signature(lines, stated, sizes(_from_statement(told, _SIZE_LINES)))


def _signature(lines: list[str], stated: list[str], size: list[str]) -> str | None:
    words = essence(stated)
    place = asserting_source(lines)
    if not words and not place:
        return None
    message = _NAMES_A_PLACE.sub("", "\n".join(line[:_WIDTH] for line in stated)).lower()
    vocabulary = set(_WORD.findall(message))
    if not place:
        # Lines move, so their numbers count only where nothing else tells one assertion from the next.
        place = own_functions(lines) + (own_line_numbers(lines) if vocabulary <= _GENERIC_WORDS else [])
    if not place and vocabulary <= _BARE_WORDS and len(re.findall(r"\b\d++", message)) < 2:
        return None
    return digest(["\n".join([words, *place, *size])])


def _before_captured_output(lines: list[str]) -> list[str]:
    return list(takewhile(lambda line: not _CAPTURED_OUTPUT.match(line), lines))


def gist(lines: list[str], length: int = _GIST_LINES) -> list[str]:
    """The few lines of an error that state it, without stack frames or quoted source."""
    return _from_statement(_without_frames(_before_captured_output(lines)), length)


def _without_frames(lines: list[str]) -> list[str]:
    lines = [line.lstrip()[4:] for line in lines if line.lstrip().startswith("E   ")] or lines
    told, source = [], []
    for previous, line in pairwise(["", *lines]):
        if previous.lstrip().startswith('File "') and line.startswith("    "):
            source = [line]
        elif not (NOISE.match(line) or FRAME.match(line) or _SOURCE.match(line) or _BOOKKEEPING.match(line)):
            # A bare `assert` says nothing, so its source has to.
            told += [line, *source] if line.strip() == "AssertionError" else [line]
    return told


def _from_statement(told: list[str], length: int) -> list[str]:
    """Some lines from the first that states an error, and the last such line."""
    statements = [index for index, line in enumerate(told) if _STATEMENT.match(line)]
    if not statements:
        return told[:length] + told[length:][-1:]
    first, last = statements[0], statements[-1]
    return told[first : first + length] + ([told[last]] if last >= first + length else [])


def essence(lines: list[str]) -> str:
    """What is left of the lines when everything that varies between runs is gone. Empty for a bare verdict."""
    kept = []
    for line in mask("\n".join(lines)).split("\n"):
        line = line[:_WIDTH]
        if _EXIT.match(line) or is_bare_verdict(line):
            continue
        line = _STATUSES.sub(r"status_\1\2status_\3", line)
        line = _VERSION.sub(lambda version: "v" + version[0].replace(".", "_"), _CODE.sub(r"\1_\2", line))
        for pattern, replacement in _VARIABLE:
            line = pattern.sub(replacement, line)
        kept.append(line.strip())
    return "\n".join(dict.fromkeys(kept))


def is_bare_verdict(line: str) -> bool:
    """Whether a line says no more than that something failed, as `Build failed with 2 errors` does."""
    return _EMPTY_WORDS.issuperset(_WORD.findall(line.lower()))


def essence_of(passage: Passage) -> str:
    """What a passage adds to its log's signature."""
    statement = statement_of(passage)
    words = essence(statement)
    if not words:
        return ""
    if TRACEBACK in passage.head:
        return "\n".join([words, *asserting_source(passage.below), *sizes(gist(passage.below, _SIZE_LINES))])
    return "\n".join([words, *sizes(statement)])


def statement_of(passage: Passage) -> list[str]:
    """The lines that state a passage's error. A heading says too little without the lines under it."""
    head = passage.head.rstrip()
    if TRACEBACK in head:
        return gist(passage.below)[:1]
    if passage.rule.weight < 9 and _TALLY.search(head):
        return []
    if passage.rule.weight < 10 or passage.rule.end or _HEADING.search(head):
        return [head, *gist(passage.below)]
    return [head]


def digest(essences: Iterable[str]) -> str | None:
    """One signature for these faults, in whatever order and however often they came. It reveals no log text."""
    distinct = sorted(set(filter(None, essences)))
    return sha256("\0".join(distinct).encode()).hexdigest()[:16] if distinct else None
