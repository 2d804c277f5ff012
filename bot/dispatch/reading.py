"""From a comment's text to its steps, with the repository's names."""

from contextlib import suppress

from bot.comments import VERBS, Command, Known, Mistake, Phrase, Takes, added, resolve, scan
from bot.context.services import Services
from bot.events import Said
from bot.model import Repo, Unavailable
from bot.replies import mistakes, refusals
from bot.state.progress import Step


class Reader:
    def __init__(self, services: Services, said: Said) -> None:
        self._services = services
        self._said = said
        self._repo: Repo = said.thread.repo
        self._reread: frozenset[Takes] = frozenset()
        self.phrases = scan(said.body, services.settings.names)

    def steps(self) -> list[Step]:
        """A new comment's steps are read one at a time, so that a label need not wait for Jenkins' list of jobs."""
        if self._said.before is None:
            return [Step(index) for index in range(len(self.phrases))]
        before = scan(self._said.before, self._services.settings.names)
        after = list(filter(None, map(self._meaning, self.phrases)))
        new = added(list(filter(None, (resolve(one, self._known(one)) for one in before))), after)
        return [self._fill(Step(-1), meaning) for meaning in new]

    def read(self, step: Step) -> None:
        self._fill(step, self._meaning(self.phrases[step.phrase]))

    def _fill(self, step: Step, meaning: Command | Mistake | None) -> Step:
        if isinstance(meaning, Mistake):
            step.complain(self._correction(meaning))
            step.outcome = "mistake"
        elif meaning is None:
            step.outcome = "ignored"
        else:
            step.command = meaning
        return step

    def _correction(self, mistake: Mistake) -> str:
        if mistake.verb and VERBS[mistake.verb].takes is Takes.JOBS and not self._services.open(self._repo).settings.ci:
            return refusals.NO_CI
        return mistakes.mistake(self._services.handle, mistake, self._services.open(self._repo).known_if_possible())

    def _known(self, phrase: Phrase, *, fresh: bool = False) -> Known:
        labels, jobs = Takes.LABELS in phrase.needs, Takes.JOBS in phrase.needs
        return self._services.open(self._repo).known(labels=labels, jobs=jobs, fresh=fresh)

    def _meaning(self, phrase: Phrase) -> Command | Mistake | None:
        meaning = resolve(phrase, known := self._known(phrase))
        if not phrase.needs or (isinstance(meaning, Command) and not meaning.unknown):
            return meaning
        with suppress(Unavailable):  # The name may be new, or one of the other kind.
            known = self._known(phrase, fresh=not phrase.needs <= self._reread)
            self._reread |= phrase.needs
            known = self._services.open(self._repo).known(labels=True, jobs=False)
        return resolve(phrase, known)
