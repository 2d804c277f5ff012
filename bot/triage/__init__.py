"""From a build log to the lines that explain it, a signature and its tests. Pure: no I/O, no model, no network."""

from bot.triage.masking import mask
from bot.triage.reading import DownstreamBuild, Reading, read_log
from bot.triage.signatures import signature_of

__all__ = ["DownstreamBuild", "Reading", "mask", "read_log", "signature_of"]
