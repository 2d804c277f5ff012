"""Builds the running bot from its settings: the clients, the worker, and the handler of each kind of task."""

import os
import threading
from contextlib import AbstractContextManager, suppress
from functools import partial

import structlog

from bot import dispatch, metrics, parallel
from bot.config import Secrets, Settings
from bot.context.reach import if_in_reach
from bot.context.repositories import Repositories
from bot.context.services import Services
from bot.events import read_event
from bot.features import mending, reply, welcome, why
from bot.features.builds import check_events, commit_statuses, merges, pull_events, shared_jobs, watcher
from bot.features.labels import commands as labels
from bot.features.labels import status as status_label
from bot.features.tracking import hits
from bot.github import GitHub
from bot.intake import found_text, routing, serving
from bot.intake.activity import FEW, BusyRepositories
from bot.intake.catch_up import CatchUp
from bot.intake.warming import Warmer
from bot.jenkins import JenkinsServer
from bot.jenkins.server import OrganizationFolder
from bot.model import DAY, MINUTE, Later, Refused, SetupError, Unavailable
from bot.replies.welcome import BadTemplate, check_template
from bot.state import tasks
from bot.store import Store, StoreDown
from bot.worker import Handler, Task, Worker

# Each of these hosts empties an instance's disk when it restarts.
_VANISHING_DISKS = {"GAE_INSTANCE": "App Engine", "GAE_ENV": "App Engine", "K_SERVICE": "Cloud Run", "DYNO": "Heroku"}

log = structlog.get_logger()


def connect(
    settings: Settings,
    secrets: Secrets,
    *,
    dry_run: bool = False,
    store: Store | None = None,
    github: GitHub | None = None,
) -> Services:
    """Makes the `Services`, reusing `store` and `github` if given. It sends no request and opens no database."""
    store = store or Store(secrets.database_url, dry_run=dry_run)
    github = github or GitHub(settings.github, secrets, store.budget, dry_run=dry_run)
    jenkins = JenkinsServer(settings.jenkins, secrets, github.leads_to, dry_run=dry_run) if settings.jenkins else None
    return Services(
        store,
        github,
        Repositories(settings, store, github, jenkins),
        # A short secret may be an ordinary word, and masking that word in replies would show what it is.
        tuple(secret for secret in secrets.hidden if len(secret) >= 12),
        dry_run,
    )


def check_disk(store: Store) -> None:
    """Raises `SetupError` if the database is an SQLite file on a host that does not keep files."""
    if not store.database.postgres and (
        hosts := [host for name, host in _VANISHING_DISKS.items() if name in os.environ]
    ):
        raise SetupError(
            f"On {hosts[0]} the disk vanishes at each restart, and SQLite would lose commands with it. "
            "Set PRBOT_DATABASE_URL to a PostgreSQL database."
        )


def check_templates(settings: Settings) -> None:
    for key, repo in settings.sections.items():
        try:
            if repo.welcome_template:
                check_template(settings.names, repo)
        except BadTemplate as error:
            raise SetupError(f"repos.{key}.welcome_template: {error}.") from None


class Bot:
    """Everything but the HTTP server. It owns threads and connections, so make it after gunicorn has forked."""

    def __init__(self, settings: Settings, secrets: Secrets, *, dry_run: bool = False) -> None:
        self.services = services = connect(settings, secrets, dry_run=dry_run)
        self.store = services.store
        self._activity = BusyRepositories(lambda: self.services)
        self._warmer = Warmer(lambda: self.services, self._activity)
        self.worker = Worker(self.store, _handlers(services, self._activity))
        self._secrets = secrets
        self.warm = self._warmer.warm

    @property
    def webhook_secret(self) -> str:
        return self._secrets.webhook_secret

    def start(self) -> None:
        services, store = self.services, self.store
        check_templates(services.settings)
        check_disk(store)
        self._check_folders(services)
        try:
            store.database.serve_alone()
            store.migrate()
            self._serve_with(services)
            self.worker.submit([tasks.periodic("prune", delay=MINUTE)])
            self.worker.start()
        except StoreDown as error:
            raise SetupError(f"Cannot use the database {store.database.name}: {error}") from None
        metrics.OLDEST_WAITING.set_function(self._oldest_waiting)
        self._warmer.start()
        log.info(
            "started",
            repos=len(services.settings.repos),
            patterns=len(services.settings.patterns),
            database=store.database.name,
            dry_run=services.dry_run,
        )

    def reload(self, settings: Settings, secrets: Secrets) -> None:
        """Switches to another configuration without a restart. If this raises, the old one stays.

        A task that is running keeps the old configuration until its handler returns or raises.
        """
        old = self.services
        # A new client would forget what it has cached, and spend quota on reading it all again.
        github = old.github if (settings.github, secrets) == (old.settings.github, self._secrets) else None
        services = connect(settings, secrets, dry_run=old.dry_run, store=self.store, github=github)
        self._check_folders(services)
        try:
            self._serve_with(services)
        except Exception:
            self.services, self.worker.handlers = old, _handlers(old, self._activity)
            raise
        self._secrets = secrets
        self._warmer.wake()

    def _serve_with(self, services: Services) -> None:
        """Gives all new work these services, and catches up with their repositories."""
        if not services.dry_run:
            serving.load(services, services.repositories.keys)
        self.services, self.worker.handlers = services, _handlers(services, self._activity)
        self.worker.submit([] if services.dry_run else [tasks.periodic("catch-up"), *why.first_readers(services, FEW)])

    def stop(self, patience: float) -> None:
        self._warmer.stop()
        self.worker.stop(patience)

    def giving_way(self) -> AbstractContextManager[None]:
        """Holds back the start of tasks while the server stores a delivery, so that GitHub is answered first."""
        return self.worker.giving_way()

    def accept(self, name: str, body: bytes | str, delivery: str) -> bool:
        """Stores the work that a webhook brings, and says whether there was any. Raises `Malformed` or `StoreDown`."""
        services = self.services  # A reload may replace them at any moment.

        def served(repo_id: int, full_name: str) -> str | None:
            if key := services.repositories.served(repo_id, full_name):
                self._activity.note(key)
            return key

        events = read_event(name, body, served)
        work = [one for event in events for one in routing.work_for(services, event, delivery)]
        return bool(work) and self.worker.submit(work)

    def ready(self) -> bool:
        """Whether the worker is alive. It also tries a write, and raises `StoreDown` if that fails."""
        self.store.write(self.store.facts.put("ready", os.urandom(4).hex()))
        return self.worker.alive

    def _oldest_waiting(self) -> float:
        with suppress(StoreDown):
            return self.store.inbox.oldest_waiting()
        return float("nan")

    def _check_folders(self, services: Services) -> None:
        """Raises `SetupError` if one of the first few repositories names a Jenkins organization folder.

        It checks only a few, and waits only a second, so that Jenkins cannot hold up the start. The same check runs
        again whenever a repository's jobs are listed.
        """
        refused: list[str] = []

        def look(key: str) -> None:
            try:
                if (ci := services.settings.repos[key].ci) and (server := services.repositories.server):
                    server.check(ci)
            except OrganizationFolder as error:
                refused.append(f"repos.{key}: {error}.")
            except (Refused, Unavailable) as error:
                log.warning("the jobs cannot be listed", repo=key, reason=str(error))

        looking = threading.Thread(target=parallel.each, args=(look, services.repositories.keys[:FEW]), daemon=True)
        looking.start()
        looking.join(1)
        if refused:
            raise SetupError(refused[0])


def _handlers(services: Services, activity: BusyRepositories) -> dict[str, Handler]:
    """The handler of each kind of task. `bot.state.tasks` makes the tasks."""

    def prune(task: Task) -> None:
        why.forget_old_builds(services)
        services.store.prune()
        raise Later(10 * MINUTE, hold=False)

    return {
        "comment": Handler(if_in_reach(dispatch.handle, services), partial(dispatch.give_up, services), share=128),
        # A reply outlasts its command, since it may be the one that says "I gave up".
        "reply": Handler(partial(reply.send, services), patience=DAY, share=32),
        "reaction": Handler(partial(reply.react, services), share=32),
        "welcome": Handler(if_in_reach(welcome.greet, services)),
        "labels": Handler(partial(labels.reread, services)),
        "pull": Handler(if_in_reach(pull_events.note_change, services), patience=DAY),
        "base-build": Handler(if_in_reach(merges.build_base, services)),
        "commit": Handler(if_in_reach(check_events.note_check, services)),
        "watch": Handler(if_in_reach(watcher.keep_watch, services), patience=DAY),
        "watch-jobs": Handler(partial(shared_jobs.sweep, services), patience=30 * DAY),
        "commit-status": Handler(partial(commit_statuses.post, services), patience=DAY, share=32),
        "status-label": Handler(if_in_reach(status_label.refresh, services), patience=DAY),
        "explain": Handler(if_in_reach(why.keep_explained, services), patience=DAY),
        "tracked-issue": Handler(partial(hits.keep_listed, services), patience=DAY),
        "note-builds": Handler(partial(why.note_watched, services)),
        "remember": Handler(why.BackgroundReader(services).run, patience=30 * DAY),
        "results-changed": Handler(if_in_reach(mending.after_results, services), share=4),
        "base-passed": Handler(partial(mending.after_base_passed, services), patience=DAY, share=4),
        "retry": Handler(partial(dispatch.retry_jobs, services)),
        "catch-up": Handler(CatchUp(services, activity).run, endless=True),
        "found-text": Handler(
            partial(found_text.check, services), partial(found_text.give_up, services), patience=10 * MINUTE
        ),
        "prune": Handler(prune, endless=True),
    }
