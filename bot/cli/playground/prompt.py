"""`prbot demo --interactive`: comments from standard input, while builds end by themselves."""

import io
import re
import sys
import threading
import time
from dataclasses import replace

from bot.cli.playground.screen import Screen
from bot.cli.playground.stage import BOT, CAST, FAILS, FLAKY_JOB, LABELS, PASSES, PLAIN_JOB, Stage
from bot.cli.playground.thread import Timeline
from bot.sandbox.jenkins import Build, Outcome

BUILD_SECONDS = 4
_LINE = re.compile(r"(?s)(?:([A-Za-z0-9][A-Za-z0-9-]{0,38}):(?:\s+|$|(?=@)))?(.*)")
_GUIDE = "\n".join(
    [
        "",
        *(f"  {login:<10} {role}" for login, role in CAST.items()),
        "",
        f"The labels are {', '.join(LABELS)}. Builds take {BUILD_SECONDS} seconds, and {FLAKY_JOB} is flaky.",
        f'The job {PLAIN_JOB} waits for a committer\'s "@{BOT} ok to test".',
        f'Type a comment, such as "@{BOT} help". Start it with "stranger:" or any login to change who you are. '
        "Ctrl-D ends the demo.",
    ]
)


def play(stage: Stage, screen: Screen) -> None:
    stage.jenkins.auto_finish = _ending
    screen.note(_GUIDE)
    session = _Session(stage, screen)
    try:
        session.run()
    finally:
        session.close()


def _ending(build: Build) -> Outcome:
    """The flaky job fails every other time. The first builds end at once, so that there is a failure to ask about."""
    fails = f"/{FLAKY_JOB}/" in build.job.full_name and build.number % 2 == 1
    return replace(FAILS if fails else PASSES, after=BUILD_SECONDS if build.number > 1 else 0)


class _Session:
    def __init__(self, stage: Stage, screen: Screen) -> None:
        self._stage, self._screen = stage, screen
        self._thread = Timeline(stage, stage.open_pr())
        self._who = "author"
        self._terminal = sys.stdin.isatty() and sys.stdout.isatty()
        self._drawing = threading.RLock()  # Free only while a person is at the prompt.
        self._drawing.acquire()
        self._at_prompt = False

    def run(self) -> None:
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(errors="replace")
        self._settle()
        if self._terminal:
            import readline  # noqa: F401 (It gives `input` editing and history.)

            threading.Thread(target=self._watch, daemon=True).start()
        while (line := self._read()) is not None:
            match = _LINE.fullmatch(line.strip())
            assert match
            self._comment(match[1] or self._who, match[2])
        if not self._terminal:  # Whoever piped the comments in wants to see how their builds end.
            self._stage.server.wait_for("the builds to end", self._ended)
            self._screen.show(self._thread.news())

    def close(self) -> None:
        if self._at_prompt:
            self._drawing.acquire()
            print()

    def _comment(self, who: str, text: str) -> None:
        if who.lower() in (BOT, "jenkins"):
            self._screen.note(f"{who} speaks for itself. Please choose another login.")
            return
        self._who = who
        if text:
            self._thread.pr.comment(who, text)
            self._screen.show(self._thread.news())
            self._settle()
            if f"@{BOT}" not in text.lower():
                self._screen.note(f"The bot acts only on a comment that mentions it, such as @{BOT} help")

    def _settle(self) -> None:
        self._stage.server.wait_for("an answer", self._stage.server.idle)
        self._screen.show(self._thread.news())

    def _ended(self) -> bool:
        self._stage.jenkins.tick()
        self._screen.show(self._thread.news())
        return not self._thread.following()

    @property
    def _prompt(self) -> str:
        return f"{self._who}> "

    def _read(self) -> str | None:
        if not self._terminal:
            return sys.stdin.readline() or None
        self._at_prompt = True
        self._drawing.release()
        try:
            line = input(self._prompt)
        except EOFError:
            return None
        self._drawing.acquire()
        self._at_prompt = False
        self._erase(line, entered=True)  # It comes back from the simulator, as a comment.
        return line

    def _watch(self) -> None:
        """Shows results as they come, above whatever is being typed."""
        from readline import get_line_buffer

        while True:
            time.sleep(0.1)
            with self._drawing:
                if news := self._thread.news():
                    self._erase(typed := get_line_buffer(), entered=False)
                    self._screen.show(news)
                    print(self._prompt + typed, end="", flush=True)

    def _erase(self, typed: str, *, entered: bool) -> None:
        rows = len(self._prompt + typed) // self._screen.console.width + entered
        print("\x1b[A" * rows + "\r\x1b[J", end="", flush=True)
