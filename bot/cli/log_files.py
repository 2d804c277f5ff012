"""Opens a saved build log, which may be gzipped, or have lines that end in a lone carriage return."""

import codecs
import gzip
import zlib
from collections.abc import Iterator
from functools import partial
from io import BufferedReader, RawIOBase
from itertools import chain
from typing import cast

import click

_CHUNK_BYTES = 1 << 16
_GZIP = b"\x1f\x8b"
_OTHER_ARCHIVES = (b"PK\x03\x04", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")  # Zip, bzip2, xz and Zstandard.


class UnreadableLog(Exception):
    """Its text says why, in words for the user."""


def chunks_of(file: str) -> Iterator[bytes]:
    """The log's text, with line feeds. A file of `-` is standard input."""
    try:
        with click.open_file(file, "rb") as opened:
            stream = BufferedReader(cast(RawIOBase, opened))
            read = gzip.GzipFile(fileobj=stream).read if stream.peek().startswith(_GZIP) else stream.read
            first = read(_CHUNK_BYTES)
            _require_text(first)
            # Among line feeds, a carriage return redraws a progress bar. Where there are none, it ends a line.
            ends_lines = b"\r" in first.rstrip() and b"\n" not in first.rstrip()
            for chunk in chain([first], iter(partial(read, _CHUNK_BYTES), b"")):
                yield chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if ends_lines else chunk
    except (OSError, EOFError, zlib.error) as error:
        raise UnreadableLog(getattr(error, "strerror", None) or "it is damaged or cut short") from error


def _require_text(start: bytes) -> None:
    if start.startswith((_GZIP, *_OTHER_ARCHIVES)):
        raise UnreadableLog("it is an archive, so unpack it first")
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise UnreadableLog("it is in UTF-16, so save it as UTF-8")
