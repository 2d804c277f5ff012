"""Finds the words of a command's sentence that change what it asks for, and that the bot cannot honour.

Those are conditions, exceptions, arguments and other targets. The sentence is read part by part, between its commas and
dashes. Once a reason or a remark has begun, the rest belongs to that, unless it plainly turns back: "..., but only if".
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from . import limits, wishes, words
from .characters import CODE, LINK, unmarked
from .lists import ListReader
from .values import Problem
from .verbs import Takes
from .words import pattern


@dataclass(frozen=True)
class Qualifier:
    problem: Problem
    typed: str
    names: tuple[str, ...] = ()  # The names that an exception spares, or that a restriction ("only gpu") keeps.
    guessed: bool = False  # It rests on an unknown word, which in a garbled command may be the verb.
    arguments: tuple[tuple[str, str], ...] = ()  # What it most likely sets.


_LONGEST_PART = 16  # Words of a part that are read. A qualifier shows itself sooner than that.
_MOST_WISHES = 8  # Parts of a sentence in which a wish is looked for.
_PART_END = re.compile(r"([,;:](?= |$)|[()…]|\.\.\.+|(?<!\S)[-–—]+(?!\S)|—|(?<=\w) (?=but ))")
# Words that ask for nothing more than the command does.
_HARMLESS = pattern(
    rf"(?:(?:{words.PLEASE}|again|now(?! that)|too|also|then|and|here|first|thanks(?: for .*)?|jobs?|labels?"
    r"|asap|real quick|though|maybe|ideally|preferably|this time|instead(?! of)|as well(?! as)"
    r"|(?:once|one) (?:more|again|last)(?: time)?|for (?:me|us|now)|before|on my behalf"
    r"|(?:if|when|whenever|as soon as) (?:possible|you (?:can|could|would(?: be so kind)?|please|don't mind"
    r"|(?:get|have) (?:a |the )?"
    r"(?:chance|moment|minute|time)))(?= please|\W*$)|with (?:thanks|apologies)|after all(?= i|\W*$)"
    r"|if (?:it|that)(?:'s| is) (?:not too much trouble|ok(?:ay)?|all ?right)(?=\W*$)"
    r"|without (?:delay|further ado|(?:any )?(?:code )?changes)|at your convenience|in (?:the )?hopes?"
    r"|(?:on|for|to|from|in|of) (?:this|my|the) (?:pr|pull request|issue)(?! ?#?\d)|(?:on|for|to|from) (?:this|it)\W*$"
    r"|(?:on|for|with|against) (?:this|my|the)(?: latest| last| new| current| updated| rebased)?"
    r" (?:one|commit|push|head|changes?|fix|patch|code|branch)(?=\W*$| please| when| once| if| after)"
    r")(?![\w'=-])|(?!<-)[^\w#=!←-]|!(?!\w))*+"
)
_REMARK = pattern(
    rf"(?:{words.REASON}|to|{words.SUBJECT}|{words.FINITE}|let|let's|see|tell|check|hop(?:e|ing|efully)|while|sorry)(?![\w-])"
)

_CONDITION = pattern(
    r"(?:(?:but|only|just|not|right) )*(?:"
    r"(?:if|iff|when|whenever|unless|until|till|as soon as|[as][so] long as|provided|providing|assuming|upon"
    r"|following(?= the merg| #)"
    r"|once(?! (?:on|in|with|for|at|here|more|again)\b)|after(?! (?:i|we) \w+ed\b| .*\b(?:was|were|got)\b)"
    r"|wait (?:for|until|till|a|\d+)|on condition|subject to|depending on|(?:every|each) time|in case of"
    r"|the (?:moment|minute|next time)|(?<=but )first) \S"
    r"|not (?:before|yet|now|today|right now|just yet)\b|wait\W*$)"
)
_TIME = pattern(
    r"(?:(?:but|only) )*(?:tomorrow|tonight|later|overnight|afterwards|daily|hourly|next (?:week|month|time|\w+day)"
    r"|in (?:about |~)?(?:\d+|an?|a few|a couple of|half an|one|two|five|ten) ?"
    r"(?:s|m|h|secs?|seconds?|min\w*|hrs?|hours?|days?|weeks?|bit|while)|at (?:\d[\w:]*|noon|midnight|night)"
    r"|(?:on )?(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|(?:this|in the|over the) (?:morning|afternoon|evening|weekend)"
    r"|(?:on )?(?:every|each) (?:\d+|day|hour|night|week|push|commit)|on (?:green|success|failure|merge|approval))\b"
)
# After "if it fails again", these begin a statement of its own, to which the condition belongs.
_MAIN_CLAUSE = pattern(
    r"\S+ \S+.*?(?: (?:i|we|it|this|that|you|they|someone)(?:'ll|'d| will| can| should| must| would| may| might)\b"
    r"| (?:let's|let me|then \w+ \w+|feel free)\b|, (?:it's|it is|that's) )"
)
_TURNS_BACK = pattern(
    r"(?:but |and )?only (?:if|when|once|after)\b|but (?:please )?(?:wait|not|after|once|first)\b|not (?:yet"
    r"|until|before)\b"
    r"|wait (?:for|until|till)\b"
)

_REFERENCE = r"(?:(?:[\w.-]+/[\w.-]+)?#|\b(?:prs?|pull requests?|issues?|gh)[ -]?#?|https?://\S+/(?:pull|issues)/)(\d+)"
_THREAD = pattern(
    rf"(?:(?:but|only) )*(?:(?:on|for|in|to|from|at|against|across) (?:both |the )?)[{LINK}<]?(?:{_REFERENCE}"
    r"|(?:all|every|each|both|(?:the|my|that) other|another|other)(?: \w+){0,2} (?:prs?|pull requests?|issues?)\b"
    r"|(?:that|the (?:\w+)) (?:prs?|pull requests?|issues)\b|the (?:linked|parent|original) issue\b"
    r"|(?:all|both|each) of (?:them|these|those)\b)"
)
_ANY_REFERENCE = pattern(_REFERENCE)
_ELSEWHERE = pattern(
    rf"(?:(?:but|only) )*(?:(?:on|against) (?!\d|(?:mon|tue|wed|thu|fri|sat|sun)\b)\S|(?:for|at|from"
    rf"|in) (?:the )?{CODE}?"
    r"(?:master|main|trunk|(?:\S+ )?(?:branch|commit|repo|fork)|(?=[a-f]*\d)[0-9a-f]{7,40}|v?\d+\.[\dx])\b)"
)
_SETTING = rf"{CODE}?(?:[A-Za-z_][\w.-]*+ ?=(?![=>])|--?[A-Za-z])"
_ARGUMENT = pattern(
    rf"(?:but )?(?:{_SETTING}|set {_SETTING}|(?:together with|with|w/|using|setting|passing) \S|in \S+ mode\b"
    rf"|from scratch\b|verbose(?:ly)?\b"
    r"|twice\b|(?:\d+|two|three|five|ten|several|a few) times\b|x\d+\b|\d+x\b)"
)
_LOOSE_SETTING = re.compile(r"[A-Z_]{3,}(?: v?[\d.]+|: ?[\d.]+\W*|:\w+\W*)")  # `CUDA 11`, `DEBUG:1`
# Settings written as a mapping: `{DEBUG: 1}`, `debug: true`. "error: 502" only says why the job is run again.
_MAPPING = pattern(
    rf"[ ,(*_{CODE}]*+(?:\{{[^{{}}]*[:=][^{{}}]*\}}|(?!(?:error|reason|exit|code|status|http|try|attempt|take)\b)"
    rf"(?:[a-z_][\w.-]*+: ?(?:true|false|on|off|yes|no|v?\d[\d.]*)"
    rf"|(?!note|edit|fyi|btw|update|todo|wip|oom|time|fail|flak|\w*error)(?-i:[A-Z_]{{3,}}): ?[\w.-]+)"
    rf"(?=[ ){CODE}.]*(?:,|$)))"
)
# Straight after a list of jobs, these narrow or change it, whatever follows them.
_NARROWS = pattern(
    r"(?:under|via|through|during|within|inside|pending|(?:older|newer|longer) than|while(?! i\b| we\b)"
    r"|that (?:are|is|were|have|has|fail\w*|did\w*|still)|which (?:are|have)"
    r"|in (?:debug|release)|for (?:[a-z]+ ?\d+\.\d|(?!pr|gh)(?-i:[A-Z]{3,}) \d)[\d.]*)\b"
)
# The words beside a command end with its paragraph, or with thanks, after which a lone word is someone's name.
_END_OF_BESIDE = pattern(r"\n\n|\b(?:thank|thx|cheers|regards|best,)")
_ONLY_SETTINGS = pattern(rf"(?:with )?(?:{_SETTING}\S* ?)+")

_SURE_EXCEPTION = pattern(
    r"(?:but )?(?:except(?:ing)?(?! that\b)|excluding|exclude|without|w/o|save for|with the exception of|leaving out"
    r"|skipping|sans|(?<=but )(?:don't|do not) (?:re-?)?(?:run|start|build|touch|cancel|stop|include)"
    r"|(?:other than|apart from|aside from)(?! that\b)|(?<=but )(?:not(?! sure| certain| urgent)|keep|leave|skip))\b"
)
_MAYBE_EXCEPTION = pattern(
    r"(?:but |just )?(?:not|no need (?:for|to \w+)|no|minus|skip(?:ping)?|keep(?:ing)?|leav(?:e|ing)|ignor(?:e|ing)"
    r"|omit|besides|bar(?:ring)?|less|save|hold|exc\w*|e[xs]ept|w[hiotu/]{3,5}[ut]"
    r"|(?:don't|do not) (?!skip|forget|omit|ignore|exclude)\w+)\b|but\b(?! only| just)|[-!](?=\w)"
)
_RESTRICTION = pattern(r"(?:but )?(?:only|just|for)\b(?P<first>.*)|(?P<last>.*) only\W*")
_ABOUT_THE_COMMAND = pattern(
    r"(?:(?:only|just|never|always|still|also|apparently|usually) )?"
    r"(?:(?:is|was|does|did|will|wo|would|should|can|could|has|seems?)(?:n'?t|'t)?\b"
    r"(?!(?: not| be| been| to be| just| still| so| now| probably)* (?:flak|pass|fail|fine|green|ok|red|stuck|unrelated"
    r"|abort|timed|killed|hang|hung|broken on|related|succeed|fixed))"
    r"|(?:re-?)?(?:starts|started|triggered)\b|(?:works|worked|exists|helps|used to|command|fixed it|helped"
    r"|had no|not working"
    r"|failed to (?:start|trigger|work|do)|(?:dropped|wiped|removed|deleted) (?:my|all|every\w*))\b|=|←|<-"
    r"|- ?(?:type|use))"
)
# A verb of which the command is the subject ("saves time"), and not one of which a job is ("times out").
_PRESENT_TENSE = pattern(
    r"(?:(?:only|just|never|always|still|also) )?"
    r"(?!(?:fails|passes|seems|looks|keeps|times|hangs|crashes|dies|flakes|thanks|cheers|oops|yes|this|was|has|does"
    r"|plus|minus|less|besides|unless|sans|across|afterwards|perhaps|jenkins|refs|fixes|needs)\b)"
    rf"[a-z]{{2,}}s(?= \w)(?! (?:{words.FINITE}|again)\b)"
)
# What a command does, as in a list of them: "@bot run ci [all]: starts every job".
_DESCRIBES = pattern(
    r"(?:this |that |which )?(?:will )?(?:(?:re-?)?(?:starts|triggers)|re-?runs|runs (?:all|every|the|a|only)"
    r"|adds|removes|cancels|stops|shows|lists|explains|replaces|sets)\b"
)


def after_command(text: str, reader: ListReader) -> Iterator[Qualifier]:
    """The qualifiers in what follows a command: in its sentence, and at the start of the next."""
    if not text.strip():
        return
    sentence = words.first_sentence(text[: limits.MAX_LOOSE_LENGTH])
    rest = text[len(sentence) :]
    following = words.first_sentence(rest.lstrip(" \n")[: limits.CONTEXT])
    if following[:1].islower() and not rest.startswith("\n\n"):  # The sentence was only wrapped onto the next line.
        sentence, following = f"{sentence}, {following}", ""
    if reader.usage.takes is Takes.JOBS and (mapping := _MAPPING.match(sentence)):
        yield Qualifier(Problem.ARGUMENT, unmarked(mapping[0]).strip(" ,("))
    yield from _in_sentence(sentence, reader)
    yield from _in_sentence(following, reader, in_remark=True)
    if _ONLY_SETTINGS.fullmatch(following):
        yield Qualifier(Problem.ARGUMENT, unmarked(following))


def about_arguments(
    before: str, after: str, given: Sequence[tuple[str, str]], parameters: Sequence[str], reader: ListReader
) -> Iterator[Qualifier]:
    """The words around a command that may set one of these `parameters`, or be more of the last `given` value.

    Only Jenkins knows a parameter's values. So beside the command, whatever could be one counts, whichever marks set it
    apart: to take it for a remark would build with the default in silence.
    """
    text = after[: limits.CONTEXT]
    for side in (text, before):
        for part in _bare_parts(side):
            if wishes.sets_parameter(part, parameters):
                spelt = tuple(wishes.settings(words.without_courtesy(side), parameters).items())
                yield Qualifier(Problem.LOOSE_ARGUMENT, unmarked(part), arguments=spelt)
    if any(after_command(text, reader)):  # That names the cause more exactly.
        return
    is_joined = given and re.fullmatch(r" (?:and|or) \S+", words.first_sentence(text))  # Any word may be a value.
    for index, part in enumerate(_bare_parts(_END_OF_BESIDE.split(text, 1)[0])):
        is_attached = given and index == 0 and not wishes.is_remark(part)
        if part and (is_joined or is_attached or wishes.may_be_value(part)) and not reader.mentioned(part):
            more = unmarked(text[: text.find(part) + len(part)])
            goes_on = index == 0 or (index == 1 and text.startswith(","))  # `FILTER=io net`, `FILTER=io, net`
            longer = [(name, f"{value}{'' if index else ' '}{more}") for name, value in given[-1:] if goes_on]
            yield Qualifier(Problem.LOOSE_ARGUMENT, unmarked(part), arguments=tuple(longer))


def _bare_parts(text: str) -> list[str]:
    """The parts of a text without their courtesies. A colon parts nothing, as it may join a name to its value."""
    return [_trimmed(words.without_courtesy(part)) for part in re.split(r"[,;()\n—…]|[.!?] | [-–]+ ", text)]


def before_command(text: str, reader: ListReader) -> Iterator[Qualifier]:
    """The condition or target with which a sentence opens: "Once master is fixed, @bot ..."."""
    text = re.split(r"(?i)\b(?:so|anyway|meanwhile|for now)\b|;", text)[-1]
    for part in filter(None, map(_trimmed, reversed(_PART_END.split(text)[::2]))):
        is_statement = words.HAS_VERB.search(part)
        if (_CONDITION.match(part) and not _MAIN_CLAUSE.match(part)) or (_TIME.match(part) and not is_statement):
            yield Qualifier(Problem.CONDITION, unmarked(part))
        elif is_statement:  # Whatever came before belongs to it: "When I looked, the agent was down, @bot ...".
            return
        elif _names_another_thread(part, reader):
            yield Qualifier(Problem.TARGET, unmarked(part))


def is_mid_sentence(before: str, after: str) -> bool:
    """Whether words run up to the mention and on from the command with no break, so that it is part of a statement."""
    if not before.strip():
        return False
    following = _trimmed(_PART_END.split(words.first_sentence(after[: limits.CONTEXT]))[0])
    preceding = re.split(rf"(?i){_PART_END.pattern}|\bso\b", before)[-1]
    is_reason = re.match(rf"(?i)(?:{words.REASON}|to|just|it|i|https?)\b", following)
    goes_on = re.match(r"[A-Za-z]", words.without_courtesy(following))
    return not words.is_greeting(preceding) and bool(goes_on) and not is_reason


def in_question(text: str, reader: ListReader) -> Iterator[Qualifier]:
    """The other thread that a question is about: "why did #12 fail?"."""
    for match in _ANY_REFERENCE.finditer(text):
        if int(match[1][:12]) != reader.known.thread and not text[: match.start()].endswith(("as ", "to ", "like ")):
            yield Qualifier(Problem.TARGET, match[0])


def _in_sentence(sentence: str, reader: ListReader, *, in_remark: bool = False) -> Iterator[Qualifier]:
    """Reads each part of a sentence, in the way that the mark before it calls for."""
    pieces = _PART_END.split(sentence, limits.MAX_LOOSE_WORDS)  # Parts, with the marks between them at odd places.
    previous = ""
    for index in range(0, len(pieces), 2):
        mark = pieces[index - 1] if index else ""
        part = _first_words(_trimmed(pieces[index]), _LONGEST_PART)
        if not part:
            continue
        if in_remark:
            qualifier = _turning_back(part, reader)
        elif mark in ("", ")"):
            qualifier = _attached(part, reader)
        elif index == 2 and not pieces[0].strip(" *_"):
            qualifier = _after_first_mark(mark, part, "".join(pieces[index:]), reader)
        else:
            qualifier = _set_apart(part, "".join(pieces[index:]), reader)
        if qualifier:
            yield _with_more_names(qualifier, pieces[index + 2 :: 2], reader)
        elif index < 2 * _MOST_WISHES and (spared := wishes.spared_jobs(part, previous, reader)):
            yield Qualifier(Problem.EXCEPTION, unmarked(part), spared)
        elif not (index or in_remark) and (spared := wishes.jobs_after_unknown_word(part, reader)):
            yield Qualifier(Problem.EXCEPTION, unmarked(part), spared, guessed=True)
        previous = part
        in_remark = in_remark or (mark != "(" and bool(_REMARK.match(part) or words.HAS_VERB.search(part)))


def _after_first_mark(mark: str, part: str, to_the_end: str, reader: ListReader) -> Qualifier | None:
    """Reads a part that only a mark separates from the command, as in `[all] - docs` or `[all]: starts every job`."""
    if mark.strip() == "-" and reader.own.find(part):  # Before a bare name, a dash may well be a minus.
        return _exception(f"-{part}", reader)
    if mark != "," and _DESCRIBES.match(part):
        return Qualifier(Problem.MAYBE_TALK, unmarked(part))
    return _set_apart(part, to_the_end, reader)


def _first_words(text: str, count: int) -> str:
    return " ".join(text.split()[:count])


def _trimmed(part: str) -> str:
    """The part from its first word that matters."""
    harmless = _HARMLESS.match(part)
    return part[harmless.end() if harmless else 0 :].lstrip(" *_.").rstrip(" *_.!?")


def _attached(part: str, reader: ListReader) -> Qualifier | None:
    """Reads words that follow the command with no comma."""
    is_name = _begins_with_name(part, reader) or reader.own.with_word(part.partition(" ")[0])
    if _ABOUT_THE_COMMAND.match(part) or (_PRESENT_TENSE.match(part) and not is_name):
        return Qualifier(Problem.MAYBE_TALK, unmarked(part))
    if part[0] == "#" and _names_another_thread(f"on {part}", reader):
        return Qualifier(Problem.TARGET, unmarked(part))
    if reader.usage.takes is Takes.JOBS and (_LOOSE_SETTING.fullmatch(part) or _NARROWS.match(part)):
        return Qualifier(Problem.ARGUMENT, unmarked(part))
    return _at_any_word(part, reader)


def _at_any_word(part: str, reader: ListReader) -> Qualifier | None:
    """The first qualifier that begins at any word of the part, before a remark does."""
    follows_command = True  # Only names have come between the command and this word.
    for _ in range(_LONGEST_PART):
        if _CONDITION.match(part):
            return Qualifier(Problem.CONDITION, unmarked(part))
        if qualifier := _other_than_condition(part, reader):
            # After other words, "on" and "with" belong to those: "network error on the agent".
            must_follow_command = qualifier.problem in (Problem.TARGET, Problem.ARGUMENT) and "=" not in part.split()[0]
            if follows_command or not must_follow_command:
                return qualifier
        follows_command = follows_command and (_begins_with_name(part, reader) or part.startswith("set "))
        if not part or _REMARK.match(part):
            break
        part = _trimmed(part.partition(" ")[2])
    return None


def _begins_with_name(part: str, reader: ListReader) -> bool:
    first = part.partition(" ")[0]
    return bool(reader.own.find(first) or reader.keyword(first))


def _set_apart(part: str, to_the_end: str, reader: ListReader) -> Qualifier | None:
    """Reads a part after a comma or the like. It is a remark if it is a statement: "on master it passes"."""
    if re.fullmatch(r"(?i)for (?:example|instance)|(?:just )?kidding|never ?mind|scratch that", part):
        return Qualifier(Problem.MAYBE_TALK, part)
    if _CONDITION.match(part):
        is_remark = _MAIN_CLAUSE.match(to_the_end.strip()) and not _TURNS_BACK.match(part)
        return None if is_remark else Qualifier(Problem.CONDITION, unmarked(part))
    head = re.split(rf"(?i) (?:{words.REASON}|which|to)\b", part)[0]
    is_exception = _SURE_EXCEPTION.match(head) and not re.match("(?i)without|except for", head)
    if words.HAS_VERB.search(head) and not is_exception:
        return _restriction(head, reader) if wishes.wanted_jobs(head, reader) else None
    return _other_than_condition(head, reader) or (None if _REMARK.match(part) else _late_condition(head))


def _late_condition(part: str) -> Qualifier | None:
    """The condition in "do it after the merge"."""
    rest = re.sub(r"(?i)^(?:but )?(?:please )?(?:do|run|start) (?:it|this|that|so|them) ", "", part)
    return Qualifier(Problem.CONDITION, unmarked(rest)) if _CONDITION.match(rest) or _TIME.match(rest) else None


def _turning_back(part: str, reader: ListReader) -> Qualifier | None:
    """Reads a part inside a remark. It counts only if it plainly returns to the command: "but only if", "not docs"."""
    if _TURNS_BACK.match(part) and _CONDITION.match(part):
        return Qualifier(Problem.CONDITION, unmarked(part))
    if reader.usage.takes_arguments and re.fullmatch(r"(?:with )?(?!RC|EXIT|ERR)[A-Z_]{2,}=\S+", part):
        return Qualifier(Problem.ARGUMENT, unmarked(part))
    qualifier = _exception(part, reader) or _restriction(part, reader)
    return qualifier if qualifier and qualifier.names and not re.search(r"(?i)^for|\bon\b", part) else None


def _other_than_condition(part: str, reader: ListReader) -> Qualifier | None:
    about_jobs = reader.usage.takes is not Takes.LABELS
    if _TIME.match(part):
        return Qualifier(Problem.CONDITION, unmarked(part))
    if qualifier := _exception(part, reader) or _restriction(part, reader):
        return qualifier
    if _THREAD.match(part):
        return Qualifier(Problem.TARGET, unmarked(part)) if _names_another_thread(part, reader) else None
    if about_jobs and _ELSEWHERE.match(part):
        return Qualifier(Problem.TARGET, unmarked(part))
    is_argument = _ARGUMENT.match(part) if about_jobs else _ONLY_SETTINGS.fullmatch(part)
    return Qualifier(Problem.ARGUMENT, unmarked(part)) if is_argument else None


def _names_another_thread(part: str, reader: ListReader) -> bool:
    if not _THREAD.match(part):
        return False
    references = list(_ANY_REFERENCE.finditer(part))
    return not references or any("/" in ref[0] or int(ref[1][:12]) != reader.known.thread for ref in references)


def _exception(part: str, reader: ListReader) -> Qualifier | None:
    sure = _SURE_EXCEPTION.match(part)
    if not (opening := sure or _MAYBE_EXCEPTION.match(part)):
        return None
    spared = reader.described(re.split(rf"(?i) (?:{words.REASON}|which|this time)\b", part[opening.end() :])[0])
    return Qualifier(Problem.EXCEPTION, unmarked(part), spared) if sure or spared else None


def _restriction(part: str, reader: ListReader) -> Qualifier | None:
    match = _RESTRICTION.fullmatch(part) if reader.usage.takes is Takes.JOBS else None
    kept = reader.described(match["first"] or match["last"] or "") if match else ()
    kept = kept or (wishes.wanted_jobs(part, reader) if reader.usage.takes_arguments else ())
    return Qualifier(Problem.OUTSIDE, unmarked(part), kept) if kept else None


def _with_more_names(qualifier: Qualifier, later_parts: list[str], reader: ListReader) -> Qualifier:
    """Goes on through the commas of "except a, b and c"."""
    if not qualifier.names:
        return qualifier
    for part in later_parts[: limits.MAX_LOOSE_WORDS]:
        if not (more := reader.described(part)):
            break
        qualifier = replace(qualifier, names=tuple(dict.fromkeys(qualifier.names + more)))
    return qualifier
