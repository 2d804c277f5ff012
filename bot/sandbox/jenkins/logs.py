"""Console logs, and the ways to read them. A log that is a function of chunks is never held in memory."""

import json
import re
import uuid
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from html import escape

from ..server import Request, Response
from .pages import Refusal
from .versions import Version

Text = str | bytes | Callable[[], Iterable[bytes]]  # A function must yield the same chunks each time.

_NOTE_START = b"\x1b[8mha:"
NOTE = _NOTE_START + b"////c2ltdWxhdGVkIGNvbnNvbGUgbm90ZQ==\x1b[0m"
_NOTES = re.compile(rb"\x1b\[8mha:.*?\x1b\[0m")
_LAST_LINE = re.compile(rb"(?:^|\n)Finished: [A-Z_]+\s*\Z")
_PLAIN = {"Content-Type": "text/plain;charset=utf-8"}
_CHUNK = 1 << 18
LINES_A_CALL = 10_000
PAGE_BYTES = 150 * 1024


class _Part:
    def __init__(self, source: bytes | Callable[[], Iterable[bytes]]) -> None:
        self._source = source

    def chunks(self) -> Iterable[bytes]:
        if callable(source := self._source):
            return source()
        return (source[at : at + _CHUNK] for at in range(0, len(source), _CHUNK))

    @cached_property
    def size(self) -> int:
        return sum(map(len, self._source())) if callable(self._source) else len(self._source)


class Log:
    def __init__(self, *texts: Text) -> None:
        self.complete = False
        self._parts: tuple[_Part, ...] = ()
        self._verbatim = False
        for text in texts:
            self.write(text)

    @property
    def size(self) -> int:
        return sum(part.size for part in self._parts)

    def write(self, text: Text, *, own: bool = False) -> None:
        """Appends whole lines. A text with a `Finished:` line at its end is a whole log, unless it is Jenkins' own."""
        if not text or self._verbatim:
            return
        data = text.encode() if isinstance(text, str) else text
        if isinstance(data, bytes):
            if not own and _LAST_LINE.search(data[-64:]):
                self._parts, self._verbatim = (), True
            elif not data.endswith(b"\n"):
                data += b"\n"
        self._parts += (_Part(data),)

    def read(self, start: int = 0) -> Iterator[bytes]:
        """The raw file as it is now, however late the chunks are taken."""
        return _from_offset(self._parts, start)

    def tail(self, size: int) -> bytes:
        return b"".join(without_notes(self.read(max(0, self.size - size))))


def _from_offset(parts: Iterable[_Part], skip: int) -> Iterator[bytes]:
    for part in parts:
        if skip and skip >= part.size:
            skip -= part.size
            continue
        for chunk in part.chunks():
            if skip < len(chunk):
                yield chunk[skip:]
            skip = max(0, skip - len(chunk))


def without_notes(chunks: Iterable[bytes]) -> Iterator[bytes]:
    carried = b""  # What may be the start of a note that ends in a later chunk.
    for chunk in chunks:
        data, carried = carried + chunk, b""
        if b"\x1b" in data:
            data = _NOTES.sub(b"", data)
            at = data.find(_NOTE_START, data.rfind(b"\n") + 1)
            if at < 0 and not _NOTE_START.startswith(data[(at := data.rfind(b"\x1b")) :]):
                at = -1
            if at >= 0:
                data, carried = data[:at], data[at:]
        yield data
    yield carried


def _with_crlf(chunks: Iterable[bytes]) -> Iterator[bytes]:
    after_cr = False
    for chunk in filter(None, chunks):
        converted = chunk.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
        yield converted[1:] if after_cr and chunk.startswith(b"\n") else converted
        after_cr = chunk.endswith(b"\r")


def _lines(chunks: Iterable[bytes], count: int) -> Iterator[bytes]:
    for chunk in chunks:
        if (found := chunk.count(b"\n")) >= count:
            yield chunk[: len(chunk) - len(chunk.split(b"\n", count)[-1])]
            return
        count -= found
        yield chunk


def console_text(log: Log) -> Response:
    return Response(200, without_notes(log.read()), dict(_PLAIN))


def console_page(log: Log) -> Response:
    skipped = (log.size - PAGE_BYTES) // 1024
    notice = f'Skipping {skipped:,} KB.. <a href="consoleFull">Full Log</a>\n' if skipped > 0 else ""
    text = escape(log.tail(PAGE_BYTES if notice else log.size).decode(errors="replace"))
    html = f'<html><body><pre class="console-output">{notice}{text}</pre></body></html>'
    return Response(200, html.encode(), {"Content-Type": "text/html;charset=utf-8"})


def progressive_text(log: Log, request: Request, version: Version) -> Response:
    multipart = version.tails_log and request.headers.get("Accept", "").startswith("multipart/form-data")
    if not re.fullmatch(r"-?\d+" if multipart else r"\d+", given := request.arg("start", "0")):
        raise Refusal(500, f"java.io.IOException: cannot start at {given}")
    end = log.size
    start = int(given) if int(given) <= end else 0
    if multipart:
        return _multipart(log, start, end)
    chunks = log.read(start)
    if not log.complete:
        chunks = _lines(chunks, LINES_A_CALL)
        if not version.streams_log:
            chunks = iter(buffered := list(chunks))
            end = start + sum(map(len, buffered))
    headers = _PLAIN | {"X-Text-Size": str(end)} | ({} if log.complete else {"X-More-Data": "true"})
    return Response(200, _with_crlf(chunks if version.streams_log else without_notes(chunks)), headers)


def _multipart(log: Log, start: int, end: int) -> Response:
    meta: dict[str, object] = {"completed": log.complete}
    if start < 0 and (start := max(0, end + start)):
        line_end = start - 1 + sum(map(len, _lines(log.read(start - 1), 1)))
        if line_end < end:
            start, meta["startFromNewLine"] = line_end, True
    meta |= {"start": start, "end": end}
    boundary, text = uuid.uuid4(), without_notes(log.read(start))

    def opening(name: str, kind: str) -> bytes:
        disposition = f"Content-Disposition: form-data;name={name}"
        return f"--{boundary}\r\n{disposition}\r\nContent-Type: {kind};charset=utf-8\r\n\r\n".encode()

    def body() -> Iterator[bytes]:
        yield opening("text", "text/plain")
        yield from text
        yield b"\r\n" + opening("meta", "application/json")
        yield f"{json.dumps(meta, separators=(',', ':'))}\r\n--{boundary}--".encode()

    return Response(200, body(), {"Content-Type": f"multipart/form-data;boundary={boundary}"})
