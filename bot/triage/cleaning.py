"""Turns a log's raw bytes into the lines that a person would have seen, without changing their numbers."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator

BLOCK_BYTES = 1 << 16
"""No pattern runs over much more than this at once, so other threads get their turn."""

LINE_BYTES = 2000
"""How much of a cleaned line is kept."""

_NOTE = re.compile(rb"\x1b\[8mha:[A-Za-z0-9+/=]*+(?:\x1b\[0m)?")
_ESCAPE = re.compile(rb"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\a\x1b\n]*+(?:\a|\x1b\\)|[()][0-B]|[=>78M])")
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r")) + b"\x7f"
# Each part is optional. An empty alternative says so faster than `?`, and this runs on every line of every log.
_PREFIX = re.compile(
    rb"""\n(?=[\[\d#n])(?:
        \[\d{4}-\d\d-\d\d[T ][\d:.]++[Z\d:+-]*+\]\ ?       # Timestamper, in a pipeline
      | \d{4}-\d\d-\d\dT[\d:.]++Z(?:\ |(?=\n))             # GitHub Actions, Azure Pipelines
      | \d\d:\d\d:\d\d(?:\.\d{3})?(?:\ |(?=\n))            # Timestamper, in a freestyle job
      | nl(?=[\sA-Z\x80-\xff])                             # Travis CI, on macOS
    |)(?:\d{4}/\d\d/\d\d\ \d\d:\d\d:\d\d(?:\ |(?=\n))|)    # Go's logger
    (?:\#\d++\ \d++\.\d++(?:\ |(?=\n))|)(?<!\n)            # BuildKit
    """,
    re.VERBOSE,
)
_TAB_AND_DATE = re.compile(rb"\t2\d{3}-\d\d-\d\dT")
_JOB_AND_STEP = re.compile(rb"\n[^\t\n]{1,200}+\t[^\t\n]{1,200}+\t(?:\xef\xbb\xbf)?(?=\d{4}-\d\d-\d\dT)")  # gh run view
_BRANCH = re.compile(rb"\{ \(Branch: ([^\n]{1,200})\)\n")
_LABEL = re.compile(rb"\n\[([^\]\n]{1,200}+)\] ")
_MAX_BRANCHES = 1000
_LONG_LINE = re.compile(rb"\n([^\n]{%d})[^\n]++" % LINE_BYTES)


def blocks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Cleaned, whole lines, without the `[name]` that some Jenkins versions put before a parallel branch's output."""
    labels: set[bytes] = set()
    for block in _even_blocks(chunks):
        labels.update(_BRANCH.findall(block)[: _MAX_BRANCHES - len(labels)])
        if labels:
            yield _LABEL.sub(lambda label: b"\n" if label[1] in labels else label[0], b"\n" + block)[1:]
        else:
            yield block


def _even_blocks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Where a block ends depends on the cleaned text alone, not on how the bytes arrived."""
    pending = b""
    for number, raw in enumerate(_whole_lines(chunks)):
        pending += clean(raw if number else raw.removeprefix(BOM_UTF8))
        while end := pending.find(b"\n", BLOCK_BYTES) + 1:
            yield pending[:end]
            pending = pending[end:]
    if pending:
        yield pending


def clean(raw: bytes) -> bytes:
    """Removes console notes, colours, timestamps, trailing space and overwritten text, and shortens long lines."""
    if b"\x1b" in raw:
        raw = _ESCAPE.sub(b"", _NOTE.sub(b"", raw))
    lines = [b"", *map(bytes.rstrip, raw.translate(None, _CONTROLS).split(b"\n"))]
    data = b"\n".join(lines)
    if b"\r" in data:
        data = b"\n".join([line.rpartition(b"\r")[2] for line in lines])
    if b"\t" in data and _TAB_AND_DATE.search(data):
        data = _JOB_AND_STEP.sub(b"\n", data)
    data = _PREFIX.sub(b"\n", data)
    return (_LONG_LINE.sub(_shorten, data) if max(map(len, lines)) > LINE_BYTES else data)[1:]


def _shorten(line: re.Match[bytes]) -> bytes:
    """Cuts between words, since the first half of a secret might not be recognised as one."""
    return b"\n" + line[1][: line[1].rfind(b" ") + 1] + "…".encode()


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Runs of whole lines. A huge line keeps its start, and its end, which may overwrite a progress bar."""
    open_line = bytearray()
    for chunk in chunks:
        for start in range(0, len(chunk), BLOCK_BYTES):
            piece = chunk[start : start + BLOCK_BYTES]
            first, feed, rest = piece.partition(b"\n")
            open_line += first
            del open_line[BLOCK_BYTES:-BLOCK_BYTES]
            if feed:
                end = rest.rfind(b"\n") + 1
                yield bytes(open_line) + feed + rest[:end]
                open_line = bytearray(rest[end:])
    if open_line:
        yield bytes(open_line) + b"\n"
