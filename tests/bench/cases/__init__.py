"""The cases by name, in the groups that are the manual's tables. A case takes a `Bench` and yields `Figure`s."""

from functools import partial

from tests.bench.cases import (
    everyday,
    load,
    organization,
    plain_jobs,
    report,
    sizes,
    starting,
    status_labels,
    table,
    watcher,
    why,
)

GROUPS = {
    "table": {"label": table.label, "run-1": table.run_one, "run-11": table.run_all, "burst": table.burst},
    "commands": {
        "committer": everyday.committer,
        "replies": partial(everyday.replies, jobs=11),
        "why": partial(why.why, scale=1),
    },
    "sizes": {
        "labels": sizes.labels,
        "jobs": sizes.jobs,
        "thread": sizes.thread,
        "why-large": partial(why.why, scale=10),
        "why-memory": why.remembering,
        "report": report.report,
        "why-reader": why.beside_the_reader,
        "why-logs": why.beside_huge_logs,
        "why-reports": why.huge_reports,
    },
    "load": {
        "flood": load.flood,
        "burst-mixed": load.mixed,
        "one-core": load.on_one_core,
        "stalled": load.stalled,
        "large-bodies": load.large_bodies,
        "burst-long": load.long_burst,
        "burst-paced": load.paced,
        "postgres-1": partial(load.on_postgres, replicas=1),
        "postgres-2": partial(load.on_postgres, replicas=2),
    },
    "organization": {"repos-2000": organization.serving, "quota": organization.background},
    "status-labels": {"actions-20": status_labels.actions, "budget-spent": status_labels.budget_spent},
    "watcher": {"busy-push": watcher.busy_push, "unapproved": watcher.unapproved, "builds-2000": watcher.many_builds},
    "plain-jobs": {
        "push": plain_jobs.push,
        "following-1": partial(plain_jobs.following, pulls=1),
        "following-200": partial(plain_jobs.following, pulls=200),
        "statuses": plain_jobs.statuses,
    },
    "starting": {"help": starting.show_help, "demo": starting.demo, "start": starting.start, "idle": starting.idle},
}
CASES = {name: case for group in GROUPS.values() for name, case in group.items()}
BACKGROUND = {"idle"}  # These begin before all others, yield None once they only have to wait, and end last.
# These count requests, and take long. They run side by side, after the cases that are timed.
UNTIMED = {"actions-20", "budget-spent", "busy-push", "following-1", "following-200", "quota", "statuses"}
