"""Structured logs: one JSON object a line on standard error, with no secret in it."""

import logging
import sys
from collections.abc import Iterable

import structlog
from structlog.typing import Processor


def configure(secrets: Iterable[str]) -> None:
    """Sends our own records and the libraries' warnings through one renderer."""
    render = structlog.processors.JSONRenderer()
    hidden = sorted(secrets, key=len, reverse=True)

    def hide(value: object) -> object:
        if isinstance(value, str):
            for secret in hidden:
                value = value.replace(secret, "****")
        return value

    steps: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("iso", key="time"),
        structlog.processors.format_exc_info,
        lambda logger, name, event: render(logger, name, {k: hide(v) for k, v in event.items() if k[0] != "_"}),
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
