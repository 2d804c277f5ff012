"""The thread that `prbot demo` plays. It says what people and Jenkins do; every answer is the bot's own."""

from bot.cli.playground.screen import Screen
from bot.cli.playground.stage import BOT, FAILS, FLAKY_JOB, PASSES, Stage
from bot.cli.playground.thread import Thread
from bot.sandbox.jenkins import Outcome

_BUILD_SECONDS = 252


def play(stage: Stage, screen: Screen) -> None:
    thread = Thread(stage, stage.open_pr())

    def settle() -> None:
        stage.server.wait_for("an answer", stage.server.idle)
        screen.show(thread.news())

    def say(who: str, text: str) -> None:
        thread.pr.comment(who, text)
        screen.show(thread.news())
        settle()

    def finish(flaky: Outcome) -> None:
        with stage.jenkins.clock:  # Time stands still in here, so the durations are the same in every run.
            for name, build in thread.builds():
                if build.building:
                    end = flaky if name == FLAKY_JOB else PASSES
                    build.started = stage.jenkins.clock.now - _BUILD_SECONDS
                    build.finish(end.result, log=end.log, tests=end.tests)

    def rerun(text: str, end: Outcome) -> None:
        say("author", text)
        queued = thread.last_reply()
        finish(end)
        stage.server.wait_for("the result", lambda: thread.last_reply() != queued)
        screen.show(thread.news())

    settle()
    finish(FAILS)
    settle()
    rerun(f"@{BOT} run ci [{FLAKY_JOB}]", FAILS)
    say("author", f"@{BOT} why")
    rerun(f"@{BOT} run ci [failed]", PASSES)
    say("author", f"@{BOT} add [bug, networking]")
    say("stranger", f"@{BOT} run ci [all]")
    say("committer", f"@{BOT} run ci [windwos]")
    screen.note("\nTo type the comments yourself: prbot demo --interactive")
