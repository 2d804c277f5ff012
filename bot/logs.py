"""Structured logs: one JSON object a line on standard error, with no secret in it. Logging never raises."""

import json
import logging
import re
from collections.abc import Iterable

import structlog
from structlog.typing import EventDict, WrappedLogger

_MINTED = r"ghs_[\w.-]+|eyJ[\w-]+\.eyJ[\w.-]+"  # An App's installation tokens and JWTs, which no setting holds.


def configure(secrets: Iterable[str]) -> None:
    """Sends our own records and the libraries' warnings through one handler. Call it again to hide other secrets.

    Each record is rendered and written inside that handler, and `logging` drops one on which its handler fails.
    So neither a full disk nor an odd value stops the code that logs.
    """
    render = structlog.processors.JSONRenderer()
    spellings = [re.escape(json.dumps(secret)[1:-1]) for secret in sorted(secrets, key=len, reverse=True)]
    hidden = re.compile("|".join([*spellings, _MINTED]))

    def line(logger: WrappedLogger, name: str, event: EventDict) -> str:
        """Secrets are hidden in the finished line, so that no depth or type of value gets one past."""
        return hidden.sub("****", str(render(logger, name, event)))

    formatter = structlog.stdlib.ProcessorFormatter(
        processors=[
            structlog.stdlib.ProcessorFormatter.remove_processors_meta,
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("iso", key="time"),
            structlog.processors.format_exc_info,
            line,
        ]
    )
    handler = logging.StreamHandler()
    handler.setFormatter(formatter)
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # Or it would print a record that it failed on, with its secrets.
    (ours := logging.getLogger("prbot")).setLevel(logging.INFO)
    structlog.configure(
        [structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=lambda *_: ours,
        cache_logger_on_first_use=True,
    )
