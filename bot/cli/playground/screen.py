"""Draws the thread: who on the left, what on the right."""

import io
import re
import sys
from collections.abc import Iterable, Iterator

from rich.color import parse_rgb_hex
from rich.console import Console, RenderableType
from rich.markdown import Markdown
from rich.segment import Segment, Segments
from rich.style import Style
from rich.terminal_theme import TerminalTheme
from rich.text import Text
from rich.theme import Theme

from bot.cli.playground.stage import BOT
from bot.cli.playground.thread import Happening

WIDTH = 112
_NAME_WIDTH = 9
_ROOMY = 50  # On a narrower terminal, each name gets a line of its own.
_COLOURS = {BOT: "green", "jenkins": "blue", "author": "yellow", "committer": "magenta", "stranger": "red"}
_THEME = Theme({"markdown.code": "cyan", "markdown.link_url": "underline", "markdown.item.bullet": "dim"})
# Each emoji as a coloured sign for the picture, whose reader may have no emoji font.
_EMOJI = {
    "✅": ("✓ ", "bold green"),
    "❌": ("✗ ", "bold red"),
    "⏳": ("○ ", "yellow"),
    "🔄": ("● ", "yellow"),
    "❗": ("! ", "bold red"),
    "⚪": ("○ ", "dim"),
    "👍": ("+1", "green"),
}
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
        self._shown: list[Happening] = []

    def note(self, text: str) -> None:
        """Prints the demo's own remarks. They are left out of the SVG picture."""
        self.console.print(Text(text, "dim"), width=min(WIDTH, self.console.width))

    def output(self, text: str) -> None:
        """What a command printed. The picture leaves it out, since it holds today's date."""
        self.console.print(Text(text), soft_wrap=True)

    def show(self, entries: Iterable[Happening]) -> None:
        for entry in entries:
            self.console.print(Segments(_layout(self.console, entry, first=not self._shown)))
            self._shown.append(entry)

    def picture(self) -> str:
        """An SVG that depends on neither this terminal nor anything outside itself."""
        console = Console(file=io.StringIO(), width=WIDTH, height=25, theme=_THEME, record=True)
        for index, entry in enumerate(self._shown):
            console.print(Segments(_without_emoji(_layout(console, entry, first=not index))))
        return console.export_svg(title="prbot demo", theme=_PALETTE, code_format=_FRAME, unique_id="demo")


def _layout(console: Console, entry: Happening, *, first: bool) -> list[Segment]:
    width, colour = min(WIDTH, console.width), _COLOURS.get(entry.who, "cyan")
    name = Segment(entry.who.rjust(_NAME_WIDTH) + " ", console.get_style(f"bold {colour}"))
    bar, blank, end = Segment("│ ", console.get_style(colour)), Segment(" " * (_NAME_WIDTH + 1)), Segment.line()
    segments = [end] if entry.kind == "comment" or first else []
    if width < _ROOMY:
        segments += [Segment(entry.who, name.style), end]
        name = blank = Segment("")
    elif len(entry.who) > _NAME_WIDTH:
        segments += [name, end]
        name = blank
    for index, line in enumerate(_lines(console, entry, max(1, width - blank.cell_length - bar.cell_length))):
        segments += [blank if index else name, bar, *line, end]
    return segments


def _without_emoji(segments: Iterable[Segment]) -> Iterator[Segment]:
    for text, style, _ in segments:
        for piece in filter(None, re.split(f"([{''.join(_EMOJI)}])", text)):
            yield Segment(_EMOJI[piece][0], Style.parse(_EMOJI[piece][1])) if piece in _EMOJI else Segment(piece, style)


def _lines(console: Console, entry: Happening, width: int) -> Iterator[list[Segment]]:
    """Without blank lines or padding."""
    for part in _parts(entry):
        for line in console.render_lines(part, console.options.update(width=width), pad=False):
            used = Segment("".join(segment.text for segment in line).rstrip()).cell_length
            if used:
                yield Segment.adjust_line_length(line, used)


def _parts(entry: Happening) -> Iterator[RenderableType]:
    if entry.kind == "edit":
        yield Text("edited its reply:", "dim italic")
    if entry.kind in ("reply", "edit"):
        text = re.sub(r"(?m)^<details><summary>(.*)</summary>$", r"*\1:*", entry.text)  # A terminal cannot fold.
        yield Markdown(text, code_theme="ansi_dark")
    elif entry.kind == "status":
        yield Text.assemble(("set a commit status: ", "dim italic"), entry.text)
    else:
        text = "".join(character if character.isprintable() else " " for character in entry.text)
        yield Text(text, "bold" if entry.kind == "comment" else "dim italic")
