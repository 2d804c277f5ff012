"""Splits the words after a mention into clauses. It reads syntax only, and knows none of a repository's names.

addressed = mention command { connective command }
command   = [ verb ] lists [ "except" lists ] { NAME=value }  |  verb rest-of-line  |  shorthand  |  question
          |  unknown-words lists
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from . import guesses, limits, words
from .characters import CODE, ETC, GONE, LINK, unmarked
from .questions import asks_about_failure
from .values import Clause, Problem
from .verbs import VERBS, Takes, Usage, Verb
from .words import pattern


def _spelling(verb: str) -> str:
    """The pattern for a verb. One that ends in `ci` may be written without that."""
    first = verb.removesuffix(" ci")
    source = "[ -]".join(map(re.escape, first.split()))
    return source + (r"(?:[ *_:,-]*+ci(?![/-]|_[^\W_]))?" if first != verb else "")


_END = r"(?![^\W_]|[-_'][^\W_])"  # Of a word.
_SPELLINGS = {verb.name: "|".join(map(_spelling, (verb.value, *usage.aliases))) for verb, usage in VERBS.items()}
_VERB = pattern("(?:" + "|".join(f"(?P<{name}>{source})" for name, source in _SPELLINGS.items()) + ")" + _END)
_LEAD = pattern(rf"(?:[ *_:,/–—-]|(?:{words.PLEASE}){_END})*+")
_FIRST_PART = pattern(rf"(?P<words>[\w ]{{1,30}}+)[,.!]++{_LEAD.pattern}")
_LIST_START = rf"{CODE}?\[(?!\^)"  # `[^1]` is a footnote.
_TO_LIST = pattern(rf"(?:[ *_:,=-]|{GONE}|(?:{words.FILLER}){_END})*+(?P<below>\n[ *_]*+)?{_LIST_START}")
_TO_BARE_LIST = pattern(rf"(?:labels{_END}[ *_:,]*+)?{_LIST_START}")
_TO_NEXT_LIST = pattern(rf"(?:[ *_{CODE}]|{GONE})*+(?:(?:,? ?and|[,&+])[ *_]*+\n?[ *_]*+)?{_LIST_START}")
_TO_REPLACEMENT = pattern(rf"[ *_{CODE}]*+(?:with|by|to|for|[-=]+>|→)[ *_]*+{_LIST_START}")
_BRACKET = re.compile(rf'(?<=[\[,]) ?(?:{CODE}[^{CODE}]*+{CODE}|"[^"\n]*+"(?= ?[,\]]))|([\[\]])')
_JOIN = r"(?:and|then|also)" + _END + "|&"
_CONNECTIVE = pattern(rf"[ *_,;{CODE}]*+(?P<apart>\n|[.!] )?(?P<joined>(?:(?:{_JOIN})[ *_,]*+\n?)*+)")
_LOOSE_CONNECTIVE = pattern(
    rf"(?<=[ ,;])(?:{_JOIN})[ ,]++(?:(?:{_JOIN}|{words.PLEASE})[ ,]++){{0,2}}+"
    r"|(?:^|(?<= ci))[,;] ?(?=\w++ ci *+(?:\[|$))"  # `cancel ci, run ci [a]`
)
_BUT = pattern("but ")
_REST_OF_LINE = re.compile(r".*")
_UNKNOWN_WORDS = pattern(rf"((?:[^\W_][\w'-]{{0,30}}+[ *:,]*+){{1,6}}+){_LIST_START}")
_PROFILE = re.compile(rf" ?[<({LINK}]+https?://[^\s/]+/(?:apps/)?[\w-]+/?[>){LINK}]+")  # Added by mail programs.
_TO_EXCEPTED = pattern(
    rf"(?:[ *_,({CODE}–—-]|(?:{words.PLEASE}|jobs|again){_END})*+"
    rf"(?:{words.EXCEPT})[ *_:]*+{_LIST_START}"
)
_NAME = r"[A-Za-z_][\w.-]*+="
_ARGUMENT = pattern(
    rf"(?:[ ,;{CODE}]|(?:with|and|{words.PLEASE}) )*+(?P<name>[A-Za-z_][\w.-]*+)=(?![=>])"
    rf"""(?:"(?P<double>[^"\n]*+)"|'(?P<single>[^'\n]*+)'|{CODE}(?P<code>[^{CODE}\s][^{CODE}\n]*+){CODE}"""
    rf"""|(?P<bare>(?![\"'])(?:(?![,;]{_NAME})[^\s{CODE}])*?)(?=[.,;!?]*+(?:[\s{CODE}]|$)|[,;]{_NAME}))"""
    rf"(?![^\s.,;!?{CODE}])"
)
_FIRST_ARGUMENT = pattern(rf"(?:^| )(?:with )?{CODE}?{_NAME}")
_ISSUE = pattern(rf"(?:[ *_:]|(?:in|as|on|to|with|under|this|it|issue){_END})*+#(\d{{1,9}}){_END}")
_SHORTHANDS = {word: verb for verb, usage in VERBS.items() for word in usage.shorthands}
_SHORTHAND = pattern(
    rf"(?P<word>[a-z]++(?:-[a-z]++)?){_END}"
    rf"(?:[ *_]++(?:{words.PLEASE}|this(?: pr| one| pull request)?|it|(?:the )?ci|again|now){_END})*+"
)
_QUALIFIED = pattern(
    r" (?:(?:when|if|once|after|unless|until|without|except|excluding|but|with|to see)\b|on (?:#|this))"
)
_REASON = pattern(rf",| (?:{words.REASON})\b")
_STRAY_START = pattern(rf"\n|[.!;,] |(?<!\w)(?:{_JOIN}|but|\+) ")
_STRAY_LEAD = pattern(rf"(?:[ *_,]|(?:{words.PLEASE}|{_JOIN}){_END})*+")
_GOES_ON = pattern(rf"[.!;,\s]*+(?:{_JOIN}|\+|\w+ (?:it|this)\b)")
# An "and" after these goes on with that sentence, and not with the command: "I will fix it and label it later".
_OWN_PLAN = pattern(r"(?:\b(?:i|we|he|she|they|someone|to)\b|[.!\n] *+\w)[^.!;\n]*+$")
_AGAIN = pattern(r"re-?(?:start|trigger|build|test|try|check)\b")
_ASKS = pattern(rf"\b(?:{words.PLEASE}|(?:can|could|would|will) you)\b")
_ORDER = pattern(  # A sentence that tells someone to do something.
    rf"(?:[ *_,]|(?:{words.PLEASE}|(?:can|could|would|will) you){_END})*+"
    rf"(?:(?:re-?)?run|re-?(?:test|try|start|build|trigger)|test this|cancel|add|remove|label){_END}"
    r"(?!.*\b(?:ask|tell|ping|mention|use) $)"
)


def in_backticks(text: str) -> list[Clause]:
    """The mistake to report, if the text is a command and nothing more."""
    parser = Parser(text, "")
    clauses = limits.within(parser.clauses())
    if "\n" in text or not parser.at_line_end() or any(clause.problem for clause in clauses):
        return []
    return [replace(clause, problem=Problem.IN_BACKTICKS) for clause in clauses]


def _needs(verb: Verb | None) -> frozenset[Takes]:
    return frozenset({Takes.JOBS, Takes.LABELS} & ({VERBS[verb].takes} if verb else set(Takes)))


def _acts_on_all(verb: Verb | None) -> bool:
    """Whether the verb, with no list, changes something about every job."""
    return verb is not None and VERBS[verb].optional and VERBS[verb].takes_list and not VERBS[verb].only_reads


def _with_context(clauses: list[Clause], sentence: str) -> list[Clause]:
    """Fills in `shared` and `sentence` for the clauses of one mention."""
    joined = [clause for clause in clauses if clause.problem is not Problem.NO_MENTION]
    for index in range(len(joined) - 1):
        clauses[index] = replace(clauses[index], shared=joined[-1].loose + joined[-1].after)
    if sentence and len(joined) > 1:
        sentence = clauses[0].typed + clauses[0].loose
    return [replace(clauses[0], sentence=sentence), *clauses[1:]]


class Parser:
    """Reads the text from one mention to the next, or to the end of its paragraph."""

    def __init__(self, text: str, before: str, below: str = "", *, cut_short: bool = False) -> None:
        self.text = text
        self.position = 0
        self.cut_short = cut_short  # The paragraph goes on beyond `text`.
        self.below = below  # The start of the next paragraphs.
        self.sentence_before = words.SENTENCE_END.split(before)[-1]
        self.opens_line = words.is_greeting(self.sentence_before)  # As in `Clause`.
        self.begins_sentence = self.opens_line and not words.thanks_or_copies(self.sentence_before)
        self.follows_prose = not words.is_greeting(before)  # In any sentence of the mention's line.
        self.talked_about = words.introduces_talk(before)  # As in "Can @bot help?"

    def clauses(self) -> list[Clause]:
        self._take(_PROFILE)
        self._take(_LEAD)
        self._skip_greeting()
        line = self._rest_of_line()
        if not self.follows_prose:
            if line.startswith(CODE) and not line.startswith("[", 1):
                return in_backticks(line.replace(CODE, ""))
            if not line:  # The mention has a line to itself.
                line = self.text[self.position + 1 :].partition("\n")[0]
        sentence = self._own_sentence(line)
        if clauses := limits.within(self._commands()):
            return _with_context(clauses, sentence)
        start = line[: limits.MAX_LOOSE_LENGTH]
        ends_in_list = sentence and words.without_courtesy(start).endswith("]")  # `@bot the agent died. run ci [a]`
        if ends_in_list and (clauses := [one for one in self._stray_commands(start, Verb.HELP) if one.listed]):
            return clauses
        if not self.talked_about and _ORDER.match(self.sentence_before) and not words.without_courtesy(line):
            sentence = self.sentence_before  # The mention comes last: `run ci [a] @bot`.
        return [Clause(None, problem=Problem.NOT_A_COMMAND, sentence=sentence)] if words.words(sentence) else []

    def _skip_greeting(self) -> None:
        """Moves past the thanks in `@bot thanks, run ci [a]`. With no verb after them, they are the whole message."""
        part = _FIRST_PART.match(self.text, self.position)
        if part and words.is_greeting(words.without_courtesy(part["words"])) and _VERB.match(self.text, part.end()):
            self.position = part.end()

    def _own_sentence(self, line: str) -> str:
        """The sentence that the mention begins, or "" if it stands inside one. `line` is what follows the mention."""
        if not self.begins_sentence:
            return ""
        sentence = words.first_sentence(line[: limits.MAX_LOOSE_LENGTH])
        is_signed = self.text.endswith(" -", 0, self.position)  # `_LEAD` took the sign of `@bot -Bug` for a dash.
        return f"-{sentence}" if is_signed and sentence else sentence

    def _commands(self) -> Iterator[Clause]:
        clause = self._below_mention() if self.text.startswith("\n", self.position) else self._first()
        while clause:
            end = self.position
            rest = self.text[end:] + self.below
            previous = clause.verb or Verb.HELP
            if following := self._next():
                following = replace(following, follows=previous)
            if rest.strip() and (not following or following.problem is Problem.NO_MENTION):
                needs = _needs(clause.verb) if _acts_on_all(clause.verb) else clause.needs
                clause = replace(clause, needs=needs, after=_start_of(rest))
            yield clause
            if not following and not (clause.verb and VERBS[clause.verb].only_reads and clause.loose):
                yield from self._stray_commands(rest[: limits.MAX_LOOSE_LENGTH], previous)
            clause = following

    @staticmethod
    def _stray_commands(text: str, previous: Verb) -> Iterator[Clause]:
        """Commands with no mention in the remarks after the last one. They get a reply, as the writer expects them."""
        parser = Parser(text, "")
        for start in _STRAY_START.finditer(text):
            if start.end() < parser.position:
                continue
            parser.position = start.end()
            parser._take(_STRAY_LEAD)
            verb = _VERB.match(text, opens := parser.position)
            has_list = verb and (opening := _TO_LIST.match(text, verb.end())) and not opening["below"]
            begins_line = start[0] == "\n"
            clause = parser._shorthand() if begins_line else None
            if not clause and (has_list or (begins_line and verb and verb[0].lower().endswith("ci"))):
                clause = parser._command()
            if clause:
                yield replace(clause, problem=Problem.NO_MENTION)
            elif guesses.ordered_verb(order := words.first_sentence(text[opens : opens + limits.CONTEXT])):
                goes_on = _GOES_ON.match(text, start.start()) and not _OWN_PLAN.search(text, 0, start.start())
                is_for_people = guesses.ordered_verb(order) is Verb.HELP  # "Please merge it"
                if goes_on or (not is_for_people and _ASKS.search(text, start.end(), opens + len(order))):
                    parser.position = opens + len(order)
                    yield Clause(None, problem=Problem.NOT_A_COMMAND, sentence=order, follows=previous)

    def at_line_end(self) -> bool:
        """Whether nothing but thanks and punctuation is left on this line."""
        return not words.without_courtesy(self._rest_of_line()[: limits.CONTEXT].lstrip(CODE))

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Moves past the pattern, if it matches here."""
        if match := pattern.match(self.text, self.position):
            self.position = match.end()
        return match

    def _rest_of_line(self) -> str:
        line = _REST_OF_LINE.match(self.text, self.position)
        return line[0] if line else ""

    def _first(self) -> Clause | None:
        if self._take(_TO_BARE_LIST):
            return self._lists(Verb.ADD, "")
        return self._question() or self._command() or self._unknown_verb() or self._near_miss()

    def _below_mention(self) -> Clause | None:
        """A mention alone on its line addresses the next line, if that is a whole command."""
        self.position += 1
        self._take(_LEAD)
        clause = None if self.follows_prose else self._first()
        return clause if clause and self.at_line_end() and not words.without_courtesy(clause.loose) else None

    def _next(self) -> Clause | None:
        """A further command with no mention of its own."""
        connective = self._take(_CONNECTIVE)
        self._take(_LEAD)
        if not connective or self.position == len(self.text):
            return None
        new_sentence = connective["apart"] and (connective["apart"] != "\n" or not connective["joined"])
        if new_sentence:
            return self._in_new_sentence()
        return self._after_and() if connective["joined"] else self._after_a_comma()

    def _in_new_sentence(self) -> Clause | None:
        """A command with a list that ends its line. It lacks a mention, so it only gets a reply."""
        clause = self._command()
        if not clause or clause.listed is None or not self.at_line_end():
            return None
        return replace(clause, problem=clause.problem or Problem.NO_MENTION)

    def _after_and(self) -> Clause | None:
        """A command after "and", "then", "also" or "&"."""
        if not (clause := self._command()):
            return self._misspelt()
        if clause.verb and VERBS[clause.verb].clears_others and clause.listed is None:  # "and update docs"
            clause = replace(clause, problem=Problem.NEAR_MISS)
        # One word after the verb is an attempt at a name. More may be a plan: "and update the docs".
        is_attempt = not clause.loose or len(words.without_courtesy(clause.loose).split()) == 1
        return replace(clause, opens_line=is_attempt, sentence=clause.typed + clause.loose)

    def _after_a_comma(self) -> Clause | None:
        """A command after a comma or `but`. Without a list it is a remark, and after `but` it must end the line."""
        but = self._take(_BUT)
        if not (clause := self._command()):
            misspelt = self._misspelt()
            return misspelt if misspelt and self.at_line_end() else None
        if clause.listed is None:
            return clause if clause.verb and VERBS[clause.verb].only_reads and not clause.loose else None
        return clause if not but or self.at_line_end() else None

    def _misspelt(self) -> Clause | None:
        """A further command whose verb is nearly one of ours."""
        first = words.words(self._rest_of_line()[: limits.CONTEXT])[:1]
        return self._unknown_verb() if first and words.likely_verb(first[0]) else None

    def _command(self) -> Clause | None:
        """A shorthand, or one of our verbs with whatever belongs to it."""
        start = self.position
        if shorthand := self._shorthand():
            return shorthand
        if not (match := self._take(_VERB)):
            return None
        verb, typed = Verb[str(match.lastgroup)], match[0]
        if not VERBS[verb].takes_list and not VERBS[verb].only_reads:
            return self._without_list(verb, typed)
        if VERBS[verb].optional and _TO_EXCEPTED.match(self.text, self.position):
            return self._with_details(Clause(verb, _needs(verb), typed=typed, opens_line=self.opens_line))
        if opening := self._take(_TO_LIST):
            clause = self._lists(verb, typed)
            if not opening["below"] or self._command_may_end_here():
                return clause  # Otherwise the next line is something else that opens with `[`, such as a log.
        self.position = start
        chained = self._connective_in(self._rest_of_line().partition("[")[0])
        if VERBS[verb].takes_list and not chained and (garbled := self._unknown_verb()):
            return garbled
        self.position = match.end()
        return self._loose(verb, typed)

    def _command_may_end_here(self) -> bool:
        """Whether the line ends here, or goes on with a qualifier or a reason."""
        rest = self._rest_of_line()
        return self.at_line_end() or bool(_QUALIFIED.match(rest) or _REASON.match(rest))

    def _shorthand(self) -> Clause | None:
        """`retest this please` and the like, where no list and no other object follows."""
        match = _SHORTHAND.match(self.text, self.position)
        if not match or not (verb := _SHORTHANDS.get(match["word"].lower().replace("-", ""))):
            return None
        rest = self.text[match.end() :].partition("\n")[0][: limits.CONTEXT]
        goes_on = words.NEW_PART.match(rest) or _QUALIFIED.match(rest) or _FIRST_ARGUMENT.match(rest)
        ends = goes_on or not words.without_courtesy(rest[: self._connective_in(rest)])
        if not ends or self.talked_about or _TO_LIST.match(self.text, match.end()):
            return None
        self.position = match.end()
        clause = Clause(verb, _needs(verb), typed=match[0], opens_line=self.opens_line, shorthand=True)
        return self._with_details(clause)

    def _question(self) -> Clause | None:
        """A short question about a failure."""
        question = words.first_sentence(self._rest_of_line()[: limits.CONTEXT])
        if self.talked_about or not asks_about_failure(question):
            return None
        verb = next(verb for verb, usage in VERBS.items() if usage.explains_failures)
        self.position += len(question)
        return Clause(verb, typed=question, opens_line=self.opens_line, shorthand=True)

    def _without_list(self, verb: Verb, typed: str) -> Clause | None:
        """A verb that changes something and takes no list. Anything but a new part of the sentence makes it unclear."""
        issue = self._take(_ISSUE) if VERBS[verb].takes is Takes.ISSUE else None
        clause = Clause(verb, typed=typed, opens_line=self.opens_line, issue=int(issue[1]) if issue else None)
        line = self._rest_of_line()[: limits.CONTEXT]
        line = line[: self._connective_in(line)]
        sentence = words.first_sentence(line)
        more = words.without_courtesy(re.sub(r"(?i)^ this(?: pr| one)?\b", "", line)) and not words.NEW_PART.match(line)
        another_issue = VERBS[verb].takes is Takes.ISSUE and re.search(r"#\d", sentence)
        lacks_issue = not issue and not VERBS[verb].optional
        if not (more or another_issue or lacks_issue or sentence.endswith("?") or self.talked_about):
            return clause
        self.position = len(self.text)
        return replace(clause, loose=sentence, problem=Problem.NEAR_MISS) if self.opens_line else None

    def _with_details(self, clause: Clause) -> Clause:
        """Reads `except [...]` and `NAME=value`, in either order."""
        arguments = self._arguments()
        if Takes.JOBS in clause.needs and self._take(_TO_EXCEPTED):
            excepted, closed = self._joined_lists()
            clause = replace(clause, excepted=excepted, problem=clause.problem if closed else Problem.UNCLOSED_LIST)
        return replace(clause, arguments=(*arguments, *self._arguments()))

    def _arguments(self) -> list[tuple[str, str]]:
        arguments = []
        while match := self._take(_ARGUMENT):
            arguments.append(
                (match["name"], match["double"] or match["single"] or match["code"] or match["bare"] or "")
            )
            limits.check(len(arguments), limits.MAX_NAMES, "names")
        if arguments and self.cut_short and self.position == len(self.text):
            raise limits.LimitError(f"more than {limits.MAX_COMMAND_LENGTH:,} characters in a command")
        return arguments

    def _connective_in(self, line: str) -> int | None:
        """Where the next command starts in a line with no brackets, as at "and" in "add Bug and remove Doc"."""
        for connective in _LOOSE_CONNECTIVE.finditer(line):
            if _VERB.match(line, connective.end()) or _AGAIN.match(line, connective.end()):
                return connective.start()
        return None

    def _loose(self, verb: Verb, typed: str) -> Clause | None:
        """A verb with no brackets, and the rest of its line. Only the repository's names can tell what that is."""
        line = self._rest_of_line()
        usage = VERBS[verb]
        if self._is_only_talk(usage, typed, line):
            self.position = len(self.text)
            return None
        line = line[: self._connective_in(line)]
        argument = _FIRST_ARGUMENT.search(line) if usage.takes_arguments else None
        if argument and not words.NEW_PART.search(line[: argument.start()].replace(",", " ")):
            self.position += argument.start()
            loose = _shortened(line[: argument.start()])
            return self._with_details(Clause(verb, _needs(verb), loose=loose, typed=typed, opens_line=self.opens_line))
        self.position += len(line)
        line = _shortened(line)
        goes_on = (self.text[self.position :] + self.below).strip()
        if _acts_on_all(verb) and line.strip() == ":" and goes_on:  # Names follow, so it does not mean all.
            return Clause(verb, problem=Problem.NEAR_MISS, typed=typed, opens_line=True)
        if usage.optional and not words.without_courtesy(line):
            return Clause(verb, typed=typed, opens_line=self.opens_line)
        return Clause(verb, _needs(verb), loose=line, typed=typed, opens_line=self.opens_line)

    def _is_only_talk(self, usage: Usage, typed: str, line: str) -> bool:
        """Whether a verb with no brackets is part of a question or a statement about the bot. `line` follows it."""
        may_be_asked = (usage.only_reads and usage.takes_list) or (usage.optional_with_one_job and self.opens_line)
        if self.follows_prose and line.rstrip(" *_)").endswith("?") and not may_be_asked:
            return True
        says_ci = typed.lower().endswith("ci")
        return self.talked_about and not (says_ci and words.without_courtesy(line[: limits.CONTEXT]))

    def _lists(self, verb: Verb | None, typed: str) -> Clause:
        """Reads from just inside an opening bracket to the end of the command."""
        listed, closed = self._joined_lists()
        problem = None
        if closed and verb and VERBS[verb].all_or_nothing and self._take(_TO_REPLACEMENT):
            second, closed = self._joined_lists()
            listed = f"{listed},{second}"
            if not VERBS[verb].takes_pair:  # `update [a] to [b]` must not leave `a` as the only label.
                verb, problem = Verb.REPLACE, Problem.NEAR_MISS
        problem = problem if closed else Problem.UNCLOSED_LIST
        clause = Clause(verb, _needs(verb), listed, problem=problem, typed=typed, opens_line=self.opens_line)
        return self._with_details(clause)

    def _joined_lists(self) -> tuple[str, bool]:
        """Reads a list and those joined to it. Returns their items, and whether the last list was closed."""
        lists: list[str] = []
        while True:
            start = self.position
            if not self._close_list():
                lists.append(_shortened(self._rest_of_line()))
                self.position = len(self.text)
                return ",".join(lists), False
            lists.append(self.text[start : self.position - 1])
            limits.check(len(lists), limits.MAX_NAMES, "names")
            if not self._take(_TO_NEXT_LIST):
                return ",".join(lists), True

    def _close_list(self) -> bool:
        """Moves past the bracket that closes the open list, if there is one."""
        depth = 1
        for bracket in _BRACKET.finditer(self.text, self.position):
            depth += {"[": 1, "]": -1, None: 0}[bracket[1]]
            limits.check(depth, limits.MAX_NESTING, "levels of brackets")
            if not depth:
                self.position = bracket.end()
                return True
        if self.cut_short and "\n" not in self.text[self.position :]:
            raise limits.LimitError(f"more than {limits.MAX_COMMAND_LENGTH:,} characters in a command")
        return False

    def _unknown_verb(self) -> Clause | None:
        """A few words that are no command, and then a list."""
        start = self.position
        if self.talked_about or not (match := self._take(_UNKNOWN_WORDS)):
            return None
        typed = match[1].strip(words.PUNCTUATION)
        verb = _resembled_verb(words.words(typed))
        clause = self._lists(verb, typed)
        if not _is_meant_as_command(typed, verb, fills_line=not self.follows_prose and self.at_line_end()):
            self.position = start
            return None
        return replace(clause, problem=Problem.UNKNOWN_VERB)

    def _near_miss(self) -> Clause | None:
        """A line that is only a misspelt verb or another bot's word for one, perhaps with names."""
        line = words.without_courtesy(_shortened(self._rest_of_line()))
        if words.is_request(line):
            line = words.without_filler(" ".join(line.split()[2:]))
        first, _, rest = line.partition(" ")
        if first.lower() == "ci" and _VERB.match(rest):  # The words are the wrong way round: `ci status`.
            first, _, rest = rest.partition(" ")
        said = words.words(first)
        verb = words.likely_verb(said[0]) if self.opens_line and len(said) == 1 and first[0].isalpha() else None
        if not verb or (rest and said[0].endswith(("ed", "s")) and not words.spelt_verb(said[0])):
            return None
        self.position = len(self.text)
        needs = _needs(verb) if rest else frozenset()
        typed = unmarked(first).strip(words.PUNCTUATION)
        return Clause(verb, needs, loose=rest, problem=Problem.NEAR_MISS, typed=typed, opens_line=True)


def _resembled_verb(said: list[str]) -> Verb | None:
    """The verb that these words were most likely meant for. A word that is spelt right wins over a misspelt one."""
    spelt = [words.spelt_verb(word) for word in said if word not in ("ci", "label")]
    return next(filter(None, chain(spelt, map(words.likely_verb, said))), None)


def _is_meant_as_command(typed: str, verb: Verb | None, *, fills_line: bool) -> bool:
    """Whether unknown words before a list try to give a command, and are not a statement such as "added [a]"."""
    said = words.words(typed)
    if words.continues_talk(typed):
        return fills_line and said[0] == "just"
    if len(said) == 1:
        return fills_line or not said[0].endswith(("ed", "s"))
    is_short = len(said) <= 3
    if words.is_request(typed) or (fills_line and is_short):
        return True
    is_question = verb is not None and VERBS[verb].explains_failures
    return bool(words.spelt_verb(said[0])) and (is_short or fills_line) and not is_question


def _start_of(text: str) -> str:
    return text if len(text) <= limits.MAX_LOOSE_LENGTH else text[: limits.MAX_LOOSE_LENGTH] + ETC


def _shortened(line: str) -> str:
    """The start of a long line, ending in a word that is no name, so that it cannot pass for a whole list."""
    tokens = line.replace(",", ", ").split(" ", 2 * limits.MAX_LOOSE_WORDS)
    tokens = [token for token in tokens if token]
    if len(tokens) <= limits.MAX_LOOSE_WORDS and len(line) <= limits.MAX_LOOSE_LENGTH:
        return line
    return " ".join(tokens[:8])[: limits.CONTEXT] + ETC
