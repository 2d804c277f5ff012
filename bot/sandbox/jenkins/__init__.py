"""A simulated Jenkins that keeps state and speaks HTTP on loopback.

    jenkins = Jenkins(version="2.516", context_path="/jenkins", quiet_period=0).start()
    jenkins.add_user("prbot", "token")                      # Clients call `jenkins.url`.
    project = jenkins.add_project("team/app", repo="acme/app", parameters={"PRBOT_COMMIT": ""})

    jenkins.push_pr("acme/app", 1, "a" * 40)                # The webhook creates PR-1 and builds it.
    job = project.job("PR-1")
    job.builds[-1].finish("FAILURE", log="error: no such header", tests={"tests.test_io.test_read": "FAILED"})
    project.add_job("main").add_build("SUCCESS", commit="b" * 40)   # History, with no side effects.

One job can also serve every pull request. It posts no statuses, and only its git steps say what it built:

    check = jenkins.add_job("check", freestyle=True, parameters={"PR": "", "SHA": "", "FAST": False},
                            checkouts=[Checkout("acme/app", "{SHA}")])
    build = check.trigger("carla", parameters={"PR": "1", "SHA": "a" * 40}).build    # None while it is queued.
    build.finish("FAILURE")
    build.rebuild("carla")

A `Checkout` may instead follow `refs/pull/{PR}/head` or `/merge`, or a branch, or make a local merge with
`merge_into`. It fetches `revision_delay` after the build starts. `build.commit` is the commit that was really built.
Any job but a Pipeline runs one build at a time, unless it has `concurrency="allow"`. `Jenkins(executors=0)` keeps
freestyle builds and matrix configurations in the queue.

A build can start others. It ends with a child's bad result once all its children have ended, and otherwise runs on:

    child = build.start_child(jenkins.add_job("deploy"), stage="Deploy", skips=["Notify"]).build
    child.finish("FAILURE", log="error: no route to host")

A Pipeline then shows a `DownstreamFailureCause`, a freestyle job `triggeredBuilds`, and a `multijob=True` job
`subBuilds`. A matrix build starts its configurations itself, and ends when they have:

    matrix = jenkins.add_job("ports", axes={"os": ["linux", "mac"]})
    matrix.configurations["os=mac"].disabled = True         # Left out, so an older build stands in among `runs`.
    matrix.trigger().build.configuration("os=linux").finish("FAILURE", tests={"t.io": "FAILED"})

A Pipeline's stages give its flow graph, its steps' logs and, unless `stage_view=False`, `wfapi/describe`:

    Stage("Test", "FAILED", branches={"linux": [Step("make test", "FAILED", log="1 failed")], "mac": [Step("true")]})

An organization folder's projects appear when an event or a scan finds their repositories:

    acme = jenkins.add_folder("acme", organization=True)
    acme.add_repo("acme/new", notify=False)
    acme.scan()                                             # Now there is `acme.project("new")`.

What to drive, and what to look at:

- `Jenkins`: its fields (version, addresses, delays, `auto_finish`, `on_status`), `add_user`, `add_project`, `add_job`,
  `add_folder`, `item`, `push_pr`, `push_branch`, `close_pr`, `hold`, `quiet_down`, `release`, `restart`, `tick`; and
  for trouble on the way, `fail`, `lose_route` and `drip`.
- `Project`: `job`, `find`, `add_job`, `scan`, `scans`, `sources`, `website`. Any item: `permit`, `delete`, `disabled`.
- `Job`: `builds`, `running`, `queued`, `triggers`, `trigger`, `add_build`, `hold`, `release`, `veto`, `auto_finish`.
- `Build`: `finish`, `report`, `end_script`, `wait_for_agent`, `discard`, `result`, `building`, `commit`, `parameters`,
  `stops`, `on_stop`.

Nothing runs in the background. Whatever has fallen due by `time.time()` happens at the next request, driver call or
`tick()`. As on a real controller, the quiet period is five seconds, and URLs in replies name other hosts.

It was written from the sources of Jenkins and its plugins, and has not been compared with a running controller. It
lacks console notes, the multipart tail of a log, Pipeline Graph View, restarting from a stage, and uploaded files.
"""

from .auth import User
from .builds import Build, Outcome, Stop
from .checkouts import Checkout
from .controller import Jenkins
from .items import Folder
from .jobs import Job, Trigger
from .organizations import OrganizationFolder
from .parameters import Parameter
from .projects import Project
from .queue import QueueItem
from .reports import Case
from .stages import Stage, Step
from .versions import VERSIONS, Version

__all__ = [
    "VERSIONS",
    "Build",
    "Case",
    "Checkout",
    "Folder",
    "Jenkins",
    "Job",
    "OrganizationFolder",
    "Outcome",
    "Parameter",
    "Project",
    "QueueItem",
    "Stage",
    "Step",
    "Stop",
    "Trigger",
    "User",
    "Version",
]
