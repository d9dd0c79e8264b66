"""Recorded links: tells a file's format, reads it, and gives a trace that can be replayed."""

from pathlib import Path
from typing import Protocol

from tickwire.transport.traces import mahimahi, ping_log, table
from tickwire.transport.traces.lines import naming, read_lines
from tickwire.transport.traces.mahimahi import MahimahiTrace
from tickwire.transport.traces.pings import PingTrace

__all__ = ["MahimahiTrace", "PingTrace", "Replay", "read_trace"]


class Replay(Protocol):
    """One direction of a trace."""

    def carry(self, size: int, now: float) -> float:
        """When `size` bytes sent at `now` come out, or infinity if they are lost."""


def read_trace(path: Path) -> PingTrace | MahimahiTrace:
    """Raises ValueError with the file, the line and the cause."""
    if path.suffix.lower() in mahimahi.SUFFIXES:
        return mahimahi.read_pair(path)
    with naming(path):
        lines = read_lines(path)
        probes = ping_log.read(lines) if ping_log.recognises(lines) else table.read(lines)
        return PingTrace(path.name, probes)
