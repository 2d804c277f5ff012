"""The tool table. Where two rules fit one line, the earlier wins."""

from bot.triage.tools.builders import BUILDERS
from bot.triage.tools.checkers import CHECKERS
from bot.triage.tools.general import GENERAL
from bot.triage.tools.runners import RUNNERS
from bot.triage.tools.servers import SERVERS

__all__ = ["BUILDERS", "CHECKERS", "TOOLS"]

TOOLS = (*SERVERS, *RUNNERS, *BUILDERS, *CHECKERS, GENERAL)
