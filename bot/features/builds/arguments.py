"""Checks a command's arguments against each job's own definitions, before anything starts."""

from collections import Counter

from bot import parallel
from bot.ci import Arguments, Job, JobState, Parameter, parameters
from bot.ci.parameters import Objection
from bot.comments import Command
from bot.context.request import Request
from bot.features.builds.approval import Gate
from bot.replies import arguments as words


def mistakes(request: Request, gate: Gate, command: Command, names: list[str]) -> list[str]:
    """What to tell the writer. Jenkins would drop a misspelt name in silence, and take a wrong boolean for false."""
    if command.phrase_line and gate.is_committer() and not parameters.is_safe(command.phrase_line):
        return [words.unsafe_phrase()]
    twice = [name for name, count in Counter(name for name, _ in command.arguments).items() if count > 1]

    def of_job(name: str) -> str | None:
        job = request.ci.jobs[name]
        states = job.driver.read(request.ref) if job.options.arguments else []
        for offer in [parameters.offered(state.parameters, job.options.arguments) for state in states] or [{}]:
            if twice:
                return words.objected(name, twice[0], Objection.TWICE, offer)
            if found := _objection(gate, command.arguments, offer):
                return words.objected(name, *found, offer)
        return None

    return list(filter(None, parallel.each(of_job, names)))[:3] if command.arguments else []


def of_command(gate: Gate, command: Command, job: Job, state: JobState) -> Arguments:
    """The arguments of the build that a checked command asks for."""
    typed = {name: value for name, value in command.arguments if name in state.parameters}
    if command.phrase_line and job.options.plain and parameters.PHRASE in state.parameters and gate.is_committer():
        typed[parameters.PHRASE] = command.phrase_line
    return parameters.as_arguments(typed, state.parameters)


def may_repeat(gate: Gate, job: Job, state: JobState, arguments: Arguments) -> bool:
    """Whether the writer may start a failed build's arguments again. A committer may, as whoever chose them could."""
    offer = parameters.offered(state.parameters, job.options.arguments)
    return not _objection(gate, arguments, offer) or gate.is_committer()


def _objection(gate: Gate, arguments: Arguments, offer: dict[str, Parameter]) -> tuple[str, Objection] | None:
    for name, value in arguments:
        needs_role = name in offer and offer[name].kind == "text"
        if found := parameters.objection(name, value, offer, committer=needs_role and gate.is_committer()):
            return name, found
    return None
