"""Sends a request within the rate limits, and tells trouble that will pass from GitHub's real answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from bot.github.pacing import Pacer, Priority, retry_after
from bot.github.transport import Answer, Transport
from bot.model import MINUTE, Unavailable

T = TypeVar("T")


@dataclass(frozen=True)
class Grant:
    account: str  # What GitHub counts the rate limit against.
    authorization: str = field(repr=False)


class Channel:
    def __init__(self, transport: Transport, pacer: Pacer) -> None:
        self._transport = transport
        self._pacer = pacer

    def send(
        self,
        grant: Grant,
        verb: str,
        path: str,
        priority: Priority = Priority.EFFECT,
        *,
        write: bool = False,
        query: Mapping[str, object] | None = None,
        body: object = None,
        etag: str | None = None,
    ) -> Answer:
        """A `write` changes what people see, and spends the write budget. Making a token is none."""
        self._pacer.admit(grant.account, priority, write=write)
        answer = self._transport.send(verb, path, grant.authorization, query=query, body=body, etag=etag)
        check_outage(answer, write=write)
        self._pacer.observe(grant.account, answer, write=write)
        if answer.status == 403 and "suspended" in answer.message:  # An owner can lift it, so commands are kept.
            raise Unavailable("GitHub", "has suspended my credentials", retry_after=MINUTE)
        return answer


def check_outage(answer: Answer, *, write: bool = False) -> None:
    if answer.status >= 500 or answer.status in (202, 408):
        reason = f"answered with status {answer.status}"
        raise Unavailable("GitHub", reason, maybe_done=write, retry_after=retry_after(answer) or 0)


def understood(answer: Answer, read: Callable[[Any], T]) -> T:
    """What `read` makes of the answer's JSON."""
    try:
        return read(answer.data)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise Unavailable("GitHub", "sent an answer that I cannot read") from None
