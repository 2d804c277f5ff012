"""Console logs. A log that is a function of chunks is never held in memory."""

import re
from collections.abc import Callable, Iterable, Iterator

Chunks = Callable[[], Iterable[bytes]]  # It must yield the same chunks each time.
Text = str | bytes | Chunks

_LAST_LINE = re.compile(rb"(?:^|\n)Finished: [A-Z_]+\s*\Z")


class Log:
    def __init__(self, *texts: Text) -> None:
        self.complete = False
        self._parts: tuple[bytes | Chunks, ...] = ()
        self._verbatim = False
        for text in texts:
            self.write(text)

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
        self._parts += (data,)

    def read(self, start: int = 0) -> Iterator[bytes]:
        """The log as it is now, from that byte on, however late the chunks are taken."""
        return _skip((chunk for part in self._parts for chunk in (part() if callable(part) else [part])), start)


def _skip(chunks: Iterable[bytes], size: int) -> Iterator[bytes]:
    for chunk in chunks:
        if size < len(chunk):
            yield chunk[size:]
        size = max(0, size - len(chunk))
