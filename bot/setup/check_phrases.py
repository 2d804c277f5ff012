"""Checks of `ci.phrases` against the jobs that Jenkins has."""

from collections.abc import Iterator, Mapping

from bot.ci.parameters import PHRASE
from bot.comments import VERBS, Known, Takes, Verb, phrase_commands
from bot.config import CI
from bot.jenkins.inspect import Node
from bot.jenkins.values import ItemKind
from bot.setup.findings import Finding, listed, warn


def check_phrases(ci: CI, jobs: Mapping[str, Node]) -> Iterator[Finding]:
    paths = ci.named | {name: node.path for name, node in jobs.items()}  # One that Jenkins lacks is reported already.
    groups = {group: tuple(ci.expand([group], paths)) for group in ci.groups}
    plain = [ci.options(name, plain=True) for name, node in jobs.items() if node.kind is ItemKind.JOB]
    statuses = tuple((job.status, job.name) for job in plain if job.status)
    known = Known(jobs=tuple(paths), projects=tuple(paths.values()), groups=groups, statuses=statuses)
    for phrase, line in ci.phrases.items():
        for command in phrase_commands(line, known):
            if VERBS[command.verb].takes is Takes.JOBS and command.unknown:
                typed = [unknown.typed for unknown in command.unknown]
                yield warn(
                    f"The phrase `{phrase}` names {listed(typed)}, which is no job.",
                    f"Correct it under ci.phrases. The jobs: {listed([*paths])}.",
                )
            if command.verb is Verb.RUN and phrase.rstrip().endswith("*"):
                yield from _words_reach_a_job(phrase, [jobs[name] for name in command.names if name in jobs])


def _words_reach_a_job(phrase: str, started: list[Node]) -> Iterator[Finding]:
    """A phrase that ends in `*` passes its line to the plain jobs that it starts, if they declare the parameter."""
    plain = [node for node in started if node.kind is ItemKind.JOB]
    if plain and not any(PHRASE in node.parameters for node in plain):
        yield warn(
            f"The words after `{phrase}` are lost: {listed([node.path for node in plain])} cannot take them.",
            f"If the job reads the comment, declare the string parameter {PHRASE} in it.",
        )
