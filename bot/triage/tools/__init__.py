"""The tool table. Where two rules fit one line, the earlier wins."""

from bot.triage.rules import LineRole
from bot.triage.tools.builders import BUILDERS
from bot.triage.tools.checkers import CHECKERS
from bot.triage.tools.general import GENERAL
from bot.triage.tools.runners import RUNNERS
from bot.triage.tools.servers import SERVERS

__all__ = ["BUILD_ERRORS", "FINDINGS", "RULES", "TEST_RULES", "TOOLS"]

TOOLS = (*SERVERS, *RUNNERS, *BUILDERS, *CHECKERS, GENERAL)
RULES = tuple(rule for tool in TOOLS for rule in tool.rules)

BUILD_ERRORS = frozenset(rule for tool in (*BUILDERS, *CHECKERS) for rule in tool.rules if rule.weight >= 9)
"""The rules for a definite error of a compiler, a package manager or a checker."""
FINDINGS = BUILD_ERRORS.intersection(rule for tool in CHECKERS for rule in tool.rules)
"""Those of them that are a checker's."""

TEST_RULES = tuple(
    rule for tool in TOOLS for rule in tool.rules if rule.role is not LineRole.ERROR or tool in (*SERVERS, *RUNNERS)
)
"""Enough to find a log's tests. The other tools' errors come later in the table, and so decide nothing about them."""
