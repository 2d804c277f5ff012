"""Turns a comment's text into its steps, leaving out what an earlier version of the comment has run."""

from contextlib import suppress
from dataclasses import replace

from bot.cache import lazy_property
from bot.comments import VERBS, Clause, Command, Known, Mistake, Problem, Takes, added, resolve
from bot.context.repository import Repository
from bot.context.services import Services
from bot.events import Said
from bot.intake import versions
from bot.model import Unavailable, digest
from bot.replies import mistakes, refusals
from bot.state.comment import MOST_TAKEN, TAKEN, Taken
from bot.state.progress import Step
from bot.state.thread import load_record
from bot.worker import Task

MOST_TYPED = 100  # Characters of a mistake that the history keeps.


class Reader:
    """Reads one version of a comment. It records the commands that it finds, in the same commit as their steps."""

    def __init__(self, services: Services, task: Task, said: Said) -> None:
        self._services, self._task, self._said = services, task, said
        self._reread: frozenset[Takes] = frozenset()  # The kinds of name that have been fetched afresh.
        self._clauses = self._scan(said.body)
        self.fingerprint = digest(repr([(one.verb, one.listed, one.loose, one.typed) for one in self._clauses]))
        self._noted: list[Taken] = []  # What this attempt adds to the comment's record.

    def steps(self) -> list[Step]:
        """A step for each command. Those of an edit are filled in now, and those of a new comment later, by `read`.

        Reading them one at a time means that a label need not wait for Jenkins' list of jobs.
        """
        if self._said.before is not None:
            return self._steps_of_edit(self._said.before)
        self._note([])
        return [Step(index) for index in range(len(self._clauses))]

    def read(self, step: Step, repository: Repository) -> None:
        """Fills in one step of a new comment. It skips a command that an edit, whose webhook came first, has run."""
        self._repository = repository
        meaning = self._meaning(self._clauses[step.phrase]) if step.phrase < len(self._clauses) else None
        new = self._not_yet_run([meaning] if meaning else [], [])
        self._fill(step, new[0] if new else None)
        if step.outcome == "mistake":
            step.typed = _as_typed(self._clauses[step.phrase])

    def renumber(self, steps: list[Step]) -> None:
        """Replaces the unread steps, after an upgrade or a new configuration has changed how the text divides."""
        unread = [step for step in steps if step.outcome is None and step.command is None]
        if not unread:
            return
        begun = [_identity(step.command) for step in steps if step.command]
        rest = []
        for index, clause in enumerate(self._clauses):
            if isinstance(meaning := self._meaning(clause), Command) and _identity(meaning) in begun:
                begun.remove(_identity(meaning))
            else:
                rest.append(index)
        for step in unread:  # They stay in the list, since a step's place orders it against other commands.
            step.outcome, step.recorded = "ignored", True
        steps += map(Step, rest)

    def _steps_of_edit(self, replaced: str) -> list[Step]:
        # The replaced text counts too: someone else may have put a command into it, which this edit must not adopt.
        before = [meaning for clause in self._scan(replaced) if (meaning := resolve(clause, self._known(clause)))]
        meanings = [(meaning, clause) for clause in self._clauses if (meaning := self._meaning(clause))]
        new = self._not_yet_run([meaning for meaning, _ in meanings], before)
        if self._record is None:
            if new and not replaced and self._services.store.inbox.known([self._said.source]):
                # Its first version was handled, but there is neither a record nor a text to say what that ran.
                return [Step(-1, outcome="refused", complaints=[refusals.UNVERIFIED])]
            self._note([Taken(old, "", self._said.at) for old in before if isinstance(old, Command)])
        elif _commands(new) != _commands(self._not_yet_run([meaning for meaning, _ in meanings], [])):
            self._task.stage(versions.held_back(self._services, self._said))  # Catch-up asks who put them there.
        typed = {meaning: _as_typed(clause) for meaning, clause in meanings if isinstance(meaning, Mistake)}
        return [self._fill(Step(-1, typed=typed[one] if isinstance(one, Mistake) else ""), one) for one in new]

    def _not_yet_run(
        self, meanings: list[Command | Mistake], before: list[Command | Mistake]
    ) -> list[Command | Mistake]:
        said = self._said
        earlier = [
            taken.command
            for taken in self._record or []
            if taken.version != said.key and (taken.presumed_at is None or self._may_have_run(taken.presumed_at))
        ]
        if said.editor == "unknown" or not (earlier or before):
            return meanings
        return added([*earlier, *before], meanings, self._in_thread(self._repository.known(labels=False, jobs=False)))

    def _may_have_run(self, presumed_at: float) -> bool:
        """Whether a command that is known only from the text that an edit replaced counts as run."""
        said, services = self._said, self._services
        if said.before is None or presumed_at > said.at:
            return False
        # Catch-up knows when the text was typed. Had a text that new been handled, the inbox would still know it.
        is_new = said.drafted is not None and said.drafted >= services.horizon(said.thread.repo.key)
        return not is_new or bool(services.store.inbox.known([said.source]))

    @lazy_property
    def _record(self) -> list[Taken] | None:
        """The commands that the comment had run when this attempt began. No other task changes them meanwhile."""
        return TAKEN.get(self._services.store, self._said.source)

    def _note(self, taken: list[Taken]) -> None:
        """Records commands as run. A version whose editor is unknown runs nothing, so it records nothing."""
        if self._said.editor != "unknown":
            self._noted += taken
            record = [*(self._record or []), *self._noted][-MOST_TAKEN:]
            self._task.stage(TAKEN.put(self._services.store, self._said.source, record))

    def _fill(self, step: Step, meaning: Command | Mistake | None) -> Step:
        handle = self._services.handle
        if meaning is None:
            step.outcome = "ignored"
        elif isinstance(meaning, Mistake):
            step.complain(self._correction(meaning))
            step.outcome = "mistake"
        else:
            step.command = meaning
            if meaning.outside:
                step.complain(mistakes.outside(handle, meaning))
            if not (meaning.unknown and VERBS[meaning.verb].all_or_nothing):
                self._note([Taken(replace(meaning, unknown=(), outside=()), self._said.key)])
        return step

    def _correction(self, mistake: Mistake) -> str:
        if mistake.verb and VERBS[mistake.verb].needs_ci and not self._repository.has_ci():
            return refusals.NO_CI
        head = load_record(self._services.store, self._said.thread).head
        known = self._repository.for_base(self._repository.known_if_possible(), head.branch if head else None)
        return mistakes.mistake(self._services.handle, mistake, known)

    def _scan(self, body: str) -> list[Clause]:
        return self._services.clauses(self._said, body)

    @lazy_property
    def _repository(self) -> Repository:
        return self._services.open(self._said.thread.repo)

    def _known(self, clause: Clause, *, fresh: bool = False) -> Known:
        if clause.problem is Problem.NOT_A_COMMAND:  # The names only improve a guess, so no outage is waited for.
            return self._in_thread(self._repository.known_if_possible())
        labels, jobs = Takes.LABELS in clause.needs, Takes.JOBS in clause.needs
        return self._in_thread(self._repository.known(labels=labels, jobs=jobs, fresh=fresh))

    def _in_thread(self, known: Known) -> Known:
        thread, ci = self._said.thread, self._repository.settings.ci
        head = load_record(self._services.store, thread).head if ci and ci.job_labels else None
        beyond_all = self._repository.beyond_all((head and head.labels) or ())
        return replace(known, thread=thread.number, beyond_all=beyond_all)

    def _meaning(self, clause: Clause) -> Command | Mistake | None:
        meaning = resolve(clause, known := self._known(clause))
        if not clause.needs or (isinstance(meaning, Command) and not meaning.unknown):
            return meaning
        with suppress(Unavailable):  # The name may be new, or one of the other kind.
            known = self._known(clause, fresh=not clause.needs <= self._reread)
            self._reread |= clause.needs
            known = self._in_thread(self._repository.known(labels=True, jobs=False))
        return resolve(clause, known)


def _identity(command: Command) -> object:
    """What stays the same of a command when it is read again, though names may have come or gone."""
    return command.verb, command.all, command.failed, command.names[:1]


def _commands(meanings: list[Command | Mistake]) -> list[Command]:
    """The commands that would take effect, less their unknown names."""
    whole = [one for one in meanings if isinstance(one, Command)]
    whole = [one for one in whole if not (one.unknown and VERBS[one.verb].all_or_nothing)]
    some = [one for one in whole if one.names or one.all or one.failed or not VERBS[one.verb].takes_list]
    return [replace(one, unknown=(), outside=()) for one in some]


def _as_typed(clause: Clause) -> str:
    """The clause's words, for the history."""
    rest = clause.loose if clause.listed is None else f" [{clause.listed}]"
    return (clause.sentence or clause.typed + rest + clause.after.partition("\n")[0]).strip()[:MOST_TYPED]
