"""The tool table. Where two rules fit one line, the earlier wins."""

from bot.triage.rules import Role
from bot.triage.tools.builders import BUILDERS
from bot.triage.tools.checkers import CHECKERS
from bot.triage.tools.general import GENERAL
from bot.triage.tools.runners import RUNNERS
from bot.triage.tools.servers import SERVERS

__all__ = ["BUILDERS", "CHECKERS", "RULES", "TEST_RULES", "TOOLS"]

TOOLS = (*SERVERS, *RUNNERS, *BUILDERS, *CHECKERS, GENERAL)
RULES = tuple(rule for tool in TOOLS for rule in tool.rules)

TEST_RULES = tuple(
    rule for tool in TOOLS for rule in tool.rules if rule.role is not Role.ERROR or tool in (*SERVERS, *RUNNERS)
)
"""Enough to find a log's tests. The other tools' errors come later in the table, and so decide nothing about them."""
