"""What happened on GitHub, as typed values. Raw payloads stop here. Pure."""

from bot.events.values import CommitChecked, Event, LabelsChanged, PullChanged, Said
from bot.events.webhooks import Malformed, read_event

__all__ = ["CommitChecked", "Event", "LabelsChanged", "Malformed", "PullChanged", "Said", "read_event"]
