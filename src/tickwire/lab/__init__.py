"""Matches in virtual time, and what they measure."""

from tickwire.lab.match import Match
from tickwire.lab.recording import Recording
from tickwire.lab.report import Report

__all__ = ["Match", "Recording", "Report"]
