"""What is wrong with a command's arguments, and which ones a job takes."""

from collections.abc import Mapping

from bot.ci import Parameter
from bot.ci.parameters import ALPHABET, Objection
from bot.comments import Command, listed_job
from bot.replies.text import as_name, as_text, bracketed, command, series

MOST_CHOICES = 12


def objected(job: str, name: str, objection: Objection, offer: Mapping[str, Parameter]) -> str:
    cause = {
        Objection.NOT_OFFERED: f"a comment cannot set {as_text(name)}",
        Objection.TWICE: f"{as_text(name)} is given twice",
        Objection.WRONG_VALUE: f"that is not a value of {as_text(name)}",
        Objection.UNSAFE: f"{as_text(name)} may hold only {ALPHABET}",
        Objection.COMMITTERS_ONLY: f"only committers may set {as_text(name)}, since it is free text",
    }[objection]
    return f"I started nothing: {cause}. {takes(job, offer)}"


def without_arguments(handle: str, asked: Command) -> str:
    listed = [*["all"] * asked.all, *["failed"] * asked.failed, *map(listed_job, asked.names)]
    but = f"except {bracketed(map(listed_job, asked.but))}" if asked.but and (asked.all or asked.failed) else ""
    return f"For a build with the defaults, comment {command(handle, asked.verb, listed, then=but)}."


def unsafe_phrase() -> str:
    return f"I started nothing: this line is passed to Jenkins, so it may hold only {ALPHABET}."


def takes(job: str, offer: Mapping[str, Parameter]) -> str:
    listed = [f"{as_name(name)} ({_values(parameter)})" for name, parameter in offer.items()]
    return f"{as_name(job)} takes {series(listed) or 'no arguments'}."


def _values(parameter: Parameter) -> str:
    if parameter.kind == "text":
        return "text, from committers"
    choices = parameter.choices if parameter.kind == "choice" else ("true", "false")
    more = ["others"] if len(choices) > MOST_CHOICES else []
    return series([*map(as_text, choices[:MOST_CHOICES]), *more], "or")
