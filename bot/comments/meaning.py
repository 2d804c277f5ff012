"""Turns a clause and a repository's names into a command, a mistake, or nothing."""

import re
from collections.abc import Iterator
from dataclasses import replace

from . import guesses, limits, qualifiers, words
from .characters import LINK, unmarked
from .grammar import Parser
from .lists import FEW_ITEMS, REPLACEMENT, ListReader, meant
from .names import bare
from .nearby_names import replaced_label, signed_labels, with_nearby_names
from .qualifiers import Qualifier
from .values import Clause, Command, Known, Mistake, Problem, Stance
from .verbs import ALL, FAILED, VERBS, Takes, Verb, listed_job

_THIS_THREAD = words.pattern(r" *(?:(?:to|from|on|for) )?(?:this|it|here)(?: (?:pr|pull request|issue|one))?")
_THIS_AS = words.pattern(r"^(?:this|it) as (?:an? )?")
_RESTRICTIONS = frozenset({"but", "except", "only", "just", "not", "if", "unless", "when", "after", "once"})
_DETAIL = words.pattern(  # What ends the names in a list of jobs: an argument, an exception, a condition or a reason.
    rf",? (?:[A-Za-z_][\w.-]*+(?: ?=|: )|(?:{words.EXCEPT}|with|when|if|once|after|it|{words.REASON}) "
    rf"|and (?:add|label|remove|cancel) |(?:{words.PLEASE}|again)$)"
)
_FEW_WORDS = 2  # So few words after a verb are taken for an attempt at a name.


def resolve(clause: Clause, known: Known) -> Command | Mistake | None:
    """What a clause asks for, or None if it was only talk. `known` must hold the names in `clause.needs`."""
    if clause.problem is Problem.LIMIT:
        return Mistake(Problem.LIMIT, typed=clause.typed)
    clause = _with_details_outside(clause, known)
    result = _meaning(clause, known)
    if isinstance(result, Mistake) and result.verb and VERBS[result.verb].takes_arguments:
        return replace(result, arguments=tuple((dict(clause.arguments) | dict(result.arguments)).items()))
    return result


def _with_details_outside(clause: Clause, known: Known) -> Clause:
    """Reads `[bench SUITE=fast]` as `[bench] SUITE=fast`. A phrase's `[*]` puts its whole line into the brackets."""
    listed = clause.listed or ""
    if not (clause.verb and Takes.JOBS in clause.needs and len(listed) < limits.CONTEXT and _DETAIL.search(listed)):
        return clause
    items, rest = ListReader(clause.verb, known).own.leading(listed, VERBS[clause.verb].keywords)
    if not (items and _DETAIL.match(rest)):
        return clause
    moved, *others = Parser(f"{clause.verb.value} [{', '.join(items)}]{rest}", "").clauses()
    if others or moved.problem or (moved.excepted is not None and clause.excepted is not None):
        return clause
    return replace(
        clause,
        listed=moved.listed,
        excepted=clause.excepted if moved.excepted is None else moved.excepted,
        arguments=moved.arguments + clause.arguments,
        after=moved.after + clause.after,
    )


def _meaning(clause: Clause, known: Known) -> Command | Mistake | None:
    reader = ListReader(clause.verb or _verb_for(clause.listed or "", known), known)
    literal = None if clause.problem is Problem.NOT_A_COMMAND else _literal(clause, reader)
    if clause.stance is Stance.EXAMPLE:  # Not run, but an example that would fail for everyone is worth correcting.
        only_unknown_names = isinstance(literal, Command) and literal.unknown and not _has_effect(literal)
        return literal if only_unknown_names else None
    if literal:
        return _in_context(literal, clause, reader)
    guess = guesses.guess(clause.sentence, known, clause.follows)
    if not guess or not guess.verb:
        return None
    whole_sentence = Clause(guess.verb, after=clause.sentence, problem=Problem.NOT_A_COMMAND)
    return _in_context(guess, whole_sentence, ListReader(guess.verb, known))


def _in_context(meaning: Command | Mistake, clause: Clause, reader: ListReader) -> Command | Mistake | None:
    """What becomes of a meaning once the words around it are read too."""
    if isinstance(meaning, Mistake):
        if meaning.problem is Problem.SIGNS:
            return meaning
        if clause.stance is Stance.UNCLEAR and clause.listed is None:
            return None
        return _objection(clause, reader, meaning) or meaning
    if objection := _objection(clause, reader, meaning):
        return objection
    if clause.stance is Stance.UNCLEAR or qualifiers.is_mid_sentence(clause.before, clause.after):
        return _mistake(Problem.MAYBE_TALK, meaning)
    return _completed(meaning, clause, reader)


def _has_effect(command: Command) -> bool:
    return bool(command.names or command.all or command.failed)


def _mistake(problem: Problem, meaning: Command | Mistake, typed: str = "") -> Mistake:
    """A mistake whose reply shows this meaning as the line to type."""
    names = meant(meaning) if isinstance(meaning, Command) else meaning.names
    return Mistake(problem, meaning.verb, typed[: limits.MAX_NAME_LENGTH], names, meaning.but)


def _literal(clause: Clause, reader: ListReader) -> Command | Mistake | None:
    """The meaning of the verb and its lists, with no regard to the words around them."""
    usage = reader.usage
    if usage.takes is Takes.LABELS and (
        signs := guesses.signed(clause.listed or clause.loose, reader.known, reader.verb)
    ):
        return signs
    if usage.takes is Takes.LABELS and clause.listed and (beside := signed_labels(clause.after, reader)):
        signs = guesses.signed(f"{clause.listed}, {beside}", reader.known, reader.verb)
        if signs and signs.remove:
            return signs
    if not usage.takes_list and not usage.only_reads:
        if clause.problem:
            return Mistake(clause.problem, reader.verb, unmarked(clause.typed + clause.loose))
        return Command(reader.verb, issue=clause.issue)
    meaning = _bracketless(clause, reader) if clause.listed is None else _bracketed(clause, reader)
    if meaning is None or clause.excepted is None:
        return meaning
    return _less_excepted(meaning, clause.excepted, reader)


def _less_excepted(meaning: Command | Mistake, excepted: str, reader: ListReader) -> Command | Mistake:
    """Applies `except [...]`. An unknown name there stops the command, since it may be a job that was meant."""
    spared = reader.command(reader.items(excepted))
    if isinstance(meaning, Mistake):
        return replace(meaning, but=meant(spared))
    has_keyword = spared.all or spared.failed
    if spared.unknown or has_keyword or not excepted.strip(" ,"):
        can_suggest = not has_keyword and all(unknown.nearest for unknown in spared.unknown)
        mistake = _mistake(Problem.EXCEPTION, meaning, unmarked(f"except [{excepted}]"))
        return replace(mistake, but=meant(spared) if can_suggest else ())
    return replace(meaning, but=spared.names)


def _objection(clause: Clause, reader: ListReader, meaning: Command | Mistake) -> Mistake | None:
    """The mistake for the first condition, exception, argument or target in the sentence that cannot be honoured."""
    if reader.usage.only_reads and not reader.usage.takes_list:
        return None
    for qualifier in _qualifiers(clause, reader, meaning):
        if qualifier.problem is Problem.EXCEPTION:
            if mistake := _exception(qualifier, reader, meaning):
                return mistake
        elif qualifier.problem is Problem.LOOSE_ARGUMENT:
            return replace(_mistake(qualifier.problem, meaning, qualifier.typed), arguments=qualifier.arguments)
        elif qualifier.problem is Problem.OUTSIDE:
            kept = tuple(map(listed_job, qualifier.names))
            if isinstance(meaning, Mistake):
                return replace(meaning, names=kept)
            if set(meant(meaning)) != set(kept):
                return Mistake(Problem.OUTSIDE, reader.verb, names=kept)
        elif isinstance(meaning, Command):
            return _mistake(qualifier.problem, meaning, qualifier.typed)
        elif clause.listed is None and _explains(qualifier, clause, reader):
            items, _ = reader.own.leading(words.without_filler(clause.loose.strip()), reader.usage.keywords)
            return _mistake(qualifier.problem, replace(meaning, names=_likely(reader, items)), qualifier.typed)
    return None


def _explains(qualifier: Qualifier, clause: Clause, reader: ListReader) -> bool:
    """Whether the qualifier is why a command with no brackets was not understood."""
    takes_our_verb = clause.problem is None or not reader.usage.takes_list
    return takes_our_verb and qualifier.problem is not Problem.MAYBE_TALK


def _qualifiers(clause: Clause, reader: ListReader, meaning: Command | Mistake) -> Iterator[Qualifier]:
    """Every qualifier that bears on the command: after it, inside its list, and before it."""
    if clause.shorthand and reader.usage.explains_failures:
        yield from qualifiers.in_question(clause.typed, reader)
        return
    only_names = isinstance(meaning, Command) and (meaning.names or meaning.failed)
    after = ("" if only_names else clause.loose) + clause.after
    if isinstance(meaning, Command) and reader.usage.takes_arguments:
        jobs = reader.known.jobs if len(reader.known.jobs) == 1 else meaning.names
        parameters = [name for job in jobs for name in reader.known.parameters.get(job, ())]
        if parameters or clause.arguments:
            yield from qualifiers.about_arguments(clause.before, after, clause.arguments, parameters, reader)
    yield from qualifiers.after_command(after, reader)
    if clause.listed and reader.usage.takes is Takes.JOBS:
        yield from _inside_list(clause.listed, reader)
    for shared in qualifiers.after_command(clause.shared, reader):
        if shared.problem in (Problem.CONDITION, Problem.TARGET, Problem.MAYBE_TALK):
            yield shared
    yield from qualifiers.before_command(clause.before, reader)
    if clause.arguments and not reader.usage.takes_arguments:
        yield Qualifier(Problem.ARGUMENT, unmarked("=".join(clause.arguments[0])))


def _inside_list(listed: str, reader: ListReader) -> Iterator[Qualifier]:
    """The qualifiers among a list's items: `[all, not docs]`, `[gpu CUDA=11]`."""
    for item in [item.strip() for item in reader.items(listed)][:FEW_ITEMS]:
        is_signed = item[0] in "-!" and item not in reader.own.names
        if is_signed or (not reader.own.find(item) and (" " in item or "=" in item)):
            yield from qualifiers.after_command(item, reader)


def _exception(qualifier: Qualifier, reader: ListReader, meaning: Command | Mistake) -> Mistake | None:
    """The mistake for an exception in prose, such as "but not docs". None if the command spares those names anyway."""
    usage, spared = reader.usage, qualifier.names
    mistake = _mistake(Problem.EXCEPTION, meaning, qualifier.typed)
    if (qualifier.guessed and isinstance(meaning, Mistake)) or (spared and {*spared} <= {*meaning.but}):
        return None
    if usage.clears_others and spared:
        if re.match(r"(?i)(?:but )?no", qualifier.typed):  # `update [a], not b` takes b off, as the writer wants.
            return None
        return Mistake(Problem.OUTSIDE, reader.verb, names=tuple(dict.fromkeys(mistake.names + spared)))
    if usage.takes is Takes.LABELS:
        overlaps = usage.clears_others or not set(spared).isdisjoint(mistake.names)
        return replace(mistake, names=()) if overlaps else None
    if not usage.takes_list or (isinstance(meaning, Command) and {*mistake.names} <= {*spared}):
        return replace(mistake, problem=Problem.ARGUMENT)
    return _sparing_jobs(mistake, spared)


def _sparing_jobs(mistake: Mistake, spared: tuple[str, ...]) -> Mistake | None:
    """Makes the mistake suggest a line with `except [...]`. None if its list holds none of the spared jobs."""
    lists_each_job = bool(mistake.names) and {ALL, FAILED}.isdisjoint(mistake.names)
    if lists_each_job and not spared:  # "without the cache" takes no job out of a list of names.
        return replace(mistake, problem=Problem.ARGUMENT)
    if lists_each_job and set(spared).isdisjoint(mistake.names):
        return None
    but = tuple(dict.fromkeys([*mistake.but, *map(listed_job, spared)])) if spared else ()
    return replace(mistake, names=tuple(name for name in mistake.names if name not in but) or (ALL,), but=but)


def _completed(command: Command, clause: Clause, reader: ListReader) -> Command | Mistake:
    """Adds the names beside the list and the clause's details, and takes the excepted jobs out of the names."""
    if reader.verb is Verb.ADD and (old := replaced_label(clause.after, reader)):
        return Mistake(Problem.OUTSIDE, Verb.ADD, names=meant(command), remove=old)
    result = with_nearby_names(command, clause, reader)
    if isinstance(result, Mistake):
        return result
    result = replace(
        result,
        names=tuple(name for name in result.names if name not in result.but),
        grouped=tuple(name for name in result.grouped if name not in result.but),
        arguments=clause.arguments,
        from_phrase=clause.from_phrase,
        phrase_line=clause.phrase_line,
    )
    if reader.usage.takes_list and not (_has_effect(result) or result.unknown):
        return Mistake(Problem.NOTHING_LEFT, reader.verb)
    return _checked_for_pair(result)


def _verb_for(listed: str, known: Known) -> Verb:
    """The verb to show for one that resembles none of ours: `run ci` if the list opens with a job, else `add`."""
    first = listed.partition(",")[0]
    return Verb.RUN if bare(first).lower() in (ALL, FAILED) or ListReader(Verb.RUN, known).own.find(first) else Verb.ADD


def _bracketed(clause: Clause, reader: ListReader) -> Command | Mistake | None:
    """The meaning of a verb with a list in brackets."""
    verb = reader.verb
    items = reader.items(clause.listed or "") if reader.usage.takes_list else []
    if not clause.problem:
        if not reader.usage.takes_list:
            return Command(verb)
        return _checked_for_pair(reader.command(items)) if items else Mistake(Problem.EMPTY_LIST, verb, "[]")
    names = _likely(reader, items)
    if clause.problem is Problem.NO_MENTION and clause.listed and not names:
        return None  # "... and update [1]" names nothing of ours.
    if not reader.usage.takes_list:
        return Mistake(clause.problem, verb, clause.typed)
    typed = unmarked(f"[{clause.listed}") if clause.problem is Problem.UNCLOSED_LIST else clause.typed
    return Mistake(clause.problem, verb if clause.verb or names else None, typed, names)


def _likely(reader: ListReader, items: list[str]) -> tuple[str, ...]:
    """The names that were most likely meant, in the order typed."""
    return tuple(dict.fromkeys(name for item in items for name in meant(reader.command([item]))))


def _checked_for_pair(command: Command) -> Command | Mistake:
    """The command, unless it must have a pair of names and does not."""
    if VERBS[command.verb].takes_pair and len(command.names) + len(command.unknown) != 2:
        typed = ", ".join([*command.names, *(unknown.typed for unknown in command.unknown)])
        return Mistake(Problem.NEEDS_TWO, command.verb, typed, command.names[:2])
    return command


def _bracketless(clause: Clause, reader: ListReader) -> Command | Mistake | None:
    """The meaning of a shorthand, or of a verb with no brackets."""
    meaning: Command | Mistake | None
    if clause.shorthand:
        means_all = reader.usage.only_reads or len(reader.known.jobs) <= 1
        meaning = Command(reader.verb, all=means_all, failed=not means_all)
    else:
        meaning = _from_rest_of_line(clause, reader)
    if meaning is None or not clause.problem:
        return meaning
    mistake = _mistake(clause.problem, meaning, clause.typed)
    return mistake if clause.loose or clause.shorthand else replace(mistake, names=())


def _from_rest_of_line(clause: Clause, reader: ListReader) -> Command | Mistake | None:
    """A verb without brackets is a command only if the rest of its line is known names, or a remark."""
    line = clause.loose
    if reader.usage.takes_pair:
        line = REPLACEMENT.sub(", ", line, count=1)
    trimmed = words.without_courtesy(line)
    text = words.without_filler(trimmed)
    if not reader.usage.takes_list:
        brief = clause.opens_line and len(text.split()) <= _FEW_WORDS and not words.continues_talk(text)
        return Command(reader.verb) if brief or not text or words.NEW_PART.match(line) else None
    readings = [line.strip(" :,"), trimmed]
    if reader.usage.takes is Takes.JOBS or "label" in trimmed.lower():  # "update the docs" names no label.
        readings.append(text)
    if LINK not in line and (items := _only_names(readings, reader)):
        return _checked_for_pair(reader.command(items))
    if not text or (reader.usage.takes is Takes.JOBS and _THIS_THREAD.fullmatch(text)):
        return _without_list(clause, reader)
    return _among_prose(clause, reader, _THIS_AS.sub("", text))


def _only_names(readings: list[str], reader: ListReader) -> list[str]:
    """The names in the first of these texts that holds known names and nothing else."""
    for reading in dict.fromkeys(readings):
        items, rest = reader.own.leading(reading, reader.usage.keywords)
        if items and not rest:
            return items
    return []


def _without_list(clause: Clause, reader: ListReader) -> Command | Mistake | None:
    """The meaning of a verb that takes a list and was given none."""
    verb = reader.verb
    if verb.value.endswith(" ci") and not _says_ci(clause):
        return Mistake(Problem.NEAR_MISS, verb, clause.typed) if clause.opens_line else None
    if reader.usage.optional or (reader.usage.optional_with_one_job and len(reader.known.jobs) <= 1):
        return Command(verb, all=True)
    return Mistake(Problem.NO_LIST, verb, clause.typed) if clause.opens_line or _says_ci(clause) else None


def _says_ci(clause: Clause) -> bool:
    return clause.typed.lower().endswith("ci") or "ci" in words.words(clause.loose)[:2]


def _among_prose(clause: Clause, reader: ListReader, text: str) -> Command | Mistake | None:
    """Tells a command with a remark after it, and a failed attempt at one, from a sentence about the bot."""
    items, rest = reader.own.leading(text.replace(LINK, ""), reader.usage.keywords)
    if not items and _is_command_with_remark(clause, reader, text):
        return _without_list(replace(clause, loose=""), reader)
    if _is_talk(clause, text, after_names=rest if items else None):
        return None
    may_hold_misspelt_names = len(words.words(text)) <= FEW_ITEMS or _looks_like_list(rest)
    names = _likely(reader, [*items, *_pieces(rest)] if may_hold_misspelt_names else items)
    if not (items or names or _sounds_like_order(clause, reader, rest)):
        return None
    lacks_list = reader.usage.optional_with_one_job and not names and len(reader.known.jobs) != 1
    problem = Problem.NO_LIST if lacks_list else Problem.NEAR_MISS
    return Mistake(problem, reader.verb, unmarked(text)[: limits.MAX_NAME_LENGTH], names)


def _is_talk(clause: Clause, text: str, after_names: str | None) -> bool:
    """Whether the verb is just a word of a sentence. If `text` opens with known names, `after_names` is the rest."""
    says_ci = _says_ci(clause)
    if not (clause.opens_line or says_ci):
        return True
    if after_names is None:
        return words.continues_talk(text) and not (says_ci and words.NEW_PART.match(clause.loose))
    list_ends = words.NEW_PART.match(after_names) or _THIS_THREAD.fullmatch(after_names)
    return not (says_ci or list_ends or _looks_like_list(after_names))


def _sounds_like_order(clause: Clause, reader: ListReader, rest: str) -> bool:
    """Whether a verb was meant as a command, though nothing after it resembles a name."""
    is_question = reader.usage.explains_failures or clause.loose.rstrip().endswith("?")
    return clause.opens_line and (_says_ci(clause) or (_looks_like_list(rest) and not is_question))


def _pieces(text: str) -> list[str]:
    return [piece for piece in text.split(",", FEW_ITEMS) if piece.strip()]


def _looks_like_list(text: str) -> bool:
    return all(len(piece.split()) <= _FEW_WORDS for piece in _pieces(text))


def _is_command_with_remark(clause: Clause, reader: ListReader, text: str) -> bool:
    """Whether the verb needs no list, and `text` leaves its meaning alone. "cancel ci, but only clang" does not."""
    may_stand_alone = reader.usage.optional or reader.usage.optional_with_one_job
    if not (may_stand_alone and words.NEW_PART.match(clause.loose)):
        return False
    if reader.usage.only_reads:
        asks_something_else = reader.usage.explains_failures and clause.loose.rstrip().endswith("?")
        return not asks_something_else or clause.loose.lstrip(" *_")[:1] in ".!?"
    said = words.words(text)
    may_be_name = len(said) < _FEW_WORDS or (len(said) == _FEW_WORDS and reader.own.nearest(text))
    if may_be_name:
        return False
    if not reader.usage.optional:
        return _says_ci(clause)
    return _RESTRICTIONS.isdisjoint(said) and not any(map(reader.own.find, said))
