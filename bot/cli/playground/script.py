"""The thread that `prbot demo` plays. It says what people and Jenkins do; every answer is the bot's own."""

from bot.cli.playground.screen import Screen
from bot.cli.playground.stage import BOT, FAILS, FLAKY_JOB, PASSES, REPO, Stage
from bot.cli.playground.thread import Timeline
from bot.sandbox.jenkins import Outcome

_BUILD_SECONDS = 252


def play(stage: Stage, screen: Screen) -> None:
    thread = Timeline(stage, stage.open_pr())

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

    def await_status(state: str) -> None:
        stage.server.wait_for("a commit status", lambda: (found := thread.commit_status()) and found.state == state)

    def build(who: str, text: str, end: Outcome) -> None:
        say(who, text)
        queued = thread.last_reply()
        finish(end)
        stage.server.wait_for("the result", lambda: thread.last_reply() != queued)
        screen.show(thread.news())

    await_status("pending")
    settle()
    finish(FAILS)
    settle()
    build("committer", f"@{BOT} ok to test", PASSES)
    await_status("success")
    screen.show(thread.news())
    say("author", f"@{BOT} why")
    say("triager", f"@{BOT} track")
    build("author", f"@{BOT} run ci [{FLAKY_JOB}]", PASSES)
    say("author", f"@{BOT} add [bug, networking]")
    say("stranger", f"@{BOT} run ci [all]")
    say("committer", f"@{BOT} run ci [windwos]")
    screen.note(f"\n$ prbot report {REPO}")
    screen.output(stage.server.run("report", REPO))
    screen.note("To type the comments yourself: prbot demo --interactive")
