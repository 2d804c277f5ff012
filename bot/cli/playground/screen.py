"""Draws the thread: who on the left, what on the right."""

import io
import re
import sys
from collections.abc import Iterable, Iterator

from rich.color import parse_rgb_hex
from rich.console import Console, RenderableType
from rich.markdown import Markdown
from rich.segment import Segment, Segments
from rich.terminal_theme import TerminalTheme
from rich.text import Text
from rich.theme import Theme

from bot.cli.playground.stage import BOT
from bot.cli.playground.thread import Entry

WIDTH = 112
_NAME_WIDTH = 9
_ROOMY = 50  # On a narrower terminal, each name gets a line of its own.
_COLOURS = {BOT: "green", "jenkins": "blue", "author": "yellow", "committer": "magenta", "stranger": "red"}
_THEME = Theme({"markdown.code": "cyan", "markdown.link_url": "underline", "markdown.item.bullet": "dim"})
_SIGNS = {
    "✅": "ok",
    "❌": "x",
    "⏳": "..",
    "🔄": ">",
    "❗": "!",
    "⚪": "o",
    "👍": "+1",
    "🟩": "+",
    "🟥": "x",
    "⬜": ".",
}
_ASCII = str.maketrans(_SIGNS | {"│": "|", "•": "-", "▸": ">", "…": "...", "\u200b": ""})
_ANSI = ["161b22", "ff7b72", "56d364", "e3b341", "79aaff", "d2a8ff", "76d7e6", "e6edf3"]  # Black to white.
_PALETTE = TerminalTheme(parse_rgb_hex(_ANSI[0]), parse_rgb_hex(_ANSI[-1]), [parse_rgb_hex(one) for one in _ANSI])
# Rich's own frame loads a font from the web.
_FRAME = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg" role="img">
<title>A pull request thread, as prbot demo prints it</title>
<style>
text {{ font-family: ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; font-size: {char_height}px }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})">{backgrounds}{matrix}</g>
</svg>
"""


class Screen:
    def __init__(self) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        self.console = Console(theme=_THEME)
        self._shown: list[Entry] = []

    def note(self, text: str) -> None:
        """The demo's own words, which the picture leaves out."""
        self.console.print(Text(text, "dim"), width=min(WIDTH, self.console.width))

    def show(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            _draw(self.console, entry, self._shown[-1] if self._shown else None)
            self._shown.append(entry)

    def picture(self) -> str:
        """An SVG that depends on neither this terminal nor anything outside itself."""
        console = Console(file=io.StringIO(), width=WIDTH, height=25, theme=_THEME, record=True)
        for before, entry in zip([None, *self._shown], self._shown, strict=False):
            _draw(console, entry, before)
        return console.export_svg(title="prbot demo", theme=_PALETTE, code_format=_FRAME, unique_id="demo")


def _draw(console: Console, entry: Entry, before: Entry | None) -> None:
    width, colour = min(WIDTH, console.width), _COLOURS.get(entry.who, "cyan")
    name = Segment(entry.who.rjust(_NAME_WIDTH) + " ", console.get_style(f"bold {colour}"))
    bar, blank, end = Segment("│ ", console.get_style(colour)), Segment(" " * (_NAME_WIDTH + 1)), Segment.line()
    segments = [end] if entry.kind == "comment" or not before else []
    if width < _ROOMY:
        segments += [Segment(entry.who, name.style), end]
        name = blank = Segment("")
    elif len(entry.who) > _NAME_WIDTH:
        segments += [name, end]
        name = blank
    for index, line in enumerate(_lines(console, entry, max(1, width - blank.cell_length - bar.cell_length))):
        segments += [blank if index else name, bar, *line, end]
    if console.options.ascii_only:
        segments = [Segment(text.translate(_ASCII), style) for text, style, _ in segments]
    console.print(Segments(segments))


def _lines(console: Console, entry: Entry, width: int) -> Iterator[list[Segment]]:
    """Without blank lines or padding. Each wide sign stands alone, or the picture would squeeze the text beside it."""
    for part in _parts(entry):
        for line in console.render_lines(part, console.options.update(width=width), pad=False):
            used = Segment("".join(segment.text for segment in line).rstrip()).cell_length
            if used:
                yield [
                    Segment(piece, style)
                    for text, style, _ in Segment.adjust_line_length(line, used)
                    for piece in re.split(f"([{''.join(_SIGNS)}])", text)
                    if piece
                ]


def _parts(entry: Entry) -> Iterator[RenderableType]:
    if entry.kind == "edit":
        yield Text("edited its reply:", "dim italic")
    if entry.kind in ("reply", "edit"):
        # GitHub folds <details> away behind its summary, and so does this.
        text = re.sub(r"(?s)<details>\s*<summary>(.*?)</summary>.*?</details>", r"\n\n▸ \1\n\n", entry.text)
        yield Markdown(text, code_theme="ansi_dark")
    else:
        text = "".join(character if character.isprintable() else " " for character in entry.text)
        yield Text(text, "bold" if entry.kind == "comment" else "dim italic")
