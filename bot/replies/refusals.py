"""Why a well-formed command was not carried out."""

from collections.abc import Sequence
from enum import StrEnum, auto

from bot.comments import Verb, listed_job
from bot.config import RepoSettings
from bot.permissions import MAX_COMMANDS, MAX_RUNS
from bot.replies.help import who_may
from bot.replies.text import command, login, names

NO_CI = "I have no CI jobs for this repository, so only the label commands work here."
UNVERIFIED = (
    "This text, or an edit of it, did not reach me in time, and I cannot tell who last changed it. So I have not run "
    "the part that I missed. If you still want it, please write it in a new comment."
)
NO_COMMAND = "It mentions the bot, but gives no new command outside code and quotes."
EDITED_BY_ANOTHER = "Someone other than its writer edited it."
NO_LONGER_WAITING = "Nothing in that comment is waiting any more."
RETRY_NOT_PERMITTED = "The author may not start builds here."
RETRY_OVER_CAP = "The author has reached the hourly limit of `run ci` commands."
SPARED = "This reached me late, so I left alone the builds that a newer command or push started."
OVERTAKEN = "A newer command has already dealt with this, so I left it as it is."
TOO_MANY_COMMANDS = (
    f"You have reached the limit of {MAX_COMMANDS} commands an hour in this repository. I will ignore further ones "
    "until the hour has passed."
)
TOO_MANY_RUNS = (
    f"You have reached the limit of {MAX_RUNS} `run ci` commands an hour on this pull request. I will ignore further "
    "ones until the hour has passed; a committer can still start the jobs."
)


class Denial(StrEnum):
    """Why a job of a command was left alone. These are stored by name."""

    COMMITTERS_ONLY = auto()
    NEEDS_APPROVAL = auto()
    OTHER_BASE = auto()
    HELD_BACK = auto()
    HEAD_MOVED = auto()
    OTHERS_ARGUMENTS = auto()
    HIDDEN_VALUES = auto()


def denied(handle: str, denial: Denial, jobs: Sequence[str]) -> str:
    which, again = names(jobs), command(handle, Verb.RUN, map(listed_job, jobs))
    match denial:
        case Denial.COMMITTERS_ONLY:
            return f"Only committers may start or cancel {which}. Please ask one of them."
        case Denial.NEEDS_APPROVAL:
            return (
                f"I did not start {which}: this commit needs approval first. A committer who has read it can give "
                f"that with {command(handle, Verb.APPROVE)}."
            )
        case Denial.OTHER_BASE:
            return f"I did not start {which}: {'it is' if len(jobs) == 1 else 'they are'} for other base branches."
        case Denial.HELD_BACK:
            return (
                f"I did not start {which}: Jenkins has not queued or built this pull request itself, and it may be "
                f"waiting for a maintainer's approval. Ask a committer to comment {again}."
            )
        case Denial.HEAD_MOVED:
            return (
                f"I did not {f'start {which}' if jobs else 'approve it'}: the base or head has moved since this was "
                "written, or I cannot be sure that it has not. A command approves only the commit that its writer "
                "could see. Please read the latest one, and comment again."
            )
        case Denial.OTHERS_ARGUMENTS:
            return (
                f"I left {which} alone: the failed build had parameters that you may not give. Ask a committer to "
                f"comment {command(handle, Verb.RUN, ['failed'])}, or comment {again} for a build with the defaults."
            )
        case Denial.HIDDEN_VALUES:
            return (
                f"I left {which} alone: the failed build was started in Jenkins with a parameter that I cannot read, "
                f"such as a password or a file. Start it there again, or comment {again} for a build with the defaults."
            )


def too_many_builds(wanted: int, most: int, *, partly: bool) -> str:
    """`partly`: some builds had started before Jenkins showed how many were needed."""
    return (
        f"I started nothing{' more' * partly}: {wanted} new build{'s' * (wanted != 1)} would pass your limit of {most} "
        "builds an hour in this repository. Try again later, or ask a committer."
    )


def not_permitted(who: str, verb: Verb, repo: RepoSettings) -> str:
    return f"Sorry, {login(who)}: only {who_may(verb, repo)} may use `{verb.value}` here. Please ask one of them."


def unseen_teams(teams: Sequence[str]) -> str:
    return (
        f"I could not check whether you are in {names(teams, 'or')}: GitHub shows me no such team. If you are, ask "
        "whoever runs this bot to try `prbot doctor`, and then comment again."
    )


def needs_open_pull(verb: Verb, *, is_pull: bool) -> str:
    return f"`{verb.value}` needs an open pull request, and this {'one is closed' if is_pull else 'is an issue'}."


def failed(reason: str) -> str:
    return f"I could not do that: {reason}."


def still_trying(reason: str) -> str:
    return f"{reason}, so this is still waiting. I will keep trying for an hour; there is no need to repeat it."


def gave_up(reason: str) -> str:
    return f"I gave up on this command: {reason}. Please comment again, and tell a maintainer if it keeps happening."
