"""A simulated Jenkins that keeps state and speaks HTTP on loopback.

    jenkins = Jenkins(version="2.516", context_path="/jenkins", quiet_period=0).start()
    jenkins.add_user("prbot", "token")                      # Clients call `jenkins.url`.
    project = jenkins.add_project("team/app", repo="acme/app", parameters={"PRBOT_COMMIT": ""})

    jenkins.push_pr("acme/app", 1, "a" * 40)                # The webhook creates PR-1 and builds it.
    job = project.job("PR-1")
    job.builds[-1].finish("FAILURE", log="error: no such header", tests={"tests.test_io.test_read": "FAILED"})
    project.add_job("main").add_build("SUCCESS", commit="b" * 40)   # History, with no side effects.

What to drive, and what to look at:

- `Jenkins`: its fields (version, addresses, delays, `auto_finish`, `on_status`), `add_user`, `add_project`, `add_job`,
  `add_folder`, `item`, `push_pr`, `push_branch`, `close_pr`, `hold`, `quiet_down`, `release`, `restart`, `tick`.
- `Project`: `job`, `find`, `add_job`, `scan`, `scans`. Any item: `permit`, `delete`.
- `Job`: `builds`, `running`, `queued`, `triggers`, `trigger`, `add_build`, `hold`, `release`, `disabled`, `veto`.
- `Build`: `finish`, `report`, `wait_for_agent`, `discard`, `result`, `building`, `commit`, `stops`, `on_stop`.

Nothing runs in the background. Whatever has fallen due by `time.time()` happens at the next request, driver call or
`tick()`. As on a real controller, the quiet period is five seconds, and URLs in replies name other hosts.

Only what the bot calls is served. So a log is `consoleText` alone, with no tail, offsets or console notes; stages are
`wfapi/describe` alone.
"""

from .auth import User
from .builds import Build, Outcome, Stop
from .controller import Jenkins
from .items import Folder
from .jobs import Job, Trigger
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
    "Folder",
    "Jenkins",
    "Job",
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
