"""Structured logs: one JSON object a line on standard error, with no secret in it."""

import json
import logging
import re
import sys
from collections.abc import Iterable

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

_MINTED = r"ghs_[\w.-]+|eyJ[\w-]+\.eyJ[\w.-]+"  # An App's installation tokens and JWTs, which no setting holds.


def configure(secrets: Iterable[str]) -> None:
    """Sends our own records and the libraries' warnings through one renderer."""
    render = structlog.processors.JSONRenderer()
    spellings = [re.escape(json.dumps(secret)[1:-1]) for secret in sorted(secrets, key=len, reverse=True)]
    hidden = re.compile("|".join([*spellings, _MINTED]))

    def line(logger: WrappedLogger, name: str, event: EventDict) -> str:
        """Secrets are hidden in the finished line, so that no depth or type of value gets one past."""
        return hidden.sub("****", str(render(logger, name, {k: v for k, v in event.items() if k[0] != "_"})))

    steps: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("iso", key="time"),
        structlog.processors.format_exc_info,
        line,
    ]
    structlog.configure(
        steps,
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler()
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(processors=steps))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
